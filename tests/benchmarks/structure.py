"""Measures the reading of formats: python -m tests.benchmarks.structure [leaks|scale|plain]...

`leaks` counts the labelled values that plain text hides and a format lets through. Times are CPU time.
"""

import json
import random
import sys
import time
import tracemalloc

from masking.errors import Blocked
from masking.mask import mask
from masking.text.document import Document
from tests.data.unseen import load
from tests.masking import wrappers
from tests.masking.engine import all_rules

MIB = 1 << 20
rng = random.Random(1)


def leaks(name="tickets_second"):
    labelled = [(text, wrappers.hidden_values(text, spans)) for text, spans in load(name)]
    tickets = [(text, values) for text, values in labelled if values]
    print(f"{sum(len(values) for _, values in tickets)} values in {len(tickets)} tickets")
    for title, wrapper in wrappers.WRAPPERS.items():
        leaked = refused = 0
        for text, values in tickets:
            try:
                leaked += len(wrappers.leaks(wrapper, text, values))
            except Blocked:
                refused += 1
        print(f"{title:<26}{leaked:4} leaked {refused:3} refused")


def seconds(function, *arguments):
    started = time.thread_time()
    function(*arguments)
    return time.thread_time() - started


def prose(size):
    tickets = [text for text, _ in load("tickets_first") if not all_rules().find_credentials(text)]
    return "\n\n".join(rng.choices(tickets, k=size // 50)).encode()[:size].decode(errors="ignore")


def export(rows):
    def row(number):
        surname = "".join(rng.choices("aeioulmnrst", k=7)).title()
        phone, ssn = rng.randrange(10**8), rng.randrange(10**8, 10**9)
        return (
            f"{number},Olga,{surname},{surname}@example.com,138{phone:08},{ssn},ORD-{number},was late again"
        )

    return "\n".join(["id,first_name,last_name,email,phone,ssn,Order ID,note", *map(row, range(rows))])


def scale():
    """Each input at a quarter of its size and whole, where it is about 1 MiB."""
    formats = wrappers.WRAPPERS
    inputs = {
        "export of 10,000 rows": lambda share: export(int(10_000 * share)),
        "the export in JSON": lambda share: json.dumps({"csv": export(int(10_000 * share))}),
        "JSON in JSON in HTML": lambda share: formats["json in json in html"].wrap(
            prose(int(MIB * 0.65 * share))
        ),
        "HTML in mail": lambda share: formats["html in mail"].wrap(prose(int(MIB * 0.22 * share))),
        "mail in mail": lambda share: formats["mail in mail"].wrap(prose(int(MIB * 0.42 * share))),
    }
    for title, make in inputs.items():
        figures = []
        for text in make(0.25), make(1):
            taken = seconds(mask, all_rules(), [[text]])
            tracemalloc.start()
            mask(all_rules(), [[text]])
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            figures.append(
                f"{len(text.encode()) / 1024:5.0f} KiB {taken * 1000:5.0f} ms {peak / MIB:3.0f} MiB"
            )
        print(f"{title:<24}", *figures, sep="   ")


def plain():
    """What looking for formats, keys and tables costs on text that has next to none."""
    ruleset = all_rules()
    for size, count in (1024, 200), (32 * 1024, 10):
        whole = structure = 0
        text = prose(size * count)
        step = len(text) // count
        for piece in (text[start : start + step] for start in range(0, step * count, step)):
            view = ruleset.view([[piece]])
            steps = (Document, [piece]), (ruleset._field_reader.read, view.data, view.literal_signs)
            structure += sum(min(seconds(*each) for _ in range(3)) for each in steps)
            whole += min(seconds(ruleset.find, piece) for _ in range(3))
        extra = structure / (whole - structure)
        print(f"{size // 1024} KB: {structure / count * 1000:.3f} ms, {extra:.1%} extra")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (leaks, scale, plain)}
    for name in sys.argv[1:] or parts:
        parts[name]()
