"""What a user made with each release still works. That release wrote tests/data/release-VERSION.

commands.jsonl holds command lines, with their checksums and the keys that were new, and flags.json
the flags of each command. Nothing in those folders may be changed to make a test pass.
"""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys

from command_case import BUILD, CAROM, ROOT, CommandCase, need

# The functions that each added, and the kernel that its profile gives each set.
RELEASES = {
    "0.1.0": {"functions": 24, "profiled": {"set": "scalar", "capture-pairs": "scalar"}},
    "0.2.0": {
        "functions": 20,
        "profiled": {
            "set": "scalar",
            "capture-step": "autovec",
            "set-3d": "autovec",
            "spheres:10,state=step": "scalar",
        },
    },
}
KINDS = {dict: "object", list: "array", str: "text", bool: "truth", int: "number", float: "number"}


def keys_of(value, path=""):
    """As "sets.name:text". A null may stand for any kind, so each key comes without one too."""
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, path)}
    keys = set()
    for name, item in value.items() if isinstance(value, dict) else []:
        keys |= {path + name, *keys_of(item, f"{path}{name}.")}
        keys |= {f"{path}{name}:{KINDS[type(item)]}"} if item is not None else set()
    return keys


def keys_in_file(path):
    text = path.read_text(encoding="utf-8")
    return keys_of(json.loads(text)) if path.suffix == ".json" else {*text.split()[0].split(",")}


def checksums_in(text):
    return set(re.findall(r'"\w*checksum": ?"(\w+)"', text))


def flags_in(help_text):
    """One that takes a value ends in "="."""
    found = re.findall(r"(?m)^ +(?:(-\w), )?(--[a-z-]+)( [A-Z])?", help_text)
    return {flag + "=" * bool(value) for *names, value in found for flag in names if flag}


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def layout_of(header):
    """C expressions for its constants, its members' places, and the sizes that cannot grow."""
    code = re.sub(r"(?s)/\*.*?\*/", "", header)
    expressions = re.findall(r"\b(CAROM_\w+) = ", code)
    for name, body in re.findall(r"(?s)typedef struct (\w+) \{(.*?)\}", code):
        body = re.sub(r"\(\*(\w+)\)\(.*?\)", r" \1", body)
        members = re.findall(r"(\w+)(?:\[\d\])?[,;]", body)
        expressions += [f"offsetof({name}, {member})" for member in members]
        expressions += [f"sizeof((({name} *)0)->{member})" for member in members]
        expressions += [f"sizeof({name})"] * (members[0] != "size")
    return expressions


class Releases(CommandCase):
    def each_release(self):
        """Leaves self.folder as a copy of each release's files in turn."""
        scratch = self.folder
        for version in RELEASES:
            self.folder = shutil.copytree(ROOT / f"tests/data/release-{version}", scratch / version)
            yield version

    def succeed(self, *words, **variables):
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def assert_has(self, keys, expected):
        # A machine may report no caches or have no peers, and a source archive has no commit.
        optional = re.compile(r"caches\.|peer_builds\.|commit_")
        self.assertEqual([k for k in expected if k not in keys and not optional.search(k)], [])

    def test_a_program_gives_the_same_bits_with_the_shared_library_of_today(self):
        earlier = set()
        for version in self.each_release():
            with self.subTest(version):
                header, program = ((self.folder / n).read_text() for n in ["carom.h", "program.c"])
                added = set(re.findall(r"CAROM_API [^(\n]*\b(carom_\w+)\(", header)) - earlier
                earlier |= added
                self.assertEqual(len(added), RELEASES[version]["functions"])
                self.assert_has(re.findall(r"\w+", program), added)
                built = BUILD / "tests" / f"program_of_{version.replace('.', '_')}"
                self.assertRegex(self.succeed("objdump", "-p", built), r"NEEDED +libcarom.so.0\n")
                self.succeed(built, "tuned.profile", "captured")

    def test_the_headers_keep_every_constant_and_the_place_of_every_member(self):
        for version in self.each_release():
            headers = sorted(self.folder.glob("*.h"))
            expressions = [each for header in headers for each in layout_of(header.read_text())]
            self.assertIn("offsetof(carom_contacts, out_jt)", expressions)
            includes = "".join(f"#include <{header.name}>\n" for header in headers)
            prints = "".join(f'printf("{each} %zu\\n", (size_t){each});\n' for each in expressions)
            self.write("layout.c", f"#include <stdio.h>\n{includes}int main(void) {{\n{prints}}}\n")
            layouts = []
            for folder in [self.folder, ROOT / "src/include"]:
                self.succeed("cc", f"-I{folder}", "layout.c")
                layouts.append(self.succeed("./a.out").splitlines())
            self.assertEqual(*layouts, version)

    def test_a_python_program_prints_the_same(self):
        if not (BUILD / "src/python/carom").is_dir():
            self.skipTest("this build has no Python package")
        need(importlib.util.find_spec("pandas"), "pandas")
        for version in self.each_release():
            if version != "0.1.0":
                doctest = [sys.executable, "-B", "-m", "doctest", "python.txt"]
                self.succeed(*doctest, PYTHONPATH=str(BUILD / "src/python"))

    def test_every_command_has_its_flags(self):
        for version in self.each_release():
            for command, flags in json.loads((self.folder / "flags.json").read_text()).items():
                with self.subTest(f"{version}: {command}"):
                    self.assert_has(flags_in(self.carom(command, "--help").stdout), flags.split())

    def test_commands_take_the_stored_files_and_plugins_and_give_the_same_keys_and_bits(self):
        has_hdf5 = self.json("info")["hdf5"]
        trial = [CAROM, "report", ROOT / "tests/data/files/version1.json", "-o", "trial.html"]
        tried = subprocess.run(trial, cwd=self.folder, capture_output=True, text=True, check=False)
        has_report = "matplotlib" not in tried.stderr
        for version in self.each_release():
            if (self.folder / "plugin.c").exists():
                self.succeed("cc", "-shared", "-fPIC", "-I.", "plugin.c", "-o", "plugin.so")
            for line in lines_of(self.folder / "commands.jsonl"):
                with self.subTest(f"{version}: {line['command']}"):
                    need(has_hdf5 or not re.search(r"\.(h5|fclib)", line["command"]), "HDF5")
                    need(has_report or not line["command"].startswith("report"), "matplotlib")
                    printed = self.carom(*line["command"].split(), "--json").stdout
                    self.assert_has(keys_of(json.loads(printed)), line["keys"].split())
                    self.assert_has(checksums_in(printed), line["checksums"].split())
                    for name, keys in line["files"].items():
                        self.assert_has(keys_in_file(self.folder / name), keys.split())

    def test_the_gate_reads_every_case_of_the_stored_results(self):
        for version in self.each_release():
            rows = json.loads((self.folder / "results.json").read_text())["benchmarks"]
            cases = self.json("compare", "results.json", "results.json", "--threshold", "1000%")
            stored = {row["run_name"] for row in rows if not row["name"].startswith("machine/")}
            self.assertEqual({case["name"] for case in cases["cases"]}, stored, version)

    def test_a_profile_is_read_whole(self):
        key = self.json("info")["profile_key"]
        here = rf"cores={key['cores']} processor=\g<1>{key['processor']}"
        for version in self.each_release():
            stored = (self.folder / "tuned.profile").read_text()
            self.write("here.profile", re.sub(r"cores=\d+ processor=(3D on |).*", here, stored))
            kernels = RELEASES[version]["profiled"]
            self.assertEqual(len(kernels), stored.count("work="))
            for name, kernel in kernels.items():
                chosen = self.json("solve", name, "--profile", "here.profile")["kernel"]
                self.assertEqual(chosen, kernel, f"{version}: {name}")

    def test_serve_answers_the_same_requests(self):
        for version in self.each_release():
            for path in sorted(self.folder.glob("serve*.jsonl")):
                with self.subTest(f"{version}: {path.name}"):
                    self.check_conversation(*lines_of(path))

    def check_conversation(self, first, *turns):
        requests = "".join(json.dumps(turn["request"]) + "\n" for turn in turns)
        answers = self.carom(*first["command"].split(), input=requests).stdout.splitlines()
        for turn, answer in zip([first, *turns], answers, strict=True):
            self.assert_has(keys_of(json.loads(answer)), keys_of(turn["answer"]))
            for key in {"protocol", "checksum"} & set(turn["answer"]):
                self.assertEqual(json.loads(answer)[key], turn["answer"][key])
