import pytest

from masking.detectors.addresses import notation
from masking.detectors.addresses.notation import CHINESE, LATIN, AddressGrammar

TOY = """
tag NUMBER  # 12
tag WORD
tag ROAD
name = [WORD ROAD]
street (5 points) =
    NUMBER name{1,2}  # Comments and blanks mean nothing.
    ROAD
no_name = [^name]
has_number (1 point) = NUMBER
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "toy.grammar").write_text(TOY)
    monkeypatch.setattr(notation, "FOLDER", tmp_path)
    return AddressGrammar("toy")


def test_a_production_is_built_from_the_names_above_it(toy):
    street = toy.compile("street")
    assert street.fullmatch(toy.tags("NUMBER WORD ROAD ROAD"))
    assert not street.fullmatch(toy.tags("NUMBER ROAD"))
    assert toy.compile("no_name").findall(toy.tags("WORD NUMBER ROAD")) == [toy.tags("NUMBER")]


def test_each_kind_of_evidence_counts_once(toy):
    two_streets = toy.tags("NUMBER WORD ROAD NUMBER WORD ROAD")
    assert not toy.missing_points(0.6, two_streets)
    assert toy.missing_points(0.7, two_streets) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("script", [CHINESE, LATIN], ids=["chinese", "latin"])
def test_every_word_list_is_named_after_one_tag(script):
    assert all(len(script.tags(name)) == 1 for name in set(script.words().values()))
