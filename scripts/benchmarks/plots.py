"""The peer for plots: Matplotlib, already imported, to a PNG of the same size."""

from types import SimpleNamespace as Data

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure


def scatter(figure: Figure, d: Data) -> None:
    figure.colorbar(figure.subplots().scatter(d.X[:, 0], d.X[:, 1], 4, d.y))


def scatter3d(figure: Figure, d: Data) -> None:
    figure.colorbar(figure.add_subplot(projection="3d").scatter(*d.X.T, s=4, c=d.y))


def curve(figure: Figure, d: Data) -> None:
    figure.subplots().plot(d.X[:, 0])


def histogram(figure: Figure, d: Data) -> None:
    figure.subplots().hist(d.X[:, 0], 60)


def graph(figure: Figure, d: Data) -> None:
    scatter(figure, d)
    figure.axes[0].add_collection(LineCollection(d.X[d.edges], linewidths=0.5))


def bars(figure: Figure, d: Data) -> None:
    axes = figure.subplots()
    axes.bar_label(axes.barh(["first", "second"], d.y[:2], xerr=0.1))


def confusion(figure: Figure, d: Data) -> None:
    counts, axes = np.histogram2d(d.y, d.y[::-1], 11)[0], figure.subplots()
    figure.colorbar(axes.imshow(counts))
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column, row, f"{count:g}")


def faces(figure: Figure, d: Data) -> None:
    axes = figure.subplots()
    axes.imshow(d.faces[:24].reshape(4, 6, 70, 60).swapaxes(1, 2).reshape(280, 360), "gray")
    axes.set_axis_off()
    for k in range(24):
        axes.text(k % 6 * 60, k // 6 * 70, f"{k:06}.pgm")


def draw(d: Data, kind: str) -> int:
    figure = Figure((9, 5.6))
    globals()[kind](figure, d)
    figure.savefig("out.png")
    return 0
