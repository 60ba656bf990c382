"""carom.h's carom_outcome."""

from typing import NamedTuple


class Outcome(NamedTuple):
    """What a call did. `pandas.DataFrame` takes a list of these as its rows."""

    kernel: str
    schedule: str
    ordering: str
    threads: int
    pinned: bool
    sweeps: int
    converged: bool
    residual: float
    energy_before: float
    energy_after: float
    colours: int
    overflow: int
    bad_rows: int
    manifolds: int
    method: str
    precision: str
    verdict: str
    residual_scale: float
    growing_contact: int | None
