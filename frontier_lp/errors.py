"""The exceptions that frontier_lp raises on purpose."""


class FrontierError(Exception):
    """Base of all our exceptions."""


class DataError(FrontierError, ValueError):
    """The data or an option cannot be used. The message says where, and what to do."""


class SolverError(FrontierError):
    """No solver gave an answer that passed its check, so none is returned."""


class ExtrapolationWarning(UserWarning):
    """A prediction was asked for outside the range of the data."""
