"""Accuracy of the pattern rules: identifiers, links, access codes and refusals.

    python -m tests.benchmarks.identifiers labelled PART [--show]
    python -m tests.benchmarks.identifiers pastes FOLDER GLOB [--show CLASS ...]
    python -m tests.benchmarks.identifiers recall {handles,births,births-zh} FILE ... [--show]

`labelled` scores one part of tests/data/unseen. `pastes` cuts other people's files into pieces of 1 KB, and
counts those in which each class is found. `recall` labels values in public text by a simple pattern, and
counts those that are hidden. docs/detection.md names the files.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from masking.evaluate import Counts, Label, Labelled, Scorer
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import CREDENTIAL
from tests.data.unseen import load

PARTS_WITH_CREDENTIALS = ("first", "second", "third", "fourth")
PASTE_BYTES = 1024
PASTES_PER_FILE = 100  # So that a few huge files don't decide the result.
# The group of each pattern is the value: an @handle, or the year in which a sentence says somebody was born.
LABELS = {
    "handles": r"(?<!\w)@(\w{2,})",
    "births": r"\b[Bb]orn\b[^.;)]{0,50}?\b((?:1[89]|20)\d\d)\b",
    "births-zh": r"(\d{4})年[\d月日]*(?:出生|生[于於，])|生[于於](\d{4})年",
}
RULES = [rule for rule in builtin_rules() if rule.pattern]
CLASSES = sorted({rule.data_class for rule in RULES} - {"NAME", "ADDRESS"})


def share(part, whole):
    return f"{part / whole:7.2%} ({part}/{whole})" if whole else "-"


def show(verdict, text, start, end):
    passage = f"{text[max(start - 90, 0) : start]}⟦{text[start:end][:160]}⟧{text[end : end + 30]}"
    print(f"  {verdict}: {passage!r}")


def print_counts(title, counts):
    recall = share(counts.found, counts.found + counts.misses)
    precision = share(counts.true_positives, counts.true_positives + counts.false_positives)
    print(f"{title:16}{recall:24}{precision}")


def score_labelled(ruleset, name, shows_mistakes):
    scorer = Scorer(ruleset, CLASSES)
    for text, spans in load(name):
        for mistake in scorer.add(Labelled(text, [Label(*span) for span in spans])):
            if shows_mistakes:
                label = mistake.label
                show(mistake.rule_id or f"missed {label.type}", text, label.start, label.end)
        for finding in ruleset.find(text) if shows_mistakes else ():
            if finding.rule.data_class == CREDENTIAL:
                show(f"refused by {finding.rule.id}", text, finding.start, finding.end)
    print(f"\n{name:16}{'recall':24}precision")
    counts = {name: counts for name, counts in sorted(scorer.by_type.items()) if name != CREDENTIAL}
    for title, row in (*counts.items(), ("together", sum(counts.values(), Counts()))):
        print_counts(title, row)
    print(f"{'kept readable':16}{share(scorer.kept, scorer.kept + scorer.damaged)}")
    print(f"{'refused':16}{share(scorer.refused, scorer.texts)}")


def count_refusals(ruleset, name, shows_mistakes):
    tickets, refused, masked = load(name), 0, 0
    for text, spans in tickets:
        findings, (start, end, _) = ruleset.find(text), spans[0]
        if any(finding.rule.data_class == CREDENTIAL for finding in findings):
            refused += 1
            continue
        masked += any(finding.start <= start and end <= finding.end for finding in findings)
        if shows_mistakes:
            show("not refused", text, start, end)
    print(f"\n{name}\n{'refused':16}{share(refused, len(tickets))}")
    print(f"{'masked instead':16}{share(masked, len(tickets))}")


def labelled(options):
    ruleset = Ruleset(builtin_rules())
    score_labelled(ruleset, f"mail_{options.part}", options.show)
    score_labelled(ruleset, f"tickets_{options.part}", options.show)
    if options.part in PARTS_WITH_CREDENTIALS:
        count_refusals(ruleset, f"credentials_{options.part}", options.show)


def cut(path):
    """Whole lines, about a kilobyte at a time."""
    paste = b""
    for line in path.read_bytes().splitlines(keepends=True):
        paste += line[:PASTE_BYTES]
        if len(paste) >= PASTE_BYTES:
            yield paste.decode(errors="ignore")
            paste = b""


def pastes(options):
    ruleset, found, total = Ruleset(RULES), Counter(), 0
    for path in sorted(path for path in options.folder.glob(options.glob) if path.is_file()):
        texts = list(cut(path))
        for text in texts[:: len(texts) // PASTES_PER_FILE + 1]:
            total += 1
            findings = {finding.rule.data_class: finding for finding in ruleset.find(text)}
            found.update(findings.keys())
            for data_class in findings.keys() & options.show:
                finding = findings[data_class]
                show(finding.rule.id, text, finding.start, finding.end)
    for data_class in CLASSES:
        print(f"{data_class:16}{share(found[data_class], total)}")


def passages(path):
    """The lines of a file, the strings of a JSON file, or the sentences of a CoNLL file."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".json":
        values = []
        json.loads(text, object_hook=lambda fields: values.extend(fields.values()))
        return [value for value in values if isinstance(value, str)]
    if path.suffix == ".conll":
        text = re.sub(
            r"(?m)^@\tB-\w+\n", "@", text
        )  # The Broad Twitter Corpus splits a handle from its sign.
        blocks = re.split(r"\n\s*\n", text)
        return [" ".join(line.split("\t")[0] for line in block.splitlines()) for block in blocks]
    return text.splitlines()


def recall(options):
    ruleset, hidden, total = Ruleset(RULES), 0, 0
    for text in {passage for path in options.files for passage in passages(path)}:
        labels = [match.span(match.lastindex) for match in re.finditer(LABELS[options.kind], text)]
        findings = ruleset.find(text) if labels else []
        for start, end in labels:
            is_hidden = any(finding.start <= start and end <= finding.end for finding in findings)
            hidden, total = hidden + is_hidden, total + 1
            if options.show and not is_hidden:
                show("missed", text, start, end)
    print(f"{options.kind:16}{share(hidden, total)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("labelled")
    command.add_argument("part", choices=[*PARTS_WITH_CREDENTIALS, "fifth", "sixth", "seventh"])
    command.add_argument("--show", action="store_true", help="print each mistake")
    command.set_defaults(run=labelled)
    command = commands.add_parser("pastes")
    command.add_argument("folder", type=Path)
    command.add_argument("glob", help="such as '**/*.py'")
    command.add_argument(
        "--show", nargs="+", default=[], choices=CLASSES, help="print what these classes find"
    )
    command.set_defaults(run=pastes)
    command = commands.add_parser("recall")
    command.add_argument("kind", choices=LABELS)
    command.add_argument("files", nargs="+", type=Path)
    command.add_argument("--show", action="store_true", help="print each miss")
    command.set_defaults(run=recall)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
