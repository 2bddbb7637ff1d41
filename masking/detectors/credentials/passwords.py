"""Validators for secrets that a person chose. The surer the place, the more a value may look like a word."""

import re

from masking.detectors.credentials.lookalikes import is_other_value, is_stand_in
from masking.detectors.credentials.machine_made import LONGEST_KEY, is_token
from masking.detectors.credentials.shapes import changes_case_often, reads_as_name, split_words
from masking.detectors.credentials.words import (
    CLOSING_QUOTES,
    COMMON_PASSWORDS,
    FUNCTION_WORDS,
    NAMING_WORDS,
    SECRET_NOUNS,
    is_prose,
)

_OPENING_QUOTES = "\"'`「『【"
_LIST_OF_TEXTS = ("['", '["')  # As a web framework logs the fields of a form.
_NEXT_FIELD = re.compile(r"[&;,](?!\w*(?:pass|pwd))[a-z_ ]{3,30}[=:].*|</\w+>.*", re.IGNORECASE)
_WRAPPED = re.compile(r"\*\*([^*]+)\*\*|\(([^()]+)\)|([^({\[]+)[)}\]]+|<((?=.*\d{3})[A-Za-z\d]+)>")
_BETWEEN_TWO_STRINGS = re.compile(r"""["'] ?[%+,] [(\w]""")  # The quote ends a string, and code follows.
_WORDS = re.compile(r"[^\W\d]+(?:[-/',.(]+[^\W\d]+)*[!?*]*")
_MOBILE = re.compile(r"\+?(?:86)?1[3-9]\d{9}|\+\d+|(?!12345)\d{10,}|\d{3,4}-\d{3,8}(?:-\d{4})?")
_BUSINESS_ID = re.compile(
    r"0x[\da-fA-F]+|#?[A-Z]{1,6}(?:-[A-Z]*\d+)+|[A-Z_]+=.*"
    r"|[A-Z]{2,4}(?!(?:19\d|200)\d[01]\d[0-3]\d$)\d{7,}"  # Initials and a birthday are a password.
)
_CHINESE_PASSWORD = re.compile(r"[^\x00-\x7f码碼错误号败常]{2,6}\d{3,8}")
_HAS_A_SYMBOL_ANYWAY = re.compile(
    r".*@.*\.[A-Za-z]{2}|(?i:order|ticket|case|ref|invoice|item|issue|no\.?)#|[A-Z]{0,3}[#$][\d-]+$"
    r"|[A-Z\d-]+!+$|\d+[%*]|[@#][\w-]+$|root@"
    # A version of a package, a login on a host, or arithmetic on a constant.
    r"|[a-z-]+@v\d|(?:login|user)@|[A-Z\d]+_[A-Z_]+[*^]\d"
    # An issue, or a place on a page.
    r"|[a-z][a-z-]+[a-z]#(?:\d{1,3}|_[\w-]*)$|[a-z]+-[a-z]+#\d+$|[\w-]+#(?:section|issuecomment|L\d)"
)


def bare(value: str) -> str:
    """The value without its quotes, or without the punctuation and the fields that follow it."""
    value = value[:LONGEST_KEY]
    if value.isalnum():
        return value
    if value.startswith(_LIST_OF_TEXTS):
        value = value[1:].rstrip("]})")
    if value[:1] in _OPENING_QUOTES:
        return value[1:].rstrip(CLOSING_QUOTES).strip()
    value = _NEXT_FIELD.sub("", value).rstrip(".,;:?'\\").lstrip(",;:?")
    if wrapped := _WRAPPED.fullmatch(value):
        return wrapped[wrapped.lastindex or 0]
    return value


def is_password(value: str) -> bool:
    """In running text, where an ordinary word is just the rest of the sentence."""
    text = bare(value)
    if len(text) < 4 or _is_lookalike(text) or _BETWEEN_TWO_STRINGS.match(value):
        return False
    if " " in text or not text.isascii():
        return _is_phrase(text)
    if _WORDS.fullmatch(text):
        if value[0] in _OPENING_QUOTES or value.startswith(_LIST_OF_TEXTS):
            return _is_unusual_word(text)
        return text.lower().rstrip("!") in COMMON_PASSWORDS or _is_random_letters(text)
    return not is_prose(text)


def is_whole_password(value: str) -> bool:
    """Where the value is all there is, so that a word which says nothing about a password is one."""
    text = bare(value)
    if len(text) == 3 and text.isdigit():
        return True
    if text.isascii() and _WORDS.fullmatch(text):
        return len(text) >= 4 and not _is_lookalike(text) and _is_unusual_word(text)
    return is_password(value)


def is_url_password(value: str) -> bool:
    # `host:8443/path?to=li@example.com` has the same shape.
    if re.match(r"\d{2,5}(?:[/?,;) ]|#/)", value) or is_stand_in(value[:LONGEST_KEY]):
        return value == "secret"
    return True


def is_header_value(value: str) -> bool:
    """After `Authorization: Bearer`, anything but a placeholder or the next word of a sentence."""
    text = value[:LONGEST_KEY]
    return len(text) >= 6 and not (is_stand_in(text) or is_prose(text))


def is_unannounced_password(value: str) -> bool:
    """Next to the word but with no `is` or colon, where phones and order numbers stand too."""
    text = bare(value)
    return not (_MOBILE.fullmatch(text) or _BUSINESS_ID.fullmatch(text)) and is_password(value)


def is_form_password(value: str) -> bool:
    """A word and digits, as people answer a form's demand for both: `Autumn2026`, but not `Error500`."""
    text = bare(value)
    return (
        len(text) >= 8 - text.istitle()
        and not is_prose(text.rstrip("0123456789!._-"))
        and is_unannounced_password(text)
    )


def is_strong_password(value: str) -> bool:
    """Letters, digits and a symbol: little else in a ticket has all three."""
    text = bare(value)
    return (
        8 <= len(text) <= 40
        and all(re.search(kind, text) for kind in (r"[A-Za-z].*[A-Za-z]", r"\d", r"[!@#$%^&*]"))
        and not _HAS_A_SYMBOL_ANYWAY.match(text)
        and is_password(text)
    )


def is_secret(value: str) -> bool:
    """The value of a name such as `client_secret`: a token, or a password of some length."""
    text = bare(value)
    if " " in text or not text.isascii():
        return False
    if "supersecret" in "".join(split_words(text)):
        return True
    if re.fullmatch(r"[a-z]+(?:[-_][a-z]+)+(?:[-_]v?\d{1,2})?|.*(?:Key|Type|Str)s?", text):
        return is_token(text)  # It may be the name of a stored secret, or of a type.
    return is_token(text) or (len(text) >= 6 and is_unannounced_password(value))


def is_passphrase(value: str) -> bool:
    words = value[:LONGEST_KEY].lower().replace(",", " ").split()
    function_words = sum(word in FUNCTION_WORDS for word in words)
    return function_words <= len(words) // 6 and sum(map(is_prose, words)) * 3 < len(words)


def _is_lookalike(text: str) -> bool:
    return is_stand_in(text) or is_other_value(text)


def _is_random_letters(text: str) -> bool:
    return not (reads_as_name(text) or is_prose(text)) and (len(text) >= 8 or changes_case_often(text))


def _is_unusual_word(text: str) -> bool:
    words = split_words(text)
    if len(words) > 1 and text[0].islower() and "-" not in text and words[-1] in NAMING_WORDS:
        return False  # A variable, such as `formInput`.
    if text.isalpha():
        return not is_prose(text)
    return _mostly_unusual(words)


def _mostly_unusual(words: list[str]) -> bool:
    return sum(map(is_prose, words[:24])) * 2 < len(words[:24])


def _is_phrase(text: str) -> bool:
    """Quoted words are a password unless they read as a label or a message."""
    if re.search(r"[\u3000-\u9fff]", text):
        return bool(_CHINESE_PASSWORD.fullmatch(text))
    words = text.lower().split()
    content = [word.strip(".,!") for word in words if word not in FUNCTION_WORDS]
    return not SECRET_NOUNS.intersection(split_words(text)) and _mostly_unusual(content)
