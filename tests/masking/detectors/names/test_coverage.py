"""What is a name and what only looks like one, through the engine with the built-in rule."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from masking.evaluate import Scorer, read_labelled, run_sample
from masking.mask import mask
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules

(RULE,) = (rule for rule in builtin_rules() if rule.detector == "names")
RULESET = Ruleset([RULE])
TICKETS = Path(__file__).parents[3] / "data" / "tickets_dev.jsonl"

NAMES = {
    "no cue": "<<邱志鹏>>又打过来了，火气挺大",
    "two characters": "刚和<<刘涛>>对完账，差了三百二",
    "compound surname": "这单是<<上官婉婷>>下的",
    "minority name with a dot": "收件人：<<阿依古丽·买买提>>",
    "Tibetan name": "帮<<次仁拉姆>>改签到后天",
    "foreign name in Chinese": "客户<<迈克尔·约翰逊>>要求退款",
    "surname and title": "已电话联系<<沈>>小姐",
    "nickname": "这批货<<老蔡>>验过没有？",
    "list": "入住人：<<熊建华>>、<<孟佳琪>>",
    "list with spaces": "参会人：<<王晓东>> <<李秀英>> <<陈志强>>",
    "against a number": "<<赵丽娟>>13800138000",
    "Traditional": "請問<<黃柏翰>>醫師週三有門診嗎",
    "Cantonese": "<<陳美玲>>嘅訂單仲未出貨",
    "English in Chinese": "<<Kevin>>那边说budget还没批",
    "Chinese in English": "Please call <<周晓燕>> about the refund.",
    "pinyin": "The lease lists <<Zhao Yifan>> as guarantor.",
    "title": "Dr <<Achterberg>> prescribed 20mg.",
    "lower case": "pls refund <<jorge alvarado>> asap",
    "upper case": "Cardholder: <<MARIA GONZALEZ>>",
    "full width": "Name: <<Ｊｏｈｎ Ｓｍｉｔｈ>>",
    "accents and a hyphen": "Seat 14C belongs to <<Inês Carvalho-Reis>>, not me.",
    "particle": "I spoke to <<Pieter van der Berg>> yesterday.",
    "initial": "Signed by <<John F. Whitaker>> on Monday.",
    "possessive": "Where is <<Sarah>>'s parcel?",
    "signature": "It still leaks.\n\nRegards,\n<<Tobias Wrenfield>>\nAccounts",
    "one a line": "<<Emma Clarke>>\n<<David Osei>>",
    "sign-off": "Thanks,\n<<Ben>>",
    "agent's tag": "Thanks, ^<<Akash>>",
    "possessive with no apostrophe": "left it at <<toms>> house",
    "two in lower case": "<<max>> and <<jen>> both ordered one",
    "surname first": "<<Brown Teresa A>> is the account holder",
    "greeting": "<<Vince>>,\nI will call you tomorrow.",
    "mail header": "From: <<Okafor, Delia>>\nSent: Monday, June 3, 2024 9:10 AM",
    "review": "Ask for <<Raul>>, he knows his stuff",
    "in brackets": "the manager (<<Ingrid>>) was lovely",
    "CV": "<<金立山>>，男，汉族",
    "given name that is a word": "收件人是<<赵小晚>>",
    "foreign surname in Traditional": "<<懷特>>的包裹還沒到",
    "signature in JSON": '{"ticket": 7, "body": "Please book me in for Saturday. <<Wong Ka Yan>>"}',
    "JSON": '{"customer": "<<Laura Bennett>>", "status": "Open"}',
}
LOOKALIKES = [
    "王者荣耀充值的点券没到账",
    "张家界三日游能不能改期",
    "罗技鼠标滚轮失灵，方太的灶也打不着火",
    "客户要求今天下午联系，钱会退到卡里吗",
    "先生您好，请问收件人电话是多少",
    "型号JZT-Q2，支持5G和4K",
    "My Weber grill came without the Dutch oven.",
    "Why don't you accept cash at 7:15 p.m.?",
    "Dear Customer Service, my Ralph Lauren shirt is too small.",
    "def parse(self, max_len): return json.loads(self.body)",
    "文件的哈希值",
    "线程池满了",
    "阿里云服务器",
    "令人失望",
    "信号满格",
    "历任浙江万丰汽轮股份有限公司副总经理",
    "elif len(rows)",
    "D PowerManagerService:",
    "ALSA",
    "has ARN 74012345678901234567890",
    "Agent: Ok, I can help",
    "the June order",
    "We stayed at the Whitmore for two nights",
    "I ordered the chicken tikka masala and a bowl of jasmine rice",
]


@pytest.mark.parametrize("marked", [*NAMES.values(), *LOOKALIKES], ids=[*NAMES, *LOOKALIKES])
def test_exact_spans(marked):
    result = run_sample(RULESET, RULE, marked)
    assert result.found == result.expected


def test_a_retrained_model_still_meets_the_targets_on_the_tuning_tickets():
    scorer = Scorer(Ruleset(builtin_rules()), ["NAME"])
    with TICKETS.open("rb") as lines:
        for _, ticket in read_labelled(lines):
            scorer.add(ticket)
    counts = scorer.by_type["NAME"]
    assert counts.recall >= 0.96
    assert counts.precision >= 0.96


def test_the_model_sees_the_title_and_one_placeholder_a_person():
    text = mask(RULESET, [["董明辉先生来电，请回复董明辉。"]]).texts[0]
    placeholder = text[: text.index("先生")]
    assert placeholder.startswith("[[GW_NAME_")
    assert text == f"{placeholder}先生来电，请回复{placeholder}。"


def test_an_exception_spares_a_shops_own_brand():
    text = "Nora Whitcombe sent Daniel Foster the wrong size."
    spared = Ruleset([replace(RULE, exceptions=("Nora Whitcombe",))])
    assert len(RULESET.find(text)) == 2
    assert [text[finding.start : finding.end] for finding in spared.find(text)] == ["Daniel Foster"]
