"""The benchmarks' input files. Each maker gives a description and a path."""

import gzip
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
FACELAB = ROOT / "build" / "facelab"

Input = tuple[str, Path]


def people(rows: int, width: int, target: str) -> dict[str, np.ndarray]:
    """Correlated features with a slowly falling spectrum; two of the factors are age and gender."""
    random = np.random.default_rng(rows + width)
    age, gender = random.integers(0, 70, rows), random.integers(0, 2, rows)
    factors = random.standard_normal((rows, 200))
    factors[:, 3] = 0.5 * factors[:, 3] + (age - 35) / 20
    factors[:, 6] += 2.5 * gender - 1.25
    mixing = random.standard_normal((200, width)) / np.arange(1, 201)[:, None] ** 0.6
    X = np.tanh(factors @ mixing / 2)
    X += 0.4 * random.standard_normal((rows, width), dtype=np.float32)
    y = {"age": age, "groups": np.minimum(age // 5, 10), "gender": gender}[target]
    return {"X": X, "y": y.astype(float), "subject": np.arange(rows) // 12}


@dataclass
class Inputs:
    folder: Path
    data: Path | None

    def table(self, rows: int, width: int, target: str = "groups") -> Input:
        path = self.folder / f"table-{rows}-{width}-{target}.npz"
        if not path.exists():
            np.savez(path, **people(rows, width, target))
        return f"{rows:,} × {width:,}", path

    def faces(
        self, source: str, rows: int, what: str, width: int = 0, target: str = "age"
    ) -> Input:
        """Features, or for "pixels" crops, of real faces if there are any, else of drawn ones."""
        real = self.data is not None and source != "drawn"
        path = self.folder / f"{source if real else 'drawn'}-{rows}-{what}-{width}-{target}.npz"
        origin = self.data.resolve() / source if self.data and real else ""
        if not path.exists():
            arguments = [origin, str(rows), what, str(width), target, path]
            subprocess.run(
                [FACELAB, HERE / "faces.lua", *arguments], check=True, capture_output=True
            )
        name = {"fgnet": "FG-NET", "utkface": "UTKFace"}[source] if real else "drawn"
        size = f" × {width:,}" if width else ""
        return f"{rows:,}{size} {name} {'faces' if what == 'pixels' else what.upper()}", path

    def photographs(self, source: str, count: int) -> Input:
        """A folder of JPEG files, with landmarks unless they are crops."""
        if self.data and source != "drawn":
            return {"fgnet": "FG-NET", "utkface": "UTKFace"}[source], self.data.resolve() / source
        path = self.folder / f"photographs-{count}"
        if not path.exists():
            faces = self.faces("drawn", count, "pixels")[1]
            subprocess.run([sys.executable, HERE / "pictures.py", path, faces], check=True)
        return f"{count:,} drawn photographs", path

    def file(self, rows: int, width: int, extension: str) -> Input:
        path = self.folder / f"file-{rows}-{width}.{extension}"
        if not path.exists():
            self.write(path, rows, width, extension)
        return f"{rows:,} × {width:,}, {path.stat().st_size / 1e6:.3g} MB", path

    def write(self, path: Path, rows: int, width: int, extension: str) -> None:
        made = people(rows, width, "age")
        X, y = made["X"], made["y"]
        if extension == "csv":
            pd.DataFrame(X.round(6)).add_prefix("x").assign(age=y).to_csv(path, index=False)
        elif extension == "csv.gz":
            with (
                open(self.file(rows, width, "csv")[1], "rb") as plain,
                gzip.open(path, "wb", 1) as packed,
            ):
                shutil.copyfileobj(plain, packed)
        elif extension == "arff":
            names = "".join(
                f"@attribute {name} numeric\n" for name in [*(f"x{j}" for j in range(width)), "age"]
            )
            np.savetxt(
                path, np.c_[X, y], "%.6f", ",", header=f"@relation r\n{names}@data", comments=""
            )
        elif extension == "libsvm":
            dump_svmlight_file(X.round(6), y, str(path), zero_based=False)
        elif extension == "npy":
            np.save(path, X)
        elif extension == "npz":
            np.savez(path, X=X, y=y)
        elif extension == "mat":
            savemat(path, {"X": X, "y": y})
        else:
            source = self.file(rows, width, "npz")[1]
            subprocess.run([FACELAB, "-e", f"fl.save(fl.load[[{source}]], [[{path}]])"], check=True)
