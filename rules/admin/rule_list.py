"""The list of rules: its columns and filters."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from rules.common import charts
from rules.common.admin import url_of
from rules.models import DailyCount, Evaluation, Rule, RuleVersion, State
from rules.templatetags.governance import share, status

DAYS = 14
PENDING = Q(state__in=[State.DRAFT, State.SUBMITTED]) | Q(awaits_release=True)


def recent_days() -> list[date]:
    today = timezone.localdate()
    return [today - timedelta(days=back) for back in reversed(range(DAYS))]


def daily_hits(slugs: Iterable[str]) -> dict[str, list[int]]:
    days = recent_days()
    hits: dict[str, list[int]] = defaultdict(lambda: [0] * DAYS)
    counts = DailyCount.objects.filter(rule_id__in=slugs, day__range=(days[0], days[-1]))
    for slug, day, total in counts.values_list("rule_id", "day").annotate(total=Sum("hits") + Sum("exposed")):
        hits[slug][(day - days[0]).days] = total
    return hits


def _has_version(*conditions: Q, **fields: Any) -> Q:
    return Q(Exists(RuleVersion.objects.filter(*conditions, rule=OuterRef("pk"), **fields)))


def _imperfect() -> Q:
    errors = Evaluation.objects.filter(Q(misses__gt=0) | Q(false_positives__gt=0))
    later = Evaluation.objects.filter(version=OuterRef("version"), pk__gt=OuterRef("pk"))
    return Q(live__in=errors.filter(~Exists(later)).values("version"))


ATTENTION: dict[str, tuple[Any, Callable[[], Q]]] = {
    "owner": (
        _("Rules without an active owner"),
        lambda: Q(owner__is_active=False) | Q(owner=None, package_owner=""),
    ),
    "errors": (_("Live rules with misses or false positives"), _imperfect),
    "package": (
        _("Edited rules with an update from the package"),
        lambda: _has_version(state=State.DRAFT, from_package=True),
    ),
}


class AttentionFilter(admin.SimpleListFilter):
    title = _("problem")
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Any]]:
        return [(name, label) for name, (label, _condition) in ATTENTION.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        choice = ATTENTION.get(self.value() or "")
        return queryset.filter(choice[1]()) if choice else queryset


class ShowFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "show"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Any]]:
        return [
            ("mine", _("Mine")),
            ("live", _("Live")),
            ("off", _("Not live")),
            ("pending", _("Being changed")),
            ("builtin", _("Built in")),
            ("own", _("Added here")),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        conditions = {
            "mine": Q(owner=request.user.pk),
            "live": Q(live__isnull=False),
            "off": Q(live=None),
            "pending": _has_version(PENDING),
            "builtin": ~Q(package_digest=""),
            "own": Q(package_digest=""),
        }
        return queryset.filter(conditions.get(self.value() or "", Q()))


class RuleChangeList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        """Three queries give the whole page its charts, scores and pending versions."""
        super().get_results(request)
        rules = list(self.result_list)
        hits = daily_hits([rule.slug for rule in rules])
        scores = {e.version_id: e for e in Evaluation.objects.filter(version__in=[r.live_id for r in rules])}
        pending = RuleVersion.objects.filter(PENDING, rule__in=rules).select_related("rule").order_by("pk")
        versions = {version.rule_id: version for version in pending.defer("definition", "results")}
        for rule in rules:
            rule.hits, rule.score = hits[rule.slug], scores.get(rule.live_id)
            rule.pending = versions.get(rule.pk)


@admin.display(description=_("owner"), ordering="owner__username")
def owned_by(rule: Rule) -> str:
    return rule.owner_name or "–"


@admin.display(description=_("data class"), ordering="data_class")
def class_name(rule: Rule) -> str:
    return rule.data_class.label


@admin.display(description=_("live version"))
def live_version(rule: Any) -> str:
    live = format_html('<a href="{}">v{}</a>', url_of(rule.live), rule.live.number) if rule.live else "–"
    if not rule.pending:
        return live
    return format_html('{} <a href="{}">{}</a>', live, url_of(rule.pending), status(rule.pending))


@admin.display(description=_("precision"))
def precision(rule: Any) -> str:
    return share(rule.score.true_positives, rule.score.findings) if rule.score else "–"


@admin.display(description=_("recall"))
def recall(rule: Any) -> str:
    return share(rule.score.found, rule.score.expected) if rule.score else "–"


@admin.display(description=_("hits in 14 days"))
def recent_hits(rule: Any) -> str:
    return format_html("{} {}", charts.sparkline(rule.hits), f"{sum(rule.hits):,}")
