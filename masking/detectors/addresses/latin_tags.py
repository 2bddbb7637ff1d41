"""Turns Latin-script text into tokens, and each token into a tag of latin.grammar."""

import re
import string

from masking.detectors.addresses.notation import LATIN

WORDS = LATIN.words()
STREET_ENDINGS = tuple(word.removeprefix("*") for word in WORDS if word.startswith("*"))

COUNTIES = (  # noqa: SIM905
    "carlow cavan clare cork donegal dublin galway kerry kildare kilkenny laois leitrim limerick longford "
    "louth mayo meath monaghan offaly roscommon sligo tipperary waterford westmeath wexford wicklow "
    "antrim armagh derry down fermanagh londonderry tyrone"
).split()
EIRCODE_LETTERS = "acdefhknprtvwxy"

# Tokens of two words. Each starts with p or z.
PHRASES = dict.fromkeys(("p o", "post office"), "POST_OFFICE")
PHRASES |= dict.fromkeys(("post code", "postal code", "zip code"), "POSTCODE_LABEL")

_LETTER = "0-9A-Za-zªº°À-ÖØ-öø-ɏ"
_BEYOND_LATIN = chr(ord("ɏ") + 1)
_COUNTY = rf"o(?:\. ?| |unty )(?:{'|'.join(COUNTIES)})\b"  # After its C.
_EIRCODE = rf"[0-9][0-9w] ?(?=[a-z]{{1,3}}[0-9])[{EIRCODE_LETTERS}0-9]{{4}}\b"  # After its first letter.
# Tokens with a dot, a slash or a blank inside. Two characters are checked first, which rules most words out.
_AFTER_FIRST_LETTER = [
    r"(?<=p)\.(?: ?o|z?za|le)\b",  # P.O, p.zza
    r"(?<=v)\.le\b",
    r"(?<=l)\.go\b",
    rf"(?<=c)(?:/(?!o)|\.so\b|{_COUNTY})",
    rf"(?<=[{EIRCODE_LETTERS}]){_EIRCODE}",
]
_TOKEN_FORMS = [
    "[ABD-OQ-Yabd-oq-y][a-z]++(?=[ ,])",  # Most tokens are plain words. The other letters open a form below.
    "[,:]",
    rf"[A-Za-z](?=[o./0-9O])(?i:{'|'.join(_AFTER_FIRST_LETTER)})",
    rf"(?=[PpZz])(?i:{'|'.join(PHRASES)})\b",
    rf"[{_LETTER}]++(?:['’/-][{_LETTER}]++)*+",  # A word or a number.
    rf"['’]s-[{_LETTER}]++",  # 's-Hertogenbosch
    r"(?:\r?\n|\t)[ \t>]*+",  # A line break, with the marks of a quotation.
    "[⺀-鿿]++",
    ".",
]
# A token takes the blanks before it, so that offsets are sums of lengths.
TOKEN = re.compile(f" *+(?:{'|'.join(_TOKEN_FORMS)})")

# The first form that fits a token with a digit gives its tag.
_NUMBER_FORMS = [
    ("FIVE_DIGITS", r"(?:[a-z]{1,2}-)?\d{5}(?:-\d{4})?|\d\d-\d{3}|[a-z]{1,2}-\d{4}"),
    ("ORDINAL", r"\d{1,3}(?:st|nd|rd|th|[oºª°](?:-?[a-z])?|er|ème)"),
    ("FLOOR_NUMBER", r"(?:\d{1,3}|[lu]?g)/f"),
    ("MEASURE", r"\d+(?:[ap]m|[gtm]b|kg|ml|[cm]m|hz|px)"),
    ("PROSE", r"24/7|\d{3}-\d{3}-\d{4}|20\d\d-\d\d-\d\d|\d\d?/\d\d?/20\d\d"),
    ("RURAL_ROUTE", r"(?:rr|hcr|rfd)\d{1,3}"),
    ("INWARD_CODE", r"\d[a-z][a-z\d]"),
    ("OUTWARD_CODE", r"[a-z]{1,2}\d[a-z\d]?"),
    ("POSTCODE", r"[a-z]{1,2}\d[a-z\d]?\d[a-z]{2}|[a-z]\d[a-z]-?\d[a-z]\d|\d{4}[a-z]{2}|[1-9]\d{3}-\d{3}"),
    ("POSTCODE", f"[{EIRCODE_LETTERS}]{_EIRCODE}"),
    ("NUMBER", r"[a-z]?\d{1,4}[a-z]?(?:[/-][a-z]?\d{1,4}[a-z]?){0,2}|[a-z]-\d{1,4}"),
    ("NUMBER", r"\d{1,4}[/-](?:[a-z]|iii?|hs)"),
    ("NUMBER", r"[nsew]\d{1,3}[nsew]\d{1,5}|[nsew]\d{5}"),  # Wisconsin's grid: N79W5406.
    ("LETTER", "[a-h]-[a-h]"),  # Two units that were joined.
    ("IRISH_COUNTY", f"c{_COUNTY}"),
    ("CODE", r"(?=[a-z-]*\d)[a-z\d][a-z\d-]{1,7}"),
]
_NUMBER = re.compile("|".join(f"({form})" for _, form in _NUMBER_FORMS))
_NUMBER_TAGS = LATIN.tags(" ".join(name for name, _ in _NUMBER_FORMS))
_LONGEST_NUMBER = len("county londonderry")
_BY_DIGITS = dict(enumerate(LATIN.tags("FOUR_DIGITS FIVE_DIGITS SIX_DIGITS CODE CODE NINE_DIGITS"), 4))
_STOP, _BREAK, _STREET_SUFFIX, _LOWER, _CAPITALISED = tuple(
    LATIN.tags("STOP BREAK STREET_SUFFIX LOWER CAPITALISED")
)

_SIGNS = {",": "COMMA", ".": "DOT", "#": "HASH", ":": "COLON", "-": "DASH", "\n": "BREAK", "\r\n": "BREAK"}
_SIGNS |= {"(": "OPEN_BRACKET", ")": "CLOSE_BRACKET"} | dict.fromkeys("!?;。", "STOP")
# An everyday word says more with a capital: "2 Mill Close", but not "2 shops close".
_IN_LOWER_CASE = {name: f"LOWER_{name}" for name in ("STREET_NOUN", "BUILDING_WORD", "STREET_OPENER")}
_IN_LOWER_CASE |= {"SPELLED_NUMBER": "LOWER", "ROUTE_WORD": "RARE_STREET_NOUN"}
_WITH_A_CAPITAL = {"PROSE": "CAPITAL_PROSE", "NOT_A_PLACE": "CAPITALISED"}


def _known_tokens() -> dict[str, str]:
    known = dict.fromkeys(string.ascii_letters, "LETTER") | dict.fromkeys("NSEW", "DIRECTION")
    for word, name in (WORDS | PHRASES | {"p. o": "POST_OFFICE", "ne": "DIRECTION"}).items():
        known |= dict.fromkeys(
            (word.capitalize(), word.title(), word.upper()), _WITH_A_CAPITAL.get(name, name)
        )
        known[word] = _IN_LOWER_CASE.get(name, name)
    known |= dict.fromkeys(map(str, range(1000)), "NUMBER") | _SIGNS | {"a": "ARTICLE_A"}
    known |= dict.fromkeys(set(string.punctuation + "\0") - known.keys(), "STOP")
    known["US"] = "STATE_CODE"  # It stands where a state can: after a ZIP code, and in "US Highway 19".
    known["s/n"] = "NUMBER"  # Spanish for a house with no number.
    return {blank + token: LATIN.tags(name) for token, name in known.items() for blank in ("", " ")}


_LAST_LETTERS = {ending[-3:] for ending in STREET_ENDINGS}


class _Tags(dict[str, str]):
    """The tags of the listed tokens. Any other token is tagged by its form, and is not kept."""

    def __missing__(self, spaced: str) -> str:
        token = spaced.lstrip(" ")
        if token in self:
            return self[token]
        if token >= _BEYOND_LATIN:
            return _STOP
        lower = token.lower()
        if not token.isalpha() and (by_form := _by_form(lower)):
            return by_form
        if lower[-3:] in _LAST_LETTERS and lower.endswith(STREET_ENDINGS):
            return _STREET_SUFFIX
        return _LOWER if token == lower else _CAPITALISED


_tag_of = _Tags(_known_tokens()).__getitem__


def tag(tokens: list[str]) -> str:
    return "".join(map(_tag_of, tokens))


def _by_form(lower: str) -> str:
    """The tag of a token that holds more than letters, or "" if it is still a word, such as O'Neil."""
    if lower.isdecimal() and len(lower) > 3:
        return _BY_DIGITS.get(len(lower), _STOP)
    if lower in PHRASES:
        return LATIN.tags(PHRASES[lower])
    if len(lower) <= _LONGEST_NUMBER and (number := _NUMBER.fullmatch(lower)):
        return _NUMBER_TAGS[(number.lastindex or 0) - 1]
    if lower.startswith(("\r", "\n", "\t")):
        return _BREAK
    return "" if lower.replace("-", "").replace("'", "").replace("’", "").isalpha() else _STOP
