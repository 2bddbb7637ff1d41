"""Takes a link apart, for the validators that decide whether it is private."""

import re
from itertools import chain

# Campaign marks, the IDs of goods and parcels, and keys that are made to be public.
_HARMLESS_NAME = re.compile(
    r"utm_.*|.*clid|[gw]braid|srsltid|spm|scm|mc_cid|_ga|_gl|igsh(?:id)?|si|ref_?|dib|pd_rd_.*|pf_rd_.*"
    r"|(?:campaign|product|item|sku|goods|variant|client|app|article)_?(?:id)?|v|q|list|lang|locale|source|rlz"
    r"|(?:track(?:ing)?|order|invoice|mail|waybill)_?(?:id|no|nums?|numbers?)|t(?:rk|rack)nbr|tlabels"
    r"|(?:page|next|sort|site|public|search)_?(?:token|key)"
)
_ANCHOR = re.compile(r"(?<=[a-z])#[\w.-]*$")  # A place on a page.
_LONGEST_NAME = 32
# A longer phrase is the title of a page, such as how-to-reset-your-password.
_UP_TO_THREE_WORDS = re.compile(r"[\W_]*+(?:([A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++)[\W_]*+)?+" * 3)
# Words that can be spoken, and short numbers.
_PLAIN_WORDS = re.compile(
    r"(?:(?:[A-Z]?(?:[a-z]{1,4}|(?![a-z]{16})(?:[b-df-hj-np-tv-xz]{0,4}+[aeiouy]++)++[a-z]{0,4})|\d{1,4})"
    r"(?:[_.+-]|$))++"
)


class LinkParts:
    """The host, the segments of the path, and the parameters that could be private."""

    __slots__ = ("host", "parameters", "place", "segments")

    def __init__(self, url: str) -> None:
        address = url.partition("://")[2] if "://" in url[:24] else url
        self.place = address.partition("?")[0].partition("#")[0].lower()  # The host and the path.
        if "#" in address:
            address = _ANCHOR.sub("", address).replace("#", "?")
        self.parameters: list[tuple[str, str]] = []
        segments: list[str] = []
        for field in address.replace("&", "?").replace(";", "?").split("?"):
            before, equals, value = field.partition("=")
            path, _, name = before.rpartition("/")
            if not (equals and 0 < len(name) <= _LONGEST_NAME):
                segments += field.split("/")
                continue
            segments += path.split("/") if path else ("",)
            if not _HARMLESS_NAME.fullmatch(name := name.lower()):
                self.parameters.append((name, value))
        self.host, *self.segments = segments

    def unusual_values(self) -> list[str]:
        """The segments and parameters that might hold a secret."""
        values = self.segments + [value for _, value in self.parameters]
        return [value for value in values if len(value) >= 5 and not _PLAIN_WORDS.fullmatch(value)]

    def words(self) -> set[str]:
        """Those that may name the link's purpose."""
        words: set[str] = set()
        for name in chain(self.host.split(".")[:-2], self.segments, *self.parameters):
            if name.isalpha() and name.islower():
                words.add(name)
            elif 0 < len(name) <= _LONGEST_NAME and (phrase := _UP_TO_THREE_WORDS.fullmatch(name)):
                words.update(map(str.lower, phrase.groups("")))
        return words
