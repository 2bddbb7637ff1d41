"""Times detection and masking: python -m tests.benchmarks.detection [typical|engine|scale|repeated]...

Every call gets a text of its own, because RE2 builds its automata as it goes and a repeated text flatters it.
Times are CPU time of one thread. `stall` is the longest that another thread had to wait for the GIL.
"""

import random
import statistics
import string
import sys
import threading
import time
import tracemalloc
from contextlib import suppress
from unittest.mock import patch

from msgspec.structs import replace

from gateway_project.rehearsal.loadtest.tickets import ticket
from masking.detectors.registry import load_detector
from masking.errors import Blocked
from masking.mask import mask
from masking.matching.known import MAX_KNOWN_VALUES, KnownValue
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import RuleSpec

MIB = 1 << 20
REPEATED = (
    "a@", "1 ", "%4", "1", "a", "a.", "1.", "1:", "1-", "+1 ", "%40", "\\n", "&amp;", "\u200b", "一",
    "一二三 ", "one ", "4111 ", "138 ", "0571 ", "DE89", "京A", "a at ", "电话1234567 ",
    "13800138000 ", "password=", "_2026",
)  # fmt: skip

rng = random.Random(1)
patterns = [rule for rule in builtin_rules() if not rule.detector]


def seconds(ruleset, messages, known=()):
    started = time.thread_time()
    with suppress(Blocked):
        mask(ruleset, messages, known_values=known)
    return time.thread_time() - started


def summarise(name, times):
    """The first half of the requests warms the automata."""
    times = times[len(times) // 2 :]
    print(f"{name:<44}median {statistics.median(times) * 1000:8.3f} ms   max {max(times) * 1000:8.3f} ms")


def report(name, ruleset, requests, known=()):
    summarise(name, [seconds(ruleset, messages, known) for messages in requests])


def tickets(size, count):
    return [[[ticket(rng, size)]] for _ in range(count)]


def typical():
    for name, rules in (("patterns", patterns), ("with names and addresses", builtin_rules())):
        ruleset = Ruleset(rules)
        report(f"1 KB, {name}", ruleset, tickets(1024, 2000))
        report(f"32 KB, {name}", ruleset, tickets(32 * 1024, 100))
        report(f"1 MiB, {name}", ruleset, tickets(MIB, 4))


def engine():
    """With every rule on, the time outside the name and address detectors."""
    spent = []

    def timed_detector(name):
        detect = load_detector(name)

        def timed(text, threshold):
            started = time.thread_time()
            spans = detect(text, threshold)
            spent.append(time.thread_time() - started)
            return spans

        return timed

    with patch("masking.matching.matchers.load_detector", timed_detector):
        # Under a version of its own, a rule is compiled anew.
        ruleset = Ruleset(replace(rule, version=0) for rule in builtin_rules())
    for kilobytes, count in ((1, 2000), (32, 100)):
        times = []
        for messages in tickets(kilobytes * 1024, count):
            spent.clear()
            times.append(seconds(ruleset, messages) - sum(spent))
        summarise(f"{kilobytes} KB, outside the detectors", times)


def word(length):
    return "".join(rng.choices(string.ascii_uppercase, k=length))


def term():
    return word(10) if rng.random() < 0.5 else "".join(chr(rng.randint(0x4E00, 0x9FA5)) for _ in range(4))


def scale():
    ruleset = Ruleset(patterns)
    report("1,000 tiny messages", ruleset, [[[f"好的 ok {n}"] for n in range(1000)]] * 20)
    known = [KnownValue("NAME", word(12)) for _ in range(MAX_KNOWN_VALUES)]
    report("1 KB, 3 known values", ruleset, tickets(1024, 400), known[:3])
    report(f"1 KB, {len(known)} known values", ruleset, tickets(1024, 100), known)
    many = [
        RuleSpec(id=f"r{n}", data_class="MEMBER", pattern=rf"{word(3)}-?\d{{{6 + n % 7}}}")
        for n in range(1000)
    ]
    terms = RuleSpec(id="terms", data_class="PROJECT_NAME", terms=tuple(term() for _ in range(100_000)))
    for name, extra in (("1,000 more rules", many), ("100,000 terms", [terms])):
        started = time.thread_time()
        stall, ruleset = watched(Ruleset, patterns + extra)
        print(f"{name}: compiled in {time.thread_time() - started:.2f} s, stall {stall * 1000:.0f} ms")
        report(f"1 KB, {name}", ruleset, tickets(1024, 1000))
        report(f"32 KB, {name}", ruleset, tickets(32 * 1024, 60))


def watched(function, *args):
    """The most CPU time that the call used between two turns of another thread, and its result."""
    clock, done, stalls = time.pthread_getcpuclockid(threading.get_ident()), threading.Event(), [0.0]

    def watch():
        last = time.clock_gettime(clock)
        while not done.wait(0.001):
            now = time.clock_gettime(clock)
            stalls.append(now - last)
            last = now

    watcher = threading.Thread(target=watch)
    watcher.start()
    result = function(*args)
    done.set()
    watcher.join()
    return max(stalls), result


def repeated():
    ruleset = Ruleset(patterns)
    texts = {repr(unit): unit * (MIB // len(unit.encode())) for unit in REPEATED}
    texts["distinct phones"] = " ".join(str(13800000000 + n * 977) for n in range(MIB // 12))
    texts["distinct addresses"] = " ".join(f"{word(6)}@b.cn" for _ in range(MIB // 12))
    texts["tickets"] = ticket(rng, MIB)
    for name, text in texts.items():
        quarter = [[text[: len(text) // 4]]]
        small = seconds(ruleset, quarter)
        stall, large = watched(seconds, ruleset, [[text]])
        tracemalloc.start()
        seconds(ruleset, quarter)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{name:<22}256 KiB {small * 1000:6.0f} ms, {peak / MIB:3.0f} MiB peak   "
            f"1 MiB {large * 1000:6.0f} ms, stall {stall * 1000:3.0f} ms"
        )


if __name__ == "__main__":
    sys.setswitchinterval(0.0005)
    parts = {part.__name__: part for part in (typical, engine, scale, repeated)}
    for name in sys.argv[1:] or parts:
        parts[name]()
