import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from masking.detectors.names.features import affixes, styles
from masking.detectors.names.model import MODEL_PATH, SURELY, Model
from masking.detectors.names.table import Table

MODEL = Model.load()
TICKETS = Path(__file__).parents[3] / "data" / "tickets_dev.jsonl"


@pytest.fixture(scope="module")
def pages():
    text = "\n".join(json.loads(line)["text"] for line in TICKETS.read_text("utf-8").splitlines())
    return [MODEL.lexicon.alphabet.cut(text[at : at + 3000]) for at in range(0, len(text), 3000)]


def words(text):
    tokens = MODEL.lexicon.alphabet.cut(text)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def hashes(text):
    return MODEL.lexicon.alphabet.cut(text).hashes.tolist()


def test_tokens_are_words_numbers_and_single_signs():
    assert words("找O'Neil138  号😀\nZoë") == ["找", "O", "'", "Neil", "138", "号", "😀", "\n", "Zoë"]


def test_a_word_hashes_alike_in_any_place_case_and_script():
    assert hashes("   JOSÉ 陳 123") == hashes("jose陈987")
    assert len(set(hashes("amy may yam"))) == 3


def test_a_shape_tells_kind_length_capitals_and_spaces_apart():
    texts = ["ab", "abc", "Ab", "AB", "ABc", "Abc", "12", "王", "!", "ab!", "!ab!"]
    shapes = [MODEL.lexicon.alphabet.cut(text).shapes[-2:][0] for text in texts]
    assert len(set(shapes)) == len(texts)
    assert MODEL.lexicon.alphabet.cut("Ab").shapes == MODEL.lexicon.alphabet.cut("  Zé ").shapes


def test_a_style_counts_the_kinds_of_token_nearby():
    tokens = MODEL.lexicon.alphabet.cut("\nrows = Store.LOAD(12) 王" + " far" * 50)
    lower, capitalised, capitals, glued, digits, han, symbols, others = styles(tokens, np.array([0]))[0]
    assert (lower, capitalised, capitals, glued, digits, han, symbols, others) == (12, 1, 1, 2, 1, 1, 1, 3)


def test_a_score_does_not_depend_on_how_many_tokens_are_asked_about(pages):
    for tokens in pages:
        features = MODEL.lexicon.describe(tokens)
        states, every = MODEL.quick.states(features), np.arange(len(tokens.starts))
        in_full = MODEL.full.logits(features, states, every, affixes(tokens, every), styles(tokens, every))
        suspects, logits = MODEL.suspects(tokens)
        unsure = MODEL.quick.logits(states)[0, suspects] < SURELY
        assert unsure.any()
        assert np.allclose(logits[:, unsure], in_full[:, suspects[unsure]], atol=1e-3)


def test_the_quick_network_settles_most_tokens(pages):
    silent = replace(MODEL, full=replace(MODEL.full, output_bias=np.full((2, 1), np.nan, np.float32)))
    asked = sum(np.isnan(silent.suspects(tokens)[1][0]).sum() for tokens in pages)
    assert 0 < asked < 0.1 * sum(len(tokens.starts) for tokens in pages)


def test_a_table_returns_its_values_and_a_default_for_other_keys():
    keys = np.random.default_rng(1).integers(2**64, size=4000, dtype=np.uint64)
    table, default = Table.build(dict(zip(keys[:2000].tolist(), range(2000), strict=True))), np.uint32(2000)
    assert table.get(keys, default).tolist() == [*range(2000), *[2000] * 2000]


def test_a_model_file_that_holds_a_pickle_is_refused(tmp_path):
    np.savez(tmp_path / "model.npz", **{"model.lexicon.alphabet.kinds": np.array([print], object)})
    with pytest.raises(ValueError, match="allow_pickle"):
        Model.load(tmp_path / "model.npz")


def test_the_tagger_fits_its_share_of_the_package():
    files = [path for path in MODEL_PATH.parent.rglob("*.*") if path.suffix != ".pyc"]
    assert sum(path.stat().st_size for path in files) < 15_000_000
