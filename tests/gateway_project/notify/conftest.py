import pytest

from tests.gateway_project.notify.receivers import MailServer, WebhookReceiver


@pytest.fixture
def receiver():
    with WebhookReceiver() as receiver:
        yield receiver


@pytest.fixture
def mail_server():
    with MailServer() as server:
        yield server
