"""The report: its page as Chromium shows it, its plots, and what it reads and refuses."""

import json
import math
import os
import re
import resource
import shutil
import signal
import statistics
import subprocess
import tempfile
from html import unescape
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from command_case import BUILD, CAROM, QUICK, ROOT, CommandCase, need

SVG = "{http://www.w3.org/2000/svg}"
PLOTS = ["sizes", "roofline", "threads", "stages", "error", "picture"]
HOSTILE = '_$\\frac$ <img src=x onerror=a()> `&amp;"é'
NEW_KERNEL = "_my$k$<b>"
NUMBER = r"\d+(?:\.\d+)?(?:e[-+]\d+)?"

# Runs in a frame of a phone's width, and reports on what the browser made of the page.
INSPECTOR = """<iframe style="width:360px;height:700px;border:0"></iframe><pre></pre><script>
const frame = document.querySelector("iframe");
frame.onload = () => {
  const page = frame.contentDocument;
  const all = (query, from = page) => [...from.querySelectorAll(query)];
  const rows = from => all("tbody tr", from).map(tr => all("td", tr).map(td => td.textContent));
  all("details").forEach(details => details.open = true);
  document.querySelector("pre").textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    tags: [...new Set(all("*").map(element => element.localName))],
    ids: all("[id]").map(element => element.id),
    links: all("*").flatMap(element => [...element.attributes])
      .filter(attribute => /href|src/.test(attribute.name)).map(attribute => attribute.value),
    sections: Object.fromEntries(all("section").map(section => [section.id, section.textContent])),
    cards: all(".card").map(card => card.textContent),
    tiles: all(".card").map(card => all(".tile", card).map(tile => tile.textContent)),
    choices: rows(page.querySelector("#answer")),
    sideBySide: all(".side-by-side").map(row =>
      all("figure", row).map(figure => figure.dataset.plot)),
    colours: all("[data-kernel] use").map(mark =>
      [mark.closest("[data-kernel]").dataset.kernel, getComputedStyle(mark).stroke]),
    plots: Object.fromEntries(all("figure").map(figure => [figure.dataset.plot, {
      rows: rows(figure), texts: all("text", figure).map(text => text.textContent)}])),
  });
};
frame.srcdoc = %s;
</script>"""


class Estimate(NamedTuple):
    median: float
    low: float
    high: float


def estimate(values):
    """The narrowest ranks that miss the median at most 5 times in 100, or else the range."""
    ordered, count = sorted(values), len(values)
    tails = [sum(math.comb(count, k) for k in range(cut + 1)) for cut in range(count // 2)]
    cut = max(0, sum(40 * tail <= 2**count for tail in tails) - 1)
    return Estimate(statistics.median(ordered), ordered[cut], ordered[-1 - cut])


def setUpModule():
    line = [CAROM, "report", ROOT / "tests/data/files/version1.json", "-o", os.devnull]
    need(b"matplotlib" not in subprocess.run(line, capture_output=True).stderr, "matplotlib")


def inspect(page):
    names = ["chromium", "chromium-browser", "google-chrome"]
    browser = next(filter(None, map(shutil.which, names)), None)
    need(browser, "Chromium")
    harness = page.with_name("inspector.html")
    source = json.dumps(page.read_text(encoding="utf-8")).replace("<", "\\u003c")
    harness.write_text("<!doctype html><meta charset=utf-8>" + INSPECTOR % source)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += [f"--user-data-dir={page.with_name('profile')}"] + ["--no-sandbox"] * (
        os.geteuid() == 0
    )
    command = [browser, *flags, "--dump-dom", harness.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    return json.loads(unescape(re.search(r"<pre>(.*?)</pre>", done.stdout, re.S)[1]))


def markers(svg):
    """By kernel, where they stand in the plot. The legend's have no kernel."""
    groups = ElementTree.parse(svg).iterfind(".//*[@data-kernel]")
    return {
        group.get("data-kernel"): [
            (float(m.get("x")), float(m.get("y"))) for m in group.iter(f"{SVG}use")
        ]
        for group in groups
    }


class Recording:
    """Some rows of a run of release 0.1.0. A case is named without the usual "threads:1"."""

    def __init__(self, name):
        self.path = ROOT / f"tests/data/results/{name}.json"
        self.data = json.loads(self.path.read_text(encoding="utf-8"))

    def values(self, case):
        names = (case, f"{case}/threads:1")
        return [row["ns_per_contact"] for row in self.data["benchmarks"] if row["name"] in names]

    def median(self, case):
        return statistics.median(self.values(case))

    def time(self, case):
        return estimate(self.values(case))

    def ratio(self, slow, fast):
        rounds = zip(self.values(slow), self.values(fast), strict=True)
        return estimate([a / b for a, b in rounds])

    def over_plain(self, case):
        return self.ratio("/".join(case.split("/")[:3]) + "/plain/input", case)


class FigureCase(CommandCase):
    def assert_shows(self, text, expected):
        """The text starts with a median and its interval, to three digits."""
        shown = [float(number) for number in re.findall(NUMBER, text)[:3]]
        values = [expected.median, expected.low, expected.high]
        for number, value in zip(shown, values if "[" in text else values[:1], strict=True):
            self.assertAlmostEqual(number, value, delta=0.0051 * max(value, 1), msg=text)


class TwoMachines(FigureCase):
    """A fresh run with awkward names, beside the recorded results."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.home = Path(folder.name)

        def carom(*arguments):
            options = {"cwd": cls.home, "check": True, "capture_output": True, "text": True}
            return subprocess.run([CAROM, *arguments], **options).stdout

        carom("generate", "bricks:300", "-o", HOSTILE)
        cls.printed = carom(
            "run", HOSTILE, "pile:1k", "--kernel", "scalar", "--threads", "1,2", *QUICK
        )
        text = (cls.home / "carom-results.json").read_text(encoding="utf-8")
        cls.fresh = json.loads(text.replace("scalar", NEW_KERNEL))
        cls.fresh["context"] |= {"processor": "<i>$x^2$", "warnings": ["<script>1</script>\x01"]}
        (cls.home / "fresh.json").write_text(json.dumps(cls.fresh))
        files = [Recording(name).path for name in ["run", "kernels", "threads", "convergence"]]
        carom("report", *files, "fresh.json", "-o", "both.html")
        cls.page = inspect(cls.home / "both.html")

    def plot(self, start):
        return next(plot for name, plot in self.page["plots"].items() if name.startswith(start))

    def test_run_records_every_plot_and_writes_the_page(self):
        self.assertIn("Report: carom-results.html", self.printed)
        page = (self.home / "carom-results.html").read_text(encoding="utf-8")
        self.assertEqual(list(dict.fromkeys(re.findall(r'data-plot="([a-z]+)', page))), PLOTS)
        self.assertNotIn("lack the data", page)

    def test_it_opens_with_the_recorded_recommendation(self):
        self.assertEqual(next(iter(self.page["sections"])), "answer")
        run = Recording("run")
        choice = run.data["sets"][-1]["recommendation"]
        self.assertIn(f"Use {choice['variant']}", self.page["cards"][0])
        self.assertIn("All verified", self.page["cards"][0])
        for tile, stage in zip(self.page["tiles"][0], ["total", "solve", "sweep"], strict=True):
            self.assert_shows(tile, run.over_plain(f"pile/100k/{stage}/{choice['variant']}"))
            self.assertIn("2 threads against one", tile)  # it has no variant on one thread
        self.assertIn("The cost is a solve alone.", self.page["cards"][0])
        for entry in run.data["sets"]:
            choice = entry["recommendation"]
            (row,) = (row for row in self.page["choices"] if row[0].startswith(entry["name"]))
            case = f"{entry['name']}/solve/{choice['variant']}".removesuffix("/threads:1")
            self.assert_shows(row[2], run.time(case))
            self.assert_shows(row[5], Estimate(**choice["over_runner_up"]))

    def test_it_leads_with_one_thread_against_one_and_then_what_threads_add(self):
        choice = self.fresh["sets"][1]["recommendation"]
        first, second, *_ = self.page["tiles"][-1]
        self.assertIn("as fast as plain with planning, one thread each", first)
        self.assert_shows(first, Estimate(**choice["one_thread"]["over_plain"]["total"]))
        self.assertIn("on 2 threads as the best on one", second)
        self.assert_shows(second, Estimate(**choice["threaded"]["over_one_thread"]))
        self.assertIn("The cost is a solve and its plan.", self.page["cards"][-1])

    def test_a_wide_interval_that_holds_one_is_undecided_and_no_tie(self):
        data = Recording("run").data
        for entry in data["sets"]:
            entry["recommendation"] |= {
                "default": "scalar/colour/threads:1",
                "over_default": {"median": 1.13, "low": 0.96, "high": 1.47},
                "over_runner_up": {"median": 1.01, "low": 0.99, "high": 1.02},
            }
        self.carom("report", self.write("wide.json", json.dumps(data)))
        text = re.sub(r"<[^>]*>", "", (self.folder / "wide.html").read_text(encoding="utf-8"))
        self.assertIn("default scalar/colour/threads:1 is undecided, at 1.13× [0.96, 1.47]", text)
        self.assertEqual(text.count("[0.96, 1.47]undecided"), len(data["sets"]))
        self.assertEqual(text.count("[0.99, 1.02]a tie"), len(data["sets"]))

    def test_the_share_of_waiting_is_of_all_the_time(self):
        data = Recording("threads").data
        for row in data["benchmarks"]:
            stalls = row["repetition_index"] == 0
            row |= {"real_time": 8 if stalls else 1, "iterations": 1, "waiting": 0.5 * stalls}
        self.carom("report", self.write("stalls.json", json.dumps(data)))
        self.assertIn(">40%<", (self.folder / "stalls.html").read_text(encoding="utf-8"))

    def test_times_are_the_medians_of_the_files_rows(self):
        rows = self.plot("sizes-pile-threads-1-intel")["rows"]
        self.assertGreater(len(rows), 20)
        files = {name: Recording(name) for name in ["run", "kernels", "threads"]}
        for case, time, file in rows:
            recording = files[file.removesuffix(".json")]
            self.assert_shows(time, recording.time(case.removesuffix("/threads:1")))

    def test_speed_ups_are_taken_within_rounds(self):
        threads, rows = Recording("threads"), self.plot("threads-hex-1m")["rows"]
        self.assertEqual(len(rows), 8)
        for case, gain, *_ in rows:
            self.assert_shows(gain, threads.ratio(case.split("/threads")[0], case))

    def test_the_roofline_counts_43_operations(self):
        rows = self.plot("roofline-pile-1k-threads-1")["rows"]
        self.assertEqual(len(rows), 3)
        for case, rate, intensity, _ in rows:
            own = [row for row in self.fresh["benchmarks"] if row["name"] == case]
            times = estimate([row["ns_per_contact"] for row in own])
            self.assert_shows(rate, Estimate(43 / times.median, 43 / times.high, 43 / times.low))
            self.assertEqual(intensity, f"{43 / own[0]['bytes_per_contact']:.3g}")

    def test_stages_and_residuals_are_those_of_the_run(self):
        times = {}
        for row in self.fresh["benchmarks"]:
            times.setdefault(row["name"], []).append(row["real_time"] / 1000)
        rows = self.plot("stages-pile-1k")["rows"]
        self.assertGreater(len(rows), 2)
        for variant, _, *cells in rows:
            for stage, cell in zip(["load", "sweep", "store", "total"], cells, strict=True):
                self.assert_shows(cell, estimate(times[f"pile/1k/{stage}/{variant}"]))
        orders = next(c for c in self.fresh["convergence"] if c["set"] == "pile/1k")
        rows = self.plot("error-pile-1k")["rows"]
        for order, variant in [("coloured", orders["variant"]), ("input", "plain/input/threads:1")]:
            own = [row for row in rows if row[0] == variant]
            for row, point in zip(own, orders["points"], strict=True):
                residual = f"{point[f'{order}_residual']:.3g}"
                self.assertEqual((row[3], row[5]), (str(point["sweeps"]), residual))
                seconds = (point[f"{order}_seconds{end}"] for end in ["", "_low", "_high"])
                self.assert_shows(row[4], Estimate(*(1e3 * value for value in seconds)))

    def test_a_kernel_has_one_colour_of_its_own(self):
        pairs = {tuple(pair) for pair in self.page["colours"]}
        kernels = {kernel for kernel, _ in pairs}
        self.assertLessEqual({NEW_KERNEL, "avx2", "avx2_gather", "plain"}, kernels)
        self.assertEqual(len(pairs), len(kernels))
        self.assertEqual(len(pairs), len({colour for _, colour in pairs}))

    def test_names_stay_text(self):
        self.assertFalse({"img", "script"} & set(self.page["tags"]))
        self.assertIn("<i>$x^2$", self.page["cards"][1])
        self.assertIn("<script>1</script>\ufffd (fresh.json)", self.page["sections"]["warnings"])
        self.assertIn(f"{HOSTILE}/300", self.page["sections"]["answer"])
        self.assertIn(f"{HOSTILE}/300", self.plot("error-frac")["texts"])
        self.assertLessEqual(
            {NEW_KERNEL, "<i>$x^2$"}, set(self.plot("sizes-pile-threads-1-i-x")["texts"])
        )

    def test_files_of_one_machine_merge_and_machines_stand_side_by_side(self):
        self.assertEqual(len(self.page["cards"]), 2)
        self.assertEqual(len(self.page["sideBySide"][0]), 2)
        ticks = [
            [
                text
                for text in self.page["plots"][name]["texts"]
                if re.fullmatch(r"[\d.]+[kM]?", text)
            ]
            for name in self.page["sideBySide"][0]
        ]
        self.assertIn("100k", ticks[0])
        self.assertEqual(*ticks)
        self.assertIn("4 threads share 2 usable cores", self.page["sections"]["warnings"])
        self.assertRegex(
            self.page["sections"]["lacking"], r"chains.* from Intel.* lack .*\s*carom .*--picture"
        )

    def test_the_page_stands_alone_and_fits_a_phone(self):
        self.assertEqual(self.page["overflow"], 0)
        self.assertEqual(len(self.page["ids"]), len(set(self.page["ids"])))
        self.assertLessEqual(set(self.page["links"]), {f"#{name}" for name in self.page["ids"]})


class Files(FigureCase):
    def page_of(self, *files, **options):
        self.carom("report", *files, "-o", "page.html", **options)
        page = (self.folder / "page.html").read_text(encoding="utf-8")
        return unescape(re.sub(r"<[^>]*>", "", page.replace("</td>", "|")))

    def changed(self, name, change, recording="weak"):
        data = Recording(recording).data
        change(data)
        return self.write(name, json.dumps(data))

    def test_the_plot_of_sizes_is_drawn_from_the_recorded_times(self):
        sizes, peers = Recording("sizes"), Recording("peers")
        self.write("matplotlibrc", "text.usetex: True\n")
        env = {**self.german(), "MPLBACKEND": "none"}
        written = self.json("report", sizes.path, peers.path, "--svg", "plots", env=env)
        self.assertCountEqual(
            written["plots"], [f"plots/{p.name}" for p in self.folder.glob("plots/*")]
        )
        counts = {"1k": 3, "10k": 4, "100k": 5, "1M": 6, "10M": 7}
        lines = {
            "plain": [(counts[n], sizes.median(f"pile/{n}/sweep/plain/input")) for n in counts],
            "avx2": [(counts[n], sizes.median(f"pile/{n}/sweep/avx2/tiled")) for n in counts],
            "chipmunk": [(5, peers.median("pile/100k/sweep/chipmunk/input"))],
        }
        data = [(power, math.log(time)) for line in lines.values() for power, time in line]
        svg = self.folder / "plots/sizes-pile-threads-1.svg"
        drawn = [point for kernel in lines for point in markers(svg)[kernel]]
        for axis, sign in enumerate([1, -1]):
            fit = statistics.correlation([p[axis] for p in data], [p[axis] for p in drawn])
            self.assertAlmostEqual(fit, sign, 8, svg)
        texts = {text.text for text in ElementTree.parse(svg).iter(f"{SVG}text")}
        self.assertLessEqual({"ns per contact per sweep", "L2 1.25 MiB", "box2d3"}, texts)

    def test_a_summary_gives_its_own_intervals(self):
        data = Recording("defaults").data
        data["benchmarks"] = [
            row for row in data["benchmarks"] if row["name"].startswith("pile/1M")
        ]
        page = self.page_of(self.write("summary.json", json.dumps(data).encode("utf-16")))
        row = next(row for row in data["benchmarks"] if "sweep/plain" in row["name"])
        times = (row[f"real_time{end}"] / 8e6 for end in ["", "_low", "_high"])
        self.assert_shows(page.split(row["name"] + "|")[1], Estimate(*times))

    def test_plain_google_benchmark_files_give_their_times(self):
        rows = [{"name": "BM_a<$T$>/8", "real_time": t, "time_unit": "us"} for t in (3, 1, 2)]
        rows[0]["cpu_time"] = math.nan
        rows += [
            {
                "name": "BM_a_mean",
                "run_name": "BM_a<$T$>/8",
                "aggregate_name": "mean",
                "real_time": 9,
            }
        ]
        rows += [
            {"name": "BM_b_median", "run_name": "BM_b", "aggregate_name": "median", "real_time": 7}
        ]
        rows += [{"name": "BM_b_BigO", "run_name": "BM_O", "aggregate_name": "BigO", "big_o": "N"}]
        rows += [
            {"name": "BM_c", "error_occurred": True, "error_message": "no disk", "real_time": 0}
        ]
        data = {"context": {"host_name": "box", "cpu_scaling_enabled": True}, "benchmarks": rows}
        page = self.page_of(self.write("plain.json", json.dumps(data)))
        for words in [
            "BM_a<$T$>/8|2000 [1000, 3000]|3|",
            "BM_b|7.00|",
            "BM_c did not run: no disk",
        ]:
            self.assertIn(words, page)
        self.assertIn("Not verified", page)
        self.assertIn("frequency scaling is on", page)
        self.assertEqual(page.count("lack the data"), len(PLOTS))

    def test_thousands_of_repetitions_and_an_empty_loop_are_summarised(self):
        times = [1 + (k * 7919) % 1500 for k in range(1500)]
        rows = [{"name": "a", "real_time": time, "instructions": 123456789} for time in times]
        rows += [{"name": "empty", "real_time": 0}]
        self.write("r.json", json.dumps({"context": {}, "benchmarks": rows}))
        self.carom("report", "r.json", "--summary", "s.json")
        summary = json.loads((self.folder / "s.json").read_text())
        (row,) = summary["benchmarks"]
        found = Estimate(*(row[f"real_time{end}"] for end in ["", "_low", "_high"]))
        self.assertEqual((found, row["instructions"]), (estimate(times), 123456789))
        self.assertEqual(summary["context"]["warnings"], ["empty took no time, and is left out"])

    def test_results_read_in_any_encoding_and_from_standard_input(self):
        rows = [{"name": "BM_é", "real_time": 3}, {"name": "BM_è", "real_time": 5}]
        rows = [row | {"repetition_index": 0} for row in rows]
        text = json.dumps({"context": {"host_name": "box"}, "benchmarks": rows}, ensure_ascii=False)
        files = [
            self.write(encoding, text.encode(encoding))
            for encoding in ["utf-8-sig", "utf-16", "utf-32", "cp1252"]
        ]
        self.refused(["report", self.write("bare", text.encode("utf-16-be"))], "not a text file")
        page = self.page_of(*files, "/dev/stdin", input=text.replace("é", "e"))
        for file in files:
            name = "BM_\ufffd #2" if file == "cp1252" else "BM_è"
            self.assertIn(f"{name}|5.00|1|{file}|", page)
        self.assertIn("BM_e|3.00|1|stdin|", page)

    def test_a_case_is_read_from_its_keys_and_from_its_name_only_without_them(self):
        flags = ["--filter", "sweep/(scalar|plain)/|ladder.*lanes:1/", "--threads", "1", *QUICK]
        data = self.json("bench", "hex:2k,seed=2", "--sweeps", "3", "--tile", "64", *flags)
        keyed = self.page_of(self.write("r.json", json.dumps(data)))
        self.assertIn("hex/2k/seed:2/sweeps:3", keyed)
        self.assertIn("scalar/tiled/threads:1/tile:64|", keyed)

        fields = {"set", "stage", "variant", "kernel", "schedule", "size", "placement", "tile"}
        old = json.loads(json.dumps(data))
        del old["sets"][0]["settings_suffix"]
        old["benchmarks"] = [{k: r[k] for k in r.keys() - fields} for r in old["benchmarks"]]
        self.assertEqual(self.page_of(self.write("r.json", json.dumps(old))), keyed)

        for row in data["benchmarks"]:
            row["name"] = row["run_name"] = row["name"].replace("/", "\\")
        renamed = self.page_of(self.write("r.json", json.dumps(data)))
        self.assertEqual(renamed.replace("\\", "/"), keyed)

    def test_quality_shows_each_kernels_fastest_step(self):
        flags = ["--filter", "step/scalar/", "--threads", "1,2", "--steps", "3", *QUICK]
        data = self.json("bench", "pyramid:100", *flags)
        for row in data["benchmarks"]:
            row |= {"real_time": 6e6 / row["threads"], "sinking": -0.004, "overlap": 0.005}
            row |= {"jitter": 0.006}
        page = self.page_of(self.write("r.json", json.dumps(data)))
        self.assertIn("|scalar/colour/threads:2|3.00|-4|5|6|", page)
        self.assertEqual(page.count("|-4|5|6|"), 1)

    def on_ranks(self, times, weak=False):
        """Results with those nanoseconds for a solve, by schedule, ranks and threads."""
        flags = ["--filter", "solve/scalar/colour", "--threads", "1", "--no-limits", *QUICK]
        data = self.json("bench", "hex:100", *flags)
        rounds, (entry,) = data["benchmarks"], data["sets"]
        data["benchmarks"], sets = [], {}
        for (schedule, ranks, threads), time in times.items():
            contacts = 100 * (ranks * threads if weak else 1)
            variant = f"scalar/{schedule}/threads:{threads}" + f"/ranks:{ranks}" * (ranks > 1)
            name = f"hex/{contacts}/solve/{variant}"
            own = {"name": name, "run_name": name, "set": f"hex/{contacts}", "variant": variant}
            own |= {"schedule": schedule, "ranks": ranks, "threads": threads, "real_time": time}
            own |= {"ns_per_contact": time / contacts, "waiting": 0.1 * (ranks - 1)}
            own |= {"bytes_sent": 64 * ranks, "messages": 9} if ranks > 1 else {}
            own |= {"weak": "hex:100"} if weak else {}
            data["benchmarks"] += [row | own for row in rounds]
            sets[contacts] = entry | {"name": own["set"], "contacts": contacts}
        return self.write("ranks.json", json.dumps(data | {"sets": list(sets.values())}))

    def test_ranks_at_their_best_are_set_against_one_process_at_its_best(self):
        times = {("colour", 1, 1): 9000, ("tiled", 1, 1): 8000, ("tiled", 1, 2): 4500}
        times |= {("colour", 2, 1): 5000, ("tiled", 2, 1): 6000, ("tiled", 4, 1): 2500}
        page = self.page_of(self.on_ranks(times), "--svg", "plots")
        self.assertIn("colour/threads:1/ranks:2|1.60|80%|0.90|50.0|", page)
        self.assertIn("tiled/threads:1/ranks:4|3.20|80%|–|25.0|", page)
        self.assertIn("tiled/threads:1/ranks:4|30%|", page)
        self.assertIn("tiled/threads:1/ranks:4|256|9|", page)
        self.assertNotIn("solve/scalar/tiled/threads:1/ranks:2|", page)
        self.assertIn("none of 3 variants", page)  # one process's
        drawn = sorted(path.name for path in self.folder.glob("plots/ranks-*"))
        self.assertEqual(
            drawn, [f"ranks-hex-100-{n}.svg" for n in ("bytes", "speed-up", "waiting")]
        )

    def test_weak_scaling_joins_the_sets_that_grew_from_one_input(self):
        times = {("tiled", 1, 1): 8000, ("tiled", 2, 1): 10000, ("tiled", 2, 2): 16000}
        page = self.page_of(self.on_ranks(times, weak=True))
        self.assertIn("hex/200/solve/scalar/tiled/threads:1/ranks:2|1.60|80%|", page)
        self.assertIn("hex/400/solve/scalar/tiled/threads:2/ranks:2|2.00|50%|", page)
        self.assertIn("efficiency (%)", page)

    def test_a_repeated_step_of_an_earlier_release_stands_apart_from_a_moving_one(self):
        flags = ["--filter", "step/scalar/colour", "--threads", "1", "--steps", "3", *QUICK]
        data = self.json("bench", "pyramid:100", *flags)
        self.write("new.json", json.dumps(data))
        for row in data["benchmarks"]:
            del row["timed_steps"]
        page = self.page_of(self.write("old.json", json.dumps(data)), "new.json")
        for name in ["pyramid/100/steps:3", "pyramid/100/steps:3/repeated"]:
            self.assertIn(f"{name}|scalar/colour/threads:1|", page)

    def test_machines_are_labelled_by_little_more_than_tells_them_apart(self):
        def other(**context):
            return lambda data: data["context"].update(processor="P", flags="-O3 -long", **context)

        files = [self.changed(f"{k}.json", other(compiler=k)) for k in ("gcc", "clang")]
        data = json.loads((self.folder / files[0]).read_text())
        data["context"]["flags"] = "-O2 -long"
        page = self.page_of(*files, self.write("flags.json", json.dumps(data)))
        self.assertIn("Carom report: P, gcc, build 1; P, clang; P, gcc, build 2\n", page)

    def test_an_axis_that_spans_little_has_ticks(self):
        def level(data):
            for row in data["benchmarks"]:
                row["ns_per_contact"] = 11.1

        self.carom("report", self.changed("r.json", level), "--svg", "plots")
        svg = ElementTree.parse(self.folder / "plots/sizes-pile-threads-1.svg")
        self.assertLessEqual({"10.8", "11", "11.2"}, {text.text for text in svg.iter(f"{SVG}text")})

    def test_a_failed_variant_and_differing_bits_head_the_page(self):
        def spoil(data):
            data["context"]["compiler"] = "other"
            data["sets"][0]["failed"] = [{"variant": "mine/tiled/threads:1", "reason": "bits"}]
            for row in data["benchmarks"]:
                row["checksum"] = "0"

        top = self.page_of(Recording("weak").path, self.changed("bad.json", spoil)).split(
            "Lower is"
        )[0]
        self.assertIn("1 variant failed verification", top)
        self.assertIn("bits differ: avx2 on pile/500000", top)

    def test_anything_else_is_refused_and_the_old_page_stays(self):
        def first_time(value):
            return lambda data: data["benchmarks"][0].update(ns_per_contact=value)

        def far_interval(data):
            data["benchmarks"][0]["real_time_low"] = 1e30

        self.write("page.html", "old")
        for file, words in [
            ("missing.json", "No such file"),
            (self.write("t.csv", "name,set\n"), "not a file of results in JSON"),
            (
                self.write("cut.json", '{"context": {\n"a'),
                ":2:2: this is not a file of results in JSON",
            ),
            (self.write("other.json", "[1]"), 'no list of "benchmarks"'),
            (self.write("none.json", '{"context": {}, "benchmarks": []}'), "no timed case"),
            (self.changed("new.json", lambda d: d["context"].update(format_version=2)), "is 2"),
            (
                self.changed("text.json", first_time("1,5")),
                "benchmarks[0].ns_per_contact must be a number",
            ),
            (self.changed("zero.json", first_time(0)), "above 0"),
            (self.changed("far.json", far_interval, "defaults"), "outside its interval"),
            (self.write("bare.json", '{"benchmarks": []}'), 'no "context"'),
            (self.changed("sets.json", lambda d: d["sets"][0].update(bodies=-1)), "sets[0].bodies"),
        ]:
            self.refused(["report", file, "-o", "page.html"], file, words)
        self.refused(["report", "page.html", "-o", "./page.html"], "would replace")
        self.refused(["report", "new.json", "zero.json"], "needs -o")
        self.refused(["report", "new.json", "--svg", "page.html"], "not a folder")
        self.refused(["report", "new.json", "-o", "nowhere/page.html"], "cannot write")
        self.assertEqual((self.folder / "page.html").read_text(), "old")

    def test_a_full_disk_leaves_no_page(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        file = self.changed("r.json", lambda data: data.update(benchmarks=[]))
        self.carom("report", file, "-o", os.devnull)  # lets matplotlib write its cache of fonts
        done = self.carom("report", file, "-o", "page.html", status=2, preexec_fn=limit)
        self.assertIn("cannot write page.html", done.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], [file])

    def test_too_little_memory_is_refused_rather_than_waited_for(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

        if subprocess.run([CAROM, "--version"], capture_output=True, preexec_fn=limit).returncode:
            self.skipTest("this build cannot start under a limit on memory")
        done = self.carom("report", Recording("weak").path, "-o", "p", status=2, preexec_fn=limit)
        self.assertIn("needs 512 MiB of memory", done.stderr)

    def test_without_matplotlib_report_says_what_to_install_and_run_goes_on(self):
        env = {"CAROM_PYTHON": "false"}
        done = self.carom("report", Recording("weak").path, "-o", "page.html", status=2, env=env)
        self.assertIn("install python3-matplotlib", done.stderr)
        self.assertIn("skipped the page", self.carom("run", "pile:9", *QUICK, env=env).stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["carom-results.json"])
        self.carom("report", "carom-results.json", "--summary", "s.json", env=env)

    def test_the_python_is_the_one_that_the_build_found_whatever_the_path(self):
        (self.folder / self.write("bin/python3", "#!/bin/sh\nexit 1\n")).chmod(0o755)
        file = self.changed("r.json", lambda data: data.update(benchmarks=[]))
        self.assertIn("Carom report", self.page_of(file, env={"PATH": str(self.folder / "bin")}))

    def test_a_program_that_fails_once_loaded_is_not_taken_for_a_missing_package(self):
        script = '#!/bin/sh\necho \'{"done": 0, "total": 1}\'; echo "it broke" >&2; exit 3\n'
        (self.folder / self.write("python", script)).chmod(0o755)
        env = {"CAROM_PYTHON": "./python"}
        done = self.carom("report", Recording("weak").path, "-o", "p", status=2, env=env)
        self.assertEqual(
            done.stderr, "carom: the report's program failed: it exited with 3: it broke\n"
        )

    def test_an_install_finds_its_program_wherever_it_is_moved(self):
        plan = json.loads((BUILD / "meson-info/intro-installed.json").read_text())
        for source, target in plan.items():
            if Path(source).match("bench/report/*") or Path(source).name == "carom":
                path = self.folder / "moved here" / target.lstrip("/")
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, path)
        (installed,) = (path for path in self.folder.glob("**/carom") if path.is_file())
        (self.folder / "link").symlink_to(installed)
        file = self.changed("r.json", lambda data: data.update(benchmarks=[]))
        command = ["./link", "report", file, "-o", "page.html"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        next(self.folder.glob("**/main.py")).unlink()
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertIn("the report's program is not at", done.stderr)
