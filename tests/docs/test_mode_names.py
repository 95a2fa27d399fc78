"""The table of other libraries' mode names in docs/modes.md agrees with those libraries."""

import re
from pathlib import Path

import numpy as np
import pytest

import padext

PAGE = Path(__file__).resolve().parents[2] / "docs" / "modes.md"
SIGNAL = np.array([2.0, 3.0, 7.0, 6.0, 1.0, 2.5, 4.0])
WIDTH = 4


def scipy_pad(name):
    ndimage = pytest.importorskip("scipy.ndimage")
    # A filter with one tap at its end shifts that side's border into view.
    taps = np.eye(2 * WIDTH + 1)
    before, after = (ndimage.correlate(SIGNAL, taps[end], mode=name) for end in (0, -1))
    return np.concatenate([before[:WIDTH], SIGNAL, after[-WIDTH:]])


def opencv_pad(name):
    cv2 = pytest.importorskip("cv2")
    return cv2.copyMakeBorder(SIGNAL[None], 0, 0, WIDTH, WIDTH, getattr(cv2, name))[0]


def torch_pad(name):
    torch = pytest.importorskip("torch")
    return torch.nn.functional.pad(torch.tensor(SIGNAL[None]), (WIDTH, WIDTH), name)[0].numpy()


def pywavelets_pad(name):
    return pytest.importorskip("pywt").pad(SIGNAL, WIDTH, name)


LIBRARIES = {
    "SciPy ndimage": scipy_pad,
    "OpenCV": opencv_pad,
    "PyTorch": torch_pad,
    "PyWavelets": pywavelets_pad,
}


def translations():
    table = re.search(r"(?m)^\| padext \|.*\n(\|.*\n)+", PAGE.read_text(encoding="utf-8"))[0]
    header, _, *rows = (line.split("|")[1:-1] for line in table.splitlines())
    for row in rows:
        ours, *theirs = (re.findall(r"`(.+?)`", cell) for cell in row)
        for library, names in zip(header[1:], theirs, strict=True):
            yield from ((library.strip(), name, ours) for name in names)


def test_table_covers_every_library():
    assert {library for library, _, _ in translations()} == set(LIBRARIES)


@pytest.mark.parametrize(("library", "name", "ours"), list(translations()), ids=str)
def test_name_means_what_the_table_says(library, name, ours):
    keywords = {"reflect_type": ours[1]} if len(ours) > 1 else {}
    expected = padext.pad(SIGNAL, WIDTH, ours[0], **keywords)
    np.testing.assert_array_equal(LIBRARIES[library](name), expected, strict=True)
