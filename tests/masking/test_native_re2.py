"""RE2's binding is private. These tests fail when a new google-re2 changes what we rely on."""

import pytest

from masking.native_re2 import ANYWHERE, AT_START, WHOLE, Expression, ExpressionSet

NO_MATCH = (-1, -1)


def test_a_match_gives_the_byte_span_of_each_named_group():
    expression = Expression(r"(x)?(?P<first>\d)-(?P<unused>y)?(?P<last>\d)")
    assert expression.match(ANYWHERE, "号1-2".encode(), 0, 6) == [(3, 6), (3, 4), NO_MATCH, (5, 6)]
    assert (expression.group_count, expression.group_names) == (3, ["first", "unused", "last"])


def test_anchors_apply_to_the_stretch_and_word_edges_to_the_whole_text():
    match = Expression(r"\b\d+").match
    assert [match(anchor, b"a 12 b", 2, 6)[0] for anchor in (AT_START, WHOLE)] == [(2, 4), NO_MATCH]
    assert match(ANYWHERE, b"a12", 1, 3)[0] == NO_MATCH


def test_the_longest_alternative_wins_on_request():
    assert [list(Expression("a|ab", longest).spans(b"ab")) for longest in (False, True)] == [
        [(0, 1)],
        [(0, 2)],
    ]


def test_nothing_matches_a_byte_that_utf8_never_uses():
    assert list(Expression("(?s).+").spans(b"a\xffb")) == [(0, 1), (2, 3)]


def test_a_mistake_is_named_without_quoting_the_pattern(capfd):
    with pytest.raises(ValueError, match=r"^missing \)$"):
        Expression("(secret")
    assert capfd.readouterr().err == ""


def test_a_set_names_the_patterns_that_occur_or_else_all_of_them():
    assert ExpressionSet(["a", "b", "c"]).occurring(b"ca") == [0, 2]
    assert ExpressionSet(["a"]).occurring(b"") == []
    assert list(ExpressionSet(["a", "("]).occurring(b"")) == [0, 1]
