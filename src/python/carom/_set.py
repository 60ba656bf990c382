"""A problem as a whole: its answer, its matrices, and the residual of anyone's impulses."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._columns import Table, checked_columns, named_values
from ._error import Error, Status, refusal
from ._local import vector
from ._matrices import Matrices, Reals, frames_of, matrices_of, stacked
from ._native import BODY_COLUMNS, CONTACT_COLUMNS
from ._outcome import Outcome
from ._records import Arrays
from ._solver import TOLERANCES, Solver
from ._space import Space, space_of


class Solution(NamedTuple):
    """The tables have each output of the call, named without its "out_"."""

    bodies: Arrays
    contacts: Arrays
    outcome: Outcome


class Residual(NamedTuple):
    absolute: float  # a velocity
    relative: float  # as a share of the fastest approach


def inputs(name: str, table: Table, known: tuple[str, ...]) -> Arrays:
    """With every number spread over the rows."""
    found = checked_columns(name, table, dict.fromkeys(known, 0))
    given = {key: each for key, each in found.items() if each is not None}
    rows = next((len(each) for each in map(np.asarray, given.values()) if each.ndim), 1)
    return {
        key: np.asarray(each) if np.ndim(each) else np.full(rows, each)
        for key, each in given.items()
        if not key.startswith("out_")
    }


def real_of(precision: str | None) -> np.dtype[Any]:
    return np.dtype("f8" if precision == "double" else "f4")


def room(table: Arrays, names: list[str], precision: str | None = "double") -> Arrays:
    rows = len(next(iter(table.values()), ()))
    return {name: np.zeros(rows, real_of(precision)) for name in names}


def with_outputs(table: Arrays, results: Arrays) -> Arrays:
    return table | {"out_" + name: column for name, column in results.items()}


class Network(NamedTuple):
    """A set in doubles that the library accepts, with a last row for the world."""

    space: Space
    bodies: Arrays
    contacts: Arrays
    solver: Solver

    def probe(self, **changes: Any) -> Solution:
        """Applies the kick, and the impulses among the changes, and makes no sweep."""
        velocities = room(self.bodies, self.space.velocities)
        impulses = room(self.contacts, self.space.impulses)
        contacts = with_outputs(self.contacts | changes, impulses)
        outcome = self.solver.solve(with_outputs(self.bodies, velocities), contacts)
        return Solution(velocities, impulses, outcome)

    def impulses_of(self, given: Any) -> Reals:
        """From a table, or from the vector r."""
        rows = len(self.contacts["a"])
        is_mapping = hasattr(given, "items") and getattr(given, "ndim", 2) == 2  # not a Series
        if not is_mapping and not np.asarray(given).dtype.names:
            frames = frames_of(self.space, self.bodies, self.contacts)
            r = vector("r", given, self.space.dimensions * len(frames.rows))
            return frames.to_columns(r, rows)
        table, found = dict(named_values("impulses", given)), []
        for name in self.space.impulses:
            column = table.get("out_" + name)
            if (column := table.get(name) if column is None else column) is None:
                raise refusal("impulses", name, "is missing")
            found.append(vector(name, column, rows))
        return np.column_stack(found)


@dataclass(eq=False, repr=False)
class Set:
    """Bodies and contacts, with the options of their solver. No method changes them.

    `dt` makes it a soft step, and `pairs` makes its contacts independent impacts. `box` has the
    columns of a periodic box.
    """

    bodies: Any
    contacts: Any
    options: dict[str, Any] = field(default_factory=dict)
    dt: float | None = None
    pairs: bool = False
    box: dict[str, float] = field(default_factory=dict)

    def solver(self, **options: Any) -> Solver:
        """As in the command, a tolerance replaces the set's, and calls for momentum by default."""
        own = dict(self.options)
        if any(options.get(name) for name in TOLERANCES):
            if not any([own.pop(name, None) for name in TOLERANCES]):
                own.pop("sweeps", None)
            own.setdefault("method", "momentum")
        return Solver(**own | options)

    def _inputs(self) -> tuple[Space, Arrays, Arrays]:
        contacts = inputs("contacts", self.contacts, CONTACT_COLUMNS)
        space = space_of(3 if "nz" in contacts else 2, self.dt is not None)
        return space, inputs("bodies", self.bodies, BODY_COLUMNS), contacts

    def solve(self, **options: Any) -> Solution:
        """Gives the bits of `carom solve`. The options are those of a Solver."""
        solver, (space, bodies, contacts) = self.solver(**options), self._inputs()
        motions = room(bodies, space.body_results, solver.precision)
        impulses = room(contacts, space.contact_results, solver.precision)
        bodies, contacts = with_outputs(bodies, motions), with_outputs(contacts, impulses)
        if self.dt is not None:
            return Solution(motions, impulses, solver.step(bodies, contacts, self.dt))
        if not self.pairs:
            return Solution(motions, impulses, solver.solve(bodies, contacts))
        ends = contacts.pop("a"), contacts.pop("b")
        if not np.array_equal(np.sort(np.concatenate(ends)), np.arange(len(motions["vx"]))):
            raise Error("among pairs, each body must have exactly one contact", Status.BAD_VALUE)
        a, b = ({name: column[rows] for name, column in bodies.items()} for rows in ends)
        outcome = solver.solve_pairs(a, b, contacts)
        for name, column in motions.items():
            column[ends[0]], column[ends[1]] = a["out_" + name], b["out_" + name]
        return Solution(motions, impulses, outcome)

    def _network(self) -> Network:
        if self.dt is not None:
            raise Error("the set is a soft step, which has no matrices and no residual")
        space, bodies, contacts = self._inputs()
        own = {name: self.options.get(name) for name in ("world", "precision", "bounce_below")}
        solver = Solver(sweeps=0, measures=("residual", "scale"), **own)
        Network(space, bodies, contacts, solver).probe()  # which refuses whatever is wrong

        def doubles(column: Any) -> Any:
            return np.asarray(column).astype(real_of(own["precision"])).astype(float)

        used, count = bodies.get("used", True), len(bodies["inv_mass"])
        bodies = {
            name: np.append(doubles(np.where(used, bodies[name], 0)), 0)
            for name in space.bodies
            if name in bodies
        }
        ends = {name: contacts[name].astype(np.intp) for name in "ab"}
        for rows in ends.values():
            rows[(rows == solver.world) | (rows < 0) | (rows > count)] = count
        names = (each for each in space.contacts if each in contacts and each not in space.impulses)
        solver.precision, solver.world = "double", count
        if solver.bounce_below is not None:
            solver.bounce_below = float(doubles(solver.bounce_below))
        return Network(
            space, bodies, ends | {name: doubles(contacts[name]) for name in names}, solver
        )

    def matrices(self) -> Matrices:
        """H, M and W as SciPy's sparse arrays, with their vectors, in FCLIB's conventions."""
        space, bodies, contacts, solver = network = self._network()
        kicked = stacked(network.probe().bodies, *space.velocities)
        epsilon = float(np.finfo(real_of(self.options.get("precision"))).eps)
        return matrices_of(space, bodies, kicked, contacts, solver.bounce_below, epsilon)

    def to_columns(self, r: ArrayLike) -> Arrays:
        """The vector r that goes with W, as the columns jn and jt."""
        network = self._network()
        return dict(zip(network.space.impulses, network.impulses_of(r).T, strict=True))

    def to_vector(self, impulses: Table) -> Reals:
        """A table's columns jn and jt, as the vector r."""
        space, bodies, contacts, _ = network = self._network()
        return frames_of(space, bodies, contacts).to_vector(network.impulses_of(impulses))

    def residual(self, impulses: Table | ArrayLike) -> Residual:
        """The library's residual, in doubles, of the vector r or of a table's jn and jt.

        The velocities are those that the impulses give. A pull counts as the velocity that it would
        take back. The residual is infinite if an impulse is not finite, or acts where the law
        allows none, as between two fixed bodies.
        """
        network = self._network()
        with np.errstate(all="ignore"):
            j = network.impulses_of(impulses)
            # The library takes no pull, and would pass over any part of jt along the normal.
            stray = np.maximum(-j[:, 0], 0)
            if network.space.dimensions == 3:
                n = stacked(network.contacts, "nx", "ny", "nz")
                stray += abs((j[:, 1:] * n).sum(axis=1))
        if j[network.probe(jn=1).contacts["jn"] == 0].any():  # which the library would drop
            return Residual(math.inf, math.inf)
        j[:, 0] = np.maximum(j[:, 0], 0)
        try:
            found = network.probe(**dict(zip(network.space.impulses, j.T, strict=True))).outcome
            # Across a vast gap, the residual is the velocity of the whole impulse.
            apart = network.probe(jn=stray, bias=2.0**500, restitution=0, friction=0).outcome
        except Error as error:
            if error.status in (Status.BAD_VALUE, Status.OVERFLOW):  # the set itself has passed
                return Residual(math.inf, math.inf)
            raise
        most, scale = max(found.residual, apart.residual), found.residual_scale
        return Residual(most, most / scale if scale > 0 else math.inf if most else 0.0)
