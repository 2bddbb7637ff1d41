import random
import string

import pytest

from masking.detectors.credentials.source_code import is_name_in_code
from tests.masking.detectors.credentials.messages import refusing_rule


@pytest.mark.parametrize(
    "code",
    [
        "auth_pass = ri->auth_pass;",
        "acct.password = []byte(acct.Password)",
        "'password' => Hash::make($request->newPassword)",
        "cb_data.pwd = (*passwords)->elts;",
        "config.reset_password_within = 2.hours",
        'show_pwd="${PWD/$HOME/~}"',
        "private_key: x25519.X25519PrivateKey",
        "uint64_t bucketKey = raxKey2BucketKey(iter.key);",
        "token != JsonToken.END_DOCUMENT;",
        "String token = UUID.randomUUID().toString();",
        "newPasswd = SecurityUtil.byte2HexStr(bytes);",
        "docker run -u 1001:1001 shop",
        "docker build --secret id=npm,env=NPM_TOKEN .",
    ],
)
def test_code_that_handles_a_secret_is_not_refused(code):
    assert refusing_rule(code) is None


@pytest.mark.parametrize("password", ["Sunny->Day", "(Rocket9)", "Rocket::", "Max[1990]", "p@ss{w0rd}"])
@pytest.mark.parametrize("text", ["PASSWORD_PROD = '%s'", "postgres://app:%s@db/shop"])
def test_a_password_with_the_punctuation_of_code_is_refused(text, password):
    assert refusing_rule(text % password)


def test_random_tokens_are_not_taken_for_names():
    generator = random.Random(1)
    tokens = ["".join(generator.choices(string.ascii_letters + string.digits, k=20)) for _ in range(2000)]
    assert [token for token in tokens if is_name_in_code(token)] == []
