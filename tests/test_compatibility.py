"""What a user made with release 0.1.0 still works. That release wrote tests/data/release-0.1.0.

commands.jsonl holds command lines, with the keys and checksums that they gave, and flags.json the
flags of each command. Nothing in that folder may be changed to make a test pass.
"""

import json
import re
import shutil
import subprocess

from command_case import BUILD, ROOT, CommandCase, need

RELEASE = ROOT / "tests/data/release-0.1.0"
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


def lines_of(name):
    return [json.loads(line) for line in (RELEASE / name).read_text().splitlines()]


class Release(CommandCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASE, self.folder, dirs_exist_ok=True)

    def assert_has(self, keys, expected):
        # A machine may report no caches, and then has nothing to say of one.
        self.assertEqual([key for key in expected if key not in keys and "caches." not in key], [])

    def test_a_program_gives_the_same_bits_with_the_shared_library_of_today(self):
        declared = re.findall(
            r"CAROM_API [^(\n]*\b(carom_\w+)\(", (RELEASE / "carom.h").read_text()
        )
        program = (RELEASE / "program.c").read_text()
        self.assertEqual(len(declared), 24)
        self.assertEqual([name for name in declared if not re.search(rf"{name}\b", program)], [])
        command = [BUILD / "tests/program_of_0_1_0", "tuned.profile", "captured"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_every_command_has_its_flags(self):
        for command, flags in json.loads((RELEASE / "flags.json").read_text()).items():
            with self.subTest(command):
                self.assert_has(flags_in(self.carom(command, "--help").stdout), flags.split())

    def test_commands_read_the_stored_files_and_give_the_same_keys_and_bits(self):
        has_hdf5 = self.json("info")["hdf5"]
        has_report = "matplotlib" not in self.carom("report", "none", "-o", "p", status=2).stderr
        for line in lines_of("commands.jsonl"):
            with self.subTest(line["command"]):
                need(has_hdf5 or ".h5" not in line["command"], "HDF5")
                need(has_report or not line["command"].startswith("report"), "matplotlib")
                printed = self.carom(*line["command"].split(), "--json").stdout
                self.assert_has(keys_of(json.loads(printed)), line["keys"].split())
                self.assert_has(checksums_in(printed), line["checksums"].split())
                for name, keys in line["files"].items():
                    self.assert_has(keys_in_file(self.folder / name), keys.split())

    def test_a_profile_is_read_whole(self):
        key = self.json("info")["profile_key"]
        here = f"cores={key['cores']} processor={key['processor']}"
        self.write(
            "here.profile", re.sub("cores=.*", here, (RELEASE / "tuned.profile").read_text())
        )
        for stored in ["set", "capture-pairs"]:
            self.assertEqual(
                self.json("solve", stored, "--profile", "here.profile")["kernel"], "scalar"
            )

    def test_serve_answers_the_requests_of_the_first_release(self):
        first, *turns = lines_of("serve.jsonl")
        requests = "".join(json.dumps(turn["request"]) + "\n" for turn in turns)
        answers = self.carom(*first["command"].split(), input=requests).stdout.splitlines()
        for turn, answer in zip([first, *turns], answers, strict=True):
            self.assert_has(keys_of(json.loads(answer)), keys_of(turn["answer"]))
            for key in {"protocol", "checksum"} & set(turn["answer"]):
                self.assertEqual(json.loads(answer)[key], turn["answer"][key])
