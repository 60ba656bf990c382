"""Draws the report: main.py shown|all|paper

It reads a summary of results from each line of its input, up to an empty one. It writes no file,
and prints lines of JSON for python.c: {"done", "total"} from when it has loaded, and last {"page",
"files", "changes"} or {"error"}. The page and the files are in base 64. With `all` the files are
every plot as SVG, including those left off the page, and `paper` adds PDF and the tables.
"""

import base64
import json
import logging
import os
import signal
import sys
import warnings

from typed import BadInput, printable


def send(**message: object) -> None:
    print(json.dumps(message), flush=True)


def draw(scope: str) -> None:
    import exhibits
    import history
    import page
    import reading

    send(done=0, total=1)
    summaries = [json.loads(line) for line in iter(sys.stdin.buffer.readline, b"\n")]
    past = history.history_of(reading.read_files(summaries))
    kept = exhibits.Exhibits(scope, lambda done, total: send(done=done, total=total))
    html = page.compose(reading.machines_of(past.current), past, kept)
    send(
        page=base64.b64encode(html.encode()).decode(),
        files={name: base64.b64encode(data).decode() for name, data in kept.files.items()},
        changes=[finding.as_json(past.commits) for finding in history.findings_in(past.lines)],
    )


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # matplotlib frets about its cache folder, and about glyphs that the browser will supply.
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore", UserWarning)
    os.environ.pop("MPLBACKEND", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        draw(sys.argv[1])
    except BadInput as error:
        send(error=printable(str(error)))
    except MemoryError:
        send(error="out of memory for the report")
