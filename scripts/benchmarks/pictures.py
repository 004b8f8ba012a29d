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
from scipy.sparse import csr_matrix
from scipy.spatial import Delaunay
from skimage import feature
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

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
        zoom = min(image.shape[0] / HEIGHT, image.shape[1] / WIDTH)
        top, left = (
            round((have - zoom * want) / 2)
            for have, want in zip(image.shape, (HEIGHT, WIDTH), strict=True)
        )
        centre = image[top : image.shape[0] - top, left : image.shape[1] - left]
        return cv2.resize(centre, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA).ravel()

    return threaded(shrink, images_in(folder))


def cut(
    path: Path, marks: np.ndarray, size: tuple[int, int], eye: complex
) -> tuple[np.ndarray, np.ndarray]:
    """A crop and its landmarks. Warps to a larger size and averages down, since warpAffine has no
    area filter."""
    over = 256 // size[0]
    width, height = over * size[0], over * size[1]
    turn = (marks[36] - marks[31]) / ((1 - 2 * eye.real) * width)
    shift = marks[31] - turn * (eye.real * width - 0.5 + 1j * (eye.imag * height - 0.5))
    place = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    image, flags = (
        cv2.imread(str(path), cv2.IMREAD_GRAYSCALE),
        cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    )
    large = cv2.warpAffine(
        image, place, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    placed = ((marks - shift) / turn + 0.5 + 0.5j) / over - 0.5 - 0.5j
    return cv2.resize(large, size, interpolation=cv2.INTER_AREA), placed


def aligned(
    folder: Path, size: tuple[int, int] = (WIDTH, HEIGHT), eye: complex = 0.27 + 0.3j
) -> tuple[np.ndarray, np.ndarray]:
    points, paths = {path.stem.lower(): path for path in folder.rglob("*.pts")}, images_in(folder)
    shapes = np.empty((len(paths), 68), complex)

    def one(i: int) -> np.ndarray:
        words = points[paths[i].stem.lower()].read_text().split()[5:-1]
        crop, shapes[i] = cut(paths[i], np.array(words, float).view(complex), size, eye)
        return crop

    return threaded(one, range(len(paths))), shapes


def align(folder: Path) -> np.ndarray:
    return aligned(folder)[0].reshape(-1, HEIGHT * WIDTH)


def warped(
    faces: np.ndarray, shapes: np.ndarray, mean: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """Piecewise affine. One sparse product places every pixel of a face."""
    mesh, pixels = Delaunay(np.c_[mean.real, mean.imag]), np.argwhere(np.ones(size[::-1]))[:, ::-1]
    triangle = mesh.find_simplex(pixels)
    affine = mesh.transform[triangle]
    shares = np.einsum("pij,pj->pi", affine[:, :2], pixels - affine[:, 2])
    shares = np.c_[shares, 1 - shares.sum(1)].astype(np.float32) * (triangle >= 0)[:, None]
    starts = np.arange(len(pixels) + 1) * 3
    blend = csr_matrix(
        (shares.ravel(), mesh.simplices[triangle].ravel(), starts), (len(pixels), len(mean))
    )
    corners = shapes.astype(np.complex64).view(np.float32).reshape(len(shapes), -1, 2)

    def one(i: int) -> np.ndarray:
        places = (blend @ corners[i]).reshape(size[1], size[0], 2)
        return cv2.remap(
            faces[i], places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        ).ravel()

    return threaded(one, range(len(faces)))


def warp(folder: Path) -> np.ndarray:
    faces, shapes = aligned(folder)
    steps = (-0.2, 0.5, 1.2)
    frame = [WIDTH * x + 1j * HEIGHT * y for y in steps for x in steps if (x, y) != (0.5, 0.5)]
    shapes = np.hstack([shapes, np.tile(frame, (len(shapes), 1))])
    return warped(faces, shapes, shapes.mean(0), (WIDTH, HEIGHT))


def aam(folder: Path) -> np.ndarray:
    faces, shapes = aligned(folder, (128, 128), 0.344 + 0.25j)
    centred = shapes - shapes.mean(1, keepdims=True)
    mean = centred.mean(0)
    for _ in range(4):
        fitted = centred * (centred.conj() @ mean / (np.abs(centred) ** 2).sum(1))[:, None]
        mean = fitted.mean(0) / np.linalg.norm(fitted.mean(0))
    drawn = (mean - mean.real.min() - 1j * mean.imag.min()) * 64 / np.ptp(mean.real)
    textures = warped(faces, shapes, drawn, (64, int(drawn.imag.max()) + 1))
    textures = scale(textures[:, np.ptp(textures, axis=0) > 0].astype(float), axis=1)
    pca = PCA(min(109, len(faces) - 1), random_state=0)
    parts = [pca.fit_transform(part) for part in (fitted.view(float), textures)]
    return pca.fit_transform(np.hstack([part / np.linalg.norm(part) for part in parts]))


def pixels(faces: np.ndarray) -> np.ndarray:
    return faces.reshape(len(faces), -1) / 255


def mirror(faces: np.ndarray) -> np.ndarray:
    return pixels(np.concatenate([faces, faces[:, :, ::-1]]))


def draw_folder(folder: Path, faces: Path) -> None:
    """Drawn crops, enlarged to FG-NET's size, with made-up landmarks in its layout."""
    folder.mkdir()
    random = np.random.default_rng(0)
    usual = random.uniform((60, 100), (340, 420), (68, 2))
    usual[27:32], usual[32:37] = (120, 150), (280, 152)
    usual += random.normal(0, 6, (68, 2))
    for number, face in enumerate(crops(np.load(faces)["X"])):
        marks = "".join(f"{x:.3f} {y:.3f}\n" for x, y in usual + random.normal(0, 2, (68, 2)))
        text = "version: 1\nn_points: 68\n{\n" + marks + "}\n"
        cv2.imwrite(str(folder / f"face{number:06}.jpg"), cv2.resize(face, (400, 480)))
        (folder / f"face{number:06}.pts").write_text(text)


if __name__ == "__main__":
    draw_folder(Path(sys.argv[1]), Path(sys.argv[2]))
