import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from api.jobs import studio_state
from curation import Kind, Status
from models.vocabulary import Screen

MARKUP = "<img/src=x><b>&lt;\"'{{7*7}}"


@pytest.fixture
def visit(browser):
    """Opens a sign-in link. No page may ask another host for anything, break its own policy or throw."""
    faults = []

    def visit_(service, role="admin", address="/", **options):
        page = browser.new_page(base_url=service.url, **options)
        page.on("request", lambda request: request.url.startswith(service.url) or faults.append(request.url))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        service.sign_in(page, address, role)
        return page

    yield visit_
    assert faults == []


@pytest.fixture
def reviewed(workspace, answer):
    for number, term in enumerate(workspace.terms(limit=45)):
        answer(workspace, term, "reject" if number % 3 else "accept")
    answer(workspace, workspace.terms(limit=1)[0], "reject", "second")
    answer(workspace, "pumps at", "correct", text="raw water pump")
    first, second, third = workspace.topics(limit=3)
    answer(workspace, first, "accept", text="Worn parts", keywords=["galling"])
    answer(workspace, second, "merge", merge_into=first.id)
    answer(workspace, third, "reject")
    workspace.retrain()
    return workspace


def test_a_reader_finds_a_terms_report_by_keyboard(service, visit):
    page = visit(service, "reader", "/terms?status=pending")
    assert page.url == f"{service.url}/terms?status=pending"
    page.keyboard.press("/")
    page.keyboard.type("fire doors\n")
    expect(page).to_have_url(re.compile("search=fire.doors.*status=pending"))
    for name in ("fire door", service.workspace.term("fire door").contexts[0].report_id):
        target = page.get_by_role("link", name=re.compile(f"^{name}$", re.IGNORECASE)).first
        expect(target).to_be_visible()
        assert page.locator("main form[method=post]").count() == 0
        assert any(page.keyboard.press("Tab") or target.evaluate("a => a.matches(':focus-visible')") for _ in range(60))
        with page.expect_navigation():
            page.keyboard.press("Enter")
    report = service.workspace.browse.report(name)
    assert f"{page.inner_text('h1')}\n\n{page.inner_text('.prose')}" == report.content
    expect(page.locator("a.mention")).to_have_text([report.content[one.start : one.end] for one in report.mentions])
    page.get_by_role("button", name="Sign out").press("Enter")
    expect(page.get_by_label("Your token")).to_be_focused()


def test_a_reports_other_columns_come_after_what_an_analyst_works_with(labelled, service_of):
    page = service_of(labelled).client().get("/reports/MR-001").text
    assert page.index("<h2>Topics") < page.index("<h2>Recurrences") < page.index("<dt>area<dd>")


def test_a_curator_reviews_by_spreadsheet(service, visit, tmp_path):
    page = visit(service, "curator", "/terms")
    page.get_by_role("link", name="Review by spreadsheet").click()
    page.get_by_label("How many").fill("3")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the workbook").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    workbook = load_workbook(file)
    assert [cell.value for cell in workbook.active["A"][1:]] == [
        term.id for term in service.workspace.terms(status="pending", limit=3)
    ]
    workbook.active["C3"] = "reject"
    workbook.save(file)
    page.get_by_label("The saved workbook").set_input_files(file)
    page.get_by_role("button", name="Record the decisions").click()
    expect(page.get_by_role("status")).to_have_text("Recorded 1 decision.")
    (decision,) = service.workspace.decisions()
    assert (decision.candidate, decision.reviewer) == (workbook.active["A3"].value, "curator@example.org")


def test_a_reader_who_signs_in_at_the_forms_own_address_sees_skips_but_no_way_to_review(service, visit, answer):
    answer(service.workspace, "fire door", "skip", "curator@example.org")
    studio_state.note(service.workspace.database, urls=dict.fromkeys(Screen, "/review"))
    page = visit(service, "reader", "/sign-in", viewport={"width": 375, "height": 740})
    assert (page.url, page.locator("a[href='/review']").count()) == (f"{service.url}/", 0)
    page.goto("/decisions")
    expect(page.locator("tbody .badge", has_text="skip")).to_be_in_viewport()
    assert page.locator(".address a").evaluate("a => new Set([...a.getClientRects()].map(box => box.top)).size") == 1


def test_each_count_opens_onto_what_was_counted(reviewed, service, visit):
    page, client = visit(service), service.client()
    term, topic = reviewed.terms(limit=1)[0], reviewed.topics(status=Status.ACCEPTED)[0]
    lists = ["/", "/batches", "/models", "/topics", "/terms?limit=8", f"/terms/{term.id}", f"/topics/{topic.id}"]
    for address in lists:
        page.goto(address)
        links = page.locator("main a").evaluate_all("all => all.map(a => [a.href, a.ariaLabel ?? a.textContent])")
        pattern = r"(\d[\d,]*)(?: (?:reports?|batch|decisions|recommended.*|pending|accepted|rejected|disputed))?$"
        counts = [(to, found[1]) for to, text in links if (found := re.search(rf"(?:^| ){pattern}", text))]
        counts = [(to, count) for to, count in counts if not re.search(r"/models|/terms/", to)]
        assert counts, address
        for to, count in counts:
            assert f'<span class="total">{count}</span>' in client.get(to).text, (address, to)


def test_a_curator_settles_reopens_and_renames_and_an_admin_rolls_back(reviewed, service, visit):
    page = visit(service)
    page.locator("#terms").get_by_text("disputed").click()
    page.locator("tbody a.name").click()
    for button, status in {"Settle as accepted": "accepted", "Reopen": "pending", "Reject": "rejected"}.items():
        page.get_by_role("button", name=button).click()
        expect(page.locator("h1 .badge")).to_have_text(status)
    page.get_by_role("button", name="Withdraw my decision").click()
    expect(page.locator("h1 .badge")).to_have_text("pending")
    page.locator("summary", has_text="Correct").click()
    page.get_by_label("The right form").fill("anode bed")
    page.keyboard.press("Enter")
    expect(page.locator("h1 .badge")).to_have_text("rejected")
    assert reviewed.term("anode bed").status is Status.ACCEPTED
    assert {(one.reviewer, one.via) for one in reviewed.decisions(3)} == {("admin@example.org", "web")}
    page.goto("/topics?status=merged")
    page.locator("tbody a.name").click()
    page.locator(".notice").get_by_role("link", name="Worn parts").click()
    page.locator("summary", has_text="Rename").click()
    page.get_by_label("New name").fill("Wear")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Wear accepted")
    assert [topic.keywords for topic in reviewed.topics(status=Status.ACCEPTED)] == [["galling"]]
    page.goto("/models?kind=term")
    page.get_by_role("button", name="Roll back").click()
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("restoring 1.*serving", re.DOTALL))


def test_an_upload_shows_its_job_until_it_ends(service, visit, sample, write, ended):
    page, urls = visit(service), {Kind.TERM: f"{service.url}/review"}
    studio_state.note(service.workspace.database, trouble="It does not answer.", urls=urls)
    # The form would refuse this one at once.
    service.jobs.ingest([("bad.csv", write("bad.csv", [{"text": ""}]).read_bytes())])
    page.get_by_label("Tables, documents or ZIP files").set_input_files(sample[1])
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_label("Tables, documents or ZIP files")).to_have_value("")
    expect(page.locator("#jobs .badge")).to_have_text(["waiting", "waiting"])
    expect(page.get_by_role("status")).to_contain_text("It does not answer.")
    expect(page.get_by_role("link", name="Review terms")).to_have_attribute("href", urls[Kind.TERM])

    def work():
        with service.jobs as jobs:
            return [ended(jobs, job) for job in jobs.list()]

    # DBOS will not start on a thread that has an event loop, as Playwright's has.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()
    expect(page.locator("#jobs")).to_contain_text("bad.csv: it holds no reports")
    expect(page.locator("#jobs li", has_text="batch-2").locator(".badge")).to_have_text("done")
    expect(page.locator("#size")).to_have_text("72 reports in 2 batches")
    page.locator("#jobs li", has_text="bad.csv").get_by_role("button", name="Retry").click()
    expect(page.locator("#jobs li", has_text="Ingest").locator(".badge")).to_have_text(["done", "waiting"])


def test_markup_stays_text_and_every_page_fits_a_phone(reviewed, service, visit, write, answer, tmp_path):
    text = f"The fire door {MARKUP} was open. </style></script>{'x' * 200}"
    row = {"id": f"a/../{MARKUP}?#", "title": MARKUP, "site": MARKUP, "date": MARKUP, MARKUP: MARKUP, "text": text}
    reviewed.ingest([write("odd.jsonl", [row])], batch=MARKUP)
    answer(reviewed, MARKUP, "accept", MARKUP)
    answer(reviewed, topic := reviewed.topics(status=Status.ACCEPTED)[0], "accept", text=MARKUP, keywords=[MARKUP])
    service.jobs.ingest([(MARKUP, b"")], MARKUP)
    page = visit(service, viewport={"width": 375, "height": 740}, color_scheme="dark")
    page.goto("/reports")
    report = page.locator("a.name").first.get_attribute("href")
    lists = ["/", "/batches", "/jobs", "/decisions", "/terms?status=accepted", "/topics", "/reports"]
    pages = [f"/terms/{reviewed.term(word).id}" for word in (MARKUP, "fire door")] + [f"/topics/{topic.id}", report]
    asked = [f"{to}={MARKUP.replace('&', '%26')}" for to in ("/reports?search", "/reports?site", "/terms?batch")]
    for number, address in enumerate([*lists, *pages, *asked, f"/reports/{MARKUP}", "/models"]):
        assert page.goto(address).status == (404 if address == f"/reports/{MARKUP}" else 200)
        page.screenshot(path=tmp_path / f"{number}.png")
        assert page.locator("main :is(img, b)").count() == 0, address
        assert address == "/models" or MARKUP[:-8] in page.text_content("main"), address
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, address
