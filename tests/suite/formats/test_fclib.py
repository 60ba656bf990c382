"""FCLIB's files, as Carom and libfclib each write and read them."""

import ctypes
import ctypes.util
import itertools
import math
import resource
import subprocess
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_void_p

from command_case import CAROM, ROOT, need, read_csv
from global_problem import (
    TO_THE_END,
    Local,
    Problem,
    ProblemCase,
    chain,
    flexible_problems,
    lopsided,
    tower,
    unsound_local_problems,
    unsound_problems,
)

BY_COLUMNS, BY_ROWS, TRIPLETS = -1, -2, 0
REALS, WHOLES = POINTER(c_double), POINTER(c_int)


def structure(**members):
    return type("Structure", (ctypes.Structure,), {"_fields_": list(members.items())})


Info = structure(title=c_char_p, description=c_char_p, math_info=c_char_p)
Sparse = structure(
    nzmax=c_int, m=c_int, n=c_int, p=WHOLES, i=WHOLES, x=REALS, nz=c_int, info=c_void_p
)
MATRIX = POINTER(Sparse)
Global = structure(
    M=MATRIX,
    H=MATRIX,
    G=MATRIX,
    mu=REALS,
    f=REALS,
    b=REALS,
    w=REALS,
    spacedim=c_int,
    info=POINTER(Info),
)
StoredLocal = structure(
    W=MATRIX, V=MATRIX, R=MATRIX, mu=REALS, q=REALS, s=REALS, spacedim=c_int, info=POINTER(Info)
)
Solution = structure(v=REALS, u=REALS, r=REALS, l=REALS)

# A belt, a moving disc, a disc that cannot turn but spins, a free one, and a second wall.
BODIES = """id,vx,vy,omega,inv_mass,inv_inertia,kick_x,kick_y,kick_omega
belt,0.5,0.1,0.2,0,0,3,3,3
disc,0.2,-1,1,1,2,0.1,-0.2,0.3
locked,-0.3,-2,0.7,0.5,0,0,-0.2,5
free,0.4,-3,-1,2,5,0,-0.2,0
wall,0,0,0,0,0,0,0,0
"""
CONTACTS = """a,b,nx,ny,rax,ray,rbx,rby,mu,e,beta,bias,surface_speed
belt,wall,1,0,0,0,0,0,0.5,0,0,0,0
disc,belt,0,1,0.1,-0.5,2,1,inf,0.5,0.3,0,0.25
disc,locked,-0.28,-0.96,0.1,0.5,-0.2,-0.5,0.2,0.1,0.6,-0.4,0
free,locked,0,1,0,-0.5,0.1,0.5,0.9,0.4,0.2,0.1,-0.1
free,wall,-1,0,0.5,0,0,0,0.3,0.5,0.5,2,0
"""
BODIES_3D = """id,vx,vy,vz,wx,wy,wz,mass,ixx,iyy,izz,ixy,ixz,iyz,kick_z,kick_omega_x
belt,0.5,0.1,0.2,0.1,0.2,0.3,inf,inf,inf,inf,0,0,0,3,3
brick,0.2,0.3,-1,1,-1,0.5,1,0.5,0.4,0.3,0.1,-0.05,0.02,-0.2,0.3
locked,-0.3,0.1,-2,0.7,0.2,-0.4,2,inf,inf,inf,0,0,0,-0.2,5
free,0.4,0.2,-3,-1,0,2,0.5,0.2,0.2,0.2,0,0,0,-0.2,0
wall,0,0,0,0,0,0,inf,inf,inf,inf,0,0,0,0,0
"""
CONTACTS_3D = """a,b,nx,ny,nz,rax,ray,raz,rbx,rby,rbz,mu,e,beta,bias,surface_vx,surface_vy
belt,wall,1,0,0,0,0,0,0,0,0,0.5,0,0,0,0,0
brick,belt,0,0,1,0.1,-0.1,-0.5,2,1,1,inf,0.5,0.3,0,0.25,-0.1
brick,locked,-0.28,0,-0.96,0.1,0.2,0.5,-0.2,0.1,-0.5,0.2,0.1,0.6,-0.4,0,0
free,locked,0,0,1,0,0,-0.5,0.1,0,0.5,0.4,0.4,0.2,0.1,-0.1,0.2
free,wall,-1,0,0,0.5,0,0,0,0,0,0.3,0.5,0.5,2,0,0
"""


def array(kind, values):
    return (kind * (len(values) + 1))(*values)


def sparse(matrix, rows, columns, form):
    """Of a triplet, p is the column, as it is in Siconos's files."""
    outer = 0 if form == BY_ROWS else 1
    places = list(matrix) if form == TRIPLETS else sorted(matrix, key=lambda place: place[outer])
    p = [place[outer] for place in places]
    if form != TRIPLETS:
        p = [sum(k < end for k in p) for end in range((rows, columns)[outer] + 1)]
    i = array(c_int, [place[1 - outer] for place in places])
    x = array(c_double, [matrix[place] for place in places])
    nz = len(places) if form == TRIPLETS else form
    return ctypes.pointer(Sparse(len(places), rows, columns, array(c_int, p), i, x, nz))


def entries(matrix):
    if matrix.nz == BY_ROWS:
        rows = [(row, k) for row in range(matrix.m) for k in range(*matrix.p[row : row + 2])]
        return {(row, matrix.i[k]): matrix.x[k] for row, k in rows}
    return {(matrix.i[k], matrix.p[k]): matrix.x[k] for k in range(matrix.nz)}


class Fclib(ProblemCase):
    def setUp(self):
        super().setUp()
        command = [CAROM, "solve", ROOT / "tests/data/files/version1.h5"]
        if b"without HDF5" in subprocess.run(command, capture_output=True, check=False).stderr:
            self.refused(["generate", "hex:9", "-o", "set.fclib"], "set.fclib", "without HDF5")
            need(False, "HDF5")

    def library(self):
        name = ctypes.util.find_library("fclib")
        need(name, "libfclib")
        library = ctypes.CDLL(name)
        library.fclib_read_global.restype = POINTER(Global)
        library.fclib_read_local.restype = POINTER(StoredLocal)
        library.fclib_read_solution.restype = POINTER(Solution)
        library.H5Fopen.restype = c_int64
        return library

    def store(self, problem, form=TRIPLETS, change=None):
        rows = len(problem.f)
        stored = Global(
            M=sparse(problem.m, rows, rows, form),
            H=sparse(problem.h, rows, len(problem.w), form),
            spacedim=problem.dimension,
            **{name: array(c_double, getattr(problem, name)) for name in ("f", "w", "mu")},
        )
        return self.store_with(self.library().fclib_write_global, stored, change)

    def store_local(self, local, form=BY_ROWS, change=None):
        stored = StoredLocal(
            W=sparse(local.w, len(local.q), len(local.q), form),
            q=array(c_double, local.q),
            mu=array(c_double, local.mu),
            spacedim=local.dimension,
        )
        return self.store_with(self.library().fclib_write_local, stored, change)

    def store_with(self, write, stored, change):
        if change:
            change(stored)
        (self.folder / "in").unlink(missing_ok=True)
        self.assertEqual(write(byref(stored), bytes(self.folder / "in")), 1)
        return "in"

    def move(self, *moves):
        """Renames things in that file, through the HDF5 that libfclib brings."""
        library, default = self.library(), c_int64(0)
        file = c_int64(library.H5Fopen(bytes(self.folder / "in"), 1, default))
        for old, new in moves:
            self.assertEqual(
                library.H5Lmove(file, old.encode(), file, new.encode(), default, default), 0
            )
        library.H5Fclose(file)

    def load(self, name):
        stored = self.library().fclib_read_global(bytes(self.folder / name))[0]
        m, h = stored.M[0], stored.H[0]
        self.assertEqual([m.n, h.m, bool(stored.G)], [m.m, m.m, False])
        vectors = stored.f[: m.m], stored.w[: h.n], stored.mu[: h.n // stored.spacedim]
        return Problem(entries(m), entries(h), *vectors, stored.spacedim), stored.info[0]

    def solution(self, name, problem):
        stored = self.library().fclib_read_solution(bytes(self.folder / name))[0]
        return stored.v[: len(problem.f)], stored.u[: len(problem.w)], stored.r[: len(problem.w)]

    def load_local(self, name):
        """The problem, and the u and r of its solution."""
        stored = self.library().fclib_read_local(bytes(self.folder / name))[0]
        solution = self.library().fclib_read_solution(bytes(self.folder / name))[0]
        rows, dimension = stored.W[0].m, stored.spacedim
        local = Local(
            entries(stored.W[0]), stored.q[:rows], stored.mu[: rows // dimension], dimension
        )
        return local, solution.u[:rows], solution.r[:rows]

    def mixed(self, bodies=BODIES):
        self.write("mixed/bodies.csv", bodies)
        self.write("mixed/contacts.csv", CONTACTS)
        return "mixed"

    def mixed_3d(self, bodies=BODIES_3D):
        self.write("mixed_3d/bodies.csv", bodies)
        self.write("mixed_3d/contacts.csv", CONTACTS_3D)
        return "mixed_3d"

    def assert_round_trip(self, source, *options):
        sweeps = ("--precision", "double", "--sweeps", "3000")
        self.carom("generate", source, *options, "--precision", "double", "-o", "out.fclib")
        wanted, _ = self.solved(source, *options, *sweeps)
        rows = read_csv(self.folder / "solved/bodies.csv")
        moves = [float(row["inv_mass"]) > 0 for row in rows]
        wanted = list(itertools.compress(wanted, moves))
        found, _ = self.solved("out.fclib", *sweeps)
        self.assertIn(len(found) - len(wanted), [0, 1])
        pairs = zip(itertools.chain(*found), itertools.chain(*wanted), strict=False)
        self.assertLess(max(abs(one - other) for one, other in pairs), 1e-6, source)

    def test_what_libfclib_wrote_is_read_in_each_form(self):
        for form in [TRIPLETS, BY_COLUMNS, BY_ROWS]:
            self.assert_solves(self.store(chain(), form), chain())

    def test_libfclib_reads_the_problem_and_a_solution_that_solves_it(self):
        for source, contacts in [
            (self.mixed(), 4),
            ("pairs:30", 30),
            (self.mixed_3d(), 4),
            ("boxes:20,state=pairs", 20),
        ]:
            self.carom("solve", source, *TO_THE_END, "-o", "out.fclib")
            problem, info = self.load("out.fclib")
            v, u, r = self.solution("out.fclib", problem)
            self.assertEqual(len(problem.mu), contacts)
            self.assertLess(problem.error(v, r), 1e-6)
            self.assertGreater(max(r), 0.1)
            for found, wanted in zip(u, problem.u(v), strict=True):
                self.assertAlmostEqual(found, wanted, 12)
            self.assertIn(source[:5].encode(), info.title)
            self.assertIn(f"{contacts} contacts".encode(), info.description)

    def test_the_solution_of_a_written_problem_holds_in_that_files_own_matrices(self):
        for source in ["hex:40,state=rest", "pairs:30", "spheres:40,state=rest"]:
            self.carom("generate", source, "-o", "problem.fclib")
            self.carom("solve", "problem.fclib", *TO_THE_END, "-o", "solved.fclib")
            problem, _ = self.load("problem.fclib")
            v, _, r = self.solution("solved.fclib", problem)
            self.assertLess(problem.error(v, r), 1e-11, source)

    def test_a_written_problem_gives_the_same_velocities(self):
        materials = "--restitution", "0.4", "--tangential-restitution", "0.4", "--friction", "0.3"
        for source in ["hex:60", "bricks:60", "pile:60", "chain:12", "pairs:20"]:
            self.assert_round_trip(source, *materials)
        self.assert_round_trip("hex:60,state=rest")
        self.assert_round_trip(self.mixed())
        for source in ["spheres:60,state=rest", "boxes:60,state=rest", self.mixed_3d()]:
            self.assert_round_trip(source)

    def test_spins_in_a_bodys_own_axes_give_the_true_answer(self):
        """With the file's own M and H, the impulses in true frames must solve the problem."""
        for true in [tower(False), tower(True)]:
            velocities, contacts = self.solved(self.store(true, BY_COLUMNS))
            r, momenta = [], list(true.f)
            for k, row in enumerate(contacts):
                # Contact k pushes body k along its axes, and all but the first have that body as B.
                jt = [float(row[f"jt_{axis}"]) * (-1 if k else 1) for axis in "xyz"]
                r.append(float(row["jn"]))
                r += [sum(true.h[6 * k + i, 3 * k + t] * jt[i] for i in range(3)) for t in (1, 2)]
            for (row, column), value in true.h.items():
                momenta[row] += value * r[column]
            v = [momentum / true.m[row, row] for row, momentum in enumerate(momenta)]
            self.assertGreater(min(r[::3]), 0)
            self.assertLess(true.error(v, r), 1e-9)
            for body, found in enumerate(velocities[:4]):
                own = v[6 * body : 6 * body + 6]
                self.assertLess(math.dist(found[:3], own[:3]), 1e-9)
                self.assertAlmostEqual(math.hypot(*found[3:]), math.hypot(*own[3:]), 9)

    def test_a_local_problem_is_read_in_each_form_and_written_with_its_solution(self):
        for local, form in itertools.product(
            map(lopsided, [2, 3]), [TRIPLETS, BY_COLUMNS, BY_ROWS]
        ):
            self.carom("solve", self.store_local(local, form), *TO_THE_END, "-o", "out.fclib")
            written, u, r = self.load_local("out.fclib")
            self.assertEqual(written, local)
            self.assertLess(local.error(u, r), 1e-10)
        self.refused(["solve", "in", "-o", "out.h5"], "local problem", ".fclib, or a folder")

    def test_an_unsound_w_is_refused_with_the_place_and_the_cause(self):
        for local, words in unsound_local_problems():
            self.refused(["solve", self.store_local(local)], "in:", *words)
        self.store_local(lopsided(2), TRIPLETS, lambda stored: setattr(stored.W[0], "n", 10))
        self.refused(["solve", "in"], "in:/fclib_local/W:", "not square in blocks", "8 by 10")

    def test_a_problem_of_no_rigid_bodies_is_written_as_it_came_with_its_velocities(self):
        self.need_cxsparse()
        problem, _ = flexible_problems()[0]
        self.carom("solve", self.store(problem, BY_ROWS), *TO_THE_END, "-o", "out.fclib")
        self.assertEqual(self.load("out.fclib")[0], problem)
        v, u, r = self.solution("out.fclib", problem)
        self.assertLess(max(problem.error(v, r), math.dist(u, problem.u(v))), 1e-10)
        self.carom("solve", "in", "--compliance=0.5", *TO_THE_END, "-o", "out.fclib")
        local, u, r = self.load_local("out.fclib")
        self.assertLess(local.error(u, r), 1e-10)

    def test_a_compliant_set_is_written_as_its_global_problem_condensed_plus_the_compliance(self):
        for source, contacts in [(self.mixed(), CONTACTS), (self.mixed_3d(), CONTACTS_3D)]:
            self.carom("generate", source, "--precision=double", "-o", "rigid.fclib")
            rigid, _ = self.load("rigid.fclib")
            cells = ["compliance", 0, 0.1, 0, 0.2, 0.3]  # the first joins two fixed bodies
            lines = zip(contacts.split(), cells, strict=True)
            self.write(source + "/contacts.csv", "".join(f"{a},{b}\n" for a, b in lines))
            self.carom("solve", source, *TO_THE_END, "-o", "out.fclib")
            local, u, r = self.load_local("out.fclib")
            self.assertLess(local.error(u, r), 1e-6)
            self.assertLess(math.dist(self.answer("out.fclib")[1], r), 1e-6)
            # With the springs' give in w, the same impulses solve the rigid problem.
            for k, impulse in enumerate(r):
                rigid.w[k] += cells[2 + k // rigid.dimension] * impulse
            v = list(itertools.chain(*self.solved(source)[0][1:4]))
            self.assertLess(rigid.error(v, r), 1e-6)

    def test_real_boxes_have_their_known_energy_and_are_written_again(self):
        flags = "--precision=double", "--relative-tolerance=1e-8", "--sweeps=50000"
        for source in [self.real_file("Box_Stacks-i0122-82-5.hdf5"), "out.fclib"]:
            solved = self.json("solve", source, *flags, "-o", "out.fclib")
            self.assertEqual((solved["bodies"], solved["contacts"]), (76, 82))
            self.assertAlmostEqual(solved["energy_after"], 7.648549e-4, delta=5e-11)
        problem, _ = self.load("out.fclib")
        v, _, r = self.solution("out.fclib", problem)
        self.assertLess(problem.error(v, r), 1e-8)

    def test_real_spheres_with_skewed_tangents_are_solved_in_the_files_own_matrices(self):
        self.need_cxsparse()
        source = self.real_file("spheres-in-a-box-98-i10000-256-10.hdf5")
        flags = "--relative-tolerance=1e-8", "--sweeps=50000", "--threads=1"
        self.carom("solve", source, *flags, "-o", "out.fclib")
        problem, _ = self.load(source)
        v, _, r = self.solution("out.fclib", problem)
        self.assertLess(problem.error(v, r), 1e-8)

    def test_bounce_below_is_folded_in(self):
        self.carom("generate", self.mixed(), "-o", "plain.fclib")
        self.write("mixed/settings.csv", "bounce_below\n-1.2\n")
        self.assert_round_trip("mixed")
        self.carom("generate", "mixed", "-o", "below.fclib")
        self.assertNotEqual(*[self.load(name)[0].w for name in ("plain.fclib", "below.fclib")])

    def test_the_option_bounce_below_is_folded_in(self):
        self.carom("solve", self.mixed(), *TO_THE_END, "--bounce-below=-1.2", "-o", "out.fclib")
        problem, _ = self.load("out.fclib")
        v, _, r = self.solution("out.fclib", problem)
        self.assertLess(problem.error(v, r), 1e-6)

    def test_a_set_with_no_contacts_is_written(self):
        self.carom("solve", self.write("one.csv", "x,y,r,m,vx\n0,0,1,2,3\n"), "-o", "out.fclib")
        self.assertEqual(self.json("solve", "out.fclib")["energy_after"], 9)
        self.assertEqual(self.load("out.fclib")[0].f, [6, 0, 0])

    def test_the_name_chooses_the_format_and_the_bytes_repeat(self):
        names = ["a.fclib", "b.fclib.h5", "c.v2.FCLIB.hdf5", "d.h5", "fclib.hdf5"]
        for name in names:
            self.carom("generate", "hex:20", "-o", name)
        contents = [(self.folder / name).read_bytes() for name in names]
        self.assertEqual([b"fclib_global" in data for data in contents], [True] * 3 + [False] * 2)
        self.assertEqual(len(set(contents[:3])), 1)

    def test_only_a_problem_of_our_own_is_replaced(self):
        self.carom("solve", "hex:20", "-o", "ours.fclib")
        self.carom("solve", "ours.fclib", "-o", "ours.fclib")
        self.write("notes.fclib", "notes")
        (self.folder / self.store(chain())).rename(self.folder / "theirs.fclib")
        for name in ["notes.fclib", "theirs.fclib"]:
            before = (self.folder / name).read_bytes()
            self.refused(["solve", "theirs.fclib", "-o", name], name, "in the way")
            self.assertEqual((self.folder / name).read_bytes(), before)

    def test_what_cannot_be_written_leaves_nothing(self):
        axle = self.mixed(BODIES.replace("-1,2,5", "-1,0,5"))
        self.refused(["generate", axle, "-o", "out.fclib"], "body 3", "axle")
        hinged = self.mixed_3d(BODIES_3D.replace("0.2,0.2,0.2", "0.2,inf,0.2"))
        self.refused(["generate", hinged, "-o", "out.fclib"], "body 3", "some axes only")
        self.refused(["generate", "pyramid:20", "-o", "out.fclib"], "soft step")
        full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))}
        done = self.carom("generate", "hex:900", "-o", "out.fclib", status=2, **full)
        self.assertIn("cannot write out.fclib: File too large", done.stderr)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"mixed", "mixed_3d"})

    def test_an_unsound_problem_is_refused_with_the_reason(self):
        self.refused(["solve", self.store(tower(True)), "--dimensions=2"], "problem is 3D")
        self.need_cxsparse()
        for problem, words in unsound_problems():
            self.refused(["solve", self.store(problem)], "in:", *words)

    def test_other_kinds_of_problem_are_refused_by_name(self):
        def add_joint(stored):
            stored.G, stored.b = sparse({(0, 0): 1}, 12, 1, TRIPLETS), array(c_double, [0])

        def add_local_joint(stored):
            stored.V, stored.R = (sparse({(0, 0): 1}, rows, 1, TRIPLETS) for rows in (8, 1))
            stored.s = array(c_double, [0])

        self.refused(["solve", self.store(chain(), change=add_joint)], "/G", "equality constraints")
        self.store_local(lopsided(2), change=add_local_joint)
        self.refused(["solve", "in"], "/V", "equality constraints")
        unit = {(k, k): 1 for k in range(3)}
        self.store(Problem(unit, unit, [0] * 3, [0] * 3, [0.5], 3))
        self.move(("fclib_global", "fclib_global_rolling"))
        self.refused(["solve", "in"], "rolling friction")

    def test_a_fault_of_form_is_refused_at_its_place(self):
        for form, change, words in [
            (TRIPLETS, lambda s: setattr(s.H[0], "m", 15), ["sizes disagree", "15 by 8"]),
            (TRIPLETS, lambda s: setattr(s.H[0], "m", 2**31 - 1), ["/H:", "limits"]),
            (BY_COLUMNS, lambda s: s.M[0].p.__setitem__(12, 10**8), ["/M:", "of 12 by 12"]),
            (BY_ROWS, lambda s: s.H[0].p.__setitem__(2, 1), ["/H/p:", "pointer 2 is 1"]),
            (BY_COLUMNS, lambda s: s.M[0].p.__setitem__(12, 99), ["/M/i:", "needs 99"]),
        ]:
            self.refused(["solve", self.store(chain(), form, change)], *words)
        self.store(chain())
        self.move(("fclib_global/vectors/w", "w"))
        self.refused(["solve", "in"], "/vectors: it has no w")
        self.move(("fclib_global/vectors/mu", "fclib_global/vectors/w"))
        self.refused(["solve", "in"], "/vectors/w:", "4 values, and needs 8")
        self.refused(
            ["solve", self.write("cut", (self.folder / "in").read_bytes()[:-99])], "damaged"
        )

    def test_real_files(self):
        for name in ["Capsules-i125-1213", "LMGC_100_PR_PerioBox-i00361-60-03000"]:
            source = self.real_file(name + ".hdf5")
            self.carom("solve", source, "--relative-tolerance=1e-4", "-o", "out.fclib")
            stored = self.library().fclib_read_local(source.encode())[0].W[0]
            wanted = {place: value for place, value in entries(stored).items() if value}
            self.assertEqual(self.load_local("out.fclib")[0].w, wanted)
        flow = self.real_file("gfc2d_granularflowonwall_00069_00350.dat")
        self.carom("solve", flow, *TO_THE_END, "-o", "out.fclib")
        problem, _ = self.load("out.fclib")
        v, _, r = self.solution("out.fclib", problem)
        self.assertLess(problem.error(v, r), 1e-10)
        energy = sum(mass * v[row] ** 2 for (row, _), mass in problem.m.items()) / 2
        self.assertAlmostEqual(energy, 0.02165149, delta=1e-8)
