"""A file of results with one row for each case, as dashboards want.

They would take each repetition and each `_stddev` row for a case, and a case that did not run for
one that took no time. Nor can they parse the NaN that Google Benchmark writes for a counter.
"""

import math
import statistics

from document import BadInput, Node, load, printable
from estimate import Estimate, estimate
from model import grouped
from reading import NANOSECONDS, read_results, typical_rows

OF_ONE_ROW = ("repetition_index", "aggregate_name", "aggregate_unit")


def strict(value: object) -> object:
    """What any parser of JSON takes."""
    if isinstance(value, dict):
        return {printable(key): strict(member) for key, member in value.items()}
    if isinstance(value, list):
        return [strict(item) for item in value]
    if isinstance(value, float | int) and abs(value) >= 2**63:
        return float(value) if abs(value) < 1e308 else None
    if isinstance(value, float) and math.isnan(value):
        return None
    return printable(value) if isinstance(value, str) else value


def members(node: Node) -> dict[str, object]:
    return dict(node.value) if isinstance(node.value, dict) else {}


def summary_row(name: str, rows: list[Node]) -> dict[str, object]:
    row = {key: value for key, value in members(rows[0]).items() if key not in OF_ONE_ROW}
    for key, first in row.items():
        values = [value for own in rows if isinstance(value := own[key].value, float)]
        row[key] = statistics.median(values) if len(values) == len(rows) else first

    def nanoseconds(key: str) -> Estimate:
        return estimate([r[key].number(0) * NANOSECONDS[r["time_unit"].text("ns")] for r in rows])

    time = nanoseconds("real_time")
    row |= {"name": name, "run_name": name, "run_type": "iteration", "time_unit": "ns"}
    row |= {"real_time": time.median, "cpu_time": nanoseconds("cpu_time").median}
    return row | ({"real_time_low": time.low, "real_time_high": time.high} if rows[1:] else {})


def of_file(path: str) -> object:
    root = load(path)
    results = read_results(root, path)
    timed = {case.name for case in results.external}
    named = grouped(root["benchmarks"].items(), lambda row: (row["run_name"] or row["name"]).text())
    rows = [
        summary_row(name, typical_rows(own))
        for name, own in named.items()
        if name in timed or root["context"]["format_version"]
    ]
    if not rows:
        raise BadInput(f"{path}: it holds no timed case")
    context = members(root["context"])
    context.setdefault("caches", [])  # Bencher knows the format by this key
    kept = {key: value for key, value in members(root).items() if key != "pictures"}
    return strict(kept | {"context": context, "benchmarks": rows})
