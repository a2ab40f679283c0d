#!/usr/bin/env python3
"""Measures the code size and compile time of three programs that each call actfn once."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

# The programs, and the code size in bytes that --check allows each, with g++ 12 and RELEASE_FLAGS.
CODE_SIZE_LIMITS = {"sigmoid": 8_000, "softmax": 35_000, "loss": 65_000}

SOURCE_DIRECTORY = Path(__file__).resolve().parent
COMMON_FLAGS = ["-std=c++17", "-march=x86-64-v3", f"-I{SOURCE_DIRECTORY.parents[1] / 'include'}"]
RELEASE_FLAGS = ["-O3", "-DNDEBUG"]
SANITIZER_FLAGS = ["-O1", "-fsanitize=address,undefined"]
REPETITION_COUNT = 3


class CompileCost(NamedTuple):
    cpu_seconds: float
    code_bytes: int


def get_child_cpu_seconds() -> float:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime


def read_code_size(object_file: Path) -> int:
    """Sums the .text sections, of which each inline function has its own."""
    table = subprocess.check_output(["size", "-A", object_file], text=True)
    return sum(int(line.split()[1]) for line in table.splitlines() if line.startswith(".text"))


def compile_program(program: str, flags: list[str]) -> CompileCost:
    compiler = os.environ.get("CXX", "g++")
    source_file = SOURCE_DIRECTORY / f"{program}.cpp"
    with tempfile.TemporaryDirectory() as output_directory:
        object_file = Path(output_directory) / f"{program}.o"
        start_seconds = get_child_cpu_seconds()
        subprocess.check_call(
            [compiler, *COMMON_FLAGS, *flags, "-c", str(source_file), "-o", str(object_file)]
        )
        return CompileCost(get_child_cpu_seconds() - start_seconds, read_code_size(object_file))


def check_code_sizes(extra_flags: list[str]) -> bool:
    all_passed = True
    for program, limit in CODE_SIZE_LIMITS.items():
        size = compile_program(program, RELEASE_FLAGS + extra_flags).code_bytes
        passed = 0 < size <= limit  # With -flto the object file has no machine code.
        status = "ok" if passed else "FAILED"
        print(f"{program}: {size} bytes of code, expected 1 to {limit}: {status}", flush=True)
        all_passed &= passed
    return all_passed


def print_compile_costs(extra_flags: list[str], with_sanitizers: bool) -> None:
    flags = RELEASE_FLAGS + extra_flags
    for program in CODE_SIZE_LIMITS:
        # Alternating the two sides exposes both to the same changes in machine load.
        pairs = [
            (
                compile_program(program, flags),
                compile_program(program, [*flags, "-DEIGEN_BASELINE"]),
            )
            for _ in range(REPETITION_COUNT)
        ]
        actfn, eigen = map(min, zip(*pairs, strict=True))
        line = (
            f"{program}: {actfn.code_bytes / 1000:.1f} kB of code; "
            f"{actfn.cpu_seconds:.1f} s to compile, "
            f"{actfn.cpu_seconds / eigen.cpu_seconds:.2f} times Eigen's {eigen.cpu_seconds:.1f} s"
        )
        if with_sanitizers:
            sanitized = compile_program(program, SANITIZER_FLAGS + extra_flags)
            line += f"; {sanitized.cpu_seconds:.1f} s with sanitizers"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check", action="store_true", help="only compare each code size with its limit"
    )
    mode.add_argument(
        "--sanitize", action="store_true", help=f"also time {' '.join(SANITIZER_FLAGS)}"
    )
    parser.add_argument(
        "flags", nargs="*", help="after --: compiler flags, such as Eigen's and xsimd's -isystem"
    )
    arguments = parser.parse_args()
    try:
        if not arguments.check:
            print_compile_costs(arguments.flags, arguments.sanitize)
        elif not check_code_sizes(arguments.flags):
            sys.exit(1)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"measure.py: {error}")


if __name__ == "__main__":
    main()
