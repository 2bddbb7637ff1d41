"""Tells a link that grants access or identifies its holder from one that anybody may read.

Such a link carries an opaque value. A value's length and its place decide: after `/reset/` or in `token=` a
short one will do, while the hash in a commit's address or a picture's file name is nobody's secret.
"""

import re

from masking.detectors.credentials.lookalikes import is_placeholder
from masking.detectors.credentials.passwords import is_whole_password
from masking.detectors.credentials.shapes import changes_case_often, reads_as_name
from masking.detectors.credentials.words import word_set
from masking.detectors.link_parts import LinkParts
from masking.detectors.quick_pattern import QuickPattern

_LONGEST_READ = 4000  # Characters. A longer link is private for its length alone.
_LONGEST_VALUE = 120  # So many characters of a value show whether it is opaque.

# Words in a host, a path or a parameter that say what the link is for.
_GRANTS_ACCESS = word_set("""
    activate activation attachment attachments authenticate autologin confirm confirmation invitation
    invitations invite invites magic magiclink onetime optout otp passwordless recover recovery remove reset
    resetpassword resetpwd satisfaction unlock unsub unsubscribe validate verification verify
""")
_IS_PERSONAL = word_set("""
    accept account approve auth bill book booking bookings cancel cart checkin checkout checkouts claim click
    csat download downloads ebill esign feedback invoice invoices join label labels leave login manage meet
    meeting opt order orders password pay payment payments portal preferences prefs profile quote rate rating
    receipt receipts refund registry reschedule reservation return returns rsvp secure session share shared
    sign signin signing sso statement status subscription subscriptions survey ticket tickets token trace
    track tracking upload view webview wishlist
""")
# With one of these, a link under /api/ is still one that a person opens.
_FOR_PEOPLE = _GRANTS_ACCESS | word_set("""
    calendar click download feedback ics invoice media pay pdf preferences receipt redirect share survey track
    tracking view
""")
_IS_PUBLIC = word_set("""
    act activity answer answers article articles assets blob blog blogs campaign campaigns catalog category
    cdn channel collections commit commits community compare deals detail doc docs dp event events faq forum
    goods guide guides hc help incidents issues item items itm kb learn listing manual manuals maps news
    packages playlist post posts product products promo promotion pull questions releases sale search
    solutions static support thread topic tree watch wiki
""")

_SIGNATURE_NAME = re.compile(r"(?:.*[_-])?sig|.*(?:signature|hmac)|(?:.*[_-]|par[ae]?m)?sign|auth_?key")
_SECRET_ENDINGS = ("token", "secret", "key", "auth")
_SECRET_NAME = re.compile(
    r"code|otp|passcode|pin|ticket|nonce|jwt|tk|tok|oobcode|magic|invite"
    r"|[ehkt]|hash|guid|(?:validate|verify|auth|access|share)_?code"
    r"|session|sid|session_?id|mc_eid|_hsenc|mkt_tok|_kx|subscriber(?:_?id)?|recipient(?:_?id)?"
)
_NAMES_ITS_HOLDER = word_set("birthdate dob last_name lastname pnr surname")
# Sites of public pages, and the link shorteners that campaigns and manuals use.
_PUBLIC_SITE = QuickPattern(
    r"(?:[\w-]+\.)*(?:mp\.weixin\.qq|youtube|youtu|spotify|bilibili|github|githubusercontent|gitlab"
    r"|instagram|imgur|wikipedia|medium|pastebin|bit|tinyurl|aka|goo|amzn|t|ow|buff|lnkd|b23"
    r"|forms|shields|discord|a|3|jd|lin)\.[a-z]+/"
)
_API = QuickPattern(
    r"^(?:[\w.-]*[.-])?(?:rest|open|qy|o)?api\d?[.-]|googleapis\.|/(?:api|rest|cgi-bin|graphql|webhooks?)\b"
    r"|^[^/]+/v\d/"
)
_PICTURES_AND_ASSETS = word_set("css gif gz ico jpeg jpg js png svg tgz webp whl woff woff2 zip")
_FILE_NAME = re.compile(r"\.[a-z][a-z\d]{1,4}$")
_RUN = re.compile(r"[A-Za-z\d]{10,120}")
_SHORT_RUN = re.compile(r"(?<![A-Za-z\d])[A-Z\d]{6,12}(?![A-Za-z\d])")
_LONG_AND_HEXADECIMAL = re.compile(r"[\da-f]{24,}")
_SHORT_TOKEN = re.compile(r"(?=.*[a-z])(?=.+[A-Z]|.*[A-Za-z]\d+[a-z]+\d)(?:\w\.)?[A-Za-z\d]{5,9}")
_TOKEN_OF_BOTH_CASES = re.compile(r"(?=.*[a-z])(?=.+[A-Z])[A-Za-z\d]{10,}")
_WORD_IN_TOKEN = re.compile(
    r"[b-df-hj-np-tv-z][aeiou][a-z]{2}|[A-Z][a-z]{4}|^(?:mac|i|e|tv|watch)[A-Z]{1,2}[a-z]*\d*$"
)
# An order or tracking number has its letters at one end, or a long run of digits.
_MIXED_CAPITALS = re.compile(
    r"(?=(?:\d*[A-Z]){5}|(?:[A-Z]*\d{1,3}[A-Z]+){2}|[A-Z]+\d{1,3}[A-Z]+\d)(?:[A-Z]*\d+[A-Z]+)+\d{0,3}$"
)
_WRAPPED_BY_PROOFPOINT = re.compile(r"https://urldefense\.com/v3/__(.+)__;")
_JWT = re.compile(r"eyJ[\w-]{12,}\.")
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_MORE_THAN_WORDS = re.compile(r"[\dA-Z@]|[a-z]{16}")
_PIECE_BREAK = re.compile(r"[^\w+=-]+|_{3,}")  # The view shows escaped Chinese as underscores.
_HOLDER = re.compile(r"\d{5}|.@.")


def _is_opaque(value: str, shortest: int) -> bool:
    """Whether a machine drew the value. An order or tracking number, in capitals and digits, is not."""
    if len(value) < shortest:
        return False
    if value.isalnum():
        return _is_random(value[:_LONGEST_VALUE])
    if _UUID.search(value, 0, _LONGEST_VALUE):
        return True
    for piece in _PIECE_BREAK.split(value[:_LONGEST_VALUE]):
        if len(piece) >= shortest and _is_random(piece):
            return True
    return False


def _is_random(piece: str) -> bool:
    if _LONG_AND_HEXADECIMAL.fullmatch(piece):
        return len(set(piece)) > 4
    if len(piece) >= 20 and piece.isalnum() and not piece.isalpha() and changes_case_often(piece):
        return True  # Now and then, chance spells words.
    is_no_order_number = len(piece) >= 24 or piece != piece.upper() or _MIXED_CAPITALS.match(piece)
    return bool(is_no_order_number) and not (reads_as_name(piece) or is_placeholder(piece))


def _is_unguessable(value: str) -> bool:
    """Where nothing says what a link is for, a public page has no need of such an address."""
    if len(value) < 10:
        return False
    if "-" in value and _UUID.search(value, 0, _LONGEST_VALUE):
        return True
    if _FILE_NAME.search(value):
        return any(_is_opaque(run, 24) for run in _RUN.findall(value))
    has_both_cases = value.lower() != value != value.upper()
    if has_both_cases and changes_case_often(value) and _is_opaque(value, 10):
        return True
    return any(
        not run.isalpha() and _is_opaque(run, 10 if has_both_cases else 16) for run in _RUN.findall(value)
    )


def _is_short_code(value: str) -> bool:
    """Capitals and digits in no order, such as Z7K2QD."""
    return any(_MIXED_CAPITALS.match(run) for run in _SHORT_RUN.findall(value, 0, _LONGEST_VALUE))


def _holds_secret_parameter(link: LinkParts) -> bool:
    for name, value in link.parameters:
        head = value[:_LONGEST_VALUE]
        if (name in ("email", "e") and "@" in head) or (name in _NAMES_ITS_HOLDER and head.isalnum()):
            return True
        is_secret = name.endswith(_SECRET_ENDINGS) or _SECRET_NAME.fullmatch(name)
        if is_secret and (_is_plain_token(name, head) or _is_opaque(head, 8)):
            return True
        if len(head) >= 8 and _SIGNATURE_NAME.fullmatch(name) and not is_placeholder(head):
            return True
    return False


def _is_plain_token(name: str, value: str) -> bool:
    """`code=SUMMER2026` is a promotion, but what is called a token or a key may be all capitals or digits."""
    shortest = 6 if name.endswith("token") else 12
    is_drawn = value.isalnum() and (len(value) >= 12 or not value.isalpha())
    return (
        name.endswith(("token", "key")) and len(value) >= shortest and is_drawn and not is_placeholder(value)
    )


def _holds_a_credential(link: LinkParts) -> bool:
    """What must be rotated is refused, so a mask must not excuse it."""
    values = dict(link.parameters)
    for name in values.keys() & {"password", "passwd", "pwd"}:
        if values[name] and is_whole_password(values[name]):
            return True
    if "sv" in values and "sig" in values:  # Azure signs one file for reading, or a whole store.
        return values.get("sr") not in ("b", "f") or values.get("sp") != "r"
    return _calls_an_api(link)


def _calls_an_api(link: LinkParts) -> bool:
    return (
        _API.occurs_in(link.place)
        and any(name.endswith(_SECRET_ENDINGS) for name, _ in link.parameters)
        and link.words().isdisjoint(_FOR_PEOPLE)
    )


def is_private_link(url: str) -> bool:
    """Reset, sign-in, unsubscribe, order status, payment, signed file and click-tracking links."""
    if len(url) > _LONGEST_READ:
        return True
    if wrapped := _WRAPPED_BY_PROOFPOINT.match(url):
        url = wrapped[1]
    if not _MORE_THAN_WORDS.search(url):
        return False
    link = LinkParts(url)
    if link.parameters:
        if _holds_a_credential(link):
            return False
        if _holds_secret_parameter(link):
            return True
    if _JWT.search(url):
        return True
    values = link.unusual_values()
    return bool(values) and _has_private_address(link, values, url)


def _has_private_address(link: LinkParts, values: list[str], url: str) -> bool:
    words = link.words()
    if _PUBLIC_SITE.starts(link.place):
        return not words.isdisjoint(_GRANTS_ACCESS) and any(_is_opaque(value, 20) for value in values)
    is_public = not words.isdisjoint(_IS_PUBLIC) or "/p/" in link.place
    if not words.isdisjoint(_GRANTS_ACCESS):
        if is_public:
            return any(_is_opaque(value, 20) for value in values)
        return any(_is_opaque(value, 6) or _HOLDER.search(value) for value in values)
    if not words.isdisjoint(_IS_PERSONAL):
        shortest = 24 if is_public else 11
        if any(_is_opaque(value, shortest) for value in values if not _FILE_NAME.search(value)):
            return True
        is_drawn = (_is_unguessable(value) or _is_short_code(value) for value in values)
        return not is_public and (any(is_drawn) or _is_short_link(link))
    if link.place.rpartition(".")[2] in _PICTURES_AND_ASSETS:
        return False
    if is_public or "utm_" in url:
        may_be_hexadecimal = not is_public  # A public page may be named by its hash.
        long_parts = (part for part in link.segments if len(part) >= 32 and _is_opaque(part, 32))
        return any(may_be_hexadecimal or changes_case_often(part) for part in long_parts)
    return any(map(_is_unguessable, values)) or _is_short_link(link)


def _is_short_link(link: LinkParts) -> bool:
    """A company's own shortener, as in its text messages: a few random characters, and little else."""
    *folders, last = link.segments or [""]
    if [len(folder) for folder in folders] == [1] and _TOKEN_OF_BOTH_CASES.fullmatch(last):
        return True  # In /o/… and /t/…, a letter stands for the purpose.
    if (
        len("".join(folders)) <= 1
        and not link.host.startswith("www.")
        and last.isalnum()
        and _is_short_code(last)
    ):
        return True
    return len(folders) <= 2 and bool(_SHORT_TOKEN.fullmatch(last)) and not _WORD_IN_TOKEN.search(last)


def is_opaque_link(url: str) -> bool:
    """For a link whose sentence says what it is for, so that any opaque value in it is the secret."""
    link = LinkParts(url[:_LONGEST_READ])
    return (
        not _holds_a_credential(link)
        and link.words().isdisjoint(_IS_PUBLIC)
        and (
            any(_is_opaque(value, 5) or _is_short_code(value) for value in link.unusual_values())
            or any(_HOLDER.search(value) for _, value in link.parameters)
        )
    )
