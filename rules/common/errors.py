"""The errors that the workflows raise, and that pages and commands turn into messages."""


class ReleaseError(Exception):
    """There is no release that is safe to serve."""


class NewerRelease(ReleaseError):
    """The release is intact, and holds something that only a later version of the gateway knows."""


class Refused(Exception):
    """A workflow step can't go ahead. Each message is translated, and says what to do instead."""

    def __init__(self, *messages: object, field: str | None = None) -> None:
        self.messages = [str(message) for message in messages]
        self.field = field
        super().__init__(" ".join(self.messages))
