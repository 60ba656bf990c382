"""What a summary of results holds. The members have the names of its keys."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from estimate import Estimate, between, byte_size, plural, power_of_ten
from typed import Positive, Residual

BASELINE = "plain"
METHOD, PRECISION = "gauss-seidel", "single"  # the library's defaults, and all that old files have
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def without_solver(name: str) -> str:
    return re.sub(r"/(method|precision):[^/]*", "", name)


def with_solver(name: str, method: str, precision: str) -> str:
    """Only what is not the default is named, so that old files and new ones agree."""
    words = f"/method:{method}" * (method != METHOD)
    return without_solver(name) + words + f"/precision:{precision}" * (precision != PRECISION)


class Solver(NamedTuple):
    variant: str
    method: str
    precision: str

    @property
    def kernel(self) -> str:
        return self.variant.split("/")[0]

    @property
    def program(self) -> str:
        """Siconos's solvers are told apart by their methods."""
        is_siconos = self.kernel.startswith("siconos") and "/input/" in self.variant
        return "Siconos" if is_siconos else self.kernel

    @property
    def is_variant(self) -> bool:
        """The baseline and the peers have no schedule of ours."""
        return self.variant.split("/")[1:2] not in (["input"], ["plugin"])


class Tolerance(NamedTuple):
    """Each is 0 if it was not set."""

    absolute: float
    relative: float

    def __str__(self) -> str:
        words = [f"relative {power_of_ten(self.relative)}"] * (self.relative > 0)
        words += [f"residual {power_of_ten(self.absolute)}"] * (self.absolute > 0)
        return " or ".join(words)


@dataclass(kw_only=True)
class Solving:
    """Anything that names a solver."""

    variant: str = ""
    method: str = METHOD
    precision: str = PRECISION

    @property
    def solver(self) -> Solver:
        return Solver(self.variant, self.method, self.precision)


@dataclass(kw_only=True)
class Case(Solving):
    """A row, or a solver that has no time. A limit's kernel is `bandwidth` or `arithmetic`."""

    name: str = ""
    set: str = ""
    stage: str = ""
    kernel: str = ""
    schedule: str = ""
    size: str = ""  # of a limit
    threads: int = 1
    placement: str = "none"
    reason: str = ""  # why it was skipped, or failed
    repetitions: int = 1
    real_time: Positive = 0
    real_time_low: Positive = 0
    real_time_high: Positive = 0
    real_time_confidence: float = 1
    ns_per_contact: Positive = 0
    bytes_per_second: Positive = 0
    operations_per_second: Positive = 0
    instructions: float = 0
    over_one_thread: Positive = 0
    over_one_thread_low: Positive = 0
    over_one_thread_high: Positive = 0
    waiting: float | None = None
    ranks: int = 1
    weak: str = ""  # the input that its set is a multiple of
    oversubscribed: bool = False
    scaling: Positive = 0
    scaling_low: Positive = 0
    scaling_high: Positive = 0
    efficiency: Positive = 0
    over_threads: Positive = 0
    over_threads_low: Positive = 0
    over_threads_high: Positive = 0
    bytes_sent: int = 0
    messages: int = 0
    collectives: int = 0
    solver_bytes: int | None = None
    contacts: int = 0  # only a peer has a count of its own
    checksum: str = ""
    limit: str = ""
    limit_share: float = 0
    bytes_per_contact: float = 0
    operations_per_contact: float = 0
    sweeps: int | None = None
    verdict: str = "converged"
    out_of_time: bool = False
    residual: Residual = None
    relative_residual: Residual = None
    residual_approach: Residual = None
    deviation: Residual = None
    timed_steps: int = 0  # of a moving scene
    sinking: float | None = None
    overlap: float | None = None
    jitter: float | None = None
    lean: float | None = None
    sleep_step: float | None = None
    share_added: float | None = None
    share_removed: float | None = None
    share_set: float | None = None

    def __post_init__(self) -> None:
        # A faulty interval is found while its place is known.
        _ = self.milliseconds, self.gain, self.scaled, self.against_threads
        if self.scaling and not self.processors:
            raise ValueError("it has no ranks or no threads")

    @property
    def is_variant(self) -> bool:
        return self.stage != "limit" and self.kernel != BASELINE and not self.contacts

    @property
    def is_pinned(self) -> bool:
        return self.placement != "none"

    @property
    def milliseconds(self) -> Estimate:
        """For each iteration."""
        return between(self.real_time, self.real_time_low, self.real_time_high).times(1e-6)

    @property
    def time(self) -> Estimate:
        """Nanoseconds for each contact, byte or operation, or else for each iteration."""
        rate = self.bytes_per_second or self.operations_per_second
        each = 1e9 / rate if rate else self.ns_per_contact or self.real_time
        return self.milliseconds.times(1e6 * each / self.real_time)

    @property
    def gain(self) -> Estimate:
        return between(self.over_one_thread, self.over_one_thread_low, self.over_one_thread_high)

    @property
    def processors(self) -> int:
        return self.ranks * self.threads

    @property
    def scaled(self) -> Estimate:
        return between(self.scaling, self.scaling_low, self.scaling_high)

    @property
    def against_threads(self) -> Estimate | None:
        margin = between(self.over_threads, self.over_threads_low, self.over_threads_high)
        return margin if self.over_threads else None


@dataclass(kw_only=True)
class Best(Solving):
    """The best variant of all, on one thread, or on several."""

    threads: int = 1
    over_plain: dict[str, Estimate | None] | None = None  # by stage
    over_plain_in_cost: Estimate | None = None
    over_one_thread: Estimate | None = None


@dataclass
class Cost:
    stage: str
    meaning: str


@dataclass
class PeerMargin:
    variant: str
    margin: Estimate | None = None
    equal_quality: bool = False


@dataclass(kw_only=True)
class Recommendation(Best):
    flags: str = ""
    cost: Cost | None = None
    ns_per_contact: Estimate | None = None
    one_thread: Best | None = None
    threaded: Best | None = None
    runner_up: str = ""
    over_runner_up: Estimate | None = None
    default: str = ""
    over_default: Estimate | None = None
    over_peers: Sequence[PeerMargin] = ()


@dataclass
class Caps:
    sweeps: int
    seconds: float = 0
    peer_seconds: float = 0
    iterations: dict[str, int] | None = None

    def __str__(self) -> str:
        words = f"{self.sweeps:,} iterations" + f" and {self.seconds:g} s" * (self.seconds > 0)
        own = [
            f"{count:,} iterations for {name}" for name, count in (self.iterations or {}).items()
        ]
        own += [f"{self.peer_seconds:g} s for any peer"] * (self.peer_seconds > 0)
        return words + f" ({', '.join(own)})" * bool(own)


@dataclass
class Refused:
    input: str
    reason: str


@dataclass
class TimedSet:
    """A set's entry. Once read, there is one for each method and precision, with its cases."""

    name: str  # once read, with any setting that changes the work
    bodies: int
    contacts: int
    sweeps: int
    overflow: int
    checksum: str = ""  # it has none if no rank held it all
    colour_sizes: Sequence[int] = ()
    settings_suffix: str = ""
    footprint_bytes: int = 0
    blocks: int = 0  # of a local problem's matrix
    caps: Caps | None = None
    dt: float = 0
    tolerance: float = 0
    relative_tolerance: float = 0
    skipped: Sequence[Case] = ()
    failed: Sequence[Case] = ()
    unconverged: Sequence[Case] = ()
    recommendation: Recommendation | None = None
    recommendation_to_tolerance: Recommendation | None = None
    file: str = ""
    cases: Sequence[Case] = ()

    @property
    def family(self) -> str:
        """Its name without its size."""
        kind, _, *settings = [*self.name.split("/"), ""]
        return "/".join([kind, *settings[:-1]])

    @property
    def core_stage(self) -> str:
        """Pairs have no colours, and no sweeps."""
        is_swept = self.colour_sizes or self.overflow or self.blocks
        return "step" if self.dt else "sweep" if is_swept else "solve"

    def in_stage(self, stage: str) -> list[Case]:
        """One process's. Several ranks have plots of their own, and are not ranked."""
        return [case for case in self.cases if case.stage == stage and case.ranks == 1]


@dataclass
class ErrorPoint:
    sweeps: int
    seconds: Positive
    seconds_low: Positive = 0
    seconds_high: Positive = 0
    residual: Residual = None
    relative_residual: Residual = None

    def __post_init__(self) -> None:
        _ = self.milliseconds

    @property
    def milliseconds(self) -> Estimate:
        return between(self.seconds, self.seconds_low, self.seconds_high).times(1e3)


@dataclass(kw_only=True)
class Curve(Solving):
    set: str
    name: str = ""
    points: Sequence[ErrorPoint] = ()


@dataclass
class Problem:
    """One set and tolerance in one file, with every method and precision."""

    name: str
    file: str
    tolerance: Tolerance
    entry: TimedSet
    attempts: list[Case]  # one that did not get there has no time
    curves: list[Curve]


@dataclass
class Picture:
    set: str
    origin: Sequence[float]
    shapes: str
    bodies: dict[str, Sequence[object]]
    contacts: dict[str, Sequence[float]]
    slice_y: float | None = None  # where a 3D set was cut; the second axis is then z


@dataclass
class Cache:
    level: int
    size: int
    type: str = ""


@dataclass
class Topology:
    cores: int
    packages: int
    memory_nodes: int
    quota: float = 0


@dataclass
class Context:
    format_version: object = None  # a number in Carom's own files
    date: str = ""
    commit: str = ""
    commit_date: object = None
    commit_number: object = None
    processor: str = ""
    architecture: str = ""
    microcode: str = ""
    host_name: str = ""
    num_cpus: int = 0
    topology: Topology | None = None
    caches: Sequence[Cache] = ()
    emulated: bool = False
    compiler: str = ""
    flags: str = ""
    executable: str = ""
    version: str = ""
    peer_builds: dict[str, dict[str, object]] | None = None
    plugins: Sequence[dict[str, str]] = ()
    warnings: Sequence[str] = ()
    cpu_scaling_enabled: bool = False
    library_build_type: str = ""
    instructions_counted: bool = False

    @property
    def hardware(self) -> tuple[str, str, str, str]:
        """The processor, its cores, its caches, and whether it is emulated."""
        name = re.sub(r"\((R|TM)\)|\b(Processor|CPU)\b|@", "", self.processor)
        cores = [plural(self.num_cpus, "hardware thread")]
        if layout := self.topology:
            cores = [plural(layout.cores, "core"), *cores, plural(layout.packages, "package")]
            cores += [plural(layout.memory_nodes, "memory node")]
            cores += [f"a quota of {layout.quota:g}"] * (layout.quota > 0)
        caches = ", ".join(self.data_caches)
        return " ".join(name.split()), ", ".join(cores), caches, "emulated" * self.emulated

    @property
    def data_caches(self) -> dict[str, int]:
        own = [cache for cache in self.caches if cache.type != "Instruction" and cache.size]
        return {f"L{cache.level} {byte_size(cache.size)}": cache.size for cache in own}


@dataclass(eq=False)
class Results:
    """One file. Its `benchmarks` are those that belong to no set."""

    name: str
    context: Context
    benchmarks: list[Case]
    timed_sets: list[TimedSet]
    problems: list[Problem]
    pictures: Sequence[Picture]
    refused: Sequence[Refused] = ()

    @property
    def cases(self) -> list[Case]:
        """The machine's limits are left out."""
        every = self.benchmarks + [case for own in self.timed_sets for case in own.cases]
        return [case for case in every if case.stage != "limit"]


@dataclass
class Machine:
    label: str
    files: list[Results]  # the latest first

    @property
    def timed_sets(self) -> list[TimedSet]:
        return [timed_set for results in self.files for timed_set in results.timed_sets]

    @property
    def problems(self) -> list[Problem]:
        return [problem for results in self.files for problem in results.problems]

    def best_timed_sets(self, score: Callable[[TimedSet], int]) -> list[TimedSet]:
        """For each set, its timing with the highest score, if that is above 0.

        Ties go to the latest. The result is in order of score, then of size, with pairs last.
        """
        timings = grouped(self.timed_sets, lambda timed_set: timed_set.name).values()
        chosen = filter(score, (max(own, key=score) for own in timings))
        return sorted(chosen, key=lambda s: (-score(s), s.core_stage == "solve", -s.contacts))
