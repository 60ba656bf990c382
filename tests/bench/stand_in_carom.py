"""Speaks as `carom serve` of the first release does. Its first argument says how, as JSON."""

import json
import os
import sys
import time

how, command = json.loads(sys.argv[1]), sys.argv[2]
if command != "serve":
    print("Usage: carom COMMAND\n  serve")
    sys.exit()

kernels = [kernel for kernel in ("scalar", "autovec") if kernel != how.get("drops")]
cases = {f"pile/200/sweep/{kernel}/colour/threads:1": {"threads": 1} for kernel in kernels}
context = {"compiler": how.get("compiler", "cc")}
print(json.dumps({"protocol": 1, "context": context, "checksum": "1", "cases": cases}), flush=True)
with open("noisy" if how.get("noisy") else os.devnull, "a") as processes:
    processes.write(".")
    luck = (0.5, 2)[processes.tell() % 2] if how.get("noisy") else 1

for line in sys.stdin:
    request = json.loads(line)
    altered = "scalar" in request.get("time", request.get("check"))
    fault = how.get("fault") if altered else None
    if fault == "mumbles":
        answer = {}
    elif fault == "crash in check":
        sys.exit("out of luck")
    elif "check" in request:
        answer = {"failed": "cone"} if fault == "wrong" else {"checksum": str(fault == "bits")}
    elif fault == "crash":
        sys.exit("out of luck")
    else:
        time.sleep(600 if fault == "hang" else 0)
        answer = {"ns": 1000 * luck * (how.get("factor", 1) if altered else 1)}
    print(json.dumps(answer), flush=True)
