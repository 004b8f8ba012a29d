"""Each job: its peer, its input at each size, and what counts as the same answer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from inputs import Input, Inputs

SIZES = ["small", "paper", "large"]
Check = Callable[[np.ndarray, np.ndarray], tuple[bool, str]]
Maker = Callable[[Inputs], Input]


def within(tolerance: float) -> Check:
    """Of the peer's largest value."""

    def check(ours: np.ndarray, peer: np.ndarray) -> tuple[bool, str]:
        gap = np.abs(ours - peer).max() / max(np.abs(peer).max(), 1e-300)
        return gap <= tolerance, f"to {gap:.0e}" if gap else "exactly"

    return check


def mostly(tolerance: float, why: str) -> Check:
    def check(ours: np.ndarray, peer: np.ndarray) -> tuple[bool, str]:
        gap = np.abs(ours - peer).sum() / np.abs(peer).sum()
        return gap <= tolerance, f"to {gap:.1%} on average; {why}"

    return check


def same_scores(tolerance: float) -> Check:
    def check(ours: np.ndarray, peer: np.ndarray) -> tuple[bool, str]:
        close = np.all(np.abs(ours - peer) <= tolerance * np.maximum(peer, 0.2))
        return bool(close), f"error {ours.mean():.4f} and {peer.mean():.4f}"

    return check


def same_picks(ours: np.ndarray, peer: np.ndarray) -> tuple[bool, str]:
    agreeing = int(np.cumprod(ours == peer).sum())
    return agreeing == len(peer), f"{agreeing} of {len(peer)} picks, in order"


def same_start(ours: np.ndarray, peer: np.ndarray) -> tuple[bool, str]:
    """scikit-learn's LAR leaves the least-angle path once a coefficient crosses 0."""
    agreeing = int(np.cumprod(ours[: len(peer)] == peer).sum())
    return agreeing >= 5, f"the first {agreeing} picks, until it flips a sign"


def same_axes(ours: np.ndarray, peer: np.ndarray) -> tuple[bool, str]:
    """Each column up to its sign, scale and shift."""
    a, b = ((scores - scores.mean(0)) / scores.std(0) for scores in (ours, peer))
    return within(1e-3)(a * np.sign((a * b).sum(0)), b)


def unchecked(why: str) -> Check:
    return lambda _ours, _peer: (True, f"not compared: {why}")


@dataclass
class Job:
    peer: str | None
    inputs: dict[str, Maker]
    check: Check = same_picks
    ours: str | None = None  # our job, if it has another name
    alone: tuple[str, ...] = ()  # sizes at which the peer would not fit in memory


def sizes(small: Maker | None, paper: Maker | None, large: Maker | None) -> dict[str, Maker]:
    return {name: maker for name, maker in zip(SIZES, (small, paper, large), strict=True) if maker}


def table(rows: int, width: int, target: str = "groups") -> Maker:
    return lambda inputs: inputs.table(rows, width, target)


def faces(source: str, rows: int, what: str, width: int = 0, target: str = "age") -> Maker:
    return lambda inputs: inputs.faces(source, rows, what, width, target)


def photographs(source: str, count: int) -> Maker:
    return lambda inputs: inputs.photographs(source, count)


def files(extension: str, rows: int) -> dict[str, Maker]:
    small, paper, large = (
        lambda i, n=n: i.file(n, 200, extension) for n in (200, rows // 10, rows)
    )
    return sizes(small, paper, large)


WIDE = sizes(table(150, 300), faces("fgnet", 800, "bif", 3208, "groups"), table(2000, 12800))
TALL = sizes(table(300, 50), table(6000, 600), table(60000, 600))
LBP = sizes(
    table(600, 200, "gender"),
    faces("utkface", 12000, "lbp", 2478, "gender"),
    table(24000, 2478, "gender"),
)
AGES = sizes(table(400, 30, "age"), faces("utkface", 8000, "hog", 150), table(24000, 150, "age"))
CLASSES = sizes(
    table(400, 30, "gender"),
    faces("utkface", 12000, "hog", 100, "gender"),
    table(36000, 100, "gender"),
)
MANY_CLASSED = CLASSES | {"large": table(120000, 100, "gender")}
FEW_CROPS = sizes(
    faces("drawn", 60, "pixels"), faces("fgnet", 1002, "pixels"), faces("utkface", 10020, "pixels")
)
CROPS = sizes(
    faces("drawn", 60, "pixels"), faces("utkface", 12000, "pixels"), faces("drawn", 48000, "pixels")
)
FGNET = sizes(photographs("drawn", 60), photographs("fgnet", 1002), photographs("drawn", 10020))
UTKFACE = sizes(photographs("drawn", 60), photographs("utkface", 1002), photographs("drawn", 10020))
STUDY = sizes(None, faces("fgnet", 1002, "bif", 3208, "groups"), None)
POINTS = sizes(table(100, 3), table(10000, 3), table(100000, 3))
SK, CV, NP, BOTH = "scikit-learn", "OpenCV", "NumPy", "NumPy, scikit-learn"
MPL, PICTURE = "Matplotlib", unchecked("a picture")

JOBS: dict[str, Job] = {
    "resize": Job(CV, UTKFACE, mostly(0.01, "it crops to whole pixels")),
    "align": Job(CV, FGNET, mostly(0.01, "it filters twice")),
    "detect": Job(None, sizes(None, FGNET["paper"], None)),
    "warp": Job(CV, FGNET, mostly(0.02, "it filters twice")),
    "mirror": Job(NP, CROPS, within(1e-15)),
    "pixels": Job(NP, CROPS, within(1e-15)),
    "bif": Job(CV, FEW_CROPS, within(1e-4)),
    "lbp": Job("scikit-image", CROPS, mostly(0.02, "it rounds between equal pixels")),
    "hog": Job("scikit-image", CROPS, within(1e-4)),
    "hog-opencv": Job(CV, CROPS, unchecked("it weights and interpolates"), ours="hog"),
    "gist": Job("SciPy", FEW_CROPS, within(1e-4)),
    "aam": Job("OpenCV, scikit-learn", FGNET, unchecked("it samples the texture another way")),
    "scale": Job(SK, TALL, within(1e-12)),
    "sqrt": Job(NP, TALL, within(1e-12)),
    "impute": Job(SK, TALL, within(1e-12)),
    "encode": Job(SK, TALL, within(1e-12)),
    "graph": Job(SK, TALL | {"large": table(20000, 600)}, within(1e-9)),
    "plo": Job(BOTH, WIDE),
    "plo-tall": Job(BOTH, sizes(None, table(6000, 600), table(60000, 600)), alone=("large",)),
    "laplacian": Job(BOTH, WIDE),
    "fisher": Job(SK, WIDE),
    "lar": Job(SK, WIDE, same_start),
    "adaboost": Job(SK, WIDE, unchecked("it splits by Gini and reuses features")),
    "rankboost": Job("NumPy, SciPy", WIDE),
    "fsed": Job(NP, WIDE),
    "mrmr": Job(NP, WIDE),
    "pca": Job(SK, TALL, same_axes),
    "lda": Job(SK, TALL, same_axes),
    "kpls": Job(SK, TALL, same_axes),
    "kcca": Job(BOTH, TALL | {"large": table(15000, 600)}, same_axes),
    "kpca": Job(SK, LBP, same_scores(0.01)),
    "skpca": Job("SciPy, scikit-learn", LBP, same_scores(0.01)),
    "klda": Job("SciPy, scikit-learn", LBP, same_scores(0.01)),
    "nystrom": Job(SK, LBP | {"large": table(120000, 600, "gender")}, same_scores(0.15)),
    "nystrom-train": Job(None, sizes(None, None, table(200000, 600, "gender"))),
    "ohrank": Job("LIBSVM", AGES, same_scores(0.005)),
    "semi-ohrank": Job(
        "SciPy, LIBSVM",
        sizes(table(400, 30), table(14000, 150), table(28000, 150)),
        same_scores(0.005),
    ),
    "svm": Job("LIBLINEAR", MANY_CLASSED, same_scores(0.1)),
    "svm-squared": Job(
        "LIBLINEAR, squared hinge", MANY_CLASSED, unchecked("it has another loss"), ours="svm"
    ),
    "svm-rbf": Job("LIBSVM", CLASSES, same_scores(0.01)),
    "svr": Job("LIBSVM", AGES, same_scores(0.005)),
    "ridge": Job(SK, TALL, same_scores(1e-6)),
    "lsrank": Job(SK, AGES, same_scores(0.001)),
    "concat": Job(SK, TALL, same_axes),
    "fuse": Job("LIBSVM, scikit-learn", AGES, same_scores(0.005)),
    "ensemble": Job("LIBSVM", CLASSES, same_scores(0.25)),
    "read-csv": Job("pandas", files("csv", 110000), within(1e-15)),
    "read-csv.gz": Job("pandas", files("csv.gz", 110000), within(1e-15)),
    "read-arff": Job("pandas", files("arff", 110000), within(1e-15)),
    "read-libsvm": Job(SK, files("libsvm", 50000), within(1e-15)),
    "read-npy": Job(NP, files("npy", 250000), within(0)),
    "read-npz": Job(NP, files("npz", 250000), within(0)),
    "read-mat": Job("SciPy", files("mat", 250000), within(0)),
    "read-flab": Job(NP, files("flab", 250000), within(0)),
    "write-csv": Job(
        "pandas", TALL | {"large": table(20000, 600)}, unchecked("the tests read it back")
    ),
    "write-npz": Job(NP, TALL, unchecked("the tests read it back")),
    "write-mat": Job("SciPy", TALL, unchecked("the tests read it back")),
    "plot-scatter": Job(MPL, POINTS, PICTURE),
    "plot-scatter3d": Job(MPL, POINTS, PICTURE),
    "plot-curve": Job(MPL, POINTS, PICTURE),
    "plot-histogram": Job(MPL, POINTS, PICTURE),
    "plot-graph": Job(MPL, sizes(table(100, 2), table(1000, 2), table(10000, 2)), PICTURE),
    "plot-bars": Job(MPL, POINTS, PICTURE),
    "plot-confusion": Job(MPL, POINTS, PICTURE),
    "plot-faces": Job(MPL, FEW_CROPS, PICTURE),
    "study": Job(BOTH, STUDY, same_scores(0.08)),
    "lopo": Job(SK, STUDY, same_scores(0.05)),
    "morph": Job(None, sizes(None, faces("drawn", 54904, "lbp", 2478, "gender"), None)),
}
