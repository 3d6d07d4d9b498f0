"""`--where`: an SQLite expression that says which rows to keep.

Callers of the API may give one, so it runs in an empty database of its own, which lets it read the row and nothing
else, and bounds its time and memory.
"""

import re
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from gluecrawl.columns import ColumnType, Row
from gluecrawl.errors import UsageError

MAX_LENGTH = 2000
SECONDS, SECONDS_A_ROW = 2, 0.001  # of CPU time
STEPS_BETWEEN_CHECKS = 1000
SPARE_BYTES = 20_000  # a text that the expression makes may be this much longer than twice the row
# The first two differ from run to run. The others make a value of any size, or load code.
BARRED = frozenset({"random", "randomblob", "zeroblob", "printf", "format", "load_extension", "fts3_tokenizer"})
TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|--.*|\d[\d.]*|\w+|[<>=!]+|\S""")
ORDERS = ("<", "<=", ">", ">=", "between")
EQUALITIES = ("=", "==", "!=", "<>", "in")
EXAMPLE = "\"price < 20 AND name LIKE '%mug%'\""


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Where:
    def __init__(self, expression: str, columns: Sequence[tuple[str, ColumnType]]) -> None:
        """Raises UsageError unless the expression can be used on these columns."""
        self._expression, self._names = expression, [name for name, _ in columns]
        self._tokens = [token for token in TOKEN.findall(expression) if not token.startswith("--")]
        self._deadline = time.thread_time() + SECONDS
        self._db = sqlite3.connect(":memory:")
        self._db.execute("SELECT * FROM json_each('[]'), json_tree('[]')")  # the first use writes to the schema
        self._db.set_authorizer(_authorize)
        self._db.set_progress_handler(lambda: time.thread_time() > self._deadline, STEPS_BETWEEN_CHECKS)
        # The casts make 5 and '5' equal, as they would be in a table.
        cells = [f"CAST(? AS {'NUMERIC' if kind == 'number' else 'TEXT'}) AS {_quoted(name)}" for name, kind in columns]
        row = f"(SELECT {', '.join(cells) or 'NULL'})"
        self._sql = f"SELECT 1 FROM {row} WHERE ({expression}\n)", f"SELECT 1 FROM {row} WHERE ({expression}\n) IS NULL"
        self._check_brackets()
        self.holds(dict.fromkeys(self._names))
        self._check_comparisons({name.lower(): kind for name, kind in columns})

    def holds(self, row: Row) -> bool | None:
        """None if an empty cell leaves it open."""
        cells = [_value(row[name]) for name in self._names]
        size = 4 * sum(len(cell) for cell in cells if isinstance(cell, str))
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2 * size + SPARE_BYTES)
        self._deadline += SECONDS_A_ROW * (1 + size / SPARE_BYTES)
        try:
            if time.thread_time() > self._deadline:
                raise sqlite3.OperationalError("interrupted")
            if self._db.execute(self._sql[0], cells).fetchone():
                return True
            return None if self._db.execute(self._sql[1], cells).fetchone() else False
        except (sqlite3.Error, ValueError) as error:
            raise self._explained(str(error)) from None

    def _explained(self, said: str) -> UsageError:
        if said.startswith("no such column"):
            return UnknownColumnError(
                f"The filter {self._expression!r:.200} names {said.partition(': ')[2]}, which is not a column. "
                f"Use: {', '.join(self._names)}. Put text in single quotes, and write numbers bare."
            )
        if said == "interrupted" or "too big" in said:
            return self._refusal("it takes too much time or memory", "Simplify it")
        if "authoriz" in said or "prohibited" in said:
            return self._refusal("it may only read the row's own cells", f"Write one such as {EXAMPLE}")
        said = "it holds a ?, $, : or @ outside quotes" if "bindings" in said else said
        return self._refusal(said.rstrip("."), f"Write an SQLite expression, such as {EXAMPLE}")

    def _refusal(self, cause: str, step: str) -> UsageError:
        return UsageError(f"The filter {self._expression!r:.200} cannot be used: {cause}. {step}.")

    def _check_brackets(self) -> None:
        depth = 0
        for token in self._tokens:
            if (depth := depth + (token == "(") - (token == ")")) < 0:
                break
        if depth:
            raise self._refusal("its brackets do not pair up", "Correct that")

    def _check_comparisons(self, types: dict[str, ColumnType]) -> None:
        """SQLite answers each of these without a murmur, and not as the person meant."""
        tokens = ["", "", *self._tokens, "", ""]
        for index in range(2, len(tokens) - 2):
            far_left, left, token, right, far_right = tokens[index - 2 : index + 3]
            name = token[1:-1].replace('""', '"') if token[0] in '"`[' else token
            kind = None if right == "(" else types.get(name.lower())
            if not kind and token[0] == '"' and (left.lower() in ("", "and", "or") or right in (*ORDERS, *EQUALITIES)):
                raise self._explained(f"no such column: {name}")  # it would pass for a text
            for sign, other in ((right.lower(), far_right), (left.lower(), far_left)):
                is_number, is_text = other[:1].isdigit(), other[:1] == "'"
                if kind == "date" and sign in (*ORDERS, *EQUALITIES) and (is_number or is_text):
                    if not re.fullmatch(r"'\d{4}(-\d\d(-\d\d(T.*| \d.*)?)?)?'", other):
                        raise self._refusal(f"{name} holds dates", "Write them in quotes, as in '2027-01-31'")
                elif kind == "array" and sign in EQUALITIES and is_text and other[1] != "[":
                    raise self._refusal(f"{name} holds lists", f"Write {token} LIKE '%\"{other[1:-1]}\"%'")
                elif kind == "number" and sign in (*ORDERS, *EQUALITIES) and is_text:
                    if not re.fullmatch(r"'-?[\d.]*'", other):
                        raise self._refusal(f"{name} holds numbers", "Write them bare, as in 19.99")
                elif kind in ("text", "url") and sign in ORDERS and is_number:
                    step = f"Map it as a number (--columns '{name}:number'), or write CAST({token} AS REAL)"
                    raise self._refusal(f"{name} holds text, in which 100 comes before 20", step)


class UnknownColumnError(UsageError):
    """The expression names a column that the rows lack."""


def check_syntax(expression: str) -> None:
    """All that can be told before the columns are known."""
    if not expression.strip() or len(expression) > MAX_LENGTH:
        raise UsageError(f"A filter has 1 to {MAX_LENGTH:,} characters. Write one such as {EXAMPLE}.")
    with suppress(UnknownColumnError):
        Where(expression, [])


def _authorize(action: int, table: str | None, name: str | None, *_: str | None) -> int:
    allowed = (
        action == sqlite3.SQLITE_SELECT
        or (action == sqlite3.SQLITE_FUNCTION and name not in BARRED)
        or (action == sqlite3.SQLITE_READ and table in ("json_each", "json_tree"))
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _value(cell: Any) -> Any:
    is_plain = not isinstance(cell, list | dict) and not (isinstance(cell, int) and abs(cell) >= 2**63)
    return cell if is_plain else msgspec.json.encode(cell).decode()
