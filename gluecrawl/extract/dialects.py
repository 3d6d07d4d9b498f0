"""The ways in which frameworks pack a page's data. Each function gives the values that some texts of a page hold."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, Literal

from gluecrawl.extract.script_values import instant, script_value

Dialect = Literal["script", "flight", "devalue", "turbo-stream", "astro", "response"]
MOST_VALUES = 2_000_000  # a few shared parts can stand for billions
_FLIGHT_ROW = re.compile(rb"([\da-f]*):(?:T([\da-f]+),|([A-Z]*))")
_FLIGHT_REFERENCE = re.compile(r"\$[L@QW]?([\da-f]+)((?::[^:]+)*)")


def unpack(dialect: Dialect, texts: Sequence[str]) -> list[Any]:
    """Texts that are not in the dialect give nothing."""
    is_stream = dialect in ("flight", "turbo-stream")
    values = []
    for text in ["".join(map(_chunk, texts))] if is_stream and texts else texts:
        try:
            values.append(_READERS[dialect](text))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            continue
    return values


def _chunk(code: str) -> str:
    """What one script adds to a stream: push([1, "…"]) or enqueue("…")."""
    strings = re.findall(r'(?:^\s*|\.enqueue\(|\.push\(|^\s*\()(?:\[1,\s*)?("(?:[^"\\]|\\.)*+")', code, re.S)
    try:
        return "".join(json.loads(string, strict=False) for string in strings)
    except ValueError:
        return ""


def _unfold(root: Any, meaning: Callable[[Any], Any] = lambda value: value) -> Any:
    """Plain JSON, with what each part stands for in its place. A part that holds itself is null the second time."""
    spent, open_parts = count(), set()

    def unfold(part: Any) -> Any:
        value = meaning(part)
        if next(spent) > MOST_VALUES:
            raise ValueError("too large")
        if not isinstance(value, dict | list):
            return value
        identity = part if isinstance(part, int) else id(value)
        if identity in open_parts:
            return None
        open_parts.add(identity)
        plain = {k: unfold(v) for k, v in value.items()} if isinstance(value, dict) else list(map(unfold, value))
        open_parts.remove(identity)
        return plain

    return unfold(root)


def _from_table(table: list[Any], later: dict[int, int] | None = None) -> Any:
    """Nuxt and React Router write every value once, in a list, and its parts as places in that list.

    `later` has the places of promised values. Only React Router has those, and it writes keys as places too.
    """

    def meaning(place: int) -> Any:
        match table[place] if place >= 0 else None:
            case dict(members) if later is not None:
                return {table[int(key[1:])]: inner for key, inner in members.items()}
            case ["D", moment]:
                return instant(moment)
            case ["Date" | "BigInt" | "URL" | "Object" | "U" | "B", text]:
                return text
            case ["Set" | "S", *items]:
                return items
            case ["Map" | "M", *pairs]:
                return {str(meaning(key)): inner for key, inner in zip(pairs[::2], pairs[1::2], strict=True)}
            case ["null", *pairs]:
                return dict(zip(pairs[::2], pairs[1::2], strict=True))
            case ["P", promise]:
                return meaning((later or {}).get(promise, -1))
            case [str(wrapper), int(inner)] if not wrapper.startswith("Empty"):  # such as Reactive
                return meaning(inner)
            case [str(), *_]:
                return None
            case value:
                return value

    return _unfold(0, meaning)


def _turbo_stream(text: str) -> Any:
    first, *rest = filter(None, text.split("\n"))
    table, later = json.loads(first), {}
    for line in rest:
        promise, _, more = line.partition(":")
        if promise[0] == "P" and isinstance(values := json.loads(more), list):
            later[int(promise[1:])] = len(table)
            table += values
    return _from_table(table, later)


def _astro(text: str) -> Any:
    """Each value is a pair of its type's number and itself."""
    return _unfold([0, json.loads(text)], lambda pair: pair[1] if len(pair) == 2 and pair[0] != 4 else None)


def _flight(text: str) -> dict[str, list[Any]]:
    """The data that React's server components hand to the page, as in the Next.js app router.

    Where a value stands in the tree differs from page to page, so values are pooled by the name of their property.
    Components with several plain properties are pooled by the first two names, as "name+price".
    """
    rows = dict(_flight_rows(text.encode(errors="replace")))

    def meaning(value: Any) -> Any:
        if not isinstance(value, str):
            return None if _is_element(value) else value
        if reference := _FLIGHT_REFERENCE.fullmatch(value):
            value = rows.get(reference[1])
            for step in reference[2].split(":")[1:]:
                value = _step(meaning(value) if isinstance(value, str) else value, step)
            return value.decode(errors="replace") if isinstance(value, bytes) else meaning(value)
        if value[:2] in ("$D", "$n"):  # a date, and a large number
            return value[2:]
        return value[1:] if value[:2] == "$$" else None if value[:1] == "$" else value

    pools: dict[str, dict[str, Any]] = {}
    named = set(re.findall(r'"\$[L@QW]?([\da-f]+)"', text))
    loose = [row for name, row in rows.items() if isinstance(row, dict) and name not in named]
    for properties in _unfold([*_properties(list(rows.values())), *loose], meaning):
        plain = [name for name, value in properties.items() if not isinstance(value, dict | list)]
        for name, value in (properties | ({"+".join(plain[:2]): properties} if plain[1:] else {})).items():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, dict):
                    pools.setdefault(name, {}).setdefault(str(item), item)  # two components may get the same data
    return {name: list(pool.values()) for name, pool in pools.items()}


def _flight_rows(stream: bytes) -> Iterator[tuple[str, Any]]:
    """A row is a line of JSON, or a text of a stated number of bytes. Other letters mark scripts and hints."""
    at = 0
    while at < len(stream):
        row = _FLIGHT_ROW.match(stream, at)
        if row and row[2]:
            at = row.end() + int(row[2], 16)
            yield row[1].decode(), stream[row.end() : at]
            continue
        at = stream.find(b"\n", at) + 1 or len(stream)
        if row and not row[3] and stream[row.end() : row.end() + 1] in (b"[", b"{", b'"'):
            yield row[1].decode(), json.loads(stream[row.end() : at])


def _is_element(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 3 and value[0] == "$" and isinstance(value[3], dict)


def _step(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return value[3] if name == "props" else value[int(name)] if name.isdecimal() else None
    return value.get(name) if isinstance(value, dict) else None


def _properties(value: Any) -> Iterator[dict[str, Any]]:
    """Those of each element that has data. An HTML tag's are its attributes, which the page itself has."""
    if _is_element(value):
        is_component = str(value[1]).startswith("$")
        own = {name: inner for name, inner in value[3].items() if name not in ("children", "style")}
        yield own if is_component else {name: inner for name, inner in own.items() if isinstance(inner, list)}
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        if isinstance(inner, dict | list):
            yield from _properties(inner)


_READERS: dict[Dialect, Callable[[str], Any]] = {
    "script": lambda text: _unfold(script_value(text)),
    "flight": _flight,
    "devalue": lambda text: _from_table(json.loads(text)),
    "turbo-stream": _turbo_stream,
    "astro": _astro,
    "response": lambda text: json.loads(json.loads(text)["body"]),  # SvelteKit keeps what the server fetched
}
