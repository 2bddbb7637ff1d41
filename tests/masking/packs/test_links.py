"""Private links are masked whole, public ones stay, and a credential in a link is still refused."""

import pytest

from masking.errors import Blocked
from masking.mask import mask
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.packs.templates import expand
from masking.rule import Action
from tests.masking.engine import echoed, exact_rules, shown

UNSUBSCRIBE = "https://mail.example.com/unsubscribe?token=%{alnum:32}"
PRIVATE = [
    UNSUBSCRIBE,
    "https://shop.example.com/reset/%{hex:32}",
    "https://shop.example.com/auth/magic?code=%{alnum:36}",
    "https://shop.example.com/login?token=%{jwt}",
    "https://shop.example.com/verify?email=li%40example.com&code=%{digits:6}",
    "https://shop.zendesk.com/attachments/token/%{alnum:26}/?name=a.png",
    "https://shop.example.com/checkout/order-received/1234/?key=wc_order_%{alnum:13}",
    "https://checkout.stripe.com/c/pay/cs_live_%{alnum:58}#fid%{alnum:40}",
    "https://u1.ct.sendgrid.net/ls/click?upn=%{alnum:120}",
    "https://acme.us1.list-manage.com/about?u=%{hex:25}&id=%{hex:10}&e=%{hex:10}",
    "https://calendly.com/cancellations/%{uuid}",
    "https://b.s3.amazonaws.com/my%20photo.jpg?X-Amz-Credential=AKIA%{base32:16}%2F20260101%2Fs3"
    "&X-Amz-Security-Token=IQoJb3JpZ2lu%{alnum:200}&X-Amz-Signature=%{hex:64}",
    "https://b.oss-cn-hangzhou.aliyuncs.com/照片/a.jpg?OSSAccessKeyId=LTAI5t%{alnum:18}&Signature=%{alnum:27}%3D",
    "https://a.blob.core.windows.net/c/a.pdf?sig=%{alnum:43}%3D&sp=r&sr=b&sv=2024-11-04",
    "https://us02web.zoom.us/j/%{digits:11}?pwd=%{alnum:32}",
    "https://teams.microsoft.com/l/meetup-join/19%3ameeting_%{alnum:48}/0?context=%7b%22Tid%22%3a%22%{uuid}%22%7d",
    "https://r.clinic.example.cn/RMMIUx",
    "shop.example.com/reset/%{hex:32}",
    "/auth/magic?code=%{alnum:36}",
]


@pytest.mark.parametrize("frame", ["Open {}.", "请点{}查看", '<a href="{}">here</a>', "[here]({})", "<{}>\n"])
@pytest.mark.parametrize("template", PRIVATE, ids=lambda template: ascii(template[:40]))
def test_a_private_link_is_masked_and_restores_whole(template, frame):
    link = expand(template)
    assert shown(frame.format(link)) == frame.format("<LINK1>")
    assert echoed(frame.format(link)) == [link]


@pytest.mark.parametrize("template", PRIVATE[:9], ids=lambda template: template[8:40])
def test_a_private_link_is_masked_whatever_its_random_characters(template):
    links = [expand(f"{template} {draw}").split()[0] for draw in range(100)]
    assert [link for link in links if shown(link) != "<LINK1>"] == []


def test_a_link_that_mail_broke_at_its_margin_is_masked_with_its_rest():
    text = expand("https://shop.example.com/account/password/reset?token=%{alnum:24}\n7a%{alnum:30}\nThanks")
    assert shown(text) == "<LINK1>\nThanks"


@pytest.mark.parametrize(
    "template",
    [
        "https://help.example.com/hc/en-us/articles/360012345678-How-to-reset-your-password",
        "https://shop.example.com/forgot-password",
        "https://shop.example.com/p/%{uuid}",
        "https://shop.example.com/p/blue-kettle-4155550132",
        "https://www.amazon.com/Linen-Curtains/dp/B08L5WD9ZP/ref=sr_1_3?keywords=linen&qid=1793021544",
        "https://shop.example.com/lp/autumn?utm_campaign=fall&code=SUMMER2026&gclid=%{alnum:40}",
        "https://shop.example.com/orders/A-20260928-17",
        "https://www.ups.com/track?tracknum=1Z999AA10123456784&loc=en_US",
        "https://github.com/acme/shop/commit/%{hex:40}",
        "https://cdn.example.com/images/%{hex:32}.png",
        "https://mp.weixin.qq.com/s/%{alnum:22}",
        "Shipping to Turkey is slow https://bit.ly/3xK9mQ2vB7",
    ],
)
def test_a_public_link_stays(template):
    assert shown(expand(template)) == expand(template)


@pytest.mark.parametrize(
    ("template", "rule"),
    [
        (UNSUBSCRIBE + "&access_token=%{jwt}", "link-parameter"),
        (UNSUBSCRIBE + "&api_key=%{hex:32}", "link-parameter"),
        (UNSUBSCRIBE + "&password=Tiger%{digits:4}", "connection-string"),
        ("https://mail.example.com/unsubscribe?token=ghp_%{alnum:36}", "github-token"),
        ("https://li:%{alnum:12}@shop.example.com/reset/%{hex:32}", "url-password"),
        ("https://api.example.com/v1/orders?token=%{alnum:32}", "token-assignment"),
        ("https://a.blob.core.windows.net/c?sig=%{alnum:43}%3D&sp=rl&sr=c&sv=2024-11-04", "azure-sas"),
        ("https://hooks.zapier.com/hooks/catch/%{digits:7}/%{lower:7}/", "automation-webhook"),
        ("//registry.example.com/:_authToken=%{uuid}", "link-parameter"),
    ],
)
def test_a_credential_in_a_link_is_refused(template, rule):
    with pytest.raises(Blocked) as refusal:
        mask(exact_rules(), [[expand(template)]])
    assert refusal.value.rule_id == f"credential.{rule}"


def test_compliance_can_block_links():
    with pytest.raises(Blocked) as refusal:
        mask(exact_rules(), [[expand(UNSUBSCRIBE)]], {"LINK": Action.BLOCK})
    assert refusal.value.data_class == "LINK"


def test_without_the_link_rules_a_token_in_a_link_is_refused():
    ruleset = Ruleset(rule for rule in builtin_rules() if rule.pattern and rule.data_class != "LINK")
    with pytest.raises(Blocked):
        mask(ruleset, [[expand(UNSUBSCRIBE)]])
