"""The parts of the training that need neither its packages nor its clones."""

import subprocess
from pathlib import Path

import pytest

from masking.detectors.names.model import MODEL_PATH
from masking.detectors.names.training.marks import NAME, UNSURE, Stretch, mark, unmark
from masking.detectors.names.training.real import clones
from masking.detectors.names.training.real.clones import REPOSITORIES, Clones, MissingCloneError
from masking.detectors.names.training.real.labelled import conll
from masking.detectors.names.training.real.notebook import Notebook
from masking.detectors.names.training.real.opinions import believed


def test_marks_survive_a_round_trip_and_never_overlap():
    stretches = [Stretch(0, 3, NAME), Stretch(2, 7, UNSURE)]
    assert mark("Ann Lee ⟦x⟧", stretches) == "⟦Ann⟧⟪ Lee⟫ [x]"
    assert unmark("⟦Ann⟧⟪ Lee⟫ [x]") == ("Ann Lee [x]", [Stretch(0, 3, NAME), Stretch(3, 7, UNSURE)])


def test_tagged_words_become_a_sentence_as_it_was_typed():
    rows = "Ann B-PER\nLee I-PER\n's O\nfriend O\n, O\n@ B-PER\nbob B-PER\n\nLeeds B-LOC\n! O\n"
    assert list(conll(rows)) == ["⟦Ann Lee⟧'s friend, ⟪@bob⟫", "Leeds!"]


def test_a_teacher_is_believed_only_where_it_is_sure_and_a_title_stays_outside():
    text = "王先生问李明"
    opinions = [(0, 1, 0.99), (1, 2, 0.99), (2, 3, 0.99), (4, 5, 0.6), (5, 6, 0.4)]
    assert mark(text, believed(text, opinions, certainty=0.9)) == "⟦王⟧先生问⟪李明⟫"


def test_a_teacher_is_asked_about_each_text_once(tmp_path):
    asked = []

    def lengths(texts):
        asked.extend(texts)
        return [len(text) for text in texts]

    Notebook(tmp_path).ask(lengths, ["王", "ab", "王"])
    assert Notebook(tmp_path).ask(lengths, ["ab", "c\u2028d"]) == {"ab": 2, "c\u2028d": 3}
    assert asked == ["王", "ab", "c\u2028d"]


def test_a_clone_is_read_at_its_pinned_commit(tmp_path, monkeypatch):
    folder = tmp_path / "owner" / "name"
    (folder / "docs").mkdir(parents=True)

    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True).strip()

    git("init", "-q")
    for version in ("pinned", "later"):
        (folder / "docs" / "手册.md").write_text(version)
        git("add", ".")
        git("commit", "-q", "-m", version)
    monkeypatch.setattr(clones, "REPOSITORIES", {"owner/name": git("rev-parse", "HEAD~")})
    assert list(Clones(tmp_path).texts("owner/name", "*.md")) == ["pinned"]


def test_a_missing_clone_is_named_with_the_command_that_gets_it(tmp_path):
    with pytest.raises(MissingCloneError, match=r"git clone --bare https://github\.com/ymcui/cmrc2018"):
        list(Clones(tmp_path).texts("ymcui/cmrc2018", "*"))


def test_every_repository_is_credited():
    pages = [MODEL_PATH.with_name("NOTICE"), Path(__file__).parents[4] / "docs" / "accuracy.md"]
    credits = "".join(page.read_text("utf-8") for page in pages)
    assert [name for name in REPOSITORIES if name not in credits] == []
