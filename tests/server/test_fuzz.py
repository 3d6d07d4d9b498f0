"""A short, seeded run of schemathesis. The server starts no runs, and can connect to nothing."""

import subprocess

from gluecrawl.store import webhooks
from tests.server.helpers import stored_job, stored_run
from tests.support.commands import BIN

CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance"


def test_schemathesis_finds_no_fault(make_server, stub_network, tmp_path):
    server = make_server("--workers", 0, allow="", env=stub_network({"flows.example": None}))
    job = stored_job(server.db)
    stored_run(server.db, job, [{"n": 1}])
    known = {
        "job": job.id,
        "run": stored_run(server.db, job, [{"n": 2}, {"n": None}])["id"],
        "webhook": webhooks.create(server.db, "https://flows.example/", ["run.completed"]).id,
    }
    settings = "[parameters]\n" + "".join(f'"path.{name}" = "{id}"\n' for name, id in known.items())
    (tmp_path / "schemathesis.toml").write_text(settings)
    command = [BIN / "st", "run", f"{server.url}/openapi.json", "-H", f"Authorization: Bearer {server.key}"]
    command += ["--checks", CHECKS, "--seed", "1", "--max-examples", "15", "--phases", "examples,fuzzing"]
    # Deletes come last, so that the rest meets real records. A remap, which takes a process, has tests of its own.
    for chosen in ["--exclude-method", "DELETE", "--exclude-operation-id", "remap_job"], ["--include-method", "DELETE"]:
        done = subprocess.run([*command, *chosen], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    server.get(f"/jobs/{job.id}", 404)
