"""JSON whose every value is checked as it is taken, so that a fault is named with its place."""

import json
from dataclasses import dataclass
from pathlib import Path

MOST_BYTES = 256 << 20
# Within these, the products and ratios that the plots take stay finite and above 0.
SMALLEST, LARGEST = 1e-60, 1e60


class BadInput(Exception):
    pass


def printable(text: str) -> str:
    """XML can hold neither control codes nor the halves of a surrogate pair."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)


@dataclass(slots=True)
class Node:
    """A member that is absent or null is false, and has no items."""

    value: object
    file: str
    place: str = ""

    def __bool__(self) -> bool:
        return self.value is not None

    def fault(self, problem: str) -> BadInput:
        return BadInput(f"{self.file}: {self.place.lstrip('.')} {problem}")

    def must_be(self, kind: str) -> BadInput:
        found = json.dumps(self.value)[:40] if self else "missing"
        return self.fault(f"is {found}; it must be {kind}")

    def __getitem__(self, key: str) -> "Node":
        if self and not isinstance(self.value, dict):
            raise self.must_be("an object")
        member = self.value.get(key) if isinstance(self.value, dict) else None
        return Node(member, self.file, f"{self.place}.{key}")

    def items(self) -> list["Node"]:
        if not self:
            return []
        if not isinstance(self.value, list):
            raise self.must_be("a list")
        return [Node(item, self.file, f"{self.place}[{k}]") for k, item in enumerate(self.value)]

    def text(self, default: str | None = None) -> str:
        if isinstance(self.value, str):
            return printable(self.value)
        if self or default is None:
            raise self.must_be("text")
        return default

    def number(self, default: float | None = None) -> float:
        value = self.value
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < LARGEST:
            return float(value)
        if self or default is None:
            raise self.must_be("a finite number")
        return default

    def positive(self) -> float:
        if self.number() < SMALLEST:
            raise self.must_be("above 0")
        return self.number()

    def whole(self, default: int | None = None) -> int:
        value = self.number(default)
        if value < 0 or value != int(value):
            raise self.must_be("a whole number")
        return int(value)


def load(path: str) -> Node:
    try:
        with Path(path).open("rb") as stream:
            content = b""
            while len(content) <= MOST_BYTES and (part := stream.read(16 << 20)):
                content += part
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    if len(content) > MOST_BYTES:
        raise BadInput(f"{path}: the limit for a file of results is {MOST_BYTES >> 20} MiB")
    try:
        # Google Benchmark writes names in the system's encoding. Their odd bytes stay distinct.
        text = content.decode(json.detect_encoding(content), errors="surrogateescape")
        return Node(json.loads(text), path)
    except json.JSONDecodeError as error:
        if text.lstrip().startswith("{"):
            problem = f"{error.lineno}:{error.colno}: the JSON is damaged or cut short: {error.msg}"
        else:
            problem = " this is not JSON; give a file that `carom run` or `carom bench -o` wrote"
        raise BadInput(f"{path}:{problem}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: the text is damaged or cut short: {error.reason}") from error
    except (RecursionError, ValueError) as error:
        raise BadInput(f"{path}: the JSON is nested too deeply, or a number is too long") from error
