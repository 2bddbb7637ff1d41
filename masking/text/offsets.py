"""Places in a text."""

Span = tuple[int, int]  # A start, and an end that is exclusive.
