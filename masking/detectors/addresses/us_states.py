"""Which ZIP codes each US state has. A state beside one of its own is sure to end an address."""

# The state's code, the last word of its name, and the first two digits of its ZIP codes.
_STATES = """
al alabama 35 36 | ak alaska 99 | az arizona 85 86 | ar arkansas 71 72 | ca california 90 91 92 93 94 95 96
co colorado 80 81 | ct connecticut 06 | de delaware 19 | dc columbia 20 | fl florida 32 33 34
ga georgia 30 31 39 | hi hawaii 96 | id idaho 83 | il illinois 60 61 62 | in indiana 46 47 | ia iowa 50 51 52
ks kansas 66 67 | ky kentucky 40 41 42 | la louisiana 70 71 | me maine 03 04 | md maryland 20 21
ma massachusetts 01 02 | mi michigan 48 49 | mn minnesota 55 56 | ms mississippi 38 39 | mo missouri 63 64 65
mt montana 59 | ne nebraska 68 69 | nv nevada 88 89 | nh hampshire 03 | nj jersey 07 08 | nm mexico 87 88
ny york 10 11 12 13 14 | nc carolina 27 28 | nd dakota 58 | oh ohio 43 44 45 | ok oklahoma 73 74
or oregon 97 | pa pennsylvania 15 16 17 18 19 | pr rico 00 | ri island 02 | sc carolina 29 | sd dakota 57
tn tennessee 37 38 | tx texas 73 75 76 77 78 79 88 | ut utah 84 | vt vermont 05 | va virginia 20 22 23 24
wa washington 98 99 | wv virginia 24 25 26 | wi wisconsin 53 54 | wy wyoming 82 83
"""
_ROWS = [row.split() for row in _STATES.strip().replace("\n", "|").split("|")]
STATE_NAMES = sorted({row[1] for row in _ROWS})
_PAIRS = frozenset((state, digits) for row in _ROWS for state in row[:2] for digits in row[2:])


def has_zip_code(state: str, zip_code: str) -> bool:
    """`state` is a code or the last word of a name, in any letter case, with or without dots and blanks."""
    return (state.replace(".", "").replace(" ", "").lower(), zip_code.lstrip()[:2]) in _PAIRS
