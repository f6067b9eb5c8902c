"""From a template to a page."""

import re
from base64 import b64encode
from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from curation.messages import counted
from curation.text.languages import LANGUAGES, language_name
from models.vocabulary import Role

_HERE = Path(__file__).parent
# Both stand in each page, so that the sign-in page needs no route that answers without a login.
_STYLE, _SCRIPT = ((_HERE / name).read_text("utf-8") for name in ("style.css", "script.js"))
_ERROR_TITLES = {403: "Not allowed", 404: "Not found"}
# An option, with its value if that ends the clause. What is in quotation marks is the user's own text, or a command.
_OPTION = re.compile(
    r"""(?<!\w)(['"`]).*?\1(?!\w)"""
    r"|(?<![\w-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?: (?P<value>[\w|-]+)(?=\.(?!\w)|$| or --))?"
)


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src {_hash(_STYLE)}; script-src {_hash(_SCRIPT)}; img-src data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def link(path: str, *ids: object, **query: object) -> str:
    """Return the address of one of our pages. Whatever a user wrote is quoted, and empty filters are left out."""
    given = urlencode({name: "true" if value is True else value for name, value in query.items() if value}, doseq=True)
    return "/".join([path, *(quote(str(id_), safe="") for id_ in ids)]) + (f"?{given}" if given else "")


@pass_context
def _relink(context: Context, **changes: object) -> str:
    """Return this list's address with other filters, at its first page unless an offset is given."""
    return link(context["path"], **context["asked"].model_dump(exclude_defaults=True, exclude={"offset"}) | changes)


def _moment(time: datetime) -> Markup:
    """Render a time in the server's zone. The page's script then puts it in the reader's."""
    return Markup('<time datetime="{}">{}</time>').format(time.isoformat(), f"{time.astimezone():%Y-%m-%d %H:%M}")


def options_in(message: str) -> set[str]:
    """Return the fields that a message names as options: `text_column` for `--text-column`."""
    return {found["name"].replace("-", "_") for found in _OPTION.finditer(message) if found["name"]}


def with_field_names(message: str, labels: Mapping[str, str] | None = None) -> str:
    """Replace each command-line option in a message by its field's label, or else by its name in plain words."""

    def replace(found: re.Match[str]) -> str:
        if not (name := found["name"]):
            return found[0]
        label = (labels or {}).get(name.replace("-", "_")) or name.replace("-", " ").capitalize()
        return f"“{label}: {found['value']}”" if found["value"] else f"“{label}”"

    return _OPTION.sub(replace, message)


_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"link": link, "relink": _relink, "style": Markup(_STYLE), "script": Markup(_SCRIPT)}
_TEMPLATES.filters |= {"counted": counted, "moment": _moment, "number": "{:,}".format, "percent": "{:.0%}".format}
_TEMPLATES.filters |= {"language_name": language_name, "with_field_names": with_field_names}
_TEMPLATES.globals["all_languages"] = list(LANGUAGES)


def rendered(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def page(request: Request, template: str, code: int = 200, /, **values: Any) -> HTMLResponse:
    caller = getattr(request.state, "caller", None)
    shared = {
        "visitor": caller,
        "may": {str(role): caller is not None and caller.role.covers(role) for role in Role},
        "path": request.scope["path"],
        "here": quote(request.scope["path"]) + (f"?{request.query_params}" if request.query_params else ""),
        "workspace_name": request.app.state.workspace.folder.name,
    }
    return HTMLResponse(rendered(template, **shared | values), code)


def error_page(request: Request, code: int, cause: str) -> HTMLResponse:
    if code == HTTPStatus.UNAUTHORIZED:
        if request.method == "GET":
            return page(request, "sign-in", code, cause=None, back=None)
        back = re.sub(r"^\w+://[^/]*", "", request.headers.get("Referer", "")) or "/"
        return page(request, "sign-in", code, cause="You are no longer signed in, so nothing was done.", back=back)
    title = _ERROR_TITLES.get(code, "That did not work")
    return page(request, "error", code, title=title, cause=with_field_names(cause))


def go_to(address: str) -> RedirectResponse:
    """Redirect after a form, but only within this site.

    Browsers read `//host` and `/\\host` as another site, and drop tabs before they do.
    """
    ours = address.startswith("/") and not address.startswith("//") and "\\" not in address and address.isprintable()
    return RedirectResponse(address if ours else "/", HTTPStatus.SEE_OTHER)
