import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masking import placeholders
from masking.errors import PlaceholderError, RestoredTooLarge, TruncatedPlaceholder
from masking.mask import mask
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.restore import Restorer
from masking.vault import Vault
from tests.harness.damage import DAMAGE

PHONE = "13800138000"
VAULT = Vault()
TOKEN = VAULT.placeholder("PHONE", PHONE, PHONE)
RULESET = Ruleset(builtin_rules())


def restore(pieces, vault=VAULT, reveal=True, cut_short=False, **options):
    restorer = Restorer(vault, reveal=reveal, **options)
    return "".join(map(restorer.feed, pieces)) + restorer.finish(cut_short=cut_short)


@pytest.mark.parametrize("split", [lambda text: [text], list], ids=["whole", "by character"])
@pytest.mark.parametrize("reveal", [True, False])
class TestWholeAndByCharacter:
    @pytest.mark.parametrize(
        "form",
        ["{}", "致电{}。", "[{}](tel:{})", "{}{}", "[[{}]]", "GW_TIMEOUT {} 50%", "\\{} [[", "GW {} g"],
    )
    def test_a_whole_placeholder_is_restored_only_for_reveal(self, split, reveal, form):
        reply = form.replace("{}", TOKEN)
        assert restore(split(reply), reveal=reveal) == form.replace("{}", PHONE if reveal else TOKEN)

    @pytest.mark.parametrize("damage", DAMAGE)
    @pytest.mark.parametrize("form", ["{}", "致电{}。", "call {} now"])
    def test_a_damaged_one_is_an_error(self, split, reveal, damage, form):
        with pytest.raises(PlaceholderError):
            restore(split(form.format(DAMAGE[damage](TOKEN))), reveal=reveal)

    def test_one_cut_by_the_output_limit_says_so(self, split, reveal):
        for length in range(1, len(TOKEN)):
            with pytest.raises(TruncatedPlaceholder):
                restore(split("致电" + TOKEN[:length]), reveal=reveal, cut_short=True)


def test_a_cut_in_ordinary_text_is_no_error():
    assert restore([f"{TOKEN} is 50%"], cut_short=True) == f"{PHONE} is 50%"


def test_only_what_could_become_a_placeholder_is_held():
    restorer = Restorer(VAULT, reveal=True)
    sent = [restorer.feed(text) for text in ("shipping", " to [", "[G", "ood]] 您好", TOKEN[:-1], "]")]
    assert sent == ["shipping", " to ", "", "[[Good]] 您好", "", PHONE]


def test_a_restored_value_keeps_json_valid_and_is_not_scanned_again():
    vault, value = Vault(), f'O"Neil\\\n{TOKEN}'
    token = vault.placeholder("NAME", "key", value)
    assert json.loads(restore([json.dumps({"to": token})], vault, inside_json=True)) == {"to": value}


def test_a_reply_can_not_multiply_a_long_value_without_limit():
    vault = Vault()
    token = vault.placeholder("EMAIL", "key", "a" * 100_000)
    with pytest.raises(RestoredTooLarge):
        restore([token * 1000], vault)


values = st.one_of(
    st.integers(0, 10**8 - 1).map("138{:08}".format),
    st.from_regex(r"[a-z]{1,8}@example\.com", fullmatch=True),
)
prose = st.text("㈱😀…，。请回电 \n[]\\%&ａé\u200b\u2028xyz", max_size=12)


@given(st.lists(st.tuples(prose, values), min_size=1, max_size=5), prose)
def test_mask_then_restore_gives_the_input_back(pairs, end):
    text = "".join(f"{before}，{value}，" for before, value in pairs) + end
    masked = mask(RULESET, [[text]])

    assert not any(value in masked.texts[0] for _, value in pairs)
    assert restore(masked.texts, masked.vault) == text


@given(st.integers(0, len(TOKEN)), st.integers(0, 6), st.text("[]_\\ GWgw0af%", max_size=4))
def test_no_edit_of_a_placeholder_yields_its_value(position, removed, inserted):
    edited = TOKEN[:position] + inserted + TOKEN[position + removed :]
    if TOKEN not in edited:
        with suppress(PlaceholderError):
            assert PHONE not in restore([edited])


@given(
    st.lists(st.sampled_from(["[", "GW", "_", r"\\_", " ", "a", "PHONE", "%5B", "-", "0" * 7]), max_size=200)
)
def test_held_text_is_bounded(pieces):
    restorer, backlog = Restorer(VAULT, reveal=False), 0
    with suppress(PlaceholderError):
        for piece in pieces:
            backlog += len(piece) - len(restorer.feed(piece))
            assert backlog <= 2 * placeholders.LONGEST


ADDRESS = 'Flat "3"\n88 Harbour\\Road'
ADDRESSES = Vault()
ADDRESS_TOKEN = ADDRESSES.placeholder("ADDRESS", "key", ADDRESS)


@pytest.mark.parametrize("split", [lambda text: [text], list], ids=["whole", "by character"])
class TestJsonThatOnlyThePromptAskedFor:
    @pytest.mark.parametrize("around", ["{}", "Sure, here it is [as asked]:\n```json\n{}\n```\nBye"])
    @pytest.mark.parametrize("indent", [None, 2])
    @pytest.mark.parametrize(
        "shape",
        [lambda value: {"n": [1.5e30, None], 'a"\\': f"to {value}"}, lambda value: [value, {value: True}]],
    )
    def test_it_stays_valid(self, split, around, indent, shape):
        reply, expected = (
            around.format(json.dumps(shape(v), indent=indent)) for v in (ADDRESS_TOKEN, ADDRESS)
        )
        assert restore(split(reply), ADDRESSES) == expected

    @pytest.mark.parametrize(
        "form", ['"Ship to {}"', '{"a": 1} goes to "{}"', '[note: "{}"]', "[{}](maps)", '{name} said "{}"']
    )
    def test_prose_is_left_unescaped(self, split, form):
        assert restore(split(form.replace("{}", ADDRESS_TOKEN)), ADDRESSES) == form.replace("{}", ADDRESS)

    def test_a_placeholder_without_quotes_gets_them_unless_it_is_a_number(self, split):
        assert json.loads(restore(split(f'{{"to": {ADDRESS_TOKEN}}}'), ADDRESSES)) == {"to": ADDRESS}
        assert json.loads(restore(split(f'{{"to": {TOKEN}}}'))) == {"to": int(PHONE)}


@pytest.mark.parametrize(("reveal", "restored"), [(True, {"PHONE": 1}), (False, {})])
def test_distinct_values_are_counted_once_they_are_handed_out(reveal, restored):
    restorer = Restorer(VAULT, reveal=reveal)
    with pytest.raises(PlaceholderError):
        restorer.restore_json(f'["{TOKEN}", "{ADDRESS_TOKEN}"]')
    assert restorer.restored == {}

    restorer.feed(f"{TOKEN} {TOKEN}")
    assert restorer.restore_json(f'["{TOKEN}"]') == f'["{PHONE if reveal else TOKEN}"]'
    assert restorer.restored == restored
