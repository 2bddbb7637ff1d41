"""Real text with no labels, which a teacher labels. Each reader yields passages of plain text."""

import csv
import email
import html
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator

from masking.detectors.names.training.real.clones import Clones
from masking.detectors.names.training.real.labelled import as_typed

_MARKUP = re.compile(r"(?is)<(style|script).*?</\1>|<!--.*?-->|<[a-z/!][^<>]*>")
_UNREADABLE = re.compile(r"\S{60,}|([-=_*~#])\1{5,}")
_MAIL_HEAD, _MAIL_TAIL = 700, 300  # Greetings and signatures are at the two ends.


def _mail_body(raw: bytes) -> str:
    for part in email.message_from_bytes(raw).walk():
        content = part.get_payload(decode=True)
        if part.get_content_maintype() == "text" and isinstance(content, bytes):
            text = content.decode("latin-1")
            return html.unescape(_MARKUP.sub(" ", text)) if part.get_content_subtype() == "html" else text
    return ""


def _mails(clones: Clones, *patterns: str) -> Iterator[str]:
    """Bodies without the lines that were already seen twice, such as quotations and list footers."""
    seen = Counter[str]()
    for _, raw in clones.raw_files("stdlib-js/datasets-spam-assassin", *patterns):
        lines = []
        for line in _UNREADABLE.sub("--", _mail_body(raw)).splitlines():
            words = " ".join(line.lstrip(">| \t").split())
            seen[words] += 1
            if seen[words] == 1 or (seen[words] < 4 and len(words) < 25) or not words:
                lines.append(" ".join(line.split()))
        body = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
        if len(body) > _MAIL_HEAD + _MAIL_TAIL:
            body = body[:_MAIL_HEAD].rpartition("\n")[0] + "\n" + body[-_MAIL_TAIL:].partition("\n")[2]
        if len(body) > 40 and sum(not letter.isascii() for letter in body) < 20:
            yield body


def english_mail(clones: Clones) -> Iterator[str]:
    yield from _mails(clones, "data/*-ham-?/*.txt")
    yield from _mails(clones, "data/spam-?/*[0-3].txt")


def english_news(clones: Clones) -> Iterator[str]:
    for text in clones.texts("nishkalavallabhi/OneStopEnglishCorpus", "Texts-Separated*/Adv-Txt/*.txt"):
        yield from text.splitlines()
    for text in clones.texts("MicrosoftTranslator/NTREX", "NTREX-128/newstest2019-src.eng.txt"):
        yield from text.splitlines()
    for text in clones.texts("google-research-datasets/gap-coreference", "gap-development.tsv"):
        yield from (line.split("\t")[1] for line in text.splitlines()[1:])
    # The other parts of this corpus are not for commercial use.
    genres = (f"dep/GUM_{genre}_*.conllu" for genre in ("news", "interview", "voyage", "bio", "court"))
    for text in clones.texts("amir-zeldes/gum", *genres):
        yield from re.findall("(?m)^# text = (.+)", text)
    for text in clones.texts("uwnlp/qamr", "data/wiki-sentences.tsv"):
        for sentence in re.findall(r"(?m)^\S+:wikinews:\S+\t(.+)", text):
            words = sentence.replace("-LRB-", "(").replace("-RRB-", ")").replace("``", '"').replace("''", '"')
            yield as_typed((word, "O") for word in words.split())


def english_reviews(clones: Clones) -> Iterator[str]:
    """Sentences about hotels, cars and gadgets."""
    for _, archive in clones.raw_files("kavgan/opinosis-summarization", "OpinosisDataset*.zip"):
        for topic in sorted(
            zipfile.Path(io.BytesIO(archive), "topics/").iterdir(), key=lambda path: path.name
        ):
            for sentence in topic.read_text("latin-1").splitlines():
                yield as_typed((word, "O") for word in sentence.split())


def nameless_reviews(clones: Clones) -> Iterator[str]:
    """Crowd workers wrote these about hotels, restaurants and their dishes."""
    for text in clones.texts("alexa/dstc11-track5", "data/knowledge.json"):
        for place in (place for places in json.loads(text).values() for place in places.values()):
            yield from (" ".join(review["sentences"].values()) for review in place["reviews"].values())


def _sentences(paragraphs: Iterable[str]) -> Iterator[str]:
    """Runs of whole sentences, about as long as a ticket's paragraph."""
    for paragraph in paragraphs:
        yield from re.findall(r".{1,120}[^。！？\n]{0,130}[。！？]?", paragraph)


def chinese_articles(clones: Clones) -> Iterator[str]:
    squads = [
        *clones.texts("ymcui/cmrc2018", "squad-style-data/*_dev.json", "squad-style-data/*_trial.json"),
        *clones.texts("DRCKnowledgeTeam/DRCD", "DRCD_dev.json", "DRCD_test.json"),
    ]
    for paragraph in (p for text in squads for page in json.loads(text)["data"] for p in page["paragraphs"]):
        yield from _sentences([paragraph["context"], paragraph["qas"][0]["question"]])
    for text in clones.texts("thu-coai/KdConv", "data/*/dev.json", "data/*/test.json"):
        facts = (f for talk in json.loads(text) for turn in talk["messages"] for f in turn.get("attrs", ()))
        yield from _sentences(fact["attrvalue"] for fact in facts if fact["attrname"] == "Information")


def chinese_news(clones: Clones) -> Iterator[str]:
    for text in clones.texts("MicrosoftTranslator/NTREX", "NTREX-128/newstest2019-ref.zho-*.txt"):
        yield from text.splitlines()


def chinese_chat(clones: Clones) -> Iterator[str]:
    for text in clones.texts("thu-coai/KdConv", "data/*/dev.json", "data/*/test.json"):
        yield from (turn["message"] for talk in json.loads(text) for turn in talk["messages"])
    for text in clones.texts("thu-coai/CDial-GPT", "data/toy_*.txt"):
        yield from text.replace(" ", "").replace("\t", "\n").splitlines()
    for text in clones.texts("thu-coai/COLDataset", "COLDataset/*.csv"):
        yield from (row["TEXT"] for row in csv.DictReader(text.splitlines()))


def chinese_reviews(clones: Clones) -> Iterator[str]:
    for text in clones.texts("Meituan-Dianping/asap", "data/*_sample.csv"):
        rows = csv.DictReader(text.splitlines())
        yield from _sentences(row["reviewbody"].replace("\\n", "\n") for row in rows)
    for text in clones.texts("isnowfy/snownlp", "snownlp/sentiment/pos.txt"):
        yield from _sentences(text.splitlines())
    yield from chinese_complaints(clones)


def chinese_complaints(clones: Clones) -> Iterator[str]:
    for text in clones.texts("isnowfy/snownlp", "snownlp/sentiment/neg.txt"):
        yield from _sentences(text.splitlines())
