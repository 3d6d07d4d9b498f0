"""Keeping a job's secrets out of Redis: only references to the workers' environment may travel."""

from gluecrawl.environment import REFERENCE
from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Origin
from gluecrawl.jobs.options import Options

PLAIN_HEADERS = ("accept", "cache-control", "content-type", "origin", "referer", "user-agent", "x-requested-with")
AS_REFERENCE = {
    "header": "'Authorization: Bearer ${TOKEN}'",
    "cookie": "'session=${SESSION}'",
    "auth": "'user:${PASSWORD}'",
    "proxy": "'http://user:${PASSWORD}@proxy.example:3128'",
}


def literal_secret(options: Options, origin: Origin) -> str | None:
    """The name of an option that holds a secret itself. A job that came through the API has no references."""
    for option, value in _secret_values(options):
        if value.strip() and not (origin == "local" and REFERENCE.search(value)):
            return option
    return None


def refuse_literal_secret(options: Options, origin: Origin) -> None:
    if option := literal_secret(options, origin):
        raise UsageError(
            f"The {option} holds a secret, and secrets do not pass through Redis. Set it as an environment variable "
            f"on each worker and refer to that, in single quotes: --{option} {AS_REFERENCE[option]}"
        )


def _secret_values(options: Options) -> list[tuple[str, str]]:
    values = [("cookie", value) for line in options.cookie for value in _cookie_values(line)]
    for header in options.header:
        name, _, value = header.partition(":")
        if name.strip().lower() == "cookie":
            values += [("header", each) for each in _cookie_values(value)]
        elif not name.strip().lower().startswith(PLAIN_HEADERS):
            values.append(("header", value))
    if options.auth:
        values.append(("auth", _password(options.auth)))
    if options.proxy:
        values.append(("proxy", _password(options.proxy.split("://", 1)[-1].rpartition("@")[0])))
    return values


def _cookie_values(line: str) -> list[str]:
    return [pair.split("=", 1)[-1] for pair in line.split(";")]


def _password(credentials: str) -> str:
    """A user name with no password is a token."""
    user, _, password = credentials.partition(":")
    return password or user
