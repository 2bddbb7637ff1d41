"""From a Conversation to a Prompt: every text is scanned in one pass, and then masked or refused."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

import msgspec

from gateway_project.audit.record import RequestRecord, RuleHit
from gateway_project.errors import GatewayError
from gateway_project.logs import log_exception
from gateway_project.pipeline import refusals
from gateway_project.pipeline.conversation import CallerMessage, CallerSchema, CallerText, Conversation
from gateway_project.pipeline.schemas import SchemaMasker
from gateway_project.providers.prompt import Prompt, PromptMessage, PromptSchema, ToolCall
from masking.errors import Blocked, ScanError
from masking.mask import Masked, mask
from masking.matching.known import KnownValue
from masking.rule import Action
from masking.vault import Vault
from rules.inventory.models.data_class import BUILTIN
from rules.releases import traffic
from rules.releases.live import LiveRelease
from rules.releases.policy import EntryPolicy

OTHER = "OTHER"

# Gives the masked form of a string from the schema at a `param`.
MaskString = Callable[[str, str], str]


class ConversationScan:
    """Gathers the texts when it is made. `run` masks them."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        # A schema repeats its words, so each is scanned once.
        self._schema_strings: dict[str, CallerText] = {}
        self._masked_schemas(self._note_schema_string, loosen=False)
        self._own_texts = [*_texts_of(conversation.messages), *conversation.stop]
        self._texts = [*self._own_texts, *self._schema_strings.values()]

    def run(self, release: LiveRelease, policy: EntryPolicy, record: RequestRecord) -> tuple[Prompt, Vault]:
        messages = [text.parts for text in self._texts]
        known_values = _in_our_words(self._conversation.known_values, release, policy)
        try:
            masked = mask(release.ruleset, messages, policy.actions, known_values)
            prompt = self._prompt(masked, policy)
        except GatewayError:
            raise
        except ScanError as error:
            raise GatewayError("invalid_request", str(error)) from None
        except Blocked as blocked:
            record.rules = refusals.hits_of(blocked)
            traffic.add(release, policy.slug, messages, record.rules)
            raise refusals.error_for(blocked, self._own_texts, list(self._schema_strings.values())) from None
        except Exception as error:
            log_exception("detection_failed", error, request_id=record.request_id)
            raise GatewayError("detection_failed") from None
        record.rules = _hits(masked, release)
        traffic.add(release, policy.slug, messages, record.rules)
        masked.vault.seal()
        return prompt, masked.vault

    def refuse_placeholders(self, holds_one: Callable[[str], bool]) -> None:
        for text in self._texts:
            if holds_one("".join(text.parts)):
                raise GatewayError("placeholder_in_request", param=text.param)
        if any(holds_one(known.value) for known in self._conversation.known_values):
            raise GatewayError("placeholder_in_request", param="known_values")

    def _note_schema_string(self, param: str, string: str) -> str:
        if string not in self._schema_strings:
            self._schema_strings[string] = CallerText([string], param)
        return string

    def _prompt(self, masked: Masked, policy: EntryPolicy) -> Prompt:
        """A text that was not scanned is in no lookup here, and so fails the request."""
        conversation = self._conversation
        results = dict(zip(self._texts, masked.texts, strict=True))
        answer_schema, tools = self._masked_schemas(
            lambda _param, string: results[self._schema_strings[string]], loosen=bool(masked.vault)
        )
        return Prompt(
            controls=conversation.controls,
            messages=_masked_messages(conversation.messages, results),
            stop=[results[sequence] for sequence in conversation.stop],
            answer_schema=answer_schema,
            tools=tools,
            acting_tools=[tool.name for tool in tools if tool.name not in policy.output_tools],
            placeholders=masked.vault.placeholders(),
        )

    def _masked_schemas(
        self, mask_string: MaskString, *, loosen: bool
    ) -> tuple[PromptSchema | None, list[PromptSchema]]:
        """Runs twice: to learn the strings to scan, and then to put their masked forms in place."""
        answer_schema = None
        if item := self._conversation.answer_schema:
            answer_schema = _masked_schema(item, mask_string, loosen)
            if mask_string(item.param, item.name) != item.name:  # A name can't hold a placeholder.
                answer_schema.name = "answer"
        # A tool's name needs no scan: it is one of those that the entry point lists.
        return answer_schema, [_masked_schema(tool, mask_string, loosen) for tool in self._conversation.tools]


def _texts_of(messages: list[CallerMessage]) -> Iterator[CallerText]:
    for message in messages:
        if message.text:
            yield message.text
        for call in message.calls:
            yield call.arguments


def _masked_schema(item: CallerSchema, mask_string: MaskString, loosen: bool) -> PromptSchema:
    mask_here = partial(mask_string, item.param)
    schema = item.schema and SchemaMasker(mask_here, item.param, loosen=loosen).schema(item.schema)
    return PromptSchema(item.name, item.description and mask_here(item.description), schema, item.strict)


def _masked_messages(messages: list[CallerMessage], results: dict[CallerText, str]) -> list[PromptMessage]:
    """The caller's call IDs are free text, so ours replace them: nine characters, as Mistral demands."""
    masked, numbers = [], count(1)
    our_ids: dict[str, str] = {}
    for message in messages:
        calls = []
        for call in message.calls:
            our_ids[call.id] = f"call{next(numbers):05}"
            calls.append(ToolCall(our_ids[call.id], call.name, _masked_json(call.arguments, results)))
        content = results[message.text] if message.text else None
        masked.append(PromptMessage(message.role, content, calls, our_ids.get(message.result_of, "")))
    return masked


def _masked_json(text: CallerText, results: dict[CallerText, str]) -> str:
    (original,), masked = text.parts, results[text]
    if original.lstrip().startswith(("{", "[")) and is_json(original) and not is_json(masked):
        raise ValueError("Masking broke a JSON text.")
    return masked


def is_json(text: str | bytes) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _in_our_words(
    known_values: Sequence[KnownValue], release: LiveRelease, policy: EntryPolicy
) -> Sequence[KnownValue]:
    """A type reaches the model and the audit, so it must be our word and not the caller's."""
    if not known_values:
        return known_values
    ours = {*BUILTIN, *policy.actions, *(rule.data_class for rule in release.rules.values())}
    return [known if known.type in ours else KnownValue(OTHER, known.value) for known in known_values]


def _hits(masked: Masked, release: LiveRelease) -> list[RuleHit]:
    hits = []
    for action, counts in (Action.REPLACE, masked.hits), (Action.NOT_ONBOARDED, masked.exposed):
        for rule_id, found in counts.items():
            rule = release.rule(rule_id)
            hits.append(RuleHit(rule_id, rule.version, rule.data_class, action, found))
    return hits
