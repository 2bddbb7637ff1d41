import numpy as np
import pytest

from masking.names.model import MODEL_PATH, Model
from masking.names.table import Table

MODEL = Model.load()


def words(text):
    tokens = MODEL.lexicon.alphabet.cut(text)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def hashes(text):
    return MODEL.lexicon.alphabet.cut(text).hashes[0].tolist()


def test_tokens_are_words_numbers_and_single_signs():
    assert words("找O'Neil138  号😀\nZoë") == ["找", "O", "'", "Neil", "138", "号", "😀", "\n", "Zoë"]


def test_a_word_hashes_alike_in_any_place_case_and_script():
    assert hashes("   JOSÉ 陳 123") == hashes("jose陈987")
    assert len(set(hashes("amy may yam"))) == 3


def test_a_table_returns_its_values_and_a_default_for_other_keys():
    keys = np.random.default_rng(1).integers(2**64, size=4000, dtype=np.uint64)
    values = np.arange(1, 2001, dtype=np.uint16)
    table = Table.build(keys[:2000], values, unknown=0)
    assert (table.get(keys[:2000]) != values).sum() <= 1  # Slot 0 is given up for the default.
    assert not table.get(keys[2000:]).any()


def test_a_model_file_that_holds_a_pickle_is_refused(tmp_path):
    np.savez(tmp_path / "model.npz", kinds=np.array([print], object))
    with pytest.raises(ValueError, match="allow_pickle"):
        Model.load(tmp_path / "model.npz")


def test_the_tagger_fits_its_share_of_the_package():
    files = [path for path in MODEL_PATH.parent.rglob("*.*") if path.suffix != ".pyc"]
    assert sum(path.stat().st_size for path in files) < 4_300_000
