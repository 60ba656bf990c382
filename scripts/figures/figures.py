"""Rewrites the tables of the README and docs/ from results/."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from checks import gate_rows, tune_rows
from recorded import Estimate, Recording, short, side_by_side
from targets import SETS, target_rows

Rows = Iterator[list[str]]


def machine_rows(root: Path) -> Rows:
    peers = Recording(root, "peers")
    context = peers.data["context"]
    caches = ", ".join(f"L{c['level']} {c['size'] // 1024} KiB" for c in context["caches"])
    yield ["Processor", f"{context['processor']}, {context['num_cpus']} virtual cores"]
    yield ["Caches", caches]
    yield ["Build", f"{context['compiler']}, `{context['flags']}`, commit {context['commit']}"]
    for key, title in [("bytes_per_second", "GB/s"), ("operations_per_second", "Gop/s")]:
        rungs = [
            f"{case.split('/')[4]} {short(peers.median(case, key) / 1e9)}"
            for case, rows in peers.rows.items()
            if case.startswith("machine") and key in rows[0] and "threads" not in case
        ]
        yield [f"{title}, one thread", ", ".join(rungs)]


def headline_rows(root: Path) -> Rows:
    run = Recording(root, "run")
    yield ["Set", "Fastest variant", "Sweeps", "Solve", "With planning"]
    for entry in run.data["sets"]:
        choice = entry["recommendation"]
        gains = [str(Estimate(**choice["over_plain"][s])) for s in ("sweep", "solve", "total")]
        yield [f"`{entry['name']}`", f"`{choice['variant']}`", *gains]


def peer_rows(root: Path) -> Rows:
    peers = Recording(root, "peers")
    others = ["plain/input", "box2d3/colour", "box2d2/input", "chipmunk/input"]
    yield ["Set", "`avx2`", "`plain`", "Box2D 3", "Box2D 2.4", "Chipmunk"]
    for entry in peers.data["sets"]:
        prefix = f"{entry['name']}/sweep"
        cases = [peers.best(f"{prefix}/avx2"), *(f"{prefix}/{other}" for other in others)]
        yield [entry["name"], *(str(peers.time(c)) if c in peers.rows else "" for c in cases)]


def stage_rows(root: Path) -> Rows:
    stages = Recording(root, "stages")
    names = ["plan", "load", "sweep", "store"]
    yield ["Set", "Schedule", *names, "`solve`, times `plain`", "`total`, times `plain`"]
    for entry in stages.data["sets"]:
        for schedule in ["colour", "tiled"]:
            case = f"{entry['name']}/{{}}/avx2/{schedule}"
            times = [short(stages.median(case.format(name))) for name in names]
            gains = [str(stages.over_plain(case.format(name))) for name in ("solve", "total")]
            yield [entry["name"], schedule, *times, *gains]


def size_rows(root: Path) -> Rows:
    sizes = Recording(root, "sizes")
    yield ["Case", "ns", "Times `plain`", "Share of its limit"]
    for case in sizes.rows:
        if re.search(r"sweep/avx2/|^pairs.*/avx", case):
            yield [case, str(sizes.time(case)), str(sizes.over_plain(case)), sizes.share(case)]


def kernel_rows(root: Path) -> Rows:
    kernels = Recording(root, "kernels")
    yield ["Kernel", "pile/10k", "pile/100k", "Time against `avx2`, 10k", "100k"]
    for name in [case.split("/")[3:] for case in kernels.rows if "/10k/sweep" in case]:
        cases = [f"pile/{size}/sweep/{{}}" for size in ("10k", "100k")]
        own = [case.format("/".join(name)) for case in cases]
        ratios = [kernels.ratio(a, b.format("avx2/tiled")) for a, b in zip(own, cases, strict=True)]
        yield [f"`{name[0]}`", *(str(kernels.time(case)) for case in own), *map(str, ratios)]


def thread_rows(root: Path) -> Rows:
    threads, weak = Recording(root, "threads"), Recording(root, "weak")
    processes = [Recording(root, f"process{copy}") for copy in (1, 2)]
    yield ["Case", "ns", "Speed against one thread", "Waiting"]
    for case in threads.rows:
        if "sweep" in case and "/threads" in case:
            gain = threads.ratio(case.split("/threads")[0], case)
            yield [
                case,
                str(threads.time(case)),
                str(gain),
                f"{threads.median(case, 'waiting'):.0%}",
            ]
    for name in SETS:
        case = f"{name}/1M/sweep/avx2/tiled"
        together = side_by_side(processes, case)
        yield [
            f"{case}, two separate processes",
            short(together),
            short(threads.median(case) / together),
            "",
        ]
    one, two = (case for case in weak.rows if "sweep" in case)
    gain_weak = short(weak.median(one) / weak.median(two))
    yield [
        f"{two}, against half the contacts",
        str(weak.time(two)),
        gain_weak,
        f"{weak.median(two, 'waiting'):.0%}",
    ]


def convergence_rows(root: Path) -> Rows:
    yield ["Set", "Sweeps", "Coloured: residual", "ms", "Input order: residual", "ms"]
    for entry in Recording(root, "convergence").data["convergence"]:
        for point in entry["points"][1::2]:
            cells = [
                cell
                for order in ("coloured", "input")
                for cell in (
                    f"{point[f'{order}_residual']:.2g}",
                    short(1e3 * point[f"{order}_seconds"]),
                )
            ]
            yield [entry["set"], str(point["sweeps"]), *cells]


TABLES: dict[str, Callable[[Path], Rows]] = {
    "machine": machine_rows,
    "headline": headline_rows,
    "targets": target_rows,
    "peers": peer_rows,
    "stages": stage_rows,
    "sizes": size_rows,
    "kernels": kernel_rows,
    "threads": thread_rows,
    "convergence": convergence_rows,
    "gate": gate_rows,
    "tune": tune_rows,
}


def updated_documents(root: Path) -> dict[Path, str]:
    """A table follows a comment that names it."""

    def table(match: re.Match[str]) -> str:
        header, *rows = TABLES[match[1]](root)
        lines = ["| " + " | ".join(row) + " |\n" for row in [header, ["---"] * len(header), *rows]]
        return f"<!-- table: {match[1]} -->\n" + "".join(lines)

    return {
        path: re.sub(r"<!-- table: (\w+) -->\n(\|.*\n)*", table, path.read_text(encoding="utf-8"))
        for path in [root / "README.md", *root.glob("docs/*.md")]
    }


if __name__ == "__main__":
    for document, text in updated_documents(Path(__file__).resolve().parents[2]).items():
        document.write_text(text, encoding="utf-8")
