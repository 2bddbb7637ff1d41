"""The public text that tests.benchmarks.real_text measures on. The name tagger is trained on none of it."""

import csv
import html
import io
import json
import re
from itertools import cycle
from pathlib import Path

from defusedxml import ElementTree

from masking.detectors.names.training.marks import NAME, is_held_back, unmark
from masking.detectors.names.training.real import labelled, prose, technical
from masking.evaluate import DONT_CARE, Label, Labelled

ENGLISH_SENTENCES = [
    "Please send the replacement to {} as soon as you can.",
    "My address is {}.",
    "It was delivered to {} instead, and nobody there has it",
    "Ship to:\n{}\nThanks",
    "{}",
    "We moved last month ({}) and the account still shows the old one.",
    "Is {} inside your delivery area?",
    "The technician never came. {} - I was home all day.",
]
CHINESE_SENTENCES = [
    "我的收货地址是{}，什么时候能到？",
    "下单的时候选成了{}，其实我早就不在那边了。",
    "{}可以货到付款吗",
    "退货的话快递来{}拿就可以",
    "李女士，13900001234，{}",
    "东西是不是还在{}？一直没人给我打电话。",
    "客户要求本周五前送达{}，逾期拒收。",
    "能帮我查下{}属于哪个网点吗",
    "发票和合同一起寄{}。",
    "地址：{}\n电话：稍后提供",
    "之前那单发的{}已经签收了",
    "维修工单已派出（{}），预计两小时内到场。",
    "我搬家了，现在住{}，以后都往这儿发",
    "麻烦核对一下：{} 对的话我就付款了",
    "骑手说{}太远不肯送",
    "宽带装在{}，最近每晚都掉线。",
    "{}",
]
POLYAI = "PolyAI-LDN/task-specific-datasets"
# The other complaints are about books, and name their authors.
ABOUT_A_SERVICE = re.compile("酒店|房间|服务|快递|发货|客服|电脑|机器|屏幕|系统|电池")
NOT_OF_THE_ADDRESS = ("Recipient", "NotAddress")
ABOUT_A_CAREER = re.compile("[曾历歷现現]任|[毕畢][业業][于於]|[汉漢]族")
# For sets that come with no labels: by the number of a text, where a model marked its names.
MODEL_LABELS = Path(__file__).with_name("real_text_labels.json")


def names(passages):
    for text, stretches in map(unmark, passages):
        yield Labelled(
            text, [Label(start, end, "NAME" if kind == NAME else DONT_CARE) for start, end, kind in stretches]
        )


def held_back(passages):
    return filter(is_held_back, dict.fromkeys(passages))


def addresses(values, sentences):
    for value, sentence in zip(values, cycle(sentences)):
        start = sentence.index("{}")
        yield Labelled(sentence.format(value), [Label(start, start + len(value), "ADDRESS")])


def worldwide_news(clones):
    articles = list(clones.texts("stanfordnlp/en-worldwide-newswire", "processed_annotated/*.tsv"))
    for article in articles[::8]:
        # The first line is the article's address.
        yield " ".join(labelled.conll(article.partition("\n")[2]))


def peoples_daily(clones):
    for text in clones.texts("OYE93/Chinese-NLP-Corpus", "NER/People's Daily/example.dev"):
        yield from labelled.conll(text, gap="")


def news_sentences(clones):
    for text in clones.texts("UniversalNER/UNER_English-PUD", "en_pud-ud-test.iob2"):
        news = (part for part in text.split("# newdoc id = ") if part.startswith("n"))
        yield from (s for part in news for s in labelled.conll(part.partition("\n")[2], columns=(1, 2)))


def work_mail(clones):
    """The BC3 corpus of mail among W3C working groups. Nothing else in that repository is read."""
    for text in clones.texts("dailykirt/ML_Enron_email_summary", "data/BC3_Email_Corpus/corpus.xml"):
        for mail in list(ElementTree.fromstring(text).iter("DOC"))[::2]:
            body = html.unescape("".join(sentence.text or "" for sentence in mail.iter("Sent")))
            if len(body) < 900:
                yield body


def reviews(clones):
    tables = (f"SubjQA/{topic}/splits/dev.csv" for topic in ("restaurants", "tripadvisor"))
    for text in clones.texts("megagonlabs/SubjQA", *tables):
        rows = csv.DictReader(io.StringIO(text))
        yield from dict.fromkeys(row["review"].removesuffix(" ANSWERNOTFOUND") for row in rows)


def careers(clones):
    yield from filter(ABOUT_A_CAREER.search, held_back(prose.chinese_articles(clones)))
    for text in clones.texts("yutinghCW/cwef", "2021summer/assets/js/speaker.js"):
        yield from re.findall(r'"intro": "(.+)"', text)


def model_labelled(reader, clones):
    labels = json.loads(MODEL_LABELS.read_text())[reader.__name__]
    for number, text in enumerate(reader(clones)):
        yield Labelled(text, [Label(*label) for label in labels.get(str(number), ())])


def bookings(clones):
    for text in clones.texts(POLYAI, "span_extraction/restaurant8k/train_0.json"):
        for turn in json.loads(text):
            spans = [
                label["valueSpan"] for label in turn.get("labels", ()) if label["slot"].endswith("_name")
            ]
            labels = [Label(span.get("startIndex", 0), span["endIndex"], "NAME") for span in spans]
            yield Labelled(turn["userInput"].get("text", ""), labels)


def typed_us_addresses(clones):
    """As people typed them into forms, without the addressee. The grammar was tuned on the other 3 in 4."""
    for text in clones.texts("datamade/usaddress", "training/labeled.xml", "training/us50_*.xml"):
        for address in list(ElementTree.fromstring(text))[3::4]:
            parts = [part.text for part in address if part.tag not in NOT_OF_THE_ADDRESS]
            if any(map(str.isdigit, "".join(parts))):
                yield " ".join(parts)


def registered_us_addresses(clones):
    for text in clones.texts("EthanRBrown/rrad", "addresses-us-all.min.json"):
        for address in json.loads(text)["addresses"][1::2]:
            street = f"{address['address1']} {address['address2']}".strip()
            yield ", ".join(
                filter(None, (street, address.get("city"), f"{address['state']} {address['postalCode']}"))
            )


def shipping_addresses(clones):
    for text in clones.texts("leodotnet/neural-chinese-address-parsing", "data/dev.txt"):
        yield from (unmark(address)[0] for address in list(labelled.conll(text, gap=""))[1::2])


def labelled_sets(clones):
    """By title: the class that is labelled, and the texts."""
    return {
        "English posts": ("NAME", names(held_back(labelled.english_posts(clones)))),
        "English news": ("NAME", names(worldwide_news(clones))),
        "English news, single sentences": ("NAME", names(news_sentences(clones))),
        "English work mail": ("NAME", model_labelled(work_mail, clones)),
        "English reviews": ("NAME", model_labelled(reviews, clones)),
        "Chinese careers": ("NAME", model_labelled(careers, clones)),
        "English articles and contracts": ("NAME", names(held_back(labelled.english_articles(clones)))),
        "English bookings": ("NAME", bookings(clones)),
        "Chinese posts": ("NAME", names(held_back(labelled.chinese_posts(clones)))),
        "Chinese news": ("NAME", names(peoples_daily(clones))),
        "Traditional Chinese articles": ("NAME", names(held_back(labelled.traditional_chinese(clones)))),
        "US addresses, as typed": ("ADDRESS", addresses(typed_us_addresses(clones), ENGLISH_SENTENCES)),
        "US addresses, as registered": (
            "ADDRESS",
            addresses(registered_us_addresses(clones), ENGLISH_SENTENCES),
        ),
        "Chinese shipping addresses": ("ADDRESS", addresses(shipping_addresses(clones), CHINESE_SENTENCES)),
    }


def clean_sets(clones):
    """By title: texts that hold next to no names or addresses."""

    def pastes(projects, patterns, most):
        return [
            paste for name in projects for paste in technical.pastes(clones.texts(name, *patterns), most, 30)
        ]

    apache = ("apache/rocketmq", "apache/shardingsphere-elasticjob")
    (questions,) = clones.texts(POLYAI, "banking_data/train.csv")
    return {
        "Code": pastes(
            (*apache, "caddyserver/caddy", "pallets/werkzeug", "axios/axios"), technical.CODE, 200
        ),
        "Chinese manuals": technical.in_chinese(pastes(apache, ("docs/cn/*.md", "docs/*.cn.md"), 500)),
        "Logs": pastes(["logpai/loghub"], ["*_2k.log"], 500),
        "Chinese complaints": [
            text for text in held_back(prose.chinese_complaints(clones)) if ABOUT_A_SERVICE.search(text)
        ],
        "English banking questions": [row["text"] for row in csv.DictReader(questions.splitlines())][1::2],
    }
