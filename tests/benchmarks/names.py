"""What the name tagger costs: python -m tests.benchmarks.names"""

import json
import random
import time
import timeit
import tracemalloc
from itertools import cycle
from pathlib import Path

from gateway_project.rehearsal.loadtest.tickets import ticket as load_test_ticket
from masking.detectors.names import find_names
from masking.detectors.names.model import MODEL_PATH, Model

TICKETS = Path(__file__).parents[1] / "data" / "tickets_dev.jsonl"
THRESHOLD = 0.5


def filled(pieces, kilobytes):
    size = kilobytes * 1024
    once = "\n".join(pieces).encode() + b"\n"
    return (once * (size // len(once) + 1))[:size].decode(errors="ignore")


def best_ms(action, calls):
    return min(timeit.repeat(action, timer=time.process_time, repeat=7, number=calls)) / calls * 1000


def peak_mb(action):
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main():
    tickets = [json.loads(line)["text"] for line in TICKETS.read_text("utf-8").splitlines()]
    english = [ticket for ticket in tickets if ticket.isascii()]
    chinese = [ticket for ticket in tickets if not ticket.isascii()]
    texts = {
        "load test tickets": [load_test_ticket(random.Random(1), 2**20)],
        "mixed tickets": [ticket for pair in zip(cycle(english), chinese) for ticket in pair],
        "Chinese tickets": chinese,
        "English tickets": english,
        "nothing but names": ["王伟、李娜、John Smith、"],
        "a token a byte": ["a1,b2;c3!"],
    }
    print(f"model: {MODEL_PATH.stat().st_size / 1e6:.2f} MB, loads in {best_ms(Model.load, 1):.0f} ms of CPU")
    print(f"memory: {peak_mb(Model.load):.0f} MB to load")
    print(f"{'ms of CPU a KB':20}{'1 KB':>8}{'32 KB':>8}{'1 MiB':>8}{'MB at 1 MiB':>14}")
    for title, pieces in texts.items():
        row = f"{title:20}"
        for kilobytes, calls in ((1, 100), (32, 5), (1024, 1)):
            text = filled(pieces, kilobytes)
            row += f"{best_ms(lambda text=text: find_names(text, THRESHOLD), calls) / kilobytes:8.3f}"
        print(f"{row}{peak_mb(lambda text=text: find_names(text, THRESHOLD)):14.1f}")


if __name__ == "__main__":
    main()
