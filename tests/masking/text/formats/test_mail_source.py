import base64
import json
import random
import string
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.mime.text import MIMEText

import pytest

from masking.errors import Blocked, ScanError
from masking.mask import mask
from masking.matching.known import KnownValue
from masking.text.reading import MAX_DEPTH
from tests.masking.engine import echoed, exact_rules, pattern_rules, shown
from tests.masking.wrappers import WRAPPERS, forwarded

WANG = [KnownValue("NAME", "王芳")]
TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
DATABASE = f"postgres://shop:{TOKEN[4:20]}@db.internal/shop"
PICTURE = base64.b64encode(b"\x89PNG\r\n\x1a\n" + random.Random(2).randbytes(300)).decode()


@pytest.mark.parametrize("charset", ["utf-8", "gb2312", "gbk", "big5", "shift_jis", "euc-jp", "iso-2022-jp"])
@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
def test_a_part_and_its_headers_are_read_in_any_charset(charset, encoding):
    message = EmailMessage(policy.SMTP)
    message.set_content("中" * 23 + "王芳 13800138000 功能 A-77", cte=encoding, charset=charset)
    source = f"Cc: {Header('中' * 17 + '王芳', charset).encode()} <wf@example.com>\r\n{message.as_string()}"
    sent = shown(source, known_values=WANG)
    assert sent.startswith(f"Cc: {'中' * 17}<NAME1> <<EMAIL1>>")
    assert "Content-Transfer-Encoding: 8bit\r\n" in sent
    assert f"{'中' * 23}<NAME1> <PHONE1> 功能 A-77" in sent


def test_an_attachment_becomes_one_placeholder_and_its_name_is_read():
    message = EmailMessage(policy.SMTP)
    message.set_content("See the file.")
    message.add_attachment(
        b"%PDF" * 99, maintype="application", subtype="pdf", filename="合同" * 9 + "王芳.pdf"
    )
    message.add_attachment(b"\0\1" * 99, maintype="application", subtype="octet-stream")
    message.add_attachment(b"id,zip\n1,33131\n", maintype="application", subtype="octet-stream")
    message.add_attachment(b"\xff\xd8" * 99, maintype="image", subtype="jpeg", cte="quoted-printable")
    sent = shown(message.as_string(), known_values=WANG)
    assert f'filename="{"合同" * 9}<NAME1>.pdf"' in sent
    assert all(f"\r\n\r\n<EMBEDDED_FILE{number}>" in sent for number in (1, 2, 3))
    assert "id,zip\n1,<ADDRESS1>" in sent
    assert "JVBER" not in sent and "AAEA" not in sent and "=FF" not in sent


@pytest.mark.parametrize(
    "form",
    [
        '<img src="data:image/png;base64,{}" alt="x">',
        '{{"content": "{}", "n": 1}}',
        "![x](data:;base64,{}) ok",
    ],
)
def test_an_inline_image_never_leaves_and_comes_back_whole(form):
    text = form.format(PICTURE)
    (value,) = echoed(text)
    assert value.endswith(PICTURE)
    assert shown(text) == text.replace(value, "<EMBEDDED_FILE1>")


@pytest.mark.parametrize(
    ("text", "expected", "values"),
    [
        ("card 41111111=\n11111111 ok", "card <BANK_CARD1> ok", ["4111111111111111"]),
        ("=E7=8E=8B=E8=\r\n=8A=B3=E5=A5=BD", "<NAME1>=E5=A5=BD", ["王芳"]),
        ("Cc: =?UTF-8?B?546L6Iqz?= <a>", "Cc: <NAME1> <a>", ["王芳"]),
        ("phone=\n13800138000", "phone=\n<PHONE1>", ["13800138000"]),
        ("x: bGlAZXhhbXBsZS5jb20=", "x: <EMAIL1>", ["li@example.com"]),
        (
            "Content-Transfer-Encoding: quoted-printable\n\na=3Db\n\nphone=4155550132",
            "Content-Transfer-Encoding: 8bit\n\na=b\n\nphone=<PHONE1>",
            ["4155550132"],
        ),
    ],
)
def test_pieces_without_their_headers(text, expected, values):
    assert (shown(text, known_values=WANG), echoed(text, known_values=WANG)) == (expected, values)


def test_mail_in_json_stays_json_and_ends_with_its_string():
    source = MIMEText('He said "call 13800138000"\\', "plain", "utf-8").as_string()
    quoted = "Content-Transfer-Encoding: quoted-printable\n\n=22hi=22"
    sent = json.loads(shown(json.dumps({"a": source, "b": quoted, "c": "x=22"})))
    assert sent["a"].endswith('He said "call <PHONE1>"\\\n')
    assert (sent["b"][-4:], sent["c"]) == ('"hi"', "x=22")


@pytest.mark.parametrize("secret", [TOKEN, DATABASE], ids=["token", "database"])
@pytest.mark.parametrize("wrapper", WRAPPERS.values(), ids=WRAPPERS)
def test_a_credential_is_refused_and_its_offsets_cut_it_out(wrapper, secret):
    for padding in range(0, 76, 15):
        text = wrapper.wrap(f"{'😀 ok ' * 2}{'x' * padding} see {secret} for the rest")
        with pytest.raises(Blocked) as caught:
            mask(exact_rules(), [["fine"], [text]])
        (finding,) = caught.value.findings
        assert finding.message == 1
        cut = text[: finding.start] + text[finding.end :]
        assert not any(secret[start : start + 6] in cut for start in range(16, len(TOKEN) - 16))
        mask(exact_rules(), [[cut]])


def test_base64_that_holds_a_credential_is_refused():
    with pytest.raises(Blocked):
        shown(f"kind: Secret\ndata:\n  url: {base64.b64encode(DATABASE.encode()).decode()}\n")


@pytest.mark.parametrize(
    "wrap", [forwarded, json.dumps, lambda text: base64.b64encode(text.encode()).decode()]
)
def test_nesting_is_read_up_to_the_limit_and_refused_beyond_it(wrap):
    text = "call\n13800138000 please"
    for _ in range(MAX_DEPTH):
        text = wrap(text)
    assert echoed(text) == ["13800138000"]
    with pytest.raises(ScanError, match=f"{MAX_DEPTH} layers"):
        shown(wrap(text))


@pytest.mark.parametrize("join", [json.dumps, "\n".join], ids=["json", "one after another"])
def test_many_mails_in_one_message_are_each_read_in_their_own_charset(join):
    mails = []
    for charset in ["utf-8", "gbk", "big5"] * MAX_DEPTH:
        message = EmailMessage()
        message.set_content("王芳\n--Ann\n王芳", cte="quoted-printable", charset=charset)
        mails.append(message.as_string())
    assert echoed(join(mails), known_values=WANG) == ["王芳"] * 2 * len(mails)


def test_an_encoded_part_can_not_bring_in_a_placeholder():
    with pytest.raises(ScanError, match="placeholders"):
        shown(forwarded(f"[[GW_PHONE_{'0' * 32}]]"))


def test_without_a_rule_for_files_their_text_is_still_scanned():
    part = "Content-Type: image/svg+xml\nContent-Transfer-Encoding: 8bit\n\n<text>13800138000</text>"
    assert shown(part).endswith("\n\n<EMBEDDED_FILE1>")
    assert shown(part, ruleset=pattern_rules()).endswith("<text><PHONE1></text>")
