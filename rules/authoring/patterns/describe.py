"""Says in words what a simple pattern matches."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

_CLASS = r"\\d|\[(?:0-9|A-Z|a-z|\\d)+\]"
_CHOICE = r"\[[-_./# ]+\]"  # Of separators, such as [ -].
_CHARACTER = r"\\[^0-9A-Za-z]|[^\\\[\](){}|.*+?^$]"
_COUNT = r"\{(?P<least>\d+)(?:(?P<range>,)(?P<most>\d*))?\}|(?P<sign>[?+*])"
_PIECE = re.compile(
    rf"(?P<bar>\|)|(?:(?P<kinds>{_CLASS})|(?P<choice>{_CHOICE})|(?P<character>{_CHARACTER}))(?:{_COUNT})?"
)
_SIGNS = {"?": (0, 1), "+": (1, None), "*": (0, None)}
_MAX_LENGTH = 200


def describe(pattern: str) -> list[str]:
    """A phrase for each alternative, or nothing if the pattern uses more than letters, digits and counts."""
    pieces = list(_PIECE.finditer(pattern)) if len(pattern) <= _MAX_LENGTH else []
    if not pieces or "".join(piece[0] for piece in pieces) != pattern:
        return []
    alternatives: list[list[str]] = [[]]
    literal = ""
    for piece in pieces:
        if piece["character"] == piece[0]:
            literal += piece[0][-1]
            continue
        alternatives[-1] += _quoted(literal)
        literal = ""
        if piece["bar"]:
            alternatives.append([])
        else:
            alternatives[-1].append(_counted(piece))
    alternatives[-1] += _quoted(literal)
    return [_(", then ").join(phrases) for phrases in alternatives]


def _quoted(literal: str) -> list[str]:
    return [f"“{literal}”"] if literal else []


def _counted(piece: re.Match[str]) -> str:
    least, most = _bounds(piece)
    if most is None:
        count = _("%(least)s or more") % {"least": least}
    else:
        count = str(least) if least == most else _("%(least)s to %(most)s") % {"least": least, "most": most}
    if piece["kinds"]:
        things = _kinds(piece["kinds"].replace(r"\d", "0-9"), 1 if least == most == 1 else 2)
        return _("%(count)s %(things)s") % {"count": count, "things": things}
    marks = _(" or ").join(f"“{mark}”" for mark in (piece["choice"] or "")[1:-1] or piece["character"][-1])
    if (least, most) == (0, 1):
        return _("perhaps %(marks)s") % {"marks": marks}
    return marks if least == most == 1 else _("%(count)s of %(marks)s") % {"count": count, "marks": marks}


def _bounds(piece: re.Match[str]) -> tuple[int, int | None]:
    if piece["sign"]:
        return _SIGNS[piece["sign"]]
    least = int(piece["least"] or 1)
    if not piece["range"]:
        return least, least
    return least, int(piece["most"]) if piece["most"] else None


def _kinds(ranges: str, count: int) -> str:
    words = {
        "0-9": ngettext("digit", "digits", count),
        "A-Z": ngettext("capital letter", "capital letters", count),
        "a-z": ngettext("small letter", "small letters", count),
    }
    return _(" or ").join(word for span, word in words.items() if span in ranges)
