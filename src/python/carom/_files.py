"""The columns in a folder of tables or an HDF5 set. What Carom did not write is a ValueError."""

import csv
import itertools
import re
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._error import optional
from ._native import BODY_COLUMNS, CONTACT_COLUMNS

PARTS = ("bodies", "contacts", "box", "settings")
NEWEST_VERSION = 5
IDS = ("id", "hash_id", "a", "b")
NO_BODY = re.compile("(?is)#.*|totals|(total|sum):?")
REALS = {*BODY_COLUMNS, *CONTACT_COLUMNS, "x", "y", "z", "radius"} - {*IDS, "colour"}


class Stored(NamedTuple):
    name: str
    unit: str
    values: NDArray[Any]  # in a CSV file, they may still be text


Parts: TypeAlias = dict[str, list[Stored]]


def whole_number(text: str) -> int | None:
    """The integer that the command takes an id for, such as 1000 for 1e3."""
    if not re.fullmatch(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?", text):
        return None
    value = float(text.replace(",", "."))
    is_sure = len(text) < 32 and text[-4:-3] != ","  # 1,000 is a thousand to some
    return int(value) if is_sure and value.is_integer() and abs(value) < 2**53 else None


def unguarded(text: str, is_id: bool = False) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    rest = text.lstrip("'")
    openings = tuple("=+-@\t\r#" if is_id else "=+-@\t\r")
    is_formula = rest.startswith(openings) and whole_number(rest) is None
    return text.removeprefix("'") if is_formula else text


def name_and_unit(heading: str) -> tuple[str, str]:
    name, _, unit = heading.partition(" (")
    return (name, unit[:-1]) if unit.endswith(")") else (heading, "")


def read_csv(path: Path, reals: Collection[str]) -> list[Stored]:
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        lines = itertools.dropwhile(lambda line: line.startswith("#"), file)
        headings = [name_and_unit(unguarded(each)) for each in next(csv.reader(lines), [""])]
        layout = np.dtype([("", float if name in reals else object) for name, _ in headings])
        rows = np.zeros(0, layout)
        if first := next(lines, ""):
            body = itertools.chain([first], lines)
            rows = np.loadtxt(body, layout, None, ",", quotechar='"', ndmin=1, encoding=None)
    found = []
    for k, (name, unit) in enumerate(headings):
        values = rows[f"f{k}"].astype(float if name in reals else str)
        if name == "id" and any(map(NO_BODY.fullmatch, values.tolist())):
            raise ValueError("it has a comment or sums among its rows")
        if name not in reals:
            for row in np.flatnonzero(np.char.startswith(values, "'")):
                values[row] = unguarded(values[row], name in IDS)
        found.append(Stored(name, unit, values))
    return found


def read_folder(folder: Path) -> Parts:
    found = {}
    for path, part in itertools.product(folder.iterdir(), PARTS):
        if path.name.lower().removesuffix(".gz") != f"{part}.csv":
            continue
        if path.name != f"{part}.csv":
            raise ValueError(f"it has {path.name}, and not {part}.csv")
        try:
            try:
                found[part] = read_csv(path, REALS)
            except ValueError:  # a set that mixes kinds has empty cells
                found[part] = read_csv(path, ())
        except (ValueError, csv.Error) as fault:
            raise ValueError(f"{path.name}: {str(fault).partition(';')[0]}") from None
    return found


def decoded(text: bytes | str) -> str:
    return text.decode(errors="surrogateescape") if isinstance(text, bytes) else text


def read_dataset(name: str, dataset: Any) -> Stored:
    values, marks = dataset[()], dataset.attrs
    # Carom gives each column a checksum, but for text of no fixed width.
    if values.ndim != 1 or values.dtype != object and marks.get("crc32") != zlib.crc32(values):
        raise ValueError(f"{dataset.name} lacks Carom's checksum, or fails it")
    if values.dtype.kind in "SO":
        values = np.array([decoded(each) for each in values], str)
    return Stored(decoded(marks.get("heading", name)), decoded(marks.get("units", "")), values)


def read_hdf5(path: Path) -> tuple[Parts, int]:
    """And the format's version."""
    with path.open("rb") as start:
        if start.read(4) != b"\x89HDF":
            raise ValueError("it is neither a folder nor an HDF5 file")
    with optional("h5py", "reading HDF5").File(path, "r") as file:
        version = file.attrs.get("format_version")
        if "fclib_local" in file:
            raise OSError("a local problem is not a set; give its W, q and mu to solve_local")
        if version is None:
            raise ValueError("it has no format_version")
        if version > NEWEST_VERSION:
            raise OSError(f"it has format version {version}; use a newer carom")
        groups = {part: file[part].items() for part in PARTS if part in file}
        return {part: [read_dataset(*each) for each in groups[part]] for part in groups}, version
