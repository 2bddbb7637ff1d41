"""What the address detector costs: python -m tests.benchmarks.addresses

Times are the thread's CPU time, the least of several runs. The text is the tickets of tests/data, shuffled.
"""

import json
import random
import statistics
import sys
import time
import tracemalloc
from pathlib import Path

from masking.detectors.registry import load_detector
from masking.text.view import View

KB = 1024
ROOT = Path(__file__).parents[2]
REPEATED = [
    *("路", "1号", "市区", "杭州市", "文三路88号", "1栋", "花园", "村1", "路(", "路 ", "建设路", "1-"),
    *(
        "1 ",
        "a",
        "1 St ",
        "12 Main Street, ",
        "Flat 1, ",
        "1 Rue ",
        "London 1 ",
        "1 A B Way ",
        "A1 1AA ",
        "1 st\n",
        "1 Oak St; ",
        "Co. Cork, ",
        "Aa 1, 1, 1, 1000 ",
    ),
]


def cpu_ms(find, text, runs):
    def once():
        start = time.thread_time()
        find(text, 0.5)
        return time.thread_time() - start

    return min(once() for _ in range(runs)) * 1000


def tickets(size, seed):
    files = sorted((ROOT / "tests" / "data").glob("tickets_*.jsonl"))
    texts = [json.loads(line)["text"] for path in files for line in path.read_text("utf-8").splitlines()]
    chosen = "\n".join(random.Random(seed).choices(texts, k=size // 30))
    return View([[chosen.encode()[:size].decode(errors="ignore")]]).text


def longest_hold_ms(find, text):
    """The most CPU time between two calls or returns. The GIL can be handed over at least that often."""
    longest, last = 0, time.thread_time()

    def tick(*_):
        nonlocal longest, last
        now = time.thread_time()
        longest, last = max(longest, now - last), now

    sys.setprofile(tick)
    find(text, 0.5)
    sys.setprofile(None)
    return longest * 1000


def main():
    tracemalloc.start()
    find = load_detector("addresses")
    python_mb = tracemalloc.get_traced_memory()[0] / KB / KB
    tracemalloc.stop()
    files = sum(path.stat().st_size for path in (ROOT / "masking" / "addresses").glob("*.*"))
    print(f"files {files / KB / KB:.2f} MB, Python objects {python_mb:.1f} MB")

    for size, texts in ((KB, 100), (32 * KB, 10), (KB * KB, 1)):
        samples = [tickets(size, seed) for seed in range(texts)]
        ms = statistics.median(cpu_ms(find, text, 3 if texts == 1 else 30) for text in samples)
        count = statistics.median(len(find(text, 0.5)) for text in samples)
        print(f"{size // KB:5} KB, {count:5.0f} addresses: {ms:8.3f} ms, {ms * KB / size:.3f} ms a KB")

    print("repeated text: 128 KB, 1 MiB, longest hold of the GIL")
    for unit in REPEATED:
        small, large = (unit * (size // len(unit.encode())) for size in (128 * KB, KB * KB))
        times = cpu_ms(find, small, 1), cpu_ms(find, large, 1), longest_hold_ms(find, large)
        print("{:8.1f} ms {:8.1f} ms {:6.1f} ms".format(*times), repr(unit))


if __name__ == "__main__":
    main()
