"""The results in results/, as medians with intervals."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench/report"))
from estimate import Estimate, estimate, short  # noqa: E402

__all__ = ["Estimate", "Recording", "estimate", "short", "side_by_side"]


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
