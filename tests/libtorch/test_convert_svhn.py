"""Runs examples/deep/convert_svhn.py on files with SVHN's layout, then `deep` on its output."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import savemat

SCRIPT = Path(__file__).resolve().parents[2] / "examples/deep/convert_svhn.py"


class ConvertSvhnTest(unittest.TestCase):
    def test_images_keep_their_pixels_and_the_label_10_becomes_the_class_0(self) -> None:
        pixels = np.random.default_rng(1).integers(256, size=(32, 32, 3, 3), dtype=np.uint8)
        with tempfile.TemporaryDirectory() as directory:
            for split in ("train", "test"):
                savemat(f"{directory}/{split}_32x32.mat", {"X": pixels, "y": [[1], [10], [9]]})
            subprocess.check_call([sys.executable, SCRIPT, directory])
            for index, digit in enumerate((1, 0, 9)):
                with Image.open(f"{directory}/test/{digit}/{index:06}.png") as image:
                    np.testing.assert_array_equal(image, pixels[..., index])
            command = [os.environ["ACTFN_DEEP"], "--data", directory, "--steps", "1"]
            output = subprocess.check_output(command, text=True)
        self.assertIn("3 training and 3 test images of 3 classes", output)


if __name__ == "__main__":
    unittest.main()
