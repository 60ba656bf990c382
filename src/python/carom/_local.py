"""From a matrix and vectors to the arrays of carom.h's carom_local_problem."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._error import optional, refusal
from ._outcome import Outcome


class LocalSolution(NamedTuple):
    r: NDArray[np.float64]
    u: NDArray[np.float64]
    outcome: Outcome


def vector(name: str, given: ArrayLike, rows: int | None = None) -> NDArray[np.float64]:
    """A copy, in doubles."""
    values = np.asarray(given)
    if values.dtype.kind not in "iuf":
        raise refusal("", name, f"has the type {values.dtype}; it must hold real numbers")
    if values.ndim != 1 or rows not in (None, len(values)):
        wanted = "one dimension" if rows is None else f"the shape ({rows},)"
        raise refusal("", name, f"has the shape {values.shape}; it must have {wanted}")
    return values.astype(float)


def in_blocks(
    W: Any, q: ArrayLike, mu: ArrayLike, r: ArrayLike | None
) -> tuple[int, list[NDArray[Any]]]:
    """The dimensions, and the arrays, which end with r and room for u."""
    sparse = optional("scipy.sparse", "solve_local")
    q, mu = vector("q", q), vector("mu", mu)
    rows = len(q)
    size = 3 if rows == 3 * len(mu) else 2
    if rows != size * len(mu):
        raise refusal("", "q", f"has {rows} rows; it must have 2 or 3 for each of mu's {len(mu)}")
    if np.shape(W) != (rows, rows):
        raise refusal("", "W", f"has the shape {np.shape(W)}; beside q it must be ({rows}, {rows})")
    blocks = sparse.csr_array(W, copy=True).tobsr((size, size))
    blocks.sort_indices()
    return size, [
        blocks.indptr.astype(np.int64),
        blocks.indices.astype(np.int64),
        vector("W", blocks.data.ravel()),
        q,
        mu,
        np.zeros(rows) if r is None else vector("r", r, rows),
        np.zeros(rows),
    ]
