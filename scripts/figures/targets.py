"""The speed targets, each worked out from the recorded results."""

from collections.abc import Iterator
from pathlib import Path

from recorded import Recording, short, side_by_side

SETS = ["hex", "pile"]

# What is measured, its bound (negative for an upper one), and the value in each case.
Target = tuple[str, float, dict[str, float]]


def against_peers(peers: Recording) -> Iterator[Target]:
    def gain(label: str, peer: str, threads: int = 1, scale: float = 1) -> float:
        theirs = f"{label}/sweep/{peer}" + (f"/threads:{threads}" if threads > 1 else "")
        return peers.ratio(theirs, peers.best(f"{label}/sweep/avx2", threads), scale).median

    labels = [f"{name}/{size}" for name in SETS for size in ["10k", "100k", "1M"]]
    for threads, words in [(1, "one thread"), (2, "two threads")]:
        gains = {label: gain(label, "box2d3/colour", threads) for label in labels}
        yield f"Sweep against Box2D 3, {words}, 10k to 1M", 6, gains
    bricks = {f"threads:{n}": gain("bricks/100k", "box2d3/colour", n, 0.5) for n in (1, 2)}
    yield "The same on `bricks`, per touching pair", 2.5, bricks
    for name, peer, least in [
        ("Box2D 2.4", "box2d2", 15),
        ("Chipmunk", "chipmunk", 12),
        ("`plain`", "plain", 5.5),
    ]:
        yield (
            f"Sweep against {name}, 100k",
            least,
            {s: gain(f"{s}/100k", f"{peer}/input") for s in SETS},
        )


def end_to_end(stages: Recording, graphs: Recording) -> Iterator[Target]:
    def gains(recording: Recording, labels: list[str], stage: str) -> dict[str, float]:
        return {
            label: recording.over_plain(recording.best(f"{label}/{stage}/avx2")).median
            for label in labels
        }

    for size, least in [("100k", 4), ("1M", 3)]:
        yield (
            f"`solve` against `plain`, {size}",
            least,
            gains(stages, [f"{s}/{size}" for s in SETS], "solve"),
        )
    labels = [entry["name"] for entry in stages.data["sets"]]
    yield "`total` against `plain`, 100k and 1M, shuffled or not", 2, gains(stages, labels, "total")
    others = [entry["name"] for entry in graphs.data["sets"]]
    yield (
        "`solve` against `plain` on `drum`, `chain`, `islands`, `bricks`",
        1,
        gains(graphs, others, "solve"),
    )
    memory = {
        label: stages.median(f"{label}/solve/avx2/tiled", "solver_bytes_per_contact")
        for label in labels
    }
    yield "Solver's bytes per round contact, planning included", -128, memory


def at_scale(sizes: Recording, threads: Recording, processes: list[Recording]) -> Iterator[Target]:
    def sweep(name: str, size: str) -> str:
        return f"{name}/{size}/sweep/avx2/tiled"

    kernel = "avx512" if "pairs/10k/solve/avx512/stream" in sizes.rows else "avx2"
    pairs = {
        f"{size}": sizes.over_plain(f"pairs/{size}/solve/{kernel}/stream").median
        for size in ("1k", "10k")
    }
    yield f"Pairs in cache against `plain`, best kernel (`{kernel}`)", 6, pairs
    share = 100 * sizes.median("pairs/10M/solve/avx2/stream", "limit_share")
    yield "Pairs from memory, 10M, per cent of bandwidth", 85, {"10M": share}
    growth = {s: sizes.median(sweep(s, "10M")) / sizes.median(sweep(s, "100k")) for s in SETS}
    yield "Sweep at 10M against 100k, cost per contact", -1.3, growth
    two = {s: threads.ratio(sweep(s, "1M"), sweep(s, "1M") + "/threads:2").median for s in SETS}
    yield "Two threads against one, 1M", 1.8, two
    yield from against_processes(threads, processes)
    four = {
        s: threads.ratio(sweep(s, "1M") + "/threads:4", sweep(s, "1M") + "/threads:2").median
        for s in SETS
    }
    yield "Four threads on two cores against two, time", -1.5, four


def against_processes(threads: Recording, processes: list[Recording]) -> Iterator[Target]:
    shares = {}
    for name in SETS:
        case = f"{name}/1M/sweep/avx2/tiled"
        shares[name] = 100 * side_by_side(processes, case) / threads.median(f"{case}/threads:2")
    yield "Or else, per cent of the speed of two separate processes", 90, shares


def of_defaults(defaults: Recording) -> Iterator[Target]:
    for stage in ["solve", "total"]:
        lags = {}
        for entry in defaults.data["sets"]:
            prefix = f"{entry['name']}/{stage}/"
            usual = prefix + entry["recommendation"]["default"].removesuffix("/threads:1")
            variants = [
                case for case in defaults.rows if case.startswith(prefix) and "plain" not in case
            ]
            lags[entry["name"]] = defaults.median(usual) / min(map(defaults.median, variants))
        yield f"Default options against the best variant, 10 to 1M, time of `{stage}`", -1.1, lags


def target_rows(root: Path) -> Iterator[list[str]]:
    def read(name: str) -> Recording:
        return Recording(root, name)

    yield ["What", "Target", "Measured", "Verdict"]
    for what, bound, values in [
        *against_peers(read("peers")),
        *end_to_end(read("stages"), read("graphs")),
        *at_scale(read("sizes"), read("threads"), [read("process1"), read("process2")]),
        *of_defaults(read("defaults")),
    ]:
        misses = [
            f"{case} ({short(value)})"
            for case, value in values.items()
            if (value < bound if bound > 0 else value > -bound)
        ]
        span = dict.fromkeys(short(pick(values.values())) for pick in (min, max))
        verdict = "**missed** on " + ", ".join(misses) if misses else "met"
        yield [
            what,
            f"{bound:g}" if bound > 0 else f"at most {-bound:g}",
            " to ".join(span),
            verdict,
        ]
