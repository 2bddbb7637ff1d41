import io

import pytest
from django.core.management import call_command


@pytest.fixture
def run():
    """Runs a management command, and returns what it printed."""

    def run(*arguments):
        output = io.StringIO()
        call_command(*arguments, stdout=output)
        return output.getvalue()

    return run
