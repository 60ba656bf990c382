"""The results in results/, as medians with intervals."""

import json
import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Estimate:
    median: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{short(self.median)} [{short(self.low)}, {short(self.high)}]"


def short(value: float) -> str:
    """Three digits at most, which is more than the noise allows."""
    return f"{value:.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 9.95 else f"{value:.2f}"


def estimate(values: list[float]) -> Estimate:
    """The same 95% interval as bench/statistics.c gives."""
    ordered, count, cut = sorted(values), len(values), 0
    while sum(math.comb(count, k) for k in range(cut + 2)) <= 0.025 * 2**count:
        cut += 1
    return Estimate(statistics.median(ordered), ordered[cut], ordered[-1 - cut])


class Recording:
    """One file of results. A case is named without "threads:1", which is the usual ending."""

    def __init__(self, root: Path, name: str) -> None:
        (self.path,) = (root / "results").glob(f"*-{name}.json")
        self.data: dict[str, Any] = json.loads(self.path.read_text(encoding="utf-8"))
        self.rows: dict[str, list[dict[str, Any]]] = {}
        for row in self.data["benchmarks"]:
            self.rows.setdefault(row["name"].removesuffix("/threads:1"), []).append(row)

    def values(self, case: str, key: str = "ns_per_contact") -> list[float]:
        return [row[key] for row in self.rows[case]]

    def median(self, case: str, key: str = "ns_per_contact") -> float:
        return statistics.median(self.values(case, key))

    def time(self, case: str) -> Estimate:
        return estimate(self.values(case))

    def ratio(self, slow: str, fast: str, scale: float = 1) -> Estimate:
        """Taken within each round."""
        rounds = zip(self.values(slow), self.values(fast), strict=True)
        return estimate([scale * a / b for a, b in rounds])

    def best(self, prefix: str, threads: int = 1) -> str:
        """The faster schedule of a kernel."""
        ending = "" if threads == 1 else f"/threads:{threads}"
        cases = [f"{prefix}/{schedule}{ending}" for schedule in ("colour", "tiled", "stream")]
        return min((case for case in cases if case in self.rows), key=self.median)

    def over_plain(self, case: str) -> Estimate:
        return self.ratio("/".join(case.split("/")[:3]) + "/plain/input", case)

    def share(self, case: str) -> str:
        row = self.rows[case][0]
        return f"{row['limit_share']:.0%} of {row['limit']}"


def side_by_side(processes: list[Recording], case: str) -> float:
    """The time per contact of processes that ran at once, taken together."""
    return 1 / sum(1 / process.median(case) for process in processes)
