"""Compiles a C function that makes one call on NumPy's arrays, and returns its nanoseconds."""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from recorded import ROOT

BUILD = Path(os.environ.get("CAROM_BUILD", ROOT / "build"))
DT = 1 / 60
VELOCITIES = ["vx", "vy", "omega"]
Table = dict[str, Any]

# The C caller has its structs ready, and reads the clock itself.
CALLER = """
#include <carom.h>
#include <time.h>
static const carom_bodies a = {{{a}}}, b = {{{b}}};
static const carom_contacts contacts = {{{contacts}}};
static const carom_pairs pairs = {{sizeof pairs, &a, &b, &contacts}};
long nanoseconds(void)
{{
    static carom_solver *solver;
    if (!solver && (carom_create(&solver) || carom_set_threads(solver, 1) || {plan}))
        return -1;
    carom_outcome outcome = {{sizeof outcome}};
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    const carom_status status = {call};
    clock_gettime(CLOCK_MONOTONIC, &end);
    return status ? -1 : (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
}}
"""
CALLS = {
    "solve": "carom_solve(solver, &a, &contacts, &outcome)",
    "step": f"carom_step(solver, &a, &contacts, {DT!r}, 0, &outcome)",
    "solve_pairs": "carom_solve_pairs(solver, &pairs, &outcome)",
}


def initialiser(kind: str, table: Table) -> str:
    columns = table | {f"out_{name}": table[name] for name in VELOCITIES if name in table}
    members = [
        f".{name} = {{(void *){column.ctypes.data}, {column.strides[0]}, "
        f"{'CAROM_INT32' if name in ('a', 'b') else 'CAROM_FLOAT'}}}"
        for name, column in columns.items()
    ]
    return ", ".join([f"sizeof({kind})", str(len(next(iter(columns.values())))), *members])


def compile_caller(call: str, tables: list[Table]) -> Any:
    source = CALLER.format(
        a=initialiser("carom_bodies", tables[0]),
        b=initialiser("carom_bodies", tables[-2]),
        contacts=initialiser("carom_contacts", tables[-1]),
        plan="0" if call == "solve_pairs" else "carom_plan(solver, &a, &contacts)",
        call=CALLS[call],
    )
    compiler = ["cc", "-O2", "-shared", "-fPIC", f"-I{ROOT}/src/include", "-xc", "-"]
    linking = [f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-lcarom", "-o"]
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/{call}.so"
        subprocess.run([*compiler, *linking, library], input=source, text=True, check=True)
        caller = ctypes.CDLL(library).nanoseconds
    caller.restype = ctypes.c_long
    return caller
