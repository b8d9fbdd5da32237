from .errors import DataError as DataError
from .errors import FrontierError as FrontierError
from .errors import SolverError as SolverError
