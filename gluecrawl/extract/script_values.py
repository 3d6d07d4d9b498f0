"""Reads a value that is written as JavaScript, without running any.

Beyond literals, it knows what frameworks' serialisers write: `JSON.parse("…")`, `new Date(…)`, and a function that is
called at once so that repeated values can be its arguments. Any other name or call is null.
"""

import json
import re
from datetime import UTC, datetime
from typing import Any

_TOKEN = re.compile(
    r"""/\*.*?\*/|//[^\n]*|("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
    r"""|-?\.?\d[\w.]*(?:(?<=e)[-+]\d+)?|[\w$]+|\S)""",
    re.S,
)
_ESCAPE = re.compile(r"\\(?:u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.S)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_QUOTES = "\"'`"


def script_value(code: str) -> Any:
    """The value that the code starts with. Its parts may be shared, or hold each other. Raises ValueError."""
    try:
        return _Parser(list(filter(None, _TOKEN.findall(code)))).value()
    except (IndexError, KeyError, TypeError, OverflowError, OSError) as error:
        raise ValueError("it is not a plain value") from error


def instant(milliseconds: float) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="seconds")


def _unquoted(token: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])

    text = _ESCAPE.sub(character, token[1:-1])
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self.at = 0
        self.names: dict[str, Any] = {"true": True, "false": False}

    def value(self) -> Any:
        token = self._next()
        if token[0] in _QUOTES:
            return _unquoted(token)
        if token == "[":
            return self._items("]")
        if token == "{":
            return self._object()
        if token == "(":
            return self._function() if self._takes("function") else self._items(")")[-1]
        if token in ("!", "void", "-"):
            operand = self.value()
            return not operand if token == "!" else None
        if token.lstrip("-.")[:1].isdigit():
            return int(token.rstrip("n")) if re.fullmatch(r"-?\d+n?", token) else float(token)
        return self._named(self._next() if token == "new" else token)

    def _next(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1]

    def _takes(self, token: str) -> bool:
        found = self.tokens[self.at : self.at + 1] == [token]
        self.at += found
        return found

    def _items(self, end: str) -> list[Any]:
        items = []
        while not self._takes(end):
            items.append(None if self.tokens[self.at] == "," else self.value())
            if not self._takes(",") and self.tokens[self.at] != end:
                raise ValueError("it is computed")
        return items

    def _object(self) -> dict[str, Any]:
        members = {}
        while not self._takes("}"):
            key = self._next()
            key = _unquoted(key) if key[0] in _QUOTES else key
            members[key] = self.value() if self._takes(":") else self.names.get(key)
            if not self._takes(",") and self.tokens[self.at] != "}":
                raise ValueError("it is computed")
        return members

    def _named(self, name: str) -> Any:
        while self._takes("."):
            name += "." + self._next()
        if not self._takes("("):
            return self.names.get(name)
        match name, self._items(")"):
            case "JSON.parse", [str(text)]:
                return json.loads(text, strict=False)
            case "Date", [moment]:
                return moment if isinstance(moment, str) else instant(moment)
            case "Map", [pairs]:
                return {str(key): value for key, value in pairs}
            case (("Set" | "URL" | "BigInt"), [only]):
                return only
            case "Array", _:
                return []
        return {} if name == "Object.create" else None

    def _function(self) -> Any:
        """(function(a,b){a.x=b;return {y:a}}({},1)). The arguments come last, and are read first."""
        body = self.tokens.index("{", self.at) + 1
        parameters = self.tokens[self.at + 1 : body - 2 : 2]
        self.at, depth = body, 1
        while depth:
            token = self._next()
            depth += (token == "{") - (token == "}")
        is_closed = self._takes(")")
        self._takes("(")
        outer, arguments = self.names, self._items(")")
        end = self.at + (not is_closed)
        self.at, self.names = body, outer | dict(zip(parameters, arguments, strict=False))
        while not self._takes("return"):
            self._assign()
        result = self.value()
        self.at, self.names = end, outer
        return result

    def _assign(self) -> None:
        target = self.names[self._next()]
        key: Any = self._next() if self._takes(".") else self._takes("[") and self._items("]")[0]
        if not self._takes("="):
            raise ValueError("it is computed")
        if isinstance(target, list):
            target += [None] * min(key + 1 - len(target), len(self.tokens))
        target[key if isinstance(target, list) else str(key)] = self.value()
        self._takes(";")
