"""Tells a person's handle from a word, a decorator, a variable or the name of a system account."""

import re

from masking.detectors.credentials.lookalikes import is_other_value, is_stand_in
from masking.detectors.credentials.shapes import split_words
from masking.detectors.credentials.words import is_prose, word_set

_LONGEST_READ = 400

# Accounts and folders that belong to a program, to a role or to nobody.
_NOBODY = word_set("""
    admin administrator admins agent airflow all android anon anonymous ansible apache api app apps billing
    bin bot build builder centos channel circleci client contact customer customers daemon data debian default
    demo deploy dev display docker docs ec2 elastic everyone example ftp git gitlab guest hadoop help here
    index info jenkins jovyan linuxbrew local localhost login me my myname mysql name names nginx nobody node
    oracle owner pi postgres profile public redis root runner runneradmin sa sales service settings shared
    site some someone someuser spark sshd staff string support sys system team test tester testing travis
    ubuntu uid unknown user username users vagrant vscode web worker www you your yourname
""")
# What follows @ in source code and its comments.
_CODE_WORDS = word_set("""
    abc api app apply async author autoreleasepool autowired bean before brief builder cache catch charset
    class code component configuration contextlib copyright data dataclass dataclasses date deprecated
    description echo else end endcond endif entity example exception extend extends file final font-face
    foreach function functools generated if ignore implementation implements import include inheritdoc inject
    input interface internal keyframes latest layer license link literal media memberof mixin module next note
    nullable objc optional output overload override package page param patch private protected protocol public
    pytest quotation readonly ref register required resource return returns rpath see selector service since
    slf4j summary supports synthesize tailwind template test throws todo tostring transactional transient try
    ts-ignore ts-nocheck type typedef types typing use valid value var version wraps
""")
_WORDS_OF_SETTINGS = word_set("""
    access account add addr address api app args attr auth base body cache callback cfg check class client
    code conf config content context count create data date db debug default delete dir disable enable enabled
    env error event field file flag format get group handler has hash header host html http id ids index info
    init input is item json key keys length level limit list load log login logs message method min mode model
    module name names num number object option options os output param params password path pattern policy
    port prefix profile proxy query read ref remove request response result role run scope secret self send
    server service session set settings size source ssl start state status string sys system table test text
    time timeout token txt type update uri url use user users util utils value values var version write xml
""")
# Names with a number in them: products, standards, errors and promotions.
_NUMBERED_THING = re.compile(
    r"(?:iphone|ipad|ios|android|win|windows|python|java|php|utf|sha|md|base|int|uint|float|ipv|http|oauth|mp"
    r"|ps|xbox|office|error|err|code|step|line|page|item|order|case|ticket|room|level|test|user|node|host"
    r"|premium|plus|pro|plan|pixel|galaxy|server|save|off|sale|promo|welcome|covid|top|web|arm|amd|eth"
    r"|sd[a-d]|wlan|tty|pts|ssh|log4j|v|x)"
    r"[_-]?\d[\d._]*[a-z]{0,6}"
    r"|lib[a-z]+\d|(?-i:[A-Z]{2,})-\d.*|.*(?:md5|sha\d+|utf8|_v\d)"
    # The ID of a record, and a hash.
    r"|(?:cus|acct?|usr|uid|ord|inv|sub|txn|req|org|mem|cust|pi|ch|id|u|c)[_-].*|[\da-f-]{12,}",
    re.IGNORECASE,
)
# What a Chinese sentence or form says about a user name, where the name itself could stand.
_REMARK_ZH = re.compile(
    r"^(?:[设設][置定]|[输輸]入|[和的为為是修长長填请請称稱字已被怎改没沒不无無])|[空吗嗎呢]$"
    r"|什[么麼]|多少|哪|[错錯]|不[能可对對]|[账帐帳][号號]|用[户戶]|手[机機]|[邮郵]箱"
)
_DOTTED_CODE = re.compile(
    r"(?:\w+\.)+(?:\w*(?:name|user|id|login|get)|py|js|go|java|conf|log|md|sh|xml|ini|exe|csv|zip)"
)
_DOTTED_WORDS = re.compile(r"[a-z]+\.[a-z]+\.[a-z]{2,}")  # A handle, though code has the same shape.

_MENTION = re.compile(r"(?P<before>[^@]*)@(?P<handle>[\w.-]*\w)(?P<after>.*)", re.DOTALL | re.ASCII)
_CODE_BEFORE = re.compile(r"(?:[`$%{\\=]\s?|&& |\|\| |<< |// |\s\* )$")
_CODE_AFTER = re.compile(
    r"[(\[{`@\\]|/[\w*{/]|\s?(?:[-+*/|]{0,2}=|->|<<|\{\s*\n)|::|[\"'] ?(?::|=>)|\)?;\s*\n"
)
_DECLARATION_FOLLOWS = re.compile(
    r"(?:  #.*)?\s*\n\s*(?:async|def|class|export|void|fun|func|va[lr]) "
    r"|\s+(?:public|private|protected|static|final) \w+(?: \w+[ ;(]|[ <]?\w*$)"
    r"|  # | (?:String|int|long|boolean) \w+ ?[;,)=]|\s*\n\s*@\w+[.(]"
    r"|\s*\n\s*@[A-Z]\w+\s*\n| [A-Z][a-z]+[A-Z]\w*(?:<.*>)? [a-z]\w* ?(?:[;,)=]|$)"
)
_DECORATOR = re.compile(
    r"[\w.]*(?:property|method|manager|decorator|_required|_exempt|\.setter|\.overload|\.register\w*"
    r"|Mapping|Controller|Listener|Body|Param|Variable|Constructor|[GS]etter"
    r"|Advice|Handler|Properties|Application)"
)
_TIME_OR_AMOUNT = re.compile(
    r"\d[\d.,:-]*(?:[ap]m?|ish|[kmg]?hz|[kx]|st|nd|rd|th|v|ea|fps|rpm|mph|pc)?"
    r"|v\d[\d.x]*(?:-\w+)?|0x[\da-f]+|[\da-f]{12,}",
    re.IGNORECASE,
)


def _is_nobodys(handle: str) -> bool:
    """`admin2` is a role, but `user48213` is somebody."""
    return all(len(word) < 3 if word.isdigit() else word in _NOBODY for word in split_words(handle))


def is_user_name(value: str) -> bool:
    """After a label such as `Username:`, anything but a remark, a variable or a system account."""
    handle = value[:_LONGEST_READ]
    if not handle.isascii():
        return not _REMARK_ZH.search(handle)
    if handle.isdigit():
        return len(handle) >= 5
    return not (
        len(handle) < 3
        or _is_nobodys(handle)
        or (is_stand_in(handle) and not _DOTTED_WORDS.fullmatch(handle))
        or is_other_value(handle)
        or _DOTTED_CODE.fullmatch(handle)
        or all(is_prose(word) or word in _NOBODY for word in re.split(r"[._-]+", handle.lower()) if word)
    )


def is_handle(value: str) -> bool:
    """Where only its look tells: small letters with a number, and no product or business ID."""
    handle = value[:_LONGEST_READ]
    return (
        len(handle) >= 5
        and len(re.findall("[a-z]", handle)) >= 2
        and not _NUMBERED_THING.fullmatch(handle)
        and is_user_name(handle)
        and not _is_setting(handle)
    )


def _is_setting(handle: str) -> bool:
    """Code joins words as handles do, but starts or ends with one of a few."""
    words = split_words(handle)
    return len(words) > 1 and not (
        words[-1].isdigit() or _WORDS_OF_SETTINGS.isdisjoint((words[0], words[-1]))
    )


def is_folder_owner(value: str) -> bool:
    """The name of a home folder, which may be an everyday word or hold a space."""
    name = value[:_LONGEST_READ]
    return not (name.isascii() and (_is_nobodys(name) or is_stand_in(name) or is_other_value(name)))


def mentions_a_person(passage: str) -> bool:
    """Reads an @handle with the text around it, which shows a decorator, a package scope or a variable."""
    mention = _MENTION.match(passage[:_LONGEST_READ])
    if not mention:
        return False
    before, handle, after = mention.groups()
    if handle.isdigit():
        return 5 <= len(handle) <= 9 and not _CODE_AFTER.match(after)
    if (
        len(handle) < 2
        or handle.lower() in _NOBODY
        or _TIME_OR_AMOUNT.fullmatch(handle)
        or is_other_value(handle)
    ):
        return False
    if handle.partition(".")[0].lower() in _CODE_WORDS or _DECORATOR.fullmatch(handle):
        return False
    is_alone = not before.strip() and after[:1] in "\r\n"
    return not (
        (is_alone and len(before) > 1)
        or _CODE_BEFORE.search(before)
        or _CODE_AFTER.match(after)
        or _DECLARATION_FOLLOWS.match(after)
    )
