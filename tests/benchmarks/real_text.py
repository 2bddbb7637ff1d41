"""How many names and addresses the built-in rules find, and how many they imagine.

python -m tests.benchmarks.real_text [CLONES]

CLONES is a folder of public repositories, as docs/accuracy.md explains. Without it, only the support
tickets in this repository are scored.
"""

import argparse
import re
from pathlib import Path

from masking.detectors.names.training.real.clones import Clones, MissingCloneError
from masking.evaluate import Label, Labelled, Scorer, read_labelled
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from tests.benchmarks.real_text_sets import clean_sets, labelled_sets
from tests.data import unseen

TICKETS = Path(__file__).parents[1] / "data" / "tickets_test.jsonl"
FALSE_CLASSES = ("NAME", "ADDRESS", "PHONE", "BANK_CARD")
TITLE = re.compile(
    r"^(?:Mrs?|Ms|Miss|Mx|Dr|Prof)\.? |(?:先生|女士|小姐|经理|老师|师傅|医生|工|总)$", re.IGNORECASE
)


def without_title(text, start, end, data_class):
    """The unseen sets label "Mr" and 先生 with the name, and the gateway leaves them visible on purpose."""
    if data_class == "NAME" and (title := TITLE.search(text[start:end])):
        start, end = (start, start + title.start()) if title.start() else (start + title.end(), end)
    return Label(start, end, data_class)


def share(part, whole):
    return f"{part / whole:6.1%} ({part}/{whole})" if whole else "-"


def support_sets():
    with TICKETS.open("rb") as lines:
        sets = {"Tickets with look-alikes": [record for _, record in read_labelled(lines)]}
    for title, name in (("Everyday tickets", "tickets_second"), ("Helpdesk mail", "mail_second")):
        sets[title] = [
            Labelled(text, [without_title(text, *span) for span in spans])
            for text, spans in unseen.load(name)
        ]
    return sets


def report_labelled(ruleset, title, data_class, records):
    scorer = Scorer(ruleset, [data_class])
    for record in records:
        scorer.add(record)
    counts = scorer.by_type[data_class]
    recall = share(counts.found, counts.found + counts.misses)
    precision = share(counts.true_positives, counts.true_positives + counts.false_positives)
    print(f"{title:34}{data_class:9}{recall:22}{precision}")


def report_clean(ruleset, title, texts):
    found = [{finding.rule.data_class for finding in ruleset.find(text)} for text in texts]
    columns = [FALSE_CLASSES, *([name] for name in FALSE_CLASSES)]
    counts = [sum(not classes.isdisjoint(column) for classes in found) for column in columns]
    print(f"{title:34}{share(counts[0], len(texts)):22}" + "".join(f"{count:<10}" for count in counts[1:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="?", type=Path, help="the folder that holds each as OWNER/NAME")
    folder = parser.parse_args().clones

    ruleset = Ruleset(builtin_rules())
    print(f"{'Labelled text':34}{'class':9}{'recall':22}precision")
    for title, records in support_sets().items():
        for data_class in ("NAME", "ADDRESS"):
            report_labelled(ruleset, title, data_class, records)
    if not folder:
        return
    try:
        for title, (data_class, records) in labelled_sets(Clones(folder)).items():
            report_labelled(ruleset, title, data_class, records)
        print(
            f"\n{'Clean text with a finding':34}{'any':22}" + "".join(f"{name:10}" for name in FALSE_CLASSES)
        )
        for title, texts in clean_sets(Clones(folder)).items():
            report_clean(ruleset, title, texts)
    except MissingCloneError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
