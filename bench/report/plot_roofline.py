"""Each kernel under the machine's limits."""

from functools import partial

from canvas import Canvas
from estimate import Estimate, byte_size, exactly, plural, short
from model import Case, Machine, TimedSet
from palette import INK, MUTED
from section import Panel, Section, figure


def placed(timed_set: TimedSet, threads: int) -> list[Case]:
    if not timed_set.limits("bandwidth", threads) or not timed_set.limits("arithmetic", threads):
        return []
    cases = [case for case in timed_set.in_stage(timed_set.core_stage) if case.threads == threads]
    cases = [case for case in cases if case.operations >= 1 and case.bytes_moved > 1e-9]
    return [case for case in cases if not case.placement] or cases


def intensity(case: Case) -> float:
    return case.operations / case.bytes_moved


def rate(case: Case) -> Estimate:
    return case.time.inverse().times(case.operations)


def draw_roofs(canvas: Canvas, stream: Estimate, peaks: list[Case]) -> None:
    axes, (left, right) = canvas.axes, canvas.axes.get_xlim()
    top = max(1 / peak.time.median for peak in peaks)
    ends = [left, max(left, top / stream.median)]
    bounds = [[x * limit for x in ends] for limit in (stream.low, stream.high, stream.median)]
    axes.fill_between(ends, bounds[0], bounds[1], color=MUTED, alpha=0.15, linewidth=0)
    axes.plot(ends, bounds[2], color=INK, linewidth=1.3)
    for peak in peaks:
        height = peak.time.inverse()
        span = [height.median / stream.median, right]
        axes.fill_between(span, height.low, height.high, color=MUTED, alpha=0.15, linewidth=0)
        axes.plot(
            span, [height.median] * 2, color=INK, linewidth=1.3 if height.median == top else 0.6
        )
        lanes = peak.schedule.removeprefix("lanes:")
        text = f"{lanes} lane{'' if lanes == '1' else 's'}: {short(height.median)}"
        canvas.note(text, (right, height.median), (0, 3), ha="right", annotation_clip=False)


def draw(timed_set: TimedSet, threads: int, canvas: Canvas) -> None:
    cases = sorted(placed(timed_set, threads), key=lambda case: canvas.palette.rank(case.kernel))
    peaks = timed_set.limits("arithmetic", threads)
    stream = timed_set.limits("bandwidth", threads)[0].time.inverse()
    canvas.label("operations per byte", "Gop/s", logarithmic="xy")
    kernels = list(dict.fromkeys(case.kernel for case in cases))
    for case in cases:
        point = (exactly(intensity(case)), rate(case))
        canvas.series(case.kernel, [point], hollow=case.schedule == "colour", markersize=6.5)
    for kernel in kernels:
        look = canvas.palette[kernel]
        canvas.key_line(kernel, color=look.colour, marker=look.marker, linestyle="none")
    canvas.key_line(f"{short(stream.median)} GB/s", color=INK)
    top = max(1 / peak.time.low for peak in peaks)
    across = [top / stream.median, *map(intensity, cases)]
    canvas.axes.set_xlim(min(across) / 4, max(across) * 5)
    heights = [*(rate(case).low for case in cases), *(1 / peak.time.high for peak in peaks)]
    canvas.axes.set_ylim(min(heights) / 1.7, max(top, *(rate(case).high for case in cases)) * 1.6)
    canvas.finishing.append(partial(draw_roofs, canvas, stream, peaks))


def panel(timed_set: TimedSet, threads: int) -> Panel:
    rows = [
        [
            case.name,
            figure(rate(case)),
            short(intensity(case)),
            f"{case.limit_share:.0%} of {case.limit}" if case.limit else "–",
        ]
        for case in placed(timed_set, threads)
    ]
    return Panel(
        f"{timed_set.name} threads {threads}",
        f"{timed_set.name}, {plural(threads, 'thread')}",
        partial(draw, timed_set, threads),
        f"The slope is a bare loop over {byte_size(timed_set.footprint)}. From {timed_set.file}.",
        ["Case", "Gop/s", "Operations per byte", "Share of its limit"],
        rows,
    )


def panels(machine: Machine) -> list[Panel]:
    found = [
        (timed_set, threads)
        for threads in sorted(
            {case.threads for timed_set in machine.timed_sets for case in timed_set.cases}
        )
        for timed_set in machine.best_timed_sets(partial(kernels_placed, threads))
    ]
    # The fullest, the largest and the largest of pairs show the most between them.
    networks = [entry for entry in found if not entry[0].is_pairs]
    pairs = [entry for entry in found if entry[0].is_pairs]
    first = found[:1]
    first += [max(own, key=lambda entry: entry[0].contacts) for own in (networks, pairs) if own]
    first += [entry for entry in found if entry[1] > 1][:1]
    unique = {
        (timed_set.name, threads): (timed_set, threads) for timed_set, threads in first + found
    }
    return [panel(*entry) for entry in unique.values()]


def kernels_placed(threads: int, timed_set: TimedSet) -> int:
    return len({case.kernel for case in placed(timed_set, threads)})


SECTION = Section(
    "roofline",
    "Roofline",
    "Higher is faster. The roofs are bandwidth, and arithmetic without fusing at each vector "
    "width, timed in the same rounds as the kernels. Only the law's own operations and the bytes "
    "that must move are counted. Hollow markers are the `colour` schedule, which moves its "
    "contacts in every sweep; `tiled` ideally moves them once, and so lies to the right.",
    "carom bench pile:100k --filter /sweep/ -o roofline.json",
    panels,
)
