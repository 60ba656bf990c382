"""Runs the scenes of examples/ and reads what they write, for the gallery and the tests."""

import csv
import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MEASUREMENTS = ROOT.parent / "shared/data/README.md"
# The measured spheres. Their mass cancels, so it is 1, and the inertia is 0.4 r^2.
ALUMINA_ON_GLASS = [
    *("radius=0.0025,inertia=2.5e-6,vy=-3.9", "wall"),
    *("--restitution", "0.98", "--friction", "0.092"),
]

Body = dict[str, float]


def run_scene(number: int, build: Path, folder: Path) -> list[Any]:
    """Returns what each of the scene's commands printed."""
    (script,) = (ROOT / "examples/scenes").glob(f"{number}-*.sh")
    path = f"{build.resolve()}{os.pathsep}{os.environ['PATH']}"
    # Tests run side by side, where idle threads would spin against each other.
    environment = {**os.environ, "PATH": path, "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [script, "--json"], cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(f"{script.name} failed: {done.stderr}")
    results: list[Any] = json.loads("[" + done.stdout.replace("\n}\n{", "\n},{") + "]")
    return results


def read_frames(path: Path) -> dict[float, list[Body]]:
    """The bodies of a dump, by time."""
    frames = {}
    for frame in path.read_text(encoding="utf-8").split("ITEM: TIME\n")[1:]:
        names, *rows = (line.split() for line in frame.split("ITEM: ATOMS")[1].splitlines())
        time = float(frame.split()[0])
        frames[time] = [dict(zip(names, map(float, row), strict=True)) for row in rows]
    return frames


def read_numbers(path: Path) -> list[Body]:
    """A table, without the columns that hold ids."""
    with path.open(encoding="utf-8") as stream:
        return [
            {key: float(value) for key, value in row.items() if key not in ("id", "a", "b")}
            for row in csv.DictReader(stream)
        ]


def read_measured(quantity: str) -> dict[float, float]:
    """The row of the measurements whose heading starts so, by degrees from the normal."""
    lines = MEASUREMENTS.read_text(encoding="utf-8").splitlines()
    (row,) = (k for k, line in enumerate(lines) if line.startswith(f"| {quantity}"))
    degrees, values = (map(float, lines[k].split("|")[2:-1]) for k in (row - 2, row))
    return dict(zip(degrees, values, strict=True))
