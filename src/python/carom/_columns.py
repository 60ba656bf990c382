"""From the user's tables to dicts of arrays and numbers. No array is ever copied."""

import copy
import difflib
from collections.abc import Collection, Iterable
from enum import IntFlag
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._error import Error, refusal


class Columns(Protocol):
    """A mapping from names to columns, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


Column: TypeAlias = NDArray[Any] | float | None
Table: TypeAlias = Columns | NDArray[np.void]

PLAIN = frozenset({np.ndarray, float, int, bool, type(None)})


class Lock(IntFlag):
    """The bits of a body's `locks`."""

    X = 1
    Y = 2
    Z = 4
    TURN_X = 8
    TURN_Y = 16
    TURN_Z = 32


class Copy(np.ndarray[Any, Any]):
    """Read-only values that are not the table's own memory, so that results would be lost there."""


class FrameView(np.ndarray[Any, Any]):
    """A DataFrame's column. pandas moves those as it likes, so each call looks it up again."""

    frame: Any = None
    label: Any = None


class FileTable(dict[str, NDArray[Any]]):
    """Every column of a file. A solver passes over those that are `carried`, such as positions."""

    carried: frozenset[str] = frozenset()

    def copy(self) -> "FileTable":
        return copy.copy(self)

    def __or__(self, other: Any) -> Any:
        joined = self.copy()
        joined.update(other)
        return joined

    def for_solver(self) -> dict[str, Any]:
        used = {name: column for name, column in self.items() if name not in self.carried}
        return used | ({"id": self["hash_id"]} if "hash_id" in self and "id" in used else {})


def as_copy(array: NDArray[Any]) -> Copy:
    copy = array.view(Copy)
    copy.flags.writeable = False
    return copy


def same_memory(first: NDArray[Any], second: Any) -> bool:
    return first.__array_interface__ == np.asarray(second).__array_interface__


def checked_view(table: str, name: str, view: FrameView) -> NDArray[Any]:
    whole = view if view.frame is not None else view.base  # it may be a slice
    if not isinstance(whole, FrameView) or whole.frame is None:
        return np.asarray(view)
    now = whole.frame.get(whole.label)
    if same_memory(whole, now):
        return np.asarray(view)
    if now is None or np.asarray(now).tobytes() == whole.tobytes():
        return as_copy(view)
    raise refusal(table, name, "has changed in its DataFrame; call carom.columns again")


def plain_column(table: str, name: str, value: Any) -> Column:
    if isinstance(value, np.bool_ | np.integer | int):
        return int(value)
    if isinstance(value, np.floating | float):
        return float(value)
    if isinstance(value, FrameView):
        return checked_view(table, name, value)
    if isinstance(value, Copy) and not value.flags.writeable:
        return value
    if isinstance(value, np.ndarray):
        if hasattr(value, "mask"):
            raise refusal(table, name, "is a masked array, whose mask would be ignored")
        return np.asarray(value)
    if not hasattr(value, "to_numpy") or not hasattr(value, "iloc"):
        raise refusal(table, name, f"is a {type(value).__name__}; give a NumPy array or a number")
    # pandas would convert any other type into a copy, and results would be lost with it.
    if not isinstance(dtype := getattr(value, "dtype", "DataFrame"), np.dtype):
        raise refusal(table, name, f"has pandas's type {dtype}; convert it to one of NumPy's")
    array = np.asarray(value.to_numpy())
    return array if same_memory(array, value.to_numpy()) else as_copy(array)


def named_values(table: str, given: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(given, np.ndarray) and given.dtype.names:
        return [(name, given[name]) for name in given.dtype.names]
    if hasattr(given, "items"):
        # Another thread may change a dict meanwhile.
        values: Iterable[tuple[str, Any]] = (given.copy() if type(given) is dict else given).items()
        return values
    kinds = "a dict of columns, a structured array or a DataFrame"
    raise Error(f"{table or 'a table'} must be {kinds}, not {type(given).__name__}", table=table)


def plain_columns(table: str, given: Any, values: Iterable[tuple[str, Any]]) -> dict[str, Column]:
    found: dict[str, Column] = {}
    for name, value in values:
        if name in found:
            raise refusal(table, name, "is the name of two columns")
        found[name] = value if type(value) in PLAIN else plain_column(table, name, value)
    if type(given) is dict or isinstance(given, np.ndarray):
        return found
    # A table that hands out copies, as np.load's does, gives other memory when it is asked again.
    again = {str(name): value for name, value in given.items()}
    for name, column in found.items():
        if isinstance(column, np.ndarray) and not same_memory(column, again.get(str(name))):
            found[name] = as_copy(column)
    return found


def columns(table: Table, ignore: Collection[str] = ()) -> dict[str, Column]:
    """Views of a table's columns, less those that `ignore` names, in a dict that you can add to."""
    ignored = {ignore} if isinstance(ignore, str) else ignore
    values = (each for each in named_values("", table) if each[0] not in ignored)
    found = plain_columns("", table, values)
    for name, column in found.items():
        if hasattr(table, "iloc") and type(column) is np.ndarray:
            found[name] = view = column.view(FrameView)
            view.frame, view.label = table, name
    return found


def unknown_column(table: str, name: str, known: Collection[str]) -> Error:
    close = difflib.get_close_matches(name.strip().lower(), known, n=1, cutoff=0.7)
    guess = f"did you mean {close[0]}? " if close else ""
    remedy = f"{'To' if close else 'to'} leave it out, use carom.columns(table, ignore=[{name!r}])"
    return refusal(table, name, f"is not a column; {guess}{remedy}")


def checked_columns(table: str, given: Table, known: dict[str, int]) -> dict[str, Column]:
    """The native module calls this for any table that is not yet such a dict."""
    if isinstance(given, FileTable):
        given = given.for_solver()
    if type(given) is np.ndarray and (names := given.dtype.names) and known.keys() >= set(names):
        return {str(name): given[name] for name in names}
    values = [(str(name), value) for name, value in named_values(table, given)]
    for name, _ in values:
        if name not in known:
            raise unknown_column(table, name, known)
    return plain_columns(table, given, values)
