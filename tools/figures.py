"""Draws the manual's plots and rewrites the catalogue's tables, from the library's own output.

Usage: figures.py TABULATE_PROGRAM DOCS_FOLDER
"""

import math
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

MARKER = "<!-- tools/figures.py writes this part. -->"
CORE = ("Sigmoid", "Tanh", "Relu", "Sptlu")


class Entry(NamedTuple):
    """One line of tabulate's output."""

    label: str
    formula: str
    derivative: str
    at_kinks: str
    pytorch: str
    onnx: str
    low: str
    high: str
    value_bound: str
    derivative_bound: str
    bound_clause: str
    parameters: str
    values: str
    derivatives: str


def broken_at_jumps(listed: str) -> list[float]:
    """A NaN after each jump keeps the line from bridging it."""
    y = [float(word) for word in listed.split()]
    return [math.nan if abs(b - a) > 0.1 and abs(b) < 5 else b for a, b in pairwise(y[:1] + y)]


def draw(axes: Axes, entry: Entry) -> None:
    values = broken_at_jumps(entry.values)
    x = [14 * i / (len(values) - 1) - 7 for i in range(len(values))]
    axes.axhline(0, color="0.85", linewidth=0.8)
    axes.axvline(0, color="0.85", linewidth=0.8)
    axes.plot(x, values, label="value")
    axes.plot(x, broken_at_jumps(entry.derivatives), "--", label="derivative")
    heights = [float(word) for word in f"{entry.values} {entry.derivatives}".split()]
    low, high = max(min(heights), -4), min(max(heights), 6)
    axes.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
    listed = "" if "<" in entry.label else ", ".join(entry.parameters.split())
    axes.set_title(f"{entry.label}({listed})" if listed else entry.label, fontsize=9)
    axes.tick_params(labelsize=8)


def save(entries: list[Entry], columns: int, path: Path) -> None:
    rows = math.ceil(len(entries) / columns)
    figure, grid = plt.subplots(rows, columns, figsize=(11, 2.2 * rows), layout="constrained")
    for axes, entry in zip(grid.flat, entries, strict=False):
        draw(axes, entry)
    for axes in grid.flat[len(entries) :]:
        axes.set_visible(False)
    grid.flat[0].legend(fontsize=8, frameon=False)
    figure.savefig(path, dpi=90)


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def interval(entry: Entry) -> str:
    low, high = (end.replace("1.7e+308", "inf") for end in (entry.low, entry.high))
    return f"[{low}, {high}]"


def bounds(entry: Entry) -> str:
    value = "exact" if entry.value_bound == "0" else entry.value_bound + entry.bound_clause
    if entry.derivative_bound == entry.value_bound:
        return value
    return f"{value}; {'exact' if entry.derivative_bound == '0' else entry.derivative_bound}"


def tables(entries: list[Entry]) -> str:
    formulas = table(
        ["functor", "f(x)", "f'(x)", "f' at kinks", "values lie in", "bound in ULP (f; f')"],
        [
            [f"`{e.label}`", e.formula, e.derivative, e.at_kinks, interval(e), bounds(e)]
            for e in entries
        ],
    )
    names = table(
        ["functor", "PyTorch", "ONNX"],
        [[f"`{e.label}`", e.pytorch, e.onnx] for e in entries if e.pytorch or e.onnx],
    )
    return f"\n\n{formulas}\n{names}\n"


def main() -> None:
    output = subprocess.run([sys.argv[1]], capture_output=True, text=True, check=True).stdout
    *entries, softmax = (Entry(*line.split("\t")) for line in output.splitlines())
    docs = Path(sys.argv[2])
    save([*(entry for entry in entries if entry.label in CORE), softmax], 5, docs / "core.png")
    save(entries, 5, docs / "catalogue.png")
    page = docs / "catalogue.md"
    before, _, after = page.read_text().split(MARKER)
    page.write_text(MARKER.join([before, tables(entries), after]))


if __name__ == "__main__":
    main()
