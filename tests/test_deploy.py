import subprocess
from pathlib import Path

from tests.harness.programs import program

UNIT = Path(__file__).parents[1] / "deploy" / "pii-gateway.service"


def test_systemd_accepts_the_unit_and_rates_it_well_confined(tmp_path):
    analyze, unit = program("systemd-analyze"), tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("/opt/pii-gateway/bin/pii-gateway", program("true")))

    verified = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    rated = subprocess.run(
        [analyze, "security", "--offline=true", "--threshold=20", unit], capture_output=True
    )

    assert verified.returncode == 0 and UNIT.name not in verified.stderr
    assert rated.returncode == 0, rated.stdout.decode()
