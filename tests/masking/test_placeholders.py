import pytest

from masking import placeholders


@pytest.mark.parametrize(
    "text",
    [
        "GW_TIMEOUT",
        "[GW_TIMEOUT] retrying",
        "if [[ $GW_TIMEOUT -gt 5 ]]",
        "GW_IP=10.0.0.1",
        "GW_EMAIL_SENDER is unset",
        "order GW-ORDER-20260928",
        "GW_ORDER_2026092800012345",
        "5 GW of power",
        "[[wiki link]] and [[1, 2], [3]]",
        "[[GW-1234]]",
        "if [[ GW_MODE == 1 ]]",
        "GW_EMAIL_FACADE",
        "[GW_EMAIL_SERVICE] started",
        "payment gw_txn_" + "5f" * 12,
        "api-gw-prod-" + "5f" * 16,
        "GW order 202609281234567890123456",
    ],
)
def test_everyday_text_is_outside_the_namespace(text):
    assert not placeholders.in_namespace(text)


@pytest.mark.parametrize(
    "text", ["[[GW_PHONE_...]]", "[[GW_", "x[[gw_anything]]", r"\[\[GW\_", "%5b%5bGW_", "［［GW＿"]
)
def test_our_opening_is_inside_it_however_it_is_written(text):
    assert placeholders.in_namespace(f"请看{text}谢谢")


def test_a_placeholder_of_any_class_is_inside_it_with_or_without_brackets():
    ids = placeholders.random_ids()
    for data_class in ("IP", "ID_CARD", "M" * 32):
        placeholder = placeholders.placeholder_for(data_class, next(ids))
        assert placeholders.PLACEHOLDER.fullmatch(placeholder)
        assert placeholders.in_namespace(placeholder)
        assert placeholders.in_namespace(placeholder[2:-2])


def test_ids_do_not_repeat_across_batches():
    ids = placeholders.random_ids()
    assert len({next(ids) for _ in range(100)}) == 100
