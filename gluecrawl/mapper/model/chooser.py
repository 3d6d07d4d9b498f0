"""The LLM chooser. It reviews the built-in chooser's work: settles close calls, and finds columns that were missed."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

from gluecrawl.mapper.choosing.choice import Choice, Pick
from gluecrawl.mapper.choosing.lists import worth
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.model.checks import Answers, decoy_for, is_credible, revised, verified, with_picks
from gluecrawl.mapper.model.client import ModelError, Usage, configured_model
from gluecrawl.mapper.model.client import ask as ask_model
from gluecrawl.mapper.model.prompts import (
    SYSTEM,
    Question,
    fields_question,
    keys_of,
    naming_question,
    records_question,
    shortlist,
)
from gluecrawl.mapper.model.selectors import selectors_question, tried_selector

MOST_LISTS = 5
COLUMNS_PER_QUESTION = 10  # the schema lists every id for every column, and providers limit its size
OTHER_NAMES = ("title", "description", "category", "author", "date", "price", "quantity", "link")


class ModelChooser:
    """Serves one mapping. What goes wrong is told in the goal's notes, and the built-in choice stands."""

    def __init__(self, goal: Goal, usage: Usage) -> None:
        self.goal = goal
        self.usage = usage
        self.failure: str | None = None

    def review(self, choice: Choice | None, rivals: Iterable[Choice]) -> Choice | None:
        """`rivals` holds the built-in choice of fields in each record set of the page, likeliest first."""
        if self.failure:
            return choice
        try:
            if choice is None or not choice.has_most_columns:
                other = self._other_records(choice, list(islice(rivals, MOST_LISTS)))
                if other and worth(other := self._with_fields(other)) > (worth(choice) if choice else 0.0):
                    return other
            return self._with_fields(choice) if choice else None
        except ModelError as error:
            self.failure = f"{error} The built-in chooser was used instead."
            self.goal.notes.append(self.failure)
            return choice

    def _other_records(self, held: Choice | None, rivals: list[Choice]) -> Choice | None:
        rivals = [rival for rival in rivals if rival.records.fields and rival.asks]
        if len(rivals) > 1:
            chosen = self._ask(records_question(self.goal.text, rivals[0].asks, rivals))["list"]
            rivals = [rival for rival in rivals if rival.records.id == chosen]
        return next((r for r in rivals if held is None or r.records.selector != held.records.selector), None)

    def _with_fields(self, choice: Choice) -> Choice:
        asks = [ask for ask in choice.asks if not ask.example]
        for start in range(0, len(asks), COLUMNS_PER_QUESTION):
            choice = self._with_columns(choice, asks[start : start + COLUMNS_PER_QUESTION])
        return choice

    def _with_columns(self, choice: Choice, asks: list[Ask]) -> Choice:
        fields, decoys = shortlist(choice, asks), decoy_for(choice.asks)
        asked = [*asks, *decoys]
        reply = self._ask(fields_question(self.goal.text, asked, fields))
        by_id = {field.id: field for field in fields}
        answers = {ask.name: by_id.get(reply[key]) for ask, key in zip(asked, keys_of(asked), strict=True)}
        if not is_credible(answers, decoys, choice):
            raise ModelError(f"The model {configured_model()} gave answers that the page contradicts.")
        choice = revised(choice, answers)
        missing = [ask for ask in asks if ask.name not in choice.picks]
        found = _verified(choice, missing, answers)
        if unfound := [ask for ask in missing if ask.name not in found]:
            found |= _verified(choice, unfound, self._written(choice, unfound))
        return with_picks(choice, self._confirmed(found))

    def _written(self, choice: Choice, asks: list[Ask]) -> Answers:
        if choice.records.data is not None:  # every path into JSON is a candidate already
            return {}
        reply = self._ask(selectors_question(self.goal.text, asks, choice.records))
        return {a.name: tried_selector(reply[key], choice.records) for a, key in zip(asks, keys_of(asks), strict=True)}

    def _confirmed(self, found: dict[str, Pick]) -> dict[str, Pick]:
        """Asked for a column, a model may offer the nearest thing. So it must also name that field, given a choice."""
        if not found:
            return {}
        fields = [replace(pick.field, id=f"f{number}") for number, pick in enumerate(found.values(), 1)]
        labelled = [meaning for field in fields for meaning in field.meanings]
        reply = self._ask(naming_question(fields, sorted({*found, *labelled, *OTHER_NAMES})))
        return {name: found[name] for name, field in zip(found, fields, strict=True) if reply[field.id] == name}

    def _ask(self, question: Question) -> dict[str, Any]:
        return ask_model(SYSTEM, question.prompt, question.schema, self.usage)


def _verified(choice: Choice, asks: list[Ask], answers: Answers) -> dict[str, Pick]:
    offered = {ask.name: verified(ask, field, choice) for ask in asks if (field := answers.get(ask.name))}
    picks = with_picks(choice, {name: pick for name, pick in offered.items() if pick}).picks
    return {name: picks[name] for name in offered if name in picks}
