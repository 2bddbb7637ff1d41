"""Validators that read a whole statement: the words that lead to a value, and then the value.

The less a value looks like a secret, the more plainly those words must say that it is one.
"""

import re

from masking.detectors.credentials.clauses import (
    REACH,
    ends_in_other_label,
    introduces_a_name,
    is_about,
    points_back,
    split_value,
)
from masking.detectors.credentials.machine_made import LONGEST_KEY, is_mixed_case_key, is_token
from masking.detectors.credentials.passwords import (
    bare,
    is_form_password,
    is_password,
    is_strong_password,
    is_unannounced_password,
)
from masking.detectors.credentials.shapes import changes_case_often, split_words
from masking.detectors.credentials.source_code import is_name_in_code
from masking.detectors.credentials.words import word_set
from masking.detectors.quick_pattern import QuickPattern

_PASSWORD = re.compile(
    r"pass ?(?:word|code|phrase)s?|passwd|\bpwd?\b|\bpin(?: code| number|码|\b)|密[码碼]|口令", re.ASCII
)
_SECRET = re.compile(
    r"key|secret|token|credentials?|bearer|cookie|\b[as]k\b|[密秘私][钥鑰匙]|令牌|凭[证据]|授权码",
    re.ASCII | re.IGNORECASE,
)
_LEFT_TO_OTHER_RULES = QuickPattern(
    r"""(?: pin(?:\ code)?(?:\ is)?[ :"]* | [@/=][!-~]*: | (?:passwords?|pin)\( | noqa:[ ] | \):\s*\n[ ]{4,}
      | \n\s*\w+[ ]=[ ] | \|(?:min|max): )\n?$"""
)
_PREPOSITION = re.compile(r"\b(?:to|as|with|now|still)\W*$")
_SETS_OR_USES = re.compile(r"\b(?:chang|set|reset|updat|tried|try|log|sign|is\b|was\b|it's)(?!.* sen[dt])")
_ANNOUNCES = re.compile(r"(?:key|token|secret|钥|令牌) ?(?:is|was|[是为:=])\W*$")
_OBJECT_ID = re.compile(
    r"(?:job|req|task|run|msg|evt|org|user|order|trace|chatcmpl|pi|pm|ch|cus|sub)[_-]|(?i:id)[\da-f-]+$"
)
_LOST = re.compile(r"forg[oe]t|reset|lost|忘|找回|重置|丢|不记得")
_CELL_BREAK = re.compile(r"[|,;\t]")
_COLUMN_TITLE = re.compile(r'[ "]*(?:password|passwd|pwd|(?:初始|登录)?密[码碼])[ "]*', re.IGNORECASE)
_ANOTHER_PIN = re.compile(
    r"\b(?:enamel|lapel|badge|hair|hat|tie|safety|rolling|bobby|push|cotter|hitch|hinge|dowel|clevis"
    r"|locking|firing|shear|brooch|collector'?s?|souvenir|gold|silver|steel|brass|metal|connector|bowling)"
    r"[ -]pin\b(?! is| was)"
    r"|\b(?:india|pradesh|karnataka|maharashtra|nadu|kerala|gujarat|bengal|telangana|rajasthan"
    r"|punjab|haryana|delhi|mumbai|bengaluru|bangalore|chennai|kolkata|hyderabad|pune)"
    r"[ ,-]+pin[ :-]+[1-8]\d{5}$"
)
_CALL_WITH_A_VARIABLE = re.compile(r"passwords?\((?:new_)?pass\w+")
# A colon inside a time, before a port, in a C++ name or after another key of JSON announces no password.
_COLON_OF_SOMETHING_ELSE = QuickPattern(
    r"""(?:\d:\d[\d:.+Z-]*|\w::\w+[&*]|"(?:ip|email|user\w*|id|time\w*)":[ ]?"[^"]+")$"""
)
_ASSIGNS = re.compile(r"[:=]+>?\s*")
_PUNCTUATION_OF_CODE = re.compile(r"\[\]|[{}]|\$\w| \| [a-z]+ -|;\s*\n|\w->\w|^\.\w|^\]")
_WORKING_FOLDER = re.compile(r"PWD[`}/]")
_REST_OF_NAME = re.compile(r"[_a-z]")
_REST_OF_ASSIGNMENT = re.compile(r"""(\w+)["']? ?[:=]\s*""")
# What a setting says about passwords, as in `password_min_length`.
_ABOUT_A_PASSWORD = word_set("""
    age algorithm at days encoder expiration expires expiry field file format hint history label length
    lifetime max min path pattern policy prompt regex reset rounds rules timeout title token ttl type url
    within
""")
_STATES_PLAINLY = re.compile(r"(?:\b(?:is|was|to)|[是为為成:])\W*$")
_YEAR = re.compile(r"20[12]\d")
_ENCODED_FILE = re.compile(r"[a-z\d+/]{28}|\b[as]k[+/]\S{4}")  # Base64 spells `key` by chance.
_NOT_A_SECRET_KIND = word_set("""
    activation apns cache card continuation correlation csrf cursor dedup dedupe device fcm file foreign group
    host idempotency idempotent issue item licence license lock lookup message next object order oss page
    pagination partition payment prev previous primary product project pub public publishable push record
    release request routing row s3 share site sort storage sync trace tracking translation unique unsubscribe
    spam websocket xsrf
""")
# Words that only end in `key`, and names of public values in assemblies and mail headers.
_NAMES_NO_SECRET = re.compile(
    r"\b(?:tur|mon|don|hoc|joc|whis|mic|hot|low|turn)key|public ?key ?token|smtp\.auth|sender-auth",
    re.IGNORECASE,
)


def states_password(statement: str) -> bool:
    if _COLON_OF_SOMETHING_ELSE.occurs_in(statement[-REACH:]) or _WORKING_FOLDER.match(statement):
        return False
    head, value = split_value(statement)
    if _LEFT_TO_OTHER_RULES.occurs_in(head) or _YEAR.fullmatch(value):
        return False
    if _is_about_code(head, value):
        return False
    if _only_points_somewhere(head) and not (changes_case_often(value) or value.istitle()):
        return False
    return is_about(_PASSWORD, head) and is_unannounced_password(value)


def _is_about_code(head: str, value: str) -> bool:
    """Code has the word in its names, and its manuals quote other names in the same breath."""
    after_word = _PASSWORD.split(head)[-1]
    if _PUNCTUATION_OF_CODE.search(after_word):
        return True
    if _REST_OF_NAME.match(after_word):
        setting = _REST_OF_ASSIGNMENT.fullmatch(after_word)
        return setting is None or not _ABOUT_A_PASSWORD.isdisjoint(setting[1].split("_"))
    is_quoted_code = value[:1] == "`" and (not any(map(str.isdigit, value)) or is_name_in_code(bare(value)))
    return is_quoted_code and not _STATES_PLAINLY.search(after_word)


def states_pin(statement: str) -> bool:
    """A pin is also a thing that shops sell, and India's postal code."""
    return not _ANOTHER_PIN.search(statement[-REACH:].lower())


def sets_password_aside(statement: str) -> bool:
    """With no verb to announce the value, every word before it must still speak of the password."""
    head, value = split_value(statement)
    between = re.sub(r"\([^()]*\)", "", _PASSWORD.split(head)[-1])
    if _LEFT_TO_OTHER_RULES.occurs_in(head) or _YEAR.fullmatch(value) or value.isupper():
        return False
    if _CALL_WITH_A_VARIABLE.match(statement):
        return False
    if value.isdigit() and len(value) != (4 if "pin" in head else 6) and not re.search("生日|给", between):
        return False
    return points_back(between) and not introduces_a_name(between) and is_unannounced_password(value)


def mentions_form_password(statement: str) -> bool:
    head, value = split_value(statement)
    if _ENCODED_FILE.search(head) or ends_in_other_label(head) or introduces_a_name(head):
        return False
    if _PUNCTUATION_OF_CODE.search(_PASSWORD.split(head)[-1]):
        return False
    # Somebody who has lost a password gives a user name, and writes it in lower case.
    return not (value.islower() and _LOST.search(head)) and is_form_password(value)


def mentions_strong_password(statement: str) -> bool:
    tail = statement[-LONGEST_KEY:]
    value = re.split(r"[^\w!@#$%^&*.+~-]", tail, flags=re.ASCII)[-1]
    head = tail.removesuffix(value).lower().replace("账号", "")
    return (
        len(statement) <= 2 * REACH
        and not re.search(r"(?:=|https?:[!-~]*)$", head)
        and not ends_in_other_label(head)
        and is_strong_password(value)
    )


def states_secret(statement: str) -> bool:
    head, value = split_value(statement.removesuffix("("))
    if _is_called(value, statement):
        return False
    if value.startswith("//") or head.endswith("sha256:") or not is_token(text := bare(value)):
        return False
    head = _NAMES_NO_SECRET.sub("", head)
    if _ENCODED_FILE.search(head) or not _is_secret_kind(head):
        return False
    if len(text) < 16:
        return bool(_ANNOUNCES.search(head) and re.search(r"\d[a-z]|[a-z]\d.*[A-Z]", text))
    if _OBJECT_ID.match(text):
        return bool(_ANNOUNCES.search(head))
    # Few IDs are a long run of both cases with no prefix, so any mention will do.
    if len(text) >= 24 and text.isalnum() and is_mixed_case_key(text) and not ends_in_other_label(head):
        return bool(_SECRET.search(head[-REACH:]))
    return is_about(_SECRET, head) and not _only_points_somewhere(head)


def assigns_token(assignment: str) -> bool:
    name, *value = _ASSIGNS.split(assignment.removesuffix("(")[:LONGEST_KEY], maxsplit=1)
    text = bare("".join(value))
    if _is_called(text, assignment):
        return False
    # In `key="SmtpPassword"` the value is the name of a setting.
    if text.endswith(("Password", "Secret")) or _NAMES_NO_SECRET.search(name):
        return False
    return _is_secret_kind(name) and is_token(text)


def _is_called(value: str, statement: str) -> bool:
    """A name before a bracket is a function. A key before a remark in brackets has digits."""
    return statement.endswith("(") and not any(map(str.isdigit, value))


def has_password_column(table: str) -> bool:
    """A header, and rows whose cell under `password` holds one."""
    header, *rows = (_CELL_BREAK.split(line.strip()) for line in table[: 4 * LONGEST_KEY].splitlines())
    if sum(map(bool, header)) < 2:
        return False
    columns = [number for number, title in enumerate(header) if _COLUMN_TITLE.fullmatch(title)]
    cells = (row[column].strip() for row in rows if len(row) == len(header) for column in columns)
    return any(" " not in cell and is_password(cell) for cell in cells if cell)


def _only_points_somewhere(head: str) -> bool:
    """`changed it to` announces a value, and `sent it to` doesn't."""
    return bool(_PREPOSITION.search(head)) and not _SETS_OR_USES.search(head)


def _is_secret_kind(head: str) -> bool:
    """`token` and `key` name many things, so the word before them decides."""
    before = _SECRET.split(head)[-2:-1]
    return not _NOT_A_SECRET_KIND.intersection(split_words("".join(before))[-1:])
