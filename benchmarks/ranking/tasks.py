"""Turns a labelled case into the ways that a person might ask for it."""

import random
from dataclasses import dataclass, field

from gluecrawl.columns import Wanted, parse_columns
from gluecrawl.mapper.goal.goals import read_goal

OTHER_NAMES = {
    "url": "link",
    "title": "name",
    "published_date": "date published date_published publication_date",
    "author": "byline writer written_by",
    "servings": "yield serves portions",
    "rating": "stars average_rating",
    "rating_count": "votes number_of_ratings",
    "sku": "item_number product_code",
    "price": "cost current_price",
    "availability": "stock stock_status",
    "brand": "manufacturer",
    "bedrooms": "beds",
    "floor_area": "size area",
}
# What a record of each kind does not have.
LACKED = {
    "news": "price sku isbn prep_time bedrooms salary calories brand weight mileage",
    "recipe": "sku isbn bedrooms salary mileage company warranty year_built",
    "product": "prep_time bedrooms salary calories director mileage venue",
    "property": "isbn calories prep_time salary brand director",
    "book": "bedrooms calories salary mileage cook_time",
}


@dataclass
class Task:
    way: str  # "named", "goals", "examples" and "absent" are as the corpus's scorer asks
    goal: str | None
    columns: dict[str, str | None]  # the name that is asked for -> the labelled column, or None if the page lacks it
    examples: dict[str, str] = field(default_factory=dict)

    def read(self):
        named = () if self.way in ("goals", "open") else parse_columns(list(self.columns))
        return read_goal(Wanted(goal=self.goal, columns=named, examples=self.examples))


def is_single(case):
    return "values" in case["pages"][0]


def tasks_of(case):
    pick, goal = random.Random(case["id"]), case.get("goal")
    own = {name: name for name in case["columns"]}
    rows = [case["pages"][0]["values"]] if is_single(case) else case["pages"][0]["rows"]
    cells = {name: next((row[name] for row in rows if row.get(name)), None) for name in own}
    examples = {name: cell[0] if isinstance(cell, list) else cell for name, cell in cells.items() if cell}
    lacked = case.get("absent") or pick.sample(kinds := LACKED.get(case.get("kind"), "").split(), min(2, len(kinds)))
    lacked = [name for name in lacked if name not in own] if is_single(case) or case.get("absent") else []
    yield Task("named", goal, own)
    yield Task("examples", goal, own, examples)
    if lacked:
        yield Task("absent", goal, own | dict.fromkeys(lacked))
    some = [name for name in own if pick.random() < 0.7] or list(own)[:1]
    renamed = {pick.choice(OTHER_NAMES.get(name, name).split()): name for name in some}
    if len(renamed) == len(some):
        shown = {name: examples[old] for name, old in renamed.items() if old in examples and pick.random() < 0.15}
        # What other sites lack, this one most likely lacks too.
        yield Task("varied", None, renamed | {name: None for name in case["unlikely"] if name not in renamed}, shown)
    if goal and not is_single(case):
        asked = read_goal(Wanted(goal=goal))
        yield Task("goals", goal, own)
        if asked.subject and not asked.is_narrowed and pick.random() < 0.3:
            yield Task("open", f"all the {' '.join(asked.subject)}s", own)
