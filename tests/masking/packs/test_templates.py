import base64
import re
import uuid

import jwt
import pytest

from masking.packs.templates import ALPHABETS, expand


@pytest.mark.parametrize("name", ALPHABETS)
def test_an_alphabet_gives_that_many_of_its_characters(name):
    value = expand(f"%{{{name}:40}}")
    assert len(value) == 40
    assert set(value) <= set(ALPHABETS[name])


def test_the_same_text_expands_alike_and_each_template_in_it_differs():
    text = "%{hex:32} %{hex:32}"
    assert expand(text) == expand(text)
    assert len(set(expand(text).split())) == 2


def test_shapes_are_read_by_real_parsers():
    assert uuid.UUID(expand("%{uuid}")).version == 4
    assert jwt.get_unverified_header(expand("%{jwt}"))["alg"] == "HS256"
    assert base64.b64decode(expand("%{basic}")).startswith(b"user:")
    assert re.fullmatch(r"[A-Z][a-z]+\W\d+", expand("%{password}"))


@pytest.mark.parametrize("text", ["100%", "%{host}", "%{hex}", "%{hex:1000}", "%{uuid:3}", "${hex:4}"])
def test_anything_else_stays(text):
    assert expand(text) == text
