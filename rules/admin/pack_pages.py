"""Exporting the live rules as a pack, and importing one as drafts."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from rules.authoring import packs
from rules.common import access
from rules.common.admin import PagesAdmin, attempt, page, posted, url_of
from rules.common.errors import Refused
from rules.common.pages import binding
from rules.models import RuleVersion


class PackImportForm(forms.Form):
    file = forms.FileField(
        label=_("Rule pack"), required=False, help_text=_("A TOML file, as Export writes it.")
    )
    # The previewed pack travels in the page, so the server keeps nothing until it is imported.
    pack = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)

    def text(self) -> str:
        upload = self.cleaned_data["file"]
        if not (upload or self.cleaned_data["pack"]):
            raise Refused(_("Choose a file."), field="file")
        return packs.decode(upload.read() if upload else self.cleaned_data["pack"].encode())


class PackPages(PagesAdmin):
    @page("export", access.VIEW, detail=False)
    def export(self, request: HttpRequest) -> HttpResponse:
        headers = {"Content-Disposition": 'attachment; filename="rules.toml"'}
        return HttpResponse(packs.export(), "application/toml; charset=utf-8", headers=headers)

    @page("import", access.EDIT, detail=False)
    def import_pack(self, request: HttpRequest) -> HttpResponse:
        form = PackImportForm(*posted(request))
        preview: dict[str, object] = {}

        def run() -> None:
            text = form.text()
            steps = packs.preview(request.user, text)
            # A draft that a colleague saved since the preview would be replaced unseen.
            mark = binding.digest_of([(step.content.rule.id, step.base and step.base.mark) for step in steps])
            if not form.cleaned_data["file"] and request.POST.get(binding.FIELD) == mark:
                packs.apply(request.user, steps)
                messages.success(request, _("Drafts made: %(count)s.") % {"count": len(steps)})
                return
            preview.update(steps=steps, pack=text, shown=mark)
            if not form.cleaned_data["file"]:
                raise Refused(binding.changed_meanwhile())

        if form.is_valid() and attempt(form, run) and not preview:
            return redirect(url_of(RuleVersion, "changelist") + "?state__exact=draft")
        return self.render(
            request, "rules/import.html", _("Import rules"), file=form["file"], form=form, **preview
        )
