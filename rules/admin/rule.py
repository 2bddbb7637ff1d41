"""A rule's page, and the list of rules."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from masking.packs.loader import builtin_rules
from rules.admin import rule_list
from rules.admin.editor.page import edit
from rules.admin.pack_pages import PackPages
from rules.authoring import approval, history, owners, wording
from rules.common import access, charts
from rules.common.admin import ReadOnlyAdmin, ReasonForm, attempt, page, url_of
from rules.common.pages import binding
from rules.models import Rule


class AssignForm(ReasonForm):
    owner = forms.ModelChoiceField(User.objects.none(), label=_("Owner"))
    field_order = ["owner", "reason"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        owners = User.objects.with_perm(access.EDIT, backend="django.contrib.auth.backends.ModelBackend")
        self.fields["owner"].queryset = owners.order_by("username")  # type: ignore[attr-defined]


@admin.register(Rule)
class RuleAdmin(PackPages, ReadOnlyAdmin):
    change_list_template = "rules/rule_list.html"
    list_display = [
        "slug",
        rule_list.class_name,
        rule_list.owned_by,
        rule_list.live_version,
        rule_list.precision,
        rule_list.recall,
        rule_list.recent_hits,
    ]
    list_filter = [
        rule_list.ShowFilter,
        rule_list.AttentionFilter,
        ("data_class", admin.RelatedOnlyFieldListFilter),
        ("owner", admin.RelatedOnlyFieldListFilter),
    ]
    search_fields = [
        "slug",
        "description",
        "data_class__code",
        "data_class__name",
        "data_class__chinese_name",
        "owner__username",
    ]
    list_per_page = 50
    actions = ["assign"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rule]:
        return Rule.objects.select_related("owner", "data_class", "live").defer(
            "live__definition", "live__results"
        )

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[rule_list.RuleChangeList]:
        return rule_list.RuleChangeList

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        """A built-in rule is also found by its description as the reader sees it."""
        found, may_repeat = super().get_search_results(request, queryset, search_term)
        term = search_term.strip()
        slugs = [
            rule.id for rule in builtin_rules() if term and term in wording.description(rule.description)
        ]
        return found | queryset.filter(slug__in=slugs), may_repeat

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(access.ADD)

    def has_assign_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(access.ASSIGN)

    @page("add", access.ADD, detail=False)
    def add(self, request: HttpRequest) -> HttpResponse:
        return edit(self, request, None)

    @page("change", access.VIEW)
    def overview(self, request: HttpRequest, rule: Rule) -> HttpResponse:
        versions = rule.versions.defer("definition", "results").select_related("decided_by")
        versions = versions.prefetch_related("authors").order_by("-number")
        days = [date_format(day, "MONTH_DAY_FORMAT") for day in rule_list.recent_days()]
        hits = rule_list.daily_hits([rule.slug])[rule.slug]
        return self.render(
            request,
            "rules/rule.html",
            rule.slug,
            rule=rule,
            versions=versions,
            current=history.starting_point(versions),
            may_edit=access.may_edit(request.user, rule),
            chart=charts.bars(days, {str(_("Hits")): hits}, str(_("hits in 14 days"))) if any(hits) else "",
        )

    @page("retire", access.EDIT)
    def retire(self, request: HttpRequest, rule: Rule) -> HttpResponse:
        access.require_owner(request.user, rule)
        return self.confirm(
            request,
            rule,
            title=_("Retire %(rule)s") % {"rule": rule},
            explanation=_("The rule keeps working until a second person approves this and it is published."),
            act=lambda reason: approval.retire(request.user, rule, reason),
            shown=[rule.live_id],
            button=_("Submit for approval"),
            done=_("Submitted. An approver now sees it on their home page."),
        )

    @admin.action(description=_("Choose the owner of the selected rules"), permissions=["assign"])
    def assign(self, request: HttpRequest, rules: QuerySet[Rule]) -> HttpResponse:
        form = AssignForm(request.POST if "reason" in request.POST else None)
        binding.bind(form, [rule.slug for rule in rules])
        if form.is_valid() and attempt(form, lambda: owners.assign(request.user, rules, **form.cleaned_data)):
            messages.success(request, _("The owner is changed."))
            return redirect(url_of(Rule, "changelist"))
        shown = {"form": form, "rules": rules, "button": _("Confirm"), "back": url_of(Rule, "changelist")}
        return self.render(
            request,
            "rules/assign.html",
            _("Choose the owner"),
            selected=request.POST.getlist("_selected_action"),
            **shown,
        )
