"""Reviewing by keyboard in a real browser. Screenshots are left in each test's temporary folder."""

import re
import signal
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from curation.results import Context, Example
from labeling.archive import archive
from labeling.connection import Studio
from labeling.references import topic_ids
from labeling.screens.candidates import task_data
from labeling.server import LocalServer
from models.vocabulary import Kind, Ranking, Status
from tests.contents import standing_answers


@pytest.mark.usefixtures("server")
def test_the_whole_loop(reviewer, workspace, sample, start, desk_for, monkeypatch):
    monkeypatch.setenv("TERMTIDE_QUICK_QUEUE", "0")
    for name, value in {"TERM_QUEUE": 20, "SYNC_SECONDS": 0.5, "RETRAIN_AFTER": 7, "RETRAIN_SECONDS": 1e6}.items():
        monkeypatch.setenv(f"TERMTIDE_{name}", str(value))
    serve = start(workspace.folder, "serve", "--port", "0", "--label-studio-port", "0")
    serve.says("Ctrl+C stops.")
    urls = dict(zip(Kind, re.findall(r"http\S+/data", serve.output), strict=True))
    local = LocalServer(workspace.folder / "label-studio", 0, print)
    desk = desk_for(workspace, Studio(local.url, local.credentials.token))
    desk.projects = {kind: int(url.split("/")[-2]) for kind, url in urls.items()}

    def follows_ranking():
        return desk.queue()[:20] == [term.id for term in workspace.terms(status=Status.PENDING, limit=20)]

    reviewer.log_in(local.url, local.credentials.email, local.credentials.password)
    reviewer.open(urls[Kind.TERM])
    [best] = workspace.terms(status=Status.PENDING, limit=1, contexts=5)
    assert reviewer.task["data"]["candidate"] == best.id
    expect(reviewer.page.locator(".tt-evidence mark")).to_have_text([context.term for context in best.contexts])
    expect(reviewer.page.locator(".tt-suggestion")).to_contain_text(workspace.term(best.id).reasons[0])
    expected = {}
    for verdict in ("accept", "reject") * 3:
        reviewer.choose(verdict.capitalize())
        expected[reviewer.finish(screenshot="term")] = verdict
    reviewer.type("anode bed 12")
    expected[reviewer.finish(screenshot="correction")] = "correct"
    serve.until(lambda: {d.candidate: d.verdict for d in standing_answers(workspace)} == expected)
    serve.until(
        lambda: (
            workspace.models.serving(Kind.TERM).ranking is Ranking.SVM and not workspace.models.untrained_decisions()
        )
    )
    serve.until(follows_ranking)
    skipped = reviewer.finish("Control+Space")

    reviewer.open(urls[Kind.TOPIC])
    dropped, *kept = (keyword["alias"] for keyword in reviewer.task["data"]["keywords"])
    reviewer.choose("Accept")
    reviewer.choose(dropped, checked=False)
    reviewer.type("Worn parts", "galling, fretting wear")
    accepted = reviewer.finish(screenshot="topic")
    serve.until(lambda: all(task["data"]["targets"] for task in desk.waiting(Kind.TOPIC)))
    reviewer.choose("Reject")
    rejected = reviewer.finish()
    reviewer.choose("Merge")
    reviewer.choose("Worn parts")
    merged = reviewer.finish(screenshot="merge")

    serve.until(lambda: len(standing_answers(workspace)) == len(expected) + 4)
    decisions = {decision.candidate: decision for decision in workspace.decisions()}
    accepted, rejected, merged = map(topic_ids(workspace).get, (accepted, rejected, merged))
    assert decisions[skipped].verdict == "skip"
    assert (decisions[accepted].text, decisions[accepted].keywords) == (
        "Worn parts",
        [*kept, "galling", "fretting wear"],
    )
    assert (decisions[rejected].verdict, decisions[merged].merge_into) == ("reject", accepted)
    assert "anode bed 12" in [term.term for term in workspace.terms(status=Status.ACCEPTED)]

    offered = set(map(desk.id_of, desk.tasks(Kind.TOPIC)))
    workspace.ingest([sample[1]])
    serve.until(lambda: set(desk.queue(Kind.TOPIC)) - offered)
    serve.until(lambda: not set(desk.queue()) & expected.keys())
    assert [topic.name for topic in workspace.topics(status=Status.ACCEPTED)] == ["Worn parts"]
    assert reviewer.hosts == {"127.0.0.1"}
    assert serve.survivors(signal.SIGINT) == []
    assert serve.exit_code() == 0
    assert "failed" not in serve.output


def test_markup_and_dollars_stay_text(reviewer, desk, server):
    odd = "US$5 <i>a<b</i> &amp; $subject"
    [term], [topic] = (
        desk.workspace.terms(status=Status.PENDING, limit=1),
        desk.workspace.topics(status=Status.PENDING, limit=1),
    )
    term = replace(term, term=odd, variants=[odd, f"{odd}s"], contexts=[Context(odd, odd, odd, odd)])
    term = replace(term, long_forms=[odd], abbreviations=[odd])
    topic = replace(topic, name=odd, keywords=[odd], examples=[Example(odd, odd, odd)])
    reviewer.log_in(server.url, server.credentials.email, server.credentials.password)
    for kind, candidate in ((Kind.TERM, term), (Kind.TOPIC, topic)):
        desk.sdk.tasks.update(desk.waiting(kind)[0]["id"], data=task_data(candidate, [topic]))
        reviewer.open(f"{server.url}/projects/{desk.projects[kind]}/data")
        if kind is Kind.TOPIC:
            reviewer.choose("Merge")
        expect(reviewer.page.locator(".tt-screen")).to_contain_text(re.compile(f"(?:{re.escape(odd)}.*){{6}}"))
        if kind is Kind.TERM:
            expect(reviewer.page.locator(".tt-form")).to_contain_text(f"short for {odd} · abbreviated {odd}")
        expect(reviewer.page.locator(".tt-screen i")).to_have_count(0)


def test_a_copy_of_a_topic_is_merged_with_one_key_and_without_its_stray(reviewer, new_desk, server):
    desk, workspace = new_desk, new_desk.workspace
    copy, *others = workspace.topics(status=Status.PENDING)
    workspace.steering.create("Another", examples=others[0].report_ids)
    workspace.steering.create("Same", examples=copy.report_ids[:-1])
    workspace.retrain()
    desk.sync()
    [task] = [task for task in desk.waiting(Kind.TOPIC) if desk.id_of(task) == copy.id]
    assert task["data"]["targets"][0]["html"] == "Same"
    archive(desk.studio, [other["id"] for other in desk.waiting(Kind.TOPIC) if other["id"] != task["id"]])
    reviewer.log_in(server.url, server.credentials.email, server.credentials.password)
    reviewer.open(f"{server.url}/projects/{desk.projects[Kind.TOPIC]}/data")
    expect(reviewer.page.locator(".tt-suggestion")).to_contain_text("Suggested: merge")
    reviewer.page.locator(".tt-members label", has_text=copy.report_ids[-1]).locator("input").click()
    with reviewer.page.expect_response(re.compile("/annotations")):
        reviewer.page.keyboard.press("Control+Enter")
    desk.sync()
    assert workspace.topic(copy.id).merged_into == workspace.topic("Same").id
    assert set(workspace.topic("Same").report_ids) & set(copy.report_ids) == set(copy.report_ids[:-1])
