"""`--drop-unusable`: run a command again without the rows that its model refused."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from frontier_lp.errors import DataError
from frontier_lp.wording.text import first_of

if TYPE_CHECKING:
    import pandas as pd

    from frontier_lp.arrays import Bools
    from frontier_lp.cli.row_names import RowNames
    from frontier_lp.files.reading import ParsedFile


@dataclass(eq=False)
class Source:
    """A file that the command has read. `left_out` says why a row is not used, or is empty."""

    name: str
    table: ParsedFile
    names: RowNames
    excluded: Bools
    left_out: "pd.Series[str]"


@dataclass(eq=False)
class Attempts:
    """What the runs of one command share. Each run opens the same files in the same order.

    A model names the rows that it refuses by their labels, which can repeat within a file or in
    the reference. So while `tracing`, rows go by serial numbers that run on through all the files.
    """

    sources: list[Source] = field(default_factory=list)
    opened: int = 0
    tracing: bool = False

    def run(self, command: Callable[[], None], *, drop: bool) -> None:
        while error := self._refusal(command, tracing=False):
            if error.rows is None or not self.sources:
                raise error
            # An excluded row may hold anything, so it is left out unasked.
            if drop or any(source.excluded.any() for source in self.sources):
                traced = self._refusal(command, tracing=True)
                if traced and traced.rows is not None and self._leave_out(traced.rows, drop):
                    continue
            if drop:
                raise error
            these = "this row" if len(error.rows) == 1 else "these rows"
            raise DataError(
                f"{error}\n{self._where(error.rows)}To leave {these} out and go on, add "
                "--drop-unusable."
            ) from error

    def serial_numbers(self, source: Source) -> range:
        start = sum(len(each.left_out) for each in self.sources[: self.sources.index(source)])
        return range(start, start + len(source.left_out))

    def _refusal(self, command: Callable[[], None], *, tracing: bool) -> DataError | None:
        self.opened, self.tracing = 0, tracing
        try:
            command()
        except DataError as error:
            return error
        return None

    def _where(self, reasons: "pd.Series[Any]") -> str:
        """The numbers of the rows that a model refused, if their labels do not show them."""
        source, *others = self.sources
        if others or not source.names.ids or source.names.repeat:
            return ""
        rows = [str(row) for row in source.left_out.index[source.names.index.isin(reasons.index)]]
        listing = f"row{'s' * (len(rows) > 1)} {', '.join(first_of(rows))}"
        return f"See {listing} of {source.name}. " if rows else ""

    def _leave_out(self, reasons: "pd.Series[Any]", any_row: bool) -> bool:
        """Mark the rows with these serial numbers. False if that marks none, or leaves none."""
        marked = False
        for source in self.sources:
            found = reasons.reindex(self.serial_numbers(source)).set_axis(source.left_out.index)
            new = found.notna() & (source.left_out == "") & (source.excluded | any_row)
            source.left_out = source.left_out.mask(new, "left out: " + found.fillna(""))
            marked |= bool(new.any())
        return marked and all((source.left_out == "").any() for source in self.sources)
