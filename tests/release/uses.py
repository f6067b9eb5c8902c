"""What `freeze.py` does with a release so that everything is stored. It works in the current folder."""

import io
import json
import re
import shlex
import signal
import sys
import time
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import httpx
from openpyxl import load_workbook

import api as package
from api.cli.main import main
from tests.processes import Termtide
from tests.recurring import AIRLOCKS, CRANE

CHECKOUT = Path(package.__file__).parents[1]
FIRST, SECOND, CURATOR = "first@example.org", "second@example.org", "curator@termtide.localhost"
UPLOADED = 6
SETTINGS = {
    "window": 8,
    "stop_words": "midday, lunch",
    "term_queue": 8,
    "quick_queue": 1,
    "filing_queue": 2,
    "answer_model": "distilbert/distilbert-base-cased-distilled-squad",
}
# The service retrains only when asked, so that nothing changes between the lists and the backup.
WHILE_FREEZING = {
    "TERMTIDE_WORKSPACE": "workspace",
    "TERMTIDE_RETRAIN_AFTER": "10000",
    "TERMTIDE_RETRAIN_SECONDS": "86400",
    "TERMTIDE_WATCH_FOLDER": "inbox",
    "TERMTIDE_WATCH_SECONDS": "1",
}


def termtide(command, code=0):
    """Run a command in this process, and return its output."""
    sys.argv = ["termtide", *shlex.split(command)]
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), write_through=True)) as output:
        try:
            main()
        except SystemExit as ended:
            assert (ended.code or 0) == code, command  # noqa: PT017
    return output.buffer.getvalue().decode().strip()


def rows(command):
    return [json.loads(line) for line in termtide(f"{command} --format jsonl").splitlines()]


def write(file, records):
    Path(file).write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


def until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def client(url, authorization):
    hooks = {"response": [lambda answer: answer.is_error and sys.exit(f"{answer.url}: {answer.read()}")]}
    return httpx.Client(base_url=url, headers={"Authorization": authorization}, event_hooks=hooks, timeout=120)


@contextmanager
def serving(token, ready):
    """Start the service, give a client of it once it has said `ready`, and kill it afterwards."""
    service = Termtide("workspace", ["serve", "--port=0", "--label-studio-port=0"], Path("serve.log"))
    try:
        service.until(lambda: ready in service.output, seconds=900)
        yield client(re.search(r"Termtide is at (\S+)", service.output)[1], f"Bearer {token}")
    finally:
        assert not service.survivors(signal.SIGKILL)


def run_job(api, route, status="done", **request):
    job = api.post(route, **request).json()
    until(lambda: api.get(f"/api/jobs/{job['id']}").json()["status"] == status)


def sample(number):
    """Return a batch of the sample, with two more columns that most reports have filled in."""
    reports = [json.loads(line) for line in (CHECKOUT / f"api/sample/batch-{number}.jsonl").read_text().splitlines()]
    for report in reports[:-3]:
        report["area"] = next((word for word in ("fire", "generator", "pump") if word in report["text"]), "other")
        report["anomalies"] = [word for word in ("leak", "fail", "trip") if word in report["text"]] or ["none"]
    return reports


def decide(kind, reviewer, *decisions):
    termtide(f"{kind} decide {write('decisions.jsonl', decisions)} --reviewer {reviewer}")


def candidate(words):
    return rows(f"topics list --status pending --search '{words}'")[0]["id"]


def add_reports():
    for name, value in SETTINGS.items():
        termtide(f"settings set {name} '{value}'")
    Path("workspace/inbox").mkdir()
    termtide(f"ingest {write('batch-1.jsonl', sample(1))}")
    termtide(f"ingest {write('batch-2.jsonl', sample(2))}")


def add_users():
    """Return the tokens' secrets. They open nothing but this workspace."""
    users = {"curator": (CURATOR, "admin"), "first": (FIRST, "reader"), "second": (SECOND, "curator")}
    add = "users add {} --role {} --no-label-studio"
    tokens = {name: termtide(add.format(*user)) for name, user in users.items()}
    tokens["lesser"] = termtide(f"tokens create {CURATOR} --name metrics --role reader --days 36500")
    tokens["revoked"] = termtide(f"tokens create {SECOND} --name lost")
    termtide(f"tokens revoke {rows('tokens list')[-1]['id']}")
    return tokens


def decide_by_table():
    good = ["valve", "valve actuator", "mechanical seal", "fire door", "emergency diesel generator", "EDG", "pump seal"]
    bad = ["lubricating valve", "installed valve actuator", "loose actuator", "pipe", "engine"]
    decide("terms", FIRST, *({"term": term, "decision": "accept" if term in good else "reject"} for term in good + bad))
    decide("terms", FIRST, {"term": "automatic greaser", "decision": "correct", "corrected": "automatic lubricator"})
    decide("terms", FIRST, {"term": "pump seal", "decision": "withdraw"})
    decide("terms", SECOND, *({"term": term, "decision": "accept"} for term in ("pipe", "engine", "valve")))
    termtide(f"disputes settle engine accept --reviewer {CURATOR}")
    decide("terms", CURATOR, {"term": "loose actuator", "decision": "reopen"})
    names = {
        "fire door": "Fire doors",
        "penetration seal": "Fire barriers",
        "actuator": "Valves",
        "bearing": "Bearings",
    }
    decide("topics", FIRST, *({"id": candidate(key), "decision": "accept", "name": names[key]} for key in names))
    decide("topics", FIRST, {"id": candidate("flow meter"), "decision": "reject"})
    termtide("retrain")


def steer_topics():
    for change in (
        "create Generators --seed 'diesel generator' --seed overspeed",
        "create Cavitation --example MR-035 --example MR-072",
        "merge 'Fire doors' 'Fire barriers' --name 'Fire safety'",
        "split Valves --parts 2",
        "retire Cavitation",
        "rename Bearings 'Pump bearings'",
        "file 'Pump bearings' MR-058",
        "file Generators MR-010 --out",
        "rename Generators Engines",
        "undo",
    ):
        termtide(f"topics {change} --reviewer {CURATOR}")


def decide_in_label_studio(api):
    folder = Path("workspace/label-studio")
    token = json.loads((folder / "credentials.json").read_text())["token"]
    studio = client(f"http://127.0.0.1:{(folder / 'port').read_text()}", f"Token {token}")
    projects = {one["title"].partition(":")[0]: one["id"] for one in studio.get("/api/projects/").json()["results"]}

    def fields(**values):
        return [
            {"from_name": name, "to_name": "subject"}
            | ({"type": "textarea", "value": {"text": [value]}} if name == "text" else choices(value))
            for name, value in values.items()
        ]

    def choices(chosen):
        return {"type": "choices", "value": {"choices": chosen}}

    def answer(screen, fill, skip=False):
        task = studio.get(f"/api/projects/{projects[screen]}/next").json()
        suggestion = [field for field in task["predictions"][0]["result"] if field["from_name"] == "suggestion"]
        body = {"result": suggestion + fields(**fill(task["data"])), "was_cancelled": skip}
        return studio.post(f"/api/tasks/{task['id']}/annotations", json=body).json()["id"]

    answer("Quick terms", lambda sheet: {"marks": [*sheet["candidates"][:3], sheet["candidates"][3] + "?"]})
    edited, deleted, _ = (answer("Terms", lambda _: {"verdict": ["accept"]}) for _ in range(3))
    answer("Terms", lambda term: {"verdict": ["accept"], "text": f"{term['subject']} assembly"})
    answer("Terms", lambda _: {}, skip=True)
    answer("Topics", lambda _: {"verdict": ["accept"], "text": "Named on the screen"})
    answer("Topics", lambda topic: {"verdict": ["merge"], "target": [topic["targets"][0]["alias"]]})
    answer("Filings", lambda filing: {"topics": filing["suggested"]})
    run_job(api, "/api/sync")
    studio.patch(f"/api/annotations/{edited}/", json={"result": fields(verdict=["reject"])})
    studio.delete(f"/api/annotations/{deleted}/")
    run_job(api, "/api/sync")


def decide_over_http(api, token):
    api.post("/api/decisions", json=[{"kind": "term", "term": "thrust bearing", "verdict": "accept"}])
    workbook = load_workbook(io.BytesIO(api.get("/api/review-sheet?limit=2").content))
    column = [cell.value for cell in workbook.active[1]].index("decision") + 1
    workbook.active.cell(2, column, "accept")
    workbook.active.cell(3, column, "reject")
    workbook.save(filled := io.BytesIO())
    api.post("/api/review-sheet", files={"file": ("terms.xlsx", filled.getvalue())})
    browser = client(api.base_url, "")
    browser.headers["Sec-Fetch-Site"] = "same-origin"
    browser.post("/sign-in", data={"token": token})
    browser.post("/decisions", data={"kind": "term", "term": "fire watch", "verdict": "accept"})
    run_job(api, "/api/retrain")


def use_the_watched_folder(api):
    write("workspace/inbox/recurring.jsonl", AIRLOCKS + CRANE)
    until(lambda: any(job["kind"] == "ingest" and job["status"] == "done" for job in api.get("/api/jobs").json()))
    run_job(api, "/api/sync")


def edit_the_termbase():
    Path("glossary.csv").write_text(
        "concept id,term,language,status,definition,owner\n"
        "c-damper,fire damper,en,preferred,A flap that closes a duct in a fire.,Facilities\n"
        "c-damper,Brandschutzklappe für Lüftung,de,preferred,,\n"
    )
    for change in (
        "import glossary.csv",
        "edit 'valve actuator' --definition 'What moves a valve.' --source 'Site manual' --subject-field Valves",
        "edit 'mechanical seal' --note 'Not gland packing.'",
        "add 'relief valve' 'safety valve' --broader valve",
        "term EDG 'standby diesel generator' --status deprecated",
        "add 'face seal'",
        "merge 'mechanical seal' 'face seal'",
        "split 'relief valve' 'safety valve'",
        "remove 'safety valve'",
        "remove 'fire watch'",
        "undo",
    ):
        termtide(f"termbase {change} --author {CURATOR}")
    Path("abbreviations.csv").write_text("abbreviation,full form\nUPS,uninterruptible power supply\n")
    termtide("abbreviations import abbreviations.csv")


def revise_and_remove():
    revised = [one | {"text": one["text"] + " The spare seal was reordered."} for one in sample(1)[21:22]]
    termtide(f"ingest {write('revised.jsonl', revised)} --revise")
    # It fails only in reaching Label Studio, which leaves a retraction for the next sync.
    termtide("reports remove MR-005 --yes", code=1)


def rule_on_recurrences():
    def rule(ruling, group):
        termtide(f"recurrences {ruling} {group['id']} --reviewer {FIRST}")

    rule("confirm", *rows("recurrences list --report CR-1"))
    rule("confirm --without AL-2025-002", *rows("recurrences list --report AL-2025-001"))
    pending = rows("recurrences list --status pending")
    rule("dismiss", pending[0])
    rule("reopen", pending[0])
    rule("dismiss", pending[-1])


def study():
    write("manuals.jsonl", [{"text": report["text"]} for report in sample(3)])
    write("general.jsonl", [{"text": " ".join([report["text"]] * 6)} for report in sample(3)])  # Over 10,000 words.
    for command in (
        "reference import general.jsonl",
        "retrain",
        "categories train area",
        "words train",
        "summarise MR-002 MR-003",
        "ask 'What tripped?' MR-003",
        "topics summarise Generators",
        "entities find",
    ):
        termtide(command)
    termtide(f"models roll-back {[model for model in rows('models list') if model['kind'] == 'term'][1]['id']}")
    termtide("insight hierarchy")
    termtide("insight quality manuals.jsonl")


def leave_jobs(api, ingesting):
    """Leave a failed upload, one that a worker has begun, and one that waits behind it. `ingesting` is their lock."""

    def upload(name, reports):
        api.post("/api/batches", files={"files": (name, Path(write(name, reports)).read_bytes())})

    ingesting.release()
    run_job(api, "/api/batches", "failed", files={"files": ("broken.jsonl", b"{not JSON")})
    ingesting.acquire()
    upload("interrupted.jsonl", sample(3)[: UPLOADED // 2])
    until(lambda: any(job["status"] == "running" for job in api.get("/api/jobs").json()))
    upload("waiting.jsonl", sample(3)[UPLOADED // 2 : UPLOADED])
    time.sleep(3)  # For the worker to put it in DBOS's queue.
