"""The report on solvers: times to a tolerance, error curves, profiles, and files for a paper."""

import copy
import json
import math
import re
import shutil
import subprocess
import tempfile
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

from command_case import CAROM, QUICK, ROOT, CommandCase, need, read_csv

SVG = "{http://www.w3.org/2000/svg}"
XLINK = "{http://www.w3.org/1999/xlink}"
MOMENTUM = ("avx2/tiled/threads:1", "momentum", "single")
SWEEPS = ("avx2/tiled/threads:1", "gauss-seidel", "single")
PEER = ("siconos/input/threads:1", "gauss-seidel", "double")
AWKWARD = '=1+1 [a]_$&#%{}~^\\input <b>|"--é'

# Milliseconds, or a verdict. Worked by hand, the ratios to the fastest are:
#   momentum  1    1    inf  inf  2
#   sweeps    4    1    1    inf  1
#   peer      100  inf  2    inf  not run
EXAMPLE = {
    "p1": {MOMENTUM: 1, SWEEPS: 4, PEER: 100},
    "p2": {MOMENTUM: 2, SWEEPS: 2, PEER: "unfinished"},
    "p3": {MOMENTUM: "stalled", SWEEPS: 3, PEER: 6},
    "p4": {MOMENTUM: "diverging", SWEEPS: "unfinished", PEER: "unfinished"},
    AWKWARD: {MOMENTUM: 10, SWEEPS: 5},
}


def setUpModule():
    line = [CAROM, "report", ROOT / "tests/data/files/version1.json", "-o", "/dev/null"]
    need(b"matplotlib" not in subprocess.run(line, capture_output=True).stderr, "matplotlib")


def keys_of(name, solver):
    variant, method, precision = solver
    kernel, schedule, _ = variant.split("/")
    names = {"variant": variant, "kernel": kernel, "schedule": schedule, "threads": 1}
    case = f"{name}/converge/{variant}/method:{method}/precision:{precision}"
    return names | {"name": case, "set": name, "method": method, "precision": precision}


def results(problems, tolerance=1e-4, checksum="1", **context):
    """A file that has only the `converge` stage."""
    data = {"context": {"format_version": 1, "processor": "Box", **context}}
    data |= {"sets": [], "benchmarks": [], "error_curves": []}
    for name, outcomes in problems.items():
        entry = {"name": name, "bodies": 50, "contacts": 100, "sweeps": 8, "checksum": checksum}
        entry |= {"colour_sizes": [100], "overflow": 0, "footprint_bytes": 4096, "unconverged": []}
        data["sets"].append(entry | {"tolerance": 0, "relative_tolerance": tolerance})
        for solver, outcome in outcomes.items():
            row = keys_of(name, solver)
            if isinstance(outcome, str):
                row |= {"verdict": outcome, "sweeps": 10000, "residual": 0.5}
                entry["unconverged"].append(row | {"relative_residual": 0.25})
                continue
            row |= {"stage": "converge", "verdict": "converged", "sweeps": 64}
            row |= {"residual": 1e-4, "relative_residual": 5e-5, "checksum": solver[1]}
            row |= {"contacts": 7} if solver == PEER else {}
            for time in (0.5 * outcome, outcome, 3 * outcome):
                per_contact = 1e6 * time / row.get("contacts", 100)
                data["benchmarks"].append(
                    row | {"real_time": 1e6 * time, "ns_per_contact": per_contact}
                )
    return data


def with_curve(data, solver, errors):
    points = [
        {"sweeps": 2**k, "seconds": 1e-3 * 2**k, "relative_residual": error}
        | {"residual": error and 2 * error}
        for k, error in enumerate(errors)
    ]
    data["error_curves"].append(keys_of(data["sets"][0]["name"], solver) | {"points": points})
    return data


def words_of(page):
    text = page.read_text(encoding="utf-8").replace("</td>", "|")
    return " ".join(unescape(re.sub(r"<[^>]*>", "", text)).split())


def corners(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML] (\S+) (\S+)", path.get("d"))]


def lines_in(svg):
    """The corners of each solver's line, in the legend's order."""
    groups = ElementTree.parse(svg).iterfind(".//*[@data-kernel]")
    return [corners(group.find(f"{SVG}path")) for group in groups]


def texts_in(svg):
    return [text.text for text in ElementTree.parse(svg).iter(f"{SVG}text")]


class HandWorked(CommandCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        home = Path(folder.name)
        peers = {"siconos": {"version": "4.4.0", "assertions": True}}
        topology = {"cores": 1, "packages": 1, "memory_nodes": 1}
        data = results(EXAMPLE, peer_builds=peers, topology=topology)
        data = with_curve(data, MOMENTUM, [1, 1e-1, 1e-4, 1e-5])
        (home / "r.json").write_text(json.dumps(with_curve(data, SWEEPS, [1, 0.5, None, 0])))
        command = [CAROM, "report", "r.json", "-o", "r.html", "--paper", "paper", "--json"]
        cls.written = json.loads(subprocess.check_output(command, cwd=home))
        cls.html, cls.page, cls.paper = home / "r.html", words_of(home / "r.html"), home / "paper"

    def test_the_profiles_table_counts_ties_failures_and_absences(self):
        rows = [list(row.values()) for row in read_csv(self.paper / "profile-relative-1e-4.csv")]
        # Fastest, within 2 and 10 times, solved, failed, not run.
        expected = [[*SWEEPS, *"334410"], [*MOMENTUM, *"233320"], [*PEER, *"011221"]]
        self.assertEqual(rows, expected)
        self.assertIn("Problems that no solver finished: 1.", self.page)

    def test_the_profiles_lines_step_at_the_ratios_and_keep_the_unsolved_problem(self):
        svg = self.paper / "profile-relative-1e-4.svg"
        lines = lines_in(svg)
        grid = ElementTree.parse(svg).iterfind(f".//{SVG}path[@clip-path]")
        rules = [corners(path) for path in grid if "#dde1e6" in path.get("style")]
        heights = [a[1] for a, b in rules if a[1] == b[1]]
        across = [a[0] for a, b in rules if a[0] == b[0]]
        ticks = [float(text) for text in texts_in(svg)[: len(across)]]

        def share(line, ratio):
            x = across[0] + (across[-1] - across[0]) * math.log(ratio, ticks[-1])
            y = [y for at, y in line if at <= x][-1]
            return round(5 * (heights[0] - y) / (heights[0] - heights[-1]), 2)

        shares = [
            [share(line, at) for at in (1.01, 1.98, 2.02, 3.9, 4.1, 98, 102)] for line in lines
        ]
        fifths = [[3, 3, 3, 3, 4, 4, 4], [2, 2, 3, 3, 3, 3, 3], [0, 0, 1, 1, 1, 1, 2]]
        self.assertEqual(shares, fifths)

    def test_the_page_opens_with_the_solver_that_solved_most(self):
        top = self.page.split("A figure is a median")[0]
        self.assertIn("Best to relative 1e-4: avx2/tiled/threads:1 With gauss-seidel", top)
        self.assertIn("solved 4 of 5 problems, and was fastest on 3", top)
        self.assertIn("7.07× as fast as siconos", top)  # the root of 100/4 times 6/3
        self.assertNotIn("recommend none", top)
        self.assertIn("Peer siconos|4.4.0, with assertions on|", self.page)

    def test_on_one_problem_the_page_names_the_variant_that_run_named(self):
        threaded = ("avx2/tiled/threads:2", *MOMENTUM[1:])
        data = results({"p1": {threaded: 1, MOMENTUM: 1.1}})
        data["sets"][0]["recommendation_to_tolerance"] = keys_of("p1", MOMENTUM)
        self.carom("report", self.write("one.json", json.dumps(data)))
        text = re.sub(r"<[^>]*>", "", (self.folder / "one.html").read_text(encoding="utf-8"))
        self.assertIn(f"Best to relative 1e-4: {MOMENTUM[0]}", text)
        self.assertIn(f"use {MOMENTUM[0]} with momentum in single precision", text)

    def test_a_solver_that_did_not_get_there_has_a_row_and_no_time(self):
        self.assertIn("|single|3.00 [1.50, 9.00]|1|64|0.0001|5e-05|converged|", self.page)
        self.assertIn("momentum|single|–|–|10000|0.5|0.25|stalled|", self.page)
        rows = read_csv(self.paper / "converge-p3-to-relative-1e-4.csv")
        times = [[row[key] for key in ("ms", "ms low", "ms high", "Verdict")] for row in rows]
        self.assertEqual(times[1:], [["6", "3", "18", "converged"], ["", "", "", "stalled"]])
        self.assertEqual(len(read_csv(self.paper / "converge.csv")), 14)

    def test_error_is_logarithmic_against_time_and_the_tolerance_is_marked(self):
        svg = self.paper / "error-p1-relative-1e-4.svg"
        xs, ys = zip(*lines_in(svg)[0], strict=True)
        self.assertAlmostEqual((xs[3] - xs[0]) / (xs[1] - xs[0]), 3, 2)
        self.assertAlmostEqual((ys[3] - ys[0]) / (ys[1] - ys[0]), 5, 2)
        paths = ElementTree.parse(svg).iterfind(f".//{SVG}path[@clip-path]")
        level = next(p for p in paths if "#1f2328; stroke-width: 0.8" in p.get("style"))
        self.assertAlmostEqual(corners(level)[0][1], ys[2], 1)
        legend = {
            "Carom avx2, momentum",
            "Carom avx2, gauss-seidel",
            "tolerance, 1e-4",
            "a residual of 0",
        }
        self.assertLessEqual(legend, set(texts_in(svg)))

    def test_every_plot_and_table_is_saved_in_both_forms(self):
        self.assertCountEqual(
            self.written["paper"], [f"paper/{p.name}" for p in self.paper.iterdir()]
        )
        stems = {
            end: {p.stem for p in self.paper.glob(f"*.{end}")}
            for end in ("svg", "pdf", "csv", "tex")
        }
        html = self.html.read_text(encoding="utf-8")
        self.assertEqual((stems["svg"], stems["csv"]), (stems["pdf"], stems["tex"]))
        self.assertEqual(len(stems["pdf"]), html.count("<figure"))
        self.assertEqual(len(stems["tex"]), html.count("<table") + 1)  # and all the times in one
        for pdf in map(Path.read_bytes, self.paper.glob("*.pdf")):
            self.assertRegex(pdf, rb"(?s)^%PDF-.*/FontFile2.*%%EOF\n$")
            self.assertNotRegex(pdf, rb"/Subtype /(Image|Type3)|CreationDate")

    def test_a_users_text_stays_text(self):
        self.assertIn(f"{AWKWARD} to relative 1e-4", self.page)
        self.assertEqual(read_csv(self.paper / "converge.csv")[-1]["Problem"], "'" + AWKWARD)
        escaped = r"=1+1 {[}a{]}\_\$\&\#\%\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}"
        escaped += r'input \textless{}b\textgreater{}\textbar{}\texttt{"}-{}-é & '
        latex = (self.paper / "converge.tex").read_text(encoding="utf-8")
        self.assertIn(escaped, latex)
        self.assertIn(r"& $5\times10^{-5}$ & converged \\" + "\n\\bottomrule", latex)

    def test_latex_takes_the_tables_and_the_plots(self):
        if not shutil.which("pdflatex"):
            self.skipTest("pdflatex is not installed")
        parts = [rf"\input{{{path}}}\par" for path in self.paper.glob("*.tex")]
        parts += [rf"\includegraphics{{{path}}}\par" for path in self.paper.glob("*.pdf")]
        head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        self.write("paper.tex", "\n".join([head, *parts, r"\end{document}"]))
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=120)
        self.assertEqual(done.returncode, 0, done.stdout[-1000:])


class Files(CommandCase):
    def page_of(self, *files):
        """From a folder of files, of which the first is the latest."""
        for k, data in enumerate(files):
            data["context"]["date"] = f"2026-01-{20 - k}"
            self.write(f"all/{k}.json", json.dumps(data))
        self.write("all/notes.txt", "not results")
        self.carom("report", "all", "./all/0.json", "-o", "page.html")
        return words_of(self.folder / "page.html")

    def recorded(self, name):
        return json.loads((ROOT / f"tests/data/results/{name}.json").read_text(encoding="utf-8"))

    def test_no_ratio_crosses_files_machines_or_tolerances(self):
        page = self.page_of(
            results({"p": {MOMENTUM: 0.01}, "q": {MOMENTUM: 1, SWEEPS: 30}}),
            results({"p": {MOMENTUM: 8, SWEEPS: 1}}),
            results({"p": {PEER: 0.001}}),
            results({"p": {MOMENTUM: 5, SWEEPS: 6}}, checksum="another set"),
            results({"p": {MOMENTUM: 3, SWEEPS: "stalled"}}, tolerance=1e-8),
            results({"p": {MOMENTUM: 0.3, SWEEPS: 0.1}}, processor="Other"),
        )
        rows = re.findall(r"\|([a-z-]+)\|single\|((?:\d\|){6})", page)
        counts = [(method, cells.replace("|", "")) for method, cells in rows]
        expected = [("momentum", "223300"), ("gauss-seidel", "122300")]
        expected += [("gauss-seidel", "111100"), ("momentum", "001100")]  # the other machine
        expected += [("momentum", "111100"), ("gauss-seidel", "000010")]  # the other tolerance
        self.assertEqual(counts, expected)
        self.assertIn("2 machines, 6 files", page)
        self.assertRegex(page, "2 other timings of these problems.* as the rest: siconos/input")
        self.assertEqual(page.count("|converged|"), 11)

    def test_a_file_in_which_nothing_converged_says_so_in_a_page_beside_it(self):
        data = results({"p": EXAMPLE["p4"]})
        data["sets"][0]["unconverged"][0] |= {"residual": 1e300, "relative_residual": None}
        data["sets"][0]["failed"] = [
            {"variant": "mine/tiled/threads:1", "reason": "bits", "stage": "converge"}
        ]
        self.write("r.json", json.dumps(data))
        self.write("r.html", "mine")
        self.refused(["report", "r.json"], "r.html is there already", "-o")
        self.assertEqual((self.folder / "r.html").read_text(), "mine")
        (self.folder / "r.html").unlink()
        for _ in range(2):
            self.assertIn("Report: r.html", self.carom("report", "r.json").stdout)
        page = words_of(self.folder / "r.html")
        self.assertIn("No solver reached relative 1e-4", page)
        self.assertIn("1 diverging, 1 failed verification, 2 unfinished", page)

    def test_the_shares_the_caps_and_the_refused_inputs_are_shown(self):
        outcomes = [EXAMPLE[name] for name in ("p1", "p2", "p3", "p4")]
        data = results(dict(zip(["a/1", "a/2", "b/1", "b/2"], outcomes, strict=True)))
        for entry in data["sets"]:
            entry["caps"] = {"sweeps": 5000, "seconds": 2, "iterations": {"siconos_ipm": 200}}
        data["sets"][1]["unconverged"][0]["out_of_time"] = True
        page = self.page_of(data | {"refused": [{"input": "c.hdf5", "reason": "it rolls"}]})
        for solver, cells in [(SWEEPS, "75|3|2|1"), (MOMENTUM, "50|2|2|0"), (PEER, "50|2|1|1")]:
            self.assertIn(f"{'|'.join(solver)}|{cells}|", page)
        caps = "capped at 5,000 iterations and 2 s (200 iterations for siconos_ipm)."
        self.assertEqual(page.count(caps), 2)  # over the shares, and under the profile
        self.assertEqual(page.count("|out of time|"), 1)
        self.assertIn("the input c.hdf5 was refused: it rolls", page)

    def test_methods_and_precisions_are_never_pooled(self):
        flags = ["--filter", "sweep/scalar/tiled", "--threads", "1", "--no-limits", *QUICK]
        data = self.json("bench", "hex:300", *flags)
        (row, _), data["benchmarks"] = data["benchmarks"], []
        ways = {"": {}, "/method:momentum": {"method": "momentum"}}
        ways["/precision:double"] = {"precision": "double"}
        for time, (suffix, way) in enumerate(ways.items(), 11):
            name = row["name"] + suffix
            data["benchmarks"].append(
                row | way | {"name": name, "run_name": name, "ns_per_contact": time}
            )
        page = self.page_of(data)
        for time, suffix in enumerate(ways, 11):
            self.assertIn(f"hex{suffix}, 1 thread", page)
            self.assertRegex(page, rf"hex/300{suffix} 300 contacts[^|]*threads:1\|{time}.0\|")

    def test_a_real_race_over_a_folder_of_problems_is_reported_in_full(self):
        (self.folder / "problems").mkdir()
        for name, source in [("a", "hex:60,state=rest"), ("b.h5", "bricks:60,state=rest")]:
            self.carom("generate", source, "-o", f"problems/{name}")
        flags = ["--relative-tolerance", "1e-4", "--sweeps", "200", "--convergence", *QUICK]
        flags += ["--method", "gauss-seidel,momentum", "--precision", "double,single"]
        flags += ["--kernel", "scalar", "--threads", "1", "--filter", "/converge/[a-z]*/"]
        data = self.json("bench", "problems/a", "problems/b.h5", *flags)
        self.carom("report", self.write("r.json", json.dumps(data)), "--paper", "paper")
        shown = read_csv(self.folder / "paper/converge.csv")
        cases = {row["name"]: row for row in data["benchmarks"]}
        missed = [row for entry in data["sets"] for row in entry["unconverged"]]
        keys = ["Variant", "Method", "Precision", "Sweeps", "Verdict"]
        self.assertCountEqual(
            [[row[key] for key in keys] for row in shown if row["Verdict"] != "skipped"],
            [[str(row[key.lower()]) for key in keys] for row in [*cases.values(), *missed]],
        )
        profile = read_csv(self.folder / "paper/profile-relative-1e-4.csv")
        self.assertEqual({int(row["Solved"]) + int(row["Failed"]) for row in profile}, {2})
        curves = [read_csv(path) for path in self.folder.glob("paper/error-*.csv")]
        points = [point for curve in data["error_curves"] for point in curve["points"]]
        self.assertEqual((len(curves), sum(map(len, curves))), (2, len(points)))

    def test_merged_reports_keep_every_curve(self):
        old = self.recorded("convergence") | {"benchmarks": []}
        del old["convergence"][1:]
        other = copy.deepcopy(old)
        other["convergence"][0]["variant"] = "sse2/colour/threads:2"
        new = [with_curve(results({"p": {s: 1}}), s, [1, 0.125]) for s in (MOMENTUM, SWEEPS, PEER)]
        new[0]["error_curves"] += with_curve(results({"filtered": {}}), PEER, [1])["error_curves"]
        page = self.page_of(old, other, *new)
        self.assertIn("filtered", page)
        for data in (old, other):
            self.assertIn(data["convergence"][0]["variant"] + "|gauss-seidel|single|512|", page)
        for solver in (MOMENTUM, SWEEPS, PEER):
            self.assertIn("|".join(solver) + "|2|2.00|0.25|0.125|", page)

    def test_many_solvers_take_several_plots_and_no_two_lines_look_alike(self):
        solvers = [(f"avx2/tiled/threads:{n}", *MOMENTUM[1:]) for n in range(1, 10)]
        times = {solver: time for time, solver in enumerate([*solvers, SWEEPS, PEER], 1)}
        self.carom(
            "report", self.write("r.json", json.dumps(results({"p": times}))), "--svg", "plots"
        )
        first, second = (
            self.folder / f"plots/profile-relative-1e-4{end}.svg" for end in ("", "-part-2")
        )
        self.assertEqual([len(lines_in(svg)) for svg in (first, second)], [8, 3])
        self.assertIn("Siconos, gauss-seidel, double", texts_in(first))
        tree = ElementTree.parse(first)
        shapes = {f"#{path.get('id')}": path.get("d") for path in tree.iter(f"{SVG}path")}
        marks = [next(g.iter(f"{SVG}use")) for g in tree.iterfind(".//*[@data-kernel]")]
        looks = {(shapes[m.get(f"{XLINK}href")], "#ffffff" in m.get("style")) for m in marks}
        self.assertEqual(len(looks), 8)

    def test_bad_results_and_clashing_outputs_are_refused_before_anything_is_written(self):
        data = results({"p": {MOMENTUM: 1}})
        self.write("paper/machines.csv", json.dumps(data))
        self.refused(["report", "paper/machines.csv", "--paper", "paper"], "would replace an input")
        self.refused(["report", "paper", "-o", "page.html"], "holds no .json", "carom bench")
        self.write("all/r.json", json.dumps(data))
        self.refused(["report", "all", "-o", "all/r.json"], "would replace an input")
        self.refused(["report", "all"], "needs -o")
        self.refused(["report", "all", "--paper", "all/r.json"], "not a folder")
        self.write("all/s.json", json.dumps(with_curve(data, MOMENTUM, [-1])))
        self.refused(
            ["report", "all", "--paper", "paper"], "s.json: error_curves[0].points[0].residual"
        )
        files = sorted(str(path.relative_to(self.folder)) for path in self.folder.glob("**/*.*"))
        self.assertEqual(files, ["all/r.json", "all/s.json", "paper/machines.csv"])
