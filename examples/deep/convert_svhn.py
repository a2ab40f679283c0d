"""Converts SVHN's train_32x32.mat and test_32x32.mat to the class directories that `deep` reads."""

import argparse
from pathlib import Path

from PIL import Image
from scipy.io import loadmat

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("directory", type=Path, help="holds the two files, and receives train and test")
directory = parser.parse_args().directory
for split in ("train", "test"):
    mat_file = directory / f"{split}_32x32.mat"
    if not mat_file.is_file():
        parser.error(f"{mat_file}: no such file")
    arrays = loadmat(mat_file)
    for index, label in enumerate(arrays["y"].ravel()):
        class_directory = directory / split / str(int(label) % 10)  # The digit 0 has the label 10.
        class_directory.mkdir(parents=True, exist_ok=True)
        Image.fromarray(arrays["X"][..., index]).save(class_directory / f"{index:06}.png")
