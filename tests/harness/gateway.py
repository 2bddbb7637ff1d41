"""The real server in a child process, with a database of its own."""

import json
import secrets
import textwrap
import time

import httpx
import openai

from gateway_project.rehearsal.private_gateway import LocalGateway
from gateway_project.rehearsal.standin import MODEL


def wait_until(condition, seconds=15):
    """Returns the condition's first true value. The limit is generous: speed is for the benchmarks."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def chat_body(text, **fields):
    return {"model": MODEL, "messages": [{"role": "user", "content": text}], **fields}


def content_of(response):
    assert response.status_code == 200, response.text
    return response.json()["choices"][0]["message"]["content"]


def error_of(response):
    return response.status_code, response.json().get("error", {}).get("code")


class Gateway(LocalGateway):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        # No idle connections, which a gateway that is stopping would wait for.
        limits = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=False, limits=limits)

    def post(self, text="", *, token=None, headers=None, content=None, **fields):
        """A chat request, by default from the masked caller. `content` replaces the whole body."""
        authorization = {"Authorization": f"Bearer {token or self.masked_token}"}
        return self.http.post(
            "/v1/chat/completions",
            headers={**authorization, "Content-Type": "application/json", **(headers or {})},
            content=json.dumps(chat_body(text, **fields)) if content is None else content,
        )

    def sdk(self, token=None, client=openai.OpenAI, **options):
        options = {"base_url": f"{self.url}/v1", "max_retries": 0, **options}
        return client(api_key=token or self.masked_token, **options)

    def shell(self, code):
        """Runs Python against this gateway's database, and returns what it prints."""
        result = self.manage("shell", "--no-imports", "-c", textwrap.dedent(code))
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def add_user(self, name, *groups, superuser=False):
        """Returns the password."""
        password = secrets.token_urlsafe(12)
        self.shell(f"""
            from django.contrib.auth.models import Group, User
            flags = dict(is_staff=True, is_superuser={superuser})
            user = User.objects.create_user({name!r}, None, {password!r}, **flags)
            user.groups.set([Group.objects.get(name=name) for name in {groups!r}])
        """)
        return password

    def request_log(self):
        lines = [json.loads(line) for line in self.log().splitlines()]
        return {line["request_id"]: line for line in lines if "event" not in line}

    def log_line(self, response):
        """It is written just after the reply."""
        return wait_until(lambda: self.request_log().get(response.headers["x-request-id"]))

    def audit_rows(self):
        result = self.manage("export_audit")
        assert result.returncode == 0, result.stderr
        return {row["request_id"]: row for row in map(json.loads, result.stdout.splitlines())}
