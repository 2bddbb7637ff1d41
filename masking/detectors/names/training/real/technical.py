"""Source code, logs and manuals, cut into pastes. They hold next to no names."""

import re
from collections.abc import Iterable, Iterator
from random import Random

from masking.detectors.names.training.real.clones import Clones

PASTE_BYTES = 1024
CODE = [
    f"*.{end}"
    for end in [
        "c",
        "cc",
        "cpp",
        "h",
        "go",
        "java",
        "js",
        "ts",
        "tsx",
        "vue",
        "py",
        "rs",
        "lua",
        "sh",
        "sql",
        "xml",
        "yaml",
        "yml",
        "json",
        "less",
        "conf",
    ]
]
_HAN = re.compile("[一-鿿]")
_PROJECTS = ("apache/apisix", "apache/brpc", "apache/dolphinscheduler", "apache/seatunnel", "tstack/lnav")
_MANUALS = {
    "apache/apisix": "docs/zh/*.md",
    "apache/brpc": "docs/cn/*.md",
    "apache/dolphinscheduler": "docs/docs/zh/*.md",
    "apache/echarts-doc": "zh/*.md",
    "apache/seatunnel": "docs/zh/*.md",
    "Snailclimb/JavaGuide": "docs/*.md",
    "d2l-ai/d2l-zh": "chapter_*.md",
    "Tencent/tdesign-common": "docs/*.md",
}


def pastes(texts: Iterable[str], most: int, most_a_file: int = 3) -> list[str]:
    """A fixed sample of runs of whole lines, each about PASTE_BYTES long."""
    random, found = Random(0), []
    for text in texts:
        own, paste, size = [], "", 0
        for line in text[:200_000].splitlines(keepends=True):
            paste, size = paste + line[:400], size + len(line[:400].encode())
            if size >= PASTE_BYTES:
                own.append(paste)
                paste, size = "", 0
        found += random.sample(own, min(len(own), most_a_file)) or [paste]
    readable = [
        paste for paste in dict.fromkeys(found) if len(paste) > 80 and not re.search("[\0\ufffd]", paste)
    ]
    return random.sample(readable, min(len(readable), most))


def in_chinese(found: Iterable[str]) -> list[str]:
    return [paste for paste in found if len(_HAN.findall(paste)) > 40]


def code_by_project(clones: Clones) -> Iterator[list[str]]:
    yield pastes(clones.texts("github-linguist/linguist", "samples/*"), 5000)
    yield pastes(clones.texts("RedHatInsights/insights-core", "insights/*.py"), 2000)
    for project in _PROJECTS:
        yield pastes(clones.texts(project, *CODE), 600)


def logs(clones: Clones) -> Iterator[str]:
    yield from pastes(clones.texts("crowdsecurity/hub", "*.log"), 900)
    yield from pastes(clones.texts("tstack/lnav", "test/logfile_*"), 400, 8)
    # These tests quote what Linux commands and services print.
    tests = clones.texts("RedHatInsights/insights-core", "insights/tests/parsers/*.py")
    yield from pastes(("\n".join(re.findall(r'(?s)"""\n(.*?)"""', text)) for text in tests), 1500, 4)


def english_manuals(clones: Clones) -> Iterator[str]:
    for project in _PROJECTS:
        yield from pastes(clones.texts(project, "docs/*en/*.md", "docs/*.rst"), 250)


def chinese_abstracts(clones: Clones) -> Iterator[str]:
    """Papers on engineering, medicine and farming use words that no dictionary of ours lists."""
    for text in clones.texts("ydli-ai/CSL", "benchmark/kg/*.tsv", "benchmark/ts/*.tsv"):
        yield from (line.split("\t")[1] for line in text.split("\n") if "\t" in line)


def chinese_manuals(clones: Clones) -> Iterator[str]:
    for project, pattern in _MANUALS.items():
        most = 3000 if project == "Snailclimb/JavaGuide" else 900
        yield from in_chinese(pastes(clones.texts(project, pattern), most, 12))
