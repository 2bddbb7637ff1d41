import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from rules.inventory.models import Proposal
from tests.rules.inventory.helpers import point

FIRST = ("inventory", "0001_initial")


@pytest.fixture
def upgrade():
    """Installs nothing, in place of the fixture that installs a package."""


@pytest.mark.django_db(transaction=True)
def test_an_upgrade_allows_no_new_provider_and_protects_links(configure, reviewer):
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    old = MigrationExecutor(connection).migrate([FIRST]).apps.get_app_config("inventory")
    try:
        stored = old.get_model("EntryPoint").objects.create(slug="old")
        for code in "LINK", "MEMBER_ID":
            data_class = old.get_model("DataClass").objects.create(code=code, name=code)
            stored.classifications.create(data_class=data_class, action="not_onboarded")
        stored.proposals.create(
            setting="ACCESS_CODE", before="", after="not_onboarded", proposed_by_id=reviewer.pk
        )
        configure(cn="cn.example")
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert point("old").providers == ["default"]
    assert [row.data_class_id for row in point("old").classifications.all()] == ["MEMBER_ID"]
    assert Proposal.objects.get().status == "superseded"
