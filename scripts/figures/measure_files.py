#!/usr/bin/env python3
"""Shows how the time and memory of loading a set grow with its rows, for docs/formats.md.

It takes about five minutes, 3 GB of memory and 2 GB of disk.
Name some formats to measure only those.
"""

import argparse
import gzip
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from recorded import ROOT, ask
from store import Machine, Row, cells

CAROM = ROOT / "build/carom"
FORMATS = ["table", "table.gz", "folder", "hdf5", "dump", "data"]
WIDTH = 1000


def discs(rows: int, lammps: bool) -> Iterator[str]:
    """Periodic lines of discs, each touching the next. LAMMPS's ids are out of order."""
    xs = [f"{0.99 * k + 0.123456:.6f}" for k in range(WIDTH)]
    for line in range(rows // WIDTH):
        y, first = f"{1.5 * line + 0.654321:.6f}", line * WIDTH
        if lammps:
            yield "".join(
                f"{k * 7919 % rows + 1} 1 1.0 2.5 {x} {y} 0\n" for k, x in enumerate(xs, first)
            )
        else:
            yield "".join(f"{k},{x},{y},0.5,0.314159,-0.271828\n" for k, x in enumerate(xs, first))


def write(kind: str, rows: int, folder: Path) -> list[str]:
    """Returns the arguments that load it."""
    path, lx, ly = folder / "input", 0.99 * WIDTH, 1.5 * rows / WIDTH
    head = {
        "dump": f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{rows}\nITEM: BOX BOUNDS pp pp pp\n"
        f"0 {lx}\n0 {ly}\n-1 1\nITEM: ATOMS id type diameter mass x y z\n",
        "data": f"Discs\n\n{rows} atoms\n0 {lx} xlo xhi\n0 {ly} ylo yhi\n\nAtoms # sphere\n\n",
    }.get(kind, "id,x,y,radius,vx,vy\n")
    with gzip.open(path, "wt", 1) if kind == "table.gz" else open(path, "w") as stream:
        stream.write(head)
        stream.writelines(discs(rows, kind in ("dump", "data")))
    arguments = [str(path), "--box", f"{lx},{ly}"]
    if kind not in ("folder", "hdf5"):
        return arguments
    whole = folder / ("set.h5" if kind == "hdf5" else "set")
    subprocess.run([CAROM, "generate", *arguments, "-o", whole], check=True, capture_output=True)
    return [str(whole)]


def load(arguments: list[str], rows: int) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    command = [str(CAROM), "solve", *arguments, "--sweeps", "0", "--threads", "1"]
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        said = process.stdout.read() if process.stdout else ""
        usage = os.wait4(process.pid, 0)[2]
    if f"{rows} bodies, {rows} contacts" not in said:
        raise SystemExit(said)
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=FORMATS, help=", ".join(FORMATS))
    parser.add_argument("--repetitions", type=int, default=1, help="the fastest counts")
    parser.add_argument("--record", action="store_true", help="keep the findings in results/")
    parser.add_argument("--machine", help="the folder there; by default, the processor's name")
    options = parser.parse_args()
    if unknown := set(options.formats) - set(FORMATS):
        parser.error(f"no format {unknown.pop()}; there are {', '.join(FORMATS)}")
    machine = Machine(ask(CAROM, "info"), options.machine) if options.record else None
    table: list[Row] = []
    for kind in options.formats:
        figures = []
        for rows in (10**6, 10**7):
            with tempfile.TemporaryDirectory() as folder:
                arguments = write(kind, rows, Path(folder))
                figures.append(min(load(arguments, rows) for _ in range(options.repetitions)))
        (seconds, size), (more_seconds, more_size) = figures
        table.append(
            {
                "Format": kind,
                "Seconds, 1M rows": seconds,
                "Seconds, 10M": more_seconds,
                "Ratio of times": more_seconds / seconds,
                "MB, 1M rows": size,
                "MB, 10M": more_size,
                "Ratio of memory": more_size / size,
            }
        )
        print(cells(table[-1]), flush=True)
    if machine:
        method = f"scripts/figures/measure_files.py --repetitions {options.repetitions}"
        machine.save("files", table, method)


if __name__ == "__main__":
    main()
