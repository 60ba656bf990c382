"""Every command, on a bad day: a clear message or the right result, and no half-written file."""

import json
import os
import resource
import signal
import subprocess
import time

from command_case import CAROM, QUICK, ROOT, CommandCase, is_sanitised

RESULTS = ROOT / "tests/data/files/version1.json"
ONE_CASE = ("--filter", "sweep/scalar/colour/threads:1")

# What each command needs for a short run, with "SET" for its input and "OUT" for what it writes.
WRITERS = {
    "run": ["SET", "--kernel", "scalar", "--no-report", *QUICK, "-o", "OUT"],
    "generate": ["SET", "-o", "OUT"],
    "solve": ["SET", "-o", "OUT"],
    "simulate": ["SET", "--steps", "9", "--trajectory", "OUT"],
    "bench": ["SET", *ONE_CASE, *QUICK, "-o", "OUT"],
    "compare": [CAROM, CAROM, "--input", "SET", *ONE_CASE, "--threshold", "1000", "-o", "OUT"],
    "tune": ["SET", "--kernel", "scalar", "--budget", "0", "-o", "OUT"],
    "report": [RESULTS, "-o", "OUT"],
}
COMMANDS = {
    **WRITERS,
    "info": [],
    "verify": ["SET", "--kernel", "scalar"],
    "collide": ["vy=-1.5", "wall", "--restitution", "0.5"],
}


def line(command, *more, source="hex:300", out="out"):
    words = [{"SET": source, "OUT": out}.get(word, word) for word in COMMANDS[command]]
    return [command, *words, *more]


class RoughEdges(CommandCase):
    def each(self, commands=COMMANDS, needing=None):
        return [name for name in commands if not needing or needing in COMMANDS[name]]

    def assert_nothing_is_left(self, command):
        self.assertEqual([path.name for path in self.folder.iterdir()], [], command)

    def start(self, words, **options):
        return subprocess.Popen(
            [CAROM, *map(str, words)], cwd=self.folder, stderr=subprocess.PIPE, text=True, **options
        )

    def test_a_mistyped_kernel_gets_the_list_of_those_that_run(self):
        for command in ("run", "solve", "simulate", "verify", "bench", "tune"):
            self.refused(line(command, "--kernel", "avx"), 'no kernel "avx"', "runs scalar")

    def test_a_missing_file_is_named(self):
        for command in self.each(needing="SET"):
            self.refused(line(command, source="absent.csv"), "absent.csv: No such file")
        self.refused(["report", "absent.json", "-o", "out"], "absent.json: No such file")
        self.assert_nothing_is_left("any")

    def assert_refused_untouched(self, words, reason, **options):
        def files():
            return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

        before = files()
        done = self.carom(*words, status=2, **options)
        self.assertIn(reason, done.stderr, words)
        self.assertEqual((done.stdout, files()), ("", before), words)

    def test_no_output_replaces_an_input(self):
        table = self.write("mine/bodies.csv", "x,y,radius\n0,0,1\n1,0,1\n")
        os.link(self.folder / table, self.folder / "hard")
        (self.folder / "soft").symlink_to(table)
        reason = "would replace an input"
        for command in ("run", "simulate", "bench", "compare", "tune"):
            for source, out in [(table, "hard"), ("mine", "soft"), ("mine", "mine/contacts.csv")]:
                self.assert_refused_untouched(line(command, source=source, out=out), reason)
        for command, option in [
            ("run", "--csv"),
            ("bench", "--summary"),
            ("compare", "--markdown"),
        ]:
            self.assert_refused_untouched(line(command, option, "soft", source="mine"), reason)
        self.assert_refused_untouched(["run", "mine", "--report", "hard"], reason)
        for command in ("solve", "generate"):
            self.assert_refused_untouched(line(command, source="soft", out="mine/"), reason)
        self.assert_refused_untouched(line("bench"), reason, env={"CAROM_PROFILE": "out"})
        old = self.write("old/a.json", RESULTS.read_text())
        self.assert_refused_untouched(["compare", "old", RESULTS, "-o", old], reason)
        self.assert_refused_untouched(["report", old, "-o", "old/../old/a.json"], reason)

    def test_a_set_may_be_written_over_itself(self):
        self.carom("generate", "hex:30", "-o", "mine")
        for command in ("generate", "solve"):
            self.carom(command, "mine", "-o", "./mine")
        self.assertIn("jn", (self.folder / "mine/contacts.csv").read_text().split()[0])

    def test_no_two_outputs_are_one_file(self):
        (self.folder / "link").symlink_to("out")
        for command, option in [
            ("run", "--summary"),
            ("bench", "--csv"),
            ("compare", "--markdown"),
            ("report", "--svg"),
        ]:
            self.assert_refused_untouched(line(command, option, "link"), "are both")

    def test_no_plot_replaces_the_results_or_the_page(self):
        results = ROOT / "tests/data/results/weak.json"
        plot = self.json("report", results, "--svg", "plots")["plots"][-1]
        self.assert_refused_untouched(["report", results, "--svg", "plots", "-o", plot], "are both")
        self.write(plot, results.read_text())
        self.assert_refused_untouched(["report", plot, "--svg", "plots"], "would replace an input")

    def test_a_full_disk_leaves_nothing(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        if b"libomp.so" in CAROM.read_bytes():
            self.skipTest("Clang's OpenMP cannot start under so small a limit")
        for command in WRITERS:
            said = self.carom(*line(command), status=2, preexec_fn=small_disk).stderr
            self.assertRegex(said, "cannot write .*out.*: File too large", command)
            self.assert_nothing_is_left(command)

    def test_of_several_outputs_all_are_written_or_none(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

        self.write("out", "old")
        logs = ["simulate", "hex:900", "--steps", "1", "--energy", "out", "-o"]
        for last in ["new/last", "last.h5", "last.fclib"]:
            self.assert_refused_untouched([*logs, last], last, preexec_fn=small_disk)
        for words in [
            line("simulate", "--energy", "/dev/full", "-o", "last"),
            line("report", "--svg", "new/plots", out="/dev/full"),
        ]:
            self.assert_refused_untouched(words, "No space left")
        for command, option in [
            ("run", "--summary"),
            ("bench", "--csv"),
            ("compare", "--markdown"),
        ]:
            self.refused(line(command, option, "/dev/full"), "No space left")
            self.assertEqual((self.folder / "out").read_text(), "old", command)

    def test_control_codes_in_a_name_stay_text(self):
        name = self.write("é\x1b[2J\x9b\x7f\u202e\r", "x,y,radius,\x1b]0;t\x07\n0,0,1,0\n1,0,1,0\n")
        for command in self.each(needing="SET"):
            for more in [[], ["--json"]]:
                done = self.carom(*line(command, *more, source=name, out=f"{name}{command}"))
                self.assertNotRegex(done.stdout + done.stderr, "[\x1b\x07\x9b\x7f\u202e]", command)
        said = self.carom("generate", name, "-o", name + "\udc9b")
        self.assertIn(r"to é\u001b[2J\u009b\u007f\u202e\u000d\x9b", said.stdout)
        self.assertIn(r": \u001b]0;t\u0007", said.stderr)
        self.assertEqual(self.json("generate", name, "-o", name + "2")["path"], name + "2")

    def test_a_full_standard_output_is_not_a_success(self):
        for command in self.each():
            with (
                open("/dev/full", "w") as full,
                self.start(line(command, out=command), stdout=full) as run,
            ):
                self.assertIn("cannot write to standard output", run.stderr.read(), command)
                self.assertEqual(run.wait(), 2, command)

    def test_a_read_only_folder_is_refused_before_the_work(self):
        (self.folder / "locked").mkdir(mode=0o555)
        as_any_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        for command in WRITERS:
            words = line(command, out="locked/out")
            done = self.carom(*words, status=2, prefix=as_any_user * (os.geteuid() == 0))
            self.assertIn("cannot write locked/out: Permission denied", done.stderr, command)
            self.assertEqual(done.stdout, "", command)

    def test_too_little_memory_for_the_size_is_said_at_once(self):
        if is_sanitised():
            self.skipTest("AddressSanitizer cannot run under a limit on memory")

        def little_memory():
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

        for command in self.each(needing="SET"):
            done = self.carom(*line(command, source="hex:90M"), status=2, preexec_fn=little_memory)
            self.assertRegex(done.stderr, "hex:90M: this needs about .* memory", command)
        self.assert_nothing_is_left("any")

    def test_ctrl_c_ends_it_and_its_children_and_leaves_nothing(self):
        endless = ["--repetitions", "200", "--min-time", "60"]
        for command, more in {
            "run": endless,
            "bench": endless,
            "solve": ["--sweeps", "1G"],
            "simulate": ["--steps", "1G", "--every", "1000", "--energy", "energy"],
            "verify": ["--sweeps", "1G"],
            "compare": ["--sweeps", "1G"],
            "tune": ["--sweeps", "1G"],
        }.items():
            options = {"stdout": subprocess.DEVNULL, "start_new_session": True}
            with self.start(line(command, *more), **options) as run:
                time.sleep(0.3)  # any moment must do
                os.killpg(run.pid, signal.SIGINT)
                self.assertEqual(run.wait(timeout=60), -signal.SIGINT, command)
            self.assert_nothing_is_left(command)

    def test_a_closed_pipe_ends_it_quietly_with_its_files_whole_or_absent(self):
        for command in self.each():
            reading, writing = os.pipe()
            os.close(reading)
            with self.start(line(command, out=command), stdout=writing) as run:
                os.close(writing)
                self.assertEqual((run.stderr.read(), run.wait()), ("", -signal.SIGPIPE), command)
        self.assertEqual(list(self.folder.rglob("*.part*")), [])

    def test_one_core_and_a_german_locale_change_no_answer(self):
        one_core = {min(os.sched_getaffinity(0))}
        awkward = {"env": self.german(), "preexec_fn": lambda: os.sched_setaffinity(0, one_core)}
        for command in self.each():
            found = json.loads(self.carom(*line(command, "--json", out=command), **awkward).stdout)
            if command in ("generate", "solve", "simulate", "collide"):
                self.assertEqual(found, self.json(*line(command, out=command)), command)
        self.assertEqual(self.json("solve", "generate"), self.json("solve", "hex:300"))
        self.assertIn("cores=1 ", (self.folder / "tune").read_text())

    def test_threads_that_are_not_granted_are_never_passed_over_in_silence(self):
        one, short = {"OMP_THREAD_LIMIT": "1"}, "ran on 1 of 2 threads"
        for scheme in ("rigid", "soft"):
            simulate = ("simulate", "pile:999", "--steps", "2", "--scheme", scheme, "--threads")
            self.assertIn(short, self.carom(*simulate, 2, env=one).stderr)
            self.assertNotIn("ran on", self.carom(*simulate, 1, env=one).stderr)
        ran = self.carom(*line("run", "--threads", 2), env=one, status=1)
        self.assertIn(short, ran.stdout)
        self.assertIn("every variant was skipped", ran.stderr)
        self.carom(*line("run", "--threads", "1,2"), env=one)
