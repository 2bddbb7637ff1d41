import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masking.errors import RuleError, ScanError
from masking.matching.compiler import MAX_TERMS
from masking.matching.findings import Candidate, Reason
from masking.matching.literals import Literals, find_once
from masking.matching.overlaps import resolve
from masking.matching.ruleset import Ruleset
from tests.masking.engine import pattern_rules, rule, shown, values


@pytest.mark.parametrize(
    ("fields", "field", "reason"),
    [
        ({"pattern": "(a"}, "pattern", "bad_pattern"),
        ({"pattern": r"(?<!\d)a"}, "pattern", "unsupported"),
        ({"pattern": r"(a)\1"}, "pattern", "unsupported"),
        ({"pattern": r"[\u4e00-\u9fa5]"}, "pattern", "unsupported"),
        ({"pattern": r"\d*"}, "pattern", "matches_empty"),
        ({"pattern": r"a|\b"}, "pattern", "matches_empty"),
        ({}, "pattern", "one_source"),
        ({"pattern": "a", "terms": ("a",)}, "pattern", "one_source"),
        ({"pattern": "a", "data_class": "member"}, "data_class", "bad_data_class"),
        ({"pattern": "a", "validator": "nope"}, "validator", "unknown_choice"),
        ({"pattern": "a", "boundary": ""}, "boundary", "unknown_choice"),
        ({"detector": "os:system"}, "detector", "unknown_choice"),
        ({"pattern": "a", "threshold": 2}, "threshold", "bad_threshold"),
        ({"pattern": "a", "needs_context": True}, "context_for", "context_missing"),
        ({"pattern": "a", "context_against": (" ",)}, "context_against", "blank_entry"),
        ({"pattern": "a", "exceptions": ("a)|(b",)}, "exceptions", "bad_pattern"),
        ({"terms": ("a",) * (MAX_TERMS + 1)}, "terms", "too_many_terms"),
        ({"terms": ("a" * 201,)}, "terms", "term_too_long"),
    ],
)
def test_a_bad_rule_names_its_field(fields, field, reason):
    with pytest.raises(RuleError) as caught:
        Ruleset([rule(**fields)])
    assert (caught.value.field, caught.value.reason, caught.value.rule_id) == (field, reason, "member")


def test_explain_gives_a_reason_for_each_candidate():
    member = rule(
        pattern=r"\d{4}",
        validator="luhn",
        context_for=("member",),
        context_against=("order",),
        context_waives_validator=True,
        exceptions=("0+",),
    )
    text = "1008. x1016. 1111. member 1112. order 1024. 0000. x-1032"
    verdicts = Ruleset([member, rule(id="x", data_class="X", pattern=r"x-\d+")]).explain(text)
    assert [(text[v.start : v.end], v.reason, v.kept) for v in verdicts] == [
        ("1008", "matched", True),
        ("1016", "boundary", False),
        ("1111", "validator", False),
        ("1112", "typo", True),
        ("1024", "context_against", False),
        ("0000", "exception", False),
        ("x-1032", "matched", True),
        ("1032", "overlap", False),
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("member 123456", True),
        ("Member number is: 123456", True),
        ('"vipMemberId": "123456"', True),
        ("会员卡号是123456", True),
        ("123456 is my member number", True),
        ("filler. " * 60 + "123456是我的会员号", True),
        ("member? " + "filler. " * 60 + "123456", False),
        ("remember 123456", False),
        ("I am a member. It cost 123456", False),
        ("member order 123456", False),
    ],
)
def test_context_words(text, found):
    cued = rule(
        pattern=r"\d{6}", needs_context=True, context_for=("member", "会员"), context_against=("order",)
    )
    assert values(text, cued) == ["123456"] * found


def test_named_groups():
    assert values("id=7 no:8", rule(pattern=r"id=(?P<value>\d)|(?P<other>no):(?P<value>\d)")) == ["7", "8"]
    assert values("18-a 19-b", rule(pattern=r"(?P<checked>\d+)-(?P<value>\w)", validator="luhn")) == ["a"]
    assert values("a-1 b-2", rule(pattern=r"\w(?P<trigger>[-)]\d)")) == ["a-1", "b-2"]


def test_a_part_edge_stands_for_the_gap_that_a_trigger_demands():
    ruleset = Ruleset([rule(pattern=r"(?P<trigger>(?:^|\D)07){0}07\d{4}", boundary="digit")])
    assert shown("a 071234", ruleset=ruleset) == "a <MEMBER1>"
    assert shown("5071234", ruleset=ruleset) == "5071234"
    assert shown(["5", "0", "71234"], ruleset=ruleset) == "5<MEMBER1>"


def test_a_value_starts_at_a_part_edge_far_inside_a_number():
    ruleset = Ruleset([rule(pattern=r"07\d{4}", boundary="digit")])
    assert shown(["507123455555", "071234"], ruleset=ruleset) == "507123455555<MEMBER1>"


@pytest.mark.parametrize("cue", ["Club Card", "club_card", "clubcard", "memberId", "members no.", "member #"])
def test_each_spelling_of_a_cue_wakes_its_rule(cue):
    cued = rule(pattern=r"\d{6}", needs_context=True, context_for=("club card", "member #"))
    assert values(f"{cue} 123456", cued) == ["123456"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sets(st.text("ab", min_size=1, max_size=4).map(str.encode), max_size=5), st.text("ab", max_size=20))
def test_a_short_search_finds_what_an_automaton_does(entries, text):
    found = list(find_once(entries, text.encode()))
    assert sorted(found) == sorted(Literals(entries).find(text.encode()))
    assert [end for *_, end in found] == sorted(end for *_, end in found)


def test_a_pattern_may_be_typed_with_chinese_punctuation():
    assert values("会员（甲）：12", rule(pattern=r"会员（.）[：，]\d+")) == ["会员（甲）：12"]


def test_the_longer_alternative_is_tried():
    assert values("12345", rule(pattern=r"\d{3}|\d{5}")) == ["12345"]


def test_term_lists():
    terms = rule(terms=("Blue Bird", "Blue", "凤凰计划", "Émile", "C++", " "), ignore_case=True)
    text = "BLUE\nbird, blue birds, bluest, 新凤凰计划A, ÉMILE, ｃ++"
    assert values(text, terms) == ["BLUE\nbird", "blue", "凤凰计划", "ÉMILE", "ｃ++"]
    assert values("Atlas atlas", rule(terms=("Atlas",))) == ["Atlas"]


def test_a_term_is_found_however_its_words_are_spaced():
    text = "Blue \r\n Falcon, BlueFalcon, Bl ue Falcon, 夜鹰 计划"
    assert values(text, rule(terms=("Blue Falcon", "夜鹰计划"))) == [
        "Blue \r\n Falcon",
        "BlueFalcon",
        "夜鹰 计划",
    ]


def test_a_long_term_list_in_a_long_text():
    terms = tuple(f"project{number}x" for number in range(8000))
    assert values(" ".join(terms[::2]), rule(terms=terms)) == list(terms[::2])


def test_terms_that_overlap_without_end_fail_closed():
    with pytest.raises(ScanError):
        values("a" * 20_000, rule(terms=tuple("a" * size for size in range(1, 20))))


def test_a_rule_that_takes_too_long_fails_closed(monkeypatch):
    monkeypatch.setattr("masking.matching.pattern_matcher.thread_time", iter(range(1, 1000, 10)).__next__)
    with pytest.raises(ScanError, match="member"):
        values("M1 " * 600, rule(pattern=r"M\d+(.*Z)?"))


def test_a_thousand_rules():
    rules = [rule(id=f"r{number}", pattern=rf"M{number}-\d{{6}}") for number in range(1000)]
    assert [f.rule.id for f in Ruleset(rules).find("M0-123456 M999-123456")] == ["r0", "r999"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9), st.integers(0, 3)), max_size=8))
def test_overlaps_leave_nothing_visible(spans):
    candidates = [
        Candidate(start, start + size, rule(priority=rank), Reason.MATCHED) for start, size, rank in spans
    ]
    hidden = [place for c in resolve(b"x" * 30, candidates) for place in range(c.start, c.end)]
    assert hidden == sorted({place for c in candidates for place in range(c.start, c.end)})


SHAPES = [*" -.()/+\n@:x", "0", "00", "1", "44", "86", "138", "415", "555", "010", "0132", "4111", "9123"]
SHAPES += ["电话", "护照E", "ssn ", "卡号", "京A", " at ", " dot ", "qq", "com", "::", "12345678", "。" * 50]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SHAPES), min_size=4, max_size=16).map("".join))
def test_shortcuts_lose_nothing(text):
    """An explanation runs every rule over the whole text, with no prefilter."""
    kept = [(v.start, v.end, v.rule.id) for v in pattern_rules().explain(text) if v.kept]
    assert [(f.start, f.end, f.rule.id) for f in pattern_rules().find(text)] == kept


def test_a_rule_that_needs_a_label_ignores_a_cue_further_off():
    labelled = rule(pattern=r"[a-z]{2}\d", needs_label=True, context_for=("login",))
    assert values("Login: ab1. My login fails on cd2", labelled) == ["ab1"]


def test_a_cue_counts_as_a_hump_after_capitals():
    cued = rule(pattern=r"\d{7}", context_for=("cell",), needs_context=True)
    assert values("USCell: 5550142", cued) == ["5550142"]
