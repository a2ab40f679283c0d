"""The benchmark and its report, run as a user runs them. Nothing here asserts on a time."""

import html
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path
from typing import Any

BENCH = Path(__file__).parents[1]
AWKWARD = '_a|b $\\x$ <i>/"c"'
SCORECARDS = BENCH / "README.md"
OVERVIEW = BENCH.parent / "docs" / "data" / "benchmark.md"


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, capture_output=True, text=True, check=False)


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.json = self.folder / "run.json"

    def bench(self, *flags: str) -> subprocess.CompletedProcess[str]:
        brief = ["--benchmark_min_time=1x", "--benchmark_repetitions=2"]
        return run(os.environ["ACTFN_BENCH"], *brief, f"--benchmark_out={self.json}", *flags)

    def report(self, *flags: str | Path) -> subprocess.CompletedProcess[str]:
        return run(sys.executable, "-B", BENCH / "report", self.json, *flags)


class Benchmark(InFolder):
    def rows(self) -> dict[str, Any]:
        entries = json.loads(self.json.read_text())["benchmarks"]
        return {e["run_name"]: e for e in entries if e.get("aggregate_name", "max") == "max"}

    def test_a_bad_filter_is_named_and_leaves_the_output_alone(self) -> None:
        self.json.write_text("kept")
        for flags, cause in [
            ("--function=Sigmod", "Sigmod"),
            ("--type=float,int", "int"),
            ("--suite=none", "none"),
            ("--accuracy=rough", "rough"),
            ("--colour=red", "--colour"),
            ("--size=0", "--size '0'"),
            ("--size=9-3", "must rise"),
            ("--size=999999999", "2^28"),
            ("--shape=4x4", "--shape '4x4'"),
            ("--shape=999999999x999999999x999999999", "2^28"),
            ("--function=Softmax --size=100", "match nothing"),
            ("--benchmark_filter=nowhere", "match nothing"),
            ("--benchmark_filter=(", "not a regular expression"),
        ]:
            with self.subTest(flags):
                result = self.bench(*flags.split())
                self.assertEqual(result.returncode, 1)
                self.assertIn(cause, result.stderr)
                self.assertEqual(self.json.read_text(), "kept")

    def test_a_users_kernel_stands_beside_ours_with_its_error(self) -> None:
        result = self.bench(
            "--function=Sigmoid", "--type=float", "--size=77", "--kernel=actfn,mine"
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("  mine ", result.stdout)
        ulp = {name: row["ulp"] for name, row in self.rows().items()}
        name = "Sigmoid/{}/float/77/ordinary/chain:1/{}".format
        self.assertEqual(len(ulp), 4)
        self.assertTrue(0.5 < ulp[name("forward", "user/mine")] < 4)
        self.assertLessEqual(ulp[name("backward", "ours/actfn")], 4)
        self.assertGreaterEqual(ulp[name("backward", "user/mine")], 2**23)

    def test_a_softmax_kernel_gets_rows_and_no_strided_axis(self) -> None:
        self.assertEqual(self.bench("--shape=3x5x1,1x5x3", "--kernel=mine").returncode, 0)
        self.assertEqual([name.split("/")[3] for name in self.rows()], ["3x5x1"])

    def test_an_unwritten_element_is_caught_even_after_a_right_kernel(self) -> None:
        in_order = "--benchmark_enable_random_interleaving=false"
        result = self.bench("--size=5000", "--kernel=actfn,lazy", in_order)
        self.assertEqual(result.returncode, 1)
        self.assertIn("not timed, wrong output: element 4999", result.stdout)
        self.assertIn("element 4999", self.report().stdout)

    def test_every_suite_gives_right_output(self) -> None:
        result = self.bench(
            "--suite=all", "--size=36", "--shape=5x7x1,1x7x5", "--benchmark_filter=-/user/"
        )
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertNotIn("not timed", result.stdout)

    def test_every_formula_of_the_sigmoid_is_close_to_it(self) -> None:
        # The harness itself lets an error of 1% pass.
        self.bench("--suite=cache", "--size=2048", "--type=float", "--benchmark_filter=/peer/")
        errors = {name: row["scaled_error"] for name, row in self.rows().items()}
        self.assertIn("Sigmoid/forward/float/2048/ordinary/chain:1/peer/Eigen-tanh", errors)
        self.assertEqual({name: error for name, error in errors.items() if error > 1e-5}, {})


class Report(InFolder):
    def copy_of(self, page: Path) -> Path:
        return Path(shutil.copy(page, self.folder))

    def write_run(self, *rows: tuple[str, str, float, float]) -> None:
        """Each row is of the sigmoid: "type/size", "role/kernel", elements a second and ULP."""
        entries = [
            {
                "run_name": f"Sigmoid/forward/{cell}/ordinary/chain:1/{who}",
                "label": who.partition("/")[2],
                "items_per_second": rate,
                "ulp": ulp,
                "scaled_error": 0,
            }
            for cell, who, rate, ulp in rows
        ]
        context = {"cpu": "a", "compiler": "b", "flags": "c"}
        self.json.write_text(json.dumps({"context": context, "benchmarks": entries}))

    def test_ratios_are_against_the_fastest_peer_of_each_cell(self) -> None:
        self.write_run(
            ("float/100", "ours/actfn", 8e9, 2),
            ("float/100", "ours/actfn", 5e9, 2),
            ("float/100", "peer/Eigen", 1e9, 2),
            ("float/2048", "ours/actfn", 4e9, 2),
            ("float/2048", "peer/Eigen", 2e9, 2),
            ("float/2048", "peer/lossy", 8e9, 1e7),
            ("float/2048", "user/mine", 99e9, 2),
        )
        text = self.report().stdout
        self.assertRegex(text, r"float sigmoid, tanh forward +1.1 mean +yes +2.00 +2 +1 +0.50 ")
        self.assertRegex(text, r"keep digits in the tails +0.97 each +yes +4.00 +2 +0 +2.00 ")
        self.assertRegex(text, r"any cell, all peers +0.75 each +NO ")
        self.assertRegex(
            text, r"0.50 +Sigmoid forward float 2048 .* lossy +8.00 +no correct digits"
        )

    def test_each_page_gets_its_own_tables_and_keeps_its_prose(self) -> None:
        self.write_run(
            ("float/100", "ours/actfn", 8e9, 2),
            ("float/100", "peer/Eigen", 1e9, 2),
            ("float/2048", "ours/actfn", 4e9, 2),
            ("float/2048", "peer/xsimd", 2e9, 2),
            ("float/2048", "peer/Eigen-tanh", 8e9, 1e7),
            ("double/2048", "ours/actfn", 16e9, 2),
            ("double/2048", "peer/xsimd", 1e9, 2),
            ("float/77", "ours/actfn", 1e9, 2),  # outside the matrix
            ("float/77", "peer/xsimd", 9e9, 2),
        )
        overview, scorecards = self.copy_of(OVERVIEW), self.copy_of(SCORECARDS)
        printed = self.report("--page", overview, "--page", scorecards).stdout
        self.assertRegex(printed, r"float +2.00 +2 of 100 +1 +1\n")
        text = overview.read_text()
        self.assertIn("| all | 4.00 | 3 of 264 | 2 | 1 |", text)
        self.assertIn("| float | 2.00 | 2 of 100 | 1 | 1 |", text)
        self.assertIn("| double | 16.00 | 1 of 100 | 1 | 0 |", text)
        self.assertIn("| Sigmoid forward | 4.0 / 8.0 Eigen | 16.0 / 1.0 xsimd |  |  |", text)
        self.assertIn("| 0.50 | Sigmoid forward float 2048 | actfn | 4.00 | 2 | Eigen-tanh |", text)
        self.assertEqual(text.count("| actfn |"), 1)
        self.assertNotIn("| wanted |", text)
        self.assertIn("| the matrix of 264 cells | 2 mean | yes | 4.00 |", scorecards.read_text())
        for page, original in ((overview, OVERVIEW), (scorecards, SCORECARDS)):
            for end in (0, -1):
                before, after = (p.read_text().split("<!-- The report") for p in (original, page))
                self.assertEqual(after[end], before[end])
        self.report("--page", overview)
        self.assertEqual(overview.read_text(), text)

    def test_a_run_and_a_page_of_the_first_release_still_work(self) -> None:
        shutil.copy(BENCH / "tests" / "first_release.json", self.json)
        page = self.folder / "page.md"
        page.write_text(
            "<!-- The report script writes from here. -->\nstale\n"
            "<!-- The report script writes up to here. -->\n"
        )
        self.assertEqual(self.report("--page", page).returncode, 0)
        self.assertNotIn("stale", page.read_text())
        self.assertIn("| Sigmoid forward float |  | 2.21 Eigen |", page.read_text())

    def run_awkward(self) -> None:
        flags = ["--suite=cache", "--size=2048,1-16", "--type=float", "--benchmark_filter=-lazy"]
        self.assertIn(f"  {AWKWARD} ", self.bench(*flags).stdout)

    def test_a_name_stays_text_in_the_tables(self) -> None:
        self.run_awkward()
        page = self.copy_of(SCORECARDS)
        self.assertIn(AWKWARD, self.report("--page", page).stdout)
        line = next(line for line in page.read_text().splitlines() if '"c"' in line)
        entries = line.split(" | ")
        self.assertEqual(html.unescape(entries[2]), AWKWARD)
        self.assertFalse(set(entries[2]) & set("|$<\\_"))

    @unittest.skipUnless(find_spec("matplotlib"), "needs matplotlib")
    def test_a_name_stays_text_in_the_charts(self) -> None:
        self.run_awkward()
        errors, lengths = self.folder / "errors.svg", self.folder / "lengths.svg"
        result = self.report("--errors", errors, "--lengths", lengths)
        self.assertEqual(result.returncode, 0, result.stderr)  # as mathematics, \x is an error
        for chart in (errors, lengths):
            self.assertIn(AWKWARD, html.unescape(chart.read_text()))

    def test_bad_files_are_named_and_the_page_is_kept(self) -> None:
        page = self.folder / "page.md"
        page.write_text("no markers")
        for content in ("", "[]", '{"context": {}}'):
            self.json.write_text(content)
            self.assertIn(f"cannot use {self.json}", self.report("--page", page).stderr)
        self.write_run(("float/100", "ours/actfn", 1e9, 1))
        sound = self.copy_of(OVERVIEW)
        self.assertIn(f"{page} lacks", self.report("--page", sound, "--page", page).stderr)
        self.assertEqual(sound.read_text(), OVERVIEW.read_text())
        self.assertEqual(page.read_text(), "no markers")


if __name__ == "__main__":
    unittest.main()
