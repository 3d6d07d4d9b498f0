"""The messages for what cannot be mapped. Each says what was found instead."""

from gluecrawl.errors import MappingError
from gluecrawl.mapping.candidates import Choice
from gluecrawl.mapping.choose import choose_fields
from gluecrawl.mapping.goals import Goal
from gluecrawl.pages.page import Page

MOST_LISTED = 12


def no_records(page: Page) -> MappingError:
    if page.json is None and page.needs_browser and not page.rendered:
        return MappingError(
            f"{page.url} is filled in by scripts, so it needs browser mode. Run again with --mode browser."
        )
    return MappingError(
        f"No records were found on {page.url}. Give the address of a page that lists them, "
        "or point to a value on it with --example NAME=VALUE."
    )


def fields_found(*choices: Choice | None) -> str:
    """Such as: title ("Mug"), price ("£4")."""
    found: dict[str, str] = {}
    for choice in filter(None, choices):
        picks = choose_fields(choice.records, Goal(open_ended=True), choice.context).picks
        found = (
            {name: pick.field.samples[0] for name, pick in picks.items()} | found
            if not found
            else found | {name: pick.field.samples[0] for name, pick in picks.items() if name not in found}
        )
    return (
        ", ".join(f'{name} ("{sample[:40]}")' for name, sample in list(found.items())[: 2 * MOST_LISTED])
        or "no field with a clear name"
    )


def lacking(names: list[str], examples: dict[str, str], *choices: Choice | None) -> MappingError:
    if unseen := [name for name in names if name in examples]:
        return MappingError(
            f"The example for '{unseen[0]}', {examples[unseen[0]]!r}, is not a value of any record on the sample pages. "
            f"Copy it exactly as the first page shows it. The site has: {fields_found(*choices)}."
        )
    return MappingError(
        f"The site has no {' or '.join(map(repr, names))}. It has: {fields_found(*choices)}. "
        f"Use one of those, mark the column as optional ({names[0]}?), or point to a value with --example {names[0]}=VALUE."
    )
