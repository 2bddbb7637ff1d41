"""The manual, the translations and the migrations stay in step with the code."""

import gettext
import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
from django.core.management import call_command

from gateway_project.errors import CATALOGUE
from tests.harness.programs import program

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
CATALOGUE_FILE = Path("locale/zh_Hans/LC_MESSAGES/django.po")
TRANSLATED_APPS = [
    path.parents[3]
    for package in ("gateway_project", "rules")
    for path in (ROOT / package).rglob("django.po")
]


def test_the_api_page_lists_every_error_with_its_status():
    listed = re.findall(r"^\| (\d{3}) \| `(\w+)`", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    assert {code: int(status) for status, code in listed} == {c: kind.status for c, kind in CATALOGUE.items()}


def test_the_settings_page_lists_every_variable():
    read = re.findall(r'env\.\w+\("(\w+)"', (ROOT / "gateway_project/settings.py").read_text())
    page = (ROOT / "docs/settings.md").read_text()
    assert read and [name for name in read if f"`{name}`" not in page] == []


def test_links_between_pages_lead_somewhere():
    links = [
        (page.parent / (target or page.name), anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text())
    ]
    assert links and [path for path, _ in links if not path.exists()] == []
    assert [(path, anchor) for path, anchor in links if anchor and anchor not in anchors(path)] == []


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("app", TRANSLATED_APPS, ids=lambda app: app.name)
def test_every_screen_is_translated_and_compiled(app, tmp_path):
    program("xgettext")
    inner_apps = [other.name for other in TRANSLATED_APPS if other.parent == app]
    copy = shutil.copytree(
        app, tmp_path / app.name, ignore=shutil.ignore_patterns("__pycache__", *inner_apps)
    )
    with chdir(copy):
        call_command("makemessages", locale=["zh_Hans"], verbosity=0)
    po_file, mo_file = copy / CATALOGUE_FILE, tmp_path / "django.mo"

    for lacking in ("--untranslated", "--only-fuzzy"):
        assert subprocess.check_output(["msgattrib", "--no-obsolete", lacking, po_file], text=True) == ""
    subprocess.run(["msgfmt", "--check-format", "-o", mo_file, po_file], check=True)
    assert messages(mo_file) == messages((app / CATALOGUE_FILE).with_suffix(".mo"))


def messages(mo_file):
    with mo_file.open("rb") as file:
        return {source: text for source, text in gettext.GNUTranslations(file)._catalog.items() if source}


@pytest.mark.django_db
def test_no_migration_is_missing():
    call_command("makemigrations", check=True, dry_run=True)
