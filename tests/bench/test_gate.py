"""`carom compare` on executables. Stand-ins state their times, so that no test hangs on noise."""

import json
import os
import resource
import shlex
import shutil
import subprocess

from command_case import BUILD, CAROM, QUICK, CommandCase, is_sanitised, need

TWO = ("--input", "pile:200", "--filter", "sweep/(scalar|autovec)/colour")
SCALAR, AUTOVEC = (f"pile/200/sweep/{name}/colour/threads:1" for name in ("scalar", "autovec"))
PROGRAM, STAND_IN = BUILD / "tests/bench/google_program", BUILD / "tests/bench/stand_in_carom"
STEP, STEADY = "step<int[2], (a|b)*>/manual_time", "steady/manual_time"


def verdicts(result):
    return {case["name"]: case["verdict"] for case in result["cases"]}


class GateCase(CommandCase):
    def script(self, name, line):
        (self.folder / self.write(name, f'#!/bin/sh\n{line} "$@"\n')).chmod(0o755)
        return name

    def sides(self, program, old="", new="", both=""):
        """Scripts that run the program with these variables."""
        line = f"exec {shlex.quote(str(program))}"
        return [
            self.script("old", f"{both} {old} {line}"),
            self.script("new", f"{both} {new} {line}"),
        ]

    def briefly(self, *arguments, budget=6, **options):
        """Long pairs take a share of the budget, so only a busy machine is given all of it."""
        try:
            result = self.json("compare", *arguments, "--budget", budget, **options)
            if not result["budget_needed"]:
                return result
        except AssertionError as error:
            if "ran out" not in str(error):
                raise
        return self.json("compare", *arguments, **options)

    def need_valgrind(self):
        if is_sanitised():
            self.skipTest("valgrind cannot run a sanitised build")
        need(shutil.which("valgrind"), "valgrind")


class TwoCaroms(GateCase):
    def compare(self, new, *options, old="", status=0):
        return self.json("compare", *self.sides(STAND_IN, old, new), *TWO, *options, status=status)

    def test_a_slowdown_is_named_with_its_ratio_and_the_rest_is_the_same(self):
        result = self.compare("FACTOR=1.05 COMPILER=tcc", status=1)
        self.assertEqual(verdicts(result), {SCALAR: "slower", AUTOVEC: "same"})
        slower = result["cases"][0]
        for key in ("low", "ratio", "high"):
            self.assertAlmostEqual(slower[key], 1.05)
        # The winnings first pass 2 * 2 / 0.01 at 11 pairs, for two cases and two tests.
        self.assertEqual((slower["samples"], result["result"]), (11, "failed"))
        self.assertEqual(slower["long_samples"], 2)
        self.assertIn("--instructions", " ".join(result["notes"]))
        self.assertIn("the compiler differs", " ".join(result["notes"]))

    def test_a_cost_in_few_calls_is_slower_whichever_release_serves(self):
        results = [
            self.briefly(*self.sides(STAND_IN, new=rare, both="MEANS=1"), *TWO, budget=3, status=1)
            for rare in ("EVERY=5 EXTRA=0.2", "EVERY=500 EXTRA=0.2")
        ]
        for rare in ("EVERY=5 EXTRA=0.2 MEANS=1", "EVERY=50 EXTRA=0.2"):
            results.append(self.compare(rare, "--filter", "scalar", status=1))
        for result in results:
            case = result["cases"][0]
            self.assertEqual((case["name"], case["verdict"]), (SCALAR, "slower"))
            self.assertAlmostEqual(case["ratio"], 1.2, delta=0.1)
            self.assertIn("its usual call is 1.000", case["reason"])

    def test_a_gain_passes_and_so_does_a_loss_within_the_threshold(self):
        self.assertEqual(verdicts(self.compare("FACTOR=0.9"))[SCALAR], "faster")
        self.assertEqual(
            verdicts(self.compare("FACTOR=1.05", "--threshold", "10%"))[SCALAR], "same"
        )

    def test_noise_is_neither_a_pass_nor_a_regression_and_a_failure_outranks_it(self):
        self.assertEqual(self.compare("NOISY=1", "--budget", "1", status=3)["result"], "noisy")
        result = self.compare("NOISY=1 FAULT=bits", "--budget", "1", status=1)
        self.assertEqual(set(verdicts(result).values()), {"noisy"})

    def test_each_fault_fails_the_gate_unless_it_is_allowed(self):
        for new, verdict, allowance in [
            ("DROPS=1", "missing", "missing"),
            ("FAULT=wrong", "failed", "failed"),
            ("FAULT=bits", "same", "changed"),
        ]:
            others = ",".join({"missing", "failed", "changed"} - {allowance})
            case = self.compare(new, "--allow", others, status=1)["cases"][0]
            self.assertEqual(
                (case["name"], case["verdict"], case["fails"]), (SCALAR, verdict, True)
            )
        self.assertEqual(self.compare("FAULT=bits", "--allow", "changed")["result"], "passed")

    def test_a_crash_on_either_side_fails_that_case_alone(self):
        for old, new in [("", "FAULT=crash"), ("FAULT=crash", "")]:
            result = self.compare(new, old=old, status=1)
            self.assertEqual(verdicts(result), {SCALAR: "failed", AUTOVEC: "same"})
            self.assertIn("exited with 1: out of luck", result["cases"][0]["reason"])

    def test_a_side_that_is_not_understood_never_passes(self):
        for old, new in [
            ("", "FAULT=mumbles"),
            ("FAULT=mumbles", ""),
            ("FAULT=crash-in-check", ""),
        ]:
            result = self.compare(new, "--fail-fast", old=old, status=1)
            self.assertEqual(verdicts(result), {SCALAR: "failed", AUTOVEC: "noisy"})

    def test_an_old_side_that_runs_nothing_is_bad_input(self):
        result = self.compare("", "--filter", "scalar", old="FAULT=crash", status=2)
        self.assertIn("in OLD: it exited with 1", result["error"])

    def test_a_case_that_is_new_or_mended_is_not_a_failure(self):
        for old in ("DROPS=1", "FAULT=wrong"):
            result = self.compare("", old=old)
            self.assertEqual(verdicts(result), {SCALAR: "added", AUTOVEC: "same"})

    def test_a_set_that_old_does_not_know_has_no_missing_case(self):
        old = self.script("old", f'case "$*" in *spheres*) exit 2; esac; exec {CAROM}')
        options = ["--input", "pile:200", "--input", "spheres:1k", "--threshold", "1000"]
        result = self.briefly(old, CAROM, *options, "--filter", "solve/scalar/")
        found = [verdict for name, verdict in verdicts(result).items() if "spheres" in name]
        self.assertEqual(sorted(found), ["added", "skipped"])

    def test_a_side_that_hangs_is_stopped_at_the_budget_and_never_passes(self):
        """It is called failed only if OLD was far quicker, which is up to the machine."""
        line = [CAROM, "compare", *self.sides(STAND_IN, new="FAULT=hang"), *TWO, "--budget", "1"]
        done = subprocess.run(line, cwd=self.folder, capture_output=True, timeout=300, check=False)
        self.assertIn(done.returncode, (1, 3))

    def test_real_executables_run_the_users_set_with_its_options(self):
        self.write("my discs.txt", "0 0\n1.9 0\n3.8 0\n")
        options = ["--columns", "x,y", "--radius", "1", "--shake", "1", "--sweeps", "3"]
        options += ["--threads", "1,2", "--filter", "solve/scalar/colour", "--threshold", "1000"]
        result = self.briefly(CAROM, CAROM, "--input", "my discs.txt", *options)
        names = [f"my discs.txt/2/solve/scalar/colour/threads:{n}/shake:1/sweeps:3" for n in (1, 2)]
        self.assertEqual(verdicts(result), dict.fromkeys(names, "same"))

    def test_serve_answers_the_requests_of_the_first_release(self):
        requests = [{"check": SCALAR}, {"time": SCALAR, "seconds": 1e-4, "cpu": -1}, {"time": "x"}]
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        answers = self.carom("serve", "pile:200", input=lines).stdout.splitlines()
        greeting, checked, timed, unknown = map(json.loads, answers)
        self.assertEqual(greeting["protocol"], 1)
        self.assertLessEqual({"context", "checksum"}, set(greeting))
        self.assertLessEqual({"threads", "usual", "chosen"}, set(greeting["cases"][SCALAR]))
        self.assertEqual(checked, {"checksum": self.json("solve", "pile:200")["checksum"]})
        self.assertGreater(timed["ns"], 0)
        self.assertEqual(list(unknown), ["failed"])

    def test_serve_gives_the_mean_of_every_call_on_request(self):
        requests = [{"time": SCALAR, "seconds": s, "cpu": -1, "mean": True} for s in (0, 0.1)]
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        answers = self.carom("serve", "pile:200", input=lines).stdout.splitlines()
        greeting, one, many = map(json.loads, answers)
        self.assertEqual((greeting["times_means"], one["calls"]), (True, 1))
        self.assertTrue(many["calls"] > 1 and many["ns"] > 0, many)

    def test_instruction_counts_repeat_and_cover_the_timed_stage_alone_and_bench_stores_them(self):
        self.need_valgrind()
        cases = ["--filter", "(sweep|store)/scalar/col|sweep/plain", "--instructions"]
        eight = self.json("compare", CAROM, CAROM, "--input", "pile:200", *cases)["cases"]
        self.assertEqual([case["ratio"] for case in eight], [1, 1])
        line = ["bench", "pile:200", *cases, "--sweeps", "4", "--threads", "1,2", "--no-limits"]
        self.carom(*line, *QUICK, "-o", "old.json", "--summary", "summary.json")
        stored = self.json("compare", "old.json", "summary.json")
        self.assertEqual(stored["unit"], "instructions")
        four = [case for case in stored["cases"] if case["verdict"] == "same"]
        store, sweep = (long["new"] / short["new"] for short, long in zip(four, eight, strict=True))
        self.assertAlmostEqual(store, 1, delta=0.01)
        self.assertAlmostEqual(sweep, 2, delta=0.05)
        self.check_that_stored_counts_outrank_times()

    def check_that_stored_counts_outrank_times(self):
        data = json.loads((self.folder / "old.json").read_text())
        sweeps = [row for row in data["benchmarks"] if "/sweep/" in row["name"]]
        counted = [row for row in sweeps if "instructions" in row]
        self.assertEqual([row["name"] for row in counted], [SCALAR + "/sweeps:4"] * 2)
        # A sweep of one contact takes some tens of instructions.
        self.assertTrue(30 < counted[0]["instructions"] / (4 * 200) < 300, counted[0])
        for row in data["benchmarks"]:
            self.assertNotEqual("instructions" in row, "instructions_skipped" in row)
            row["real_time"] *= 3
        for row in counted:
            row["instructions"] *= 1.03
        new = self.write("new.json", json.dumps(data))
        slower, store, *others = self.json("compare", "old.json", new, status=1)["cases"]
        self.assertAlmostEqual(slower["ratio"], 1.03)
        self.assertEqual(store["ratio"], 1)
        self.assertEqual({case["verdict"] for case in others}, {"skipped"})
        self.assertIn("threads", others[-1]["reason"])
        del data["context"]["instructions_counted"]
        result = self.json("compare", "old.json", self.write(new, json.dumps(data)), status=1)
        self.assertEqual(result["unit"], "ns")

    def test_mistakes_are_refused(self):
        both = ["compare", CAROM, CAROM]
        self.refused([*both, "--input", "pile:200", "--filter", "nothing"], "matches no case")
        self.refused([*both, "--input", "absent"], "absent: No such file")
        self.refused([*both, "--input", self.write("bad.csv", "x,y\n1,z\n")], "bad.csv:2")
        self.refused([*both, "--input", "hex:99", "--input", "hex:99"], "two inputs")
        self.refused([*both, "--threshold", "0.05"], "5% or 0.05%")
        self.refused([*both, "--allow", "slower"], "missing, failed, changed")
        self.refused([*both, "--markdown", "no/gate.md"], "cannot write no/gate.md")
        self.refused(["compare", CAROM], "needs OLD NEW")
        self.refused(["compare", CAROM, "absent"], "absent: No such file")
        self.refused(["compare", CAROM, self.write("a.json", "{}")], "not an executable")
        self.refused(["compare", CAROM, self.script("other", "true")], "cannot be run as carom")


class TwoGooglePrograms(GateCase):
    def compare(self, variables, *options, old="", both="", status=0):
        sides = self.sides(PROGRAM, old, variables, both)
        hostile = {"BENCHMARK_FILTER": "nothing", "BENCHMARK_LIST_TESTS": "true"}
        hostile["BENCHMARK_DRY_RUN"] = "true"
        return self.json("compare", *sides, *options, status=status, env=hostile)

    def test_a_slowdown_is_found_whatever_the_case_is_called(self):
        result = self.compare("FACTOR=1.05", status=1)
        self.assertEqual(verdicts(result), {STEP: "slower", STEADY: "same"})
        self.assertAlmostEqual(result["cases"][0]["new"], 1.05e6)

    def test_a_cost_in_few_calls_counts_by_its_mean(self):
        for every in (5, 50, 250):
            (case,) = self.compare(f"EVERY={every} EXTRA=0.2", "--filter", "step", status=1)[
                "cases"
            ]
            self.assertAlmostEqual(case["ratio"], 1.2, delta=0.1)
        spread_out = self.compare("FACTOR=1.1", "--filter", "step", old="EVERY=50 EXTRA=0.3")
        self.assertEqual(verdicts(spread_out), {STEP: "faster"})

    def test_a_usual_call_at_the_threshold_hides_no_rare_cost(self):
        by_turns = "echo >>$0.log; FACTOR=1.0$(($(wc -l <$0.log) % 2 * 4))"
        (case,) = self.compare(f"{by_turns} EVERY=50 EXTRA=0.2", "--filter", "step", status=1)[
            "cases"
        ]
        self.assertIn("its mean", case["reason"])

    def test_sides_that_cannot_run_at_once_are_run_apart(self):
        locked = "exec 9>lock; flock -n 9 || exit 1; MEASURED=1"
        options = ["--filter", "works", "--threshold", "1000"]
        result = self.briefly(*self.sides(PROGRAM, both=locked), *options)
        self.assertEqual(verdicts(result), {"works": "same"})

    def test_many_cases_are_decided_in_the_budget_that_the_gate_asks_for(self):
        sides = self.sides(PROGRAM, both="COPIES=60")
        short = self.carom("compare", *sides, "--budget", "1", "-o", "short.json", status=3).stdout
        needed = json.loads((self.folder / "short.json").read_text())["budget_needed"]
        self.assertIn(f"--budget {needed:.0f} should decide", short)
        self.assertLess(len(short.splitlines()), 30)
        result = self.json("compare", *sides, "--budget", max(needed, 250))
        self.assertEqual((len(result["cases"]), result["budget_needed"]), (62, None))
        # The winnings pass 1 / 0.01 at 9 pairs, however many cases there are.
        self.assertEqual({case["samples"] for case in result["cases"]}, {9})

    def test_programs_that_cannot_start_their_cases_are_bad_input(self):
        crash = "CRASHES=1 DROPS=1 NAMESAKE=1"
        for options in ([], ["--fail-fast"], ["--allow", "failed"]):
            error = self.compare("", *options, both=crash, status=2)["error"]
            self.assertIn("in both OLD and NEW: it exited with 7", error)
        self.assertIn("in OLD: it exited", self.compare("DROPS=1", old=crash, status=2)["error"])
        self.compare(crash, old="DROPS=1", status=1)

    def test_faults_fail_the_gate(self):
        for variables, name, verdict, reason in [
            ("REFUSES=1", STEP, "failed", "the world is <empty>"),
            ("CRASHES=1", STEP, "failed", "exited with 7"),
            ("DROPS=1", STEADY, "missing", "NEW does not have it"),
            ("CHECKSUM=2", STEP, "same", ""),
        ]:
            case = self.compare(variables, "--filter", name[:4], status=1)["cases"][0]
            self.assertEqual((case["name"], case["verdict"], case["fails"]), (name, verdict, True))
            self.assertIn(reason, case["reason"])

    def test_a_slowdown_is_found_whatever_the_program_prints(self):
        for both in [
            "LABEL=$(printf '\\033[31mred \\351')",
            "COMMAS=1",
            "COMMAS=2",
            "BANNER=1",
            "BANNER=2",
        ]:
            result = self.compare("FACTOR=10", "--filter", "^[^s]|step", both=both, status=1)
            self.assertEqual(verdicts(result), {STEP: "slower"}, both)
            self.assertAlmostEqual(result["cases"][0]["new"], 1e7)
        both = "SUFFIX=$(printf '\\033\\351')"
        (case,) = self.compare("FACTOR=10", "--filter", "step", both=both, status=1)["cases"]
        self.assertEqual(case["verdict"], "slower")

    def test_output_that_cannot_be_read_never_passes(self):
        (case,) = self.compare("GARBLES=1", "--filter", "step", status=1)["cases"]
        self.assertEqual(case["verdict"], "failed")
        for new in ("", "GARBLES=1"):
            self.assertIn("OLD", self.compare(new, old="GARBLES=1", status=2)["error"])

    def test_two_cases_of_one_name_are_told_apart(self):
        result = self.compare("NAMESAKE=2", "--filter", "step", old="NAMESAKE=1", status=1)
        self.assertEqual(verdicts(result), {STEP: "same", f"{STEP} #2": "slower"})

    def test_an_error_on_both_sides_is_skipped_with_its_message(self):
        case = self.compare("", both="REFUSES=1")["cases"][1]
        self.assertEqual((case["verdict"], case["reason"]), ("skipped", "the world is <empty>"))

    def test_a_case_whose_own_thread_stands_still_is_judged_by_real_time(self):
        options = ["--filter", "sleeps|delegates", "--threshold", "20%"]
        cases = self.compare("FACTOR=100", *options, both="MEASURED=1", status=1)["cases"]
        self.assertEqual({(case["verdict"], case["clock"]) for case in cases}, {("slower", "real")})

    def test_a_case_with_one_thread_gets_one_core_and_its_cpu_time(self):
        if is_sanitised():
            self.skipTest("the leak checker has a thread of its own")
        options = ["--filter", "works|cores", "--threshold", "1000"]
        alone, with_worker, works = self.briefly(*self.sides(PROGRAM, both="MEASURED=1"), *options)[
            "cases"
        ]
        self.assertAlmostEqual(alone["old"] / 1e9, 1)
        self.assertAlmostEqual(with_worker["old"] / 1e9, len(os.sched_getaffinity(0)))
        self.assertEqual((works["clock"], alone["clock"]), ("cpu", "real"))

    def test_both_sides_of_a_pair_get_one_layout_and_each_pair_another(self):
        note = "for word; do case $word in *padding=*) echo ${#word} >>$0.log; esac; done;"
        self.compare("", "--filter", "steady", both=note)
        old, new = ((self.folder / f"{side}.log").read_text().split() for side in ("old", "new"))
        self.assertEqual(old, new)
        self.assertGreater(len(set(old)), 5)

    def test_an_executable_is_read_into_new_pages(self):
        def bytes_from_disk():
            whom = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
            return 512 * sum(resource.getrusage(who).ru_inblock for who in whom)

        old, new = (shutil.copy(PROGRAM, self.folder / side) for side in ("old", "new"))
        size, before = PROGRAM.stat().st_size, bytes_from_disk()
        with open(old, "rb") as file:
            os.fdatasync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            file.read()
        if bytes_from_disk() - before < size:
            self.skipTest("the temporary folder is not on a disk")
        self.carom("compare", old, new, "--filter", "steady")  # all that it needs is then cached
        before = bytes_from_disk()
        self.json("compare", old, new, "--filter", "steady")
        self.assertGreaterEqual(bytes_from_disk() - before, size)

    def test_instructions_are_those_of_a_timed_iteration(self):
        self.need_valgrind()
        options = ["--instructions", "--filter", "#2", "--argument=--benchmark_min_time=0.02"]
        new = "NAMESAKE=1.1 MEMORY=1 PAUSED=20000"
        (case,) = self.compare(new, *options, old="NAMESAKE=1", both="FACTOR=2", status=1)["cases"]
        self.assertAlmostEqual(case["ratio"], 1.1, delta=0.01)

    def test_what_has_no_sound_count_is_skipped_by_name(self):
        self.need_valgrind()
        for both, words in (("THREADS=1", "threads"), ("AGGREGATES=1", "aggregates")):
            options = [
                "--instructions",
                "--filter",
                "step",
                "--argument=--benchmark_min_time=0.001",
            ]
            self.assertIn(words, self.compare("", *options, both=both, status=2)["error"])
