"""The solver, whose attributes are the library's options."""

import os
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _local, _native, _records
from ._columns import Table
from ._error import Error, Status
from ._outcome import Outcome
from ._records import Arrays, Handles

Path: TypeAlias = str | os.PathLike[str]

# The options that carom.h takes as constants.
CONSTANTS = {
    "precision": {"single": 1, "double": 2},
    "placement": {"none": 0, "compact": 1, "spread": 2},
    "measures": {"residual": 1, "energy": 2, "scale": 4},
}
TOLERANCES = ("tolerance", "relative_tolerance")


def constant(option: str, word: str) -> int:
    known = CONSTANTS[option]
    if word not in known:
        raise Error(f"{option} is {word!r}; it must be one of {', '.join(known)}")
    return known[word]


def set_option(solver: object, option: str, value: Any) -> None:
    try:
        if option == "measures":
            words = {value} if isinstance(value, str) else set(value)
            _native.set(solver, option, sum(constant(option, word) for word in words))
        elif option in CONSTANTS:
            _native.set(solver, option, constant(option, value))
        else:
            _native.set(solver, option, os.fsencode(value) if option == "profile" else value)
    except (TypeError, ValueError, OverflowError) as fault:
        raise Error(f"{option} cannot be {value!r}: {fault}") from None


@dataclass(kw_only=True, eq=False)
class Solver:
    """Solves and steps tables of bodies and contacts in place. Keep it, for it holds the plan.

    Each attribute is the carom_set_ function of that name, and None is the library's default.
    But with a tolerance and no `sweeps`, the cap is the command's 10,000. The precision is single
    unless it is set, whatever the arrays' type. `softness` is (hertz, damping_ratio, push_speed),
    `measures` holds any of "residual", "energy" and "scale", and a `profile` of "" is none.
    carom.KERNELS and carom.SCHEDULES list this build's names.

    After `reset`, bodies and manifolds may also persist in the solver, for `advance` to step. Each
    call on those takes whole arrays, and changes nothing if it refuses any row.

    Calls release the GIL, and threads that share a solver take turns.
    """

    sweeps: int | None = None
    tolerance: float | None = None
    relative_tolerance: float | None = None
    method: str | None = None
    precision: Literal["single", "double"] | None = None
    check_every: int | None = None
    bounce_below: float | None = None
    substeps: int | None = None
    softness: tuple[float, float, float] | None = None
    bounce_speed: float | None = None
    ordering: str | None = None
    world: int | None = None
    measures: Collection[str] | None = None
    kernel: str | None = None
    schedule: str | None = None
    threads: int | None = None
    placement: Literal["none", "compact", "spread"] | None = None
    tile: int | None = None
    profile: Path | None = None

    _lock: threading.RLock = field(init=False, repr=False)
    _library: object = field(init=False, repr=False)

    def __new__(cls, *_: Any, **__: Any) -> "Solver":
        self = super().__new__(cls)
        vars(self).update(_lock=threading.RLock(), _library=_native.create())
        return self

    def __setattr__(self, option: str, value: Any) -> None:
        if option not in OPTIONS:
            raise AttributeError(f"a solver has no option {option}; it has {', '.join(OPTIONS)}")
        with self._lock:
            old = getattr(self, option)
            drops_tolerance = option in TOLERANCES and old and value == 0
            if old is not None and (value is None or option == "profile" or drops_tolerance):
                # Only a new solver knows every default, and a refused profile would drop the old.
                fresh = Solver(**self._options() | {option: value})
                if _native.dimensions(self._library):
                    fresh.restore(self.snapshot())
                vars(self)["_library"] = fresh._library
            elif value is not None:
                set_option(self._library, option, value)
            vars(self)[option] = value
            if self.sweeps is None and (self.tolerance or self.relative_tolerance):
                set_option(self._library, "sweeps", _native.USUAL_CAP)

    def _options(self) -> dict[str, Any]:
        return {name: value for name in OPTIONS if (value := getattr(self, name)) is not None}

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle has the options and all that persists, and makes its own plan."""
        with self._lock:
            persists = _native.dimensions(self._library)
            return self._options() | ({"snapshot": self.snapshot()} if persists else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            if name == "snapshot":
                self.restore(value)
            else:
                setattr(self, name, value)

    def __repr__(self) -> str:
        return f"Solver({', '.join(f'{k}={v!r}' for k, v in self._options().items())})"

    def plan(self, bodies: Table, contacts: Table) -> None:
        """Plans now. `solve` and `step` do so themselves whenever the plan does not fit."""
        with self._lock:
            _native.run(self._library, "plan", (bodies, contacts))

    def solve(self, bodies: Table, contacts: Table) -> Outcome:
        """Solves a network. Velocities and impulses replace their inputs, or go to `out_NAME`."""
        with self._lock:
            return _native.run(self._library, "solve", (bodies, contacts))

    def step(self, bodies: Table, contacts: Table, dt: float) -> Outcome:
        """Steps by `dt`. The velocities and the next warm start replace their inputs."""
        with self._lock:
            return _native.run(self._library, "step", (bodies, contacts), dt)

    def solve_pairs(self, a: Table, b: Table, contacts: Table) -> Outcome:
        """Solves independent impacts: row k of `contacts` joins row k of `a` and row k of `b`."""
        with self._lock:
            return _native.run(self._library, "solve_pairs", (a, b, contacts))

    def solve_local(
        self, W: Any, q: ArrayLike, mu: ArrayLike, r: ArrayLike | None = None
    ) -> _local.LocalSolution:
        """Solves u = W r + q, with Coulomb's law between u and r. No argument is changed.

        W is a SciPy matrix or an array, and `r` is the warm start. A contact has one row of mu, and
        two or three of q, of which the first is along its normal.
        """
        dimensions, arrays = _local.in_blocks(W, q, mu, r)
        with self._lock:
            outcome = _native.solve_local(self._library, dimensions, *arrays)
        return _local.LocalSolution(arrays[-2], arrays[-1], outcome)

    def capture(self, bodies: Table, contacts: Table, folder: Path) -> None:
        """Writes the problem into a folder, for `carom solve` to replay. Call it before `solve`."""
        with self._lock:
            _native.run(self._library, "capture", (bodies, contacts), 0, os.fsencode(folder))

    def capture_step(self, bodies: Table, contacts: Table, dt: float, folder: Path) -> None:
        """The same for `step`."""
        with self._lock:
            _native.run(self._library, "capture_step", (bodies, contacts), dt, os.fsencode(folder))

    def capture_pairs(self, a: Table, b: Table, contacts: Table, folder: Path) -> None:
        """The same for `solve_pairs`."""
        with self._lock:
            _native.run(self._library, "capture_pairs", (a, b, contacts), 0, os.fsencode(folder))

    def explain(self) -> str:
        """In a sentence, what the latest plan or `solve_pairs` chose, and why."""
        with self._lock:
            return _native.explain(self._library)

    def reset(self, dimensions: int) -> None:
        """Removes all that persists, and readies the solver for 2 or 3 dimensions."""
        with self._lock:
            _native.reset(self._library, dimensions)

    def _dimensions(self) -> int:
        if dimensions := _native.dimensions(self._library):
            return dimensions
        raise Error("nothing persists yet; call reset or restore first", Status.OUT_OF_ORDER)

    def _add(self, name: str, records: _records.Records) -> NDArray[np.uint64]:
        handles = np.zeros(len(records), np.uint64)
        _native.each(self._library, name, handles, records)
        return handles

    def add_bodies(self, bodies: Table) -> NDArray[np.uint64]:
        """Returns their handles. `acceleration_x` and `angular_acceleration` replace the kicks."""
        with self._lock:
            return self._add("add_body", _records.body_records(bodies, self._dimensions()))

    def add_manifolds(self, manifolds: Table) -> NDArray[np.uint64]:
        """Returns their handles. A row is a manifold, between the handles `a` and `b`.

        The arms, `separation`, `id` and the warm start may have a second axis, for the points. By
        default, `count` is that axis's length, and a point's `id` is its place there.
        """
        with self._lock:
            records = _records.manifold_records(manifolds, self._dimensions())
            return self._add("add_manifold", records)

    def set_bodies(self, handles: Handles, bodies: Table) -> None:
        """Replaces each body whole, so a velocity that is absent becomes 0."""
        with self._lock:
            handles = _records.handle_array(handles)
            records = _records.body_records(bodies, self._dimensions(), len(handles))
            _native.each(self._library, "set_body", handles, records)

    def set_manifolds(self, handles: Handles, manifolds: Table) -> None:
        """Replaces each manifold whole, but for its bodies and its warm start."""
        with self._lock:
            handles = _records.handle_array(handles)
            records = _records.manifold_records(manifolds, self._dimensions(), len(handles))
            _native.each(self._library, "set_manifold", handles, records)

    def _get(self, name: str, handles: Handles) -> Arrays:
        with self._lock:
            handles, dimensions = _records.handle_array(handles), self._dimensions()
            layouts = _records.layouts(dimensions)
            layout = layouts.body_state if name == "get_body" else layouts.point_states
            records = np.zeros(len(handles), layout)
            columns = _records.views(records, dimensions)
            if "separation" in columns:
                columns["separation"][:] = np.nan
            _native.each(self._library, name, handles, records)
            return {name: column.copy() for name, column in columns.items()}

    def get_bodies(self, handles: Handles) -> Arrays:
        """Their velocities, and the latest step's `dx`, `turn` and the like."""
        return self._get("get_body", handles)

    def get_manifolds(self, handles: Handles) -> Arrays:
        """The members of carom_point_state, each with a second axis for the points.

        A point that a manifold lacks has no impulse, and a `separation` of NaN.
        """
        return self._get("get_manifold", handles)

    def remove(self, handles: Handles) -> None:
        """Removes manifolds, or bodies that had none before the call."""
        with self._lock:
            handles = _records.handle_array(handles)
            _records.check_distinct(handles)
            _native.each(self._library, "remove", handles, np.empty(0))

    def advance(self, dt: float) -> Outcome:
        """Steps all that persists by `dt`."""
        with self._lock:
            return _native.run(self._library, "advance", (), dt)

    def capture_advance(self, dt: float, folder: Path) -> None:
        """As `capture`, for the next `advance`."""
        with self._lock:
            _native.run(self._library, "capture_advance", (), dt, os.fsencode(folder))

    def snapshot(self) -> bytes:
        """All that persists, but no option."""
        with self._lock:
            return _native.snapshot(self._library)

    def restore(self, snapshot: bytes) -> None:
        """Goes back to a snapshot, whose handles then serve again."""
        with self._lock:
            _native.restore(self._library, snapshot)


OPTIONS = tuple(each.name for each in fields(Solver) if each.init)
