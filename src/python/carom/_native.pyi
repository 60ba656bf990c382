from ._columns import Table
from ._outcome import Outcome

VERSION: str
USUAL_CAP: int
BODY_COLUMNS: tuple[str, ...]
CONTACT_COLUMNS: tuple[str, ...]
KERNELS: tuple[str, ...]
SCHEDULES: tuple[str, ...]

def create() -> object: ...
def explain(solver: object, /) -> str: ...
def set(solver: object, name: str, value: object, /) -> None: ...

# A plan or a capture gives None.
def run(
    solver: object, name: str, tables: tuple[Table, ...], dt: float = 0, folder: bytes = b"", /
) -> Outcome: ...
