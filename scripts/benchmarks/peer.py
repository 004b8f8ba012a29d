"""The peers' side of one job:  peer.py JOB INPUT ANSWER.npz

Prints the best time of several runs, loading excluded, and the peak memory.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import methods
import numpy as np
from joblib import Parallel, delayed
from methods import Array, OHRank, default_gamma
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge, lars_path
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneGroupOut
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC

Data = SimpleNamespace


def scaled(d: Data) -> Array:
    return StandardScaler().fit_transform(d.X)


def picks(d: Data) -> int:
    return min(150, d.X.shape[1] // 2)


def halves(d: Data) -> tuple[Array, Array, Array, Array]:
    """The first half of the rows trains and the second tests, both scaled by the first."""
    half = len(d.X) // 2
    X = StandardScaler().fit(d.X[:half]).transform(d.X)
    return X[:half], d.y[:half], X[half:], d.y[half:]


def error(d: Data, learner: Callable, labelled: float = 1) -> float:
    X, y, X_test, y_test = halves(d)
    y = np.where(np.arange(len(y)) < labelled * len(y), y, np.nan)
    return np.abs(learner(X).fit(X, y).predict(X_test) - y_test).mean()


def predict_with(machine: SVC | SVR, X: Array, y: Array, X_test: Array) -> Array:
    """Faster than letting LIBSVM compute the kernel."""
    gamma = default_gamma(X)
    machine.set_params(kernel="precomputed", cache_size=2000).fit(rbf_kernel(X, gamma=gamma), y)
    return machine.predict(rbf_kernel(X_test, X, gamma=gamma))


def precomputed(d: Data, machine: SVC | SVR) -> float:
    X, y, X_test, y_test = halves(d)
    return np.abs(predict_with(machine, X, y, X_test) - y_test).mean()


def fuse(d: Data) -> float:
    X, y, X_test, y_test = halves(d)
    both = predict_with(SVR(), X, y, X_test) + Ridge().fit(X, y).predict(X_test)
    return np.abs(both / 2 - y_test).mean()


def ensemble(d: Data) -> float:
    X, y, X_test, y_test = halves(d)
    samples = np.random.default_rng(0).integers(0, len(X), (5, len(X) // 4))
    votes = np.mean([predict_with(SVC(), X[rows], y[rows], X_test) for rows in samples], 0)
    return np.abs(votes.round() - y_test).mean()


def classify(d: Data, project: Callable, svm: SVC | LinearSVC | None = None) -> float:
    X, y, X_test, y_test = halves(d)
    Z, Z_test = project(X, y, X_test)
    pipeline = make_pipeline(StandardScaler(), svm or SVC(kernel="linear", cache_size=2000))
    return np.abs(pipeline.fit(Z, y).predict(Z_test) - y_test).mean()


def kpca(X: Array, _: Array, X_test: Array) -> tuple[Array, Array]:
    model = KernelPCA(
        100, kernel="rbf", gamma=default_gamma(X), eigen_solver="arpack", random_state=0
    )
    return model.fit_transform(X), model.transform(X_test)


def nystrom(X: Array, _: Array, X_test: Array) -> tuple[Array, Array]:
    sample = Nystroem(gamma=default_gamma(X), n_components=min(2000, len(X) // 4), random_state=0)
    dims = min(100, sample.n_components - 1)
    model = make_pipeline(sample, PCA(dims, svd_solver="covariance_eigh", copy=False))
    return model.fit_transform(X), model.transform(X_test)


def lar(X: Array, y: Array, dims: int) -> list[int]:
    """Some of its steps add no feature."""
    return lars_path(X, y - y.mean(), max_iter=dims * 4 // 3, return_path=False)[1][:dims]


def study_fold(X: Array, y: Array, train: Array, test: Array) -> list[list[float]]:
    X = StandardScaler().fit(X[train]).transform(X)
    own, labels = X[train], y[train]
    orders = [methods.plo(own, labels, 150), np.argsort(methods.laplacian(own))]
    orders += [np.argsort(-f_classif(own, labels)[0]), lar(own, labels, 150)]

    def errors(chosen: Array) -> float:
        return np.abs(
            OHRank().fit(own[:, chosen], labels).predict(X[test][:, chosen]) - y[test]
        ).sum()

    return [[errors(order[:dims]) for dims in range(10, 151, 10)] for order in orders]


def study(d: Data) -> Array:
    folds = Parallel(-1)(
        delayed(study_fold)(d.X, d.y, *split) for split in GroupKFold(5).split(d.X, d.y, d.subject)
    )
    return np.sum(folds, 0).mean(1) / len(d.y)


def lopo_fold(d: Data, train: Array, test: Array) -> float:
    pipeline = make_pipeline(StandardScaler(), SelectKBest(k=150), OHRank())
    search = GridSearchCV(
        pipeline, {"ohrank__C": [0.3, 1, 3]}, scoring="neg_mean_absolute_error", cv=GroupKFold(3)
    )
    return np.abs(
        search.fit(d.X[train], d.y[train], groups=d.subject[train]).predict(d.X[test]) - d.y[test]
    ).sum()


def lopo(d: Data) -> float:
    splits = LeaveOneGroupOut().split(d.X, d.y, d.subject)
    return sum(Parallel(-1)(delayed(lopo_fold)(d, *split) for split in splits)) / len(d.y)


def read(path: Path) -> Array:
    import pandas as pd
    from scipy.io import loadmat
    from sklearn.datasets import load_svmlight_file

    if path.suffix in (".csv", ".gz"):
        return pd.read_csv(path).iloc[:, :-1]
    if path.suffix == ".arff":  # far faster than SciPy's reader
        return pd.read_csv(path, comment="@", header=None).iloc[:, :-1]
    if path.suffix == ".libsvm":
        return load_svmlight_file(path)[0]
    if path.suffix == ".flab":
        return max(np.load(path).values(), key=np.size)
    return {".npy": np.load, ".npz": lambda p: np.load(p)["X"], ".mat": lambda p: loadmat(p)["X"]}[
        path.suffix
    ](path)


def write(d: Data, extension: str) -> Array:
    import pandas as pd
    from scipy.io import savemat

    Path(f"out.{extension}").unlink(missing_ok=True)
    if extension == "csv":
        pd.DataFrame(d.X).assign(y=d.y).to_csv("out.csv", index=False)
    elif extension == "mat":
        savemat("out.mat", {"X": d.X, "y": d.y})
    else:
        np.savez("out.npz", X=d.X, y=d.y)
    return d.X


def plot(d: Data, kind: str) -> int:
    import plots

    return plots.draw(d, kind)


def picture_job(name: str) -> Callable:
    import pictures

    action = getattr(pictures, name.replace("-", "_"))
    return lambda d: action(d if isinstance(d, Path) else d.faces)


JOBS: dict[str, Callable] = {
    "scale": scaled,
    "sqrt": lambda d: np.copysign(np.sqrt(np.abs(d.X)), d.X),
    "impute": lambda d: SimpleImputer().fit_transform(d.X),
    "encode": lambda d: np.hstack(
        [d.X, OneHotEncoder(sparse_output=False).fit_transform(d.subject[:, None] % 10)]
    ),
    "graph": lambda d: methods.graph(d.X).sum() / 2,
    "plo": lambda d: methods.plo(scaled(d), d.y, picks(d)),
    "laplacian": lambda d: np.argsort(methods.laplacian(scaled(d)))[: picks(d)],
    "fisher": lambda d: np.argsort(-f_classif(scaled(d), d.y)[0])[: picks(d)],
    "lar": lambda d: lar(scaled(d), d.y, picks(d)),
    "adaboost": lambda d: [
        s.tree_.feature[0] for s in AdaBoostClassifier(n_estimators=picks(d)).fit(scaled(d), d.y)
    ],
    "rankboost": lambda d: methods.rankboost(scaled(d), d.y, d.subject, picks(d)),
    "fsed": lambda d: methods.fsed(scaled(d), d.y, picks(d)),
    "mrmr": lambda d: methods.mrmr(scaled(d), d.y, picks(d)),
    "pca": lambda d: PCA(20, svd_solver="arpack").fit_transform(d.X),
    "lda": lambda d: LinearDiscriminantAnalysis(solver="eigen").fit_transform(d.X, d.y),
    "kpls": lambda d: PLSRegression(20, scale=False).fit(d.X, d.y).x_scores_,
    "kcca": lambda d: methods.klda(d.X, d.y, d.X[:1])[0],
    "kpca": lambda d: classify(d, kpca),
    "skpca": lambda d: classify(d, methods.skpca),
    "klda": lambda d: classify(d, methods.klda),
    "nystrom": lambda d: classify(d, nystrom, LinearSVC()),
    "ohrank": lambda d: error(d, lambda _: OHRank()),
    "semi-ohrank": lambda d: error(d, lambda _: OHRank(rho=0.01), 6 / 7),
    "svm": lambda d: error(d, lambda _: LinearSVC(loss="hinge")),
    "svm-squared": lambda d: error(d, lambda _: LinearSVC()),
    "svm-rbf": lambda d: precomputed(d, SVC()),
    "svr": lambda d: precomputed(d, SVR()),
    "ridge": lambda d: error(d, lambda _: Ridge()),
    "lsrank": lambda d: error(d, lambda _: methods.LSRank()),
    "concat": lambda d: make_union(StandardScaler(), PCA(20, svd_solver="arpack")).fit_transform(
        d.X
    ),
    "fuse": fuse,
    "ensemble": ensemble,
    "study": study,
    "lopo": lopo,
}
JOBS["plo-tall"] = JOBS["plo"]


def find_job(name: str) -> Callable:
    family, _, member = name.partition("-")
    by_family = {
        "read": read,
        "write": lambda d: write(d, member),
        "plot": lambda d: plot(d, member),
    }
    return JOBS.get(name) or by_family.get(family) or picture_job(name)


def load(name: str, path: Path) -> Data | Path:
    if name.startswith("read") or path.is_dir():
        return path
    with np.load(path) as arrays:
        data = Data(**{key: arrays[key] for key in ("X", "y", "subject") if key in arrays})
    if "pixels" in path.name:
        data.faces = np.rint(255 * data.X).astype(np.uint8).reshape(-1, 70, 60)
    if name == "plot-graph":
        data.edges = np.argwhere(np.triu(methods.graph(data.X).toarray()))
    return data


def main(name: str, path: str, answer_path: str) -> None:
    job, data, times, answer = find_job(name), load(name, Path(path)), [], None
    while sum(times) < 0.5 or (len(times) < 5 and sum(times) < 2):
        answer, started = None, time.perf_counter()
        answer = job(data)
        times.append(time.perf_counter() - started)
    kilobytes = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    answer = answer[:200].toarray() if hasattr(answer, "toarray") else np.atleast_1d(answer)[:200]
    np.savez(answer_path, X=np.asarray(answer, float))
    print(json.dumps({"seconds": min(times), "megabytes": kilobytes * 1024 / 1e6}))


if __name__ == "__main__":
    main(*sys.argv[1:])
