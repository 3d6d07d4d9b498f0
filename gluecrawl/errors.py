"""The errors that users see. Each message names the cause and the next step."""


class GluecrawlError(Exception):
    exit_code = 1


class UsageError(GluecrawlError):
    """What was typed or passed in cannot be used."""

    exit_code = 2


class UnknownError(UsageError):
    """No job or run has that name or id."""


class BusyError(GluecrawlError):
    """Another process has the job, or has already ended the run."""


class MappingError(GluecrawlError):
    """No config that can be trusted was found."""


class MissingExtraError(GluecrawlError):
    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra. In a checkout of Gluecrawl, run: pip install '.[{extra}]'"
        )


class StartPageError(GluecrawlError):
    """No start page could be read."""


class OutageError(GluecrawlError):
    """Something that the run depends on went away. The run stays open, to be resumed."""


class LoginError(OutageError):
    """The site's login form did not let the job in."""
