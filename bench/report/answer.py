"""What heads the page: which variant to use, by what margin, and whether all were verified."""

import math

from estimate import Estimate, plural
from model import Case, Machine, Problem, Recommendation, TimedSet, grouped, without_solver
from race import Race, ratios_on
from tables import Cell, Noted, Table

STAGE_NAMES = {"total": "with planning", "solve": "in a solve alone", "sweep": "in sweeps alone"}


def ranked_cases(timed_set: TimedSet) -> list[Case]:
    cost = timed_set.recommendation.cost if timed_set.recommendation else None
    return [case for case in timed_set.in_stage(cost.stage) if case.is_variant] if cost else []


def ranked_sets(machine: Machine) -> list[TimedSet]:
    """First the one on which most kernels were timed."""
    return machine.best_timed_sets(lambda own: len({case.kernel for case in ranked_cases(own)}))


def margins(choice: Recommendation) -> list[tuple[Estimate, str]]:
    """Plain has one thread, so the gain from more is kept apart from the gain over it."""
    found: list[tuple[Estimate | None, str]] = []
    if best := choice.one_thread or choice.threaded:
        threads = "one thread each" if best.threads == 1 else f"{best.threads} threads against one"
        gains = {words: (best.over_plain or {}).get(stage) for stage, words in STAGE_NAMES.items()}
        if choice.cost and best.over_plain_in_cost not in (None, *gains.values()):
            gains = {f"in {choice.cost.meaning}": best.over_plain_in_cost, **gains}
        found = [(gain, f"plain {words}, {threads}") for words, gain in gains.items() if gain]
    found = [(gain, f"as fast as {rival}") for gain, rival in found]
    if team := choice.threaded:
        words = f"as fast on {team.threads} threads as the best on one"
        found.insert(1, (team.over_one_thread, words))
    for peer in choice.over_peers:
        quality = "equal" if peer.equal_quality else "lower"
        found.append((peer.margin, f"as fast as {peer.variant} in a step, at {quality} quality"))
    return [(margin, words) for margin, words in found if margin]


def verified(machine: Machine) -> list[tuple[str, Case]]:
    """The variants' cases, each with its set. It is empty unless all have a checksum."""
    found = [(s.name, case) for s in machine.timed_sets for case in s.cases if case.is_variant]
    return [(without_solver(s), c) for s, c in found] if all(c.checksum for _, c in found) else []


def shared_bits(machines: list[Machine]) -> tuple[int, list[str]]:
    """The count of sets that machines have in common, and where their results differ."""
    results: dict[tuple[object, ...], list[tuple[str, str]]] = {}
    for machine in machines:
        for own in machine.timed_sets:
            for case in (case for case in own.cases if case.is_variant and case.checksum):
                work = own.checksum, own.tolerance, own.relative_tolerance, case.stage == "converge"
                key = own.name, case.kernel, work
                results.setdefault(key, []).append((machine.label, case.checksum))
    common = [key for key, found in results.items() if len({label for label, _ in found}) > 1]
    differing = [f"{k[1]} on {k[0]}" for k in common if len({bits for _, bits in results[k]}) > 1]
    return len({without_solver(str(key[0])) for key in common}), differing


def choice_row(timed_set: TimedSet, choice: Recommendation, whose: str) -> list[Cell]:
    alone, team, cost = choice.one_thread, choice.threaded, choice.cost
    field = f"of {plural(len(ranked_cases(timed_set)), 'variant')}"
    return [
        Noted(timed_set.name, whose),
        Noted(choice.variant, f"{field}, by {cost.meaning}" if cost else field),
        choice.ns_per_contact,
        (alone.over_plain_in_cost or (alone.over_plain or {}).get("solve")) if alone else None,
        team.over_one_thread if team else None,
        Noted(choice.over_runner_up, choice.runner_up),
        "is the default"
        if choice.default == choice.variant
        else Noted(choice.over_default, choice.default),
    ]


def table_of_choices(machines: list[Machine]) -> Table:
    found = [(own, machine.label) for machine in machines for own in ranked_sets(machine)]
    rows = [
        choice_row(own, own.recommendation, label * (len(machines) > 1))
        for own, label in sorted(found, key=lambda entry: (entry[0].family, entry[0].contacts))
        if own.recommendation
    ]
    header = ["Set", "Variant to use", "Cost, ns per contact", "One thread over plain"]
    return Table(
        "Choices", [*header, "Threads add", "Over the runner-up", "Over the default"], rows
    )


def table_of_quality(machines: list[Machine]) -> Table:
    """Each kernel's or engine's fastest step on each scene, for its variants have the same bits."""

    def judged(scene: TimedSet) -> dict[str, list[Case]]:
        steps = [case for case in scene.in_stage("step") if case.overlap is not None]
        return grouped(sorted(steps, key=lambda case: case.real_time), lambda case: case.kernel)

    def scaled(scale: float, *values: float | None) -> list[Cell]:
        return [None if value is None else scale * value for value in values]

    rows: list[list[Cell]] = []
    for machine in machines:
        for scene in machine.best_timed_sets(lambda own: len(judged(own))):
            name = Noted(scene.name, machine.label * (len(machines) > 1))
            for case, *_ in judged(scene).values():
                measures = scaled(1e3, case.sinking, case.overlap, case.jitter, case.lean)
                shares = scaled(100, case.share_added, case.share_removed, case.share_set)
                rows.append(
                    [name, case.variant, case.milliseconds, *measures, case.sleep_step, *shares]
                )
    header = ["Scene", "Subject", "ms", "sinking, mm", "overlap, mm", "jitter, mm/s", "lean, mm"]
    header += ["could sleep at step", "added, %", "removed, %", "set, %"]
    return Table("Quality", header, rows)


def table_of_attempts(problem: Problem, title: str) -> Table:
    """The fastest first, and then those that came nearest."""
    ratios = ratios_on(problem)
    rows: list[list[Cell]] = []
    for a in sorted(problem.attempts, key=lambda a: (ratios[a.solver], a.residual or math.inf)):
        time = (a.milliseconds, ratios[a.solver]) if a.real_time else (None, None)
        verdict = "out of time" if a.out_of_time else a.verdict
        rows.append([*a.solver, *time, a.sweeps, a.residual, a.relative_residual, verdict])
    skipped = [case for case in problem.entry.skipped if case.stage == "converge"]
    solvers = grouped(skipped, lambda case: case.solver)
    rows += [[*solver, *[None] * 5, "skipped"] for solver in solvers if solver not in ratios]
    header = ["Variant", "Method", "Precision", "ms", "Ratio", "Sweeps", "Residual"]
    return Table(title, [*header, "Relative residual", "Verdict"], rows)


def table_of_shares(race: Race, title: str) -> Table:
    """With a column for each kind of set, if there are a few that have several problems."""
    kinds = grouped(range(len(race.problems)), lambda k: race.problems[k].name.split("/")[0])
    if not 1 < len(kinds) <= min(8, len(race.problems) / 2):
        kinds = {}
    rows: list[list[Cell]] = []
    for standing in race.standings:
        solved = [ratio is not None and ratio < math.inf for ratio in standing.ratios]
        counts = [sum(solved[k] for k in own) for own in kinds.values()]
        rows.append(
            [*standing.solver, round(100 * sum(solved) / len(solved)), sum(solved), *counts]
        )
    header = ["Variant", "Method", "Precision", "Share, %", f"Of {len(race.problems)}"]
    return Table(title, header + [f"{kind}, of {len(own)}" for kind, own in kinds.items()], rows)


def table_of_problems(problems: list[Problem], title: str) -> Table:
    tables = [(p, table_of_attempts(p, title)) for p in problems]
    rows = [[p.name, str(p.tolerance), p.file, *row] for p, table in tables for row in table.rows]
    return Table(title, ["Problem", "Tolerance", "File", *tables[0][1].header], rows)
