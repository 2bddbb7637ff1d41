"""Tells a code that opens a door or unlocks a product from a person's own password, which is refused."""

import re

from masking.detectors.credentials.clauses import ends_in_other_label, split_value
from masking.detectors.credentials.machine_made import LONGEST_KEY
from masking.detectors.credentials.passwords import bare, is_whole_password

_LONGEST_STATEMENT = 2000  # Characters, links included.
_REACH = 300  # From the thing to its code, without links.

# Cards that open something, and not a person's account.
_OTHER_CARD = re.compile(r"(?:gift|key|door|access)[ _-]?card|(?:the|this) card|[礼禮]品卡|门禁卡|門禁卡")
_SOMEONES_OWN = re.compile(
    r"\b(?:account|log[ -]?[io]n|sign[ -]?in|e-?mail|bank(?:ing)?|card|debit|credit|atm|sim|payment|portal"
    r"|user(?: ?name)?|website|online|app|database|db|server|ssh|vpn"
    r"|root|laptop|phone|home|own|personal|temporary)\b"
    r"|\b(?:my|his|her|their|your) (?:new |old |current |wi-?fi )?(?:pass|pw|pin)|\bmy \w+ pass"
    r"|[账帐賬帳][号户號戶]|登[录陆錄入]|支付|交易|取款|[银銀]行|信用卡"
    r"|[邮郵]箱|数据库|服务器|[锁鎖]屏|用[户戶]名|我的密|我家|家里"
    r"|[改换換][成为為了]|\b(?:changed|reset|forgot)",
    re.ASCII,
)
_LINK = re.compile(r"https?://[!-~]+")
_SIGN_IN_PAGE = re.compile(r"log-?[io]n|sign-?in|admin|console|:\d\d")
_CODE_WORD = re.compile(r"pass ?(?:code|word|key)|\bpin|pwd?\b|combination|code|[码碼]|口令")
_CLAUSE_BREAK = re.compile(r"[;。\n]|[.!?] ")
_KEYPAD_CODE = re.compile(r"[#*]?[A-Za-z]{0,2}\d(?:[ #*-]?[\dA-Z]){2,}[#*]?")
_KEY_GROUP = re.compile(r"[A-Za-z\d]+")


def is_access_code(value: str) -> bool:
    """Digits for a keypad, or anything that would pass for a password."""
    return bool(_KEYPAD_CODE.fullmatch(value[:LONGEST_KEY])) or is_whole_password(value)


def states_shared_code(statement: str) -> bool:
    """Reads from the thing that is opened to its code, and declines if the subject changes on the way."""
    if len(statement) > _LONGEST_STATEMENT:
        return False
    head, value = split_value(_LINK.sub(_link_in_a_word, statement))
    if len(head) > _REACH or not bare(value):
        return False
    if ends_in_other_label(_CODE_WORD.split(head)[-1]):
        return False
    # Only the code's own line and the one before it say whose it is.
    clauses = _CLAUSE_BREAK.split(_OTHER_CARD.sub("", head).rstrip())
    return not _SOMEONES_OWN.search(" ".join(clauses[-2:])) and is_access_code(value)


def _link_in_a_word(link: re.Match[str]) -> str:
    return "login" if _SIGN_IN_PAGE.search(link[0]) else "link"


def is_licence_key(value: str) -> bool:
    """Groups that hold a digit and aren't a row of the same filler."""
    characters = "".join(_KEY_GROUP.findall(value))
    return len(characters) >= 8 and len(set(characters)) > 4 and not characters.isalpha()
