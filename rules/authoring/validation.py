"""What a draft must pass before it is saved. No message repeats a sample."""

from collections.abc import Collection, Iterator

import msgspec
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from msgspec.structs import replace

from masking.errors import RuleError
from masking.matching.fragments import MAX_EXPANDED_LENGTH
from masking.matching.ruleset import Ruleset
from masking.packs.samples import parse_sample
from masking.packs.templates import expand
from masking.placeholders import in_namespace
from masking.rule import CREDENTIAL
from rules.authoring import diffs, wording
from rules.authoring.drafts import Content
from rules.common.credentials import CredentialTyped, Guard
from rules.inventory.models.data_class import REFUSED_BY_PROTOCOL
from rules.models import Origin, Rule

MAX_SAMPLES = 1000
MAX_SAMPLE_LENGTH = 4000
MAX_PATTERN_LENGTH = 10_000
MAX_LIST_ENTRIES = 2000
MAX_PROBLEMS = 20
SAMPLE_FIELDS: dict[str, str] = {Origin.SYNTHETIC: "samples", Origin.AUTHORISED: "authorised"}

Problem = tuple[str, str]  # A field, and how to fix it.


def problems(content: Content, guard: Guard, trusted: Collection[str]) -> list[Problem]:
    """`trusted` samples were checked when they were stored, or come from the package."""
    if found := list(_in_fields(content)):
        return found
    # The change log's own check sees neither the ID nor a long list's terms.
    for field, typed in ("id", [content.rule.id]), ("terms", content.rule.terms):
        if any(guard.secrets_in(typed)):
            return [(field, str(CredentialTyped()))]
    rule = replace(content.rule, samples=())
    try:
        own = Ruleset([rule])
    except RuleError as error:
        return [(error.field, wording.advice(error))]
    if rule.data_class == CREDENTIAL:
        guard = guard.with_rules(own)
    for origin, texts in (Origin.SYNTHETIC, content.rule.samples), (Origin.AUTHORISED, content.authorised):
        for number, marked in enumerate(texts, 1):
            if marked not in trusted and (problem := _in_sample(marked, guard, rule.data_class)):
                message = _("Sample %(number)s: %(problem)s") % {"number": number, "problem": problem}
                found.append((SAMPLE_FIELDS[origin], message))
                if len(found) == MAX_PROBLEMS:
                    return found
    return found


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
    yield from _over_limits(content)


def _over_limits(content: Content) -> Iterator[Problem]:
    rule = content.rule
    for field in "pattern", "description":
        if len(getattr(rule, field)) > MAX_PATTERN_LENGTH:
            yield field, _("Use at most %(limit)s characters.") % {"limit": MAX_PATTERN_LENGTH}
    if sum(len(pattern) for _name, pattern in rule.fragments) > MAX_EXPANDED_LENGTH:
        yield "fragments", _("Use at most %(limit)s characters.") % {"limit": MAX_EXPANDED_LENGTH}
    for field in "context_for", "context_against", "exceptions":
        if len(getattr(rule, field)) > MAX_LIST_ENTRIES:
            yield field, _("Use at most %(limit)s lines.") % {"limit": MAX_LIST_ENTRIES}
    if len(content.samples) > MAX_SAMPLES:
        message = _("A version has at most %(limit)s samples. Measure larger sets as a labelled file.")
        yield "samples", message % {"limit": MAX_SAMPLES}
    for field, value in msgspec.structs.asdict(rule).items():
        if any("\0" in line for line in diffs.lines_of(field, value, {})):
            yield field, _("Remove the null character.")


def _in_sample(marked: str, guard: Guard, data_class: str) -> str:
    if len(marked) > MAX_SAMPLE_LENGTH or len(expand(marked)) > MAX_SAMPLE_LENGTH:
        return _("Use at most %(limit)s characters.") % {"limit": MAX_SAMPLE_LENGTH}
    try:
        text, expected = parse_sample(marked)
    except RuleError as error:
        return wording.advice(error)
    if in_namespace(text):
        return _("It holds a placeholder, which could give away a mapping. Take it out.")
    secrets = [*guard.secrets_in([text])]
    if data_class == CREDENTIAL:
        secrets += [text[start:end] for start, end in expected]
    typed = marked.replace("<<", "").replace(">>", "")
    # What a template generated is in the expanded text only.
    if any(secret in typed for secret in secrets):
        message = _(
            "It holds a credential. Write a template such as %(template)s instead. Rotate a real one."
        )
        return message % {"template": "%{alnum:32}"}
    return ""
