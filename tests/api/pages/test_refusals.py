"""A refused form stays on its page, filled in, and names its own fields."""

import lxml.html
import pytest
from playwright.sync_api import expect

from api.pages.rendering import with_field_names


def refused_form(response):
    """Return the form that holds the refusal, and the cause."""
    (notice,) = lxml.html.fromstring(response.text).find_class("refusal")
    return notice.getparent(), notice.text


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "The reports' text? Choose with --text-column, from: 'a'.",
            "The reports' text? Choose with “Text”, from: 'a'.",
        ),
        ("Correct it, or use --date-column none.", "Correct it, or use “Date column: none”."),
        ("It takes --revise and a name.", "It takes “Revise” and a name."),
        ("No column is '--text-column'. Run `termtide sync --take-over`.", None),
    ],
)
def test_options_become_labels_but_quoted_text_stays(message, shown):
    assert with_field_names(message, {"text_column": "Text"}) == (shown or message)


def test_a_refused_form_comes_back_as_it_was_sent(service):
    client, typed = service.client(), {"name": "Seals", "seeds": '</textarea><b>"é\nleak', "examples": "MR-001"}
    service.workspace.steering.by("other").create("Seals")
    refused = client.post("/topics/new", data=typed, headers={"Referer": f"{service.url}/topics/new"})
    form, cause = refused_form(refused)
    assert (refused.status_code, "Seals" in cause, dict(form.fields)) == (422, True, typed | {"excluding": ""})

    refused = client.get("/reports?since=2025-13&site=North", headers={"Referer": f"{service.url}/reports"})
    form, cause = refused_form(refused)
    assert ("2025-13" in cause, form.fields["since"], form.fields["site"]) == (True, "2025-13", "North")


def test_only_the_refusal_that_names_a_colleagues_change_lets_the_form_overrule_it(service):
    client, steering = service.client(), service.workspace.steering.by("other")
    topic = steering.create("Seals").topics[0]
    headers = {"Referer": f"{service.url}/topics/{topic}"}
    (form,) = [one for one in lxml.html.fromstring(client.get(f"/topics/{topic}").text).forms if "rename" in one.action]
    steering.edit(topic, "Worn seals")

    refused = client.post(form.action, data=dict(form.fields) | {"name": "x" * 1001}, headers=headers)
    again, cause = refused_form(refused)
    assert (cause.split(":")[0], again.fields["seen"]) == ("“New name”", form.fields["seen"])

    # Without the script, the browser's address is now the form's own.
    refused = client.post(form.action, data=dict(form.fields), headers={"Referer": f"{service.url}{form.action}"})
    again, cause = refused_form(refused)
    assert ("Worn seals" in cause, again.fields["seen"] != form.fields["seen"]) == (True, True)


def test_in_a_browser_the_form_stays_open_and_its_file_stays_chosen(service, browser, write):
    topic = service.workspace.steering.by("other").create("Seals", ["seal"]).topics[0]
    page = browser.new_page(base_url=service.url)
    service.sign_in(page, f"/topics/{topic}")
    page.locator("summary", has_text="Split").click()
    page.get_by_label("Or around phrases").fill("seal")
    page.get_by_role("button", name="Split it").click()
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.get_by_label("Or around phrases")).to_have_value("seal")
    expect(page).to_have_url(f"/topics/{topic}")

    page.goto("/topics/new")
    page.locator("[type=file]").set_input_files(write("kinds.csv", [{"kind": "Doors", "seeds": "door"}]))
    page.get_by_label("Column with the topics’ names").fill("knid")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("knid")
    page.get_by_label("Column with the topics’ names").fill("kind")
    page.get_by_role("button", name="Import").click()
    expect(page).to_have_url("/topics/changes")

    page.goto("/topics/new")
    page.context.clear_cookies()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("You are no longer signed in.")
