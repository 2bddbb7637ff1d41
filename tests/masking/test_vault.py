import copy
import pickle

import pytest

from masking.vault import Vault


def test_a_placeholder_restores_to_the_first_spelling():
    vault = Vault()
    first = vault.placeholder("EMAIL", "key", "Li@example.com")
    assert vault.placeholder("EMAIL", "key", "li@example.com") == first
    assert vault.value(first) == "Li@example.com"


@pytest.mark.parametrize("escape", [pickle.dumps, copy.copy, copy.deepcopy, vars])
def test_a_vault_can_not_be_serialised_or_shown(escape):
    vault = Vault()
    vault.placeholder("PHONE", "key", "13800138000")

    assert repr(vault) == str(vault) == "<Vault>"
    with pytest.raises(TypeError):
        escape(vault)
