import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from rules.authoring.builtin import install


def line(text, *labels):
    spans = [{"start": text.index(v), "end": text.index(v) + len(v), "type": kind} for v, kind in labels]
    return json.dumps({"text": text, "spans": spans}, ensure_ascii=False)


@pytest.fixture
def evaluate(tmp_path):
    def run(content, *options):
        path, out = tmp_path / "labelled.jsonl", StringIO()
        path.write_text(content, encoding="utf-8", newline="")
        call_command("evaluate", str(path), *options, stdout=out)
        return " ".join(out.getvalue().split())

    return run


LINES = [
    line("电话13800138000，暗号778899", ("13800138000", "PHONE"), ("778899", "PHONE")),
    line("13900139000 a@example.com A-17", ("13900139000", "KEEP"), ("A-17", "KEEP")),
    line("13700137000", ("13700137000", "OTHER")),
]


def test_counts_for_the_labelled_types(evaluate):
    output = evaluate("\n".join(LINES), "--builtin")
    assert "PHONE 50.00% (1/2) 50.00% (1/2)" in output
    assert "untouched 50.00% (1/2)" in output
    assert "EMAIL" not in output
    assert "778899" not in output


def test_mistakes_are_listed_on_request(evaluate):
    output = evaluate("\n".join(LINES), "--builtin", "--misses", "--types", "phone,email")
    assert "line 1: missed PHONE '778899'" in output
    assert "line 2: false hit by email.address: EMAIL 'a@example.com'" in output


def test_a_file_saved_on_windows(evaluate):
    assert evaluate("\ufeff" + "\r\n\r\n".join(LINES), "--builtin") == evaluate("\n".join(LINES), "--builtin")


@pytest.mark.parametrize(
    "bad",
    ["{secret", '{"text": "secret"}', '{"text": "secret", "spans": [{"start": 2, "end": 9, "type": "A"}]}'],
)
def test_a_bad_line_is_numbered_and_not_quoted(evaluate, bad):
    with pytest.raises(CommandError, match="line 3") as caught:
        evaluate(f"{LINES[0]}\n\n{bad}", "--builtin")
    assert "secret" not in str(caught.value)


def test_a_missing_or_empty_file(evaluate, tmp_path):
    with pytest.raises(CommandError, match="empty"):
        evaluate("\n", "--builtin")
    with pytest.raises(CommandError, match="No such file"):
        call_command("evaluate", str(tmp_path / "absent"), "--builtin")


@pytest.mark.django_db
def test_the_live_release_is_the_default(evaluate):
    install()
    assert evaluate(LINES[0]).startswith("Release ")
