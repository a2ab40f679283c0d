"""The rows of actfn_bench's JSON."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

DIGITS = {"float": 24, "double": 53, "bfloat16": 8, "half": 11}


class Cell(NamedTuple):
    function: str
    call: str
    type: str
    shape: tuple[int, ...]  # (n,), or (outer, length, inner) in the softmax family
    input: str
    chain: int

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def sliced(self) -> bool:
        return len(self.shape) > 1

    @property
    def length(self) -> int:
        return self.shape[1 if self.sliced else 0]

    @property
    def extents(self) -> str:
        return "x".join(map(str, self.shape))

    def __str__(self) -> str:
        words = [self.function, self.call, self.type, self.extents]
        words += [self.input] if self.input != "ordinary" else []
        words += [f"chain of {self.chain}"] if self.chain > 1 else []
        return " ".join(words)


@dataclass(frozen=True)
class Row:
    cell: Cell
    role: str  # ours, peer or user
    kernel: str
    rate: float  # elements a second, in the best repetition
    ulp: float
    scaled_error: float

    @property
    def library(self) -> str:
        """A peer's kernels are named library-form."""
        return self.kernel.split("-")[0] if self.role == "peer" else self.kernel

    @property
    def loses_all_digits(self) -> bool:
        return self.ulp >= 1 << (DIGITS[self.cell.type] - 1)


class Results:
    """The best repetition of each row, over one or more runs of the same build."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.context: dict[str, Any] = {}
        self.faults: dict[str, str] = {}
        self.cells: dict[Cell, dict[tuple[str, str], Row]] = defaultdict(dict)
        for path in paths:
            try:
                self._read(json.loads(path.read_text(encoding="utf-8")))
            except (OSError, ValueError, KeyError, TypeError) as error:
                raise ValueError(f"cannot use {path} as actfn_bench's JSON: {error!r}") from error

    def _read(self, run: dict[str, Any]) -> None:
        for key in ("cpu", "compiler", "flags"):
            if self.context.get(key, run["context"][key]) != run["context"][key]:
                raise ValueError(f"its {key} differs from that of an earlier file")
        self.context = run["context"]
        for entry in run["benchmarks"]:
            function, call, type_, shape, input_, chain, role, _ = entry["run_name"].split("/", 7)
            extents = tuple(map(int, shape.split("x")))
            cell = Cell(function, call, type_, extents, input_, int(chain.removeprefix("chain:")))
            kernel = entry["label"]
            if entry.get("error_occurred"):
                self.faults[f"{cell}, {kernel}"] = entry["error_message"]
            elif entry.get("aggregate_name", "max") == "max":
                rate = entry["items_per_second"]
                row = Row(cell, role, kernel, rate, entry["ulp"], entry["scaled_error"])
                if rate >= self.cells[cell].get((role, kernel), row).rate:
                    self.cells[cell][role, kernel] = row

    def rows(self) -> list[Row]:
        return [row for _, rows in sorted(self.cells.items()) for row in rows.values()]

    def ours(self, cell: Cell, kernel: str = "actfn") -> Row | None:
        return self.cells.get(cell, {}).get(("ours", kernel))

    def peers(self, cell: Cell) -> list[Row]:
        return [row for row in self.cells.get(cell, {}).values() if row.role == "peer"]


def fastest(rows: Iterable[Row]) -> Row | None:
    return max(rows, key=lambda row: row.rate, default=None)
