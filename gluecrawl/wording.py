"""Small pieces of the sentences that users read."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return counted(int(seconds // length), unit)
    return counted(max(int(seconds), 0), "second")


def printable(text: str) -> str:
    """Text from a page must not drive the terminal."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)
