"""Small charts, drawn on the server. They need no script or style sheet, and follow the admin's theme.

Each function returns safe HTML. Labels are escaped, and `title` names the chart for a screen reader.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

# Distinct in both themes, and to readers who can't tell red from green.
COLOURS = ("#3b8fc4", "#e69f00", "#d0553a", "#2a9d7c", "#b56fa8", "#8a8f98")
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 560, 200, 58, 18, 10, 24
GRID_LINES, MAX_LABELS = 4, 7

Formatter = Callable[[float], str]


def number(value: float) -> str:
    return f"{value:,.10g}"


def sparkline(values: Sequence[float], title: str = "") -> SafeString:
    """Tiny bars for a table cell. A zero shows as a stub."""
    top, step = max(values, default=0) or 1, 84 / max(len(values), 1)
    heights = (max(20 * value / top, 2) if value else 1 for value in values)
    path = "".join(f"M{(index + 0.5) * step:.1f} 20v-{height:.1f}" for index, height in enumerate(heights))
    return format_html(
        '<svg role="img" width="84" height="20" style="vertical-align:middle"><title>{}</title>'
        '<path d="{}" stroke="{}" stroke-width="{}"/></svg>',
        title or ", ".join(map(number, values)),
        path,
        COLOURS[0],
        f"{step * 0.75:.1f}",
    )


def bars(
    labels: Sequence[str], series: Mapping[str, Sequence[float]], title: str, show: Formatter = number
) -> SafeString:
    """A column for each label, with the series stacked. Hovering over one gives its values."""
    top = _round_up(max(max(map(sum, zip(*series.values(), strict=True)), default=0), GRID_LINES))
    bases = [0.0] * len(labels)
    paths = []
    for values, colour in zip(series.values(), cycle(COLOURS), strict=False):
        path = ""
        for index, value in enumerate(values):
            if value:
                start, bases[index] = bases[index], bases[index] + value
                path += f"M{_x(index, labels):.1f} {_y(start, top):.1f}V{_y(bases[index], top):.1f}"
        paths.append((path, colour, f"{min(_step(labels) * 0.75, 40):.1f}"))
    marks = format_html_join("", '<path d="{}" stroke="{}" stroke-width="{}"/>', paths)
    return _figure(labels, series, title, show, top, marks)


def lines(
    labels: Sequence[str], series: Mapping[str, Sequence[float | None]], title: str, show: Formatter = number
) -> SafeString:
    """A line for each series. None leaves a gap."""
    top = _round_up(max((value or 0 for values in series.values() for value in values), default=0) or 1)
    paths = []
    for values, colour in zip(series.values(), cycle(COLOURS), strict=False):
        path = ""
        for index, value in enumerate(values):
            if value is not None:
                joined = index and values[index - 1] is not None
                # "h0" makes a point with no neighbour visible.
                path += f"{'L' if joined else 'M'}{_x(index, labels):.1f} {_y(value, top):.1f}h0"
        paths.append((path, colour))
    line = '<path d="{}" stroke="{}" stroke-width="2.5" stroke-linecap="round" fill="none"/>'
    return _figure(labels, series, title, show, top, format_html_join("", line, paths))


def meter(value: float, top: float) -> SafeString:
    """One horizontal bar, to stand beside its number in a table."""
    return format_html(
        '<svg aria-hidden="true" width="100%" height="10"><rect width="{}%" height="10" fill="{}"/></svg>',
        f"{max(100 * value / top, 1) if value else 0:.1f}",
        COLOURS[0],
    )


def _figure(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    title: str,
    show: Formatter,
    top: float,
    marks: SafeString,
) -> SafeString:
    levels = [top * line / GRID_LINES for line in range(GRID_LINES + 1)]
    grid = format_html_join(
        "",
        '<path d="M{0} {1}H{2}" stroke="var(--hairline-color, #ddd)"/>'
        '<text x="{0}" y="{1}" dx="-6" dy="4" text-anchor="end">{3}</text>',
        ((LEFT, f"{_y(level, top):.1f}", WIDTH - RIGHT, show(level)) for level in levels),
    )
    every = math.ceil(len(labels) / MAX_LABELS) or 1
    axis = format_html_join(
        "",
        '<text x="{}" y="{}" text-anchor="middle">{}</text>',
        ((f"{_x(index, labels):.1f}", HEIGHT - 6, labels[index]) for index in range(0, len(labels), every)),
    )
    step = _step(labels)
    tips = format_html_join(
        "",
        '<rect x="{}" width="{}" height="100%" fill="transparent"><title>{}</title></rect>',
        (
            (f"{LEFT + index * step:.1f}", f"{step:.1f}", "\n".join([str(label), *_tip(series, index, show)]))
            for index, label in enumerate(labels)
        ),
    )
    legend = format_html_join(
        " ",
        '<span style="margin-right:1em;white-space:nowrap"><span style="color:{}">■</span> {}</span>',
        zip(cycle(COLOURS), series if len(series) > 1 else (), strict=False),
    )
    return format_html(
        '<figure style="margin:0"><svg role="img" aria-label="{}" viewBox="0 0 {} {}" font-size="11" '
        'fill="var(--body-quiet-color, #666)" style="width:100%;max-width:800px">{}{}{}{}</svg>'
        "<figcaption>{}</figcaption></figure>",
        *(title, WIDTH, HEIGHT, grid, axis, marks, tips, legend),
    )


def _tip(series: Mapping[str, Sequence[float | None]], index: int, show: Formatter) -> list[str]:
    return [
        f"{name}: {show(value)}" for name, values in series.items() if (value := values[index]) is not None
    ]


def _round_up(value: float) -> float:
    """The lowest top for the axis that puts every grid line on a round number."""
    unit = 10.0 ** math.floor(math.log10(value / GRID_LINES))
    return next(top for factor in (1, 2, 3, 5, 10, 20) if (top := factor * unit * GRID_LINES) >= value)


def _step(labels: Sequence[str]) -> float:
    return (WIDTH - LEFT - RIGHT) / max(len(labels), 1)


def _x(index: int, labels: Sequence[str]) -> float:
    return LEFT + (index + 0.5) * _step(labels)


def _y(value: float, top: float) -> float:
    return HEIGHT - BOTTOM - value / top * (HEIGHT - BOTTOM - TOP)
