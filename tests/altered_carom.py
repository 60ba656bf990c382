"""Runs carom, but alters what `serve` says. Its first argument is how, as JSON."""

import json
import os
import random
import subprocess
import sys
import time

how, carom, arguments = json.loads(sys.argv[1]), sys.argv[2], sys.argv[3:]
if arguments[0] != "serve":
    os.execv(carom, [carom, *arguments])

server = subprocess.Popen([carom, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
line = server.stdout.readline()
if not line:
    sys.exit(server.wait())
greeting = json.loads(line)
greeting["context"].update(how.get("context", {}))
if "drops" in how:
    greeting["cases"] = {k: v for k, v in greeting["cases"].items() if how["drops"] not in k}
print(json.dumps(greeting), flush=True)
luck = 1 + how.get("noise", 0) * random.random()

for line in sys.stdin:
    request = json.loads(line)
    name = request.get("time") or request["check"]
    fault = how.get("fault") if how.get("kernel", "scalar") in name else None
    if "check" in request:
        server.stdin.write(line.encode())
        server.stdin.flush()
        answer = json.loads(server.stdout.readline())
        answer = {"bits": {"checksum": "0"}, "wrong": {"failed": "cone"}}.get(fault, answer)
    else:
        if fault == "crash":
            sys.exit("out of luck")
        if fault == "hang":
            time.sleep(30)
        answer = {"ns": 1000 * luck * (how.get("factor", 1) if "scalar" in name else 1)}
    print(json.dumps(answer), flush=True)
