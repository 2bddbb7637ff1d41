from dataclasses import replace

import pytest

from masking.rule import RuleSpec
from rules.authoring import builtin
from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER
from rules.releases.policy import NEVER_SENT
from tests.rules.inventory.helpers import person


def term_rule(data_class, term):
    slug = data_class.lower().replace("_", "-")
    return RuleSpec(id=slug, data_class=data_class, terms=(term,), samples=(f"<<{term}>>", "nothing"))


@pytest.fixture(autouse=True)
def upgrade(db, monkeypatch):
    """Installs a package of a few rules, and returns a function that upgrades it with one more."""
    package = []
    monkeypatch.setattr(builtin, "builtin_rules", lambda: package)

    def add(**terms):
        package.extend(term_rule(data_class, term) for data_class, term in terms.items())
        builtin.install()

    add(CREDENTIAL="opensesame", PHONE="13800138000", EMAIL="li@example.com")
    add(**{code: f"a-{code.lower()}" for code in NEVER_SENT})
    return add


@pytest.fixture
def configure(settings):
    """Returns a function that replaces the configured providers. It takes each one's host, by name."""
    model = settings.UPSTREAMS["default"]

    def configure(**hosts):
        urls = {name: host and f"https://{host}/v1/chat/completions" for name, host in hosts.items()}
        settings.UPSTREAMS = {name: replace(model, name=name, url=url) for name, url in urls.items()}

    return configure


@pytest.fixture
def reviewer():
    return person("reviewer", COMPLIANCE)


@pytest.fixture
def approver():
    return person("approver", APPROVER)


@pytest.fixture
def owner():
    return person("owner", RULE_OWNER)


@pytest.fixture
def root():
    return person("root", is_superuser=True)


@pytest.fixture
def as_reviewer(client, reviewer):
    client.force_login(reviewer)
    return client
