"""The shape of a Latin-script address: units and buildings, a street or a box, then town, postcode, country.

The patterns read tags, not text: see latin_tags.py. Every repetition is bounded, so time is linear.
"""

import re

from masking.detectors.addresses.evidence import Evidence

HOUSE = "[n45]"
WORD = "[WwCMDATvsBbRGjloFQO]"
PROPER = "[WCMDTBRsQ]"
SEP = r"(?:\.?,/?|\.?/,?|-)?"

UNIT = r"(?:(?:[UFBb]\.?(?:N\.?)?[\#:]?|\#|N\.?(?=n,))(?:[n456ui](?:\.n)?|[lD]n?)(?:l(?![Ww]))?|[on]\.?F|h)"
BUILDING = rf"(?:t?(?:{PROPER}(?:{PROPER}|e(?=[WB])){{0,3}}[BT]|[wCMDvs]{{1,3}}b)(?:[nl](?=[,/]))?)"
NUMBER_AFTER = r"(?:N\.?)?[n4](?:l\.?n|l(?![Ww]))?"
# A floor, a door or a staircase in any language, known by the postcode and town that follow: 3º 2ª, bus 3.
DETAILS = (
    r"(?:[,/-]?(?:n\.w|S(?=\.)|[onlF]|[UWw]\.?[n4l])\.?){0,4}?"
    r"(?=[,/-]?(?:(?:[5p]|4[AWejXcDNS]?|(?<=[,/])nn)[WCM]|[45]w?C))"
)

STREET = "|".join(
    [
        # 12 Alder Road North, 3 May Street, 6120 County Road 12
        rf"(?:[NU]\.?)?{HOUSE}{{1,2}},?(?!S[jW][^ST])(?:[DlS]\.?)?t?"
        rf"(?:{WORD}|n(?=S)|[XyUP](?={PROPER}?S)|(?<=[lDA])\.|S(?=[ST])){{0,5}}"
        r"(?:S|[Ts]|(?<=[WCT])v|v(?!w))(?!z)(?:\.?D(?![WC])|(?<=S)[nl]D?(?![xw]))?",
        # 1234 E 500 S, and wensan lu 88 hao
        rf"{HOUSE}D\.?[n4]D|(?:[WwC]{{1,2}}R,?){{0,4}}[WwC]{{1,2}}S[n4]F",
        # Via Roma 12
        rf"(?:{HOUSE}j?,?)?(?:[Pq]|[STBA](?=j|\.?{PROPER}{{1,3}},?n))\.?(?:{WORD}|[Pqt]){{1,5}},?{NUMBER_AFTER}",
        # 14 rue des Martyrs
        rf"{HOUSE}{{1,2}}j?,?[PqSTv]\.?[jt]{{0,2}}{WORD}(?:[jt]{{0,2}}{PROPER}|j{WORD}|{WORD}{{1,3}}(?=[,/]?5)){{0,3}}",
        # Hauptstraße 5
        rf"{HOUSE}?(?:(?:(?<=n)X|W\.j|j?{PROPER}{{0,2}})G|W{{1,2}}[Pq]|WS(?=\.))\.?{NUMBER_AFTER}",
        # PO Box 12
        rf"{HOUSE}?(?:Q\.?|W)?O\#?[n456]",
    ]
)
# With no street word, the postcode, the unit or a cue has to carry the evidence.
NO_STREET = "|".join(
    [
        # Karl Johans gate 22
        rf"(?:l\.){{0,2}}j{{0,2}}(?:[MBP]\.?|W\.?+(?!P)|G(?=j))[WCMBSTPj]{{0,4}}[sw]?,?n(?={DETAILS})",
        rf"{HOUSE}?(?:[jl]{{1,2}}|Wj{{1,2}})?W{{1,3}}(?:[wl]\.?)?[n4](?={SEP}(?:[45pUW]|nn))",  # Damrak 12
        r"w{1,2}n(?=[,/]?(?:[5p]|4[wA])[wC])",
        rf"{HOUSE}{{1,2}},?t?{WORD}(?:{WORD}|[XPU](?=[,/U])){{0,3}}"
        rf"(?={SEP}(?:{UNIT}|(?:{WORD}{{1,3}}{SEP}){{0,2}}(?:u[iog]|p|[Ae],?[45]|[SDj]5|[CK])))",
        rf"[PqS]\.?{WORD}{{1,4}}(?=[,/][5p][WwC])",
        rf"{PROPER}{{1,3}}[ST]D?(?=[,/]|ui)",
        rf"{PROPER}{{1,3}}(?=[,/](?:{PROPER}{{1,2}}[,/]?){{1,2}}K)",  # A townland.
        rf"t?{WORD}{{1,3}}(?=(?:[,/]{WORD}{{1,2}}){{0,2}}[,/]?K[,/]?p)",
        rf"{UNIT}|{BUILDING}(?=[,/])|(?:{PROPER}{{1,2}},?)?(?=ui|A5)",
        rf"{HOUSE}{PROPER}{{1,3}}",
    ]
)

POSTCODE = r"(?:(?:Zw?:?)?(?:u[iogu]|p|[56])|(?:[Ae]|[SDjU](?=5))\.?,?(?:[45]|ui|p)|Zw?:?4|(?<=W)4)"
TOWN = rf"(?:{WORD}|S\.?(?=[WwC])|(?<=l)\.|(?<=[WC])[te](?=[WC])){{1,4}}"
LANDMARK = rf"(?:{POSTCODE}|M?[DM]?CR?(?:[n4](?![Ww]))?|[RK]|(?<=[WwC,/])A(?![Ww])|{UNIT})"
# The continental order. Only straight after the house number may a comma come between the two.
POSTCODE_AND_TOWN = (
    r"(?<![AC])(?:(?<=n[,/])(?:4[AWwe]?|[5p]|nn)[,/]"
    r"|4[AWwe](?=[WwCj])|4[jXcDNS](?=[WC])|[45p]|nn|(?<=n,)n(?=C))(?:j|S\.?)?"
    rf"(?:(?:{PROPER}|X)(?:[j-]{{0,2}}{PROPER}){{0,3}}(?:(?<=C)n(?![Ww]))?|M?w(?:w{{1,2}}(?![^,./!(]))?)"
    # A province or a postal district.
    r"(?:\([WwAlcXej]\)|(?<=[45][WC])(?:[cXAU](?![^,./!])|[lD](?![^,./!x])))?"
)
ADDRESS = re.compile(
    r"(?=[^xXykc!e,./&:az()-])(?<!y)(?=[^xykc!]{0,14}?[n456hipuK])"  # Most tokens are passed over at once.
    rf"(?:(?:{UNIT}|n(?=,N)|(?<=,)Sn(?=,)|{BUILDING}|t{PROPER}{{1,3}}(?=,)|P\.?{WORD}{{1,4}}(?=,U)"
    rf"|nt?W{{1,3}}(?=,{PROPER}{{1,3}}[ST][,/]))"  # 19 Ashbrook, Ennis Road
    rf"(?:{SEP}|(?<=[nl])[cet])"
    rf"(?:{PROPER}{{1,3}}[,/](?={HOUSE}[WD]))?){{0,6}}"
    rf"(?:{STREET}|{NO_STREET})"
    rf"(?:{SEP}(?:{UNIT}|o[lF]?(?![WwS])|{BUILDING}(?=[,/]))){{0,4}}"
    rf"(?:{DETAILS})?"
    r"(?:(?=[^xykc!]{0,15}?[456puCRKAUFBbN\#hno])"
    rf"(?:{SEP}|\.|,?//|e(?=M?C))(?:{TOWN}(?:{SEP}|//)){{0,2}}?(?:{POSTCODE_AND_TOWN}|{LANDMARK})){{0,6}}"
    rf"(?P<town>(?:\.?,|/|e)?[DM]?W{PROPER}{{0,2}}(?![W:])(?:,4)?"
    r"|,w{1,2}(?![^,./!])|(?<=[ws][Svs]),?w{1,2}4?(?![^,./!&x]))?"
)

EVIDENCE = Evidence(
    # A numbered street or box, and then a doubtful one.
    (
        5,
        rf"{HOUSE},?[^,/]{{0,6}}[^n45,/][STv]|{HOUSE}S|G\.?N?\.?[n4]|Q\.?O|{HOUSE}j?,?[PqS]j|S[n4]F"
        rf"|{HOUSE}D\.?[n4]D|P\.?[Wj][Wj]*,?[n4]",
    ),
    (3, rf"{HOUSE}{WORD}{{1,4}}s|[Pq].{{1,7}}[n4]|{HOUSE},?[PqS]|O\#?[n456]|W[PqS]\.?n|^[PqSA].*[,/][5p]"),
    # A postcode whose form is telling, and then digits beside a town.
    (4, r"ui|[,/]u[og]|p|[Ae],?5|,[SDj]5|[CWw,]A,?4|,e,?4"),
    (2, r"[nol,/-](?:[45]|nn)[WwCAMjS]|[CWR],?[56]|n[,/][45][,/][WC]"),
    # Name, number, postcode and town, in the continental order.
    (2, r"[Ww]n[,/](?:[45]|nn)[,/]?[WCAM]|[WwsSCB],?n.{0,9}(?:[,/-](?:5|4[AWejXcDNS]|nn)[WCM]|[45]C)"),
    (2, UNIT),
    (1, r"[UFh\#].*[UFh\#]|P"),
    (1, r"[WC][BT]|[^n45]S"),  # A named building or street.
    (2, r".[CR]"),
    (2, r"^n.+[,/]Cn$"),  # A postal district: Dublin 15.
    (3, r".K"),
    (2, r"[,/].+K|n.+K"),
    (1, r",.+,.+[CR]"),
    (1, rf"^{HOUSE}{WORD}|W,?n.{{0,9}}[,/-]5|Wn[,/](?:n|W(?!n))"),
)
