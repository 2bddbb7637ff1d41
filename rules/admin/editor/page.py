"""The page that adds a rule, or edits a version of one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from rules.admin.editor.form import DraftForm
from rules.authoring import drafts, evaluation, history
from rules.common.admin import PagesAdmin, attempt, posted, url_of
from rules.common.errors import Refused
from rules.models import RuleVersion, State


def edit(admin: PagesAdmin, request: HttpRequest, base: RuleVersion | None) -> HttpResponse:
    if base and base.state != State.DRAFT and request.method == "GET":
        try:
            history.open_number(base.rule)
        except Refused as refusal:  # Better now than after the form is filled in.
            messages.warning(request, str(refusal))
            return redirect(url_of(base.rule))
    form = DraftForm(*posted(request), base=base)
    saved: list[RuleVersion] = []

    def save() -> None:
        saved.append(drafts.save(request.user, form.content, base))

    if form.is_valid() and not form.is_previewing and attempt(form, save):
        evaluation.try_draft(saved[0])
        suggested = _("Draft saved. We wrote its pattern from your samples: check it below.")
        messages.success(request, suggested if form.suggested else _("Draft saved."))
        return redirect(url_of(saved[0]))
    title = _("Edit %(rule)s") % {"rule": base.rule} if base else _("Add a rule")
    back = url_of(base) if base else url_of(admin.model, "changelist")
    return admin.render(request, "rules/draft.html", title, form=form, original=base, back=back)
