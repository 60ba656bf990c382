"""From a file's columns to a set. Only the command converts, so the rest is a ValueError here."""

import os
import re
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import FileTable
from ._error import Error, Status
from ._files import Parts, Stored, read_folder, read_hdf5, whole_number
from ._native import BODY_COLUMNS, CONTACT_COLUMNS
from ._records import TENSOR
from ._set import Set
from ._space import space_of

COUNTS = ("sweeps", "check_every", "substeps")
OPTIONS = (
    *COUNTS,
    "tolerance",
    "relative_tolerance",
    "bounce_below",
    "bounce_speed",
    "ordering",
    "kernel",
    "method",
    "precision",
)
SOFTNESS = ("hertz", "damping_ratio", "push_speed")
OTHER_SETTINGS = ("dt", *SOFTNESS, "pairs", "boxes", "dimensions", "length_unit", "time_unit")
OTHER_NAMES = {"friction": "mu", "restitution": "e", "tangential_restitution": "beta"}
OTHER_NAMES |= {"inv_mass": "mass", "inv_inertia": "inertia"}
LIMITS = ("linear_damping", "angular_damping", "max_speed", "max_spin", "locks")
# In an HDF5 set of an earlier version, such a column is the user's own.
FIRST_VERSIONS = dict.fromkeys(LIMITS, 4) | {"compliance": 5}


def numbers_or_text(values: NDArray[Any]) -> NDArray[Any]:
    for kind in (np.int64, np.float64) if values.dtype.kind == "U" else ():
        try:
            return np.where(values == "", "nan", values).astype(kind)
        except (ValueError, OverflowError):
            continue
    return values


def reals(name: str, values: NDArray[Any]) -> NDArray[np.float64]:
    """The library rounds them as the command does, so doubles serve either precision."""
    try:
        return values.astype(float, copy=False)
    except ValueError as fault:
        raise ValueError(f"{name}: {fault}") from None


def only_row(parts: Parts, part: str) -> dict[str, Any]:
    if any(len(each.values) != 1 for each in parts.get(part, [])):
        raise ValueError(f"its table of {part} has other than one row")
    return {each.name: numbers_or_text(each.values).item() for each in parts.get(part, [])}


def options_of(settings: dict[str, Any]) -> dict[str, Any]:
    for name in settings.keys() - {*OPTIONS, *OTHER_SETTINGS}:
        raise ValueError(f"it has a setting {name}")
    options = {name: settings[name] for name in OPTIONS if name in settings}
    options |= {name: int(options[name]) for name in COUNTS if name in options}
    if "dt" in settings:
        softness = tuple(settings[name] for name in SOFTNESS)
        return {"ordering": "greedy", "softness": softness, **options}
    is_capture = settings.keys() - {"precision", "dimensions", "length_unit", "time_unit"}
    return {"method": "gauss-seidel", **options} if is_capture else options


def check_units(units: dict[str, str]) -> None:
    """Carom writes one unit each of length, time and mass."""
    spin = units.get("omega", units.get("omega_x", ""))
    own = {"rad", next((units[name] for name in ("x", "ra", "rax") if name in units), "")}
    own |= {*re.findall("^rad/(.*)", spin), *re.findall("^1/(.*)", units.get("inv_mass", ""))}
    for name, unit in units.items():
        if set(re.findall(r"[^ /()^12]+", unit)) - own:
            raise ValueError(f"{name} is in {unit}")


def check_names(stored: list[Stored], used: Collection[str], in_3d: Collection[str]) -> None:
    """The command passes over case and punctuation, and finds units at the end of a heading."""
    present = {each.name for each in stored}
    for heading, _, values in (each for each in stored if each.name not in used):
        letters = re.sub(r"[\W_]", "", re.split(r"[(\[]", heading)[0]).lower()
        for name in sorted({*used, *in_3d}):
            spelt = r"[\W_]*".join(["", *name.replace("_", "")])
            opens = name not in present and re.match(f"(?i:{spelt})(?![a-z0-9])", heading)
            is_alike = opens or letters in (name.replace("_", ""), OTHER_NAMES.get(name))
            # A flat set may carry the columns of 3D, as zeros.
            if is_alike and (name in used or np.any(numbers_or_text(values) != 0)):
                raise ValueError(f"its column {heading} may stand for {name} (if not, rename it)")


def fill_geometry(contacts: FileTable) -> None:
    """In a text that mixes kinds, a round row's arms are empty, and so are another's radii."""
    arms = [name for name in contacts if re.fullmatch("r[ab][xyz]", name)]
    if arms and "ra" in contacts and contacts["ra"].dtype.kind == "U":
        has_arms = np.any([contacts[name] != "" for name in arms], axis=0)
        for name in (*arms, "ra", "rb"):
            contacts[name] = np.where(has_arms == (name in arms), contacts[name], "0")


def table_of(stored: list[Stored], used: Collection[str], known: Collection[str]) -> FileTable:
    """A column of the user's gives way if the library knows its name, but this set does not."""
    table = FileTable()
    for name, _, values in stored:
        if name in used and name in table or len(values) != len(stored[0].values):
            raise ValueError(f"its column {name} is there twice, or has the wrong length")
        if name not in used:
            values = numbers_or_text(values)
            is_colour = name == "colour" and values.dtype.kind in "iu"
            while name in table or name in known and not is_colour:
                name = "own_" + name
        table[name] = values
    table.carried = frozenset(table.keys() - known)
    return table


def hashed(ids: NDArray[Any]) -> NDArray[np.uint64]:
    """The numbers that the command gives these ids, for the ordering "hashed"."""
    if ids.dtype.kind != "U":
        return ids.astype(np.uint64)
    letters = np.char.encode(ids, "utf-8", "surrogateescape").astype(bytes)
    numbers, u = np.zeros(len(ids), np.uint64), np.uint64
    for letter in letters.view(np.uint8).reshape(len(ids), letters.itemsize).T:
        x = numbers + letter
        x = (x ^ x >> u(30)) * u(0xBF58476D1CE4E5B9)
        x = (x ^ x >> u(27)) * u(0x94D049BB133111EB)
        numbers = np.where(letter, x ^ x >> u(31), numbers)
    for row, text in enumerate(ids.tolist()):
        is_integer = re.fullmatch("-?[0-9]{1,99}", text) and abs(int(text)) < 2**64
        if (number := int(text) if is_integer else whole_number(text)) is not None:
            numbers[row] = number % 2**64
    return numbers


def rows_of(ids: NDArray[Any], ends: NDArray[Any]) -> NDArray[np.intp]:
    distinct, rows = np.unique(ids, return_index=True)
    if len(distinct) < len(ids):
        raise ValueError("two bodies have one id")
    places = np.searchsorted(distinct, ends)
    is_found = places < len(ids)
    is_found[is_found] = distinct[places[is_found]] == ends[is_found]
    for row in np.flatnonzero(~is_found):
        raise ValueError(f"no body has the id {ends[row]}, of contact {row}")
    return np.asarray(rows[places])


def resolve_ids(bodies: FileTable, contacts: FileTable) -> None:
    ids = bodies["id"]
    contacts |= {end: rows_of(ids, contacts[end]) for end in "ab"}
    numbers = numbers_or_text(ids)
    if numbers.dtype.kind == "i" and np.array_equal(numbers.astype(ids.dtype), ids):
        bodies["id"] = numbers
    if "hash_id" in bodies or bodies["id"].dtype.kind == "U":
        bodies["hash_id"] = hashed(bodies.get("hash_id", ids)).view(np.int64)
        bodies.carried |= {"hash_id"}


def set_of(parts: Parts, version: int | None) -> Set:
    """A folder has no version, and no checksums to show that Carom wrote it."""
    for part in {"bodies", "contacts"} - parts.keys():
        raise ValueError(f"it has no table of {part}")
    settings = only_row(parts, "settings")
    space = space_of(3 if settings.get("dimensions") == 3 else 2, "dt" in settings)
    solid = space_of(3, False)
    later = {name for name, first in FIRST_VERSIONS.items() if version and version < first}
    used = {
        "bodies": {"id", "hash_id", *space.bodies} - later,
        "contacts": {"a", "b", *space.contacts} - later,
    }
    if not version:
        check_names(parts["bodies"], used["bodies"], solid.bodies)
        check_names(parts["contacts"], used["contacts"], solid.contacts)
    bodies = table_of(parts["bodies"], used["bodies"], BODY_COLUMNS)
    contacts = table_of(parts["contacts"], used["contacts"], CONTACT_COLUMNS)
    inertia = TENSOR if TENSOR[0] in bodies else ["inv_inertia"]
    for name in ("id", *space.velocities, "inv_mass", *inertia):
        if name not in bodies:
            raise KeyError(name)
    measured = {*used["bodies"], *used["contacts"], *settings, "x", "y", "z", "radius"}
    columns = [each for part in parts.values() for each in part]
    check_units({each.name: each.unit for each in columns if each.unit and each.name in measured})
    fill_geometry(contacts)
    for table, names in (bodies, space.bodies), (contacts, space.contacts):
        table |= {name: reals(name, table[name]) for name in names if name in table}
    resolve_ids(bodies, contacts)
    contacts |= {
        name: np.zeros(len(contacts["a"])) for name in space.impulses if name not in contacts
    }
    dt, is_pairs = settings.get("dt"), bool(settings.get("pairs"))
    return Set(bodies, contacts, options_of(settings), dt, is_pairs, only_row(parts, "box"))


def read_set(path: str | os.PathLike[str]) -> Set:
    """A folder of tables, a capture or an HDF5 set that Carom wrote.

    The tables have every column of the file, and `a` and `b` become rows. `carom generate` converts
    any other file.
    """
    place = Path(path)
    try:
        return set_of(*((read_folder(place), None) if place.is_dir() else read_hdf5(place)))
    except OSError as fault:
        raise Error(f"cannot read {path}: {fault.strerror or fault}", Status.BAD_FILE) from None
    except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as fault:
        cause = f"it has no column {fault}" if isinstance(fault, KeyError) else fault
        remedy = f"carom generate {shlex.quote(str(path))} -o converted"
        message = f"{path} is not a set as Carom writes one: {cause}; convert it with: {remedy}"
        raise Error(message, Status.BAD_FILE) from None
