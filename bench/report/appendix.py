"""The end of the page: the machines, every warning, and every case."""

from estimate import plural
from model import Machine, Results, TimedSet, grouped, with_solver
from tables import Cell, Table

WIDE_INTERVAL = 0.5
STAGES = ("plan", "load", "sweep", "store", "solve", "total", "step", "converge")
ERRORS = ("residual", "residual_approach", "deviation")


def warnings_in(results: Results) -> list[str]:
    context, cases = results.context, results.cases
    found = list(context.warnings)
    for plugin in (plugin for plugin in context.plugins if "error" in plugin):
        found.append(f"the plug-in {plugin.get('file')} was left out: {plugin['error']}")
    found += [f"the input {own.input} was refused: {own.reason}" for own in results.refused]
    if not context.topology and context.cpu_scaling_enabled:
        found.append("frequency scaling is on")
    if not context.topology and context.library_build_type == "debug":
        found.append("Google Benchmark calls itself a debug build")
    least = min(cases, key=lambda case: case.real_time_confidence, default=None)
    if least and least.real_time_confidence < 0.95:
        found.append(
            f"cases with as few as {plural(least.repetitions, 'round')} have intervals whose "
            f"confidence is only {100 * least.real_time_confidence:.4g}%"
        )
    wide = sum(case.time.high - case.time.low > WIDE_INTERVAL * case.time.median for case in cases)
    if wide > len(cases) / 4:
        share = f"{wide} of {len(cases)}"
        found.append(f"the machine was noisy: {share} intervals are wider than half their median")
    if context.commit.endswith("-dirty"):
        found.append("the build had changes that were not committed")
    return found


def warnings_of(machine: Machine) -> list[str]:
    files: dict[str, list[str]] = {}
    for results in machine.files:
        for text in warnings_in(results):
            files.setdefault(text, []).append(results.name)
    warnings = [f"{text} ({', '.join(names)})" for text, names in files.items()]
    commits = sorted({results.context.commit for results in machine.files} - {""})
    if len(commits) > 1:
        warnings.append(f"the files come from different commits: {', '.join(commits)}")
    return warnings


def facts_in(results: Results) -> dict[str, str]:
    context = results.context
    facts = {
        "Processor": context.processor,
        "Architecture": context.architecture,
        "Microcode": context.microcode,
        "Host": context.host_name,
        "Usable": context.hardware[1],
        "Caches": context.hardware[2],
        "Compiler": f"{context.compiler} {context.flags}".strip(),
        "Program": f"{context.executable} {context.version}".strip(),
        "Files": " ".join([results.name, context.date, context.commit]).strip(),
    }
    for name, build in (context.peer_builds or {}).items():
        # Assertions slow a peer, and so flatter a margin over it.
        slowed = ", with assertions on" * (build.get("assertions") is True)
        facts[f"Peer {name.split('_')[0]}"] = f"{build.get('version', 'unknown')}{slowed}"
    limits = [case for case in results.benchmarks if case.stage == "limit"]
    for (kind, threads), own in grouped(limits, lambda case: (case.kernel, case.threads)).items():
        name = f"{'GB/s' if kind == 'bandwidth' else 'Gop/s'}, {plural(threads, 'thread')}"
        facts[name] = ", ".join(f"{case.size} {case.time.inverse()}" for case in own)
    return {name: fact for name, fact in facts.items() if fact}


def table_of_machines(machines: list[Machine]) -> Table:
    columns = [[facts_in(results) for results in machine.files] for machine in machines]
    rows: list[list[Cell]] = []
    for name in dict.fromkeys(name for files in columns for facts in files for name in facts):
        cells = [
            dict.fromkeys(facts[name] for facts in files if name in facts) for files in columns
        ]
        rows.append([name, *("; ".join(cell) or None for cell in cells)])
    return Table("Machines", ["", *(machine.label for machine in machines)], rows)


def table_of_skipped(machine: Machine) -> Table:
    rows = [
        [own.name, ", ".join(dict.fromkeys(with_solver(*case.solver) for case in cases)), reason]
        for own in machine.timed_sets
        for reason, cases in grouped(own.skipped, lambda case: case.reason).items()
    ]
    return Table("Skipped", ["Set", "Subjects", "Why"], rows)


def table_of_cases(timed_set: TimedSet) -> Table:
    timed = [case for case in timed_set.cases if case.stage != "limit"]
    timed.sort(key=lambda case: (case.stage != timed_set.core_stage, case.time.median))
    stages = [stage for stage in STAGES if any(case.stage == stage for case in timed)]
    errors = [key for key in ERRORS if any(getattr(case, key) is not None for case in timed)]
    rows = []
    for variant, own in grouped(timed, lambda case: case.variant).items():
        times = {case.stage: case.time for case in own}
        rows.append([variant, *map(times.get, stages), *(getattr(own[0], key) for key in errors)])
    header = ["Subject", *stages, *(key.replace("_", " ") for key in errors)]
    return Table(f"Cases: {timed_set.name}, {timed_set.file}", header, rows)


def table_of_other_programs(machine: Machine) -> Table:
    rows: list[list[Cell]] = [
        [case.name, case.time, case.repetitions, results.name]
        for results in machine.files
        for case in results.benchmarks
        if case.stage != "limit"
    ]
    return Table("Benchmarks", ["Case", "ns", "Repetitions", "File"], rows)
