"""The form that makes a job, and changes it later. A field that is left as it was shown keeps what the job has."""

from typing import Any

import msgspec
from starlette.responses import Response

from gluecrawl.columns import Columns, WantedColumn
from gluecrawl.environment import page_cap
from gluecrawl.errors import UsageError
from gluecrawl.jobs.destinations import HIDDEN
from gluecrawl.jobs.job import Job, Target, describe
from gluecrawl.jobs.options import Kind, Options
from gluecrawl.jobs.url_list import clean_url
from gluecrawl.pages.urls import host_of
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.fields import (
    ANY_DEPTH,
    FIELDS,
    IN_VIEW,
    LOGIN_PARTS,
    Fold,
    FormField,
    folds_for,
    text_of,
)
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.limits import NEW_JOBS, NEW_RUNS
from gluecrawl.server.routing import Endpoints

endpoint = Endpoints()
CRAWL_PAGES = 1000
FOR_THE_SITE = ("login_field", "cookie", "header", "auth")


@endpoint("GET", "/new")
def show_new(call: Call) -> Response:
    return _form(call, None, *_blank(call))


@endpoint("POST", "/new", limit=NEW_JOBS)
def create(call: Call) -> Response:
    target, options = _blank(call)
    urls, values = _urls(call), _values(call, target.kind, options)
    _, run = call.service.create_job(
        target.kind, urls, call.text("goal"), call.text("columns"), values, call.text("name") or None, call.user.origin
    )
    return call.go(f"/runs/{run.id}")


@endpoint("GET", "/jobs/{job}/edit")
def show_edit(call: Call) -> Response:
    job = _editable(call)
    return _form(call, job, job.target, job.options)


@endpoint("POST", "/jobs/{job}/edit", limit=NEW_RUNS)
def edit(call: Call) -> Response:
    job, urls = _editable(call), _urls(call)
    values = _values(call, job.kind, job.options)
    if tuple(urls) != job.target.urls:
        values.pop("example", None)  # they were seen on the old pages
    columns: Columns = call.text("columns")
    if columns == _column_text(job.target.columns):
        columns = job.target.columns  # the API can give names that this text cannot
    target, options = describe(job.kind, urls, call.text("goal"), columns, values, call.user.origin)
    _check_secrets_stay(call, job, target, options)
    run = call.service.change_job(job, target, options, call.text("name") or job.name, bool(call.text("run")))
    return call.go(f"/runs/{run.id}") if run else call.go(f"/jobs/{job.id}", "Saved. The next run goes by it.")


def _blank(call: Call) -> tuple[Target, Options]:
    """The form promises every page of a crawl, so no depth stops one."""
    if call.text("kind") != "crawl":
        return Target("scrape", ()), Options()
    return Target("crawl", ()), Options(max_depth=ANY_DEPTH, max_pages=min(CRAWL_PAGES, page_cap() or CRAWL_PAGES))


def _editable(call: Call) -> Job:
    job = call.job
    if not call.user.may_edit(job):
        raise RefusalError(403, "not_local", "The owner set this job up, so a key cannot change it. Make a new job.")
    if job.file:
        raise UsageError(f"The job {job.name} follows the file {job.file}. Change it there.")
    return job


def _folds(call: Call, kind: Kind) -> list[Fold]:
    return folds_for(kind, call.user.origin == "local")


def _form(call: Call, job: Job | None, target: Target, options: Options) -> Response:
    texts = {name: text_of(field, target.kind, options) for name, field in FIELDS.items()}
    saved = {name for name, field in FIELDS.items() if field.is_secret and _secrets(field, options)}
    return call.page(
        "job_form",
        job=job,
        target=target,
        columns=_column_text(target.columns),
        in_view=IN_VIEW[target.kind],
        folds=_folds(call, target.kind),
        texts=texts,
        saved=saved,
        in_use=saved.union(filter(texts.get, texts)),
    )


def _column_text(columns: tuple[WantedColumn, ...]) -> str:
    return ", ".join(each.name + f":{each.type}" * (each.type != "text") + "?" * each.optional for each in columns)


def _secrets(field: FormField, options: Options) -> list[str]:
    """Those that the field stands for. Three fields share the login's."""
    value = getattr(options, field.option)
    if field.option != "login_field":
        return [value] if isinstance(value, str) else list(value or ())
    owners = {box: name for name, box in LOGIN_PARTS.items()}
    return [pair for pair in value if owners.get(pair.partition("=")[0], "login_field") == field.name]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _urls(call: Call) -> list[str]:
    return _lines(f"{call.text('url')}\n{call.text('more_urls')}")


def _values(call: Call, kind: Kind, old: Options) -> dict[str, Any]:
    values: dict[str, Any] = msgspec.to_builtins(old)
    for field in (*IN_VIEW[kind], *(field for fold in _folds(call, kind) for field in fold.fields)):
        text = call.text(field.name)
        is_changed = _lines(text) != _lines(text_of(field, kind, old)) or field.name in call.form.getlist("forget")
        if is_changed and field.option != "login_field":
            values[field.name] = (_lines(text) if field.control == "lines" else text) or None
    if kind == "crawl" and not call.text("max_depth"):
        values["max_depth"] = ANY_DEPTH
    if values.get("output") != old.output and HIDDEN in (values.get("output") or ""):
        raise UsageError(f"In “Deliver to”, type the password again in place of {HIDDEN}.")
    return values | {"login_field": _login_fields(call, old)}


def _login_fields(call: Call, old: Options) -> list[str]:
    """Those that are saved go when the login page does."""
    typed = {"login_field": _lines(call.text("login_field"))}
    typed |= {name: [f"{box}={call.form[name]}"] if call.text(name) else [] for name, box in LOGIN_PARTS.items()}
    kept = [name for name in typed if call.text("login_url") and name not in call.form.getlist("forget")]
    pairs = [
        pair for name, new in typed.items() for pair in new or (name in kept and _secrets(FIELDS[name], old)) or ()
    ]
    names = {pair.partition("=")[0] for pair in pairs}
    if bool(pairs) != bool(call.text("login_url")) or names == {LOGIN_PARTS["login_user"]}:
        raise UsageError("To log in, fill in “Login page”, “User name or email” and “Password”.")
    return pairs


def _check_secrets_stay(call: Call, job: Job, target: Target, options: Options) -> None:
    """A saved password is hidden. It must not be had by pointing the job at another site."""

    def hosts(urls: tuple[str, ...], login_url: str | None) -> tuple[set[str], str | None]:
        return set(map(host_of, urls)), login_url and host_of(clean_url(login_url))

    (old, old_login), (new, login) = (
        hosts(job.target.urls, job.options.login_url),
        hosts(target.urls, options.login_url),
    )
    if new <= old and login in (None, old_login):
        return
    for field in FIELDS.values():
        before = _secrets(field, job.options) if field.option in FOR_THE_SITE else []
        if before and before == _secrets(field, options) and not call.text(field.name):
            raise UsageError(f"What is saved in “{field.label}” was for another site. Type it again, or remove it.")
