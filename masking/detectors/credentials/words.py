"""The vocabulary that tells `my password is wrong` from `my password is sunshine`."""

import difflib
import re

CLOSING_QUOTES = "\"'`」』】"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = word_set("""
    a about above after again all almost already also always am an and another any anymore anything anyway
    anywhere are around as at away back be because been before behind being below beside between both but by
    can cannot cant could did didnt do does doesnt dont down each either else elsewhere enough even ever
    every everything everywhere few for from had has have he her here hers him his how however i if in
    inside instead into is isnt it its just less like many maybe me might mine more most much must my near
    neither never no none nor not nothing now nowhere of off often on once one only onto or other our ours
    out outside over per perhaps please pls plz quite rather same she should since so some somehow something
    sometimes somewhere soon still such than thanks that the their theirs them then there these they this
    those though through to today tomorrow too twice under until up us very via was we were what whatever
    when where which while who why will with within without wont would yes yesterday yet you your yours
""")

# What people say about a password, and what a form or a log shows in its place.
_REMARKS = word_set("""
    1password 2fa absent abysmal account accurate active aes128 aes256 alive alphanumeric alright ambiguous
    ancient android any apple archaic argon2 argon2id array auth0 auto automatic awful awkward bad base64
    basic bcrypt birthday bizarre blank blind bogus bool boolean brief brilliant broke broken buggy build
    bullshit bust busy bytes capital caps case certain change char characters chars cheap choose chosen
    chrome clear clunky common complete complex compliant compulsory confidential confirm consistent contain
    convenient corporate correct corrupt crap crappy crazy critical crucial cryptic current custom daft dead
    decent default defunct different difficult digit digits dodgy done dormant drawn dreadful due dumb
    duplicate dynamic easier easy eight eleven email empty enter equal error errors essential exact excellent
    expire expires expiry facebook fail fails failure fair fake false familiar faulty field fifteen final
    fine finicky five flaky floor forbidden foreign forgot forgotten forwarded found four free fresh frozen
    fubar fully funky funny fussy garbage gate generic gibberish given glitchy gmail gone good google gray
    great grey guess hard harder hash header held help hidden high history host icloud identical idle illegal
    important impossible inaccurate inactive inadequate include incomplete inconsistent incorrect indeed
    initial insecure insufficient int intact integer invalid invoice ios ipad iphone irrelevant issue issues
    item junk kaput kept key known lame large last later ldap least left legit length lengthy letters level
    linkedin live lock lockout login long longer lost low lower lowercase m365 made mail main manual match
    max md5 meant medium mess messy mfa min minimal minimum mismatch misspelt model mystery name need needs
    new next nice nightmare nil nine nonnull nonsense normal null number numbers numeric nuts o365 oauth2
    object obscure obsolete odd office365 offline ok okay okey old older online open option order original
    otp outdated outlook overdue overkill overwritten page pain pass paypal pbkdf2 perfect permanent personal
    phone phrase plain plaintext plus pointless policy poor present primary private problem problems promo
    prompt proper provide public quick random rate ready real recent recovery redacted redundant relevant
    request resent reset right robust rogue room rubbish safe sale salt scheme seat secondary secretstr
    secure see sent separate server set seven sha1 sha256 sha512 shit short shorter shown silly similar
    simple six sixteen slow small sms solid spam special spelt sso stable stale standard static status steady
    step stolen store str strange strict string strong stronger stuck stupid success sufficient suite superb
    support suspect symbol symbols sync taken tba tbc tbd technical tedious temp ten terrible terrific text
    three thrown ticket timeout tiny toast todo tough trash tricky trivial true try twelve twenty two type
    ugly unable unacceptable uncertain unchanged unclear undefined unfamiliar unimportant unique unknown
    unlike unsafe unset unsure unusual unwieldy update upper uppercase urgent utf8 vague valid varchar
    version vital void wack wacky weak weaker wechat weird wifi win10 win11 windows windows10 windows11 wonky
    word work works worse worst worthless wpa2 wpa3 written wrong yeah
""")

# Programs that keep a password or ask for one.
_PRODUCTS = word_set("""
    azure bitwarden dashlane excel firefox foxmail github gitlab keepass keychain lastpass microsoft okta
    safari steam teams
""")

# The words of which placeholders and variable names are made.
SECRET_NOUNS = word_set("""
    apikey credential credentials creds key pass passcode passphrase passwd password passwords pin pw pwd
    secret secrets token tokens
""")
NAMING_WORDS = SECRET_NOUNS | word_set("""
    a access account actual add an api app arg auth be bearer change client code config current data database
    db dummy encoded enter env example fake field goes hash hashed here hidden id input insert jwt masked me
    my mysql name new old omitted our param paste placeholder plain private put raw real redacted redis
    refresh removed replace sample session some str string text the this to user username value var with your
""")

COMMON_PASSWORDS = word_set("""
    abcdef abcdefg abcdefgh admin administrator asdfgh asdfghjkl baseball dragon football iloveyou letmein
    monkey opensesame princess qazwsx qwerty qwertyuiop sunshine superman swordfish trustno woaini zxcvbnm
""")

_PROSE = FUNCTION_WORDS | _REMARKS | _PRODUCTS | NAMING_WORDS
_PROSE_FORM = re.compile(
    r".{3}(?:ed|ing|[^f]ly|[ai]ble|ive|ful|less|ous|ional|[ts]ions?|ments?|[ao]ry)$"
    r"|^(?:non|un|in|im|ir|mis|dis).{3,}(?:[ae]nt|ic|al|ate|ar|ct)$"
)
_OFTEN_MISSPELT = ("incorrect", "correct", "invalid", "wrong", "forgotten", "expired", "required", "blocked")


def is_prose(word: str) -> bool:
    word = word.lower().replace("'", "")
    return word in _PROSE or (word.isalpha() and (bool(_PROSE_FORM.search(word)) or _is_misspelt(word)))


def _is_misspelt(word: str) -> bool:
    alike = [meant for meant in _OFTEN_MISSPELT if meant[0] == word[0] and abs(len(meant) - len(word)) <= 2]
    return bool(alike and difflib.get_close_matches(word, alike, 1, 0.8))
