"""Runs the scenes of examples/ and draws them into docs/images/. Usage: gallery.py [BUILD]"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import scene_output as output
from matplotlib import pyplot  # type: ignore
from matplotlib.collections import PolyCollection  # type: ignore
from scene_output import Body

BLUE, ORANGE, GREY = "#2a6fb0", "#d9730d", "#555555"
Axes = Any
Point = tuple[float, float]


def outline(body: Body) -> list[Point]:
    angle, half = body.get("angle", 0), body.get("length", 0) / 2
    points = []
    for side in (1, -1):
        x, y = body["x"] + side * half * math.cos(angle), body["y"] + side * half * math.sin(angle)
        for k in range(-12, 13):
            turn, reach = angle + k * math.pi / 24, side * body["radius"]
            points.append((x + reach * math.cos(turn), y + reach * math.sin(turn)))
    return points


def draw(axes: Axes, bodies: list[Body], title: str = "", alpha: float = 0.6) -> None:
    fixed = [body.get("type") == 2 or body.get("inv_mass") == 0 for body in bodies]
    colours = [GREY if is_fixed else BLUE for is_fixed in fixed]
    shapes = PolyCollection([outline(body) for body in bodies], color=colours, alpha=alpha, lw=0.8)
    axes.add_collection(shapes)
    axes.set(aspect="equal", title=title or axes.get_title())
    axes.autoscale()
    axes.axis("off")


def arrow(axes: Axes, body: Body, scale: float, colour: str) -> None:
    dx, dy = scale * body["vx"], scale * body["vy"]
    if math.hypot(dx, dy) > 1e-3:
        style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
        tip = (body["x"] + dx, body["y"] + dy)
        axes.annotate("", tip, (body["x"], body["y"]), arrowprops=style)
        axes.update_datalim([tip])
        axes.autoscale()


def before_and_after(axes: Axes, before: list[Body], after: list[Body], scale: float) -> None:
    draw(axes, after, alpha=0.35)
    for early, late in zip(before, after, strict=True):
        arrow(axes, {"vx": 0, **early}, scale, GREY)
        arrow(axes, late, scale, ORANGE)


def strobe(axes: Axes, path: Path, every: int, title: str) -> None:
    frames = list(output.read_frames(path).values())[::every]
    for k, frame in enumerate(frames):
        draw(axes, frame, title, 0.12 + 0.6 * (k / len(frames)) ** 2)


def follow(axes: Axes, path: Path, bodies: list[int], key: str, title: str) -> None:
    frames = output.read_frames(path)
    for body in bodies:
        axes.plot(list(frames), [frame[body][key] for frame in frames.values()], lw=1.2)
    axes.set(title=title, xlabel="time", ylabel=key)


def two_masses(panels: list[Axes], _: Path, results: list[Any]) -> None:
    for axes, e, shown in zip(panels, (0, 0.5, 1), results, strict=True):
        before, after = (
            [{"x": x, "y": 0, "radius": 0.5, **shown[when][k]} for k, x in (("a", 0), ("b", -1))]
            for when in ("before", "after")
        )
        before_and_after(axes, before, after, 0.4)
        axes.set(title=f"e = {e}", xlim=(-1.6, 1.1))


def solved(axes: Axes, folder: Path, name: str, scale: float) -> None:
    before, after = (output.read_numbers(folder / f"{name}{end}.csv") for end in ("", "/bodies"))
    before_and_after(axes, before, after, scale)


def incline(panels: list[Axes], folder: Path, _: list[Any]) -> None:
    solved(panels[0], folder, "incline", 0.25)
    contacts = output.read_numbers(folder / "incline/contacts.csv")
    bars = panels[1].barh(["incline", "ground", "between the discs"], [c["jn"] for c in contacts])
    panels[1].bar_label(bars, fmt="%.3f", padding=3)
    panels[1].set(xlabel="impulse")


def mass_ratios(panels: list[Axes], folder: Path, results: list[Any]) -> None:
    for axes, mass in zip(panels, (2, 100000), strict=False):
        follow(axes, folder / f"drop-{mass}.dump", [1, 2], "y", f"dropped, 1 on {mass:,}")
    title = f"1 and 100: {results[5]['impacts']} impacts"
    follow(panels[2], folder / "pi-100.dump", [2, 1], "x", title)
    panels[2].set(xlim=(0, 2), ylim=(0.4, 2.6))


def tissue_and_superball(panels: list[Axes], folder: Path, results: list[Any]) -> None:
    disc: Body = {"x": 0, "y": 1, "radius": 1}
    floor: Body = {"x": 0, "y": 0, "radius": 0, "length": 4, "type": 2}
    for axes, name, shown in zip(panels, ("tissue", "locked"), results, strict=False):
        before, after = ({**disc, **shown[when]["a"]} for when in ("before", "after"))
        draw(axes, [floor], f"{name}: vx {after['vx']:.3g}, spin {after['omega']:.3g}")
        before_and_after(axes, [before], [after], 0.4)
    follow(panels[2], folder / "superball.dump", [1], "omegaz", "superball")


def rods(panels: list[Axes], folder: Path, _: list[Any]) -> None:
    solved(panels[0], folder, "rod", 0.5)
    panels[0].set(title="a ball on a rod")
    strobe(panels[1], folder / "pens.dump", 7, "pens")


def rolling(panels: list[Axes], folder: Path, _: list[Any]) -> None:
    frames = output.read_frames(folder / "rolling.dump")
    for axes, body, title in zip(
        panels, (1, 3, 5), ("launched", "slope 5/12", "slope 3/4"), strict=True
    ):
        path = [frame[body] for frame in frames.values()]
        axes.plot(list(frames), [math.hypot(b["vx"], b["vy"]) for b in path], label="centre")
        axes.plot(list(frames), [-b["omegaz"] * b["radius"] for b in path], "--", label="rim")
        axes.set(title=title, xlabel="time", ylabel="speed")
    panels[0].legend(frameon=False)


def cradle(panels: list[Axes], folder: Path, _: list[Any]) -> None:
    for axes, name in zip(panels, ("touching", "gaps"), strict=True):
        follow(axes, folder / f"{name}.dump", list(range(5)), "x", name)


def gas_and_pile(panels: list[Axes], folder: Path, _: list[Any]) -> None:
    draw(panels[0], output.read_numbers(folder / "gas/bodies.csv"), "the gas")
    gas, pile = (output.read_numbers(folder / f"{name}-energy.csv") for name in ("gas", "pile"))
    panels[1].plot([1e6 * (row["total"] / gas[0]["total"] - 1) for row in gas])
    panels[1].set(title="its energy", xlabel="step", ylabel="change, in millionths")
    draw(panels[2], output.read_numbers(folder / "pile/bodies.csv"), "a corner of the pile")
    panels[2].set(xlim=(-1, 19), ylim=(-1, 19))
    panels[3].semilogy([row["kinetic"] for row in pile])
    panels[3].set(title="its kinetic energy", xlabel="step")


def bowling(panels: list[Axes], folder: Path, _: list[Any]) -> None:
    frames = output.read_frames(folder / "bowling.dump")
    for body, name in [(1, "plain"), (2, "hook")]:
        path = [frame[body] for frame in frames.values()]
        panels[0].plot([b["x"] for b in path], [b["y"] for b in path], label=name)
        panels[1].plot(list(frames), [math.hypot(b["vx"], b["vy"]) for b in path])
    panels[0].set(title="from above", xlabel="x", ylabel="y")
    panels[0].legend(frameon=False)
    panels[1].set(title="their speeds", xlabel="time")


def measured(panels: list[Axes], build: Path) -> None:
    degrees = ",".join(map(str, range(1, 90)))
    command = [str(build / "carom"), "collide", *output.ALUMINA_ON_GLASS, "--degrees", degrees]
    rows = json.loads(subprocess.check_output([*command, "--json"]))["angles"]
    curves = {
        "Centre's tangential speed": [row["tangential_ratio"] for row in rows],
        "Spin": [-row["after"]["a"]["omega"] for row in rows],
    }
    for axes, (name, curve), unit in zip(
        panels, curves.items(), ("after / before", "rad/s"), strict=True
    ):
        points = output.read_measured(name)
        axes.plot([row["incidence"] for row in rows], curve, label="carom collide")
        axes.plot(list(points), list(points.values()), "o", label="Kharaz et al., 2001")
        axes.set(title=name, xlabel="degrees from the normal", ylabel=unit)
    panels[0].legend(frameon=False)


def open_picture(panels: int) -> list[Axes]:
    return list(pyplot.subplots(1, panels, figsize=(8, 2.3), layout="constrained")[1])


def save_picture(name: str) -> None:
    pyplot.savefig(output.ROOT / f"docs/images/{name}.png", dpi=100, metadata={"Software": None})
    pyplot.close()


def main() -> None:
    build = Path(sys.argv[1]) if len(sys.argv) > 1 else output.ROOT / "build"
    pyplot.switch_backend("agg")
    pyplot.rc("font", size=8.5)
    pyplot.rc("axes.spines", top=False, right=False)
    (output.ROOT / "docs/images").mkdir(exist_ok=True)
    scenes = [(two_masses, 3), (incline, 2), (mass_ratios, 3), (tissue_and_superball, 3)]
    scenes += [(rods, 2), (rolling, 3), (cradle, 2), (gas_and_pile, 4), (bowling, 2)]
    for number, (drawing, panels) in enumerate(scenes, 1):
        with tempfile.TemporaryDirectory() as folder:
            results = output.run_scene(number, build, Path(folder))
            drawing(open_picture(panels), Path(folder), results)
        save_picture(f"scene-{number}")
    if output.MEASUREMENTS.exists():
        measured(open_picture(2), build)
        save_picture("rebound")
    else:
        print(f"{output.MEASUREMENTS} is absent, so rebound.png is left as it was", file=sys.stderr)


if __name__ == "__main__":
    main()
