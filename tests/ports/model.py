"""Models the inner loops of speed.cpp on Arm cores, with llvm-mca.

Usage: model.py ASSEMBLY CPU...    with llvm-mca on the PATH, or named by $LLVM_MCA.

Of each function's inner loops that do more than copy or scale, it takes the one that stores most
floats. The figures are a model's, and no core has confirmed them.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator


def inner_loops(body: str) -> Iterator[list[str]]:
    """The instructions from a label to a jump back to it, with no call or other loop between."""
    labels: dict[str, int] = {}
    code: list[str] = []
    for line in body.splitlines():
        if label := re.match(r"(\.L\w+):", line):
            labels[label[1]] = len(code)
        elif re.match(r"\t[a-z]", line):
            code.append(line.split("//")[0].strip())
            start = labels.get(code[-1].split()[-1])
            if start is not None and re.match(r"b|cb|tb", code[-1]):
                labels.clear()
                if not any(each.startswith(("bl\t", "ret")) for each in code[start:]):
                    yield code[start:]


def floats_stored(loop: list[str]) -> int:
    stores = [line for line in loop if re.match(r"st\w+\tq", line) and "[sp" not in line]
    return sum(8 if line.startswith("stp") else 4 for line in stores)


def cycles(loop: list[str], cpu: str) -> float:
    command = [os.environ.get("LLVM_MCA", "llvm-mca"), "-mtriple=aarch64", f"-mcpu={cpu}"]
    report = subprocess.run(
        [*command, "-iterations=200"],
        input="\n".join(loop),
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / 200


def main() -> None:
    with open(sys.argv[1]) as file:
        functions = re.findall(r"^(\w[\w.]*):[^\n]*\n(.*?)\.cfi_endproc", file.read(), re.S | re.M)
    cpus = sys.argv[2:]
    print("cycles for four floats on", *cpus, "| uses of the stack | function")
    for name, body in functions:
        loops = [
            loop
            for loop in inner_loops(body)
            if floats_stored(loop) and 4 * len(loop) > 10 * floats_stored(loop)
        ]
        if loops:
            loop = min(loops, key=lambda each: (-floats_stored(each), len(each)))
            figures = [f"{4 * cycles(loop, cpu) / floats_stored(loop):6.1f}" for cpu in cpus]
            print(*figures, "|", sum("[sp" in line for line in loop), "|", name)


if __name__ == "__main__":
    main()
