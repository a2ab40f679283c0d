"""Speed against error, and speed against length."""

from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results import DIGITS, Cell, Results, Row
from tables import printable
from targets import MATRIX, SMOOTH, swept

# Okabe and Ito's colours, which stay apart for colour-blind readers.
STYLES = {
    "actfn": ("#0072b2", "*"),
    "actfn-fast": ("#56b4e9", "*"),
    "Eigen": ("#e69f00", "o"),
    "xsimd": ("#009e73", "s"),
    "XNNPACK": ("#d55e00", "^"),
    "oneDNN": ("#cc79a7", "D"),
    "ATen": ("#7a5c00", "v"),
    "SLEEF": ("#666666", "P"),
    "std": ("#aaaaaa", "X"),
}
LOST = 2.0 ** (DIGITS["float"] - 1)


def best_of_each(results: Results, cell: Cell) -> list[Row]:
    """The fastest form of each library, and every user's kernel."""
    rows = sorted(results.cells[cell].values(), key=lambda row: row.rate)
    best = {(row.role, row.library): row for row in rows}
    return [row for row in best.values() if row.role == "user" or row.library in STYLES]


def panels(count: int, columns: int) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(max(3.2 * columns, 7), 2.6 * rows + 0.6), layout="constrained")
    axes = [figure.add_subplot(rows, columns, i + 1) for i in range(count)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color="#eeeeee")
        panel.set_axisbelow(True)
    figure.supylabel("billions of elements a second", fontsize=11)
    return figure, axes


def speed_against_error(results: Results, path: Path) -> None:
    cells = [
        cell
        for cell in MATRIX
        if cell.function in SMOOTH and cell[2:4] == ("float", (2048,)) and cell in results.cells
    ]
    if not cells:
        raise ValueError("the chart of errors needs a smooth function in float at n = 2048")
    figure, axes = panels(len(cells), 4)
    legend = {}
    for cell, panel in zip(cells, axes, strict=True):
        for row in best_of_each(results, cell):
            point = (min(max(row.ulp, 0.5), LOST), row.rate / 1e9)
            colour, marker = ("black", "+") if row.role == "user" else STYLES[row.library]
            size = 170 if row.role == "ours" else 45
            dot = panel.scatter(*point, color=colour, marker=marker, s=size, clip_on=False)
            if row.role == "user":
                name = " " + printable(row.kernel)
                panel.annotate(name, point, fontsize=8, parse_math=False, in_layout=False)
            else:
                legend[row.library] = dot
        panel.set_title(f"{cell.function} {cell.call}", fontsize=10)
        panel.set(xscale="log", xlim=(0.3, 4 * LOST), ylim=(0, 1.05 * panel.get_ylim()[1]))
        panel.set_xticks([1, 10, 1e3, 1e5, LOST], ["1", "10", "1000", "1e5", "no correct\ndigits"])
        panel.minorticks_off()
    figure.supxlabel("worst error in ULP (float, n = 2048; up and left is better)", fontsize=11)
    names = [name for name in STYLES if name in legend]
    figure.suptitle(" ", fontsize=18)  # keeps a line free for the legend
    handles = [legend[name] for name in names]
    figure.legend(handles, names, loc="upper center", ncols=len(STYLES), frameon=False)
    figure.savefig(path, dpi=100)


def speed_against_length(results: Results, path: Path) -> None:
    sweeps: dict[str, list[Cell]] = defaultdict(list)
    for cell in filter(swept(results), sorted(results.cells)):
        rows = f", {cell.shape[0]} x n x {cell.shape[2]}" if cell.sliced else ""
        sweeps[f"{cell.function} {cell.call} {cell.type}{rows}"].append(cell)
    if not sweeps:
        raise ValueError("the chart of lengths needs a run of --suite=sweep")
    figure, axes = panels(len(sweeps), 3)
    for (title, cells), panel in zip(sweeps.items(), axes, strict=True):
        rows_of: dict[str, list[Row]] = defaultdict(list)
        for row in (row for cell in cells for row in best_of_each(results, cell)):
            rows_of[row.library].append(row)
        names = sorted(name for name, rows in rows_of.items() if 2 * len(rows) > len(cells))
        for name in names:
            points = [(row.cell.length, row.rate / 1e9) for row in rows_of[name]]
            panel.plot(*zip(*points, strict=True), color=STYLES.get(name, ("black",))[0], lw=1)
        # The space keeps matplotlib from hiding a name that starts with an underscore.
        legend = panel.legend(panel.lines, [" " + printable(name) for name in names], frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
        panel.set_title(title, fontsize=10, parse_math=False)
        panel.set(xlabel="n", ylim=(0, None))
    figure.savefig(path, dpi=100)
