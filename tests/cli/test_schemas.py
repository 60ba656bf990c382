"""schema/ against real output: every key that is written is described, and the reverse."""

import json
import shutil

import jsonschema
from bench.test_plugins import library
from command_case import QUICK, ROOT, CommandCase, need

ONE = ("--kernel", "scalar", "--schedule", "colour", "--threads", "1")
AT_REST = ("hex:60,state=rest", "--relative-tolerance", "1e-3")
FOREIGN = ("compare.old.context", "compare.new.context")  # of any Google Benchmark program
OF_RANKS = (  # which only mpiexec shows
    "ranks weak oversubscribed bytes_sent messages collectives solver_bytes scaling scaling_low "
    "scaling_high efficiency over_threads over_threads_low over_threads_high"
)


def resolved(node, file):
    """The same schema, with the file's name in every reference."""
    if isinstance(node, list):
        return [resolved(item, file) for item in node]
    if not isinstance(node, dict):
        return node
    own = {"$ref": file + node["$ref"]} if node.get("$ref", "").startswith("#") else {}
    return {key: resolved(value, file) for key, value in node.items()} | own


SCHEMAS = {
    path.name: resolved(json.loads(path.read_text()), path.name)
    for path in ROOT.glob("schema/*.json")
}
RESOLVER = jsonschema.RefResolver("", {}, store=SCHEMAS)


def parts_of(schema):
    """It, and all the schemas that it brings to bear on the same value."""
    others = [part for word in ("allOf", "anyOf", "oneOf") for part in schema.get(word, [])]
    if "$ref" in schema:
        file, name = schema["$ref"].split("#/$defs/")
        others.append(SCHEMAS[file]["$defs"][name])
    return [schema, *(part for other in others for part in parts_of(other))]


def declared():
    """Each key of each object, as (where, key, its schema)."""
    for file, schema in SCHEMAS.items():
        for name, part in [("", schema), *schema.get("$defs", {}).items()]:
            keys = part.get("properties", {}) | part.get("patternProperties", {})
            for key, own in keys.items():
                yield f"{file.split('.')[0]}/{name}", key, own


def schemas_of_key(parts, key):
    named = [part["properties"][key] for part in parts if key in part.get("properties", {})]
    patterns = [item for part in parts for item in part.get("patternProperties", {}).items()]
    matched = [own for pattern, own in patterns if key.startswith(pattern.removeprefix("^"))]
    rest = [part["additionalProperties"] for part in parts if "additionalProperties" in part]
    return named or matched or rest


class Schemas(CommandCase):
    def walk(self, value, schemas, path):
        """The schemas leave room for later keys, so this is what refuses an unknown one."""
        parts = [part for schema in schemas for part in parts_of(schema)]
        if isinstance(value, list):
            for item in value:
                self.walk(item, [part["items"] for part in parts if "items" in part], path)
        elif isinstance(value, dict) and path not in FOREIGN:
            for key, member in value.items():
                own = schemas_of_key(parts, key)
                if not own:
                    self.unknown.add(f"{path}.{key}")
                self.seen.update(map(id, own))
                self.walk(member, own, f"{path}.{key}")

    def hold(self, name, value):
        schema = SCHEMAS[f"{name}.schema.json"]
        jsonschema.Draft202012Validator(schema, resolver=RESOLVER).validate(value)
        self.walk(value, [schema], name)
        return value

    def check(self, command, *arguments, schema=None, **options):
        return self.hold(schema or command, self.json(command, *arguments, **options))

    def file(self, name):
        return json.loads((self.folder / name).read_text())

    def plugins(self, *names):
        for name in names:
            shutil.copy(library(), self.folder / f"{name}.so")
        return [f"--plugin={name}.so" for name in names]

    def solve_sets(self):
        self.check("generate", "pile:50", "-o", "pile")
        self.check("solve", "absent", schema="error", status=2)
        for name in ("pile", "pairs:50", "heap:50", "spheres:50"):
            self.check("solve", name)
        self.write("wedge/bodies.csv", "mass,inertia,vx\n1,0.5,1\ninf,inf,1\ninf,inf,0\n")
        self.write("wedge/contacts.csv", "a,b,nx,ny,ra,rb\n0,1,1,0,1,0\n0,2,-1,0,1,0\n")
        self.check("solve", "wedge", "--tolerance", "1e-6", status=1)
        self.check("solve", "hex:60,state=rest", "--dt", "1/60")
        self.check("solve", "hex:60,local=1")
        self.check("simulate", "pile:50", "--steps", "2")
        self.check("collide", "vx=3,vy=-2", "wall", "--angles")
        self.check("collide", "vx=3,vz=-2", "plane")

    def verify_sets(self):
        plugins = [*self.plugins("good", "stepper", "nan"), "--plugin=absent.so"]
        self.check("verify", "pile:50", "pairs:50", "heap:50", "hex:0", *ONE, *plugins, status=1)
        self.check("verify", *AT_REST, *ONE, "--sweeps", "2", status=1)
        jammed = ["boxes:300,varied=1", "--friction", "100"]
        self.check("verify", *jammed, *ONE, "--threads", "2", env={"OMP_THREAD_LIMIT": "1"})

    def time_sets(self):
        def bench(*arguments, status=0):
            self.check("bench", *ONE, *QUICK, *arguments, schema="results", status=status)

        self.check("bench", "pile:50", "--list", schema="cases")
        self.check("run", "pile:50", *ONE, *QUICK, "--no-report", schema="results")
        sets = ["pile:99", "pairs:50", "bricks:50", "spheres:50"]
        bench(*sets, "--picture", "--threads", "2", "--summary", "summary.json")
        self.hold("results", self.file("summary.json"))
        own = ["--no-limits", "--filter", "/(plugin|plain|scalar)/"]
        bench("pyramid:50", "--steps", "2", "--no-limits", *self.plugins("stepper"))
        lists = ["--method", "gauss-seidel,momentum", "--precision", "single,double"]
        bench(*AT_REST, *lists, *own, "--convergence", *self.plugins("good", "nan"), status=1)
        bench(*AT_REST, *own, "--sweeps", "2")
        bad = self.write("bad.csv", "x,y,radius\n0,0,-1\n")
        bench("hex:60,local=1", bad, *own, "--tolerance", "1", "--time-limit", "9", status=1)
        bench("hex:500", *own, "--schedule", "tiled", "--tile", "64")
        counted = ["--filter", "sweep/scalar", "--threads", "2", "--instructions", "--no-limits"]
        bench("pile:50", *counted, "-o", "counted.json")
        self.hold("results", self.file("counted.json"))

    def tune_sets(self):
        tune = ["tune", *ONE, "--budget", "0"]
        self.check(*tune, "pile:50", *self.plugins("good", "nan"), status=1)
        self.check(*tune, *AT_REST)
        self.check(*tune, *AT_REST, "--sweeps", "2", status=1)

    def compare_and_report(self):
        self.check("compare", "counted.json", "counted.json", "--instructions", "-o", "gate.json")
        self.hold("compare", self.file("gate.json"))
        self.check("report", "counted.json", "--summary", "medians.json")
        self.hold("results", self.file("medians.json"))
        for k, time in enumerate([1, 1, 1, 2, 2, 2]):
            context = {"commit": f"abcdef{k}", "commit_number": k + 1}
            row = {"name": "case", "real_time": time, "time_unit": "ns"}
            self.write(f"past/{k}.json", json.dumps({"context": context, "benchmarks": [row]}))
        self.check("report", "past", "-o", "page.html")

    def test_the_output_has_the_keys_of_the_schemas_and_no_others(self):
        need(shutil.which("valgrind"), "valgrind")
        self.seen, self.unknown = set(), set()
        info = self.check("info")
        self.solve_sets()
        self.verify_sets()
        self.time_sets()
        self.tune_sets()
        self.compare_and_report()
        self.assertEqual(self.unknown, set())

        # What this machine or this build cannot show.
        excused = {("common/context", key) for key in ("commit_date", "commit_number")}
        excused |= {("verify/result", "partition")} | {
            ("results/row", key) for key in OF_RANKS.split()
        }
        if not info["hardware_counters"]:
            excused |= {("results/row", key) for key in ("cycles", "cache_misses", "page_faults")}
        absent = {"common/peer_build": not info["peers"], "common/cache": not info["caches"]}
        if not {"box2d3", "chipmunk"} & set(info["peers"]):
            absent["results/peer_margin"] = True
            excused |= {("common/closeness", "residual_approach")}
            excused |= {("results/row", key) for key in ("touching_pairs", "^equal_quality_")}
        unseen = {(where, key) for where, key, own in declared() if id(own) not in self.seen}
        self.assertEqual({item for item in unseen - excused if not absent.get(item[0])}, set())

    def test_the_schemas_are_valid_and_describe_every_key(self):
        for schema in SCHEMAS.values():
            jsonschema.Draft202012Validator.check_schema(schema)
        for where, key, own in declared():
            self.assertTrue(any("description" in part for part in parts_of(own)), (where, key))
