"""The quick screen."""

import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from curation import Answer
from curation.results import Context
from labeling import sheets
from labeling.screens import sheet
from models.vocabulary import Kind, Screen, Status, Verdict

QUICK = Screen.QUICK


@pytest.fixture
def desk(new_desk):
    new_desk.configure(term_queue=10, quick_queue=2, recheck_share=0).sync()
    return new_desk


def rows(task):
    return task["data"]["candidates"]


def on_sheets(desk):
    return [candidate for task in desk.waiting(QUICK) for candidate in rows(task)]


def best(desk, count):
    return [term.id for term in desk.workspace.terms(status=Status.PENDING, limit=count)]


def statuses(desk, candidates):
    found = {term.id: term.status for term in desk.workspace.terms(ids=candidates)}
    return [found[candidate] for candidate in candidates]


def ticks(task):
    fields = {field["from_name"]: field["value"] for field in task["predictions"][0]["result"]}
    return fields.get("marks", {}).get("choices", [])


def marked(task, marks):
    advice = [field for field in task["predictions"][0]["result"] if field["from_name"] == "suggestion"]
    return [*advice, {"from_name": "marks", "to_name": "subject", "type": "choices", "value": {"choices": marks}}]


def submit(desk, task, marks, **more):
    return desk.call("POST", f"/api/tasks/{task['id']}/annotations", {"result": marked(task, marks), **more})


def decide(desk, verdict, *candidates):
    desk.workspace.record([Answer(kind=Kind.TERM, verdict=verdict, candidate=c, reviewer="file") for c in candidates])


def assert_each_waits_once(desk):
    waiting = desk.queue() + on_sheets(desk)
    assert len(waiting) == len(set(waiting))


def test_each_language_has_its_own_projects(multilingual, desk_for, studio):
    desk = desk_for(multilingual, studio).configure(term_queue=3, quick_queue=1, recheck_share=0)
    desk.sync()
    first, projects = desk.waiting("French quick term")[0], desk.projects
    ticked, unsure, *_ = rows(first)
    submit(desk, first, [ticked, f"{unsure}?"])
    desk.sdk.projects.delete(projects["German term"])
    desk.sync()
    for name, language in {"": "en", "French ": "fr", "German ": "de"}.items():
        ids = desk.queue(f"{name}term") + rows(desk.waiting(f"{name}quick term")[0])
        assert {term.language for term in multilingual.terms(ids=ids)} == {language}
    assert [name for name in projects if desk.projects[name] != projects[name]] == ["German term"]
    assert desk.queue("French term")[0] == unsure
    assert [concept.languages for concept in multilingual.termbase.concepts().items] == [["fr"]]


def test_a_sheet_is_recorded_once_and_the_unsure_go_to_the_detailed_screen(desk):
    task = desk.served(QUICK)
    ticked, unsure, both, *rest = rows(task)
    submit(desk, task, [ticked, f"{unsure}?", both, f"{both}?"])
    for _ in range(3):
        desk.sync()

    assert desk.verdicts() == ["accept", "skip", "skip", *["reject"] * 17]
    assert statuses(desk, rows(task)) == [Status.ACCEPTED, *[Status.PENDING] * 2, *[Status.REJECTED] * len(rest)]
    assert desk.queue()[:2] == [unsure, both]
    assert_each_waits_once(desk)
    desk.answer(desk.served(), "accept")
    desk.sync()
    assert (statuses(desk, [unsure]), desk.queue()[0]) == ([Status.ACCEPTED], both)


def test_the_best_go_to_the_screen_in_use(desk, monkeypatch):
    ranking = best(desk, 70)
    assert (desk.queue(), on_sheets(desk)) == (ranking[:10], ranking[10:50])
    submit(desk, desk.served(QUICK), [])
    desk.sync()
    assert rows(desk.waiting(QUICK)[1]) == ranking[5:10] + ranking[50:65]  # The first five may be open in detail.
    assert_each_waits_once(desk)

    monkeypatch.setattr(sheets, "RECENT", 2)
    for task in desk.waiting()[:2]:
        desk.answer(task, "accept")
    desk.sync()
    assert desk.queue()[:5] == best(desk, 5)
    assert len(on_sheets(desk)) == 40
    assert_each_waits_once(desk)
    methods = []
    desk.studio.http.event_hooks["request"].append(lambda request: methods.append(request.method))
    desk.sync()
    assert set(methods) == {"GET"}


def test_an_edit_changes_only_its_rows_and_a_deletion_withdraws_all(desk):
    task = desk.served(QUICK)
    first, second, third = rows(task)[:3]
    annotation = submit(desk, task, [first, f"{third}?"])
    desk.sync()
    desk.sdk.annotations.update(annotation["id"], result=marked(task, [second, third]))
    desk.sync()
    assert desk.verdicts()[20:] == ["reject", "accept", "accept"]
    assert third not in desk.queue()

    desk.sdk.annotations.delete(annotation["id"])
    desk.sync()
    desk.sync()
    assert desk.verdicts()[23:] == ["withdraw"] * 20
    assert set(statuses(desk, rows(task))) == {Status.PENDING}
    assert rows(desk.waiting(QUICK)[0]) == rows(task)
    assert len(on_sheets(desk)) == 40
    assert_each_waits_once(desk)


def test_a_skipped_sheet_decides_nothing_and_rests(desk):
    task = desk.served(QUICK)
    submit(desk, task, rows(task), was_cancelled=True)
    desk.sync()
    desk.sync()
    assert desk.verdicts() == ["skip"] * 20
    assert len(on_sheets(desk)) == 40
    assert not set(rows(task)) & {*on_sheets(desk), *desk.queue()}

    desk.configure(skip_days=0, quick_queue=3).sync()
    assert rows(desk.waiting(QUICK)[-1]) == rows(task)


def test_answers_that_no_reviewer_gave_for_this_sheet_are_not_decisions(desk):
    shown, now_under_that_id = desk.waiting(QUICK)
    submit(desk, shown | {"id": now_under_that_id["id"]}, [])
    desk.sdk.actions.create(
        id="predictions_to_annotations",
        project=desk.projects[QUICK],
        selected_items={"all": False, "included": [shown["id"]]},
    )
    assert on_sheets(desk) == []
    desk.sync()

    assert desk.verdicts() == []
    assert "other candidates" in desk.notes[0]
    assert on_sheets(desk) == rows(shown) + rows(now_under_that_id)


def test_ticks_follow_the_model_while_a_sheet_keeps_its_terms(desk):
    submit(desk, desk.served(QUICK), [])
    desk.sync()
    before = desk.waiting(QUICK)
    decide(desk, Verdict.ACCEPT, *best(desk, 400)[-20:])
    desk.workspace.retrain()
    desk.sync()

    after = desk.waiting(QUICK)
    assert [(task["id"], rows(task)) for task in after] == [(task["id"], rows(task)) for task in before]
    assert list(map(ticks, after)) != list(map(ticks, before))
    for task in after:
        assert set(ticks(task)) == {term.id for term in desk.workspace.terms(ids=rows(task)) if term.score >= 0.5}


def test_an_outdated_sheet_is_replaced_unless_someone_has_begun_it(desk, monkeypatch):
    begun, untouched = desk.waiting(QUICK)
    desk.call("POST", f"/api/tasks/{begun['id']}/drafts", {"result": marked(begun, [])})
    decide(desk, Verdict.REJECT, rows(begun)[0], rows(untouched)[0])
    desk.sync()
    assert rows(desk.waiting(QUICK)[0]) == rows(begun)
    assert rows(untouched)[0] not in on_sheets(desk)

    monkeypatch.setattr(sheets, "ABANDONED", timedelta(0))
    monkeypatch.setattr(sheets, "FRESH", timedelta(0))
    desk.sync()
    assert set(on_sheets(desk)) == set(best(desk, 50)[10:])
    desk.configure(quick_queue=0).sync()
    assert on_sheets(desk) == []


def test_crashes_and_losses_double_nothing_and_lose_nothing(desk, server, tmp_path, replace_data):
    task = desk.served(QUICK)
    annotation = submit(desk, task, [rows(task)[0], f"{rows(task)[1]}?"])
    assert desk.sync_through_crashes() >= 4
    assert len(desk.verdicts()) == 20
    backup = shutil.copytree(server.folder, tmp_path / "backup")
    desk.sdk.annotations.update(annotation["id"], result=marked(task, [f"{rows(task)[1]}?"]))
    submit(desk, desk.served(QUICK), [])
    desk.sync()
    log = desk.verdicts()
    assert len(log) == 41

    for lose in (lambda: replace_data(backup), lambda: desk.sdk.projects.delete(desk.projects[QUICK]), replace_data):
        lose()
        desk.sync()
        desk.sync()
        assert desk.verdicts() == log
        assert statuses(desk, on_sheets(desk)) == [Status.PENDING] * 40
        assert desk.queue()[0] == rows(task)[1]
        assert_each_waits_once(desk)


def test_a_sample_of_unchanged_suggestions_is_asked_again_without_them(desk):
    task = desk.served(QUICK)
    overruled, *unchanged = rows(task)
    submit(desk, task, sorted(set(ticks(task)) ^ {overruled}))
    desk.configure(recheck_share=0.4).sync()
    sampled = [candidate for candidate in desk.queue() if candidate in rows(task)]
    assert 0 < len(sampled) < len(unchanged)
    desk.configure(recheck_share=1).sync()
    assert desk.queue()[:19] == unchanged

    confirmed, overturned = desk.waiting()[:2]
    for recheck, same in ((confirmed, True), (overturned, False)):
        [advice] = [field for field in recheck["predictions"][0]["result"] if field["from_name"] != "together"]
        assert advice["value"]["text"] == ["A second look, without a suggestion."]
        desk.answer(recheck, "accept" if (recheck["data"]["candidate"] in ticks(task)) == same else "reject")
    desk.sync()
    assert desk.queue()[:17] == unchanged[2:]
    assert desk.status(overturned) is (Status.REJECTED if unchanged[1] in ticks(task) else Status.ACCEPTED)
    [reviewer] = desk.workspace.reviewers.tallies()
    assert (reviewer.followed, reviewer.overruled, reviewer.rechecked, reviewer.overturned) == (19, 1, 2, 1)


def test_referrals_on_postgresql(on_postgresql, sample, desk_for, studio):
    workspace = on_postgresql()
    workspace.ingest(sample[:1])
    desk = desk_for(workspace, studio).configure(quick_queue=1, recheck_share=1)
    desk.sync()
    task = desk.served(QUICK)
    *unchanged, unsure = rows(task)
    submit(desk, task, [*ticks(task), f"{unsure}?"])
    desk.sync()
    assert desk.queue()[:20] == [unsure, *unchanged]
    assert_each_waits_once(desk)


def test_a_sheet_by_keyboard(desk, reviewer, server):
    odd, [term] = "US$5 <i>a<b</i> &amp; $subject", desk.workspace.terms(ids=on_sheets(desk)[19:20])
    terms = [desk.workspace.term(candidate) for candidate in on_sheets(desk)[:19]]
    data = sheet.task_data(
        [*terms, replace(term, citation_form=odd, together_with=[], contexts=[Context(odd, odd, odd, odd)])]
    )
    desk.sdk.tasks.update(desk.waiting(QUICK)[0]["id"], data=data)
    desk.configure(recheck_share=1)
    page = reviewer.page
    reviewer.log_in(server.url, server.credentials.email, server.credentials.password)
    reviewer.open(f"{server.url}/projects/{desk.projects[QUICK]}/data")
    task = reviewer.task
    expect(page.locator(".tt-term").last).to_have_text(odd)
    expect(page.locator(".tt-line").last).to_have_text(odd * 3)
    expect(page.locator(".tt-sheet i")).to_have_count(0)
    expect(page.locator(".tt-term").last).to_be_in_viewport(ratio=1)

    boxes, keys = page.locator(".tt-sheet input[type=checkbox]"), dict(zip(rows(task), sheet.KEYS, strict=True))
    for at, (candidate, key) in enumerate(keys.items()):
        page.keyboard.press(key)
        expect(boxes.nth(2 * at)).to_be_checked(checked=candidate not in ticks(task))
        for unsure in (True, False):
            page.keyboard.press(f"Shift+{'Digit' if key.isdigit() else 'Key'}{key.upper()}")
            expect(boxes.nth(2 * at + 1)).to_be_checked(checked=unsure)
    for key in ("1", "2", "Shift+Digit3"):
        page.keyboard.press(key)
    reviewer.finish(screenshot="sheet")
    desk.sync()
    accepted = set(rows(task)[:2]) ^ (set(rows(task)) - set(ticks(task)))
    expected = [Status.ACCEPTED if candidate in accepted else Status.REJECTED for candidate in rows(task)]
    assert statuses(desk, rows(task)) == [*expected[:2], Status.PENDING, *expected[3:]]

    reviewer.open(f"{server.url}/projects/{desk.projects[Screen.TERM]}/data")
    expect(page.locator(".tt-suggestion")).to_contain_text("unsure")
    assert reviewer.finish(screenshot="unsure") == rows(task)[2]
    expect(page.locator(".tt-form input:checked")).to_have_count(0)
    reviewer.choose("Accept")
    assert reviewer.finish(screenshot="recheck") == rows(task)[0]
    desk.sync()
    assert desk.workspace.reviewers.tallies()[0].rechecked == 1


def test_a_concept_is_one_row_and_no_keystroke_rejects_a_sheet_without_ticks(new_desk, reviewer, server):
    desk, page = new_desk.configure(term_queue=2, quick_queue=1, recheck_share=0), reviewer.page
    workspace, pairs = desk.workspace, [term for term in new_desk.workspace.terms() if term.abbreviations][:2]
    for term in reversed(pairs):
        decide(desk, Verdict.REOPEN, term.id)
    desk.sync()
    reviewer.log_in(server.url, server.credentials.email, server.credentials.password)
    reviewer.open(f"{server.url}/projects/{desk.projects[Screen.TERM]}/data")
    for is_ticked in (False, True):
        term = workspace.term(reviewer.task["data"]["candidate"])
        [short] = term.together_with
        reviewer.choose("Accept")
        reviewer.choose(short, checked=is_ticked)
        reviewer.finish(screenshot="forms")
        desk.sync()
        assert workspace.term(short).status is (Status.ACCEPTED if is_ticked else Status.PENDING)

    reviewer.open(f"{server.url}/projects/{desk.projects[QUICK]}/data")
    task = reviewer.task
    assert ticks(task)
    for candidate in ticks(task):
        page.keyboard.press(sheet.KEYS[rows(task).index(candidate)])
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing is ticked")).to_be_visible()
    page.screenshot(path=reviewer.screenshots / "nothing-ticked.png")
    page.get_by_role("button", name="OK").click()
    page.keyboard.press("n")
    with page.expect_response(lambda response: response.url.split("?")[0].rstrip("/").endswith("/annotations")):
        page.keyboard.press("Control+Enter")
    desk.sync()
    covered = [workspace.term(text).id for texts in task["data"]["forms"].values() for text in texts]
    assert set(statuses(desk, [*rows(task), *covered])) == {Status.REJECTED}


def test_the_first_sheet_has_good_terms_however_long_the_detailed_queue_is(new_desk):
    new_desk.configure(term_queue=30, quick_queue=1).sync()
    assert on_sheets(new_desk) == best(new_desk, 40)[20:]


def test_an_untouched_tick_leaves_what_its_reviewer_decided_meanwhile(desk, server):
    task = desk.served(QUICK)
    rejected, *others = rows(task)
    own = Answer(kind=Kind.TERM, verdict=Verdict.REJECT, candidate=rejected, reviewer=server.credentials.email)
    desk.workspace.record([own])
    advice, marks = marked(task, rows(task))
    advice["value"] = {key: [" ".join(f"{id_}:accept" for id_ in rows(task))] for key in advice["value"]}
    desk.call("POST", f"/api/tasks/{task['id']}/annotations", {"result": [advice, marks]})
    desk.sync()
    assert statuses(desk, rows(task)) == [Status.REJECTED] + [Status.ACCEPTED] * len(others)
