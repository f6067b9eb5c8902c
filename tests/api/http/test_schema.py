import subprocess
import sys


def test_schemathesis_finds_no_server_error_and_no_answer_unlike_the_schema(service, answer, tmp_path):
    workspace = service.workspace
    [term], [topic] = workspace.terms(limit=1), workspace.topics(limit=1)
    answer(workspace, term, "accept")
    answer(workspace, topic, "accept")
    known = {"term_id": term.id, "topic_id": topic.id, "report_id": "MR-001", "job_id": service.jobs.sync().id}
    # Made-up ids would end every request at a 404, and its own token must not be the one revoked.
    known |= {"token_id": 2, "version_id": 1, "concept_id": workspace.termbase.concepts().items[0].id}
    (tmp_path / "schemathesis.toml").write_text(
        "[parameters]\n" + "".join(f'"path.{name}" = {value!r}\n' for name, value in known.items())
    )
    token = service.token("admin")
    done = subprocess.run(
        [
            *(sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"),
            *("run", f"{service.url}/api/openapi.json", "--header", f"Authorization: Bearer {token}"),
            *("--checks", "not_a_server_error,status_code_conformance,response_schema_conformance"),
            *("--phases", "coverage,fuzzing", "--max-examples", "15", "--generation-deterministic"),
            *("--suppress-health-check", "all", "--request-timeout", "240", "--no-color"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    answered = service.bearer(token).get("/metrics").text
    for route in ("list_terms", "get_term", "get_topic", "get_report", "post_decisions", "roll_back"):
        assert f'route="{route}",status="200"' in answered
