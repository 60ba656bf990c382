"""Ends well only in a Python that can draw the report. Any Python 3 must be able to parse it."""

# mypy: disable-error-code="import"
import os
import sys

if __name__ == "__main__":
    os.environ.pop("MPLBACKEND", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import matplotlib

    found = [tuple(sys.version_info), tuple(matplotlib.__version_info__)]
    sys.exit(0 if found[0] >= (3, 10) and found[1] >= (3, 6) else 1)
