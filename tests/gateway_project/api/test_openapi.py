import json
import subprocess
import sys

from gateway_project.rehearsal.standin import MODEL

# A request that fits the schema can still be refused: it may ask to stream, or hold a credential.
NOT_PROMISED = "positive_data_acceptance"


def test_the_running_server_keeps_to_its_openapi_document(gateway, upstream, tmp_path):
    document = gateway.http.get("/openapi.json").json()
    for request in ("ChatRequest", "ResponsesRequest"):
        document["components"]["schemas"][request]["properties"]["model"] = {"enum": [MODEL]}
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", gateway.url]
    command += ["--header", f"Authorization: Bearer {gateway.reveal_token}", "--seed", "1"]
    command += ["--max-examples", "25", "--checks", "all", "--exclude-checks", NOT_PROMISED]

    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert result.returncode == 0, result.stdout + result.stderr
    assert len(upstream.received) > 20
