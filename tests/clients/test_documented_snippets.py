"""The snippets in docs/clients.md, for the clients that CI installs, run as they are printed."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gateway_project.rehearsal.standin import MODEL
from tests.harness.models import PHONE

PAGE = (Path(__file__).parents[2] / "docs/clients.md").read_text()


def snippet(heading):
    return re.search(rf"(?s)# {heading}\n.*?```python\n(.*?)```", PAGE)[1]


@pytest.mark.parametrize("client", ["OpenAI SDK", "LangChain", "pydantic-ai"])
def test_a_snippet_prints_a_restored_draft(connection, capsys, client):
    names = {"__name__": __name__}
    exec(snippet("Clients"), names)
    names |= {"BASE_URL": connection["base_url"], "KEY": connection["api_key"], "MODEL": MODEL}

    with ThreadPoolExecutor(1) as thread:  # So that a client's event loop stays out of the other tests.
        thread.submit(exec, snippet(client), names).result()

    assert f"to='{PHONE}'" in capsys.readouterr().out
