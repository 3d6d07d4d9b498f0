"""The options that the job form offers, in the words of a person who writes no code."""

from typing import Literal, NamedTuple

from gluecrawl.downloads.login_page import PASSWORD_BOX, USER_BOX
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Kind, Options, Texts, declared, shown
from gluecrawl.wording import counted

ANY_DEPTH = 1_000_000
LOGIN_PARTS = {"login_user": USER_BOX, "login_password": PASSWORD_BOX}  # two of the login's fields
CHOICES = {
    "mode": {"": "Only where a page needs one", "http": "Never", "browser": "Always"},
    "date_order": {"": "As the site shows", "dmy": "Day first", "mdy": "Month first"},
    "content": {"": "Markdown", "text": "Plain text", "urls": "Only its address"},
}


class FormField(NamedTuple):
    name: str
    label: str
    help: str = ""
    example: str = ""

    @property
    def option(self) -> str:
        return "login_field" if self.name in LOGIN_PARTS else self.name

    @property
    def is_secret(self) -> bool:
        return "secret" in declared()[self.option].traits

    @property
    def choices(self) -> dict[str, str]:
        return CHOICES.get(self.name, {})

    @property
    def control(self) -> Literal["box", "select", "lines", "password", "text"]:
        if self.name in ("login_password", "auth"):
            return "password"
        type_ = declared()[self.name].type if self.name in declared() else str
        return "box" if type_ is bool else "select" if self.choices else "lines" if type_ is Texts else "text"


class Fold(NamedTuple):
    title: str
    fields: list[FormField]
    for_owner: bool = False  # these would let a caller get round the network guard


INSTRUCTIONS = FormField(
    "instructions", "Which pages?", "Leave this empty for all of them.", "only the guides, not the blog"
)
PAGE_LIMIT = FormField(
    "max_pages", "Page limit", "A run stops after this many pages. Detail pages do not count.", "100"
)
CRAWL_LIMIT = PAGE_LIMIT._replace(help="A run stops after this many pages, and tells you if there are more.")
IN_VIEW: dict[Kind, list[FormField]] = {"scrape": [], "crawl": [INSTRUCTIONS, CRAWL_LIMIT]}
FOLDS = [
    Fold(
        "Log in",
        [
            FormField("login_url", "Login page", "The page with the login form.", "https://example.com/login"),
            FormField("login_user", "User name or email"),
            FormField("login_password", "Password"),
            FormField("login_field", "Other login fields", "If the form asks for more: one a line.", "company=acme"),
            FormField("cookie", "Cookies", "In place of a login: one a line.", "session=…"),
            FormField("header", "Headers", "One a line.", "Authorization: Bearer …"),
            FormField("auth", "Browser prompt login", "Where the browser itself asks for one.", "user:password"),
        ],
    ),
    Fold(
        "Filter the rows",
        [
            FormField(
                "where",
                "Keep rows where",
                "Compare columns with < > = or like, and join with and, or. Put text in single quotes.",
                "price < 20 and name like '%mug%'",
            ),
            FormField(
                "key", "Key columns", "What tells one row from another. Leave this empty to have it found.", "link"
            ),
            FormField("only_new", "Only new rows", "Deliver only the rows that no earlier good run had."),
            FormField("allow_empty", "Allow an empty list", "A run with no rows does not mean that the job is broken."),
        ],
    ),
    Fold(
        "Send notices",
        [
            FormField(
                "notify",
                "Send notices to",
                "A message goes here when a run goes wrong, heals or has changes. One Apprise address a line, such as "
                "ntfy://TOPIC, mailto://USER:PASSWORD@gmail.com or a Slack webhook's.",
                "ntfy://my-prices",
            )
        ],
        for_owner=True,
    ),
    Fold(
        "Deliver",
        [
            FormField(
                "output",
                "Deliver to",
                "Each good run goes to a file on the server, s3://BUCKET/rows.csv or postgresql://…?table=NAME.",
                "~/rows.xlsx",
            ),
            FormField("download", "Save the files of", "Columns that link to files or pictures, one a line.", "image"),
            FormField("download_dir", "Folder for those files", "On the server.", "~/pictures"),
            FormField("excel", "CSV for Excel", "Excel then reads the accents and symbols of a CSV file rightly."),
        ],
        for_owner=True,
    ),
    Fold(
        "Limit the pages",
        [
            PAGE_LIMIT,
            FormField("max_depth", "Link depth", "How many links from the first page to go at most."),
            FormField("include", "Only paths that match", "One a line. Any text is written .*", "/docs/"),
            FormField("exclude", "Never paths that match", "One a line.", "/blog/"),
            FormField("sitemap", "Use the sitemap", "Finds pages that no other page links to."),
            FormField("subdomains", "Follow subdomains", "Such as docs.example.com from example.com."),
            FormField("external", "Follow other sites"),
        ],
    ),
    Fold(
        "How to read the site",
        [
            FormField("mode", "Use a browser", "It is slower, but sees what a page's scripts add."),
            FormField("date_order", "Date order", "How to read 01/02/2027."),
            FormField("content", "Keep of each page"),
            FormField("chunk", "Chunk size", "Cut pages into pieces of so many characters, for a search index."),
            FormField("delay", "Delay in seconds", "A pause between requests, to spare the site.", "0"),
            FormField("concurrency", "Requests at once", "", "4"),
            FormField("timeout", "Timeout in seconds", "The most time for one page.", "30"),
            FormField("proxy", "Proxy", "", "http://proxy.example:3128"),
            FormField("ca_bundle", "Certificates to trust", "A PEM file on the server."),
            FormField("main_only", "Main content only", "Drop menus, footers and the like."),
            FormField("ignore_robots", "Ignore robots.txt", "Only if the site is yours, or its owner allows it."),
            FormField("accept", "Accept an unsure mapping", "Take the rows without asking about doubts."),
            FormField("no_heal", "Never heal", "When the site changes, stop instead of finding the columns again."),
        ],
    ),
]
FIELDS = {field.name: field for field in (INSTRUCTIONS, *(field for fold in FOLDS for field in fold.fields))}


def folds_for(kind: Kind, is_owner: bool) -> list[Fold]:
    def belongs(field: FormField) -> bool:
        option, in_view = declared()[field.option], any(field.name == each.name for each in IN_VIEW[kind])
        return option.applies_to(kind) and (is_owner or "local" not in option.traits) and not in_view

    folds = (fold._replace(fields=list(filter(belongs, fold.fields))) for fold in FOLDS)
    return [fold for fold in folds if fold.fields and (is_owner or not fold.for_owner)]


def text_of(field: FormField, kind: Kind, options: Options) -> str:
    """What the field shows. It is empty for a secret, and for what is usual."""
    if field.name == "max_depth" and kind == "crawl":
        return "" if options.max_depth == ANY_DEPTH else str(options.max_depth)
    value = None if field.is_secret else shown(options).get(field.name)
    if isinstance(value, list | tuple):
        return "\n".join(value)
    return "" if value is None or value is False else "on" if value is True else str(value).removesuffix(".0")


def summary_of(job: Job, is_owner: bool) -> list[tuple[str, str]]:
    """The options that are set, each with its label."""
    lines = []
    for name, value in ({"max_depth": None} | shown(job.options)).items():
        field = FIELDS.get(name) or FormField(name, name.replace("_", " ").capitalize())
        if name == "inputs":
            text = counted(len(job.options.inputs), "line")
        else:
            text = str(value) if field.is_secret else text_of(field, job.kind, job.options)
        if text and name != "login_field" and (is_owner or "local" not in declared()[name].traits):
            lines.append((field.label, field.choices.get(text) or text.replace("\n", ", ")))
    return lines
