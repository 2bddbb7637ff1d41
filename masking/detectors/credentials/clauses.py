"""Enough grammar to tell whose value stands at the end of a statement.

`The password for the safe is 4821` states a password. `The password is wrong and my order is 4821` doesn't.
"""

import re

from masking.detectors.credentials.machine_made import LONGEST_KEY
from masking.detectors.credentials.words import CLOSING_QUOTES, word_set
from masking.detectors.quick_pattern import QuickPattern

REACH = 120  # Characters between the word for a secret and its value.

_CLOSING_QUOTES = tuple(CLOSING_QUOTES)
_QUOTED_END = re.compile(r""""[^"]+"$|(?<!\w)'[^']+'$|`[^`]+`$|[「『【][^「『【]+[」』】]$""", re.ASCII)
_BEFORE_VALUE = re.compile(r"""[^!-~](?!$)|(?<![!-~])(?:[:()=]|--)|[a-z)]:|(?:ecret|[Kk]ey|oken)\(|["`,]""")
_CLAUSE_BREAK = re.compile(r"[,;。\n]|[.!?](?![a-z\d])| (?:and|but|so|because|then) | - |但是?|然后|可是")

_OTHER_SUBJECT = QuickPattern(
    r"\b(?:ids?|numbers?|no|(?:user|nick|host)?name|code|ref|reference|order|ticket|case|invoice|tracking"
    r"|error|phone|mobile|e-?mail|link|url|version|serial|model|sku|date|time|amount|balance|hash|commit"
    r"|sha\d*|md5|fingerprint|thumbprint|checksum|request|trace|transaction|ending|ends|policy|length|limit"
    r"|zip|postcode|address|hint|label|prefix|e\.?g|example|like|such|public|idempotency|coupon|promo"
    r"|voucher|handle|ssid|browser|device|job|build|session|(?:app|user|client)id)\b"
    r"|_id|[号號]|上限|额度|价格|费|[证验惠换请件]码|错误|报错|提[示醒]|通知|代码|订单|工单|手机|电话|用户名|金额|余额"
    r"|[天次]数|时间|日期|版本|长度|链接|指纹|哈希|名称|昵称|[机模]型|地址|比如|例如|不能|不要|不可|公钥"
)
_LAST_WORDS = re.compile(r"(?:\b(?:[a-z]+ )?[a-z]+|[一-鿿]{1,4})\W*$", re.ASCII)
_NAMES_SOMEONE = re.compile(
    r"(?:\b(?:user|customer|account|login|for|on|in|at|of|from|via|by|my|an?|the|network)"
    r"|用户|客户|账户|微信|在)\W*(?:is |是)?$"
)

# `for my work e-mail` says which password it is, unless it ends in another label.
_WHICH_ONE = re.compile(r" (?:for|of|on|to|in|at|from|over|that|your|our|his|her)\b")
_OTHER_LABEL = QuickPattern(
    r"\b(?:ids?|numbers?|(?:user)?name|code|ref|reference|order|ticket|error|ending|which)\W*(?:is|was)?\W*$"
)
# A noun straight after the word makes another subject of it: `password hint`, `token usage`.
_NO_NOUN_FOLLOWS = re.compile(
    r"[^ ]| \W|\W*$| (?:i|we|you|they|he|she|that|which|is|was|are|has|had|have|should|might|must|will|would"
    r"|may|set|got|every\w+|\w+ly|\w+ed|now|here|below|again|itself|still|given|sent|shown|reads|says|remains|value|as|it)\b",
    re.ASCII,
)

_POINTS_BACK = word_set("""
    a actually again also always am as at back be been before believe below both changed chose correct
    created current currently customer default definitely did emailed enter entered entering first following
    follows full gave generated given go got had has have he her here him i im in initial is issued it its
    just keep know last latest ll log logging login m made me mine my new now of ok okay old one or original
    pasted picked please pretty previous provided put really received remember reset right s second set she
    should sign still sure temp temporary texted that the them then they think this to told tried try trying
    type typed typing updated use used user using value ve was we were which whole will with yeah yes you
    your
""")
_POINTS_BACK_ZH = re.compile(
    r"[我你您他她们的地得了是为就也还都又再才新旧老原本来先现在目当之以前后刚初始默认临时正确一直应该好像记"
    r"改换设置定重成输入填写用使试过下看帮给把被已经这那个串它如明请麻烦可能客户嗯哦对吧啊发完整值内容"
    r"生日里字告诉名拼音加大小说哈呀啦呢嘛噢喔呗哟亲]"
)


def split_value(statement: str) -> tuple[str, str]:
    """The words before the value, in lower case, and the value."""
    tail = statement[-LONGEST_KEY:]
    quoted = _QUOTED_END.search(tail) if tail.endswith(_CLOSING_QUOTES) else None
    last_word = tail[tail.rfind(" ", 0, -1) + 1 :]
    value = quoted[0] if quoted else _BEFORE_VALUE.split(last_word)[-1].lstrip("'")
    return tail.removesuffix(value).lower(), value


def is_about(cue: re.Pattern[str], head: str) -> bool:
    """Is the last `cue` in `head` still the subject where `head` ends?"""
    pieces = cue.split(head[-REACH:])
    if len(pieces) == 1:
        return False
    *earlier, last = _CLAUSE_BREAK.split(pieces[-1].rstrip())
    if earlier:
        return points_back(last) and not _OTHER_SUBJECT.occurs_in(" ".join(earlier[1:]))
    if _WHICH_ONE.match(last):
        return not _OTHER_LABEL.occurs_in(last)
    return bool(_NO_NOUN_FOLLOWS.match(last)) and not _OTHER_SUBJECT.occurs_in(last)


def points_back(clause: str) -> bool:
    """A clause with no subject of its own: `the new one is`, `改成了`."""
    if clause.rstrip().endswith(("我是", "i am", "i'm")):
        return False
    return _POINTS_BACK.issuperset(re.findall(r"\w+", _POINTS_BACK_ZH.sub(" ", clause)))


def ends_in_other_label(head: str) -> bool:
    last_words = _LAST_WORDS.search(head[-40:])
    return last_words is not None and _OTHER_SUBJECT.occurs_in(last_words[0])


def introduces_a_name(head: str) -> bool:
    """What follows `user`, `for` or `on` is an account or a device."""
    return bool(_NAMES_SOMEONE.search(head[-40:]))
