"""Binds a confirmation to the facts that its page showed."""

import json

from django import forms
from django.core.serializers.json import DjangoJSONEncoder
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

FIELD = "shown"


def bind(form: forms.Form, shown: object) -> None:
    """Adds a hidden digest of `shown`, and an error if the form was sent from a page that showed otherwise.

    Call it before the form is validated. The refused form carries the new digest, since its page lists
    the new facts, so sending it again succeeds.
    """
    digest = digest_of(shown)
    form.fields[FIELD] = forms.CharField(required=False, initial=digest, widget=forms.HiddenInput)
    if not form.is_bound:
        return
    is_stale = form.data.get(FIELD) != digest
    form.data = form.data.copy()  # type: ignore[attr-defined]
    form.data[FIELD] = digest
    form.full_clean()
    del form.cleaned_data[FIELD]
    if is_stale:
        form.add_error(None, changed_meanwhile())


def digest_of(shown: object) -> str:
    facts = json.dumps(shown, cls=DjangoJSONEncoder, sort_keys=True)
    return salted_hmac("confirmation", facts, algorithm="sha256").hexdigest()


def changed_meanwhile() -> str:
    return _("This has changed since you opened the page, so nothing was done. Read it again, then confirm.")
