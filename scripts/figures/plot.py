"""The README's plot: the time of a sweep against the size of the pile."""

from pathlib import Path

from store import RESULTS, read

MACHINE = RESULTS / "amd-epyc-zen1"
STYLES = {
    "Chipmunk": ("#8a4fa3", "D"),
    "Box2D 2.4": ("#2f8a57", "^"),
    "Box2D 3": ("#d9730d", "s"),
    "Plain loop": ("#555555", "o"),
    "Carom": ("#2a6fb0", "o"),
}


def series() -> dict[str, list[tuple[float, float]]]:
    """Contacts and nanoseconds."""

    def points(rows: list[dict[str, str]], label: str, time: str) -> list[tuple[float, float]]:
        piles = [row for row in rows if row[label].startswith("pile/") and row.get(time)]
        sizes = (row[label].split("/")[1].replace("k", "e3").replace("M", "e6") for row in piles)
        return [(float(size), float(row[time])) for size, row in zip(sizes, piles, strict=True)]

    sizes = read(MACHINE / "sizes.csv")
    peers = [row for row in read(MACHINE / "peers.csv") if row["Threads"] == "1"]
    found = {name: points(peers, "Set", name) for name in ["Chipmunk", "Box2D 2.4", "Box2D 3"]}
    found |= {"Plain loop": points(sizes, "Case", "plain"), "Carom": points(sizes, "Case", "Time")}
    return {name: line for name, line in found.items() if line}


def draw(path: Path) -> None:
    import matplotlib  # type: ignore
    from matplotlib.figure import Figure  # type: ignore

    # The salt and the lack of a date make the same results give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "carom"})
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, line in series().items():
        colour, marker = STYLES[name]
        gid = name.replace(" ", "-")
        axes.loglog(*zip(*line, strict=True), color=colour, marker=marker, label=name, gid=gid)
    axes.set_xticks([1e3, 1e4, 1e5, 1e6, 1e7], ["1k", "10k", "100k", "1M", "10M"])
    axes.set_yticks([2, 5, 10, 20, 50], ["2", "5", "10", "20", "50"])
    axes.minorticks_off()
    axes.set(xlabel="Contacts in a pile of discs", ylabel="ns per contact per sweep, one thread")
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
