import base64
import json
import quopri
import random
import secrets
from urllib.parse import quote

import pytest

from masking.errors import Blocked
from masking.mask import mask
from tests.masking.engine import all_rules, echoed, exact_rules, restored, shown, unnumbered

TICKETS = {
    "gbk": "收件人张伟，住在杭州市西湖区文三路，请尽快安排发货，谢谢你们的帮助和支持",
    "big5": "收件人許功蓋，住在台北市大安區和平東路，請儘快安排出貨，謝謝你們的幫助與支持",
}
ENCODERS = {
    "base64": lambda data: base64.b64encode(data).decode(),
    "wrapped base64": lambda data: base64.encodebytes(data).decode().strip(),
    "quoted-printable": lambda data: quopri.encodestring(data).decode(),
    "percent": quote,
}


@pytest.mark.parametrize("wrap", [str, json.dumps])
@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("charset", TICKETS)
def test_text_in_a_charset_that_nobody_names_is_hidden_and_comes_back_as_it_was(charset, encoder, wrap):
    text = wrap(f"It says:\n{ENCODERS[encoder](TICKETS[charset].encode(charset))}\n\nWhat is that?")

    assert unnumbered(shown(text)) == wrap("It says:\n<EMBEDDED_FILE>\n\nWhat is that?")
    assert restored(mask(exact_rules(), [[text]])) == [text]


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("words", [TICKETS["gbk"], "Café x 王芳a好 déjà vu, 🙂 and then some more"])
def test_the_same_in_utf_8_is_read_and_stays(encoder, words):
    text = f"It says:\n{ENCODERS[encoder](words.encode())}\n"
    assert shown(text) == text


def test_a_private_link_that_holds_such_escapes_is_hidden_whole():
    link = f"https://shop.example.com/unsubscribe?name=%D5%C5%CE%B0&token={secrets.token_hex(16)}"
    assert shown(f"See {link} now") == "See <LINK1> now"


def test_random_tokens_are_seldom_taken_for_text():
    rng = random.Random(1)
    tokens = " ".join(base64.b64encode(rng.randbytes(24)).decode() for _ in range(2000))
    assert shown(tokens).count("EMBEDDED_FILE") <= 2


def test_a_number_is_not_taken_for_text():
    assert shown("Order 260209-836296293605616 is late") == "Order 260209-836296293605616 is late"


def test_a_part_with_no_content_type_is_not_garbled():
    text = "Content-Transfer-Encoding: quoted-printable\n\n=D5=C5=CE=B0 13800138000"
    assert shown(text) == "Content-Transfer-Encoding: 8bit\n\n<EMBEDDED_FILE1> <PHONE1>"


def test_a_name_in_latin_1_is_read():
    text = "Dear Jos=E9 M=FCller, your order is late."
    assert echoed(text, ruleset=all_rules()) == ["José Müller"]
    assert shown("It shows Error=E4 again.", ruleset=all_rules()) == "It shows Error=E4 again."


@pytest.mark.parametrize("text", ["Server=db;Password={};", "Password={}"])
def test_a_password_that_looks_like_latin_1_is_still_refused(text):
    with pytest.raises(Blocked):
        shown(text.format("F1" + "ashlight"))
