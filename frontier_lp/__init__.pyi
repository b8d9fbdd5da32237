from .errors import DataError as DataError
from .errors import FrontierError as FrontierError
from .errors import SolverError as SolverError
from .parametric.composed import ComposedError as ComposedError
from .parametric.fit import sfa as sfa
from .parametric.formulas import log_formula as log_formula
from .parametric.likelihood_ratio import lr_test as lr_test
from .parametric.result import SfaResult as SfaResult
