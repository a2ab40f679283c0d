"""The report's tables, as plain text or as Markdown."""

import re
from typing import NamedTuple

from results import Results, Row, fastest
from targets import MATRIX, Comparison, mean, targets


class Table(NamedTuple):
    title: str
    lines: list[list[str]]  # the first is the heading


def error_of(row: Row) -> str:
    return "no correct digits" if row.loses_all_digits else f"{row.ulp:.3g}"


def machine(results: Results) -> Table:
    keys = ["cpu", "instruction set", "compiler", "flags"]
    keys += [key for key in results.context if key.startswith("peer ")]
    lines = [[key, str(results.context[key])] for key in keys if key in results.context]
    return Table("The run", [["what", "which"], *lines])


def summaries(results: Results) -> list[Table]:
    tables = []
    for section, listed in targets(results).items():
        lines = [["target", "wanted", "met", "mean", "cells", "under", "worst", "worst cell"]]
        for target in listed:
            if found := target.compare(results):
                lines.append(
                    [
                        target.name,
                        f"{target.wanted:g} {'each' if target.each else 'mean'}",
                        "yes" if target.is_met(found) else "NO",
                        f"{mean(found):.2f}",
                        str(len(found)),
                        str(sum(one.ratio < target.wanted for one in found)),
                        f"{found[0].ratio:.2f}",
                        str(found[0].row.cell),
                    ]
                )
        tables.append(Table(section, lines))
    return tables


def comparisons(title: str, found: list[Comparison]) -> Table:
    lines = [["ratio", "cell", "kernel", "G/s", "ULP", "against", "G/s", "ULP"]]
    for ratio, *pair in found:
        lines.append([f"{ratio:.2f}", str(pair[0].cell)])
        for row in pair:
            elsewhere = "" if row.cell == pair[0].cell else f" ({row.cell})"
            lines[-1] += [row.kernel + elsewhere, f"{row.rate / 1e9:.2f}", error_of(row)]
    return Table(title, lines)


def worst_cells(results: Results, count: int) -> list[Table]:
    """For each target, the cells under the wanted ratio."""
    return [
        comparisons(
            f"{section}, under {target.wanted:g}: {target.name}",
            [one for one in target.compare(results) if one.ratio < target.wanted][:count],
        )
        for section, listed in targets(results).items()
        for target in listed
    ]


def ratios(results: Results) -> list[Table]:
    """The matrix, with a column for each size or shape."""
    tables = []
    for title, sliced in (("Elementwise", False), ("Softmax", True)):
        cells = [cell for cell in MATRIX if cell.sliced == sliced]
        extents = list(dict.fromkeys(cell.extents for cell in cells))
        lines: dict[str, dict[str, str]] = {}
        for cell in cells:
            if (ours := results.ours(cell)) and (best := fastest(results.peers(cell))):
                line = lines.setdefault(f"{cell.function} {cell.call} {cell.type}", {})
                line[cell.extents] = f"{ours.rate / best.rate:.2f} {best.kernel}"
        body = [[name, *(line.get(e, "") for e in extents)] for name, line in lines.items()]
        tables.append(Table(f"{title} cells: ratio and fastest peer", [["call", *extents], *body]))
    return tables


def users(results: Results) -> Table:
    found = [
        Comparison(row.rate / ours.rate, row, ours)
        for row in results.rows()
        if row.role == "user" and (ours := results.ours(row.cell))
    ]
    return comparisons("Your kernels", found)


def faults(results: Results) -> Table:
    return Table("Not timed", [["row", "why"], *map(list, sorted(results.faults.items()))])


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def as_text(table: Table) -> str:
    lines = [[printable(entry) for entry in line] for line in table.lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    body = ["  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join([table.title, *body, ""])


def escape(text: str) -> str:
    """Character references mean nothing to Markdown, HTML or a maths renderer."""
    special = r"[\\`*\[\]<>|$&~@]|(?<![a-z])_|_(?![a-z])"
    return re.sub(special, lambda match: f"&#{ord(match[0])};", printable(text))


def as_markdown(table: Table) -> str:
    heading, *body = ["| " + " | ".join(map(escape, line)) + " |" for line in table.lines]
    return "\n".join(
        [f"### {table.title}", "", heading, "|---" * len(table.lines[0]) + "|", *body, ""]
    )
