"""A code that opens a shared thing is masked, and a person's own password is still refused."""

import pytest

from masking.errors import Blocked
from masking.packs.samples import parse_sample
from masking.packs.templates import expand
from tests.data.unseen import load
from tests.masking.engine import echoed, shown


@pytest.mark.parametrize(
    "marked",
    [
        "小区门禁密码是 <<2580#>>",
        "钥匙盒密码短信里写的是 <<7730>> 。",
        "保险柜密码是<<361#762>>",
        "Your verification code is <<482913>>",
        "取件码 <<8-3-2041>>，柜子密码 <<558812>>",
        "The zip is protected with the password <<tiger58>>",
        "凭 <<8-3-2041>> 到菜鸟驿站取件",
        "Garage opener code <<48213>>",
        "Prepaid voucher code: <<OV5MUFLE5NTI>>",
        "会员兑换码用不了：<<KD1SSLA33Q01431P>>",
        "The gym PIN is <<4821>>",
        "you need the PUK, which is <<42826187>>",
        "the raffle password <<Maple3B>> is wrong",
        "door code: <<C1234X>>",
        "The combination is <<12-34-56>>",
        "The PIN on my gift card is <<4821>>",
        "禮品卡密碼：<<482133>>",
        "Bluetooth pairing PIN <<1234>>",
        "I was told the default password is <<18099897>> but no luck",
        "The router's default username is admin and the password is <<admin1234>>",
        "Wi-Fi: Cafe_Guest\nPassword: <<%{alnum:11}7>>",
        "店内WiFi：shop888 密码：<<88888888>>",
        "The wifi password for guests is <<sunshine2026>>",
        "password for the PDF = <<inv5702>>",
        "压缩包密码 <<www606>>",
        "向日葵的密码 <<b8gac8>>",
        "Meeting ID: <<812 3456 7890>>\nPasscode: <<482913>>",
        "Here is your key for Hollow Depths: <<%{upper:4}7-%{upper:5}-%{upper:5}>>",
        '{"order": 7, "gate_code": "<<4821>>"}',
    ],
    ids=ascii,
)
def test_a_shared_code_is_masked_and_restored(marked):
    text, spans = parse_sample(marked)
    assert "<ACCESS_CODE1>" in shown(text)
    assert echoed(text) == [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    "template",
    [
        "The Netflix password is Maple3B77",
        "验证码收不到，密码是482913",
        "DB_PASSWORD_STAGING: X7QM-4LPD-92KF",
        "The door sensor is offline. I log in with 482913 as my password",
        "The verification code never came and my password is 482913.",
        "my credit card's PIN code is 7186",
        "The API key is 7F3K-9L2M-8Q1W-ZX41",
        "UPI pin 781291 not working",
        "Gate code is 4821. My password is %{password}",
        "The door code is 4821 and my card PIN is 7731",
        "我的支付密码是482133，门禁密码2580",
        "门禁卡丢了，登录密码是%{password}",
        "my home wifi password is %{password}",
        "Our store wifi is down and my password is %{password}",
        "My Zoom password is %{password}",
        "I had a meeting with the bank. The card PIN is 4821",
        "Your initial password is %{password}",
        "https://shop.example.com/customers/login\nPassword: %{password}",
        "DEFAULT_PASSWORD=%{password}",
    ],
    ids=ascii,
)
def test_a_person_s_own_password_is_refused_beside_a_shared_thing(template):
    with pytest.raises(Blocked):
        shown(expand(template))


def test_a_later_turn_may_repeat_a_code():
    assert shown("Lockbox PIN 7731", "PIN 7731 did not work") == (
        "Lockbox PIN <ACCESS_CODE1>|PIN <ACCESS_CODE1> did not work"
    )


@pytest.mark.parametrize(
    "template",
    [
        "It exited with code 1603, and the fault code is 40817",
        "Use promo code SAVE20 at the store",
        "初始密码为身份证后六位",
        "I bought the enamel pin 20481",
        "isinstance(key, ed25519.Ed25519PrivateKey) is False",
        "-[Store saveRecord:key:atIndex:ofKind:] failed",
        'user_pass = (self.login + ":" + self.password)',
        "Invalid password t=2023-03-14T06:11:26.182430512+02:00 level=error",
        "(bad user or password) ip=host7:30122 subsystem=sftp",
        "std::string NativePasswordScramble(const butil::StringPiece& salt);",
        "passwd = HTTPPasswordMgr()",
        "user_pass = '%s:%s' % (user, password)",
        "local access_token = oauth:generate_access_token()",
        "setKey(WORKFLOW_KEY);\nworkflowTag.setValue(name);",
        "AccessKey findOneByAppIdAndId(String appId);",
        "def sign(private_key: KeyFlexible):",
        "key.sign(msg, padding.PKCS1v15(), digest)",
        "client-secret: ${spring.oauth2.client-secret}",
        "encryptedData:\n  password: AgB%{alnum:400}\n  api_key: AgC%{alnum:500}==",
    ],
    ids=lambda template: ascii(template[:40]),
)
def test_what_only_looks_like_a_secret_stays(template):
    assert shown(expand(template)) == expand(template)


def every_part(name):
    return [text for part in ("first", "second", "third", "fourth") for text in load(f"{name}_{part}")]


def test_ordinary_mail_is_not_refused_and_credentials_are():
    for text, _ in every_part("mail") + load("mail_sixth"):
        shown(text)
    for text, _ in every_part("credentials"):
        with pytest.raises(Blocked):
            shown(text)
