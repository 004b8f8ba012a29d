"""The peers for images: OpenCV, scikit-image and SciPy, with every core."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import scipy.fft as fft
from joblib import Parallel, delayed
from skimage import feature

CORES = len(os.sched_getaffinity(0))
WIDTH, HEIGHT = 60, 70
cv2.setNumThreads(1)


def threaded(action: Callable, items: Iterable) -> np.ndarray:
    """OpenCV and scikit-image's LBP release the interpreter's lock."""
    with ThreadPoolExecutor(CORES) as pool:
        parts = pool.map(
            lambda part: [action(item) for item in part], np.array_split(items, 8 * CORES)
        )
        return np.array([row for part in parts for row in part])


def crops(X: np.ndarray) -> np.ndarray:
    return np.rint(255 * X).astype(np.uint8).reshape(-1, HEIGHT, WIDTH)


def bif(faces: np.ndarray) -> np.ndarray:
    extractor = cv2.face.BIF_create(8, 4)
    return threaded(lambda face: extractor.compute(face.astype(np.float32) / 255).ravel(), faces)


def lbp(faces: np.ndarray) -> np.ndarray:
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    first_bin = (rows // 10 * 6 + columns // 10) * 59

    def describe(face: np.ndarray) -> np.ndarray:
        codes = feature.local_binary_pattern(face, 8, 1, "nri_uniform").astype(int)
        return np.bincount((first_bin + codes).ravel(), minlength=42 * 59)

    return threaded(describe, faces)


def hog(faces: np.ndarray) -> np.ndarray:
    def describe(part: np.ndarray) -> list[np.ndarray]:
        return [feature.hog(face / 255, 9, (6, 6), (2, 2)) for face in part]

    return np.vstack(
        Parallel(CORES)(delayed(describe)(part) for part in np.array_split(faces, CORES))
    )


def hog_opencv(faces: np.ndarray) -> np.ndarray:
    extractor = cv2.HOGDescriptor((60, 66), (12, 12), (6, 6), (6, 6), 9)
    return threaded(lambda face: extractor.compute(face[:66]), faces)


def gist(faces: np.ndarray) -> np.ndarray:
    side, top, left = 96, 13, 18
    fy, fx = np.meshgrid(*[fft.fftfreq(side, 1 / side)] * 2, indexing="ij")
    low_pass = np.exp(-(fx**2 + fy**2) * np.log(2) / 16).astype(np.float32)
    turned = np.arctan2(fy, fx) + np.pi * np.arange(8)[:, None, None] / 8
    angle = (turned + np.pi) % (2 * np.pi) - np.pi
    off = np.hypot(fx, fy) / side / (0.3 / 1.85 ** np.arange(4))[:, None, None, None] - 1
    bank = (
        np.exp(np.maximum(-3.5 * off**2 - 2 * np.pi * angle**2, -40))
        .reshape(32, side, side)
        .astype(np.float32)
    )
    rows, columns = np.arange(5) * HEIGHT // 4, np.arange(5) * WIDTH // 4

    def describe(face: np.ndarray) -> np.ndarray:
        image = np.log1p(np.pad(face, [(top, top), (left, left)], "symmetric").astype(np.float32))
        image -= fft.ifft2(fft.fft2(image) * low_pass).real
        image /= 0.2 + np.sqrt(np.abs(fft.ifft2(fft.fft2(image**2) * low_pass).real))
        energy = np.abs(
            fft.ifft2(fft.fft2(image) * bank, overwrite_x=True)[:, top:-top, left:-left]
        )
        sums = np.add.reduceat(np.add.reduceat(energy, rows[:4], 1), columns[:4], 2)
        return (sums / np.outer(np.diff(rows), np.diff(columns))).ravel()

    return threaded(describe, faces)


def images_in(folder: Path) -> list[Path]:
    return sorted((path for path in folder.rglob("*") if path.suffix.lower() == ".jpg"), key=str)


def resize(folder: Path) -> np.ndarray:
    def shrink(path: Path) -> np.ndarray:
        image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        scale = min(image.shape[0] / HEIGHT, image.shape[1] / WIDTH)
        top, left = (
            round((have - scale * want) / 2)
            for have, want in zip(image.shape, (HEIGHT, WIDTH), strict=True)
        )
        centre = image[top : image.shape[0] - top, left : image.shape[1] - left]
        return cv2.resize(centre, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA).ravel()

    return threaded(shrink, images_in(folder))


def align(folder: Path) -> np.ndarray:
    """Warps to four times the size and averages down, since warpAffine has no area filter."""
    points = {path.stem.lower(): path for path in folder.rglob("*.pts")}

    def cut(path: Path) -> np.ndarray:
        marks = np.array(points[path.stem.lower()].read_text().split()[5:-1], float).reshape(
            -1, 2
        ) @ [1, 1j]
        scale = (marks[36] - marks[31]) / (0.46 * 4 * WIDTH)
        shift = marks[31] - scale * (0.27 * 4 * WIDTH - 0.5 + 1j * (0.3 * 4 * HEIGHT - 0.5))
        place = np.array(
            [[scale.real, -scale.imag, shift.real], [scale.imag, scale.real, shift.imag]]
        )
        image, flags = (
            cv2.imread(str(path), cv2.IMREAD_GRAYSCALE),
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        large = cv2.warpAffine(
            image, place, (4 * WIDTH, 4 * HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return cv2.resize(large, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA).ravel()

    return threaded(cut, images_in(folder))


def draw_folder(folder: Path, faces: Path) -> None:
    """Drawn crops, enlarged to FG-NET's size, with made-up landmarks in its layout."""
    folder.mkdir()
    marks = np.full((68, 2), 200.0)
    marks[27:32], marks[32:37] = (120, 150), (280, 152)
    text = "version: 1\nn_points: 68\n{\n" + "".join(f"{x} {y}\n" for x, y in marks) + "}\n"
    for number, face in enumerate(crops(np.load(faces)["X"])):
        cv2.imwrite(str(folder / f"face{number:06}.jpg"), cv2.resize(face, (400, 480)))
        (folder / f"face{number:06}.pts").write_text(text)


if __name__ == "__main__":
    draw_folder(Path(sys.argv[1]), Path(sys.argv[2]))
