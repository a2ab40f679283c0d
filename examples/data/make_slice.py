"""Writes the first images of Fashion-MNIST's two parts, unaltered, beside this script."""

import argparse
import gzip
import math
import struct
from pathlib import Path

COUNTS = {"train": 1700, "t10k": 500}
ITEM_SHAPES = {"images-idx3-ubyte.gz": (28, 28), "labels-idx1-ubyte.gz": ()}


def first_items(path: Path, count: int, shape: tuple[int, ...]) -> bytes:
    """An IDX file of the first `count` items of the gzipped one at `path`."""
    dimensions = 1 + len(shape)
    header = struct.pack(f">{1 + dimensions}I", 0x800 + dimensions, count, *shape)
    size = count * math.prod(shape)
    with gzip.open(path) as file:
        found, body = file.read(len(header)), file.read(size)
    if found[:4] != header[:4] or found[8:] != header[8:] or len(body) != size:
        raise SystemExit(f"{path}: is not an IDX file with {count} items of shape {shape}")
    return header + body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the directory of the four gzipped files")
    source = parser.parse_args().source
    try:
        files = {
            f"{part}-{kind}": first_items(source / f"{part}-{kind}", count, shape)
            for part, count in COUNTS.items()
            for kind, shape in ITEM_SHAPES.items()
        }
    except (OSError, EOFError) as error:
        raise SystemExit(f"{source}: {error}") from error
    for name, content in files.items():
        Path(__file__).with_name(name).write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
