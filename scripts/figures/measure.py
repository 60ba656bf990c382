"""Measures the tables of docs/performance.md into results/MACHINE, and rewrites the manual's.

Nothing else should be running.
"""

import argparse
import sys

import figures
from recorded import ROOT
from store import Machine
from tables import TABLES, Runner


def measure(runner: Runner, machine: Machine, names: list[str]) -> None:
    for name in names:
        print(f"Measuring {name}", file=sys.stderr)
        runner.commands.clear()
        rows = list(TABLES[name](runner))
        machine.save(name, rows, "; ".join(runner.commands))


def main() -> None:
    parser = argparse.ArgumentParser("scripts/measure", description=__doc__)
    parser.add_argument("inputs", nargs="*", help="more sets for the tables headline and converge")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--machine", help="the folder's name; by default, the processor's")
    arguments = parser.parse_args()
    runner = Runner(ROOT / "build/carom", arguments.inputs)
    measure(runner, Machine(runner.info, arguments.machine), arguments.only)
    figures.main()


if __name__ == "__main__":
    main()
