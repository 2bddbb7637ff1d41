"""Validators that read a whole statement, from the word that names a secret to the value at its end.

A pattern can find `password ... is 4821`. It takes the words between to tell `the password for the safe is
4821` from `the password is wrong and my order is 4821`.
"""

import re

from masking.credentials.passwords import bare, is_strong_password, is_unannounced_password
from masking.credentials.shapes import split_words
from masking.credentials.tokens import LONGEST_KEY, is_token
from masking.credentials.words import word_set

_REACH = 120
_PASSWORD = re.compile(
    r"pass ?(?:word|code|phrase)s?|passwd|\bpwd?\b|\bpin(?: code| number|码|\b)|密[码碼]|口令", re.I | re.A
)
_SECRET = re.compile(
    r"key|secret|token|credentials?|bearer|cookie|\b[as]k\b|[密秘私][钥鑰匙]|令牌|凭[证据]|授权码",
    re.I | re.A,
)
_CLAUSE_BREAK = re.compile(r"[,;。\n]|[.!?](?![a-z\d])| (?:and|but|so|because|then) | - |但是?|然后|可是")

# The value belongs to one of these, not to the secret.
_OTHER_SUBJECT = re.compile(
    r"\b(?:ids?|numbers?|no|(?:user|nick)?name|code|ref|reference|order|ticket|case|invoice|tracking|error"
    r"|phone|mobile|e-?mail|link|url|version|serial|model|sku|date|time|amount|balance|hash|commit|sha\d*"
    r"|md5|fingerprint|thumbprint|checksum|request|trace|transaction|ending|ends|policy|length|limit|zip"
    r"|postcode|address|hint|label|prefix|e\.?g|example|like|such|public|idempotency)\b"
    r"|_id|[号號]|上限|额度|价格|费|验证码|校验码|错误|报错|提示|代码|订单|工单|手机|电话|用户名|金额|余额|时间|日期|版本|长度|链接"
    r"|指纹|哈希|名称|地址|比如|例如|不能|不要|不可|公钥",
    re.ASCII,
)
# `for my work e-mail` says which password it is.
_WHICH_ONE = re.compile(r"^ (?:for|of|on|to|in|at|from)\b")
_OTHER_LABEL = re.compile(
    r"\b(?:ids?|numbers?|(?:user)?name|code|ref|reference|ending|which)\W*(?:is|was)?\W*$"
)
_CONTINUES = re.compile(
    r"[^ ]| \W| (?:i|we|you|they|he|she|that|which|is|was|are|has|had|have|should|might|must|will|would|may"
    r"|used|set|got|every\w+|\w+ly|\w+ed|now|here|below|again|itself|still|given|sent|shown|written|value|as|it)\b|\W*$",
    re.ASCII,
)
# A later clause still speaks of the secret when it has no subject of its own.
_POINTS_BACK = word_set("""
    a actually again also always am as at back be been before believe both changed chose correct created
    current currently customer default definitely did enter entered entering first following follows gave had
    has have he here i im in initial is it its just keep know last latest ll log logging login m made me mine
    my new now of ok okay old one or original pasted picked please pretty previous put really remember reset
    right s second set she should sign still sure temp temporary that the then they think this to tried try
    trying type typed typing updated use used user using ve was we were which will with yeah yes you your
    value full whole below got generated
""")
_POINTS_BACK_ZH = re.compile(
    r"[我你您他她们的地得了是为就也还都又再才新旧老原本来先现在目当之以前后刚初始默认临时正确一直应该好像记"
    r"改换设置定重成输入填写用使试过下看帮给把被已经这那个串它如明请麻烦可能客户用户嗯哦对吧啊发完整值内容生日写里字告诉名拼音加]"
)
_QUOTED_END = re.compile(r""""[^"]+"$|(?<!\w)'[^']+'$|`[^`]+`$|[「『【][^「『【]+[」』】]$""", re.ASCII)
_BEFORE_VALUE = re.compile(r"""[^!-~](?!$)|(?<![!-~])[:()=]|[a-z)]:|["`,]""")
_LEFT_TO_OTHER_RULES = re.compile(r"pin(?: code)?(?: is)?[ :\"]*$|[@/=][!-~]*:$")
_PREPOSITION = re.compile(r"\b(?:to|as|with|now|still)\W*$")
_ENCODED_FILE = re.compile(r"[a-z\d+/]{28}|\b[as]k[+/]\S{4}")  # Base64 spells `key` by chance.
_ANNOUNCES = re.compile(r"(?:key|token|secret|钥|令牌) ?(?:is|was|[是为:=])\W*$")
_SETS_OR_USES = re.compile(r"\b(?:chang|set|reset|updat|tried|try|log|sign|is\b|was\b|it's)(?!.* sen[dt])")
_LAST_WORDS = re.compile(r".*?((?:[a-z]+ )?[a-z]*\W*|[一-鿿]{1,4}\W*)$", re.ASCII | re.DOTALL)
_NOT_A_SECRET_KIND = word_set("""
    public publishable pub idempotency idempotent cache partition sort primary foreign row object s3 oss file
    page next prev previous continuation cursor pagination sync csrf xsrf device push fcm apns site issue
    project product license licence activation dedup dedupe routing message order tracking share unsubscribe
    lock trace request correlation payment card host lookup translation item record unique
""")


def states_password(statement: str) -> bool:
    head, value = _split(statement)
    if _LEFT_TO_OTHER_RULES.search(head):
        return False
    if _PREPOSITION.search(head) and not (_SETS_OR_USES.search(head) or _is_chosen(value)):
        return False
    return _is_about(_PASSWORD, head) and is_unannounced_password(value)


def sets_password_aside(statement: str) -> bool:
    """With no verb to announce the value, every word before it must still speak of the password."""
    head, value = _split(statement)
    if head.endswith(("password(", "pin(")):  # A call.
        return False
    between = re.sub(r"\([^()]*\)", "", _PASSWORD.split(head)[-1])
    is_plain_number = value.isdigit() and len(value) != (4 if "pin" in head else 6)
    return (
        not (
            _LEFT_TO_OTHER_RULES.search(head)
            or (is_plain_number and "生日" not in between)
            or value.isupper()
        )
        and _points_back(between)
        and not re.search(r"\b(?:user|customer|i am|i'm)\W*$|(?:用户|客户|我是)\W*$", between)
        and is_unannounced_password(value)
    )


def is_near_strong_password(statement: str) -> bool:
    """Letters, digits and a symbol: little else in a ticket has all three."""
    value = re.split(r"[^\w!@#$%^&*.+~-]", statement[-LONGEST_KEY:], flags=re.ASCII)[-1]
    before = statement[-LONGEST_KEY:].removesuffix(value).lower()
    return (
        len(statement) <= 2 * _REACH
        and not re.search(r"(?:=|https?:\S*)$", before, re.ASCII)
        and not _OTHER_SUBJECT.search(_LAST_WORDS.sub(r"\1", before).replace("账号", ""))
        and is_strong_password(value)
    )


def states_secret(statement: str) -> bool:
    head, value = _split(statement)
    if _PREPOSITION.search(head) and not _SETS_OR_USES.search(head):
        return False
    text = bare(value)
    if _ENCODED_FILE.search(head):
        return False
    # A short value needs `is` or a colon before it, and digits among its letters.
    if len(text) < 16 and not (_ANNOUNCES.search(head) and re.search(r"\d[a-z]|[a-z]\d.*[A-Z]", text)):
        return False
    return _is_about(_SECRET, head) and _is_secret_kind(head) and is_token(text)


def assigns_token(assignment: str) -> bool:
    """`token` and `key` name many things, so the word before them decides."""
    name, *value = re.split(r"[:=]+>?\s*", assignment[:LONGEST_KEY], maxsplit=1)
    text = bare("".join(value))
    # In `key="SmtpPassword"` the value is the name of a setting.
    return _is_secret_kind(name) and not text.endswith(("Password", "Secret")) and is_token(text)


def _is_chosen(value: str) -> bool:
    """Both cases and a digit, as a form demands of a password and not of a user name or an ID."""
    return all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", "[0-9]"))


def _split(statement: str) -> tuple[str, str]:
    tail = statement[-LONGEST_KEY:]
    quoted = _QUOTED_END.search(tail)
    value = quoted[0] if quoted else _BEFORE_VALUE.split(tail)[-1].lstrip("'")
    return tail.removesuffix(value).lower(), value


def _is_secret_kind(head: str) -> bool:
    before = _SECRET.split(head)[-2:-1]
    return not _NOT_A_SECRET_KIND.intersection(split_words("".join(before))[-1:])


def _is_about(cue: re.Pattern[str], head: str) -> bool:
    pieces = cue.split(head[-_REACH:])
    if len(pieces) == 1:
        return False
    *earlier, last = _CLAUSE_BREAK.split(pieces[-1].rstrip())
    if earlier:
        return _points_back(last) and not _OTHER_SUBJECT.search(" ".join(earlier[1:]))
    if _WHICH_ONE.match(last):
        return not _OTHER_LABEL.search(last)
    return bool(_CONTINUES.match(last)) and not _OTHER_SUBJECT.search(last)


def _points_back(clause: str) -> bool:
    return _POINTS_BACK.issuperset(re.findall(r"\w+", _POINTS_BACK_ZH.sub(" ", clause)))
