"""Addresses in Latin script: units and buildings, a street or a box, then the town, postcode and country.

The patterns read tags, not text: see latin_tags.py. Every repetition is bounded, so time is linear.
"""

import re
from collections.abc import Iterator

from masking.addresses.evidence import Evidence
from masking.addresses.latin_seeds import stretches
from masking.addresses.latin_tags import TOKEN, tag

_HOUSE = "[n45]"
_WORD = "[WwCMDATsBbRGjlo]"
_PROPER = "[WCMDTBRG]"
_SEP = r"(?:\.?,/?|\.?/|-)?"
_UNIT = rf"(?:(?:[UFB]\.?(?:N\.?)?[#:]?|\#)(?:[n456uia]|[lD]n?)(?:l(?![Ww]))?|[on]\.?F[U]?|h|UF)"
_BUILDING = rf"(?:t?(?:{_PROPER}{{1,4}}[BT]|[wCMDs]{{1,3}}[bs](?=,|{_HOUSE}))(?:[nl](?=[,/]))?)"

_STREET = (
    rf"(?:N\.?)?{_HOUSE}{{1,2}},?(?:[DlS]\.?)?(?:t(?=[WTS]))?(?:{_WORD}|n(?=S)|(?<=[lD])\.){{0,4}}[STs]"
    rf"(?:\.?D(?![WwC])|(?<=S)n(?=[,/]))?"  # 12 Alder Road, 100 Highway 7
    rf"|(?:{_HOUSE}j?,?)?(?:[Pq]|[STB](?=j|{_PROPER}{{1,3}},?n))\.?(?:{_WORD}|[Pqt]){{1,5}},?(?:N\.?)?[n4](?!W)"
    rf"(?:l\.?n)?"  # Via Roma 12
    rf"|{_HOUSE}j?,?[PqSTs]\.?(?:[jt]{{1,2}}{_WORD}|{_WORD})(?:[jt]{{0,2}}{_PROPER}|{_WORD}{{1,3}}(?=[,/]?5)){{0,3}}"
    rf"|(?:[Pq])\.?{_WORD}{{1,5}}[n4]"
    rf"|(?:{_PROPER}{{0,2}}G|W{{1,2}}[Pq]|WS(?=\.))\.?(?:N\.?)?[n4](?:l(?![Ww]))?"  # Hauptstraße 5
    rf"|(?:Q\.?|W(?=O))?O\#?[n456]"  # PO Box 12
)
# Without a street word, the postcode or the unit has to carry the evidence.
_NAMED = (
    rf"{_HOUSE}t?{_WORD}{{1,3}}(?={_SEP}(?:{_UNIT}|(?:{_WORD}{{1,3}}{_SEP}){{0,2}}(?:ui|p|[Ae][45]|C)))"
    rf"|(?:j{{1,2}}|{_PROPER}j{{0,2}})?{_PROPER}{{1,2}}n(?={_SEP}(?:[45p]|n n)[WCAlje])"
    rf"|{_PROPER}{{1,3}}[ST]D?(?=[,/]|ui)"
    rf"|{_UNIT}|{_BUILDING}(?=[,/])|(?:{_PROPER}{{1,2}},?)?(?=ui|A5)"
)
_POSTCODE = r"(?:(?:Zw?:?)?(?:ui|p|[56])|(?:[Ae]|S(?=5)|[DjU](?=5))\.?,?(?:[45]|ui|p)|Zw?:?4)"
_TOWN = rf"(?:{_WORD}|S\.?(?=[WwC])|(?<=[WC])[te](?=[WC])){{1,4}}"
_ANCHOR = rf"(?:{_POSTCODE}|M?[DM]?C(?:[n4](?![Ww]))?|R|(?<=[WwC,])A(?![Ww]))"
_CONTINENTAL = (
    rf"(?:[45p]|nn)(?:[AWwe](?=[WCj]))?j?(?:{_PROPER}(?:[j-]{{0,2}}{_PROPER}){{0,2}}|w(?![Wwx]))(?:\([WA]\))?"
)
_DETAIL = rf"(?:{_UNIT}|o[lF]?(?![WwS])|{_BUILDING}(?=[,/])|{_STREET})"
ADDRESS = re.compile(
    rf"(?=[^xkc!e,./&:])(?:(?:{_UNIT}|{_BUILDING}){_SEP}){{0,5}}(?:{_STREET}|{_NAMED})"
    rf"(?:{_SEP}(?:{_UNIT}|o[lF]?(?![WwS])|{_BUILDING}(?=[,/]))){{0,4}}"
    rf"(?:(?:{_SEP}|\.|e(?=M?C))(?:{_CONTINENTAL}|(?:{_TOWN}{_SEP}){{0,2}}?{_ANCHOR}|{_UNIT})){{0,6}}"
    rf"(?P<town>(?:\.?,|/|e)(?:{_PROPER}{{1,3}}(?![Ww:])|w{{1,2}}(?![^,./!]))(?:,?4)?)?"
)
COMPLETE = re.compile(r"[456ipC]$")
CUED = re.compile(r"(?:k[xce]?|x[c]):?/{0,2}$")

EVIDENCE = Evidence(
    (
        5,
        rf"{_HOUSE},?[^,/]{{0,4}}[^n45,/]S|{_HOUSE}[^,/w]{{0,3}}[WCMDTBo]T|G\.?N?\.?[n4]|Q\.?O|{_HOUSE}j?,?[PqS]j",
    ),
    (3, rf"{_HOUSE}{_WORD}{{1,4}}[sT]|[Pq].{{1,7}}[n4]|{_HOUSE},?[PqS]|O\#?[n456]|W[PqS]\.?n"),
    (4, r"ui|p|[Ae],?5|[CWw,]A4"),
    (2, r"[n,/][45][WwCA]|[CWR],?[56]"),
    (2, rf"{_UNIT}"),
    (1, r"[UFh\#].*[UFh\#]|P"),
    (1, r"[WC][BT]|[^n45]S"),
    (2, r".C|.R"),
    (1, rf"^{_HOUSE}{_PROPER}|Wn[,/][45]"),
)


def find(text: str, start: int, end: int, threshold: float) -> Iterator[tuple[int, int]]:
    for left, right in stretches(text, start, end):
        tokens = TOKEN.findall(text, left, right)
        tags = tag(tokens)
        for address in ADDRESS.finditer(tags):
            first, last = address.span()
            town = address.start("town")
            if town > 0 and COMPLETE.match(tags, town - 1, town):
                last = town  # What follows a postcode or a country is the next line of the message.
            cued = CUED.search(tags, max(first - 5, 0), first) is not None
            if last - first > 1 and EVIDENCE.reaches(threshold, tags[first:last], cued):
                stop = left + len("".join(tokens[:last]))
                yield stop - len("".join(tokens[first:last]).lstrip()), stop
