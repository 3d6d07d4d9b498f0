"""The corpus of saved real pages, and how its sites are split for fitting and scoring. It is not in this repository."""

import gzip
import hashlib
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gluecrawl import Page

DEFAULT = Path(__file__).resolve().parents[2] / "shared" / "corpus"
FOLDS = 5
# Labels that stand between a site's name and its country, as in example.co.uk.
SECOND_LEVEL = re.compile(r"com?|org|net|gov|ac|edu|or|ne|go|jus")

Case = dict[str, Any]


def cases(name: str, corpus: Path = DEFAULT) -> list[Case]:
    with (corpus / f"{name}.jsonl").open(encoding="utf8") as lines:
        return [json.loads(line) for line in lines]


def pages_of(case: Case, corpus: Path = DEFAULT) -> list[Page]:
    return [Page(p["url"], gzip.decompress((corpus / p["file"]).read_bytes()).decode()) for p in case["pages"]]


def site_of(case: Case) -> str:
    """The name that a site has in every country, and that a platform's customers share: they share a template too."""
    *names, _ = (urlsplit(case["pages"][0]["url"]).hostname or "").split(".")
    if len(names) > 1 and SECOND_LEVEL.fullmatch(names[-1]):
        names.pop()
    return names[-1] if names else case["id"]


def is_set_aside(case: Case) -> bool:
    """A fifth of the sites. Nothing is fitted or tuned to them."""
    return _draw("aside", case) == 0


def fold_of(case: Case) -> int:
    return _draw("fold", case)


def _draw(purpose: str, case: Case) -> int:
    return int(hashlib.sha256(f"{purpose} {site_of(case)}".encode()).hexdigest(), 16) % FOLDS
