"""What stands where a secret could, but isn't one."""

import re

from masking.detectors.credentials.shapes import changes_case_often, reads_as_name, split_words
from masking.detectors.credentials.source_code import is_expression
from masking.detectors.credentials.words import NAMING_WORDS, SECRET_NOUNS
from masking.detectors.quick_pattern import QuickPattern

_PLACEHOLDER = QuickPattern(
    r"""(?i)
      [^\pL\pN]+$ | [x*#.•_-]+$ | (?:.*[_-])?0{16,}$
    | .*(?: x{6} | \*{3} | • | … | \.{3} | [_-]x{3,}$ | redacted | placeholder )
    | (?:.*[\W_])? (?:your|insert|replace|enter) [a-z_ -]* (?:key|token|secret|pass|pwd|here)
    | (?:change|replace|fill) [_-]? (?:me|it|this|in) (?:$|[\W_]|(?-i:[A-Z][a-z]{3}|a{8}))
    | (?:some|my|your|the|new|old|wrong|bad|invalid|fake|dummy|example) [_-]?
      (?:pwd|pass(?:word)?|secret|token|key)$
    | (?:test|foo|secret) [_-]? token (?:bar)?$
    | [a-z]+(?:_[a-z]+)+_$ | [A-Z_]*<[A-Z_]+>[A-Z_]*$
    | <<?[\w\pL ./-]*>>?$ | [<\[(] [\pL_ -]* [>\])]?$
    """
)

_REFERENCE = QuickPattern(
    r"""
    # A variable or a parameter.
      \$[A-Z][A-Z_]+\d?$ | \$[a-z_]+(?:[A-Z][a-z]+)*$ | \$\w+(?:\[|->) | \$env: | %\w+%$
    | [:@*&!][A-Za-z_]+$ | \{[A-Za-z_.\[\]'()]*(?:!r)?\}?$
    # A call or a subscript, which a quote or a space may have cut short.
    | (?:[A-Za-z_$]\w*(?:\??\.|::|->))* [A-Za-z_]+(?:(?:64|256)[a-z]*)? [(\[]
      (?: [\w.,'$=: (\[-]* [)\]]+ (?:$|\.) | [A-Za-z_.,'$=({\[]*$ )
    | (?:[a-z]+_[a-z_]+|function|lambda|await)\( | \(+(?:self|this|__\w+__)\.
    # An attribute.
    | (?:[A-Za-z_$]+\d?(?:\??\.|::|->)){2,} [A-Za-z_]\w*!?$
    | (?:self|this|settings|config|conf|cfg|env|var|args|opts|options|props|base64|req|request|form|data|user)
      \.[A-Za-z_]\w*$
    # A store or a path.
    | ENC[(\[] | (?:vault|secret|env|file|arn|ssm|op|kms):
    | (?:~|\.\.?)?/[a-z][\w.-]*(?:/[\w.-]+)+/?$ | /[a-z]+$ | [A-Z]:\\
    """
)

# Unlike a reference, these count even where their letters look random.
_PLAINLY_CODE = QuickPattern(
    r"""
    # A template.
      \$?\{\{ | [$#%]\{[\w\p{Han}.-]+(?:$|[}:\[(]) | [$%]\(\w+(?:$|[) ]) | <[%?][=p ] | \{\d\}
    # What only another key can open: a Kubernetes SealedSecret, Spring's cipher text and Ansible's vault.
    | A[gQ][A-D][A-Za-z\d+/]{61,}=*$ | \{cipher\} | \$ANSIBLE_VAULT
    # A path, or a picture or the rest of a link in Markdown.
    | /(?:tmp|var|usr|etc|opt|home|run|srv|mnt|root|Users|Library)/ | ~/[.a-z] | [\w*./-]*/[\w-]*\.[a-z]{1,5}$
    | !\[[^\]]*\]\( | .?\]\(https?:
    # A format string, or the address of a secret in a store.
    | (?:%[sd]\W?){2,}$ | \$(?i:secret|env):// | //(?:vault|aws|gcp)\b
    # The next option, or the name of the next setting.
    | --[a-z]+(?:-[a-z]+)*$ | [a-z]+(?:[.-][a-z]+){2,}=$
    # A constant, a type of C, or an attribute of an attribute.
    | [A-Z]{2,12}(?:_[A-Z\d]{2,12}){2,}$ | [a-z\d_]+_t[*&]$ | (?:[a-z\d]+_){2,}t$
    | (?:[A-Za-z]{1,12}\.){2,}[A-Za-z]{2,12}$
    # A call, a decorator, a tuple or an item.
    | (?:[a-z]{4}[A-Za-z]*\.)+[a-z]{3}[A-Za-z]*\(\w*\) | [a-z_.]*b(?:ase)?(?:16|32|64)_?(?:en|de)code
    | \[?(?:[a-z]{4,}\.[a-z_]+|[A-Z]+[a-z]{4}[A-Za-z]*)\(\) | [A-Z][a-z]{3}[A-Za-z]*\.[A-Z][A-Z\d_]+\)
    | @[a-z_.]{4,}\( | @(?:[A-Z][a-z]+){2,}\( | ->\( | \(['"] | [a-z_]+\[\d\][})\]]*$ | [a-z_]+\)\)$
    # A variable that a shell or a container file escapes, or a form's checks.
    | \\?"?\$\$?\{?[A-Z]+_[A-Z_]+\}?(?:\\"?)?$
    | (?:required|nullable|sometimes|confirmed|string|(?:min|max):\d+)(?:$|\|[a-z]) | current_password:
    # A variable of Perl, a path that starts with one, or an argument that is passed by name.
    | \$\w+::\w+-> | \$[a-z]+/[a-z]+[/.] | [a-z]+(?:[A-Z][a-z]{3,})+=$
    # A class in its namespace, or a cell that links to one.
    | \[?(?:[A-Z][a-z]+[A-Za-z]*\\){2}
    # A call with an argument, or the rest of an address.
    | [a-z]{4,}(?:[A-Z][a-z]{2,}\d{0,3})+\([a-z] | @[a-z]+\.[a-z.]+/
    # An expansion of the shell or its end, a tag in a comment, a pointer, an index, a type or a path.
    | \$\{\w+[/%\#^,] | [A-Z]\}/[a-z]+$ | \{@[a-z]{4} | \(\*[a-z_]{3,}\)
    | [&*]?[a-z_]{3,}\[[a-z_]+(?:[+-]\d)?\]?$ | u?int(?:8|16|32|64)$
    | \\(?:Program|Users|Windows) | //[a-z\d-]+\.[a-z.]+/
    | &\[[ui]8\] | \$[a-z]+\d_[a-z]{4,}$ | [12]>>?/
    # A mangled symbol.
    | (?:\w+\$){3}[a-z]+_
    # A selector of Objective-C or of CSS, or a character class.
    | (?:[a-z][A-Za-z]+:)+[a-z]+[A-Z][a-z]+:?\]?$ | \w+,\w+\[type= | .*(?:a-z.*0-9|0-9.*a-z)
    """
)
_NAME_AND_YEAR = re.compile(r"[A-Z][a-z]+[(\[](?:19|20)\d\d[)\]]")  # A password, though it looks like a call.
_KIND_OF_PASSWORD = re.compile(r"(?!My|Super)(?:[A-Z][a-z]{2,}){2,}Password$")
_CALL = re.compile(
    r"(?P<callee>[a-z][A-Za-z\d]{2,}(?:(?:[.:_]|::|->)[A-Za-z][A-Za-z\d]*)+)\((?:$|[A-Za-z_)'\"])"
)
_DOTTED_WORDS = re.compile(r"[a-z]{2,}(?:[A-Z][a-z]{2,})*(?:\.[a-z]{2,12}(?:[A-Z][a-z]{2,})+)+")
_MODULE_AND_MEMBER = re.compile(r"(?P<module>[a-z]{2,12})\d{0,5}\.(?P<member>[A-Za-z_]\w*)")

_OTHER_VALUE = QuickPattern(
    r"""(?i)
    # A link, an e-mail address or a file.
      https?:// | www\. | [\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}$
    | [\w./-]+\.(?:com|cn|net|org|io|example|html?|php|png|jpe?g|pdf|txt|md|pem|key|json|ya?ml|xlsx?)(?:$|/)
    # A date, a time or a version.
    | \d{4}[-/.]\d\d?[-/.]\d\d?(?:$|T) | \d\d?[-/.]\d\d?[-/.]\d{2,4}$ | \d\d?:\d\d | v?\d+(?:\.\d{1,3})+$
    # A length, a count or an amount.
    | [<>=~]*\d{1,3}(?:[-~/]\d{1,3})?\+?-?
      (?:%|st|nd|rd|th|am|pm|x|(?:char|character|digit|letter|bit|byte|day|hour|hr|min|minute|sec|time)s?)?$
    | (?:2\.4|5)G(?:Hz)?$ | \d+(?:[年元块次]|\ times) | [$£€¥]\d{1,4}(?:[.,]\d+)?$
    | \d+\.\.\d+$ | \d+/(?:tcp|udp)$ | \d+\.(?:second|minute|hour|day|week|month|year)s?(?:$|\.[a-z_]+$)
    # An error code, a device or a short word.
    | \#\d+$ | (?:err|error|http|ora)[_-]?\d+$ | 0x[\da-f]{8}$ | 0x[\da-f]+u?l$ | 0b[01_]{8,}$
    | (?:iphone|ipad(?:os)?|ios|android|macos|win|windows|pixel|mate|nova|redmi|reno|galaxy|wifi)
      \d\d?(?:pro|max|plus)*$
    | (?:chrome|firefox|safari|edge|ubuntu|centos|python|java|excel|office|outlook)
      (?:\d{1,2}|20\d\d|[02-9]\d\d|1[013-9]\d|12[0-24-9]|\d*\.[\d.]*)$  # Any version but 123.
    # An algorithm, a fingerprint, or a package's checksum.
    | (?:[\da-f]{2}:){7} | scram-sha- | argon2(?:id?|d)[a-z]*$
    | sha(?:1|256|384|512)[-:][\w+/]{27}
    | (?:(?:aes|sha|rsa|hmac|pbkdf|sm|md|tls|wpa|fido)-?(?:[1-5]|128|192|256|384|512|1024|2048|4096)?(?:-|$))+
      (?:gcm|cbc|psk)?$
    | (?:utf-?(?:8|16|32)|latin-?1|iso-?8859-\d+|cp125\d)$ | anonymous@$ | n/a$ | [a-z]+'(?:s|t|re|ve|ll|d|m)$
    """
)
_NAME_OF_VARIABLE = re.compile(r"[A-Za-z_. -]+|[a-z]+_[a-z]+[12]|(?:s3|sha\d+|md5)[_-][a-z_-]+")


def is_placeholder(value: str) -> bool:
    """`xxxxxx`, `<password>`, `your-key-here`, `DB_PASSWORD`."""
    return _PLACEHOLDER.starts(value) or _names_a_secret(value.rstrip(")]}").lstrip("#@"))


def _is_reference(value: str) -> bool:
    """Code or configuration that says where the secret is kept."""
    if _NAME_AND_YEAR.fullmatch(value):
        return False
    if _PLAINLY_CODE.starts(value) or _KIND_OF_PASSWORD.match(value) or is_expression(value):
        return True
    if (call := _CALL.match(value)) and _all_read_as_names(call["callee"]):
        return True
    # A random password can have the punctuation of code, but not its words.
    return _REFERENCE.starts(value) and (reads_as_name(value) or not changes_case_often(value))


def _all_read_as_names(path: str) -> bool:
    return all(map(reads_as_name, re.split(r"\W+", path)))


def names_a_member(value: str) -> bool:
    """`padding.PKCS1v15` or `ed25519.Ed25519PrivateKey`. A key's prefix is shorter, or its rest is longer."""
    name = _MODULE_AND_MEMBER.fullmatch(value)
    if name is None:
        return bool(_DOTTED_WORDS.fullmatch(value))
    return reads_as_name(name["member"]) or (len(name["module"]) > 4 and len(name["member"]) <= 10)


def is_stand_in(value: str) -> bool:
    return is_placeholder(value) or _is_reference(value)


def is_other_value(value: str) -> bool:
    """An address, a file, a date, a length, an amount or an error code."""
    return _OTHER_VALUE.starts(value)


def _names_a_secret(value: str) -> bool:
    if not _NAME_OF_VARIABLE.fullmatch(value) or not (words := split_words(value.rstrip("12"))):
        return False
    if NAMING_WORDS.issuperset(words):
        return True
    # `smtp_password` and `stripeKey` are variables, but `SuperSecret` is somebody's password.
    return (
        len(words[-1]) > 2 and words[-1] in SECRET_NOUNS and not value[:2].istitle() and "super" not in words
    )
