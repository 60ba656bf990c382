"""The solver, whose attributes are the library's options."""

import os
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeAlias

from . import _native
from ._columns import Table
from ._error import Error
from ._outcome import Outcome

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
                fresh = Solver(**self.__getstate__() | {option: value})
                vars(self)["_library"] = fresh._library
            elif value is not None:
                set_option(self._library, option, value)
            vars(self)[option] = value
            if self.sweeps is None and (self.tolerance or self.relative_tolerance):
                set_option(self._library, "sweeps", _native.USUAL_CAP)

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle has the options, and makes its own plan."""
        return {name: value for name in OPTIONS if (value := getattr(self, name)) is not None}

    def __setstate__(self, options: dict[str, Any]) -> None:
        for option, value in options.items():
            setattr(self, option, value)

    def __repr__(self) -> str:
        return f"Solver({', '.join(f'{k}={v!r}' for k, v in self.__getstate__().items())})"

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


OPTIONS = tuple(each.name for each in fields(Solver) if each.init)
