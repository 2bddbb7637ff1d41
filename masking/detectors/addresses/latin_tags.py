"""Latin-script text as a string of tags, one for each token. latin.toml says what the tags of words mean.

Beside those:
  W, w     a capitalised and a lower-case word       l     a single letter
  v, b, q  T, B and P in lower case                  X     x with a capital
  n        a house or unit number                    4 5 6 a number of that many digits
  u, i     halves of a British or Canadian postcode  p     a whole postcode
  K        an Irish county (Co. Cork)                g     a measure (5GB)
  o        an ordinal                                h     a floor (12/F)
  /        a line break or a tab                     !     anything else
"""

import re
import string

from masking.detectors.addresses.words import written_words

WORDS = written_words("latin")
STREET_ENDINGS = tuple(word.removeprefix("*") for word in WORDS if word.startswith("*"))

COUNTIES = (  # noqa: SIM905
    "carlow cavan clare cork donegal dublin galway kerry kildare kilkenny laois leitrim limerick longford "
    "louth mayo meath monaghan offaly roscommon sligo tipperary waterford westmeath wexford wicklow "
    "antrim armagh derry down fermanagh londonderry tyrone"
).split()
EIRCODE_LETTERS = "acdefhknprtvwxy"

_COUNTY = rf"o(?:\. ?| |unty )(?:{'|'.join(COUNTIES)})\b"
_EIRCODE = rf"[0-9][0-9w] ?(?=[a-z]{{1,3}}[0-9])[{EIRCODE_LETTERS}0-9]{{4}}\b"
_LETTER = "0-9A-Za-zªº°À-ÖØ-öø-ɏ"
# A token takes the blanks before it, so that offsets are sums of lengths.
TOKEN = re.compile(
    r" *+(?:[,:]|[A-Za-z](?=[o./0-9O])(?i:(?<=p)\.(?: ?o|z?za|le)\b|(?<=v)\.le\b|(?<=l)\.go\b"
    rf"|(?<=c)(?:/(?!o)|\.so\b|{_COUNTY})|(?<=[{EIRCODE_LETTERS}]){_EIRCODE})"
    rf"|[{_LETTER}]++(?:['’/-][{_LETTER}]++)*+"
    rf"|['’]s-[{_LETTER}]++|(?:\r?\n|\t)[ \t>]*+|[⺀-鿿]++|.)"
)
NUMBER_FORMS = [
    ("5", r"(?:[a-z]{1,2}-)?\d{5}(?:-\d{4})?|\d\d-\d{3}|[a-z]{1,2}-\d{4}"),
    ("o", r"\d{1,3}(?:st|nd|rd|th|[oºª°](?:-?[a-z])?|er|ème)"),
    ("h", r"(?:\d{1,3}|[lu]?g)/f"),
    ("g", r"\d+(?:[ap]m|[gtm]b|kg|ml|[cm]m|hz|px)"),
    ("x", r"24/7|\d{3}-\d{3}-\d{4}|20\d\d-\d\d-\d\d|\d\d?/\d\d?/20\d\d"),
    ("i", r"\d[a-z][a-z\d]"),
    ("u", r"[a-z]{1,2}\d[a-z\d]?"),
    ("p", r"[a-z]{1,2}\d[a-z\d]?\d[a-z]{2}|[a-z]\d[a-z]-?\d[a-z]\d|\d{4}[a-z]{2}|[1-9]\d{3}-\d{3}"),
    ("p", f"[{EIRCODE_LETTERS}]{_EIRCODE}"),
    ("n", r"[a-z]?\d{1,4}[a-z]?(?:[/-][a-z]?\d{1,4}[a-z]?){0,2}|[a-z]-\d{1,4}|\d{1,4}[/-](?:[a-z]|iii?|hs)"),
    ("K", f"c{_COUNTY}"),
]
NUMBER = re.compile("|".join(f"({form})" for _, form in NUMBER_FORMS))


def _known_tokens() -> dict[str, str]:
    known = dict.fromkeys(string.ascii_letters, "l") | dict.fromkeys("NSEW", "D")
    for word, tag in (WORDS | {"p. o": "Q", "ne": "D"}).items():
        known |= dict.fromkeys((word, word.capitalize(), word.title(), word.upper()), tag)
        # An everyday word says more with a capital: "2 Mill Close", but not "2 shops close".
        if tag in "TBP":
            known[word] = {"T": "v", "B": "b", "P": "q"}[tag]
        elif tag in "xz":
            known[word.capitalize()] = known[word.upper()] = "X" if tag == "x" else "W"
    known |= {str(number): "n" for number in range(1000)}
    known |= {mark: mark for mark in ",.#:()-"} | {"\n": "/", "\r\n": "/", "a": "a"}
    known["s/n"] = "n"  # Spanish for a house with no number.
    known |= dict.fromkeys("!?;。", "!")
    return known | {" " + token: tag for token, tag in known.items()}


_known = _known_tokens().get
_LAST_LETTERS = {ending[-3:] for ending in STREET_ENDINGS}


def tag(tokens: list[str]) -> str:
    return "".join([_known(token) or _by_form(token) for token in tokens])


def _by_form(token: str) -> str:
    token = token.lstrip(" ")
    if not token or token[0] > "ɏ":
        return "!"
    if known := _known(token):
        return known
    lower = token.lower()
    if not token.isalpha():
        if token.isdecimal() and 4 <= len(token) <= 6:
            return str(len(token))
        if number := NUMBER.fullmatch(lower):
            return NUMBER_FORMS[(number.lastindex or 0) - 1][0]
        if token[0] in "\r\n\t":
            return "/"
        if not lower.replace("-", "").replace("'", "").replace("’", "").isalpha():
            return "!"
    if lower[-3:] in _LAST_LETTERS and lower.endswith(STREET_ENDINGS):
        return "G"
    return "w" if token == lower else "W"
