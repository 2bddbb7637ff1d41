"""Sends notices by e-mail. We don't know which language each person reads, so a message has them all."""

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import translation

from gateway_project.notify import outbox, wording
from gateway_project.notify.models import Notice


def send_due() -> bool:
    """The background job. Returns whether more may be waiting."""
    if not settings.EMAIL_HOST or not (claimed := outbox.claim(webhook=False, limit=1)):
        return False
    (delivery,) = claimed
    failure = None
    # Someone who has left since the notice was made gets nothing.
    if person := outbox.reachable_people().filter(pk=delivery.user_id or 0).first():
        try:
            _message(delivery.notice, person.email).send()
        except (OSError, ValueError) as error:  # SMTP's errors, and an address that can't be written.
            failure = type(error).__name__
    outbox.settle(delivery, failure)
    return True


def _message(notice: Notice, address: str) -> EmailMessage:
    sentences = []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            sentences.append(wording.sentence(notice))
    return EmailMessage(
        subject=f"[pii-gateway] {sentences[0]}",
        body="\n\n".join([*sentences, wording.link(notice)]) + "\n",
        to=[address],
        headers={"Auto-Submitted": "auto-generated"},
    )
