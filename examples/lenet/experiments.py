"""Runs the LeNet experiments of docs/sptlu.md, and makes that page's tables and plot from them."""

import argparse
import json
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

import matplotlib.pyplot as plt

HERE = Path(__file__).resolve().parent
PUBLISHED_RESULTS = HERE / "results.jsonl"
PUBLISHED_PLOT = HERE.parents[1] / "docs/sptlu-curves.png"
BEST = "sptlu:1.5,2,2.75"
POOR = "0.1,0.15,0.2"
PAPER = {
    "relu": 91.9,
    "sptlu:1.5,1.75,2.5": 91.9,
    BEST: 92.2,
    "sptlu:1.5,2.25,3": 91.9,
    "sptlu:1.5,2.5,3.25": 91.7,
    "sptlu:1.5,2.75,3.5": 91.8,
}
CHOSEN = ["sptlu:learn", f"sptlu:{POOR}", f"sptlu:learn:{POOR}", "sptlu:samples"]
RELATIVES = ["leaky-relu", "peaked-leaky-relu", "elu", "peaked-elu"]
TESTED = [*PAPER, *CHOSEN, *RELATIVES]
PLOTTED = ["relu", BEST, "sptlu:learn", f"sptlu:learn:{POOR}", f"sptlu:{POOR}"]
QUANTILES = ["0.5,0.75,0.9", "0.9,0.99,0.999", "0.99,0.999,0.9999"]
VALIDATED = [f"sptlu:samples:{quantiles}" for quantiles in QUANTILES]
# Each entry is a split, its activations and their seeds.
PLAN = [
    ("validation", VALIDATED, [1]),
    ("test", ["relu", BEST], [1, 2, 3]),
    ("test", TESTED, [1, 2, 3]),
    ("test", ["relu", BEST], [4, 5, 6]),
    ("test", ["sptlu:learn"], [4, 5, 6]),
]


@dataclass
class Run:
    split: str
    activation: str
    seed: int
    loss: list[float]
    accuracy: list[float]
    zeros: list[float]
    thresholds: list[str]
    epoch_seconds: float
    activation_percent: float

    @property
    def key(self) -> tuple[str, str, int]:
        return self.split, self.activation, self.seed


def train(lenet: Path, data: Path, split: str, activation: str, seed: int) -> Run:
    command = [str(lenet), "--data", str(data), "--activation", activation, "--seed", str(seed)]
    if split == "validation":
        command.append("--validate")
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{activation}, seed {seed}: {done.stderr}")

    def numbers(pattern: str) -> list[float]:
        return [float(found) for found in re.findall(pattern, done.stdout + done.stderr)]

    return Run(
        split,
        activation,
        seed,
        loss=numbers(r"loss (\S+)"),
        accuracy=numbers(rf"{split} (\S+)%"),
        zeros=numbers(r"zeros (\S+)%"),
        thresholds=re.findall(r"thresholds (\S+)", done.stdout),
        epoch_seconds=numbers(r"(\S+) s of processor")[0],
        activation_percent=numbers(r"(\S+)% of it")[0],
    )


def parse_run(line: bytes) -> Run:
    run = Run(**json.loads(line))
    numbers = [*run.loss, *run.accuracy, *run.zeros, run.seed, run.activation_percent]
    if not all(isinstance(number, int | float) for number in numbers):
        raise TypeError("loss, accuracy, zeros, seed and activation_percent must hold numbers")
    if not run.loss or len(run.loss) != len(run.accuracy):
        raise ValueError(f"it has {len(run.loss)} losses and {len(run.accuracy)} accuracies")
    return run


def load_runs(results: Path) -> list[Run]:
    """Skips blank lines. Exits with the line number of an invalid or repeated run."""
    runs: dict[tuple[str, str, int], Run] = {}
    for line_number, line in enumerate(results.read_bytes().splitlines(), start=1):
        if not line.strip():
            continue
        try:
            run = parse_run(line)
            if run.key in runs:
                raise ValueError(
                    f"an earlier line has the same split, activation and seed {run.key}"
                )
            first = next(iter(runs.values()), run)
            if (len(run.loss), len(run.zeros)) != (len(first.loss), len(first.zeros)):
                raise ValueError("its count of epochs or layers differs from the first run's")
        except (TypeError, ValueError) as error:
            message = f"truncated or invalid run; correct or delete this line ({error})"
            raise SystemExit(f"{results}:{line_number}: {message}") from error
        if not any(run.split == split and run.activation in names for split, names, _ in PLAN):
            message = f"split {run.split!r} with activation {run.activation!r} is not in any table"
            print(f"{results}:{line_number}: warning: {message}", file=sys.stderr)
        runs[run.key] = run
    return list(runs.values())


def append_run(run: Run, results: Path) -> None:
    is_terminated = results.read_bytes()[-1:] in (b"", b"\n")
    line = json.dumps(asdict(run), separators=(",", ":"))
    with results.open("a", encoding="utf-8") as file:
        print(line if is_terminated else "\n" + line, file=file)


def run_missing(lenet: Path, data: Path, results: Path) -> None:
    results.touch()
    done = {run.key for run in load_runs(results)}
    planned = [
        (split, name, seed) for split, names, seeds in PLAN for seed in seeds for name in names
    ]
    for key in dict.fromkeys(key for key in planned if key not in done):
        run = train(lenet, data, *key)
        append_run(run, results)
        print(*key, run.accuracy[-1], flush=True)


def mean_of(rows: list[list[float]]) -> list[float]:
    return [statistics.mean(column) for column in zip(*rows, strict=True)]


def table_row(runs: list[Run]) -> str:
    name = runs[0].activation
    scores = [run.accuracy[-1] for run in runs]
    spread = f" ± {statistics.stdev(scores):.2f}" if len(runs) > 1 else ""
    cells = [
        f"`{name}`",
        str(PAPER.get(name, "")),
        f"{statistics.mean(scores):.2f}{spread}",
        str(len(runs)),
        ", ".join(f"{share:.0f}" for share in mean_of([run.zeros for run in runs])),
        f"{statistics.mean(run.activation_percent for run in runs):.1f}",
    ]
    return f"| {' | '.join(cells)} |"


def draw(groups: list[list[Run]], path: Path) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
    for runs in groups:
        epochs = range(1, len(runs[0].loss) + 1)
        (line,) = left.plot(epochs, mean_of([run.loss for run in runs]), label=runs[0].activation)
        scores = [run.accuracy for run in runs]
        right.plot(epochs, mean_of(scores), color=line.get_color())
        lowest, highest = ([pick(c) for c in zip(*scores, strict=True)] for pick in (min, max))
        right.fill_between(epochs, lowest, highest, color=line.get_color(), alpha=0.15, linewidth=0)
    left.set(title="Training loss", ylabel="cross-entropy")
    right.set(title="Test accuracy: mean and range over seeds", ylabel="percent")
    for axes in (left, right):
        axes.set(xlabel="epoch", xticks=[1, 5, 10, 15, 20])
        axes.grid(alpha=0.3)
    left.legend()
    figure.savefig(path, dpi=100)


def report(results: Path, plot: Path) -> None:
    groups: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in load_runs(results):
        groups[run.split, run.activation].append(run)
    if not groups:
        raise SystemExit(f"{results}: has no runs")
    for split, names in (("test", TESTED), ("validation", VALIDATED)):
        print(f"\n| `--activation` | paper | {split} accuracy | seeds | zeros by layer | time |")
        print("|---|---|---|---|---|---|")
        print("\n".join(table_row(groups[split, name]) for name in names if groups[split, name]))
    draw([groups["test", name] for name in PLOTTED if groups["test", name]], plot)


def get_default_plot(results: Path) -> Path:
    return PUBLISHED_PLOT if results.resolve() == PUBLISHED_RESULTS else results.with_suffix(".png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=PUBLISHED_RESULTS)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="add the planned runs that the results lack")
    run.add_argument("lenet", type=Path, help="the lenet program")
    run.add_argument("data", type=Path, help="the directory of the full Fashion-MNIST")
    show = commands.add_parser("report", help="print the tables and draw the learning curves")
    show.add_argument(
        "--plot",
        type=Path,
        help="default: RESULTS with the suffix .png; for the published results, the manual's plot",
    )
    arguments = parser.parse_args()
    try:
        if arguments.command == "run":
            run_missing(arguments.lenet.resolve(), arguments.data, arguments.results)
        else:
            report(arguments.results, arguments.plot or get_default_plot(arguments.results))
    except OSError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
