from django.apps import AppConfig


class NotifyConfig(AppConfig):
    name = "gateway_project.notify"
    label = "notify"

    def ready(self) -> None:
        from gateway_project.notify import checks, sources  # noqa: F401
        from rules.common import events

        events.happened.connect(sources.note_event)
