"""Recall and precision of names and addresses, beside their targets, with all built-in rules on.

python -m tests.benchmarks.accuracy [CORPORA] [--held-out]

Without a corpora folder, only the project's own test tickets are scored. docs/addresses.md names the corpora.
"""

import argparse
import re
from itertools import cycle
from pathlib import Path

from masking.evaluate import Label, Labelled, Scorer, read_labelled
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules

TICKETS = Path(__file__).parents[1] / "data" / "tickets_test.jsonl"
CHINESE = re.compile("[一-鿿]")
TICKET_TARGETS = [
    ("Chinese ticket names", "NAME", True, "90/90"),
    ("English ticket names", "NAME", False, "92/88"),
    ("Chinese ticket addresses, whole", "ADDRESS", True, "92/95"),
    ("English ticket addresses, whole", "ADDRESS", False, "85/90"),
]
CORPUS_TARGETS = [
    ("real shipping addresses inside sentences", "zh_address_dev", "ADDRESS", "92/95"),
    ("Chinese news names", "zh_peoplesdaily_dev", "NAME", "75/80"),
    ("English booking names", "en_restaurant8k_train", "NAME", "92/90"),
    ("synthetic Chinese chat names", "zh_piibench_chat", "NAME", ""),
    ("synthetic Chinese form names", "zh_piibench_formal", "NAME", ""),
    ("synthetic worldwide names", "en_presidio_synth", "NAME", ""),
    ("synthetic Chinese chat addresses", "zh_piibench_chat", "ADDRESS", ""),
    ("synthetic Chinese form addresses", "zh_piibench_formal", "ADDRESS", ""),
    ("Beijing venue addresses in dialogue", "zh_crosswoz_dev", "ADDRESS", ""),
    ("synthetic worldwide addresses", "en_presidio_synth", "ADDRESS", ""),
]
COLUMNS = f"{'target':8}{'recall':22}{'precision':22}too wide"
CLEAN = ["neg_zh_jddc_train", "neg_en_banking77_train"]
SENTENCES = [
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


def read(path, held_out=False):
    with path.open("rb") as lines:
        return [record for number, record in read_labelled(lines) if not (held_out and number % 2)]


def inside_sentences(records):
    for record, sentence in zip(records, cycle(SENTENCES)):
        shift = sentence.index("{}")
        spans = [Label(span.start + shift, span.end + shift, span.type) for span in record.spans]
        yield Labelled(sentence.format(record.text), spans)


def share(part, whole):
    return f"{part / whole:6.1%} ({part}/{whole})" if whole else "-"


def spills(ruleset, record, data_class):
    """How many right findings also hide a letter or digit of the sentence, which precision doesn't count."""
    labelled = {index for span in record.spans for index in range(span.start, span.end)}
    found = [range(f.start, f.end) for f in ruleset.find(record.text) if f.rule.data_class == data_class]
    return sum(
        any(record.text[index].isalnum() for index in set(indexes) - labelled)
        for indexes in found
        if labelled.intersection(indexes)
    )


def report(ruleset, title, records, data_class, target):
    scorer = Scorer(ruleset, [data_class])
    spilling = 0
    for record in records:
        scorer.add(record)
        spilling += spills(ruleset, record, data_class)
    counts = scorer.by_type[data_class]
    recall = share(counts.found, counts.found + counts.misses)
    precision = share(counts.true_positives, counts.true_positives + counts.false_positives)
    print(f"{title:44}{target:8}{recall:22}{precision:22}{spilling}")


def report_tickets(ruleset, heading, records):
    """A ticket with any Chinese character counts as Chinese."""
    print(f"\n{heading:44}{COLUMNS}")
    for title, data_class, chinese, target in TICKET_TARGETS:
        chosen = [record for record in records if bool(CHINESE.search(record.text)) == chinese]
        report(ruleset, title, chosen, data_class, target)


def report_clean(ruleset, corpora):
    print(f"\n{'Clean support messages with a false':44}{'target':8}{'name or address':22}{'name':22}address")
    scorer = Scorer(ruleset, ["NAME", "ADDRESS"])
    found = {
        name: [{mistake.label.type for mistake in scorer.add(record)} for record in records]
        for name, records in corpora.items()
    }
    found["together"] = [types for messages in found.values() for types in messages]
    for name, messages in found.items():
        either, names, addresses = (
            share(sum(bool(types & wanted) for types in messages), len(messages))
            for wanted in ({"NAME", "ADDRESS"}, {"NAME"}, {"ADDRESS"})
        )
        print(f"{name:44}{'1.5%' if name == 'together' else '':8}{either:22}{names:22}{addresses}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="?", type=Path, help="a folder of labelled JSON Lines files")
    parser.add_argument(
        "--held-out", action="store_true", help="score only the corpora's even-numbered lines"
    )
    arguments = parser.parse_args()

    def corpus(name):
        path = arguments.corpora / f"{name}.jsonl"
        if not path.is_file():
            parser.error(f"{path} is missing")
        return read(path, arguments.held_out)

    ruleset = Ruleset(builtin_rules())
    report_tickets(ruleset, TICKETS.name, read(TICKETS))
    if not arguments.corpora:
        return
    report_tickets(ruleset, "The corpora's tickets", corpus("tickets"))
    print(f"\n{'Other corpora':44}{COLUMNS}")
    for title, name, data_class, target in CORPUS_TARGETS:
        records = inside_sentences(corpus(name)) if name == "zh_address_dev" else corpus(name)
        report(ruleset, title, records, data_class, target)
    report_clean(ruleset, {name: corpus(name) for name in CLEAN})


if __name__ == "__main__":
    main()
