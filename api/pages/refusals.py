"""Showing a refused form again on its own page, filled in as it was sent, with the cause.

This works on the finished HTML, so neither a form nor its route has anything to do for it.
"""

import re
from collections import defaultdict
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

import httpx
import lxml.html
from fastapi import Request
from fastapi.responses import HTMLResponse
from lxml.html import HtmlElement, builder
from starlette.exceptions import HTTPException

from api.pages.rendering import options_in, with_field_names

# The values that a form sent, by their fields' names.
type Sent = dict[str, list[str]]

# Hidden fields that say when and where a page was loaded, and not what its form is about.
_SEEN = {"seen", "seen_ruling", "version"}
_CIRCUMSTANCES = {*_SEEN, "back"}
_NOT_IN_HTML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


async def form_again(request: Request, code: int, cause: str) -> HTMLResponse | None:
    """Return the page that the request's form was on, as it now stands. None if no form of ours sent the request.

    After a conflict, the form has seen what others did. After any other refusal, it has seen no more than before.
    """
    sent = await _sent(request)
    if request.method == "GET" and not sent:
        return None
    for address in _likely_pages(request):
        if (page := await _load(request, address)) is None:
            continue
        form = next((one for one in page.forms if _could_send(one, request, sent)), None)
        if form is not None:
            _fill(form, sent, keep_seen=code != HTTPStatus.CONFLICT)
            _explain(form, cause)
        elif request.method == "POST":
            # What the form was about has gone, or has changed.
            page.get_element_by_id("main").insert(0, _notice(with_field_names(cause)))
        else:
            continue
        page.body.set("data-address", address)
        return HTMLResponse(lxml.html.tostring(page, doctype="<!doctype html>", encoding="unicode"), code)
    return None


async def _sent(request: Request) -> Sent:
    pairs = request.query_params.multi_items()
    if request.method == "POST":
        pairs = []
        # The refusal may be that the body cannot be read, and what was read of it is gone.
        with suppress(HTTPException, RuntimeError):
            pairs = [(name, value) for name, value in (await request.form()).multi_items() if isinstance(value, str)]
    sent = defaultdict(list)
    for name, value in pairs:
        sent[name].append(_NOT_IN_HTML.sub("", value).replace("\r\n", "\n"))
    return dict(sent)


def _likely_pages(request: Request) -> list[str]:
    """Return the referring page. After a refusal that may be the form's own address, so add what lies above it."""
    try:
        referrer = urlsplit(request.headers.get("Referer", ""))
    except ValueError:
        return []
    if not re.fullmatch(r"/(?!/|api/)[^\\]*", referrer.path):
        return []
    addresses = [f"{referrer.path}?{referrer.query}".removesuffix("?"), referrer.path]
    if request.method == "POST":
        addresses.append(referrer.path.rpartition("/")[0] or "/")
    return list(dict.fromkeys(addresses))


async def _load(request: Request, address: str) -> HtmlElement | None:
    """Ask this app for a page as the same visitor, within the process."""
    headers = [pair for pair in request.headers.raw if pair[0] in (b"host", b"cookie", b"authorization")]
    transport = httpx.ASGITransport(request.app)
    async with httpx.AsyncClient(transport=transport, base_url="http://termtide", trust_env=False) as client:
        try:
            answer = await client.get(address, headers=headers)
        except httpx.InvalidURL:
            return None
    if not (answer.is_success and answer.headers.get("Content-Type", "").startswith("text/html")):
        return None
    page = lxml.html.document_fromstring(answer.text)
    for form in page.forms:
        form.set("action", form.get("action") or address.partition("?")[0])
    return page


def _fields(form: HtmlElement) -> list[HtmlElement]:
    fields = "*[self::input or self::select or self::textarea or self::button][@name]"
    found: list[HtmlElement] = form.xpath(f".//{fields} | //{fields}[@form=$id]", id=form.get("id", ""))
    return found


def _could_send(form: HtmlElement, request: Request, sent: Sent) -> bool:
    """Tell whether the form goes to this address, has the fields that came, and is about the same thing."""
    actions = {unquote(urlsplit(action).path) for action in form.xpath("@action | .//@formaction")}
    if form.method != request.method or request.scope["path"] not in actions:
        return False
    fields = _fields(form)
    hidden = [one for one in fields if one.get("type") == "hidden" and one.name not in _CIRCUMSTANCES]
    return sent.keys() <= {one.get("name") for one in fields} and all(
        one.get("value", "") in sent.get(one.name, []) for one in hidden
    )


def _fill(form: HtmlElement, sent: Sent, *, keep_seen: bool) -> None:
    typed = {name: iter(values) for name, values in sent.items()}
    for field in _fields(form):
        name, kind = field.get("name"), field.get("type", field.tag)
        values = sent.get(name, [])
        if kind in ("checkbox", "radio"):
            field.checked = field.get("value", "on") in values
        elif kind == "hidden":
            if name in _SEEN and keep_seen and values:
                field.value = values[0]
        elif not values or field.tag == "button" or kind in ("file", "password"):
            continue
        elif kind == "select":
            chosen = values if field.multiple else [next(typed[name], "")]
            for option in field.iter("option"):
                option.attrib.pop("selected", None)
                if option.get("value", option.text_content().strip()) in chosen:
                    option.set("selected")
        else:
            field.value = next(typed[name], "")


def _explain(form: HtmlElement, cause: str) -> None:
    """Put the cause at the head of the form, mark the fields that it names, and unfold them."""
    labels, named = dict[str, str](), options_in(cause)
    for field in _fields(form):
        own = field.xpath("normalize-space(ancestor::label/text()[normalize-space()])") or field.get("aria-label", "")
        labels[field.get("name")] = labels.get(field.get("name")) or own.partition(":")[0]
        if field.get("name") in named and field.get("type") != "hidden":
            named.remove(field.get("name"))
            field.set("aria-invalid", "true")
    notice = _notice(with_field_names(cause, labels))
    form.insert(0, notice)
    for folded in form.xpath("ancestor::details | .//details[.//*[@aria-invalid]]"):
        folded.set("open")


def _notice(cause: str) -> HtmlElement:
    """Return the notice. It takes the focus, so that the browser scrolls to it and a screen reader reads it."""
    attributes = {"class": "notice bad refusal", "role": "alert", "tabindex": "-1", "autofocus": ""}
    return builder.P(_NOT_IN_HTML.sub("", cause), attributes)
