"""What the compiler and the linker really made."""

import json
import platform
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from command_case import BUILD, ROOT, CommandCase

FUSED = re.compile(r"\s(vfn?m(add|sub)\w+|fn?m(add|sub)|fml[as])\s")
WIDE = re.compile(r"%[yz]mm")


def instructions(path):
    return subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", path], text=True)


class Binaries(CommandCase):
    def test_only_the_inexact_kernel_fuses(self):
        libraries = [*BUILD.glob("kernels/libkernel_*.a"), BUILD / "src/suite/libcore.a"]
        self.assertGreater(len(libraries), 4)
        for library in libraries:
            self.assertEqual(
                bool(FUSED.search(instructions(library))), "fma_" in library.name, library
            )

    def test_results_record_the_flags_that_each_kernel_was_compiled_with(self):
        def chosen(flags):
            words = flags.replace("'", "").split()
            level = [word for word in words if word.startswith("-O")][-1:]
            usual = ("-fPIC", "-fvisibility", "-fdiagnostics", "-fcolor-diagnostics")
            return level, {w for w in words if w[:2] in ("-f", "-m") and not w.startswith(usual)}

        context = self.json("info")
        common, _, most = context["flags"].partition("; most vector kernels add ")
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        kernels = [
            each for each in commands if re.match("kernels/libkernel_(?!table)", each["output"])
        ]
        self.assertGreaterEqual(len(kernels), 8)
        for each in kernels:
            is_other = re.search("-DMODEL=(?!rigid_2d)|-DREAL_IS_DOUBLE", each["command"])
            model = "other_models" if is_other else "default_model"
            own = context["kernel_flags"][Path(each["file"]).stem][model]
            self.assertEqual(chosen(f"{common} {own}"), chosen(each["command"]), each["output"])
            self.assertTrue("-O" not in own or (most and own.endswith(most)))

    def test_the_library_exports_the_header_and_nothing_else(self):
        listing = subprocess.check_output(["nm", "-D", BUILD / "src/libcarom.so"], text=True)
        declared = re.findall(
            r"^CAROM_API [^(]*?(\w+)\(", (ROOT / "src/include/carom.h").read_text(), re.M
        )
        declared += ["carom_private_set_transport", "carom_private_refuse"]  # for libcarom-mpi
        self.assertEqual(set(re.findall(r" [A-TX-Z] (\w+)", listing)), set(declared))
        self.assertFalse(re.findall(r" U (printf|puts|perror|exit|abort|std(out|err))\b", listing))

    def test_neither_the_library_nor_the_command_links_mpi(self):
        for path in ("src/libcarom.so", "carom"):
            listing = subprocess.check_output(["objdump", "-pT", BUILD / path], text=True)
            self.assertRegex(listing, r"NEEDED +libc\.")
            self.assertNotRegex(listing, r"NEEDED +libmpi|\sMPI_")

    def test_a_static_link_meets_no_name_but_the_headers(self):
        listing = subprocess.check_output(["nm", "-g", BUILD / "src/libcarom.a"], text=True)
        defined = re.findall(r" [A-TX-Z] (\w+)", listing)
        self.assertIn("carom_solve", defined)
        self.assertEqual([name for name in defined if not name.startswith("carom_")], [])


@unittest.skipUnless(platform.machine() == "x86_64", "not an x86 machine")
class OnX86(CommandCase):
    def test_scalar_is_scalar_and_autovec_is_not(self):
        packed = re.compile(r"\smulps\s")
        for kernel in ("scalar", "autovec"):
            for kind in ("round", "general", "manifold"):
                code = instructions(BUILD / f"kernels/libkernel_{kernel}_{kind}_rigid_2d.a")
                self.assertEqual(bool(packed.search(code)), kernel == "autovec", kind)

    def test_wide_instructions_stay_in_their_kernels(self):
        for member in re.split(r"\n(?=\S+\.o: )", instructions(BUILD / "src/libinternals.a")):
            name = member.split(":")[0]
            has_code = re.search(r">:\n", member)
            self.assertEqual(bool(WIDE.search(member)), bool(has_code) and "avx" in name, name)

    @unittest.skipUnless(shutil.which("qemu-x86_64"), "qemu-user is not installed")
    def test_a_processor_without_avx_runs_the_same_binary(self):
        nehalem = ("qemu-x86_64", "-cpu", "Nehalem")
        for line in (ROOT / "tests/data/checksums.txt").read_text().splitlines():
            recipe, checksum = line.split()
            solved = self.json("solve", recipe, prefix=nehalem)
            self.assertEqual((solved["kernel"], solved["checksum"]), ("sse2", checksum))
        refusal = self.carom("solve", "hex:9", "--kernel", "avx2", prefix=nehalem, status=2)
        self.assertIn("needs AVX2", refusal.stderr)
        timed = self.json(
            "bench", "hex:99", "--filter", "sweep/sse2", "--repetitions", "1", prefix=nehalem
        )
        self.assertTrue(timed["context"]["emulated"])
        subprocess.run([*nehalem, BUILD / "tests/test_cases"], check=True, capture_output=True)

    @unittest.skipUnless(shutil.which("qemu-x86_64"), "qemu-user is not installed")
    def test_avx_that_the_system_has_turned_off_is_not_used(self):
        self.assertEqual(
            self.json("solve", "hex:999", prefix=("qemu-x86_64", "-cpu", "Haswell,-xsave"))[
                "kernel"
            ],
            "sse2",
        )
