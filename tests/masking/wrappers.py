"""Wraps a ticket in each format with a real encoder, and reads what reached the model as a person would."""

import base64
import csv
import html
import io
import json
import re
import textwrap
from contextlib import suppress
from email import policy
from email.message import EmailMessage
from email.mime.text import MIMEText
from html.parser import HTMLParser
from quopri import decodestring, encodestring
from typing import NamedTuple
from urllib.parse import unquote_plus, urlencode
from xml.sax.saxutils import escape, quoteattr

import yaml

from masking.errors import Blocked
from masking.mask import mask
from tests.masking.engine import PLACEHOLDER, all_rules


class Wrapper(NamedTuple):
    wrap: object
    read: object

    def inside(self, outer):
        return Wrapper(lambda text: outer.wrap(self.wrap(text)), lambda sent: self.read(outer.read(sent)))


def mail(encoding, charset="utf-8", boundary="next-part"):
    def wrap(text):
        message = EmailMessage(policy.SMTP)
        message["Subject"] = "Ticket"
        message.set_content(text, cte=encoding, charset=charset)
        message.add_attachment(bytes(range(256)), maintype="image", subtype="png", filename="a.png")
        message.set_boundary(boundary)
        return message.as_string()

    return Wrapper(wrap, read_mail)


def read_mail(sent):
    """Any part that went out still encoded is decoded, so that it can't hide a leak."""
    for block in re.findall(r"(?m)(?:^[A-Za-z0-9+/]{40,}=*\r?\n)+", sent):
        sent += base64.b64decode(block + "==").decode(errors="replace")
    return decodestring(sent.encode()).decode(errors="replace")


def forwarded(source):
    outer = MIMEText(f"Forwarded:\n\n{source}", "plain", "utf-8")
    return outer.as_string()


class _Text(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.pieces = []
        self.feed(source)
        self.close()

    def handle_data(self, data):
        self.pieces.append(data)

    def handle_comment(self, data):
        self.pieces.append(data)

    def handle_starttag(self, tag, attributes):
        self.pieces += [value for name, value in attributes if name == "title"] + ["\n"] * (
            tag in ("br", "p", "div")
        )


def read_html(sent):
    return "".join(_Text(sent).pieces)


def gmail(text):
    return (
        '<div dir="ltr">'
        + "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.split("\n"))
        + "</div>"
    )


def outlook(text):
    style = "style='font-size:11.0pt;color:#1F497D'"
    lines = [
        html.escape(line).encode("ascii", "xmlcharrefreplace").decode() or "&nbsp;"
        for line in text.split("\n")
    ]
    return "\r\n".join(f"<p class=MsoNormal><span {style}>{line}<o:p></o:p></span></p>" for line in lines)


def spans(text):
    """Inline tags every few characters, as an editor leaves them."""
    pieces = [html.escape(text[start : start + 7]).replace("\n", "<br>") for start in range(0, len(text), 7)]
    return "".join(f"<span>{piece}</span>" for piece in pieces)


def csv_cell(text):
    file = io.StringIO()
    csv.writer(file).writerows([["ticket", "body"], [1, text], [2, "fine"]])
    return file.getvalue()


def flowed(text):
    lines = (
        textwrap.wrap(line, 72, drop_whitespace=False, break_long_words=False, break_on_hyphens=False)
        for line in text.split("\n")
    )
    return "\r\n".join("\r\n".join(wrapped) for wrapped in lines).replace("\r\n ", " \r\n")


def as_it_is(text):
    return text


JSON = Wrapper(lambda text: json.dumps({"ticket": 7, "body": text}), lambda sent: json.loads(sent)["body"])
QUOTED = Wrapper(
    lambda text: "Earlier:\n" + textwrap.indent(text, "> ", lambda line: True),
    lambda sent: re.sub(r"(?m)^> ?", "", sent),
)
GMAIL = Wrapper(gmail, read_html)
PRE = Wrapper(lambda text: f"<pre>{html.escape(text)}</pre>", read_html)
QUOTED_PRINTABLE, BASE64 = mail("quoted-printable"), mail("base64")
WRAPPERS = {
    "json": JSON,
    "json in json": JSON.inside(JSON),
    "json in json in html": JSON.inside(JSON).inside(PRE),
    "yaml": Wrapper(
        lambda text: yaml.safe_dump({"body": text}, default_style='"'),
        lambda sent: yaml.safe_load(sent)["body"],
    ),
    "xml": Wrapper(lambda text: f"<ticket><text>{escape(text)}</text></ticket>", read_html),
    "form": Wrapper(lambda text: urlencode({"id": 7, "body": text}), unquote_plus),
    "csv": Wrapper(csv_cell, as_it_is),
    "gmail": GMAIL,
    "outlook": Wrapper(outlook, read_html),
    "spans": Wrapper(spans, read_html),
    "attribute": Wrapper(lambda text: f"<img title={quoteattr(text)}>", read_html),
    "comment": Wrapper(lambda text: f"<p>Hi</p><!-- {text} -->", as_it_is),
    "script": Wrapper(lambda text: f"<script>let a = 1 <b; /* {text} */</script>", as_it_is),
    "html in json": GMAIL.inside(JSON),
    "quoted twice": QUOTED.inside(QUOTED),
    "flowed": Wrapper(flowed, lambda sent: sent.replace(" \r\n", " ")),
    "quoted-printable": QUOTED_PRINTABLE,
    "quoted-printable gb18030": mail("quoted-printable", "gb18030"),
    "quoted-printable alone": Wrapper(lambda text: encodestring(text.encode()).decode(), read_mail),
    "base64": BASE64,
    "base64 gb18030": mail("base64", "gb18030"),
    "html in mail": Wrapper(outlook, read_html).inside(QUOTED_PRINTABLE),
    "mail in json": QUOTED_PRINTABLE.inside(JSON),
    "base64 mail in json": BASE64.inside(JSON),
    "quoted mail": QUOTED_PRINTABLE.inside(QUOTED),
    "quoted base64 mail": BASE64.inside(QUOTED),
    "mail in html": BASE64.inside(PRE),
    "mail as html": QUOTED_PRINTABLE.inside(GMAIL),
    "base64 mail as html": BASE64.inside(GMAIL),
    "mail in quoted-printable": mail("base64", "gb18030").inside(mail("quoted-printable", boundary="outer")),
    "mail in mail": QUOTED_PRINTABLE.inside(Wrapper(forwarded, read_mail)),
}

_PIECES = re.compile(r"[A-Za-z]{3,}|[0-9]{3,}|[\u4e00-\u9fff]{2}").findall


def hidden_values(text, spans):
    """The labelled values that plain text hides whole. A refused text has none."""
    with suppress(Blocked):
        visible = PLACEHOLDER.sub(" ", mask(all_rules(), [[text]]).texts[0])
        values = [text[start:end] for start, end, kind in spans if kind not in ("KEEP", "OTHER")]
        return [value for value in values if not any(piece in visible for piece in _PIECES(value))]
    return []


def leaks(wrapper, text, values, ruleset=None, known=()):
    """The values of which some piece reaches the model."""
    sent = mask(ruleset or all_rules(), [[wrapper.wrap(text)]], known_values=known).texts[0]
    visible, frame = wrapper.read(PLACEHOLDER.sub("~", sent)), wrapper.read(wrapper.wrap("~"))
    return [value for value in values if any(p in visible and p not in frame for p in _PIECES(value))]
