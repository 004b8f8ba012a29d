"""The papers' methods as a skilled NumPy and scikit-learn user would write them."""

import numpy as np
import scipy.linalg as la
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.special import xlogy
from scipy.stats import rankdata
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

Array = np.ndarray


def default_gamma(X: Array) -> float:
    return 1 / X.var(0).sum()


def graph(X: Array, k: int = 10) -> sp.csr_matrix:
    n = len(X)
    distance, index = NearestNeighbors(n_neighbors=k).fit(X).kneighbors()
    weight = np.exp(-(distance**2) / (2 * distance[:, -1].mean() ** 2))
    chosen = sp.csr_matrix((weight.ravel(), index.ravel(), np.arange(0, n * k + 1, k)), (n, n))
    return chosen.minimum(chosen.T)


def laplacian(X: Array) -> Array:
    """Infinite where it is undefined."""
    A = graph(X)
    degree = np.asarray(A.sum(1)).ravel()
    centred = X - degree @ X / degree.sum()
    variance = degree @ centred**2
    roughness = np.maximum(2 * (variance - (centred * (A @ centred)).sum(0)), 0)
    varies = np.ptp(X[degree > 0], axis=0) > 0
    return np.divide(roughness, variance, out=np.full(X.shape[1], np.inf), where=varies)


def pair_bits(rows: Array) -> Array:
    """For each row, one bit per pair that rises and one per pair that falls."""
    ranks = rankdata(rows, axis=1, method="min").astype(np.int16)
    packed = []
    for block in np.array_split(ranks, -(-len(ranks) // 64)):
        step = np.concatenate(
            [block[:, i : i + 1] - block[:, i + 1 :] for i in range(block.shape[1] - 1)], 1
        )
        packed.append(np.hstack([np.packbits(step > 0, axis=1), np.packbits(step < 0, axis=1)]))
    bits = np.vstack(packed)
    return np.pad(bits, [(0, 0), (0, -bits.shape[1] % 8)]).view(np.uint64)


def order_lists(X: Array, y: Array) -> tuple[Array, Array, float]:
    """Each feature's prediction list as bits, its w^R, and the count of pairs."""
    order = np.argsort(y, kind="stable")
    first, second = order[0::2], order[1::2]
    rank = rankdata(y[first])
    bits = pair_bits((X[second] * np.sign((rank - rank.mean()) @ X[first])).T)
    pairs = len(second) * (len(second) - 1) / 2
    return bits, np.bitwise_count(bits & pair_bits(y[second][None])[0]).sum(1) / pairs, pairs


def quantile_bins(X: Array, bins: int) -> Array:
    """A row for each feature."""
    return np.ascontiguousarray(
        (rankdata(X, axis=0, method="min").T.astype(np.intp) - 1) * bins // len(X)
    )


class Information:
    """Mutual information between every feature's ten bins and a code for each row."""

    def __init__(self, X: Array, codes: int = 10) -> None:
        self.cell, self.codes = quantile_bins(X, 10), codes
        self.offset = (self.cell + np.arange(X.shape[1])[:, None] * 10) * codes
        share = np.arange(len(X) + 1) / len(X)
        self.entropy = -xlogy(share, share) / np.log(10)

    def __call__(self, code: Array) -> Array:
        size, term = len(self.cell) * 10 * self.codes, self.entropy
        joint = np.bincount((self.offset + code).ravel(), minlength=size).reshape(
            -1, 10, self.codes
        )
        return term[joint.sum(1)].sum(1) + term[joint.sum(2)].sum(1) - term[joint].sum((1, 2))


def plo(X: Array, y: Array, dims: int) -> list[int]:
    (bits, ordinal, pairs), ncc, score = order_lists(X, y), Information(X), laplacian(X)
    typical = np.median(score[np.isfinite(score)])
    worth = typical / np.maximum(4 * score, typical) + 10 * ordinal
    constant = np.ptp(X, axis=0) == 0
    chosen, overlap, total = [int(worth.argmax())], np.zeros(X.shape[1]), 0.0
    while len(chosen) < dims:
        rank_overlap = 1 - np.bitwise_count(bits ^ bits[chosen[-1]]).sum(1) / (2 * pairs)
        overlap += 2 * (ncc(ncc.cell[chosen[-1]]) + 10 * rank_overlap)
        ratio = (worth[chosen].sum() + worth) / (total + overlap)
        ratio[constant] = -1
        ratio[chosen] = -2
        chosen.append(int(ratio.argmax()))
        total += overlap[chosen[-1]]
    return chosen


def mrmr(X: Array, y: Array, dims: int) -> list[int]:
    codes = np.unique(y, return_inverse=True)[1]
    shared = Information(X, max(codes.max() + 1, 10))
    relevance, redundancy, chosen = shared(codes), np.zeros(X.shape[1]), []
    while len(chosen) < dims:
        merit = relevance - redundancy / max(len(chosen), 1)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
        redundancy += shared(shared.cell[chosen[-1]])
    return chosen


def fsed(X: Array, y: Array, dims: int) -> Array:
    labels, place = np.unique(y), ((X - X.min(0)) / np.ptp(X, axis=0) * 63).astype(np.float32)
    density = []
    for label in labels:
        own = place[y == label]
        width = np.maximum(1.06 * own.std(0) * len(own) ** -0.2, 0.5)
        sums = np.array(
            [np.exp(np.maximum(-0.5 * ((own - g) / width) ** 2, -60)).sum(0) for g in range(64)],
            float,
        )
        density.append(sums / sums.sum(0))
    entropy = [-(p * np.log2(p)).sum(0) for p in density]
    divergence, gaps = 0, 0
    for a, b in zip(*np.triu_indices(len(labels), 1), strict=True):
        mixture, gap = (density[a] + density[b]) / 2, labels[b] - labels[a]
        divergence += gap * (-(mixture * np.log2(mixture)).sum(0) - (entropy[a] + entropy[b]) / 2)
        gaps += gap
    return np.argsort(-(order_lists(X, y)[1] + divergence / gaps), kind="stable")[:dims]


def rankboost(X: Array, y: Array, subject: Array, dims: int) -> list[int]:
    low, high = np.nonzero((subject[:, None] == subject) & (y[:, None] < y))
    n, m = X.shape
    cell = quantile_bins(X, min(256, n))
    index = (cell + 256 * np.arange(m)[:, None]).ravel()
    member = sp.csr_matrix((np.ones(n * m), (index, np.tile(np.arange(n), m))), (256 * m, n))
    score, chosen = np.zeros(n), []
    while len(chosen) < dims:
        weight = np.exp(score[low] - score[high])
        potential = (np.bincount(high, weight, n) - np.bincount(low, weight, n)) / weight.sum()
        r = -(member @ potential).reshape(m, 256).cumsum(1)
        r[chosen] = 0
        best, cut = np.unravel_index(np.abs(r).argmax(), r.shape)
        chosen.append(int(best))
        score += np.arctanh(r[best, cut]) * (cell[best] > cut)
    return chosen


class OHRank(BaseEstimator):
    """With rho above 0, rows whose label is NaN shape the kernel."""

    def __init__(self, C: float = 1, rho: float = 0) -> None:
        self.C, self.rho = C, rho

    def fit(self, X: Array, y: Array) -> "OHRank":
        self.X_, self.gamma_, known = X, default_gamma(X), np.flatnonzero(~np.isnan(y))
        K, y = rbf_kernel(X, gamma=self.gamma_), y[known]
        if self.rho:
            factors = la.lu_factor(
                np.eye(len(X)) + 2 * self.rho * (sp.csgraph.laplacian(graph(X)) @ K)
            )
            K = np.ascontiguousarray(la.lu_solve(factors, K[:, known], trans=1)[known])
        self.levels_ = levels = np.unique(y)
        self.duals_, self.offsets_ = np.zeros((len(X), len(levels) - 1)), []
        for k, (low, high) in enumerate(zip(levels[:-1], levels[1:], strict=True)):
            cost = np.where(y > low, y - low, high - y) / np.median(np.diff(levels))
            svm = SVC(kernel="precomputed", C=self.C, cache_size=2000).fit(
                K, y > low, sample_weight=cost
            )
            self.duals_[known[svm.support_], k] = svm.dual_coef_[0]
            self.offsets_.append(svm.intercept_[0])
        if self.rho:
            self.duals_ = la.lu_solve(factors, self.duals_)
        return self

    def predict(self, X: Array) -> Array:
        decisions = rbf_kernel(X, self.X_, gamma=self.gamma_) @ self.duals_ + self.offsets_
        return self.levels_[(decisions > 0).sum(1)]


class LSRank(BaseEstimator):
    def fit(self, X: Array, y: Array) -> "LSRank":
        self.X_, self.gamma_, self.levels_ = X, default_gamma(X), np.unique(y)
        above = y[:, None] - (self.levels_[:-1] + self.levels_[1:]) / 2
        ramps = np.clip(above / np.quantile(np.abs(above), 0.25, axis=0), -1, 1)
        K = rbf_kernel(X, gamma=self.gamma_)
        mean = K.mean(0)
        self.duals_ = centred_ridge(K, ramps, 0.1)
        self.offsets_ = ramps.mean(0) - mean @ self.duals_
        return self

    predict = OHRank.predict


def centred_ridge(K: Array, Y: Array, ridge: float) -> Array:
    centred = K - K.mean(0)
    centred -= centred.mean(1)[:, None]
    centred.flat[:: len(K) + 1] += ridge
    return la.cho_solve(la.cho_factor(centred, overwrite_a=True), Y - Y.mean(0))


def skpca(X: Array, y: Array, X_test: Array) -> tuple[Array, Array]:
    gamma = default_gamma(X)
    K = rbf_kernel(X, gamma=gamma)
    K.flat[:: len(K) + 1] += 1e-8  # identical rows make K singular
    link, root = (y[:, None] == y) * K**0.1, la.cholesky(K, lower=True)

    def product(v: Array) -> Array:
        v = root @ v
        v = link @ (v - v.mean())
        return root.T @ (v - v.mean())

    vectors = eigsh(LinearOperator(K.shape, product), 100, which="LA")[1][:, ::-1]
    V = la.solve_triangular(root, vectors, lower=True, trans="T")
    return root @ vectors, rbf_kernel(X_test, X, gamma=gamma) @ V


def klda(X: Array, y: Array, X_test: Array) -> tuple[Array, Array]:
    """For two classes; for one numeric label it is KCCA."""
    gamma = default_gamma(X)
    K = rbf_kernel(X, gamma=gamma)
    V = centred_ridge(K, y[:, None], 1)
    return K @ V, rbf_kernel(X_test, X, gamma=gamma) @ V
