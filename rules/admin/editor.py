"""The page that adds a rule, or edits a version of one."""

import re

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from rules.admin.draft_form import DraftForm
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
    if form.is_valid() and attempt(form, lambda: saved.append(drafts.save(request.user, form.content, base))):
        evaluation.try_draft(saved[0])
        if form.suggested:
            messages.success(
                request, _("Draft saved. We wrote its pattern from your samples: check it below.")
            )
            if (
                not re.search(r"(?<!\\)[^\W\d]", form.content.rule.pattern)
                and not form.content.rule.needs_context
            ):
                advice = _("Digits alone match order numbers too. Under Fine tuning, require a context word.")
                messages.warning(request, advice)
        else:
            messages.success(request, _("Draft saved."))
        return redirect(url_of(saved[0]))
    title = _("Edit %(rule)s") % {"rule": base.rule} if base else _("Add a rule")
    back = url_of(base) if base else url_of(admin.model, "changelist")
    return admin.render(request, "rules/draft.html", title, form=form, original=base, back=back)
