"""Measures rules: on their samples, by exact spans, and on labelled text, by what stays visible."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import msgspec

from masking.errors import MaskingError
from masking.matching.findings import Finding
from masking.matching.ruleset import Ruleset
from masking.packs.samples import parse_sample
from masking.placeholders import DATA_CLASS
from masking.rule import CREDENTIAL, RuleSpec
from masking.text.offsets import Span

DONT_CARE = "OTHER"
KEEP = "KEEP"  # Labels text that must stay as it is, such as an order number.
MAX_LINE_BYTES = 4 << 20


class Counts(msgspec.Struct):
    """Precision counts findings and recall counts expected values, since one finding may cover several."""

    true_positives: int = 0  # Findings that were expected.
    false_positives: int = 0
    found: int = 0  # Expected values that were found.
    misses: int = 0

    @property
    def precision(self) -> float | None:
        findings = self.true_positives + self.false_positives
        return self.true_positives / findings if findings else None

    @property
    def recall(self) -> float | None:
        expected = self.found + self.misses
        return self.found / expected if expected else None

    def __add__(self, other: "Counts") -> "Counts":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return Counts(*map(sum, pairs))


class SampleResult(msgspec.Struct, frozen=True):
    """The spans that a rule's sample marks, beside those that were found in it."""

    text: str
    expected: list[Span]
    found: list[Span]

    @property
    def passed(self) -> bool:
        return self.expected == self.found

    @property
    def counts(self) -> Counts:
        right = len(set(self.expected) & set(self.found))
        return Counts(right, len(self.found) - right, right, len(self.expected) - right)


def run_sample(ruleset: Ruleset, rule: RuleSpec, marked: str) -> SampleResult:
    """Runs one sample. Another rule of the same class may claim an expected value in its place."""
    text, expected = parse_sample(marked)
    found = [
        (finding.start, finding.end)
        for finding in ruleset.find(text)
        if finding.rule.id == rule.id
        or (finding.rule.data_class == rule.data_class and (finding.start, finding.end) in expected)
    ]
    return SampleResult(text, expected, found)


def total(results: Iterable[SampleResult]) -> Counts:
    return sum((result.counts for result in results), Counts())


class LabelError(MaskingError):
    """A line of a labelled file can't be read. The message never quotes the line."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line = line


class Label(msgspec.Struct):
    """A span of a labelled text, in characters, with its data class."""

    start: int
    end: int
    type: str

    def __post_init__(self) -> None:
        self.type = unicodedata.normalize("NFKC", self.type).strip().upper()
        if not DATA_CLASS.fullmatch(self.type):
            raise ValueError("A type is a data class code, such as PHONE")


class Labelled(msgspec.Struct, frozen=True):
    """One line of a labelled file."""

    text: str
    spans: list[Label]


def read_labelled(lines: Iterable[bytes]) -> Iterator[tuple[int, Labelled]]:
    """Yields each line's number and record. Blank lines are skipped."""
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_BYTES:
            raise LabelError(number, f"it is longer than {MAX_LINE_BYTES >> 20} MiB.")
        if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        try:
            record = msgspec.json.decode(line, type=Labelled, strict=False)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            problem = error if isinstance(error, msgspec.DecodeError) else "it can't be read"
            shape = '{"text": "…", "spans": [{"start": 0, "end": 1, "type": "PHONE"}]}'
            raise LabelError(number, f"{problem}. Write one {shape} a line, in UTF-8.") from None
        if not all(0 <= label.start < label.end <= len(record.text) for label in record.spans):
            raise LabelError(number, "a span is empty or lies outside the text. Offsets count characters.")
        yield number, record


class Mistake(msgspec.Struct, frozen=True):
    """A label that stayed visible, or a finding that touches no label."""

    missed: bool  # Otherwise, a false hit.
    label: Label
    rule_id: str = ""


class Scorer:
    """Adds up recall and precision over labelled texts.

    A label is found when its letters and digits are all hidden. A finding is right if it touches a label.
    """

    def __init__(self, ruleset: Ruleset, types: Collection[str] = ()) -> None:
        self._ruleset = ruleset
        self._types = types
        self.by_type: defaultdict[str, Counts] = defaultdict(Counts)
        self.texts = 0
        self.refused = 0
        self.kept = 0
        self.damaged = 0

    def add(self, record: Labelled) -> list[Mistake]:
        findings = self._ruleset.find(record.text)
        self.texts += 1
        self.refused += any(finding.rule.data_class == CREDENTIAL for finding in findings)
        return [*self._recall(record, findings), *self._precision(record, findings)]

    def _scored(self, data_class: str) -> bool:
        return data_class not in (DONT_CARE, KEEP) and (not self._types or data_class in self._types)

    def _recall(self, record: Labelled, findings: list[Finding]) -> Iterator[Mistake]:
        visible = list(record.text)
        for finding in findings:
            visible[finding.start : finding.end] = " " * (finding.end - finding.start)
        for label in record.spans:
            if label.type == KEEP:
                intact = "".join(visible[label.start : label.end]) == record.text[label.start : label.end]
                self.kept += intact
                self.damaged += not intact
            elif self._scored(label.type):
                if any(map(str.isalnum, visible[label.start : label.end])):
                    self.by_type[label.type].misses += 1
                    yield Mistake(True, label)
                else:
                    self.by_type[label.type].found += 1

    def _precision(self, record: Labelled, findings: list[Finding]) -> Iterator[Mistake]:
        labelled, ignored = bytearray(len(record.text)), bytearray(len(record.text))
        for label in record.spans:
            if label.type != KEEP:
                marks = ignored if label.type == DONT_CARE else labelled
                marks[label.start : label.end] = b"\1" * (label.end - label.start)
        for finding in findings:
            start, end, rule = finding.start, finding.end, finding.rule
            if not self._scored(rule.data_class):
                continue
            if any(labelled[start:end]):
                self.by_type[rule.data_class].true_positives += 1
            elif not any(ignored[start:end]):
                self.by_type[rule.data_class].false_positives += 1
                yield Mistake(False, Label(start, end, rule.data_class), rule.id)
