"""The tables of what scripts/figures/calibrate.py and scripts/figures/check_tune.py found."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Rows = Iterator[list[str]]


def found(root: Path, name: str) -> Any:
    (path,) = (root / "results/checks").glob(f"*-{name}.json")
    return json.loads(path.read_text(encoding="utf-8"))


def outcomes(row: dict[str, Any]) -> str:
    words = {"caught": "caught", "passed": "passed", "noisy": "too noisy"}
    if not row["slowdown"] or "false alarm" in row["outcomes"]:
        words["false alarm"] = "false alarms"
    counts = [
        f"{row['outcomes'].get(key, 0)} {word}"
        for key, word in words.items()
        if key in row["outcomes"] or key == "false alarm"
    ]
    return f"of {row['runs']}: {', '.join(counts)}"


def gate_rows(root: Path) -> Rows:
    rows = found(root, "gate")["rows"]
    yield ["NEW", "`carom compare`", "Mean seconds", "`compare.py`"]
    for ours, theirs in zip(rows[::2], rows[1::2], strict=True):
        change = "harmless" + (", beside a busy process" if ours["busy"] else "")
        if ours["slowdown"]:
            change = f"{ours['slowdown']:g}% slower (measured {ours['measured']:.1f}%)"
        yield [change, outcomes(ours), f"{ours['seconds']:.1f}", outcomes(theirs)]
    smallest = []
    for own in (rows[::2], rows[1::2]):
        caught = [row for row in own if row["outcomes"].get("caught", 0) >= 0.8 * row["runs"]]
        smallest.append(f"**{caught[0]['slowdown']:g}%**" if caught else "none of these")
    yield ["**Smallest caught 4 times in 5**", smallest[0], "", smallest[1]]


def tune_rows(root: Path) -> Rows:
    yield ["Set", "Choice", "Best afresh", "Of", "Choice's time over the best's"]
    for row in found(root, "tune")["rows"]:
        best = "the same" if row["best"] == row["choice"] else f"`{row['best']}`"
        ratio = "{median:.3f} [{low:.3f}, {high:.3f}]".format(**row["ratio"])
        ratio = "1" if row["best"] == row["choice"] else ratio
        yield [row["set"], f"`{row['choice']}`", best, str(row["variants"]), ratio]
