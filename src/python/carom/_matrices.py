"""A network as FCLIB states it, with the frames, order and signs of the command's .fclib files."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._error import optional, row_refusal
from ._records import TENSOR, Arrays
from ._solver import Solver
from ._space import Space

Reals: TypeAlias = NDArray[np.float64]
MOST_FRICTION = 2.0**40


@dataclass(frozen=True, eq=False, repr=False)
class Matrices:
    """M v = H r + f and u = H'v + w + C r, or u = W r + q, with Coulomb's law between u and r.

    `bodies` and `contacts` are the rows of those that take part: no fixed body does, nor a rigid
    contact between two. A body has its velocities and then its spins, and a contact its normal and
    then its tangents. A locked axis has a mass of 1, and no entry in H. C is the compliance.
    """

    H: Any
    M: Any
    C: Any
    f: Reals
    w: Reals
    q: Reals
    mu: Reals
    bodies: NDArray[np.intp]
    contacts: NDArray[np.intp]
    _inverse: Any

    @cached_property
    def W(self) -> Any:
        return (self.H.T @ self._inverse @ self.H + self.C).tocsr()


def stacked(table: Arrays, *names: str) -> Reals:
    """A column that is absent is 0."""
    zeros = np.zeros(len(next(iter(table.values()))))
    return np.column_stack([table.get(name, zeros) for name in names])


class Frames(NamedTuple):
    """Of the contacts that take part."""

    rows: NDArray[np.intp]
    axes: Reals  # the normal and then the tangents, as unit vectors in space
    tangents: Reals  # the latter, as the columns of jt would hold them
    length: Reals  # of the normal, which the law takes as it stands in 2D; it has a second axis

    def to_vector(self, impulses: Reals) -> Reals:
        own = impulses[self.rows]
        jt = np.einsum("kij,kj->ki", self.tangents, own[:, 1:])
        return (np.column_stack([own[:, 0], jt]) * self.length).ravel()

    def to_columns(self, r: Reals, rows: int) -> Reals:
        own = r.reshape(self.axes.shape[:2]) / self.length
        impulses = np.zeros((rows, 1 + self.tangents.shape[2]))
        impulses[self.rows, 0] = own[:, 0]
        impulses[self.rows, 1:] = np.einsum("kij,ki->kj", self.tangents, own[:, 1:])
        return impulses


def is_free(bodies: Arrays) -> NDArray[np.bool_]:
    return np.asarray(stacked(bodies, "inv_mass", "inv_inertia", *TENSOR).any(axis=1))


def frames_of(space: Space, bodies: Arrays, contacts: Arrays) -> Frames:
    free, a, b = is_free(bodies), contacts["a"], contacts["b"]
    rows = np.flatnonzero(free[a] | free[b] | (contacts.get("compliance", 0) > 0))
    n = stacked(contacts, "nx", "ny", "nz")[rows]
    length = np.linalg.norm(n, axis=1, keepdims=True)
    n /= length
    if space.dimensions == 2:  # Siconos's tangent is the opposite of the law's
        axes = np.stack([n, np.cross([0, 0, 1], n)], axis=1)
        return Frames(rows, axes, np.full((len(rows), 1, 1), -1.0), length)
    t = np.where(abs(n[:, :1]) > 0.7, [0.0, 1, 0], [1.0, 0, 0])
    t -= (t * n).sum(axis=1, keepdims=True) * n
    t /= np.linalg.norm(t, axis=1, keepdims=True)
    # The frame is right-handed for the first of its bodies in M.
    b_is_first = (free[b] & ((b < a) | ~free[a]))[rows, None]
    axes = np.stack([n, np.where(b_is_first, -t, t), np.cross(n, t)], axis=1)
    return Frames(rows, axes, axes[:, 1:], np.ones_like(length))


def offsets(frames: Frames, own: Arrays, before: Reals, bounce_below: float | None) -> Reals:
    """What the law adds to the relative velocity: restitution, bias and the surface's speed.

    A lone point mass that is pressed onto a rough wall ends with u = 0, so the library shows them.
    """
    dimensions = before.shape[1]
    names = ["surface_speed"] if dimensions == 2 else ["surface_vx", "surface_vy", "surface_vz"]
    v, surface = np.zeros((2, 3, len(before)))
    v[:dimensions] = (before * frames.length).T
    surface[1:dimensions] = np.einsum("kij,kj->ik", frames.tangents, stacked(own, *names))
    press = 4 * (abs(v).sum(axis=0) + abs(surface).sum(axis=0) + abs(own.get("bias", 0)))
    wall = dict(nx=1, ny=0, nz=0, ra=0, rb=0, friction=np.inf)
    Solver(precision="double", bounce_below=bounce_below).solve_pairs(
        dict(vx=v[0], vy=v[1], vz=v[2], kick_x=-press, inv_mass=1, inv_inertia=0),
        dict(inv_mass=0, inv_inertia=0),
        {name: own.get(name) for name in ("restitution", "tangential_restitution", "bias")}
        | dict(wall, surface_vy=surface[1], surface_vz=surface[2]),
    )
    return np.asarray(0 - v[:dimensions].T / frames.length)


def masses(bodies: Arrays, epsilon: float) -> list[Reals]:
    """Each body's block of M and of its inverse, and the projection onto its locked axes."""
    order = [0, 3, 4, 3, 1, 5, 4, 5, 2]
    tensor = stacked(bodies, *TENSOR)[:, order].reshape(-1, 3, 3)
    tensor += stacked(bodies, "inv_inertia")[:, None] * np.eye(3)
    values, axes = np.zeros((len(tensor), 6)), np.tile(np.eye(6), (len(tensor), 1, 1))
    values[:, :3] = stacked(bodies, "inv_mass")
    values[:, 3:], axes[:, 3:, 3:] = np.linalg.eigh(tensor)
    is_oblique = stacked(bodies, *TENSOR[3:]).any(axis=1)
    rounding = 4 * epsilon * is_oblique * values[:, 3:].sum(axis=1)
    is_locked = values <= np.outer(rounding, [0, 0, 0, 1, 1, 1])
    values[is_locked] = 1
    return [
        axes * each[:, None] @ axes.swapaxes(1, 2) for each in (1 / values, values, 1.0 * is_locked)
    ]


def matrices_of(
    space: Space,
    bodies: Arrays,
    kicked: Reals,
    contacts: Arrays,
    bounce_below: float | None,
    epsilon: float,
) -> Matrices:
    sparse = optional("scipy.sparse", "Set.matrices")
    frames, size = frames_of(space, bodies, contacts), space.dimensions
    own = {name: column[frames.rows] for name, column in contacts.items()}
    ends = np.column_stack([own["a"], own["b"]])
    compliance = stacked(own, "compliance") / frames.length**2
    is_pinned = ~bodies["inv_mass"][ends].any(axis=1) & (compliance[:, 0] == 0)
    for row in frames.rows[is_pinned]:
        cause = "neither body's centre can move, and Carom's law then differs from FCLIB's"
        raise row_refusal("contacts", int(row), "", f"{cause}; give a finite mass or a compliance")

    freedoms = [0, 1, 5] if size == 2 else list(range(6))
    radial = frames.axes[:, 0] / frames.length
    arm_a = stacked(own, "rax", "ray", "raz") - stacked(own, "ra") * radial
    arm_b = stacked(own, "rbx", "rby", "rbz") + stacked(own, "rb") * radial
    a, b = (np.dstack([frames.axes, np.cross(arm[:, None], frames.axes)]) for arm in (arm_a, arm_b))
    blocks = np.stack([a, -b], axis=1)[..., freedoms].reshape(-1, size, len(freedoms))
    shape = size * len(ends), kicked.size
    starts = np.arange(0, ends.size + 1, 2)
    relative = sparse.bsr_array((blocks, ends.ravel(), starts), shape).tocsr()

    def diagonal(blocks: Reals) -> Any:
        rows = np.arange(len(blocks) + 1)
        parts = blocks[:, freedoms][:, :, freedoms], rows[:-1], rows
        matrix = sparse.bsr_array(parts, (kicked.size, kicked.size)).tocsr()
        matrix.eliminate_zeros()
        return matrix

    mass, inverse, locks = map(diagonal, masses(bodies, epsilon))
    before = relative @ stacked(bodies, *space.velocities).ravel()
    offset = offsets(frames, own, before.reshape(-1, size), bounce_below).ravel()
    free, v = np.repeat(is_free(bodies), len(freedoms)), kicked.ravel()
    return Matrices(
        H=(relative - relative @ locks).T.tocsr()[free],
        M=mass[free][:, free],
        C=sparse.dia_array((np.repeat(compliance, size), 0), (shape[0], shape[0])).tocsr(),
        f=(mass @ v)[free],
        w=offset + relative @ (locks @ v),
        q=offset + relative @ v,
        mu=np.minimum(stacked(own, "friction")[:, 0], MOST_FRICTION),
        bodies=np.flatnonzero(is_free(bodies)),
        contacts=frames.rows,
        _inverse=inverse[free][:, free],
    )
