"""How many credentials and clean messages the built-in rules refuse, beside detect-secrets.

python -m tests.benchmarks.credentials [CORPORA] [--detect-secrets PROGRAM]

CORPORA is a folder of JSON Lines files that hold no credential, in the format of `manage.py evaluate`.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from masking.evaluate import read_labelled
from tests.masking.detectors.credentials.messages import is_masked, read_cases, refusing_rule


def flagged_by_detect_secrets(program, requests):
    with tempfile.TemporaryDirectory() as folder:
        for number, texts in enumerate(requests):
            Path(folder, f"{number}.txt").write_text("\n".join(texts) + "\n")
        # Without --no-verify it would send what it finds to the providers.
        command = [program, "-c", "1", "scan", "--all-files", "--no-verify"]
        scan = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return len(json.loads(scan.stdout)["results"])


def groups(corpora):
    for name in ("test", "dev"):
        cases = read_cases(name)
        yield f"{name}: credentials", [case.texts for case in cases if case.credential]
        yield f"{name}: look-alikes", [case.texts for case in cases if not case.credential]
    for path in sorted(corpora.glob("*.jsonl")) if corpora else ():
        with path.open("rb") as lines:
            yield path.stem, [[record.text] for _, record in read_labelled(lines)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="?", type=Path)
    parser.add_argument("--detect-secrets", metavar="PROGRAM", type=Path)
    options = parser.parse_args()
    print(f"{'':28}{'messages':>10}{'refused':>10}{'masked':>10}{'detect-secrets':>16}")
    for name, requests in groups(options.corpora):
        refused = sum(bool(refusing_rule(*texts)) for texts in requests)
        masked = sum(is_masked(*texts) for texts in requests)
        program = options.detect_secrets
        theirs = flagged_by_detect_secrets(program.absolute(), requests) if program else "-"
        print(f"{name:28}{len(requests):10}{refused:10}{masked:10}{theirs:>16}", flush=True)


if __name__ == "__main__":
    main()
