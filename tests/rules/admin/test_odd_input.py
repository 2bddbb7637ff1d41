import pytest
from django.contrib import admin

from rules.common.admin import PagesAdmin, url_of
from rules.inventory.models import EntryPoint
from rules.models import Rule


@pytest.mark.parametrize("key", ["", "x", "9" * 30])
@pytest.mark.parametrize(("model", "action"), [(Rule, "assign"), (EntryPoint, "classify_selected")])
def test_a_bulk_action_on_an_impossible_row_is_not_found(team, model, action, key):
    form = {"action": action, "index": 0, "_selected_action": key}
    assert team.root.client.post(url_of(model, "changelist"), form).status_code == 404


def test_a_null_character_in_an_address_fails_no_page(team):
    models = [model for model, pages in admin.site._registry.items() if isinstance(pages, PagesAdmin)]
    assert len(models) > 10
    for url in (url_of(model, "changelist") for model in models):
        assert team.root.client.get(url, {"q": "a\0b"}).status_code < 500
        assert team.root.client.get(f"{url}a%00b/change/").status_code < 500
    assert team.root.client.get(url_of(Rule, "changelist"), {"data_class": "a\0b"}).status_code == 404
