"""The third axis in tables, LAMMPS's files and XYZ. LAMMPS wrote files/tilted.* itself."""

import gzip
import math

from command_case import ROOT, CommandCase, read_csv

FILES = ROOT / "tests/data/files"
DATA = (FILES / "tilted.data").read_text()
DUMP = (FILES / "tilted.dump").read_text()
LOG = read_csv(FILES / "tilted.csv")
BALL = "id,vx,vy,vz,mass,inertia\nball,4.2,5.6,-9,1,0.4\nfloor,0,0,0,inf,inf\n"
ON_FLOOR = "a,b,nx,ny,nz,ra,rb,friction\nball,floor,0,0,1,1,0,1\n"
TENSOR = ["xx", "yy", "zz", "xy", "xz", "yz"]


def dump(columns, *rows, bounds="pp pp pp\n0 10\n0 4\n0 8"):
    head = f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(rows)}\nITEM: BOX BOUNDS {bounds}"
    return "\n".join([head, f"ITEM: ATOMS {columns}", *rows, ""])


class Files(CommandCase):
    def solve(self, content, *flags):
        return self.json("solve", self.write("file", content), *flags)

    def tables(self, source, *flags):
        self.carom("generate", source, *flags, "--precision=double", "-o", "out")
        return {path.stem: read_csv(path) for path in (self.folder / "out").iterdir()}

    def body(self, content, *flags):
        return self.tables(self.write("file", content), *flags)["bodies"][0]

    def write_set(self, bodies=BALL, contacts=ON_FLOOR):
        self.write("set/bodies.csv", bodies)
        self.write("set/contacts.csv", contacts)
        return "set"

    def assert_row(self, row, **wanted):
        for name, value in wanted.items():
            self.assertAlmostEqual(float(row[name]), value, 6, name)


class Tables(Files):
    def test_a_sliding_ball_rolls_at_five_sevenths_and_its_solution_is_a_warm_start(self):
        self.carom("solve", self.write_set(), "--precision=double", "-o", "solved")
        tables = self.tables("solved")
        self.assert_row(tables["bodies"][0], vx=3, vy=4, vz=0, omega_x=-4, omega_y=3, omega_z=0)
        self.assert_row(tables["contacts"][0], jn=9, jt_x=-1.2, jt_y=-1.6, jt_z=0)

    def test_spheres_touch_a_plane_and_have_a_spheres_masses(self):
        table = "x,y,z,radius,nx,ny,nz,density\n0,0,1.9,2,,,,3\n5,5,0,,0,0,4,\n0,0,9,1,,,,3\n"
        tables = self.tables(self.write("file", table))
        mass = 3 * 4 / 3 * math.pi * 8
        self.assert_row(tables["bodies"][0], inv_mass=1 / mass, inv_inertia=1 / (1.6 * mass))
        self.assert_row(tables["bodies"][1], nz=1, inv_mass=0, inv_inertia=0)
        (contact,) = tables["contacts"]
        self.assertEqual({contact["a"], contact["b"]}, {"0", "1"})

    def test_a_tensor_is_inverted_and_inf_locks_an_axis(self):
        for entries, inverse in [
            ("2,2,4,1,0,0", [2 / 3, 2 / 3, 0.25, -1 / 3, 0, 0]),
            ("inf,2,2,0,0,1", [0, 2 / 3, 2 / 3, 0, 0, -1 / 3]),
        ]:
            body = self.body(f"x,y,z,r,vz,Ixx,Iyy,Izz,Iyx,Ixz,Iyz\n0,0,0,1,1,{entries}\n")
            self.assert_row(body, **{f"inv_inertia_{TENSOR[k]}": inverse[k] for k in range(6)})

    def test_a_box_has_its_own_inertia_in_world_axes(self):
        bodies = "id,vz,length,width,height,qw,qx,qy,qz\nball,1,1,2,3,1,0,0,1\nfloor,0,1,1,1,,,,\n"
        body = self.tables(self.write_set(bodies))["bodies"][0]
        self.assert_row(body, inv_mass=1 / 6, inv_inertia_xx=0.2, inv_inertia_yy=2 / 13)
        self.assert_row(body, inv_inertia_zz=0.4, inv_inertia_xy=0)

    def test_units_convert_the_columns_of_the_third_axis(self):
        bodies = (
            "id,x (m),y (m),z (mm),vz [cm/s],omega_x (rpm),omega_y_deg_s,kick_z (mm/s),mass (kg),"
            "Ixx (g m^2),Iyy (kg cm^2),Izz (kg m^2)\n"
            "ball,0,0,500,-300,60,180,-20,1,250,5000,2\nfloor,0,0,0,0,0,0,0,inf,inf,inf,inf\n"
        )
        contacts = (
            "a,b,nx,ny,nz,rax (m),ray (m),raz (mm),rbx (m),rby (m),rbz (cm),jt_x (g m/s),"
            "surface_vy (mm/s)\nball,floor,0,0,1,0,0,-500,0,0,10,30,40\n"
        )
        tables = self.tables(self.write_set(bodies, contacts))
        body = tables["bodies"][0]
        self.assert_row(body, z=0.5, vz=-3, omega_x=2 * math.pi, omega_y=math.pi, kick_z=-0.02)
        self.assert_row(body, inv_inertia_xx=4, inv_inertia_yy=2, inv_inertia_zz=0.5)
        self.assert_row(tables["contacts"][0], raz=-0.5, rbz=0.1, jt_x=0.03, surface_vy=0.04)
        dense = "x (m),y (m),z (m),r (m),vz (m/s),density (kg/dm^3)\n0,0,0,0.1,1,0.003\n"
        self.assert_row(self.body(dense), inv_mass=250 / math.pi)

    def test_a_flat_set_is_2d_whatever_its_headings_unless_it_is_said_to_be_3d(self):
        plain = self.write_set(
            "vx,vy,omega,inv_mass,inv_inertia\n1,-1,2,1,2\n0,0,0,0,0\n",
            "a,b,nx,ny,ra,rb,mu\n0,1,0,1,1,0,0.5\n",
        )
        wanted = self.json("solve", plain)
        self.write_set(
            "z,vx,vy,vz,omega_x,omega_y,omega_z,inv_mass,inv_inertia\n"
            "7,1,-1,0,0,0,2,1,2\n7,0,0,0,0,0,0,0,0\n",
            "a,b,nx,ny,nz,ra,rb,mu\n0,1,0,1,0.0,1,0,0.5\n",
        )
        self.assertEqual(self.json("solve", "set"), wanted)
        self.assertIn("vz", self.tables("set", "--dimensions=3")["bodies"][0])
        self.assertIn("vz", self.tables("out")["bodies"][0])
        self.refused(["solve", "out", "--dimensions=2"], "settings.csv:2: dimensions is 3")
        self.write("out/settings.csv", "dimensions\n4\n")
        self.refused(["solve", "out"], "settings.csv:2: dimensions is 4", "2 or 3")

    def test_a_2d_tables_own_columns_may_have_names_of_3d(self):
        rods = "x,y,z,radius,length,mass,nx,ny,nz,inertia_zz,height\n0,0,0,0,2,1,1,0,0,3,4\n"
        self.assert_row(self.body(rods), omega=0, inv_inertia=3, nx=1, inertia_zz=3, height=4)
        locked = "x,y,z,radius,inertia_xx,inertia_yy,inertia_zz\n0,0,0,1,inf,inf,2\n"
        self.assert_row(self.body(locked), inv_inertia_xx=0, inv_inertia_zz=0.5)

    def test_a_mix_of_2d_and_3d_columns_is_refused_with_its_row_and_cause(self):
        def with_column(table, name):
            header, *rows = table.splitlines()
            return "".join([f"{header},{name}\n", *(f"{row},0.5\n" for row in rows)])

        cause = "vz is not 0 at set/bodies.csv:2"
        for name, instead in [("omega", "omega_x"), ("kick_omega", "kick_omega_z")]:
            self.write_set(with_column(BALL, name))
            self.refused(["solve", "set"], f"bodies.csv:2: {name} is 0.5", cause, instead)
        for name, instead in [("jt", "jt_x"), ("surface_speed", "surface_vx")]:
            self.write_set(BALL, with_column(ON_FLOOR, name))
            self.refused(["solve", "set"], f"contacts.csv:2: {name} is 0.5", cause, instead)
        self.write_set(BALL.replace("vz", "omega"))
        self.refused(["solve", "set"], "bodies.csv:2: omega", "nz is not 0 at set/contacts.csv:2")
        self.write_set(BALL, ON_FLOOR.replace("nz", "e"))
        self.refused(["solve", "set"], "no column nz", cause)

    def test_a_bad_tensor_is_refused_with_its_row_and_cause(self):
        for name, entries, words in [
            ("inertia", "1,1,1,2,0,0", "not positive semi-definite: it has the eigenvalue -1"),
            ("inertia", "1,1,-3,0,0,0", "not positive semi-definite: it has the eigenvalue -3"),
            ("inertia", "1,1,1,1,0,0", "no inverse"),
            ("inertia", "inf,1,1,1,0,0", "beside an infinite inertia"),
            ("inv_inertia", "1,1,1,2,0,0", "positive semi-definite"),
            ("inv_inertia", "1,1,1,0,nan,0", "inv_inertia_xz is nan"),
        ]:
            header = ",".join(f"{name}_{axes}" for axes in TENSOR)
            self.write_set(f"id,mass,{header}\nfloor,1,1,1,1,0,0,0\nball,1,{entries}\n")
            self.refused(["solve", "set"], "bodies.csv:3:", words)
        self.write_set("id,mass,ixx,iyy\nball,1,1,1\nfloor,1,1,1\n")
        self.refused(["solve", "set"], "no inertia_zz")

    def test_the_options_of_a_box_have_a_third_axis(self):
        table = "x,y,z,radius\n5,2,0.5,0.6\n6,2,7.5,0.6\n"
        self.assertEqual(self.solve(table, "--box=10,4,8")["contacts"], 0)
        self.assertEqual(self.solve(table, "--box=10,4,8,0,1,0")["contacts"], 1)
        self.assertEqual(self.solve(table, "--box=10,4,8,0,1,0", "--periodic=xy")["contacts"], 0)
        self.refused(["solve", "file", "--box=10,4,8,0,0"], "it is 3D")
        self.refused(["solve", "file", "--periodic=z"], "no box")
        self.write("file", "x,y,radius\n0,0,1\n")
        self.refused(["solve", "file", "--box=9,9", "--periodic=xyz"], "it is 2D")


class Atoms(Files):
    def assert_as_logged(self, solved, logged):
        self.assertEqual((solved["bodies"], solved["contacts"]), (24, int(logged["contacts"])))
        self.assertAlmostEqual(solved["energy_before"] / float(logged["energy"]), 1, 6)

    def test_a_triclinic_box_has_the_contacts_and_energy_that_lammps_found(self):
        self.assert_as_logged(self.solve(DUMP, "--frame=0"), LOG[0])
        for content in [DUMP, DATA, gzip.compress(DATA.encode()), DATA.replace(" # sphere", "")]:
            self.assert_as_logged(self.solve(content), LOG[1])
        self.assert_as_logged(self.json("solve", "/dev/stdin", input=DUMP), LOG[1])
        for source in ["tilted.dump", "tilted.data"]:
            (box,) = self.tables(FILES / source)["box"]
            self.assert_row(box, x=-1, y=2, z=1, lx=4, ly=3.5, lz=3, xy=-1.5, xz=0.75, yz=-1)

    def test_the_same_atoms_in_extended_xyz_have_them_too(self):
        names = "x y z vx vy vz omega_x omega_y omega_z radius inv_mass"
        bodies = self.tables(FILES / "tilted.data")["bodies"]
        rows = "".join(f"A {' '.join(map(body.get, names.split()))}\n" for body in bodies)
        text = (
            '24\nLattice="4 0 0 -1.5 3.5 0 0.75 -1 3" Origin="-1 2 1" pbc="T T T" Properties='
            f"species:S:1:pos:R:3:velo:R:3:omega:R:3:radius:R:1:inv_mass:R:1\n{rows}"
        )
        self.assert_as_logged(self.solve(text), LOG[1])
        self.assertLess(self.solve(text.replace("T T T", "T T F"))["contacts"], 31)

    def test_momenta_are_divided_by_the_mass_along_z_too(self):
        text = "1\nProperties=pos:R:3:momenta:R:3:masses:R:1:radius:R:1\n0 0 0 2 4 6 2 1\n"
        self.assert_row(self.body(text), vx=1, vy=2, vz=3, inv_inertia=1.25)

    def test_contacts_cross_z_only_if_it_is_periodic(self):
        across = dump("x y z radius", "5 2 0.5 0.6", "5 2 7.5 0.6")
        self.assertEqual(self.solve(across)["contacts"], 1)
        self.assertEqual(self.solve(across.replace("pp\n", "fm\n"))["contacts"], 0)

    def test_one_late_atom_or_one_velocity_makes_a_file_3d(self):
        rows = [f"{k} 0 0 0.1" for k in range(9000)]
        text = dump("x y z radius", *rows, "0 2 1 0.1", bounds="ff ff ff\n0 9000\n0 4\n0 8")
        self.carom("generate", "/dev/stdin", "--frame=0", "-o", "piped", input=text)
        bodies = read_csv(self.folder / "piped/bodies.csv")
        self.assertEqual((len(bodies), bodies[-1]["z"]), (9001, "1"))
        data = (
            "Title\n\n1 atoms\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\n"
            "Atoms # sphere\n\n1 1 1 1 2 2 0\n\nVelocities\n\n1 1 2 {} 0 0 3\n"
        )
        self.assert_row(self.body(data.format(5)), vz=5, omega_z=3)
        self.assert_row(self.body(data.format(0)), omega=3)

    def test_a_3d_dump_with_no_z_is_refused(self):
        self.write("file", dump("x y vz radius", "1 1 2 1"))
        self.refused(["solve", "file"], "no column z", "vz is not 0 at file:10")
