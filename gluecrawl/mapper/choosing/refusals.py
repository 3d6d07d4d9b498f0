"""The messages for what cannot be mapped. Each says what was found instead."""

from gluecrawl.errors import MappingError
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import choose_fields
from gluecrawl.mapper.choosing.single_records import FAIR_QUALITY
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.pages.page import Page

MOST_LISTED = 24
MENU_ENTRY = 20  # characters


def no_records(page: Page) -> MappingError:
    if page.json is None and page.needs_browser and not page.rendered:
        return MappingError(
            f"{page.url} is filled in by scripts, so it needs browser mode. Run again with --mode browser."
        )
    return MappingError(
        f"No records were found on {page.url}. Give the address of a page that lists them, "
        "or point to a value on it with --example NAME=VALUE."
    )


def is_furniture(choice: Choice, missing: list[str]) -> bool:
    """Whether the "records" are only headings, paragraphs or links, which any page has, and not what was asked for."""
    records = choice.records
    found = [ask for ask in choice.asks if ask.name not in missing]
    if (
        records.single
        or any(ask.example or ask.concept is None or ask.concept.role == "text" for ask in found)
        or records.has_figures
    ):
        return False
    if not missing:
        return (choice.open_ended or len(found) == 1) and not records.leads_on and records.count < 4
    texts = [pick.field for pick in choice.picks.values() if pick.field.kind == "text"]
    is_menu = len(missing) > 1 and all(field.trait("linked") and field.length < MENU_ENTRY for field in texts)
    is_slight = is_menu or (not records.leads_on and records.count < 8)
    return records.quality < FAIR_QUALITY or (is_slight and 2 * len(missing) >= len(choice.asks))


def fields_found(*choices: Choice | None) -> str:
    """Such as: title ("Mug"), price ("£4")."""
    found: dict[str, str] = {}
    for choice in filter(None, choices):
        offered = choose_fields(choice.records, Goal(open_ended=True), choice.context)
        for ask in offered.asks:
            if ask.name in offered.picks and (samples := offered.picks[ask.name].field.samples):
                found.setdefault(ask.name, samples[0])
    listed = [f'{name} ("{sample[:40]}")' for name, sample in found.items()]
    return ", ".join(listed[:MOST_LISTED]) or "no field with a clear name"


def require_examples(names: list[str], examples: dict[str, str], pages: list[Page], *choices: Choice | None) -> None:
    """`names` were not found. An example that the pages do not show at all is the user's slip, and no doubt of ours."""
    for name in (name for name in names if name in examples):
        if not any(squeezed(examples[name]) in squeezed(f"{page.document.text} {page.html}") for page in pages):
            raise lacking([name], examples, *choices)


def lacking(names: list[str], examples: dict[str, str], *choices: Choice | None) -> MappingError:
    if unseen := [name for name in names if name in examples]:
        return MappingError(
            f"The example for '{unseen[0]}', {examples[unseen[0]]!r}, is not a value of any record on the sample "
            "pages. "
            f"Copy it exactly as the first page shows it. Found: {fields_found(*choices)}."
        )
    return MappingError(
        f"Could not find {' or '.join(map(repr, names))}. Found: {fields_found(*choices)}. "
        f"Use one of those, mark the column as optional ({names[0]}?), or point to a value with --example "
        f"{names[0]}=VALUE."
    )
