"""The files that `carom bench` and `carom run` write, as flat rows."""

import json
import os
from pathlib import Path
from typing import Any

from ._error import Error, Status

FORMAT_VERSION = 1
OF_THE_SET = ("bodies", "contacts", "sweeps")
OF_THE_CONTEXT = ("processor", "compiler", "commit", "date")


def parts_of_name(name: str, sets: dict[str, Any]) -> dict[str, str]:
    """Early files have these in a case's name alone."""
    owner = max((each for each in sets if name.startswith(each + "/")), key=len, default=None)
    if owner is None:
        return {}
    parts = name.removeprefix(owner + "/").split("/")
    return {"set": owner, **dict(zip(("stage", "kernel", "schedule"), parts, strict=False))}


def rows_of(results: Any) -> list[dict[str, Any]]:
    context = results["context"]
    if (version := context["format_version"]) != FORMAT_VERSION:
        raise ValueError(f"its format is {version}, and this release reads {FORMAT_VERSION}")
    sets = {each["name"]: each for each in results["sets"]}
    rows = []
    for stored in results["benchmarks"]:
        row = stored if "stage" in stored else stored | parts_of_name(stored["name"], sets)
        for source, keys in (sets.get(row.get("set"), {}), OF_THE_SET), (context, OF_THE_CONTEXT):
            row |= {key: source[key] for key in keys if key in source and key not in row}
        rows.append(row)
    return rows


def read_results(*paths: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """The rows of these files, each with its set's size and its machine, for `pandas.DataFrame`."""
    rows = []
    for path in paths:
        try:
            rows += rows_of(json.loads(Path(path).read_bytes()))
        except OSError as fault:
            raise Error(f"cannot read {path}: {fault.strerror}", Status.BAD_FILE) from None
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as fault:
            cause = f"it has no {fault}" if isinstance(fault, KeyError) else fault
            raise Error(f"{path} is not a file of results: {cause}", Status.BAD_FILE) from None
    return rows
