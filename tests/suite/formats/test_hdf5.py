"""Sets in HDF5, as Carom and h5py each write and read them."""

import functools
import json
import os
import random
import resource
import subprocess
import sys
import time

from command_case import CAROM, ROOT, CommandCase, need, read_csv

FILES = ROOT / "tests/data/files"
NAMED = 'id,x,y,radius,vx\n=1+1,0.5,2,0.6,-1\n"é,""b",9.5,2,0.6,1\n\'\'=c,5,2,1,0\n'


@functools.cache
def python_with_h5py():
    """Debian's h5py belongs to its own Python, which may not be the one that runs the tests."""
    for python in filter(os.path.exists, [sys.executable, "/usr/bin/python3"]):
        trial = subprocess.run([python, "-c", "import h5py"], capture_output=True, check=False)
        if trial.returncode == 0:
            return python
    return None


class Hdf5(CommandCase):
    def setUp(self):
        super().setUp()
        command = [CAROM, "solve", FILES / "version1.h5"]
        if b"without HDF5" in subprocess.run(command, capture_output=True, check=False).stderr:
            self.refused(["generate", "hex:9", "-o", "set.h5"], "set.h5", "-Dhdf5=enabled")
            need(False, "HDF5")

    def h5py(self, code):
        python = python_with_h5py()
        need(python, "h5py")
        script = "import h5py, json, numpy, zlib\n" + code
        return subprocess.check_output([python, "-c", script], cwd=self.folder, text=True)

    def test_radii_beside_arms_are_not_read_before_version_3(self):
        """Not even where the arms are 0."""
        self.write("set/bodies.csv", "vx,mass,inertia\n1,1,1\n0,1,1\n")
        self.write(
            "set/contacts.csv", "a,b,nx,ny,rax,ray,rbx,rby\n0,1,1,0,1,2,3,4\n0,1,0,1,0,0,0,0\n"
        )
        wanted = self.json("generate", "set", "-o", "set.h5")["checksum"]
        for version in [1, 2]:
            self.h5py(
                "with h5py.File('set.h5', 'r+') as file:\n"
                f"    file.attrs['format_version'] = {version}\n"
                "    for name in {'ra', 'rb'} - set(file['contacts']):\n"
                "        file['contacts'][name] = [0.5, 0.75]"
            )
            self.assertEqual(self.json("generate", "set.h5", "-o", "copy")["checksum"], wanted)

    def tables(self, source, *flags):
        self.carom("generate", source, *flags, "-o", "tables")
        return {path.stem: read_csv(path) for path in (self.folder / "tables").iterdir()}

    def test_a_written_set_reads_back_with_the_same_bits(self):
        for name in ["bricks:700", "heavy:700", "pairs:1", "hex:0", "pile:70k,shuffle=1"]:
            made = self.json("generate", name, "-o", "set.h5")
            self.assertEqual(
                self.json("generate", "set.h5", "-o", "set.HDF5")["checksum"], made["checksum"]
            )
            self.assertEqual(
                (self.folder / "set.h5").read_bytes(), (self.folder / "set.HDF5").read_bytes()
            )

    def test_ids_the_box_and_a_solution_survive_under_any_name(self):
        for source in [
            [FILES / "sheared.data"],
            [self.write("named.csv", NAMED), "--box", "10,4,1"],
        ]:
            self.carom("solve", *source, "--periodic", "x", "-o", "set.h5")
            self.carom("solve", *source, "--periodic", "x", "-o", "folder")
            (self.folder / "set.h5").rename(self.folder / "set.csv")
            tables = self.tables("set.csv")
            self.assertEqual(tables, self.tables("folder"))
            self.assertEqual(list(tables["box"][0].values())[-2:], ["1", "0"])

    def test_version_1_stays_readable(self):
        """The file is as version 1 wrote it, and is never made again."""
        tables = self.tables(FILES / "version1.h5")
        self.assertEqual(
            {name: [",".join(row.values()) for row in rows] for name, rows in tables.items()},
            {
                "bodies": ["left,0.5,2,0.75,-1,0,0.25,0.5,2", "right,9.5,2,0.75,1,0.5,0,0.25,1"],
                "contacts": ["right,left,-1,0,0.5,0.5,0.25"],
                "box": ["-1,0,10,4,1,1,0"],
            },
        )

    def test_the_stored_file_of_version_2_is_read(self):
        """Likewise."""
        tables = self.tables(FILES / "version2.h5")
        self.assertEqual(
            {name: [",".join(row.values()) for row in rows] for name, rows in tables.items()},
            {
                "bodies": [
                    "low,5,2,0.5,0.75,0,0.5,-1,1,2,3,0.5,2,3,4,0.25,0.5,-0.25",
                    "high,5,2,7.5,0.75,1,0,1,0,0,0,0.25,1,1,1,0,0,0",
                ],
                "contacts": ["high,low,0,0,-1,0.5,0.5,0.25"],
                "box": ["0,0,0,10,4,8,1,0,0,1,0,1"],
                "settings": ["3"],
            },
        )

    def test_only_a_3d_set_has_the_version_that_the_first_release_refuses(self):
        for name, source in [("2.h5", "hex:9"), ("3.h5", "spheres:9")]:
            self.carom("generate", source, "-o", name)
        code = "for k in 2, 3: print(int(h5py.File(f'{k}.h5').attrs['format_version']))"
        self.assertEqual(self.h5py(code).split(), ["1", "2"])

    def test_a_mixed_set_has_a_version_that_earlier_releases_refuse(self):
        self.carom("generate", ROOT / "tests/data/files/version3.h5", "-o", "set.h5")
        code = (
            "f = h5py.File('set.h5', 'a')\nprint(f.attrs['format_version'], f['contacts/ra'][1])\n"
        )
        code += "del f['contacts/ra']\nf['contacts/ra'] = [0.5, 0.5]"
        self.assertEqual(self.h5py(code), "3 0.0\n")
        self.carom("generate", "set.h5", "-o", "copy")
        both = read_csv(self.folder / "copy/contacts.csv")[1]
        self.assertEqual((both["ra"], both["rax"]), ("", "0.25"))

    def test_limits_have_a_version_of_their_own_and_before_it_are_the_users_columns(self):
        limited = self.json("solve", FILES / "version4.h5")["checksum"]
        self.carom("generate", FILES / "version4.h5", "-o", "set.h5")
        code = "f = h5py.File('set.h5', 'a')\nprint(f.attrs['format_version'])\n"
        self.assertEqual(self.h5py(code + "f.attrs['format_version'] = 3"), "4\n")
        self.assertIn("set format_version to 4", self.carom("solve", "set.h5").stderr)
        self.assertNotEqual(self.json("solve", "set.h5")["checksum"], limited)
        self.assertIn("locks", self.tables("set.h5")["bodies"][0])

    def test_compliance_has_a_version_of_its_own_and_before_it_is_the_users_column(self):
        compliant = self.json("solve", FILES / "version5.h5")["checksum"]
        for _ in range(2):  # the second replaces the first
            self.carom("generate", FILES / "version5.h5", "-o", "set.h5")
        self.assertEqual(self.json("solve", "set.h5")["checksum"], compliant)
        code = "f = h5py.File('set.h5', 'a')\nprint(f.attrs['format_version'])\n"
        self.assertEqual(self.h5py(code + "f.attrs['format_version'] = 4"), "5\n")
        self.assertIn("set format_version to 5", self.carom("solve", "set.h5").stderr)
        self.assertNotEqual(self.json("solve", "set.h5")["checksum"], compliant)
        self.assertIn("compliance", self.tables("set.h5")["contacts"][0])

    def test_h5py_reads_the_tables_columns_and_confirms_the_checksums(self):
        self.carom("solve", FILES / "sheared.data", "-o", "set.h5")
        stored = json.loads(
            self.h5py(
                "file = h5py.File('set.h5')\n"
                "assert file.attrs['format_version'] == 1\n"
                "for column in (column for group in file.values() for column in group.values()):\n"
                "    assert column.fletcher32 and column.attrs['crc32'] == zlib.crc32(column[:])\n"
                "print(json.dumps({t: {c: file[t][c][:].tolist() for c in file[t]} for t in file}))"
            )
        )
        self.carom("solve", FILES / "sheared.data", "-o", "folder")
        self.assertEqual(set(stored), {"bodies", "contacts", "box"})
        for name, columns in stored.items():
            rows = read_csv(self.folder / f"folder/{name}.csv")
            self.assertEqual(set(columns), set(rows[0]))
            for column, values in columns.items():
                for value, row in zip(values, rows, strict=True):
                    self.assertAlmostEqual(value, float(row[column]), delta=1e-8 * abs(value))

    def test_a_file_from_h5py_reads_as_its_table_does(self):
        self.h5py(
            "file = h5py.File('set.h5', 'w', userblock_size=512)\n"
            "file.attrs['format_version'] = 1\n"
            "file['bodies/id'], file['bodies/X'], file['bodies/note'] = ['a', 'é'], [0, 9], [[1]]\n"
            "file['bodies/y'], file['bodies/m'] = numpy.array([2, 2], '>f4'), [2, numpy.inf]\n"
            "file.create_dataset('bodies/diameter', data=[1.5, 1.5], compression='gzip')\n"
            "file['box/lx'], file['box/ly'], file['box/periodic_y'] = 10, 4.0, False\n"
        )
        table = self.write("set.csv", "id,x,y,m,diameter\na,0,2,2,1.5\né,9,2,inf,1.5\n")
        wanted = self.tables(table, "--box", "10,4", "--periodic", "x")
        self.assertEqual(self.tables("set.h5"), wanted)
        self.assertEqual(len(wanted["contacts"]), 1)

    def make(self, code):
        """Two discs that touch, in set.h5, and then the code."""
        self.h5py(
            "f = h5py.File('set.h5', 'w')\nf.attrs['format_version'] = 1\n"
            "f['bodies/x'], f['bodies/y'], f['bodies/radius'] = [0, 1.5], [0, 0], [1, 1]\n" + code
        )

    def test_the_users_ids_and_columns_come_back_as_the_same_text(self):
        own = {
            "code": ["007", "1.50"],
            "count": ["-3", "4"],
            "share": ["0.1", "1e-07"],
            "speed (m/s)": ["é", ""],
            "essay": ["word " * 99 + "end", "'=1"],
        }
        rows = [["id", "x", "y", "r", *own]]
        rows += [[f"0{k}", str(k), "0", "1", *(cells[k] for cells in own.values())] for k in (0, 1)]
        self.write("in.csv", "".join(",".join(row) + "\n" for row in rows))
        self.carom("generate", "in.csv", "-o", "set.h5")
        self.carom("solve", "set.h5", "-o", "set.h5")
        bodies = self.tables("set.h5")["bodies"]
        for name, cells in {"id": ["00", "01"], **own}.items():
            self.assertEqual([body[name] for body in bodies], cells)
        kinds = "print(*(h5py.File('set.h5')['bodies'][n].dtype.kind for n in %r))"
        self.assertEqual(self.h5py(kinds % ["id", "code", "count", "share"]), "S S i f\n")

    def test_columns_keep_their_kinds_and_units_in_place(self):
        self.make(
            "f['bodies/id'] = numpy.array([2**64 - 1, 2**63], 'u8')\n"
            "f['bodies/heat'], f['bodies/tag'] = numpy.array([0.1, 2], 'f4'), ['1', '2']\n"
            "f['bodies/angle'] = [180, 0]\n"
            "for name, unit in [('heat', 'K'), ('angle', 'deg'), ('x', 'mm')]:\n"
            "    f['bodies'][name].attrs['units'] = unit\n"
        )
        self.carom("solve", "set.h5", "-o", "set.h5")
        self.h5py(
            "f = h5py.File('set.h5')\nb = f['bodies']\n"
            "assert list(b['id']) == [2**64 - 1, 2**63]\n"
            "assert {f['contacts/a'][0], f['contacts/b'][0]} == set(b['id'])\n"
            "assert b['heat'].dtype == 'f4' and b['heat'][0] == numpy.float32(0.1)\n"
            "assert list(b['tag']) == [b'1', b'2'] and b['angle'][0] == numpy.pi\n"
            "units = [b[name].attrs['units'] for name in ('heat', 'angle', 'x')]\n"
            "assert units == [b'K', b'rad', b'mm']\n"
        )

    def test_a_file_that_holds_more_than_a_set_is_not_replaced(self):
        for code, words in [
            ("del f.attrs['format_version']", "not a set"),
            ("f['notes'] = 'mine'", "/notes"),
            ("f['bodies/stress'] = [[1, 2], [3, 4]]", "stress"),
            ("f.attrs['author'] = 'me'", "author"),
            ("f['bodies/x'].attrs['camera'] = 2", "camera"),
            ("f['bodies/frame'] = [0, 1]", "2 frames"),
        ]:
            self.make(code)
            before = (self.folder / "set.h5").read_bytes()
            self.refused(["solve", "hex:9", "-o", "set.h5"], "in the way", words)
            self.assertEqual((self.folder / "set.h5").read_bytes(), before)
        self.assertEqual([body["x"] for body in self.tables("set.h5")["bodies"]], ["1.5"])
        self.refused(["solve", "hex:9", "-o", self.write("text.h5", "mine")], "not a set")

    def test_a_missing_filter_and_a_writer_are_not_called_damage(self):
        self.make("f.create_dataset('bodies/vx', data=[0, 0], compression='lzf')")
        env = {"HDF5_PLUGIN_PATH": str(self.folder)}
        said = self.carom("solve", "set.h5", env=env, status=2).stderr
        self.assertIn("/bodies/vx: it is stored through the filter 32000 (lzf)", said)
        self.make("")
        said += self.h5py(
            "import subprocess\nf = h5py.File('set.h5', 'a')\n"
            f"subprocess.run([{str(CAROM)!r}, 'solve', 'set.h5'], stderr=subprocess.STDOUT)"
        )
        self.assertIn("open for writing", said)
        self.assertNotIn("damaged", said)

    def test_files_that_are_not_good_sets_are_refused(self):
        cases = [
            ("f.attrs['format_version'] = 6", "version 6", "newer carom"),
            ("del f.attrs['format_version']", "not a set", "format_version"),
            ("del f['bodies']", "no group bodies"),
            ("f['bodies/vx'][1] = 3", "/bodies/vx", "checksum", "delete"),
            ("f['bodies/z'] = [0, 1]", "/bodies:0: omega is 0.25", "3D, for z varies"),
            ("f['bodies/z'] = [0, 0, 0]", "/bodies/z", "3 rows"),
            ("f['bodies/z'] = [[0], [0]]", "/bodies/z", "one dimension"),
            ("f['bodies/kick_x'] = [0, numpy.nan]", "/bodies:1: kick_x is nan"),
            ("f['bodies/z'] = h5py.ExternalLink('0.h5', 'bodies/y')", "link"),
            ("f['contacts/e'] = [2]", "/contacts:0: restitution is 2"),
            ("del f['bodies']; f.create_dataset('bodies/x', (2**40,), chunks=(9,))", "limit"),
        ]
        for k in range(len(cases)):
            self.write(f"{k}.h5", (FILES / "version1.h5").read_bytes())
        self.h5py(
            "".join(
                f"with h5py.File('{k}.h5', 'a') as f: {case[0]}\n" for k, case in enumerate(cases)
            )
        )
        for k, (code, *words) in enumerate(cases):
            with self.subTest(code):
                self.refused(["solve", f"{k}.h5"], f"{k}.h5", *words)

    def test_damage_is_refused_or_harmless(self):
        self.carom("generate", "pile:1k", "-o", "set.h5")
        good, draw, refusals = (self.folder / "set.h5").read_bytes(), random.Random(1), 0
        # HDF5 leaks an object header that fails its checksum.
        env = {
            **os.environ,
            "LSAN_OPTIONS": "suppressions="
            + str(self.folder / self.write("leaks", "leak:libhdf5\n")),
        }
        for k in range(60):
            bad, at = bytearray(good), draw.randrange(8, len(good) - 9000 * (k % 3 == 1))
            if k % 3 == 0:
                bad[at] ^= 1 << draw.randrange(8)
            else:
                bad[at:] = bytes(9000) + good[at + 9000 :] if k % 3 == 1 else b""
            command = [CAROM, "generate", self.write("bad.h5", bytes(bad)), "-o", "again.h5"]
            done = subprocess.run(
                command, cwd=self.folder, env=env, capture_output=True, check=False
            )
            if done.returncode == 0:  # it fell in unused space
                self.assertEqual((self.folder / "again.h5").read_bytes(), good)
            else:
                self.assertEqual(
                    (done.returncode, b"damaged" in done.stderr), (2, True), done.stderr
                )
                refusals += 1
        self.assertGreater(refusals, 50)

    def test_values_that_a_file_only_declares_are_refused_at_once(self):
        self.carom("generate", "hex:9", "-o", "problem.fclib")
        self.h5py(
            """
for name, options in [("plain", {}), ("packed", {"compression": "gzip"})]:
    with h5py.File(name, "w") as file:
        file.attrs["format_version"] = 1
        for column in ["x", "y", "radius"]:
            data = file.create_dataset(f"bodies/{column}", (10**7,), "f8", chunks=(99,), **options)
            data[:9] = 1
with h5py.File("still", "w") as file:
    file.attrs["format_version"] = 1
    file["bodies/x"] = numpy.arange(10**5)
    file.create_dataset("bodies/y", (10**5,), "f8")
with h5py.File("problem.fclib", "a") as file:
    file["fclib_global/M/nz"][0] = 10**8
    for column in "pix":
        del file[f"fclib_global/M/{column}"]
        file.create_dataset(f"fclib_global/M/{column}", (10**8,), "i4", fillvalue=1)
"""
        )
        for name in ["plain", "packed", "problem.fclib"]:
            self.refused(["solve", name], "it declares 10000000", "can hold")
        self.assertEqual(self.json("solve", "still", "--radius=0.1")["bodies"], 10**5)

    def test_a_later_run_writes_the_same_bytes(self):
        def written():
            self.carom("solve", "hex:9", "-o", "set.h5")
            self.carom("solve", "hex:9", "-o", "set.fclib")
            return [(self.folder / name).read_bytes() for name in ["set.h5", "set.fclib"]]

        first = written()
        time.sleep(1.1)  # HDF5's times are in seconds
        self.assertTrue(written() == first)

    def test_a_full_disk_leaves_the_old_file(self):
        self.carom("generate", "pile:10", "-o", "set.h5")
        before = (self.folder / "set.h5").read_bytes()
        least = 1024 if b"libomp.so" in CAROM.read_bytes() else 10  # which dies with less
        for size in [least, 3_000, 50_000, 2_000_000]:
            limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
            done = self.carom("generate", "hex:100k", "-o", "set.h5", status=2, preexec_fn=limit)
            self.assertEqual(done.stderr, "carom: cannot write set.h5: File too large\n")
            self.assertEqual(os.listdir(self.folder), ["set.h5"])
            self.assertEqual((self.folder / "set.h5").read_bytes(), before)
