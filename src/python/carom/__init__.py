"""Impulses between touching rigid bodies, solved in place in NumPy arrays by libcarom."""

from ._columns import Column, Lock, Table, columns
from ._error import Error, Status
from ._local import LocalSolution
from ._matrices import Matrices
from ._native import BODY_COLUMNS, CONTACT_COLUMNS, KERNELS, SCHEDULES, VERSION
from ._outcome import Outcome
from ._reading import read_set
from ._records import row_of
from ._results import read_results
from ._set import Residual, Set, Solution
from ._solver import Solver

__version__ = VERSION
__all__ = [
    "BODY_COLUMNS",
    "CONTACT_COLUMNS",
    "KERNELS",
    "SCHEDULES",
    "Column",
    "Error",
    "LocalSolution",
    "Lock",
    "Matrices",
    "Outcome",
    "Residual",
    "Set",
    "Solution",
    "Solver",
    "Status",
    "Table",
    "columns",
    "read_results",
    "read_set",
    "row_of",
]
