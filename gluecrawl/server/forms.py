"""Requests that carry options. How they are read, and their JSON Schema, come from the declared options."""

import re
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, TypeVar

import msgspec
from msgspec import Struct

from gluecrawl.errors import UsageError
from gluecrawl.jobs.options import Kind, Options, declared

# Names that other crawlers' APIs have made familiar.
SPELLINGS = {
    "maxDepth": "max_depth",
    "limit": "max_pages",
    "maxPages": "max_pages",
    "maxPathDepth": "max_path_depth",
    "allowSubdomains": "subdomains",
    "allowExternalLinks": "external",
    "includePaths": "include",
    "excludePaths": "exclude",
}


class Form(Struct, kw_only=True):
    """Its options stand beside its own fields, or in an `options` object."""

    kind_of_job: ClassVar[Kind | None] = None  # narrows the options that are offered
    only: ClassVar[Collection[str]] = ()  # so do these names

    options: dict[str, Any] = {}
    ignored: list[str] = []  # keys that are neither a field nor an option


AnyForm = TypeVar("AnyForm", bound=Form)


def read_form(body: Mapping[str, Any], form_type: type[AnyForm]) -> AnyForm:
    """Raises msgspec.ValidationError for a bad field. The options are checked when they are used."""
    own = set(form_type.__struct_fields__) - {"ignored"}
    given = {key: value for key, value in body.items() if value is not None}
    form = msgspec.convert({key: value for key, value in given.items() if key in own}, form_type, strict=False)
    beside = {key: value for key, value in given.items() if key not in own}
    form.ignored = [key for key in beside if not _option_named(key)]
    values: dict[str, Any] = {}
    for key, value in [*(pair for pair in beside.items() if _option_named(pair[0])), *form.options.items()]:
        name = _option_named(key) or key
        if values.setdefault(name, value) != value:
            raise UsageError(f"The option {name} is given twice, with different values. Keep one.")
    form.options = values
    return form


def _option_named(key: str) -> str | None:
    name = SPELLINGS.get(key) or re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key).lower()
    return next((each for each in (name, name.removesuffix("s")) if each in declared()), None)


def add_options(schema: dict[str, Any], form_type: type[Form]) -> dict[str, Any]:
    """Complete the schema of a form with the options that a caller may set, and return their schemas."""
    offered = {
        name: msgspec.json.schema(Options.__annotations__[name])
        for name, option in declared().items()
        if "local" not in option.traits
        and option.applies_to(form_type.kind_of_job)
        and (not form_type.only or name in form_type.only)
    }
    for name, each in offered.items():
        option = declared()[name]
        each["description"] = option.text + (f", as {option.value}" if set(option.value) & set(":=") else "")
        each["description"] += f" (default: {option.default})" if option.default else ""
    own = {name: each for name, each in schema["properties"].items() if name not in Form.__struct_fields__}
    schema["properties"] = own | offered
    return offered
