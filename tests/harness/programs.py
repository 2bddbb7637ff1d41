"""Programs that some tests need, and that a developer's machine may lack."""

import os
import shutil

import pytest


def program(*names):
    """The path of the first that is installed. Without one the test is skipped, which CI does not allow."""
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    return pytest.skip(f"{names[0]} is not installed")
