"""Tables as people save them read as clean ones do, and bad ones are refused with their line."""

import gzip
import lzma
import random
import subprocess

from command_case import CAROM, CommandCase, read_csv

BODIES = "id,x,y,vx,vy,omega,radius,mass\n7,0,0,1.5,0,0.25,0.5,2\n12,1,0,-1,0.5,0,0.5,1.125\n"
CONTACTS = "a,b,nx,ny,ra,rb,friction\n12,7,1,0,0.5,0.5,0.25\n"


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


FORMS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: quoted(text).replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "aligned": lambda text: "  " + text.replace(",", " \t  "),
    "padded": lambda text: text.replace(",", " , "),
    "upper case": str.upper,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.encode("utf-16"),
    "big-endian utf-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: ("Café\n" + text).encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,,\n"),
    "title": lambda text: 'Run 4: x and y of a 5" box\n2026\n\n' + text,
    "comments": lambda text: "# " + text.replace("\n", "\n# note\n"),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "no last newline": str.rstrip,
    "extra column": lambda text: text.replace("\n", ',"note, with\ntwo lines"\n').replace(
        '"note, with\ntwo lines"', "note", 1
    ),
    "other names": lambda text: (
        text.replace("omega", "w").replace("friction", "mu").replace("radius", "R (m)")
    ),
    "text ids": lambda text: text.replace("7,", "left,").replace("12,", "right,"),
}


class Reading(CommandCase):
    def write_set(self, bodies=BODIES, contacts=CONTACTS):
        self.write("set/bodies.csv", bodies)
        self.write("set/contacts.csv", contacts)
        return "set"

    def test_the_clean_set_has_the_right_answer(self):
        self.carom("solve", self.write_set(), "-o", "out")
        (contact,) = read_csv(self.folder / "out/contacts.csv")
        self.assertEqual((contact["a"], contact["b"]), ("12", "7"))
        self.assertAlmostEqual(float(contact["jn"]), 2.5 / (1 / 2 + 1 / 1.125), 6)
        self.assertAlmostEqual(float(contact["jt"]), 0.375 / (3 / 2 + 3 / 1.125), 6)

    def test_ordinary_forms_read_as_the_clean_one(self):
        clean = self.json("solve", self.write_set())
        for name, form in FORMS.items():
            with self.subTest(name):
                self.assertEqual(
                    self.json("solve", self.write_set(form(BODIES), form(CONTACTS))), clean
                )

    def test_discs_alone_give_the_same_contact(self):
        clean = self.json("solve", self.write_set())
        self.assertEqual(
            self.json("solve", self.write("discs.csv", BODIES), "--friction", "0.25"), clean
        )
        bare = self.write("bare.txt", "Two discs\n" + BODIES.split("\n", 1)[1].replace(",", " "))
        columns = ["--columns=-,x,y,vx,vy,omega,-,mass", "--radius", "0.5", "--friction", "0.25"]
        self.assertEqual(self.json("solve", bare, *columns), clean)

    def test_a_long_table_reads_alike_however_it_arrives(self):
        self.carom("generate", "pile:20k", "-o", "set")
        text = (self.folder / "set/bodies.csv").read_text().replace("\n", "\n\U0001f3b1")[:-1]
        solve = ["solve", "--threads", "1"]  # the default count follows the machine's load
        clean = self.json(*solve, self.write("discs", text))
        self.assertGreater(clean["bodies"], 10_000)
        for name in ["windows", "old mac", "utf-16", "gzip", "extra column"]:
            self.assertEqual(self.json(*solve, self.write("discs", FORMS[name](text))), clean)
        self.assertEqual(self.json(*solve, "/dev/stdin", input=text, encoding="utf-8"), clean)

    def test_a_folder_may_hold_gzipped_tables(self):
        self.write("packed/bodies.csv.gz", FORMS["gzip"](BODIES))
        self.write("packed/contacts.csv.gz", FORMS["gzip"](CONTACTS))
        self.assertEqual(self.json("solve", "packed"), self.json("solve", self.write_set()))

    def test_broken_gzip_and_other_archives_are_named(self):
        packed = FORMS["gzip"](BODIES)
        for content, words in [
            (packed[:-3], "cut short"),
            (packed[:-8] + bytes(4) + packed[-4:], "damaged"),
            (lzma.compress(BODIES.encode()), "unpack any archive"),
            (b"PK\3\4\24\0", "table as CSV"),
            (b"", "empty"),
        ]:
            self.refused(["solve", self.write("discs.csv", content)], "discs.csv: ", words)

    def test_a_box_is_kept_in_a_folder_until_a_set_without_one_replaces_it(self):
        discs = self.write("discs.csv", "x,y,radius\n0.5,0.5,0.6\n2.5,3.5,0.6\n")
        for flags, contacts in [("10,4", 0), ("10,4,2 --periodic x", 0), ("10,4,2,0.1,-1", 1)]:
            made = self.json("generate", discs, "--box", *flags.split(), "-o", "set")
            self.assertEqual(made["contacts"], contacts)
        (self.folder / "set/contacts.csv").unlink()
        self.assertEqual(self.json("generate", "set", "-o", "again")["contacts"], 1)
        self.assertEqual(
            (self.folder / "again/box.csv").read_text(),
            "x,y,lx,ly,xy,periodic_x,periodic_y\n0.1,-1,10,4,2,1,1\n",
        )
        self.carom("generate", discs, "-o", "again")
        self.assertFalse((self.folder / "again/box.csv").exists())
        self.refused(["solve", discs, "--periodic", "xy"], "give --box")
        self.refused(["solve", discs, "--box", "10"], "LX,LY")
        self.write("set/box.csv", "lx,ly,periodic_x\n10,4,2\n")
        self.refused(["solve", "set"], "box.csv:2: periodic_x is 2")

    def test_a_short_first_row_is_not_dropped_in_silence(self):
        bare = self.write("bare.txt", "0.5 0\n1.5 0 1\n2.5 0 1\n")
        said = self.carom("solve", bare, "--columns", "x,y,radius").stderr
        self.assertIn("bare.txt:1: this line is taken for a title", said)
        self.write("bare.txt", "0.5 0 1\n1.5 0 1\n")
        self.assertEqual(self.carom("solve", bare, "--columns", "x,y,radius").stderr, "")

    def test_segments_need_no_radius(self):
        crossed = self.write("rods.csv", "x,y,length,angle,mass\n0,0,2,0,1\n0.5,0.9,2,1.5,1\n")
        self.assertEqual(self.json("solve", crossed)["contacts"], 1)

    def test_coincident_centres_get_a_normal_and_a_warning(self):
        discs = self.write("discs.csv", "x,y,radius,vy\n0,0,1,1\n0,0,1,-1\n")
        self.assertIn("coincide", self.carom("solve", discs, "-o", "out").stderr)
        self.assertEqual(read_csv(self.folder / "out/contacts.csv")[0]["ny"], "1")
        for body in read_csv(self.folder / "out/bodies.csv"):
            self.assertAlmostEqual(float(body["vy"]), 0, 6)

    def test_ids_stay_text_and_come_back(self):
        bodies = BODIES.replace("7,", "=1+1,").replace("12,", '"a,""b",')
        first = self.json("generate", self.write("discs.csv", bodies), "-o", "out")
        self.assertEqual(
            [row["id"] for row in read_csv(self.folder / "out/bodies.csv")], ["'=1+1", 'a,"b']
        )
        self.assertEqual(self.json("generate", "out", "-o", "again")["checksum"], first["checksum"])
        self.assertEqual(
            read_csv(self.folder / "again/bodies.csv"), read_csv(self.folder / "out/bodies.csv")
        )

    def column(self, text, name, *flags):
        self.said = self.carom("generate", self.write("in", text), *flags, "-o", "out").stderr
        return [row[name] for row in read_csv(self.folder / "out/bodies.csv")]

    def test_thousands_may_be_grouped(self):
        for separator, numbers, wanted in [
            (";", ["1.200", "-1.200,5", "2,5"], ["1200", "-1200.5", "2.5"]),
            (",", ['"1,200"', '"1,200.5"', "1.125"], ["1200", "1200.5", "1.125"]),
            (";", ["1 200,5", "1\xa0200", "1\u202f200\u202f000"], ["1200.5", "1200", "1200000"]),
            ("\t", ["1'200.5", "12,34,567.5", "1.5D+03"], ["1200.5", "1234567.5", "1500"]),
            (";", ["1,200", "3"], ["1.2", "3"]),
            (";", ["1.200", "3"], ["1.2", "3"]),
        ]:
            text = "x|y|radius\n" + "".join(f"{number}|0|1\n" for number in numbers)
            self.assertEqual(self.column(text.replace("|", separator), "x"), wanted)
        for numbers in ["1.20,5;0", "1 20;0", "1.200,5;0.5", "1.200;0,5", "1,200.5;0,5"]:
            self.refused(["solve", self.write("in", f"x;y;radius\n{numbers};1\n")], "in:2:")

    def test_a_comment_with_the_shape_of_a_row_is_mentioned(self):
        for comment, shaped in [("#2,1,0,1", True), ("# b,1,0,1", True), ("# a, b, c, d", False)]:
            text = f"id,x,y,radius\n{comment}\nfirst,0,0,1\n{comment}\n"
            for flags in [[], ["--columns=id,x,y,radius"]]:
                self.assertEqual(self.column(text, "id", *flags), ["first"])
                self.assertEqual("in:2: this line has the shape of a row" in self.said, shaped)
                self.assertEqual("1 more" in self.said, shaped)
        self.assertEqual(self.column('id,x,y,radius\n"#2",0,0,1\n', "id"), ["'#2"])

    def test_the_row_names_of_r_are_ids(self):
        for text, ids in [
            ('"x" "y" "radius"\n"3" 0 0 1\n"7" 1.5 0 1\n', ["3", "7"]),
            ("x\ty\tradius\nleft\t0\t0\t1\nright\t1.5\t0\t1\n", ["left", "right"]),
            ('"id","x","y","radius"\n"1","a",0,0,1\n"2","b",1.5,0,1\n', ["a", "b"]),
            ("x y radius\n1 0 0 1\n2 1.5 0 1\n", ["1", "2"]),
        ]:
            self.assertEqual(self.column(text, "x"), ["0", "1.5"])
            self.assertEqual(self.column(text, "id"), ids)
        self.assertIn("names of the rows", self.said)
        for rows in ["0 0 1 5\n", "1 0 1 5\n4 0 1 5\n", '"1" 0 0 1\n"2" 1.5 0\n']:
            self.refused(["solve", self.write("in", "x y radius\n" + rows)], "fields")

    def test_text_may_close_a_table_but_not_interrupt_it(self):
        rows, columns = "0.5 , 0 , 1 ,\n1.9 , 0 , 1 ,\n", "--columns=x,y,radius"
        for text in ["{\n" + rows + "}\n", "2,9.5,1\n" + rows + "];\n"]:
            self.assertEqual(self.column(text, "x", columns), ["0.5", "1.9"])
            self.assertEqual(self.said, "")
        for footer in ["END\n", "Exported on 3 May,,\n(2 rows)\n"]:
            self.assertEqual(self.column("x,y,radius\n" + rows + footer, "x"), ["0.5", "1.9"])
            self.assertIn("in:4: the text from this line on", self.said)
        for rest, words in [
            ("}\n" + rows, "rows follow"),
            ("NA,NA,NA\n", "NA"),
            ("3,4\n", "2 fie"),
        ]:
            self.refused(["solve", self.write("in", rows + rest), columns], "in:3:", words)

    def test_a_row_of_sums_is_refused_under_any_heading(self):
        text = "name,x,y,radius\na,0,0,1\nb,1,0,1\nTotal,1,0,2\n"
        self.refused(["solve", self.write("in", text)], "in:4: a row of sums")

    def test_an_unknown_column_is_mentioned(self):
        self.write_set(contacts=CONTACTS.replace("friction", "fricton"))
        self.assertIn("contacts.csv: fricton", self.carom("solve", "set").stderr)

    def test_bad_bodies_are_refused_with_their_line(self):
        for old, new, words in [
            ("1.125", "0", ["bodies.csv:3: mass is 0", "write inf"]),
            ("1.125", "-1", ["bodies.csv:3: mass is -1"]),
            ("1.125", "1e40", ["bodies.csv:3: mass is 1e40"]),
            ("1.5", "nan", ["bodies.csv:2: vx is nan"]),
            ("1.5", "inf", ["bodies.csv:2: vx is inf"]),
            ("1.5", "1e60", ["bodies.csv:2: vx is 1e60"]),
            ("1.5", "", ["bodies.csv:2: vx is empty", "(column 4)"]),
            ("1.5", "1,5", ["bodies.csv:2: the row has 9 fields"]),
            ("1.5", '"1,5"', ["bodies.csv:2:", "points and commas"]),
            ("1.125", '"1,125"', ["bodies.csv:3: mass is 1,125", "thousands", "(column 8)"]),
            ("1.5", '"1.5', ["bodies.csv:2:", "quote", "(column 4)"]),
            (",1.125", "", ["bodies.csv:3: the row has 7 fields"]),
            ("12,", "7.0,", ["bodies.csv:3:", "already on line 2"]),
            ("12,", "Total,", ["bodies.csv:3:", "row of sums"]),
            ("omega", "VX", ["bodies.csv:1:", "both give vx"]),
            ("omega", "z", ["no column nz", "z varies at set/bodies.csv:3"]),
            ("omega", "vz", ["no column nz", "vz is not 0 at set/bodies.csv:2"]),
            ("omega", "inv_mass", ["both mass and inv_mass"]),
            ("radius", "size", ["bodies.csv:2:", "no inertia"]),
            ("id", "\0", ["not a text file"]),
            ("1.5", "1" * 70000, ["bodies.csv:2:", "64 KiB"]),
            ("1.5", "1" * 2000000, ["bodies.csv:2:", "64 KiB"]),
            ("1.5", "1," * 2000, ["bodies.csv:2:", "1024 fields"]),
        ]:
            with self.subTest(new[:20]):
                self.refused(
                    ["solve", self.write_set(bodies=BODIES.replace(old, new)), "-o", "out"], *words
                )
                self.assertFalse((self.folder / "out").exists())

    def test_bad_contacts_are_refused_with_their_line(self):
        for old, new, words in [
            ("12,7", "12,8", ["contacts.csv:4: b is 8", "no body"]),
            ("12,7", "#N/A,7", ["contacts.csv:4: a is #N/A"]),
            ("12,7", "7,7", ["contacts.csv:4:", "same body"]),
            ("1,0,", "1,1,", ["contacts.csv:4:", "normal"]),
            ("0.25", "-1", ["contacts.csv:4: friction is -1"]),
            ("ny", "n2", ["no column ny"]),
        ]:
            with self.subTest(new):
                self.write_set(contacts="Title\n\n" + CONTACTS.replace(old, new))
                self.refused(["solve", "set", "--kernel", "reference"], *words)

    def test_damaged_files_never_crash(self):
        draw = random.Random(1)
        for _ in range(150):
            tables = [bytearray(BODIES.encode()), bytearray(CONTACTS.encode())]
            table = draw.choice(tables)
            for _ in range(3):
                at = draw.randrange(len(table))
                table[at : at + draw.randrange(4)] = draw.choices(
                    b',;"\n\r\t #-.e9\xff', k=draw.randrange(4)
                )
            self.write_set(*map(bytes, tables))
            done = subprocess.run(
                [CAROM, "solve", self.folder / "set"], capture_output=True, check=False
            )
            self.assertIn(done.returncode, (0, 2), (tables, done.stderr))
