"""The files of results/MACHINE: one CSV for each table, and two that say how they were measured.

A table's file has the headings and the rounding that the manual shows. A column X that has an
interval is followed by the columns "X low" and "X high".
"""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from recorded import ROOT, Estimate

RESULTS = ROOT / "results"
Row = Mapping[str, str | int | float | Estimate]


def read(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def short(value: float) -> str:
    """Three digits, which is more than the noise allows."""
    return format(
        value,
        ".0f" if value >= 99.5 else ".1f" if value >= 9.95 else ".2f" if value >= 0.1 else ".3g",
    )


def cells(row: Row) -> dict[str, str]:
    texts: dict[str, str] = {}
    for heading, value in row.items():
        if isinstance(value, Estimate):
            ends = {"": value.median, " low": value.low, " high": value.high}
            texts |= {heading + end: short(number) for end, number in ends.items()}
        else:
            texts[heading] = short(value) if isinstance(value, float) else str(value)
    return texts


def write(path: Path, rows: Iterable[Row]) -> None:
    texts = [cells(row) for row in rows]
    if not texts:
        raise SystemExit(f"nothing was measured for {path}")
    headings = dict.fromkeys(name for row in sorted(texts, key=len, reverse=True) for name in row)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(headings), lineterminator="\n")
        writer.writeheader()
        writer.writerows(texts)


def describe(context: dict[str, Any]) -> dict[str, str]:
    caches = (f"L{cache['level']} {cache['size'] // 1024} KiB" for cache in context["caches"])
    facts = {
        "Processor": f"{context['processor']}, {context['topology']['cores']} cores",
        "Caches": ", ".join(caches),
        "Compiler": context["compiler"],
        "Flags": context["flags"],
    }
    for name, build in context.get("peer_builds", {}).items():
        assertions = {True: ", with assertions", False: ", no assertions", None: ""}
        lanes = f", {build['lanes']} lanes" if (build["lanes"] or 0) > 1 else ""
        facts[name.split("_")[0]] = build["version"] + assertions[build["assertions"]] + lanes
    return facts


class Machine:
    """A folder of results/, for the machine and the build that `context` describes."""

    def __init__(self, context: dict[str, Any], name: str | None = None) -> None:
        processor = re.sub(r"\((r|tm)\)|processor|cpu|@", "", context["processor"].lower())
        self.folder = RESULTS / (name or re.sub(r"[^a-z0-9.]+", "-", processor).strip("-"))
        self.context = context
        self.facts = {row["Item"]: row["Value"] for row in self.rows("machine")}
        facts = describe(context)
        for item in ["Processor", "Caches", "Compiler"]:
            if self.facts.get(item, facts[item]) != facts[item]:
                raise SystemExit(
                    f"{self.folder} was measured with {self.facts[item]}, and this is "
                    f"{facts[item]}; name another folder with --machine, or remove that one"
                )
        self.facts |= facts

    def rows(self, table: str) -> list[dict[str, str]]:
        path = self.folder / f"{table}.csv"
        return read(path) if path.exists() else []

    def save(self, table: str, rows: Iterable[Row], method: str) -> None:
        write(self.folder / f"{table}.csv", rows)
        facts = ({"Item": item, "Value": value} for item, value in self.facts.items())
        write(self.folder / "machine.csv", facts)
        commit, date = self.context["commit"], self.context["date"][:10]
        methods = {row["Table"]: row for row in self.rows("methods")}
        methods[table] = {"Table": table, "Commit": commit, "Date": date, "Method": method}
        write(self.folder / "methods.csv", methods.values())
