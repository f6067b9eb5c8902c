"""The program that Label Studio's own environment runs. It can import nothing of Termtide.

`python -I server_process.py` brings the database up to date. Given a port, it goes on to serve it.
Unlike `label-studio start`, it ends with its parent and never moves to another port.
"""

import os
import secrets
import sys
import threading
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any


def load(name: str) -> Any:
    """Import a dotted name. Django needs its settings first, and Termtide's own environment has no Django."""
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(module), attribute)


def end_with_parent() -> None:
    # The pipe closes however the parent ends, SIGKILL included.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def without_tips(respond: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return middleware that blocks the tips route, which fetches advertisements from GitHub and has no switch."""
    not_found = load("django.http.HttpResponseNotFound")
    return lambda request: not_found() if request.path.startswith("/heidi-tips") else respond(request)


def same_origin_only(respond: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return middleware that refuses cross-site requests.

    Label Studio checks its login forms for them, but not its API, which takes the same cookie.
    """
    forbidden, trusted = load("django.http.HttpResponseForbidden"), load("django.conf.settings").CSRF_TRUSTED_ORIGINS

    def checked(request: Any) -> Any:
        allowed = (None, f"http://{request.get_host()}", *trusted)
        if request.method in ("GET", "HEAD") or request.headers.get("Origin") in allowed:
            return respond(request)
        return forbidden("This request comes from another site. Check label_studio_public_url.")

    return checked


def with_data_version(respond: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return middleware that answers HEAD /health with a value that changes after each request that may write."""
    version = secrets.token_hex(8)

    def noted(request: Any) -> Any:
        nonlocal version
        if (request.method, request.path) == ("HEAD", "/health"):
            return load("django.http.HttpResponse")(headers={"Termtide-Data-Version": version, "Content-Length": "0"})
        try:
            return respond(request)
        finally:
            if request.method not in ("GET", "HEAD"):
                version = secrets.token_hex(8)

    return noted


def add_bulk_update() -> None:
    """Add a route that changes many tasks and predictions at once. The stock ones take 30 to 90 ms for each."""
    tasks, predictions = load("tasks.models.Task").objects, load("tasks.models.Prediction").objects

    def only(change: dict[str, Any], *names: str) -> dict[str, Any]:
        return {name: change[name] for name in names if name in change}

    def update(request: Any) -> Any:
        visible = {"project__organization": request.user.active_organization}
        with load("django.db.transaction.atomic")():
            now = {"updated_at": load("django.utils.timezone.now")()}
            for change in request.data.get("predictions", []):
                found = predictions.filter(id=change["id"], task=change["task"], **visible)
                if found.update(**only(change, "model_version", "score", "result"), **now):
                    tasks.filter(id=change["task"]).update(**now)
            for change in request.data.get("tasks", []):
                tasks.filter(id=change["id"], **visible).update(**only(change, "is_labeled", "meta"), **now)
        return load("rest_framework.response.Response")(status=204)

    route = load("django.urls.path")("api/termtide/bulk", load("rest_framework.decorators.api_view")(["PATCH"])(update))
    import_module(load("django.conf.settings").ROOT_URLCONF).urlpatterns.insert(0, route)


def configure(port: str) -> None:
    sys.path.insert(0, load("label_studio.server.LS_PATH"))
    os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
    settings = load("django.conf.settings")
    # With the stock options, an import that meets a reviewer's submission fails or loses its predictions.
    settings.DATABASES["default"]["OPTIONS"].update(
        timeout=60, transaction_mode="IMMEDIATE", init_command="PRAGMA journal_mode = WAL"
    )
    # Otherwise every request, even one that only reads, makes SQLite create and delete its log's files.
    settings.DATABASES["default"]["CONN_MAX_AGE"] = None
    layers = without_tips, same_origin_only, with_data_version
    settings.MIDDLEWARE[:0] = [f"{__name__}.{layer.__name__}" for layer in layers]
    # Otherwise half an emoji in one annotation makes every list with its task fail, which stops all syncing.
    load("rest_framework.renderers.JSONRenderer").ensure_ascii = True
    # Browsers share cookies between ports, so two workspaces would log each other out.
    settings.SESSION_COOKIE_NAME = f"termtide-{port}"
    # The request log would hold the secret of an invitation link.
    settings.LOGGING["loggers"]["django.server"] = {"level": "CRITICAL"}
    # Both are about Label Studio's own code, and would be most of the log: one comes with every poll that has news.
    settings.LOGGING["loggers"]["core.label_config"] = {"level": "ERROR"}
    warnings.filterwarnings("ignore", "DateTimeField .* received a naive datetime")


def keep_order() -> None:
    """Serve the lowest prediction score first where Label Studio would choose at random.

    It does so among the tasks that await a second reviewer, and among all once a project has several members.
    """
    serving: Any = import_module("projects.functions.next_task")

    def first_unlocked(tasks: Any, user: Any, **_: Any) -> Any:
        return serving._get_first_unlocked(tasks.order_by("predictions__score", "id"), user)

    serving._get_random_unlocked = first_unlocked


def admit(email: str, password: str, token: str) -> None:
    """Make these credentials work, whatever the database had."""
    users, organizations = load("users.models.User").objects, load("organizations.models.Organization")
    user = users.filter(email=email).first() or users.create_user(email=email, password=password)
    if not user.check_password(password):
        user.set_password(password)
    organization = organizations.objects.first() or organizations.create_organization(created_by=user, title="Termtide")
    organization.add_user(user)
    organization.jwt.legacy_api_tokens_enabled = True
    organization.jwt.save()
    user.active_organization = organization
    user.save()
    tokens = load("rest_framework.authtoken.models.Token").objects
    tokens.filter(user=user).delete()
    tokens.create(user=user, key=token)


def listen(addresses: list[str], port: int, application: Any) -> None:
    """Serve on all the addresses. All are bound first, so that an answer on one means that all are served."""
    django = import_module("django.core.servers.basehttp")
    servers = [django.ThreadedWSGIServer((address, port), django.WSGIRequestHandler) for address in addresses]
    for server in servers:
        server.set_app(application)
    for server in servers[1:]:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    servers[0].serve_forever()


def main(port: str = "") -> None:
    threading.Thread(target=end_with_parent, daemon=True).start()
    credentials = [os.environ.pop(f"TERMTIDE_{name}", "") for name in ("EMAIL", "PASSWORD", "TOKEN")]
    configure(port)
    application = load("django.core.wsgi.get_wsgi_application")()
    if not load("label_studio.server.is_database_synchronized")("default"):
        load("django.core.management.call_command")("migrate", verbosity=0)
    if port:
        with load("django.db.transaction.atomic")():
            admit(*credentials)
    # Closing also folds the write-ahead log into the database file.
    load("django.db.connections").close_all()
    if port:
        # Otherwise each answer on a kept connection waits 40 ms for an acknowledgement.
        load("django.core.servers.basehttp.WSGIRequestHandler").disable_nagle_algorithm = True
        keep_order()
        add_bulk_update()
        listen(os.environ["TERMTIDE_ADDRESSES"].split(), int(port), application)


if __name__ == "__main__":
    main(*sys.argv[1:])
