"""A page's text in a view: always quoted and cut short, so that it stays data."""

import json
import re

SAMPLE_LENGTH = 48
CUT = "…"


def quoted(text: str, length: int = SAMPLE_LENGTH) -> str:
    """A long text keeps both ends, since that is where a value differs from the same value with more around it."""
    text, tail = " ".join(text.split()), length // 4
    if len(text) > length:
        text = f"{text[: length - tail - 1]}{CUT}{text[-tail:]}"
    # A local server reads "<|im_start|>" or "</s>" in a prompt as a change of speaker.
    return json.dumps(text, ensure_ascii=False).replace("<", "‹").replace(">", "›")


def quoted_value(text: str, length: int = SAMPLE_LENGTH) -> str:
    """An address loses its host, which says nothing."""
    return quoted(re.sub(r"^(?:https?:)?//[^/]+(?=/\S+$)", "", text), length)


def share(part: int, whole: int) -> str:
    """Nothing where every record has it."""
    return f"{part}/{whole}" if part < whole else ""


def line(*words: object) -> str:
    return " ".join(str(word) for word in words if word)


def unlike(values: list[str], most: int) -> list[str]:
    """The first value, and others of as many different shapes as there are."""
    by_shape: dict[str, str] = {}
    for value in values:
        shape = re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", re.sub(r"\d[\d.,]*", "0", value[:200]))
        by_shape.setdefault(shape[:12], value)
    return list(dict.fromkeys([*by_shape.values(), *values[-1:], *values]))[:most]
