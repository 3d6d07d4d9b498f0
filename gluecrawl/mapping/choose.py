"""Step two of mapping: the built-in chooser matches wanted columns to the candidate fields of a record set."""

from dataclasses import replace
from itertools import combinations
from statistics import fmean

from msgspec import structs

from gluecrawl.mapping.asks import make_ask
from gluecrawl.mapping.candidates import Ask, Choice, Context, Field, Pick, RecordSet
from gluecrawl.mapping.evidence import ACCEPTED, SURE, explain, score
from gluecrawl.mapping.examples import pinned
from gluecrawl.mapping.goals import Goal
from gluecrawl.mapping.open_goals import suggest_asks
from gluecrawl.mapping.vocabulary import concepts, word_list
from gluecrawl.mapping.words import squeezed, stems

CLOSE_CALL = 0.04
FAR = 300  # elements from the title


def context_of(records: RecordSet, topic: frozenset[str], english: bool) -> Context:
    labels = frozenset(word for field in records.fields for label in field.labels for word in stems(label))
    words = frozenset(
        word for field in records.fields if field.length < 80 for value in field.filled[:1] for word in stems(value)
    )
    return Context(topic | set(stems(records.selector)), labels, records.single, english, words)


def choose_fields(records: RecordSet, goal: Goal, context: Context) -> Choice:
    # "event name" says what the rows are, as well as "of each event" does.
    named = {word for ask in goal.asks for word in ask.words} & word_list("records")
    context = replace(context, topic=context.topic | named)
    _mark_title(records, context)
    asks = goal.asks + (suggest_asks(records, context, goal) if goal.open_ended else [])
    context = replace(context, asked=frozenset(ask.concept.key for ask in asks if ask.concept))
    picks = {ask.name: pick for ask in asks if ask.example and (pick := pinned(ask, records, context))}
    scored = [(score(ask, field, context), ask, field) for ask in asks if not ask.example for field in records.fields]
    scored = sorted((entry for entry in scored if entry[0] >= ACCEPTED), key=lambda entry: -entry[0])
    for points, ask, field in scored:
        if ask.name not in picks and not any(overlap(field, pick.field) for pick in picks.values()):
            picks[ask.name] = Pick(field, points)
    _make_room(scored, picks)
    _trade(picks, {(ask.name, field): points for points, ask, field in scored})
    for ask in asks:
        if ask.name in picks and not ask.example:
            others = [pick.field for name, pick in picks.items() if name != ask.name]
            rivals = [
                Pick(f, points)
                for points, own, f in scored
                if own is ask and not any(overlap(f, other) for other in others)
            ]
            picks[ask.name].doubt = _doubt(ask, picks[ask.name], rivals, context)
            if ask.concept is not concepts()["original_price"]:  # its gaps are the items that are not on sale
                _widen(picks[ask.name], rivals)
                _fill_gaps(records, ask, picks[ask.name], rivals)
    if goal.open_ended:
        asks = [ask for ask in asks if ask.name in picks or ask.example]
    return Choice(records, asks, picks, context, goal.open_ended)


def _trade(picks: dict[str, Pick], scores: dict[tuple[str, Field], float]) -> None:
    """Two columns swap fields where that suits them better together: "name" and "headline" both want the heading."""
    for one, other in combinations(picks, 2):
        mine, theirs = picks[one], picks[other]
        first, second = scores.get((one, theirs.field)), scores.get((other, mine.field))
        if first and second and first + second > mine.score + theirs.score + 0.001:
            picks[one], picks[other] = Pick(theirs.field, first), Pick(mine.field, second)


def _make_room(scored: list[tuple[float, Ask, Field]], picks: dict[str, Pick]) -> None:
    """A column gives up its field to one that is sure of it and has no other, if it has a good second choice."""
    for points, ask, field in scored:
        if ask.name in picks or points < SURE:
            continue
        holders = [name for name, pick in picks.items() if overlap(field, pick.field)]
        if not holders:  # an earlier move freed it
            picks[ask.name] = Pick(field, points)
        if len(holders) != 1:
            continue
        taken = [field, *(pick.field for name, pick in picks.items() if name not in holders)]
        for second, holder, other in scored:
            if holder.name in holders and second >= SURE and not any(overlap(other, one) for one in taken):
                if points + second > picks[holder.name].score + ACCEPTED / 2:
                    picks[holder.name], picks[ask.name] = Pick(other, second), Pick(field, points)
                break


def _mark_title(records: RecordSet, context: Context) -> None:
    """The record's title anchors other evidence: its link is the record's, and a name beside it is its maker's."""
    ask = make_ask("title")
    title = max(records.fields, key=lambda field: score(ask, field, context), default=None)
    if title is None or score(ask, title, context) < ACCEPTED:
        return
    if records.single:
        for field in records.fields:
            if field.elements and title.elements and title.trait("place"):
                field.traits["far"] = min(1.0, abs(field.trait("place") - title.trait("place")) / FAR) * bool(
                    field.trait("place")
                )
        return
    anchors = [e and (e.closest("a[href]") or e.select_one("a[href]")) for e in title.elements]
    page = records.samples[0].reader.page
    addresses = [page.resolve(anchor.attr("href") or "") if anchor else None for anchor in anchors]
    plain = [
        f
        for f in records.fields
        if "longest" in f.traits
        and not overlap(f, title)
        and f.share({"short"}) > 0.7
        and f.share({"place", "places"}) < 0.5
    ]
    nearest = min(
        plain, key=lambda f: abs(f.trait("place") - title.trait("place") - 0.5) + 20 * f.trait("restyled"), default=None
    )
    for field in plain if nearest else ():  # other selectors may find the same value more surely
        if nearest and fmean(a == b for a, b in zip(field.values, nearest.values, strict=True)) > 0.5:
            field.traits["beside"] = 1.0
    for link in records.fields:
        if link.kind == "link" and addresses:
            link.traits["titled"] = fmean(
                value == address for value, address in zip(link.values, addresses, strict=True) if value
            )


def overlap(one: Field, other: Field) -> bool:
    """Whether two fields give the same value, or one a piece of the other."""
    if one is other or one.kind != other.kind:
        return one is other
    pairs = [(n, a, b) for n, (a, b) in enumerate(zip(one.values, other.values, strict=True)) if a and b][:12]

    def shared(position: int, a: str, b: str) -> bool:
        if one.kind != "text" or not one.elements or not other.elements:
            return a == b and (one.kind != "text" or len(a) > 8)
        first, second = one.elements[position], other.elements[position]
        nested = (
            first is not None
            and second is not None
            and (first is second or first in second.ancestors or second in first.ancestors)
        )
        if one.locator.pattern and other.locator.pattern and a != b and min(len(a), len(b)) < 5:
            return False  # two parts of one text: the 1 of "1 comment" is not that of "March 1"
        return (a == b and len(a) > 8 and one.variety > 0) or (
            nested and (a in b or b in a) and not (one.trait("bare") and other.trait("bare") and a != b)
        )

    return bool(pairs) and fmean(shared(*pair) for pair in pairs) > 0.7


def _doubt(ask: Ask, pick: Pick, rivals: list[Pick], context: Context) -> str | None:
    if dict(explain(ask, pick.field, context)).get("qualifier", 0) < 0:
        return f"nothing on the page marks this value as {' '.join(ask.qualifiers)!r}"
    if pick.score < SURE:
        return "little on the page says that this is the right value"
    for rival in rivals:
        if rival.score > pick.score - CLOSE_CALL and _disagree(pick.field, rival.field):
            return f"another value fits as well, such as {rival.field.filled[0][:60]!r}"
    return None


def _disagree(one: Field, other: Field) -> bool:
    pairs = [(squeezed(a), squeezed(b)) for a, b in zip(one.values, other.values, strict=True) if a and b]
    return bool(pairs) and fmean(a not in b and b not in a for a, b in pairs) > 0.5


def _widen(pick: Pick, rivals: list[Pick]) -> None:
    """Takes a field with the same pictures and more: those at the top of a page often lack the "lazy" class."""
    own = pick.field
    for other in (rival.field for rival in rivals if own.kind == "image" and rival.field.fill > own.fill > 0.5):
        if all(a == b for a, b in zip(own.values, other.values, strict=True) if a):
            pick.field = other
            return


def _fill_gaps(records: RecordSet, ask: Ask, pick: Pick, rivals: list[Pick]) -> None:
    """Records styled differently (a lead story, an item on sale) hold the value in a place of their own."""
    field = pick.field
    if field.locator.fallback or not field.filled:
        return
    for other in (rival.field for rival in rivals if rival.field.filled and not rival.field.locator.fallback):
        is_sale = field.trait("higher") and other.trait("lower") and other.fill < 1 and not other.trait("part")
        complements = not any(a and b for a, b in zip(field.values, other.values, strict=True))
        is_as_clean = not other.trait("part") and other.trait("composite") <= field.trait("composite")
        replaces_higher = field.trait("lower") and other.trait("higher") and other.fill > field.fill
        # "Sale price" labels only what is on sale, where the other field has every price.
        extends = ask.words == ("price",) and other.fill > field.fill and other.share({"money"}) == 1
        extends &= not any(map(other.trait, ("struck", "mixed", "higher")))
        extends &= all(a == b for a, b in zip(field.values, other.values, strict=True) if a)
        if is_sale or replaces_higher or extends or (complements and is_as_clean):
            first, second = (other, field) if is_sale else (field, other)
            locator = structs.replace(first.locator, fallback=second.locator)
            elements = [a or b for a, b in zip(first.elements, second.elements, strict=False)]
            pick.field = replace(field, locator=locator, values=records.read(locator), elements=elements, plural=None)
            return


def main_link(choice: Choice) -> list[Field]:
    """The fields that may lead to each record's own page, the likeliest first."""
    ask: Ask = make_ask("url")
    scored = [(score(ask, field, choice.context), field) for field in choice.records.fields if field.kind == "link"]
    return [field for points, field in sorted(scored, key=lambda entry: -entry[0]) if points >= ACCEPTED]
