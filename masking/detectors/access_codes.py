"""Tells a code that opens a door or unlocks a product from a person's own password, which is refused."""

import re

from masking.detectors.credentials.clauses import ends_in_other_label, split_value
from masking.detectors.credentials.lookalikes import is_other_value
from masking.detectors.credentials.machine_made import LONGEST_KEY
from masking.detectors.credentials.passwords import bare, is_whole_password
from masking.detectors.credentials.statements import states_pin
from masking.detectors.credentials.words import FUNCTION_WORDS, is_prose, word_set
from masking.detectors.quick_pattern import QuickPattern

_LONGEST_STATEMENT = 2000  # Characters, links included.
_REACH = 300  # From the thing to its code, without links.
_REACH_OF_A_LOCK = 100  # To digits that no word calls a code.
_REACH_OF_A_LINK = 32
_LONGEST_GAP = 56  # From the word for a code to the code.

# Cards that open something, and not a person's account.
_OTHER_CARD = re.compile(r"(?:gift|key|door|access)[ _-]?card|(?:the|this) card|[礼禮]品卡|门禁卡|門禁卡")
_SOMEONES_OWN = QuickPattern(
    r"""
      \b(?: account | log[ -]?[io]n | sign[ -]?in | e-?mail | bank(?:ing)? | card | debit | credit | atm | sim
          | payment | portal | user(?:\ ?name)? | website | online | app | database | db | server | ssh | vpn
          | root | laptop | phone | home | own | personal | temporary )\b
    | \b(?:my|his|her|their|your)\ (?:(?:new|old|current|wi-?fi)\ )?(?:pass|pw|pin) | \bmy\ \w+\ pass
    | [账帐賬帳][号户號戶] | 登[录陆錄入] | 支付 | 交易 | 取款 | [银銀]行 | 信用卡
    | [邮郵]箱 | 数据库 | 服务器 | [锁鎖]屏 | 用[户戶]名 | 我的密 | 我家 | 家里
    | \b(?:verification|sms|otp|2fa|mfa)\b | [验驗][证證][码碼]
    | [改换換][成为為了] | \b(?:changed|reset|forgot)
    """
)
_LINK = re.compile(r"https?://[!-~]+", re.IGNORECASE)
_ID_IN_PATH = re.compile(r"\w+://[^/]+/.*?[\w-]{8}")
_SIGN_IN_PAGE = re.compile(r"log-?[io]n|sign-?in|admin|console|:\d\d")
_CODE_WORD = re.compile(r"pass ?(?:code|word|key)|\bpin|pwd?\b|combination|code|[码碼]|口令")
_PASSWORD = re.compile(r"pass ?(?:code|word|key)|\bpin|pwd?\b|密[码碼]|口令")
# Words before a number that is no code: a measure, a time, a place or somebody's own.
_NO_CODE_FOLLOWS = QuickPattern(
    r"""
      \b(?: price | costs? | total | paid | charged? | quoted? | size | width | height | year | flat | unit
          | apt | suite | flight | ext | port | line | pid | account | acct | app | card | bank )
      (?:\ is|\ was|\ to|\ of|:)?\ *$
    | \b(?:at|in|on|of|from|since|until|about|around|over|under|than|x)\ $
    | (?:[栋棟幢座室约約]|单元|型|款)\ ?$
    """
)
_NAME_OF_A_CODE = re.compile(
    r"(?:\b[a-z'-]+ ){1,2}(?:pass(?:word|code)|code|pin)s?\b|\bpuk\b|[^\x00-\x7f](?:[码碼]|序[号號])",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(r"[;。\n]|[.!?] ")
_KEYPAD_CODE = re.compile(r"[#*]?[A-Za-z]{0,2}\d(?:[ #*-]?[\dA-Z]){2,}[#*]?")
_CODE_STATEMENT = re.compile(
    r"(?:(?P<thing>(?:[a-z'-]+ )*?)(?P<word>pass(?:word|code)|code|pin|puk)s?\b"
    r"|(?P<chinese>[^\x00-\x7f])(?:[码碼]|序[号號]))"
    r"(?P<gap>\D*?)(?P<value>[#*]?(?-i:[A-Z\d]+(?: [A-Z\d]+)+|[A-Za-z\d-]+)[#*]?)",
    re.IGNORECASE,
)
_MIXED_CAPITALS = re.compile(r"(?=.*[A-Z].*[A-Z])(?=.*\d[A-Z]|[A-Z]{5}\d$)[A-Z\d-]{5,}")
_DIGIT_AMONG_CAPITALS = re.compile(r"[A-Z\d]*[A-Z]\d+[A-Z][A-Z\d]*")
_ANNOUNCES_A_CODE = re.compile(r"(?:^|is|was|be|now|still|to|no\.|[是为為係成了的就也还還在改:,?])\W*$")
_PROMOTION_OR_DATE = re.compile(
    r"(?=[A-Za-z]*[AEIOUaeiou])[A-Za-z]{4,}-?\d{1,4}(?:[A-Za-z]{3})?|20[12]\d|[A-Z]{1,4}-\d[\d-]*|.{1,3}"
)
# What stands before `code` or 码 where it names, sorts or discounts something.
_OPEN_NOTHING = word_set("""
    account airport area article auth authorisation authorization approval bank bar batch bic billing booking
    branch c campaign category charge class client color colour commodity company condition confirmation
    country coupon course currency customer date deal decline diagnosis diagnostic dial dialing dialling
    discount dress employee err error event example exception exit failure fault flight following hash hex hs
    html http id invoice item java language location lot machine material member merchant message model
    offer order paint part pass payment pin plan policy post postal procedure product project promo promotion
    promotional python qr rate reason ref reference referral region reservation response result return rma
    routing sale sample scan service size sku sort source state status stock stop store style supplier swift
    tariff tax test tracking transaction trouble upc use using vendor warning welcome zip
""")
_MAKE_ANY_CODE_PUBLIC = word_set("error promo discount status")
# The character before 码 in 号码, 密码, 错误码, 优惠码 and so on.
_OPEN_NOTHING_ZH = frozenset(
    "号號密蜜编編代条條尺误誤错錯惠扣券页頁数數源扫掃串溯屏锁鎖伪偽态態回应應"
    "货貨维維乱亂解权權邮郵区區品批障常因出销銷荐薦掩补補节節译譯转轉大小均断斷"
)
# A PIN or a password of these is refused. So is one with no thing before it.
_OWN_THINGS = word_set("""
    admin administrator alipay amazon amex authenticator aws backend banking bios broadband cash chip cloud
    computer console cpanel dashboard debit desktop digit domain ebt encryption fi ftp her his imap instagram
    keystore linux mac mailbox manager master mastercard mobile modem mongo mongodb my nas netflix network
    oracle parental paypal pc postgres proxy rdp router sa secret security service sftp shopify sim smtp sql
    staff staging sudo superuser system tablet test transaction unlock upi vault venmo visa voicemail wallet
    wi windows wireless withdrawal wordpress
""")
_KEY_GROUP = re.compile(r"[A-Za-z\d]+")


def is_access_code(value: str) -> bool:
    """Digits for a keypad, or anything that would pass for a password."""
    return bool(_KEYPAD_CODE.fullmatch(value[:LONGEST_KEY])) or is_whole_password(value)


def states_shared_code(statement: str) -> bool:
    """Reads from the thing that is opened to its code, and declines if the subject changes on the way."""
    if _LINK.match(statement):
        statement = _from_a_shared_link(statement[-_LONGEST_STATEMENT:])
    if not 0 < len(statement) <= _LONGEST_STATEMENT:
        return False
    head, value = split_value(_LINK.sub(_link_in_a_word, statement))
    if len(head) > _REACH or not bare(value):
        return False
    if not _PASSWORD.search(head):
        return _is_still_about_the_lock(head) and is_access_code(value)
    if ends_in_other_label(_CODE_WORD.split(head)[-1]):
        return False
    # Only the code's own line and the one before it say whose it is.
    head = head.replace("card n", "n") if "gift" in head else head
    clauses = _CLAUSE_BREAK.split(_OTHER_CARD.sub("", head).rstrip())
    return not _SOMEONES_OWN.occurs_in(" ".join(clauses[-2:])) and is_access_code(value)


def _from_a_shared_link(statement: str) -> str:
    """The statement from its last link on, if that names one thing by an ID and its password is close by."""
    for link in list(_LINK.finditer(statement))[-1:]:
        password = _PASSWORD.search(" ".join(statement[link.end() :].lower().split()))
        if _ID_IN_PATH.match(link[0]) and (password is None or password.start() <= _REACH_OF_A_LINK):
            return statement[link.start() :]
    return ""


def _is_still_about_the_lock(head: str) -> bool:
    subject = _CODE_WORD.split(head)[-1]
    return not (
        len(subject) > _REACH_OF_A_LOCK
        or _NO_CODE_FOLLOWS.occurs_in(head)
        or ends_in_other_label(subject.rpartition(",")[2])
    )


def _link_in_a_word(link: re.Match[str]) -> str:
    """The password after a sign-in page is somebody's own. Other words in a link say nothing."""
    return "login" if _SIGN_IN_PAGE.search(link[0]) else "link"


def states_some_code(statement: str) -> bool:
    """Accepts the code of anything but an error, a promotion and the like: those are few enough to list."""
    tail = statement[-_REACH:]
    return any(_names_a_code(tail, name.start()) for name in _NAME_OF_A_CODE.finditer(tail))


def _names_a_code(statement: str, start: int) -> bool:
    parts = _CODE_STATEMENT.fullmatch(statement, start)
    if parts is None or len(parts["gap"]) > _LONGEST_GAP or not _is_drawn(parts["value"]):
        return False
    gap = parts["gap"].lower()
    if ends_in_other_label(gap) or "=" in gap or _PASSWORD.search(gap):
        return False
    # Far from the word, only capitals mixed with digits are a code. A number there may be anything.
    is_mixed = bool(_MIXED_CAPITALS.fullmatch(parts["value"]))
    if not (is_mixed or _ANNOUNCES_A_CODE.search(parts["gap"])):
        return False
    if parts["chinese"]:
        return parts["chinese"] not in _OPEN_NOTHING_ZH
    return _opens_something(parts, statement, is_mixed)


def _opens_something(parts: re.Match[str], statement: str, is_mixed: bool) -> bool:
    word = parts["word"].lower()
    *earlier, thing = parts["thing"].lower().replace("-", " ").split() or [""]
    if word in ("pin", "password", "passcode"):
        # A capital marks the name of a service, where the password is somebody's own.
        is_thing = word == "pin" or (earlier == ["the"] and parts["thing"][1:].islower())
        is_own = _SOMEONES_OWN.occurs_in(statement.lower()) or not _OWN_THINGS.isdisjoint([*earlier, thing])
        return is_thing and states_pin(statement) and not (is_own or is_prose(thing))
    if word == "code" and thing in FUNCTION_WORDS:  # `The code is 4821`, but not `exited with code 1603`.
        is_short_and_mixed = _DIGIT_AMONG_CAPITALS.fullmatch(parts["value"]) and ":" in parts["gap"]
        if (is_mixed or is_short_and_mixed) and len(parts["gap"]) > 2:
            return True
        digits = parts["value"].replace(" ", "")
        is_announced = " is" in parts["gap"] or len(digits) >= 6
        return thing in ("the", "this", "my", "our", "your") and digits.isdigit() and is_announced
    return thing not in _OPEN_NOTHING and _MAKE_ANY_CODE_PUBLIC.isdisjoint(earlier)


def _is_drawn(value: str) -> bool:
    """A promotion is a word and a number, and a year or a word is no code at all."""
    return (
        any(map(str.isdigit, value)) and not _PROMOTION_OR_DATE.fullmatch(value) and not is_other_value(value)
    )


def is_licence_key(value: str) -> bool:
    """Groups that hold a digit and aren't a row of the same filler."""
    characters = "".join(_KEY_GROUP.findall(value))
    return len(characters) >= 5 and len(set(characters)) > 4 and not characters.isalpha()
