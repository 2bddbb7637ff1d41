"""Which function tools a request may use. The entry point lists them by name, and by default lists none."""

from gateway_project.errors import GatewayError
from gateway_project.pipeline.conversation import Conversation
from rules.releases.policy import EntryPolicy


def check_tools(conversation: Conversation, policy: EntryPolicy) -> None:
    for tool in conversation.tools:
        _check_listed(tool.name, tool.param, policy)
    offered = {tool.name for tool in conversation.tools}
    if len(offered) < len(conversation.tools):
        raise GatewayError("invalid_request", "Two tools have the same name.", param="tools")
    controls = conversation.controls
    if (controls.forced_tool and controls.forced_tool not in offered) or (
        controls.tool_choice == "required" and not offered
    ):
        message = "'tool_choice' asks for a tool that 'tools' does not offer."
        raise GatewayError("invalid_request", message, param="tool_choice")
    _check_history(conversation, policy)


def _check_history(conversation: Conversation, policy: EntryPolicy) -> None:
    call_ids = set()
    for message in conversation.messages:
        for call in message.calls:
            _check_listed(call.name, call.param, policy)
            call_ids.add(call.id)
        if message.role == "tool" and message.result_of not in call_ids:
            param = message.text.param if message.text else None
            raise GatewayError(
                "invalid_request", "A tool's result must follow the call with its ID.", param=param
            )


def _check_listed(name: str, param: str, policy: EntryPolicy) -> None:
    if not policy.tools:
        message = (
            "This entry point allows no tools. Remove them, or have compliance list them under "
            "Inventory > Entry points. For structured output, send a JSON schema as the answer's format."
        )
        raise GatewayError(
            "unsupported_field", message, param="tools" if param.startswith("tools") else param
        )
    if name not in policy.tools:
        raise GatewayError("tool_not_allowed", param=param)
