"""Outputs that are URLs: telling them from paths, and keeping their secrets out of sight."""

import re
from urllib.parse import quote, unquote

from gluecrawl.environment import REFERENCE, reveal

HIDDEN = "***"
DATABASES = ("postgresql", "postgres", "sqlite", "mysql", "mariadb")
SCHEME = re.compile(r"([a-z][a-z\d]+)[\w+.-]*://", re.IGNORECASE)
# People do not escape the / ? # and @ in a password, so it reaches to the last @. What follows a port is no password.
PASSWORD = re.compile(r"([\w+.-]+://[^:/\[]*:)(?!\d+/[^@]*[?][^@]*=)(.*)(?=@)", re.DOTALL)
SECRET_PARAMETER = re.compile(r"([?&]\w*(?:pass|pwd|secret|token|key|auth|sig|odbc)\w*=)([^&]*)", re.IGNORECASE)


def scheme_of(output: str) -> str:
    """Without a driver: postgresql for postgresql+psycopg://. Empty for a path."""
    return match[1].lower() if (match := SCHEME.match(output)) else ""


def is_destination(output: str | None) -> bool:
    """A URL, or a reference to one in the environment."""
    return bool(output and (scheme_of(output) not in ("", "file") or REFERENCE.match(output)))


def is_database(url: str) -> bool:
    return bool(scheme_of(url) and (scheme_of(url) in DATABASES or re.search(r"[?&]table=", url)))


def masked(output: str) -> str:
    if not is_destination(output):
        return output

    def hide(match: re.Match[str]) -> str:
        return match[1] + (match[2] if REFERENCE.fullmatch(match[2]) else HIDDEN)

    return SECRET_PARAMETER.sub(hide, PASSWORD.sub(hide, output, count=1))


def revealed(output: str) -> str:
    """With each ${NAME} filled in, and the password escaped as a URL needs it."""
    match = PASSWORD.match(output)
    if match and REFERENCE.search(match[2]):
        output = match[1] + quote(reveal(match[2], "local"), safe="") + output[match.end() :]
    url = PASSWORD.sub(lambda found: found[1] + quote(found[2], safe="%"), reveal(output, "local"), count=1)
    # In ${DATABASE_URL}?table=NAME, the variable may have a query of its own.
    return re.sub(r"(\?.*)\?(?=table=)", r"\1&", url)


def reason(error: BaseException, url: str) -> str:
    """What a library said, on one line and without the URL's secrets."""
    text = " ".join(str(error).split()) or type(error).__name__
    for match in (*PASSWORD.finditer(url), *SECRET_PARAMETER.finditer(url)):
        for secret in filter(None, (match[2], unquote(match[2]))):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, text)
    return text[:300].rstrip(". ")
