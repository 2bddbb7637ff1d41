"""The vocabulary that tells `my password is wrong` from `my password is sunshine`."""

import difflib
import re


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
    1password 2fa absent account accurate active aes128 aes256 alphanumeric ancient android any apple argon2
    argon2id array auth0 auto automatic awful bad base64 basic bcrypt birthday blank blind bool boolean
    brief broke broken bust bytes case change char characters chars choose chosen chrome clear common
    complete complex confidential confirm contain correct corrupt crap current dead default different
    difficult digit digits done due dumb duplicate easy email empty enter error errors expire expires expiry
    facebook fail fails failure fake false field fine forbidden forgot forgotten forwarded found free fresh
    frozen fubar garbage generic gibberish given gmail gone good google great guess hard hash held help
    hidden high history icloud identical important inaccurate inactive include incomplete incorrect insecure
    insufficient int integer invalid ios ipad iphone issue issues junk kaput kept key known large last later
    ldap least length letters linkedin live lock lockout login long longer lost low lower lowercase m365
    mail main match max md5 medium mfa min minimum mismatch name need needs new next nil nonnull nonsense
    normal null number numbers numeric o365 oauth2 object obsolete odd office365 ok okay old older open
    original otp outdated outlook overdue overwritten pass paypal pbkdf2 perfect permanent phone plain
    plaintext policy poor present private problem problems prompt provide public random rate ready recovery
    redacted request resent reset right rubbish safe salt secretstr secure see sent set sha1 sha256 sha512
    short shorter shown similar simple slow small sms spam sso stale standard static stolen str strange
    string strong stronger stuck stupid success sufficient support taken tba tbc tbd temp terrible text
    timeout toast todo tough trash true try type unchanged unclear undefined unique unknown unsafe unset
    unsure update upper uppercase urgent utf8 valid varchar void weak weaker wechat weird wifi win10 win11
    windows windows10 windows11 word work works worse worst wpa2 wpa3 written wrong
""")

# The words of which placeholders and variable names are made.
SECRET_NOUNS = word_set("""
    apikey credential credentials creds key pass passcode passphrase passwd password passwords pin pw pwd
    secret secrets token tokens
""")
NAMING_WORDS = SECRET_NOUNS | word_set("""
    a access account actual add an api app arg auth be bearer change client config current data database db
    dummy encoded enter env example fake field goes hash hashed here hidden id input insert jwt masked me my
    mysql name new old omitted our param paste placeholder plain private put raw real redacted redis refresh
    removed replace sample session some str string text the this to user username value var with your
""")

COMMON_PASSWORDS = word_set("""
    abcdef abcdefg abcdefgh admin administrator asdfgh asdfghjkl baseball dragon football iloveyou letmein
    monkey opensesame princess qazwsx qwerty qwertyuiop sunshine superman swordfish trustno woaini zxcvbnm
""")

_PROSE = FUNCTION_WORDS | _REMARKS | NAMING_WORDS
_PROSE_ENDING = re.compile(r".{3}(?:ed|ing|[^f]ly|[ai]ble|ive|ful|less|ous|ional|[ts]ions?|ments?|[ao]ry)$")
_OFTEN_MISSPELT = ("incorrect", "correct", "invalid", "wrong", "forgotten", "expired", "required", "blocked")


def is_prose(word: str) -> bool:
    word = word.lower().replace("'", "")
    return word in _PROSE or (word.isalpha() and (bool(_PROSE_ENDING.search(word)) or _is_misspelt(word)))


def _is_misspelt(word: str) -> bool:
    alike = [meant for meant in _OFTEN_MISSPELT if meant[0] == word[0] and abs(len(meant) - len(word)) <= 2]
    return bool(alike and difflib.get_close_matches(word, alike, 1, 0.8))
