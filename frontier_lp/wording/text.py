"""The parts of a summary or a message. The terminal and the report lay them out."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass

_ON_COMMAND_LINE = ContextVar("on_command_line", default=False)
_ROW_NOUN = ContextVar("row_noun", default="unit")


@dataclass(frozen=True)
class Paragraph:
    """Sentences, and the list that they introduce."""

    text: str
    items: Sequence[str] = ()


def as_text(paragraphs: Iterable[Paragraph]) -> str:
    """Paragraphs parted by blank lines, with each item on an indented line of its own."""
    return "\n\n".join(
        "\n  ".join([each.text, *(" ".join(item.split()) for item in each.items)])
        for each in paragraphs
    )


def counted(count: int, noun: str) -> str:
    """'1 unit', '1,200 units'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def row_noun() -> str:
    return _ROW_NOUN.get()


def counted_rows(count: int) -> str:
    """'1,200 units' or, within `rows_are_records`, '1,200 records'."""
    return counted(count, row_noun())


def rows_are_records(several_periods: bool) -> AbstractContextManager[object]:
    """Within this, summaries know that a unit may have several rows, though their models do not."""
    return _ROW_NOUN.set("record" if several_periods else "unit")


def first_of(items: Sequence[str], most: int = 10) -> list[str]:
    """The first items, and how many more there are."""
    rest = len(items) - most
    return [*items[:most], f"and {rest:,} more"] if rest > 0 else list(items)


def settings_line(settings: Mapping[str, object]) -> str:
    """'rts: vrs; pool: yes; bad: smoke, ash'. One that is not set is left out."""

    def spelled(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list | tuple):
            return ", ".join(map(spelled, value))
        return "" if value is None else str(value)

    texts = {name.replace("_", "-"): spelled(value) for name, value in settings.items()}
    return "; ".join(f"{name}: {text}" for name, text in texts.items() if text)


def option(name: str, value: object = ...) -> str:
    """An option as its reader would type it: `sheet='2024'`, or in a command `--sheet '2024'`."""
    if not _ON_COMMAND_LINE.get():
        return f"{name}=" if value is ... else f"{name}={value!r}"
    flag = f"--{name.replace('_', '-')}"
    if value is ... or value is True:
        return flag
    if value is False:
        return f"--no-{flag[2:]}"
    return f"{flag} {'none' if value is None else repr(value)}"


def on_command_line() -> AbstractContextManager[object]:
    """Within this, `option` spells options as a command takes them."""
    return _ON_COMMAND_LINE.set(True)
