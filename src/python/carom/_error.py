"""The one exception."""

import importlib
from enum import IntEnum
from typing import Any

from ._outcome import Outcome


class Status(IntEnum):
    """carom.h's carom_status."""

    BAD_ARGUMENT = 1
    BAD_VALUE = 2
    STALE_PLAN = 3
    OVERFLOW = 4
    NO_MEMORY = 5
    UNAVAILABLE = 6
    BAD_FILE = 7
    OUT_OF_ORDER = 8
    CALLBACK_FAILED = 9
    BAD_HANDLE = 10


class Error(Exception):
    """A call was refused. The message is the place, and then the cause.

    Only `solve_pairs` writes anything when it fails, and then `outcome` counts the bad rows.
    """

    def __init__(
        self,
        message: str,
        status: Status = Status.BAD_ARGUMENT,
        table: str = "",
        column: str = "",
        row: int | None = None,
        cause: str = "",
        outcome: Outcome | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.table, self.column, self.row = Status(status), table, column, row
        self.cause = cause or message
        self.outcome = outcome


def refusal(table: str, column: str, fault: str) -> Error:
    """Worded as the library words its own."""
    cause = f"{column} {fault}"
    return Error(f"{table}: {cause}" if table else cause, table=table, column=column, cause=cause)


def row_refusal(
    table: str, row: int, column: str, cause: str, status: Status = Status.BAD_VALUE
) -> Error:
    return Error(f"{table} row {row}: {cause}", status, table, column, row, cause)


def optional(module: str, purpose: str) -> Any:
    """Imports what the package does not depend on."""
    try:
        return importlib.import_module(module)
    except ImportError as fault:
        package = module.partition(".")[0]
        message = f"{purpose} needs {package}, which did not load; try: pip install {package}"
        raise Error(message, Status.UNAVAILABLE) from fault
