import os
import subprocess
import sys

LOAD_A_WORKER = """
import sys, django
django.setup()
import gateway_project.server.application, gateway_project.golive.run, gateway_project.urls
print(*sys.modules)
"""


def test_a_worker_loads_no_large_library_that_it_may_never_use(tmp_path):
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "gateway_project.settings",
        "GATEWAY_ENV_FILE": os.devnull,
        "GATEWAY_DATA_DIR": str(tmp_path),
    }
    loaded = subprocess.check_output(
        [sys.executable, "-c", LOAD_A_WORKER], env=environment, text=True
    ).split()
    assert "rules.common.tables" in loaded
    assert not {"openpyxl", "jwt", "redis"} & set(loaded)
