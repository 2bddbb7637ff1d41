import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.masking.engine import all_rules, echoed, shown


@pytest.mark.parametrize(
    "text",
    [
        "Ann +44 20 7946 0958, Bob (207) 946-0958",
        "Ann +44 20 7946 0958, Bob 020-79460958",
        "+65 6234 5678，北京电话 62345678",
        "from John Mcdonald to John McDonald",
        "my name shows as JOHN SMITH and not John Smith",
        "saved as +44 07700 900123 but should be +44 7700 900123",
        "+44 20 7946 0958 or +86 20 7946 0958, so 020 7946 0958",
    ],
)
def test_an_echo_keeps_spellings_that_may_differ(text):
    values = echoed(text, ruleset=all_rules())
    assert len(set(values)) == len(values) >= 2


def test_spellings_of_one_mobile_share_a_placeholder():
    assert shown("138 0013 8000 +8613800138000 0086-138-0013-8000") == "<PHONE1> <PHONE1> <PHONE1>"


REGIONS = ["US", "GB", "CN", "SG", "HK", "AU", "FR", "DE"]
FORMS = [phonenumbers.PhoneNumberFormat.INTERNATIONAL, phonenumbers.PhoneNumberFormat.NATIONAL]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(["2079460958", "62345678", "13800138000", "7700900123", "612345678", "4155550132"]),
    st.lists(st.tuples(st.sampled_from(REGIONS), st.sampled_from(FORMS)), min_size=2, max_size=4),
)
def test_no_echo_gives_one_person_the_number_of_another(digits, people):
    """Everybody has the same digits, each in their own country."""
    numbers = [(phonenumbers.parse(digits, region), region, form) for region, form in people]
    owners = [
        (n, r, phonenumbers.format_number(n, f)) for n, r, f in numbers if phonenumbers.is_valid_number(n)
    ]
    values = echoed(*(f"phone: {written}" for *_, written in owners))
    for (number, region, written), value in zip(owners, values, strict=True):
        # One that is spelled exactly as another person's own number would be can't be told from it.
        lookalikes = {phonenumbers.format_number(other, FORMS[1]) for other, *_ in owners if other != number}
        assert phonenumbers.parse(value, region) == number or written in lookalikes
