"""Turns actfn_bench's JSON into tables of ratios and charts."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import overview
import tables
from results import Results


def scorecards(results: Results) -> list[tables.Table]:
    shown = [tables.machine(results), *tables.summaries(results), *tables.ratios(results)]
    return [*shown, tables.users(results), tables.faults(results)]


def for_users(results: Results) -> list[tables.Table]:
    shown = [overview.means(results), overview.steps(results), *overview.throughputs(results)]
    return [*shown, overview.losses(results), tables.users(results), tables.machine(results)]


# The line that opens a page's marked part says what is written there.
PARTS: dict[str, Callable[[Results], list[tables.Table]]] = {
    "<!-- The report script writes from here. -->\n": scorecards,
    "<!-- The report script writes the overview from here. -->\n": for_users,
}
END = "<!-- The report script writes up to here. -->\n"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 bench/report", description=__doc__)
    parser.add_argument(
        "json", nargs="+", type=Path, help="runs of one build; the best time counts"
    )
    parser.add_argument("--worst", type=int, default=5, help="cells to list under each target")
    parser.add_argument("--matrix", action="store_true", help="print the ratio in every cell too")
    parser.add_argument("--errors", type=Path, help="draw speed against error into this image")
    parser.add_argument("--lengths", type=Path, help="draw speed against length into this image")
    parser.add_argument(
        "--page",
        type=Path,
        action="append",
        default=[],
        help="rewrite the marked part of this Markdown file; may be repeated",
    )
    return parser.parse_args()


def rewritten(page: Path, results: Results) -> str:
    text = page.read_text(encoding="utf-8")
    for start, tables_of in PARTS.items():
        before, _, rest = text.partition(start)
        _, end, after = rest.partition(END)
        if end:
            shown = [table for table in tables_of(results) if table.lines[1:]]
            body = "\n".join(map(tables.as_markdown, shown))
            return f"{before}{start}\n{body}\n{end}{after}"
    starts = " or ".join(map(str.strip, PARTS))
    raise ValueError(f"{page} lacks the line {starts}, followed by {END.strip()}")


def report(arguments: argparse.Namespace) -> None:
    results = Results(arguments.json)
    if not results.cells:
        raise ValueError("there is no timed row to report")
    pages = {page: rewritten(page, results) for page in arguments.page}
    if arguments.errors or arguments.lengths:
        import charts  # noqa: PLC0415 (the tables need no matplotlib)

        if arguments.errors:
            charts.speed_against_error(results, arguments.errors)
        if arguments.lengths:
            charts.speed_against_length(results, arguments.lengths)
    for page, text in pages.items():
        page.write_text(text, encoding="utf-8")

    shown = [tables.machine(results), *(tables.ratios(results) if arguments.matrix else [])]
    shown += [*tables.worst_cells(results, arguments.worst), *tables.summaries(results)]
    shown += [overview.means(results), overview.steps(results)]
    shown += [tables.users(results), tables.faults(results)]
    print("\n".join(tables.as_text(table) for table in shown if table.lines[1:]))


if __name__ == "__main__":
    try:
        report(parse_arguments())
    except (OSError, ValueError) as error:
        sys.exit(f"report: {error}")
