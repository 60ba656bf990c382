"""From a matrix and vectors to the arrays of carom.h's carom_local_problem."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._error import refusal


def vector(name: str, given: ArrayLike, rows: int | None = None) -> NDArray[np.float64]:
    """A copy, in doubles."""
    values = np.asarray(given)
    if values.dtype.kind not in "iuf":
        raise refusal("", name, f"has the type {values.dtype}; it must hold real numbers")
    if values.ndim != 1 or rows not in (None, len(values)):
        wanted = "one dimension" if rows is None else f"the shape ({rows},)"
        raise refusal("", name, f"has the shape {values.shape}; it must have {wanted}")
    return values.astype(float)
