"""Runs examples/lenet/experiments.py on results files. It needs matplotlib."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from shutil import copytree

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2] / "examples/lenet"
LINES = (SOURCE_DIRECTORY / "results.jsonl").read_text(encoding="utf-8").splitlines()
MOCK_LENET = """#!/bin/sh
for epoch in $(seq 20); do echo "loss 0.5 test 90% validation 90%"; done
echo "zeros 1% zeros 2% zeros 3% zeros 4% 2 s of processor time, 4% of it"
"""


class ExperimentsTest(unittest.TestCase):
    def setUp(self) -> None:
        temporary_directory = tempfile.TemporaryDirectory()
        self.addCleanup(temporary_directory.cleanup)
        self.root = Path(temporary_directory.name)
        # The script runs from a copy, so that no test can overwrite the manual's plot.
        copytree(SOURCE_DIRECTORY, self.root / "examples/lenet")
        (self.root / "docs").mkdir()
        self.results = self.root / "new.jsonl"

    def run_script(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, self.root / "examples/lenet/experiments.py", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def run_report(self, text: str) -> subprocess.CompletedProcess[str]:
        self.results.write_bytes(text.encode())
        return self.run_script("--results", self.results, "report")

    def list_plots(self) -> list[str]:
        return [plot.relative_to(self.root).as_posix() for plot in self.root.rglob("*.png")]

    def test_published_results_are_plotted_in_the_manual(self) -> None:
        self.assertIn("| `relu` | 91.9 | 91.44 ± 0.09 | 6 |", self.run_script("report").stdout)
        self.assertEqual(self.list_plots(), ["docs/sptlu-curves.png"])

    def test_blank_lines_are_skipped_and_the_plot_is_beside_the_results(self) -> None:
        process = self.run_report("\ufeff" + "\r\n \r\n".join(LINES) + "\r\n\r\n")
        self.assertIn("| `relu` | 91.9 | 91.44 ± 0.09 | 6 |", process.stdout)
        self.assertEqual(self.list_plots(), ["new.png"])

    def test_an_invalid_line_is_named(self) -> None:
        run = json.loads(LINES[1])
        invalid_lines = {
            "truncated": LINES[1][:100],
            "repeated": LINES[0],
            "not an object": "[1]",
            "missing fields": "{}",
            "string for a number": json.dumps({**run, "activation_percent": "4"}),
            "no accuracy": json.dumps({**run, "accuracy": []}),
            "fewer epochs": json.dumps({**run, "loss": [1], "accuracy": [1]}),
        }
        for name, line in invalid_lines.items():
            with self.subTest(name):
                process = self.run_report(f"{LINES[0]}\n\n{line}")
                self.assertEqual(process.returncode, 1)
                self.assertTrue(process.stderr.startswith(f"{self.results}:3: "), process.stderr)

    def test_a_run_outside_the_plan_gets_a_warning(self) -> None:
        process = self.run_report("\n".join([LINES[0].replace("validation", "Test"), *LINES[1:]]))
        self.assertEqual(process.returncode, 0)
        self.assertIn("new.jsonl:1: warning: split 'Test'", process.stderr)

    def test_empty_results_are_an_error(self) -> None:
        self.assertIn("new.jsonl: has no runs", self.run_report("\n").stderr)

    @unittest.skipIf(sys.platform == "win32", "the mock of lenet is a shell script")
    def test_a_run_is_appended_on_its_own_line(self) -> None:
        lenet = self.root / "lenet"
        lenet.write_text(MOCK_LENET, encoding="utf-8")
        lenet.chmod(0o755)
        self.results.write_text("\n".join(LINES[:-1]), encoding="utf-8")
        process = self.run_script("--results", self.results, "run", lenet, self.root)
        self.assertEqual(process.returncode, 0, process.stderr)
        *previous, appended = self.results.read_text(encoding="utf-8").splitlines()
        self.assertEqual(previous, LINES[:-1])
        self.assertEqual(json.loads(appended)["accuracy"], [90] * 20)


if __name__ == "__main__":
    unittest.main()
