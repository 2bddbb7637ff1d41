"""Two versions of the gateway on one database, under load."""

import shutil
from contextlib import ExitStack

from tests.faults.load import ANSWERED, Load
from tests.harness.gateway import Gateway, content_of, wait_until

VOUCHER = "VCH-20417788"
NEW_RULE = r"""
[[rules]]
id = "voucher"
data_class = "VOUCHER"
pattern = 'VCH-\d{8}'
from_the_future = true
"""


def next_version(folder):
    """This version, with one more field in a rule and a built-in rule that uses it."""
    for package in "gateway_project", "rules":
        (folder / package).symlink_to(Gateway.source / package)
    shutil.copytree(Gateway.source / "masking", folder / "masking")
    spec = folder / "masking/rule.py"
    spec.write_text(
        spec.read_text().replace("    priority: ", "    from_the_future: bool = False\n    priority: ")
    )
    (folder / "masking/packs/voucher.toml").write_text(NEW_RULE)
    return type("NextGateway", (Gateway,), {"source": folder})


def test_no_node_fails_a_request_while_the_nodes_are_replaced(start_gateway, upstream, tmp_path):
    old = start_gateway()
    shared = {"DATABASE_URL": old.environment["DATABASE_URL"]}
    new = next_version(tmp_path)(old.data_dir, old.environment["UPSTREAM_URL"], **shared)

    def is_masked():
        return "GW_VOUCHER" in content_of(new.post(f"Use {VOUCHER} today"))

    with ExitStack() as running:
        with Load(old, upstream, errors=()) as load:
            load.wait_for(ANSWERED)
            running.enter_context(new)
            load.wait_for(ANSWERED, times=100)
            waiting = old.shell("from rules.releases import nodes; print(*nodes.holding_up_builtin_rules())")
            assert waiting.endswith(f":{old.process.pid}")
            assert not is_masked()
        with Load(new, upstream, errors=()) as load:
            old.stop()
            wait_until(is_masked, seconds=60)
            load.wait_for(ANSWERED)
