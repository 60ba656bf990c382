"""Measures the tables of docs/performance.md into results/MACHINE, and rewrites the manual's.

All of them take about twenty minutes. Nothing else should be running.
"""

import argparse
import sys
from pathlib import Path

import figures
from recorded import ROOT
from store import Machine
from tables import PROBLEMS_3D, TABLES, Runner


def measure(runner: Runner, machine: Machine, names: list[str]) -> None:
    for name in names:
        print(f"Measuring {name}", file=sys.stderr)
        runner.commands.clear()
        rows = list(TABLES[name](runner))
        machine.save(name, rows, "; ".join(runner.commands))


def main() -> None:
    parser = argparse.ArgumentParser("scripts/measure", description=__doc__)
    parser.add_argument("inputs", nargs="*", help="more sets for the headline table")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=TABLES,
        default=list(TABLES),
        metavar="TABLE",
        help=", ".join(TABLES),
    )
    parser.add_argument("--machine", help="the folder's name; by default, the processor's")
    parser.add_argument(
        "--fclib",
        type=Path,
        metavar="FOLDER",
        help=f"for the table converge_3d, a folder with {' and '.join(PROBLEMS_3D)}",
    )
    arguments = parser.parse_args()
    runner = Runner(ROOT / "build/carom", arguments.inputs, arguments.fclib)
    for path in runner.problems_3d:
        if not path.is_file():
            parser.error(f"--fclib: there is no file {path}")
    measure(runner, Machine(runner.info, arguments.machine), arguments.only)
    figures.main()


if __name__ == "__main__":
    main()
