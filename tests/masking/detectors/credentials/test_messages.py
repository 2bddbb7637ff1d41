import base64
import random
import string

import pytest

from masking.packs.samples import parse_sample
from masking.packs.templates import expand
from tests.masking.detectors.credentials.messages import credential_rules, read_cases, refusing_rule


@pytest.mark.parametrize("credential", [True, False])
def test_messages_are_refused_as_labelled_except_for_the_known_errors(credential):
    cases = [case for case in read_cases("dev") if case.credential == credential]
    wrong = [case.messages for case in cases if bool(refusing_rule(*case.texts)) != credential]
    assert wrong == [case.messages for case in cases if case.known_error]


@pytest.mark.parametrize(
    ("template", "rule"),
    [
        ("密钥是sk-proj-%{base64url:150}请查收", "openai-key"),
        ("我的令牌github_pat_%{alnum:22}_%{alnum:59}失效了", "github-token"),
        ("用ｓｋ－%{hex:32}调用", "deepseek-dashscope-key"),
        ("ghp_%{alnum:10}\u200b%{alnum:26}", "github-token"),
        ("Bearer %{alnum:40}", "bearer-token"),
        ("Authorization%3A%20Bearer%20%{alnum:40}", "authorization-header"),
        ("redis://:%{alnum:12}@cache:6379", "url-password"),
        ("postgres://app:p%40ss%2F%{digits:3}@db/shop", "url-password"),
        ("db:\n  password: '#%{password}: {x}'", "password-assignment"),
        ('{"password":"%{password}&<>"}', "password-assignment"),
        ("DB_PASSWORD=%{password}$(", "password-assignment"),
        ("Driver={SQL Server};Uid=sa;Pwd={%{password};x};", "connection-string"),
        ("我的密码是%{password}，登不上", "password-sentence-zh"),
        ("My password is %{password}.", "password-sentence"),
    ],
)
def test_the_most_specific_rule_is_named(template, rule):
    assert refusing_rule(expand(template)) == rule


@pytest.mark.parametrize(
    "text",
    [
        "订单20261380013800012，身份证110105199003071239",
        "ts=1767225600009",
        "Order ID: 4155550132",
        "A-20260928-17",
        "version 10.2.3.1",
        "https://item.shop.example/13800138000.html",
        "金额三万余元，黄金会员，高度重视",
        "Compare the Orion AP-515 with part Q9H62B",
        "密码是多少？",
        "my password is wrong",
        "Password: forgotten",
        "helpdesk-escalation-request-form",
        "the bearer of this voucher",
        "GW_TIMEOUT",
    ],
)
def test_ordinary_text_passes(text):
    assert refusing_rule(text) is None


def test_an_answer_is_read_with_the_question_in_the_message_before():
    answer = expand("%{digits:6}")
    assert refusing_rule("请问您的支付密码是多少？", answer) == "password-answer"
    assert refusing_rule("请问您的订单号是多少？", answer) is None


def test_provider_keys_are_refused_whatever_their_random_characters():
    samples = [
        s for rule in credential_rules().rules if rule.priority == 90 for s in rule.samples if "<<" in s
    ]
    assert len(samples) > 100
    # Another text expands to other characters.
    texts = [parse_sample(f"{sample} ({draw})")[0] for sample in samples for draw in range(20)]
    assert [text for text in texts if not refusing_rule(text)] == []


@pytest.mark.parametrize(
    "frame",
    ["password: {}", "DB_PASSWORD={}\nDB_PORT=1", '{{"password": "{}"}}', "Uid=sa;Pwd={};", "密码是{}，对吗"],
)
def test_generated_passwords_are_refused(frame):
    rng = random.Random(frame)
    kinds = string.ascii_lowercase, string.ascii_uppercase, string.digits, "!@#$^&*_-+?"
    passwords = [
        "".join(rng.sample([c for kind in kinds for c in rng.sample(kind, 3)], 12)) for _ in range(200)
    ]
    assert [password for password in passwords if not refusing_rule(frame.format(password))] == []


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_an_encoded_file_is_not_taken_for_a_key(encode):
    assert refusing_rule(encode(random.Random(1).randbytes(750_000)).decode()) is None
