"""Draws the report: main.py shown|all|paper|summary RESULTS...

It writes no file, and prints lines of JSON for python.c: {"done", "total"} from when it has loaded,
and last {"page", "files", "changes"} or {"error"}. The files are in base 64, by name. With `all`
they are every plot as SVG, including those left off the page, and `paper` adds PDF and
the tables. With `summary` it draws nothing, and ends with {"summary"}.
"""

import base64
import json
import logging
import os
import signal
import sys
import warnings


def send(**message: object) -> None:
    print(json.dumps(message), flush=True)


def draw(scope: str, paths: list[str]) -> None:
    import exhibits
    import history
    import page
    import plot_history
    import reading

    send(done=0, total=1)
    results = reading.read_files(paths)
    past = history.history_of(results)
    machines = reading.machines_of(past.current)
    kept, every_plot = exhibits.Exhibits(scope == "paper"), scope != "shown"
    html = page.compose(machines, past, every_plot, kept, lambda k, n: send(done=k, total=n))
    files = {name: base64.b64encode(data).decode() for name, data in kept.files.items()}
    send(page=html, files=files if every_plot else {}, changes=plot_history.as_json(past))


def main(scope: str, paths: list[str]) -> None:
    import document
    import summary

    try:
        if scope == "summary":
            send(summary=summary.of_file(paths[0]))
        else:
            draw(scope, paths)
    except document.BadInput as error:
        send(error=document.printable(str(error)))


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
        main(sys.argv[1], sys.argv[2:])
    except MemoryError:
        send(error="out of memory for the report")
