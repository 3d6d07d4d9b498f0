"""A model leads the mapping of a page: from the map to the skeleton to the check, and back at most twice."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from gluecrawl.columns import MAX_COLUMNS, Wanted
from gluecrawl.extract.selectors import compile_selector
from gluecrawl.mapper.answers.draft import Draft, Tried
from gluecrawl.mapper.answers.forms import Answer, AnswerError, ColumnAnswer
from gluecrawl.mapper.answers.rows import PAGE
from gluecrawl.mapper.answers.written import admitted
from gluecrawl.mapper.live.sampling import SavedPages, Site
from gluecrawl.mapper.model import questions
from gluecrawl.mapper.model.client import Model
from gluecrawl.mapper.model.questions import ON_DETAIL_PAGE, SYSTEM, Question
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.views.page_map import PageMap
from gluecrawl.mapper.views.quoting import quoted
from gluecrawl.mapper.views.skeleton import Skeleton
from gluecrawl.pages.page import Page

Form = TypeVar("Form")
REVISIONS = 2
FINDS = 3
DECOYS = ("blood_type", "moon_phase")  # columns that no page has: a model that fills one guesses
NOT_SATISFIED = "The model was not satisfied with its own mapping."


class Conversation:
    """Serves one mapping, on as many pages as it takes to find the records."""

    def __init__(self, model: Model, wanted: Wanted, site: Site) -> None:
        self.model, self.wanted, self.site = model, wanted, site
        self.finds = FINDS
        self.names = self._read_goal()

    def _read_goal(self) -> list[str]:
        """Empty if the goal lists no values, so that the columns are named from the page."""
        names = [column.name for column in self.wanted.columns]
        if not names and self.wanted.goal:
            names = [_plain(name) for name in self._ask(questions.about_the_goal(self.wanted.goal))["columns"]]
        return list(dict.fromkeys(filter(None, [*names, *self.wanted.examples])))[:MAX_COLUMNS] if names else []

    def lead(self, pages: Sequence[Page], *, single: bool = False) -> Tried | None:
        """None if the model sees no such records. Raises ModelError if it fails, or the pages contradict it."""
        page_map = PageMap(list(map(Outline, pages)))
        draft, answer, tried, objection = None, Answer(rows=[PAGE]), None, ""
        for _ in range(1 + REVISIONS):
            try:
                if draft is None:
                    answer = answer if single else self._rows(page_map, objection)
                    if not answer.rows:
                        return None
                    draft, objection = Draft(page_map, self.site, self.wanted, self.names, answer), ""
                answer = self._columns(draft, answer, objection)
                if not any(column.at for column in answer.columns) and single:
                    return None
                latest = draft.tried(answer)
            except AnswerError as error:
                objection = _objection(answer, str(error))
                draft = draft if any(column.at for column in answer.columns) or not answer.columns else None
                continue
            if latest.faults:
                if len(latest.faults) > max(1, len(answer.columns) // 2):
                    break  # a slip can be mended, but this is guessing
                objection = _objection(answer, latest.check, *latest.faults)
                continue
            # A column that these rows lack is the usual sign of a wrong list.
            others = page_map.beside(latest.config) if latest.config.missing and not draft.skeleton.is_page else ""
            tried, reply = latest, self._ask(questions.about_the_check(self._task(), latest.check, others))
            if reply["verdict"] == "right":
                return tried
            objection = _objection(answer, tried.check, f"You then said: {quoted(reply['fault'] or '', 400)}")
            draft = None if reply["verdict"] == "rows" and not single else draft
        if tried is None:
            raise self.model.error("gave answers that the page contradicts.")
        tried.config.doubts.append(NOT_SATISFIED)
        return tried

    def _rows(self, page_map: PageMap, objection: str) -> Answer:
        def question(view: str, may_find: bool) -> Question:
            return questions.about_the_map(self._task(), view, may_find)

        return _converted(self._ask_of(page_map, objection, question), Answer)

    def _columns(self, draft: Draft, answer: Answer, objection: str) -> Answer:
        has_details = not (draft.skeleton.is_page or isinstance(self.site, SavedPages))
        decoy = [name for name in DECOYS if self.names and name not in self.names][:1]
        reply = self._ask_of_columns(draft.skeleton, [*self.names, *decoy], objection, has_details)
        answer = _converted({"rows": answer.rows, "next": answer.next, **reply}, Answer)
        if any(column.name in decoy and column.at not in (None, "", ON_DETAIL_PAGE) for column in answer.columns):
            raise self.model.error("gave a place for a value that no page has.")
        answer.columns = _named(answer.columns, self.names)
        if deferred := [column.name for column in answer.columns if column.at == ON_DETAIL_PAGE and has_details]:
            reply = self._ask_of_columns(draft.details(answer.detail_link)[1], deferred, objection, False)
            found = {c.name: c for c in _named(_converted(reply["columns"], list[ColumnAnswer]), deferred)}
            answer.columns = [replace(found[c.name], detail=True) if c.name in found else c for c in answer.columns]
        return answer

    def _ask_of_columns(
        self, skeleton: Skeleton, names: list[str], objection: str, has_details: bool
    ) -> dict[str, Any]:
        def question(view: str, may_find: bool) -> Question:
            task, typed = questions.task_text(self.wanted, names), not self.wanted.columns
            return questions.about_the_skeleton(
                task, view, is_page=skeleton.is_page, has_details=has_details, typed=typed, may_find=may_find
            )

        return self._ask_of(skeleton, objection, question)

    def _ask_of(
        self, view: PageMap | Skeleton, objection: str, question: Callable[[str, bool], Question]
    ) -> dict[str, Any]:
        shown = "\n\n".join(filter(None, [view.text(), objection]))
        while True:
            reply = self._ask(question(shown, self.finds > 0))
            if not (text := reply.pop("find", None)):
                return reply
            self.finds -= 1
            shown += f"\n\nWhere {quoted(text)} stands:\n{view.find(text[:200]) or 'nowhere'}"

    def _task(self) -> str:
        return questions.task_text(self.wanted, self.names)

    def _ask(self, question: Question) -> dict[str, Any]:
        reply = self.model.ask(SYSTEM, *question)
        # Every further question to a model that cannot even name a list only costs time.
        if not all(map(_is_well_formed, filter(None, [*reply.get("rows", ()), reply.get("next")]))):
            raise self.model.error("answered with neither an id nor a selector.")
        return reply


def _is_well_formed(answer: str) -> bool:
    """As an id, CSS, XPath or JMESPath. An address or a line copied from the map is none of them."""
    if re.search(r"×|^/(?!/|html)|^https?:|^null$", answer):
        return False
    with suppress(ValueError):
        return compile_selector(answer) is not None
    with suppress(AnswerError):
        return bool(admitted(answer, in_json=True))
    return False


def _converted(reply: Any, form: type[Form]) -> Form:
    try:
        return msgspec.convert(reply, form)
    except msgspec.ValidationError as error:
        raise AnswerError(f"{error}.") from None


def _named(columns: list[ColumnAnswer], names: list[str]) -> list[ColumnAnswer]:
    """The wanted columns in their order, and no others. Where none were named, the model's own."""
    if not names:
        return [replace(column, name=_plain(column.name)) for column in columns if column.at]
    given = {column.name: column for column in columns}
    if unanswered := [name for name in names if name not in given]:
        raise AnswerError(f"There is no entry for {', '.join(unanswered)}.")
    return [given[name] for name in names]


def _plain(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.lower()))[:40]


def _objection(answer: Answer, *reasons: str) -> str:
    def said(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: said(each) for key, each in value.items() if each and key != "example"}
        return list(map(said, value)) if isinstance(value, list) else value

    earlier = msgspec.json.encode(said(msgspec.to_builtins(answer))).decode().replace("<", "‹")
    return "\n".join([f"Your last answer was {earlier}, and needs mending.", *reasons])
