import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.common import charts

MARKUP = '"><script>alert(1)</script>'


def marks(html):
    paths = ElementTree.fromstring(html).iter("path")
    return [path.get("d") for path in paths if path.get("stroke") in charts.COLOURS]


@pytest.mark.parametrize("draw", [charts.bars, charts.lines])
def test_labels_stay_text(draw):
    figure = ElementTree.fromstring(draw([MARKUP], {MARKUP: [1], "b": [2]}, MARKUP))
    assert not list(figure.iter("script"))
    assert figure.find("svg").get("aria-label") == MARKUP
    assert figure.find(".//title").text == f"{MARKUP}\n{MARKUP}: 1\nb: 2"


def test_bars_stack_in_proportion():
    (lower, upper) = (
        [float(n) for n in re.findall(r"[\d.]+", d)]
        for d in marks(charts.bars(["a"], {"x": [10], "y": [30]}, ""))
    )
    assert lower[2] == upper[1]
    assert upper[1] - upper[2] == pytest.approx(3 * (lower[1] - lower[2]), abs=0.3)


def test_a_missing_value_breaks_the_line():
    (path,) = marks(charts.lines(list("abcd"), {"x": [1, 2, None, 3]}, ""))
    assert re.findall("[ML]", path) == ["M", "L", "M"]


def test_a_sparkline_of_nothing_still_draws():
    assert marks(charts.sparkline([])) == [""]
    assert marks(charts.sparkline([0, 0]))[0].count("M") == 2


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.just(0) | st.floats(0.001, 1e12), max_size=40))
def test_every_mark_is_inside_the_frame(values):
    for draw in (charts.bars, charts.lines):
        (path,) = marks(draw([str(index) for index in range(len(values))], {"x": values}, ""))
        for y in re.findall(r"[ V](-?[\d.]+)", path):
            assert charts.TOP <= float(y) <= charts.HEIGHT - charts.BOTTOM
