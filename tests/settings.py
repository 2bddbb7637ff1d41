"""The real settings, cut off from the developer's own configuration and data."""

import atexit
import os
import shutil
import tempfile

_data_dir = tempfile.mkdtemp(prefix="pii-gateway-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
for _name in list(os.environ):
    if _name.startswith(
        ("GATEWAY_", "UPSTREAM", "JWT_", "OIDC_", "ADMIN_", "EMAIL_", "REDIS_", "METRICS_", "DEBUG")
    ):
        del os.environ[_name]
os.environ.update(
    GATEWAY_ENV_FILE=os.devnull,
    GATEWAY_DATA_DIR=_data_dir,
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    UPSTREAM_URL="http://127.0.0.1:9/v1/chat/completions",
    UPSTREAM_API_KEY="unused",
    ALLOWED_MODELS="stand-in",
    OPENBLAS_NUM_THREADS="1",
)

from gateway_project.settings import *  # noqa: E402, F403
from gateway_project.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in production, so that threads have connections of their own.
    DATABASES["default"]["TEST"] = {"NAME": f"{_data_dir}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
