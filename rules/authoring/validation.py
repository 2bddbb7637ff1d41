"""What a draft must pass before it is saved. No message repeats a sample."""

from collections.abc import Collection, Iterator

import msgspec
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from msgspec.structs import replace

from masking.errors import RuleError
from masking.matching.overlaps import resolve
from masking.matching.ruleset import Ruleset
from masking.packs.samples import parse_sample
from masking.packs.templates import expand
from masking.placeholders import in_namespace
from masking.rule import CREDENTIAL
from masking.text.view import View
from rules.authoring import wording
from rules.authoring.drafts import Content
from rules.inventory.models.data_class import REFUSED_BY_PROTOCOL
from rules.models import Origin, Rule

MAX_SAMPLES = 1000
MAX_SAMPLE_LENGTH = 4000
MAX_PATTERN_LENGTH = 10_000
MAX_LIST_ENTRIES = 2000
MAX_PROBLEMS = 20
SAMPLE_FIELDS: dict[str, str] = {Origin.SYNTHETIC: "samples", Origin.AUTHORISED: "authorised"}

Problem = tuple[str, str]  # A field, and how to fix it.


def problems(content: Content, live: Ruleset, trusted: Collection[str]) -> list[Problem]:
    """`trusted` samples were checked when they were stored, or come from the package."""
    if found := list(_in_fields(content)):
        return found
    if credentials_in(content.rule.description, live):  # The change log would keep it for good.
        return [("description", _("This holds a credential. Take it out, and rotate it if it is real."))]
    rule = replace(content.rule, samples=())
    try:
        own = Ruleset([rule])
    except RuleError as error:
        return [(error.field, wording.advice(error))]
    guard = live
    if rule.data_class == CREDENTIAL and any(text not in trusted for _origin, text in content.samples):
        guard = Ruleset(
            [*own.rules, *(r for r in guard.rules if r.data_class == CREDENTIAL and r.id != rule.id)]
        )
    for origin, texts in (Origin.SYNTHETIC, content.rule.samples), (Origin.AUTHORISED, content.authorised):
        for number, marked in enumerate(texts, 1):
            if marked not in trusted and (problem := _in_sample(marked, guard, rule.data_class)):
                message = _("Sample %(number)s: %(problem)s") % {"number": number, "problem": problem}
                found.append((SAMPLE_FIELDS[origin], message))
                if len(found) == MAX_PROBLEMS:
                    return found
    return found


def credentials_in(text: str, ruleset: Ruleset) -> list[tuple[int, int]]:
    view = View([(text,)])
    found = resolve(view.data, ruleset.credentials(view))
    return list(zip(*view.source_spans([c[0] for c in found], [c[1] for c in found]), strict=True))


def _in_fields(content: Content) -> Iterator[Problem]:
    rule = content.rule
    try:
        Rule._meta.get_field("slug").clean(rule.id, None)
    except ValidationError as error:
        yield "id", error.messages[0]
    if rule.data_class in REFUSED_BY_PROTOCOL:
        yield "data_class", _("The protocol refuses this class outright, so it has no rules.")
    if rule.data_class == CREDENTIAL and rule.terms:
        yield "terms", _("A list of credentials would store them. Describe their shape with a pattern.")
    if not 0 <= rule.priority <= 1000:
        yield "priority", _("Give a priority between 0 and 1000.")
    for field in "pattern", "description":
        if len(getattr(rule, field)) > MAX_PATTERN_LENGTH:
            yield field, _("Use at most %(limit)s characters.") % {"limit": MAX_PATTERN_LENGTH}
    for field in "context_for", "context_against", "exceptions":
        if len(getattr(rule, field)) > MAX_LIST_ENTRIES:
            yield field, _("Use at most %(limit)s lines.") % {"limit": MAX_LIST_ENTRIES}
    if len(content.samples) > MAX_SAMPLES:
        message = _("A version has at most %(limit)s samples. Measure larger sets as a labelled file.")
        yield "samples", message % {"limit": MAX_SAMPLES}
    for field, value in msgspec.structs.asdict(rule).items():
        if any("\0" in str(text) for text in (value if isinstance(value, tuple) else [value])):
            yield field, _("Remove the null character.")


def _in_sample(marked: str, guard: Ruleset, data_class: str) -> str:
    if len(marked) > MAX_SAMPLE_LENGTH or len(expand(marked)) > MAX_SAMPLE_LENGTH:
        return _("Use at most %(limit)s characters.") % {"limit": MAX_SAMPLE_LENGTH}
    try:
        text, expected = parse_sample(marked)
    except RuleError as error:
        return wording.advice(error)
    if in_namespace(text):
        return _("It holds a placeholder, which could give away a mapping. Take it out.")
    secrets = credentials_in(text, guard)
    typed = marked.replace("<<", "").replace(">>", "")
    # What a template generated is in the expanded text only.
    if any(
        text[start:end] in typed for start, end in secrets + (expected if data_class == CREDENTIAL else [])
    ):
        message = _(
            "It holds a credential. Write a template such as %(template)s instead. Rotate a real one."
        )
        return message % {"template": "%{alnum:32}"}
    return ""
