import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from rules.common.admin import url_of
from rules.models import Rule, RuleVersion, State
from tests.rules.common.test_tables import workbook
from tests.rules.support import FORM, credential, hidden_fields, submitted

TERMS_FORM = FORM | {"method": "terms"}


def upload(team, name, content, **fields):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return team.owner.client.post(url_of(Rule, "add"), TERMS_FORM | {"terms_file": file} | fields)


def send(team, page, **fields):
    """Sends the previewed form again, with the choices that it shows."""
    shown = {
        "columns": re.findall(r'name="columns" value="(\d+)" checked', page.text),
        "heading_row": page.context["form"].term_file["heading_row"].value() or "",
        "encoding": page.context["form"].term_file["encoding"].value() or "",
    }
    return team.owner.client.post(url_of(Rule, "add"), TERMS_FORM | hidden_fields(page) | shown | fields)


def saved_terms():
    version = RuleVersion.objects.filter(state=State.DRAFT).first()
    return version and version.definition["terms"]


FILES = {
    "list.txt": "Nightjar\r\n\r\n---\r\n 夜鹰计划 \r\nNightjar\r\n".encode("utf-8-sig"),
    "titled.CSV": "2027 项目\n编号;项目名称;负责人\n1;Nightjar;甲\n2;夜鹰计划;乙\n3;;丙\n",
    "headed.csv": "Term\nNightjar\n夜鹰计划\n",
    "title apart.txt": "Our projects\n\nKeyword\nNightjar\n夜鹰计划\n",
    "exported.csv": "sep=,\n# Exported on Monday\nTerm\nNightjar\n夜鹰计划\n",
    "numbered.csv": "1,Nightjar\n2,夜鹰计划\n",
    "two languages.csv": "Project name,项目名称\nNightjar,夜鹰计划\n",
    "bars.txt": "Project name | 项目名称\nNightjar | 夜鹰计划\n",
    "from excel.txt": "Term\tOwner\nNightjar\tAnn\n夜鹰计划\tBo\n".encode("utf-16"),
    "list.xlsx": workbook([[], [None, "Nightjar"], [None, "夜鹰计划"]]),
}


@pytest.mark.parametrize("name", FILES)
def test_a_list_is_previewed_and_then_saved_as_people_wrote_it(team, name):
    page = upload(team, name, FILES[name])
    assert "Terms that will be added: 2." in page.text
    assert saved_terms() is None
    send(team, page, terms="Typed")
    assert saved_terms() == ["Typed", "Nightjar", "夜鹰计划"]


def test_a_term_that_looks_like_a_heading_costs_no_rows(team):
    send(team, upload(team, "a.txt", "Heron\nKestrel\nKeyword\nOsprey\n"))
    assert saved_terms() == ["Heron", "Kestrel", "Keyword", "Osprey"]


def test_the_owner_overrules_the_columns_and_the_heading(team):
    page = upload(team, "a.csv", "Bird,Lead\nHeron,Ann\n")
    page = send(team, page, columns=[0], heading_row=1, repeatable="")
    assert "Terms that will be added: 1." in page.text
    assert saved_terms() is None
    assert "Tick a column" in send(team, page, columns=[]).text
    send(team, page)
    assert saved_terms() == ["Heron"]


def test_the_file_outlasts_errors_elsewhere_on_the_form(team):
    page = send(team, upload(team, "a.txt", "Heron", id=""), id="phone")
    assert "Another rule has this ID" in page.text
    send(team, page)
    assert saved_terms() == ["Heron"]


def test_a_file_can_be_left_out_again(team):
    send(team, upload(team, "a.txt", "Heron"), drop_file="on", terms="Typed")
    assert saved_terms() == ["Typed"]


def test_a_big5_list_is_saved_only_once_it_has_been_seen_in_its_encoding(team):
    page = upload(team, "a.txt", "藍鷹計畫".encode("big5"), terms="Typed")
    assert "Choose its encoding" in send(team, page, terms="Typed").text
    page = send(team, send(team, page, encoding="gb18030"), encoding="cp950")
    assert "<mark>藍鷹計畫</mark>" in page.text
    assert saved_terms() is None
    send(team, page)
    assert saved_terms() == ["藍鷹計畫"]


def test_a_long_list_holds_no_credential(team):
    terms = [*(f"Project {number}" for number in range(500)), credential()]
    assert "This holds a credential" in send(team, upload(team, "a.txt", "\n".join(terms))).text
    assert saved_terms() is None


def test_an_approver_can_read_and_download_every_term(team):
    terms = (*(f"Project {number}" for number in range(6000)), "=Last")
    version = submitted(team.owner, pattern="", terms=terms, samples=("<<Project 7>>", "none"))
    client, url = team.approver.client, f"{url_of(version, 'lines')}?field=terms"
    assert url in client.get(url_of(version)).text
    pages = client.get(url).text + client.get(f"{url}&page=2").text
    assert tuple(re.findall(r'<div class="text">(.*?)</div>', pages)) == terms
    assert client.get(f"{url}&download=1").text.splitlines()[-2:] == ["Project 5999", "'=Last"]
