"""What every peer's script is given, and how it hands in its result: `SCRIPT WORK URL OUTPUT`."""

import csv
import json
import shutil
import sys
from pathlib import Path
from typing import Any

WORK, URL, OUTPUT = sys.argv[1:]
GIVES_ROWS = WORK in ("listing", "details")
CONCURRENCY = 16
CHROMIUM = shutil.which("chromium")
TEXT_COLUMNS = {"name": "h3 a", "price": ".price", "rating": ".rating", "brand": ".brand", "stock": ".stock"}
DETAIL_COLUMNS = {"sku": "tr:nth-child(1) td", "weight": "tr:nth-child(2) td", "description": ".description"}


def read_texts(node: Any, columns: dict[str, str]) -> dict[str, Any]:
    """For selectors in parsel's style."""
    return {name: node.css(f"{selector}::text").get() for name, selector in columns.items()}


def read_card(card: Any, absolute: Any) -> dict[str, Any]:
    row = read_texts(card, TEXT_COLUMNS)
    return row | {"price": float(row["price"][1:]), "link": absolute(card.css("h3 a::attr(href)").get())}


def save(items: list[dict[str, Any]]) -> None:
    with Path(OUTPUT).open("w", newline="") as file:
        if GIVES_ROWS:
            writer = csv.DictWriter(file, list(items[0]))
            writer.writeheader()
            writer.writerows(items)
        else:
            file.writelines(json.dumps(item) + "\n" for item in items)
