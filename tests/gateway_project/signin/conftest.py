import pytest
from django.test import Client

from rules.common.roles import APPROVER
from tests.gateway_project.access.helpers import person

PASSWORD = "a long enough phrase"


@pytest.fixture
def approver(db):
    user = person("approver", APPROVER)
    user.set_password(PASSWORD)
    user.save()
    return user


@pytest.fixture
def sign_in():
    def sign_in(username="approver", password=PASSWORD, **fields):
        return Client().post("/admin/login/", {"username": username, "password": password, **fields})

    return sign_in


@pytest.fixture
def administrator(db):
    client = Client()
    client.force_login(person("root", superuser=True), "django.contrib.auth.backends.ModelBackend")
    return client
