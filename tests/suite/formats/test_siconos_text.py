"""Siconos's text files, printed here as its own writer prints them."""

import gzip
import re
import resource
from dataclasses import replace

from command_case import is_sanitised
from global_problem import (
    TO_THE_END,
    Problem,
    ProblemCase,
    chain,
    flexible_problems,
    lopsided,
    tower,
    unsound_local_problems,
    unsound_problems,
)

BANNER = "CSparse Version 3.1.9, May 4, 2016.  Copyright (c) Timothy A. Davis, 2006-2016\n"


def reals(values):
    return "".join(f"{value:32.24e} " for value in values) + "\n"


def wholes(values):
    return "".join(f"{value}\t" for value in values) + "\n"


def dense(matrix, rows, columns, _digits):
    values = [matrix.get((row, column), 0) for column in range(columns) for row in range(rows)]
    lines = [reals(values[k * columns : (k + 1) * columns]) for k in range(rows)]
    return f"0\n{rows}\n{columns}\n{rows}\t{columns}\n" + "".join(lines)


def blocks(matrix, rows, columns, _digits):
    width = 3 if rows == columns else 2
    filled = sorted({(row // 3, column // width) for row, column in matrix})
    text = f"1\n{rows}\n{columns}\n{len(filled)}\n"
    if not filled:
        return text
    text += f"{rows // 3}\n{columns // width}\n" + wholes(range(3, rows + 1, 3))
    text += wholes(range(width, columns + 1, width)) + f"{rows // 3 + 1}\n{len(filled)}\n"
    text += wholes(sum(down < k for down, _ in filled) for k in range(rows // 3 + 1))
    text += wholes(across for _, across in filled)
    for k, (down, across) in enumerate(filled):
        places = [(3 * down + i, width * across + j) for j in range(width) for i in range(3)]
        text += f"{k}\n" + "".join(f"{matrix.get(place, 0):32.24e}\n" for place in places)
    return text


def sizes(matrix, rows, columns):
    return f"{rows}-by-{columns}, nzmax: {len(matrix) + 1} nnz: {len(matrix)}"


def triplets(matrix, rows, columns, digits):
    text = f"2\n{rows}\n{columns}\n1\n{BANNER}triplet: {sizes(matrix, rows, columns)}\n"
    return text + "".join(f"    {i} {j} : {x:.{digits}g}\n" for (i, j), x in matrix.items())


def compressed(matrix, rows, columns, digits):
    text, at = f"2\n{rows}\n{columns}\n2\n{BANNER}{sizes(matrix, rows, columns)}, 1-norm: 2.5\n", 0
    for column in range(columns):
        own = [f"      {i} : {x:.{digits}g}\n" for (i, j), x in matrix.items() if j == column]
        text += f"    col {column} : locations {at} to {at + len(own) - 1}\n" + "".join(own)
        at += len(own)
    return text


FORMS = [dense, blocks, triplets, compressed]


def printed(problem, form=triplets, digits=17):
    rows = len(problem.f)
    text = f"{problem.dimension}\n{len(problem.mu)}\n" + form(problem.m, rows, rows, digits)
    text += form(problem.h, rows, len(problem.w), digits)
    return text + reals(problem.f) + reals(problem.w) + reals(problem.mu)


def printed_local(local, form=triplets):
    rows = len(local.q)
    text = f"{local.dimension}\n{len(local.mu)}\n" + form(local.w, rows, rows, 17)
    return text + reals(local.q) + reals(local.mu)


def by_rows(text):
    return text.replace(f"2\n{BANNER}", f"3\n{BANNER}csr: ").replace(" col ", " row ")


class SiconosText(ProblemCase):
    def checksum(self, text):
        return self.json("solve", self.write("in", text), "--precision", "double")["checksum"]

    def test_the_answer_is_that_of_the_file_with_either_tangent(self):
        self.assert_solves(self.write("in", printed(chain())), chain())

    def test_six_digits_give_the_answer_to_six_digits(self):
        self.assert_solves(self.write("in", printed(chain(), digits=6)), chain(), 1e-4)

    def test_every_storage_and_encoding_gives_the_same_bits(self):
        text, by_columns = printed(chain()), printed(chain(), compressed)
        first, second = by_columns.split("2\n12\n8\n")
        others = [printed(chain(), form) for form in FORMS] + [
            by_rows(first) + "2\n12\n8\n" + second,
            text.replace("\n", "\r\n"),
            gzip.compress(text.encode()),
            text.rstrip("\n"),
            text + "1\n",
        ]
        self.assertEqual(set(map(self.checksum, others)), {self.checksum(text)})
        piped = self.json("solve", "/dev/stdin", "--precision", "double", input=text)
        self.assertEqual(piped["checksum"], self.checksum(text))

    def test_triplets_in_one_place_add_up(self):
        problem = chain()
        half = f"    0 0 : {problem.m[0, 0] / 2!r}\n"
        text = re.sub("nnz: 12\n.*\n", "nnz: 13\n" + 2 * half, printed(problem), count=1)
        self.assertEqual(self.checksum(text), self.checksum(printed(problem)))

    def test_contacts_are_round_only_if_every_arm_is_along_its_normal(self):
        for arms, column in [(0, "ra"), (1e-12, "rax")]:
            self.assert_solves(self.write("in", printed(chain(arms=arms))), chain(arms=arms))
            self.assertIn(column, self.solved("in")[1][0])

    def test_point_masses_are_bodies_that_cannot_turn(self):
        for bodies in [3, 4]:
            problem = chain(bodies, freedoms=2)
            self.assert_solves(self.write("in", printed(problem)), problem)

    def test_a_body_may_be_described_from_a_point_off_its_centre(self):
        problem, (x, y) = chain(), (0.25, -0.5)
        mass = problem.m[3, 3]
        problem.m.update({(3, 5): -mass * y, (5, 3): -mass * y, (4, 5): mass * x, (5, 4): mass * x})
        problem.m[5, 5] += mass * (x * x + y * y)
        problem.f[5] += x * problem.f[4] - y * problem.f[3]
        for column in range(2, 6):
            problem.h[5, column] += x * problem.h[4, column] - y * problem.h[3, column]
        self.assert_solves(self.write("in", printed(problem, blocks)), chain())

    def test_no_contacts_is_a_set(self):
        problem = Problem({(0, 0): 2, (1, 1): 2, (2, 2): 4}, {}, [2, 4, 4], [], [])
        for form in FORMS:
            found = self.json("solve", self.write("in", printed(problem, form)))
            self.assertEqual(
                [found[key] for key in ("bodies", "contacts", "energy_after")], [1, 0, 7]
            )

    def test_a_vector_may_be_longer_than_a_line_of_a_table(self):
        rows = range(36000)
        problem = Problem({(k, k): 2 for k in rows}, {}, [2 for _ in rows], [], [])
        for text in [printed(problem), gzip.compress(printed(problem).encode(), 1)]:
            self.assertEqual(self.json("solve", self.write("in", text))["energy_after"], 36000)
        piped = self.json("solve", "/dev/stdin", input=printed(problem))
        self.assertEqual(piped["energy_after"], 36000)

    def test_a_3d_problem_is_read_in_each_form_and_from_six_digits(self):
        def energy(text):
            return self.json("solve", self.write("in", text), *TO_THE_END)["energy_after"]

        wanted = energy(printed(tower(True)))
        for form, digits, places in [(dense, 17, 12), (compressed, 17, 12), (triplets, 6, 4)]:
            self.assertAlmostEqual(energy(printed(tower(True), form, digits)) / wanted, 1, places)

    def test_other_commands_take_it(self):
        self.carom("verify", self.write("in", printed(chain())))
        self.carom("generate", "in", "-o", "tables")
        self.assertEqual(*[self.json("solve", name)["checksum"] for name in ("in", "tables")])

    def test_a_local_problem_has_its_own_answer_from_every_storage(self):
        for local, forms in [(lopsided(2), [dense, triplets, compressed]), (lopsided(3), FORMS)]:
            texts = [printed_local(local, form) for form in forms]
            u, r = self.answer(self.write("in", texts[0]))
            self.assertLess(local.error(u, r), 1e-10)
            self.assertGreater(min(r[:: local.dimension]), 0)
            flipped = replace(local, w={(j, i): x for (i, j), x in local.w.items()})
            texts += [by_rows(printed_local(flipped, compressed)), texts[0] + "1\n"]
            self.assertEqual(len(set(map(self.checksum, texts))), 1)

    def test_a_typed_problem_may_have_whole_numbers_and_any_line_ends(self):
        for rest in ["\n-4\n3\n0\n0.5", " -4 3 0 0.5\n", "\n\n-4 3 0\n0.5\n"]:
            text = "3\n1\n0\n3\n3\n3 3\n2 0 0\n0 1 0\n0 0 1" + rest
            self.assertEqual(self.answer(self.write("in", text)), ([0, 2, 0], [2, -1, 0]))

    def test_a_local_problem_is_in_double_precision_unless_that_is_given(self):
        self.write("in", printed_local(lopsided(2)))
        for options, wanted in [([], "double"), (["--precision=single"], "single")]:
            self.assertEqual(self.json("solve", "in", *options)["precision"], wanted)

    def test_compliance_is_added_to_the_diagonal_of_w(self):
        local = lopsided(3)
        self.write("in", printed_local(local))
        for k in range(12):
            local.w[k, k] += 0.25
        self.assertLess(local.error(*self.answer("in", "--compliance=0.25")), 1e-10)

    def test_a_problem_of_no_rigid_bodies_is_solved_as_it_stands_and_says_why(self):
        self.need_cxsparse()
        for problem, words in flexible_problems():
            said = self.carom("solve", self.write("in.dat", printed(problem))).stderr
            for word in ["in.dat: it is taken as the local problem", *words]:
                self.assertIn(word, said)
            _, r = self.answer("in.dat")
            self.assertLess(problem.error(self.velocities(), r), 1e-9, words)
            self.assertGreater(max(r), 0.1)

    def test_a_w_that_will_not_fit_is_refused(self):
        self.need_cxsparse()
        if is_sanitised():
            self.skipTest("a sanitiser cannot run under a limit of memory")
        rows = range(10000)
        m = {(k, k): 3 for k in rows} | {(k, k - 1): 1 for k in rows[1:]}
        rod = Problem(m, {(k, k): 1 for k in rows}, [0] * 10000, [0] * 10000, [0.5] * 5000)
        small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))}
        said = self.carom("solve", self.write("in", printed(rod)), status=2, **small).stderr
        self.assertRegex(said, r"in: W would have 250\d{5} blocks, for 5000 contacts: this needs")

    def test_an_answer_replaces_only_an_answer(self):
        self.need_cxsparse()
        self.answer(self.write("global", printed(flexible_problems()[0][0])))
        self.answer(self.write("in", printed_local(lopsided(3))))
        self.assertEqual([path.name for path in self.folder.glob("answer/*")], ["impulses.csv"])
        self.carom("generate", "hex:9", "-o", "set")
        self.write("own/velocities.csv", "mine\n")
        for command, path, words in [
            ("solve", "set", "bodies.csv is in the way"),
            ("solve", "own", "velocities.csv is in the way"),
            ("generate", "new", "ends in .fclib"),
        ]:
            self.refused([command, "in", "-o", path], words)
            self.assertFalse((self.folder / path / "impulses.csv").exists())

    def test_what_needs_bodies_refuses_a_local_problem_by_name(self):
        self.write("in", printed_local(lopsided(2)))
        for option in ["shake=1", "restitution=0.5", "pairs", "gravity=9", "bounce-below=-1"]:
            self.refused(["solve", "in", "--" + option], "local problem", option.split("=")[0])
        for command in ["simulate", "tune"]:
            self.refused([command, "in"], "local problem")

    def test_an_unsound_w_is_refused_with_the_place_and_the_cause(self):
        for local, words in unsound_local_problems():
            self.refused(["solve", self.write("in.dat", printed_local(local))], "in.dat:", *words)
        text = printed_local(lopsided(2), dense)
        self.refused(
            ["solve", self.write("in", "2\n3" + text[3:])], "in:14:", "not square in blocks"
        )
        self.refused(["solve", self.write("in", text[:-40])], "in:", "cut short")

    def test_an_unsound_problem_is_refused_with_the_reason(self):
        self.need_cxsparse()
        for problem, words in unsound_problems():
            self.refused(["solve", self.write("in.dat", printed(problem))], "in.dat:", *words)

    def test_other_kinds_of_problem_are_refused_by_name(self):
        unit = {(k, k): 1 for k in range(3)}
        in_3d = printed(Problem(unit, unit, [0] * 3, [0] * 3, [0.5], 3))
        for text, words in [
            ("5\n1\n" + dense(unit, 5, 5, 0) + reals([0] * 7), ["rolling friction"]),
            (printed_local(lopsided(3)) + reals([0.1] * 4), ["rolling friction"]),
            (printed_local(lopsided(3)) + reals([0.1] * 3), ["3 more numbers"]),
            (in_3d + reals([0.1]), ["rolling friction"]),
        ]:
            self.refused(["solve", self.write("in", text)], *words)
        for text in [in_3d, in_3d + "0\n"]:
            self.assertEqual(self.json("solve", self.write("in", text))["contacts"], 1)

    def test_a_fault_of_form_is_refused_at_its_line(self):
        for form, old, new, words in [
            (triplets, "2\n4\n", "2\n5\n", ["in:23:", "H is 12 by 8", "5 contacts"]),
            (triplets, "2\n4\n", "2\n200000000\n", ["in:2:", "134217728"]),
            (triplets, "2\n4\n", "2\n-4\n", ["in:2:", "-4 contacts"]),
            (triplets, "2\n12\n", "2\n999999999999\n", ["in:5:", "limits"]),
            (triplets, "2\n12\n", "7\n12\n", ["in:3:", "storage is 7"]),
            (triplets, "12-by-12", "12-by-13", ["in:8:", "sizes disagree"]),
            (triplets, "nnz: 12", "nnz: 99999999999", ["in:8:", "nnz is 99999999999"]),
            (triplets, "0 0 : 1.", "0 0 : 1,", ["in:9:", 'a number, and found "1,']),
            (compressed, "col 1 :", "col 2 :", ["in:11:", "expected number 1"]),
            (blocks, "0\t1\t2\t3\t\n", "0\t1\t2\t4\t\n", ["in:14:", "block's column is 4"]),
            (dense, "12\t12", "12\t11", ["in:6:", "sizes disagree"]),
        ]:
            text = printed(chain(), form).replace(old, new, 1)
            self.refused(["solve", self.write("in", text)], *words)
        self.refused(["solve", self.write("in", printed(chain()) + "0.5\n")], "end of the file")
        text = by_rows(printed(chain(), compressed))
        self.refused(["solve", self.write("in", text)], "in H", "compressed rows")

    def test_a_cut_file_is_refused(self):
        for form in FORMS:
            text = printed(chain(), form)
            for length in [len(text) // 4, len(text) // 2, len(text) - 6, len(text) - 34]:
                self.refused(["solve", self.write("in", text[:length])], "in:", "Siconos")
        self.refused(["solve", self.write("in", gzip.compress(text.encode())[:-9])], "cut short")

    def test_real_files(self):
        flow = "gfc2d_granularflowonwall_000{}.dat".format
        found = self.json("solve", self.real_file(flow("69_00350")), "--tolerance", "1e-6")
        self.assertEqual([found["bodies"], found["contacts"]], [301, 69])
        self.assertAlmostEqual(found["energy_after"], 0.02165149, delta=1e-8)
        found = self.json("solve", self.real_file(flow("00_00117")))
        self.assertEqual([found["bodies"], found["contacts"]], [300, 0])
        for name, contacts in [("FC2D_SliderCrankLagrangian00000", 2), ("NESpheres_10_1", 9)]:
            found = self.json("solve", self.real_file(name + ".dat"), "--relative-tolerance=1e-8")
            self.assertEqual([found["bodies"], found["contacts"]], [0, contacts])
