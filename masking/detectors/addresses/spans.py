from collections.abc import Iterable


def merge(ordered: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Joins the spans that overlap."""
    spans: list[tuple[int, int]] = []
    reach = 0
    for start, end in ordered:
        if start >= reach:
            spans.append((start, end))
            reach = end
        elif end > reach:
            spans[-1] = (spans[-1][0], end)
            reach = end
    return spans
