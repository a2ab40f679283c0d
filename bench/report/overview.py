"""The tables for a user of the library: the means, the throughput and the slower cases."""

from results import DIGITS, Cell, Results, fastest
from tables import Table, comparisons
from targets import BEST, IN_MATRIX, MATRIX, SHAPES, Comparison, Target, mean


def matrix(results: Results) -> list[Comparison]:
    """actfn against the fastest peer in each cell of the matrix that was run, worst first."""
    return Target("the matrix", 1, lambda cell: cell in IN_MATRIX, BEST).compare(results)


def means(results: Results) -> Table:
    found = matrix(results)
    lines = [["type", "geometric mean", "cases", "faster", "slower"]]
    for type_ in ("all", *DIGITS):
        if chosen := [one for one in found if type_ in ("all", one.row.cell.type)]:
            whole = sum(type_ in ("all", cell.type) for cell in MATRIX)
            count = str(whole) if len(chosen) == whole else f"{len(chosen)} of {whole}"
            won = sum(one.ratio > 1 for one in chosen)
            lost = sum(one.ratio < 1 for one in chosen)
            lines.append([type_, f"{mean(chosen):.2f}", count, str(won), str(lost)])
    return Table("Speed relative to the fastest peer", lines)


def rates(results: Results, cell: Cell) -> str:
    ours, best = results.ours(cell), fastest(results.peers(cell))
    if not ours or not best:
        return ""
    return f"{ours.rate / 1e9:.1f} / {best.rate / 1e9:.1f} {best.library}"


def throughput(
    results: Results, title: str, heading: list[str], rows: dict[str, list[Cell]]
) -> Table:
    body = [[name, *(rates(results, cell) for cell in cells)] for name, cells in rows.items()]
    return Table(
        f"{title}, in billions of elements a second: actfn / the fastest peer",
        [heading, *(line for line in body if any(line[1:]))],
    )


def throughputs(results: Results) -> list[Table]:
    calls = dict.fromkeys((cell.function, cell.call) for cell in MATRIX if not cell.sliced)
    columns = {f"{type_}, 2048": (type_, 2048) for type_ in ("float", "double", "bfloat16")}
    columns["float, 2^25"] = ("float", 2**25)
    elementwise = {
        " ".join(call): [Cell(*call, type_, (n,), "ordinary", 1) for type_, n in columns.values()]
        for call in calls
    }
    sliced = dict.fromkeys((cell.function, cell.call) for cell in MATRIX if cell.sliced)
    softmax = {
        "x".join(map(str, shape)): [Cell(*call, "float", shape, "ordinary", 1) for call in sliced]
        for shape in SHAPES
    }
    return [
        throughput(results, "Elementwise", ["call", *columns], elementwise),
        throughput(results, "Softmax in float", ["shape", *map(" ".join, sliced)], softmax),
    ]


def steps(results: Results) -> Table:
    found = Target("the steps", 1, lambda cell: cell.call == "step", BEST).compare(results)
    lines = [["operator", "type", "rows x length", "actfn / the fastest peer", "ratio"]]
    floats_first = sorted(found, key=lambda one: (one.row.cell.type != "float", one.row.cell))
    for ratio, row, _ in floats_first:
        cell = row.cell
        shape = f"{cell.shape[0]} x {cell.length}"
        lines.append([cell.function, cell.type, shape, rates(results, cell), f"{ratio:.2f}"])
    if floats := [one for one in found if one.row.cell.type == "float"]:
        lines.append(["geometric mean of the rows", "float", "", "", f"{mean(floats):.2f}"])
    return Table("Fused operators, in billions of elements a second", lines)


def losses(results: Results) -> Table:
    slower = [one for one in matrix(results) if one.ratio < 1]
    return comparisons("Cases in which actfn is slower", slower)
