"""carom.h's bodies, manifolds and their states, as structured arrays whose fields are columns."""

from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._columns import Table, checked_columns
from ._error import refusal, row_refusal

Handles: TypeAlias = NDArray[np.integer[Any]] | np.integer[Any] | int
Arrays: TypeAlias = dict[str, NDArray[Any]]
Records: TypeAlias = NDArray[np.void]

MOST_POINTS = 4
MOST_ROWS = 2**27
TENSOR = [f"inv_inertia_{axes}" for axes in ("xx", "yy", "zz", "xy", "xz", "yz")]


class Layouts(NamedTuple):
    body: np.dtype[np.void]
    body_state: np.dtype[np.void]
    manifold: np.dtype[np.void]
    new_manifold: np.dtype[np.void]
    point_states: np.dtype[np.void]


def struct(*members: Any) -> np.dtype[np.void]:
    """A word is a double. What is not a column has a name that begins with an underscore."""
    fields: list[Any] = []
    for member in members:
        fields += [(word, "f8") for word in member.split()] if isinstance(member, str) else [member]
    named = [(f"_{k}" if name == "_" else name, *rest) for k, (name, *rest) in enumerate(fields)]
    return np.dtype(named, align=True)


@cache
def layouts(dimensions: int) -> Layouts:
    flat = dimensions == 2

    def vector(stem: str) -> str:
        return f"{stem}x {stem}y {'_' if flat else stem + 'z'}"

    def axial(name: str) -> str:
        return f"{name} _ _" if flat else vector(name + "_")

    motion = vector("v"), axial("omega")
    body = struct(
        ("_size", np.uintp),
        *motion,
        "inv_mass",
        "inv_inertia _ _ _ _ _" if flat else " ".join(TENSOR),
        vector("acceleration_"),
        axial("angular_acceleration"),
        "linear_damping angular_damping max_speed max_spin",
        ("locks", np.uintc),
    )
    manifold = (
        ("_size", np.uintp),
        ("count", np.uintp),
        vector("n"),
        "ra rb friction restitution rolling_resistance",
        "surface_speed _ _" if flat else vector("surface_v"),
        ("_points", struct(vector("ra"), vector("rb"), "separation", ("id", "u4")), MOST_POINTS),
    )
    impulses = "jn", axial("jt"), axial("jr")
    state = struct(*impulses, "warm_jn", axial("warm_jt"), axial("warm_jr"), "separation approach")
    warm = struct("_ " * 7, *impulses, "_ _")  # as in a step, the warm start is given as jn
    return Layouts(
        body,
        struct(*motion, vector("d"), axial("turn")),
        struct(*manifold),
        struct(*manifold, ("a", "u8"), ("b", "u8"), ("_warm", warm, MOST_POINTS)),
        struct(("_points", state, MOST_POINTS)),
    )


def views(records: Records, dimensions: int) -> Arrays:
    """A point's column has a second axis, as long as a manifold can be."""
    found: Arrays = {}
    for name in records.dtype.names or ():
        if records.dtype[name].shape:
            found |= views(records[name][:, : 2 if dimensions == 2 else None], dimensions)
        elif name[0] != "_":
            found[name] = records[name]
    return found


def assign(table: str, name: str, place: NDArray[Any], value: NDArray[Any]) -> None:
    is_whole = place.dtype.kind == "u"
    if value.dtype.kind not in ("iub" if is_whole else "iubf"):
        wanted = "integers" if is_whole else "numbers"
        raise refusal(table, name, f"has the type {value.dtype}; it must hold {wanted}")
    if value.ndim > place.ndim:
        raise refusal(table, name, f"has {value.ndim} dimensions, and may have {place.ndim}")
    if value.ndim and len(value) != len(place):
        raise refusal(table, name, f"has {len(value)} rows, but there are {len(place)}")
    if value.ndim == 2 and value.shape[1] != place.shape[1]:
        raise refusal(table, name, f"has {value.shape[1]} points, but there are {place.shape[1]}")
    # A handle may have been stored as a signed number.
    if is_whole and name not in ("a", "b", "handles"):
        for index in np.argwhere(np.atleast_1d((value < 0) | (value >= 2**32)))[:1]:
            fault = f"is {np.atleast_1d(value)[tuple(index)]}; it must be from 0 to 2^32 - 1"
            raise row_refusal(table, int(index[0]), name, f"{name} {fault}")
    place[...] = value[:, None] if value.ndim == 1 and place.ndim == 2 else value


def arrays(table: str, given: Table, known: list[str]) -> Arrays:
    found = checked_columns(table, given, dict.fromkeys(known, 0))
    return {name: np.asarray(value) for name, value in found.items() if value is not None}


def filled(
    table: str, given: Arrays, layout: np.dtype[np.void], dimensions: int, rows: int | None
) -> Records:
    if rows is None:
        rows = next((len(each) for each in given.values() if each.ndim), 1)
    records = np.zeros(rows, layout)
    places = views(records, dimensions)
    points = next((each.shape[1] for each in given.values() if each.ndim == 2), 1)
    if "count" in places:
        places["count"][:], places["id"][:] = points, range(places["id"].shape[1])
    for name, value in given.items():
        place = places[name]
        assign(table, name, place[:, :points] if place.ndim == 2 else place, value)
    if "count" in given:
        for row in np.flatnonzero(places["count"] > points)[:1]:
            cause = f"count is {places['count'][row]}, but the columns have {points} points"
            raise row_refusal(table, int(row), "count", cause)
    return records


def require(table: str, given: Arrays, names: list[str]) -> None:
    for name in names:
        if name not in given:
            raise refusal(table, name, "is missing")


def names_in(layout: np.dtype[np.void], dimensions: int) -> list[str]:
    return list(views(np.zeros(0, layout), dimensions))


def body_records(bodies: Table, dimensions: int, rows: int | None = None) -> Records:
    layout = layouts(dimensions).body
    given = arrays("bodies", bodies, [*names_in(layout, dimensions), "inv_inertia"])
    if dimensions == 3 and "inv_inertia" in given:
        if not given.keys().isdisjoint(TENSOR):
            raise refusal("bodies", "inv_inertia", "cannot be given with a tensor")
        given |= dict.fromkeys(TENSOR[:3], given.pop("inv_inertia"))
    require("bodies", given, ["inv_mass", *(["inv_inertia"] if dimensions == 2 else TENSOR[:3])])
    records = filled("bodies", given, layout, dimensions, rows)
    records["_size"] = layout.itemsize
    return records


def manifold_records(manifolds: Table, dimensions: int, rows: int | None = None) -> Records:
    """Without `rows` they are new, and have their bodies and a warm start."""
    own, axes = layouts(dimensions), "xyz"[:dimensions]
    layout = own.new_manifold if rows is None else own.manifold
    given = arrays("manifolds", manifolds, names_in(layout, dimensions))
    arms = [side + axis for side in ("ra", "rb") for axis in axes]
    needed = ["a", "b"] * (rows is None) + ["n" + axis for axis in axes] + ["separation"]
    needed += ["ra", "rb"] if given.keys().isdisjoint(arms) else arms
    require("manifolds", given, needed)
    records = filled("manifolds", given, layout, dimensions, rows)
    records["_size"] = own.manifold.itemsize
    return records


def handle_array(handles: Handles) -> NDArray[np.uint64]:
    given = arrays("", {"handles": handles}, ["handles"])
    require("", given, ["handles"])
    copy = np.empty(given["handles"].shape[:1] or 1, np.uint64)
    assign("", "handles", copy, given["handles"])
    return copy


def row_of(handles: Handles) -> NDArray[np.int64]:
    """Each body's row in a capture, or in an error from `advance`."""
    return handle_array(handles).astype(np.int64) & (MOST_ROWS - 1)


def check_distinct(handles: NDArray[np.uint64]) -> None:
    repeats = np.setdiff1d(np.arange(len(handles)), np.unique(handles, return_index=True)[1])
    for row in repeats[:1]:
        raise row_refusal("handles", int(row), "", "an earlier row has the same handle")
