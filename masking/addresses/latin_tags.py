"""Latin-script text as a string of tags, one for each token. latin.toml says what the tags of words mean.

Beside those: W a capitalised word, w a lower-case one, l a single letter, n a house or unit number, 4, 5 and
6 numbers of that many digits, o an ordinal, h a floor (12/F), u and i the halves of a British or Canadian
postcode, p a whole one, and / a line break.
"""

import re
import string

from masking.addresses.words import written_words

STREET_ENDINGS = (
    *("straße", "strasse", "str", "weg", "platz", "gasse", "allee", "damm", "ufer", "markt", "chaussee"),
    *("straat", "laan", "gracht", "kade", "plein", "singel", "dijk"),
    *("gatan", "vägen", "gata", "veien", "vegen", "vej", "gade", "stræde", "katu", "tie", "kuja"),
)
WORDS = written_words("latin")

_LETTER = "0-9A-Za-zªº°À-ÖØ-öø-ɏ"
# A token takes the blanks before it, so that offsets are sums of lengths.
TOKEN = re.compile(
    rf"[ \t]*+(?:[Pp]\. ?[Oo]\b|[Cc]/(?![Oo])|[{_LETTER}]++(?:['’/-][{_LETTER}]++)*+|\r?\n[ >]*|[⺀-鿿]++|.)"
)
NUMBER = re.compile(
    r"(?P<n>\d{1,3}[a-z]?|\d{4}[a-z])|(?P<_4>\d{4})|(?P<_5>(?:[a-z]{1,2}-)?\d{5}(?:-\d{4})?|\d\d-\d{3}|[a-z]{1,2}-\d{4})"
    r"|(?P<_6>\d{6})|(?P<o>\d{1,3}(?:st|nd|rd|th|[ºª°][a-z]?|er|ème))|(?P<h>(?:\d{1,3}|[lu]?g)/f)"
    r"|(?P<x>\d+(?:[ap]m|[gtm]b|kg|ml|[cm]m)|24/7)|(?P<i>\d[a-z][a-z\d])|(?P<u>[a-z]{1,2}\d[a-z\d]?)"
    r"|(?P<p>[a-z]{1,2}\d[a-z\d]?-?\d[a-z][a-z\d]|\d{4}[a-z]{2}|[1-9]\d{3}-\d{3})"
    r"|(?P<_n>[a-z]?\d{1,4}[a-z]?(?:[/-][a-z]?\d{1,4}[a-z]?){0,2}|[a-z]-\d{1,4}|\d{1,4}-[a-z])"
)


def _known_tokens() -> dict[str, str]:
    known = dict.fromkeys(string.ascii_letters, "l") | dict.fromkeys("NSEW", "D")
    for word, tag in (WORDS | {"p. o": "Q", "ne": "D"}).items():
        known |= dict.fromkeys((word, word.capitalize(), word.title(), word.upper()), tag)
        # An everyday word says more with a capital: "2 Mill Close", but not "2 shops close".
        if tag in "TBP":
            known[word] = {"T": "s", "B": "b", "P": "q"}[tag]
    known |= {str(number): "n" for number in range(1000)}
    known |= {mark: mark for mark in ",.#:()-"} | {"\n": "/", "\r\n": "/", "a": "a"}
    return known | {" " + token: tag for token, tag in known.items()}


KNOWN = _known_tokens()


def tag(tokens: list[str]) -> str:
    known = KNOWN.get
    return "".join([known(token) or _unknown(token.lstrip(" \t")) for token in tokens])


def _unknown(token: str) -> str:
    if token in KNOWN:
        return KNOWN[token]
    if token[0] > "ɏ":
        return "!"
    lower = token.lower()
    if not token.isalpha():
        if number := NUMBER.fullmatch(lower):
            return str(number.lastgroup)[-1]
        if token[0] in "\r\n":
            return "/"
        if not lower.replace("-", "").replace("'", "").replace("’", "").isalpha():
            return "!"
    if lower.endswith(STREET_ENDINGS):
        return "G"
    return "w" if token == lower else "W"
