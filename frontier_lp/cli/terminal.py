"""Text for the terminal."""

import re
import shutil
from textwrap import fill

import typer

_WIDEST = 100
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_KEYWORD = re.compile(
    r"\b(?:the keyword )?(sheet|decimal|encoding|negatives|noise|inefficiency|penalty|interior"
    r"|cost|sigma_v|sigma_u|skew)=('[^']*'|True|None)?(?![\w'])"
)


def in_command_words(text: str) -> str:
    """The library's advice, such as `sheet='2024'`, as options: `--sheet '2024'`."""

    def as_option(match: re.Match[str]) -> str:
        value = {None: "", "True": "", "None": " none"}.get(match[2], f" {match[2]}")
        return f"--{match[1].replace('_', '-')}{value}"

    return _KEYWORD.sub(as_option, text)


def show(text: str, *, error: bool = False) -> None:
    """Print wrapped lines. A file's own text may not move the cursor or change the colours."""
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    for line in _CONTROL.sub(" ", text).split("\n"):
        indent = "    " * line.startswith(" ")
        wrapped = fill(
            line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )
        typer.echo(wrapped, err=error)
