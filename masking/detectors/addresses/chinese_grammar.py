"""The shape of a Chinese address: a chain of markers (省 路 号 栋 室), and what trails the last.

The patterns read tags, not text: see chinese_tags.py. Every repetition is bounded, so time is linear.
"""

import re

from masking.detectors.addresses.evidence import Evidence

NAME = "[nvua01=HBFGL-]"
PLAIN = "[nvua01=-]"
NUMBERED = "(?:(?<=[0a1])|(?<=0 ))=*[HBFG]"
BRACKET = r"\((?=[^()]{0,20}[A-Z])[^.k:()]{1,24}\)"

LINK = "|".join(
    [
        # A name and its marker. The first form is the usual case of the second, and needs no backtracking.
        rf"{PLAIN}{{0,16}}+(?:[PDpdQTRrEOL]|(?<=[0a1])[HBFG])",
        rf"(?={PLAIN}{{0,20}}+[ HBFG]){NAME}{{0,16}}?(?:(?<=0) )?(?:[PDpdQTRrEOL]|{NUMBERED})",
        # Past a blank or a comma the sentence may have resumed, so only a further part continues the chain.
        rf"(?<=[PDpdQTR])[ ,]{{1,3}}(?!u){NAME}{{0,10}}?(?:E?[PDpdQTRr]|=E|{NUMBERED})",
        r"(?:[nv]{1,4}+(?=a))?[0a-]{0,8}+(?=[ ,])(?:"
        r"(?:,0{1,4}){0,4}[ ,]{1,3}[0a1-]{1,8} ?(?:=*[BFGQ]|=*H(?![xkuv]))"
        rf"| {{1,3}}(?!u)(?:{NAME}|(?<=n)[EO]){{2,10}}?"
        rf"(?:=[EOL]|[TRE](?= ?[a1]?[01])|F(?= ?0)|E(?= [an])|{NUMBERED})"
        r"| nE(?=[0E])"
        r"|,{1,2} ?[nva=pd]{2,8}[ETR](?=[0a1-]{1,5}=*[HBFGQ]|a?000))",
        # The rest of a name or a number, and then a numbered part: 望京SOHO T3 B座, 22号之二 301单元.
        r"[nv1]{0,4}+[a0]{0,8}+(?: [a0]{1,6}+){1,3}=*[BF]",
        r"(?<=[DQTR])[nv]{0,6}+ [nv]{2,8}+ ?0{1,3}-0{3,4}(?![0-])",  # 吴中区 保利居上 32-1502
        rf"{BRACKET}(?=[0a1]{{1,5}}=*[HBF])",
        r"(?<=[DQTREH])j(?:[0a1]{1,4}=*B|[nv=1dp]{2,6}R(?=0))",  # 阳光花园的3栋
    ]
)
CHAIN = re.compile(
    # A search skips quickly to a pattern that opens with one set of characters.
    r"[PDpdQTRrEOHBFG=](?:(?<=[PDpdQTRrE])|(?<=O)(?!=*[PD])"
    r"|(?:(?<=[0a1][HBFG=])|(?<=0 [HBFG=]))(?:(?<!=)|=*[HBFG]))"
    rf"(?:(?=[^x.k:])(?:{LINK})){{0,40}}+"
)

TAIL = re.compile(
    # A bare room number or letter.
    r"(?=[^x.kj:])(?:[ -]?a{0,2}-?0[0a-]{0,14}(?<!-)(?![0a])|(?:,a?0{3,4}|(?<=F) a)(?![^,.]))?"
    # A shop or a company. One that opens with an ordinary word has to end the clause.
    rf"(?P<name>-?(?:(?:[na1=HBFG]|(?<=[dp-])v){NAME}{{1,13}}(?<![-u])"
    rf"|a|[nv1]{NAME}{{0,9}}(?![^,.) ])))?"
    rf"(?:{BRACKET}|\(0{{6}}\))?"
    r"(?:[ ,]{0,2}(?:=+Z[: ]{0,2}0{3,6}|0{6})(?!0))?"  # A postcode.
)
# In a list, a second address starts again from a division or a road.
NEXT_ADDRESS = re.compile(r"[0HBF]([ ,]*[,u][ ,]*|(?<!B) +)(?==*[PDp]|[n=v1d]{2,8}R0)")
STARTS_WITH_DIVISION = re.compile(r"P|(?<!nnnn==)D|p[ -]?=*[PDpd]")
# Longer than the name of a person, and a blank before its building: 融创玖樟台 3期.
ESTATE_APART = re.compile(r"(?<![nvu])n[nv]{3,7} [0a]{1,3}$")
LEADING_POSTCODE = re.compile(r"(?<![0a-])(?:000|0{5,6}) ?$")  # As in Taiwan.

ASIDE = re.compile(r"\(.*?\)")  # 如家酒店(北京牡丹园店) is no address, so brackets are no evidence.
MORE_THAN_DIVISIONS = re.compile(r"[TRrEOHBFGL0]|[DQ].*n[nva]$")
EVIDENCE = Evidence(
    # A house number.
    (3, r"[RT] ?0|[RrT][nv=G1L]{0,4} ?[0a1][0a1-]{0,9} ?=*[HG]|[EQDd][nv]{0,5}0+=*H|nnn0+H"),
    (2, r"R(?<=[^0 ,]R)|r0+H"),  # A road.
    (2, r"[PDpd][ ,-]{0,3}(?:=*[PDpd]|[nv]{1,4}=*Q)"),  # Two levels of division.
    (1, r"[PDp]"),  # A division,
    (1, r"[PD]"),  # named in full.
    (2, r"T"),  # A town or a village.
    (2, r"[^ ,=]=*+E"),  # An estate.
    (2, r"[0a1] ?=*B|[EQG]a?-?0+-0"),  # A building,
    (3, r"B[ ,-]?(?:a?00|[0a1-]{1,5} ?=*[BFH]|0+-0)|0+-0+-00"),  # and a place within it.
    (2, r"[0a1] ?=*F|[EFQG]a?-?000"),  # A floor or a room.
    (1, r"[EOQG].*[0a1] ?=*[BFGQ]|F.*[01]=*[FH]"),  # A numbered part within another part.
    (3, r"T.{2,}T"),  # A village within a town.
    (2, r"R.+[Rr].*L"),  # A crossing.
    # A named part within another, or an estate whose name is no ordinary word.
    (1, r"T.*[nvdp1].*[EOR]|E.*[nvdp1].*E|D.*[ER]|[01]G|d.*0|^.*n.*=E$"),
    (1, r"O|[DQ].*(?:n[nva]$|0)"),  # A business, or anything else below the district.
    (1, r"^[^=O]{2}.*=O.*[01]=*[FB]"),  # A floor of a named institution.
    (2, r"nn[vdp=]{0,4}[01]G.*[LOB]"),  # A place within a phase of an estate.
    (1, r"[RTEOG].*L"),  # Directions.
    (2, r"Z"),  # A labelled postcode.
)
