"""Runs each job in facelab and in its peer, one process each, and prints a Markdown table."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import timeit
from functools import cache
from pathlib import Path

import numpy as np
from inputs import FACELAB, HERE, ROOT, Inputs
from jobs import JOBS, SIZES, Job

COLUMNS = ["Job", "Input", "Peer", "Peer, s", "Script, s", "require, s", "Ratio"]
COLUMNS += ["Peer, MB", "facelab, MB", "Same answer"]
# For a peer on its own kernel: the environment may pin another.
UNPINNED = ["env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE"]


def measure(command: list[str | Path], folder: Path, **environment: str) -> dict:
    """The seconds that the process reports, its answer and its peak memory."""
    answer = folder / "answer.npz"
    done = subprocess.run(
        [*command, answer], env=os.environ | environment, cwd=folder, capture_output=True, text=True
    )
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1]) | {"answer": np.load(answer)["X"].squeeze()}


@cache
def blas_kernel() -> str:
    version = subprocess.run([FACELAB, "--version"], capture_output=True, text=True, check=True)
    return re.findall(r"OpenBLAS on (\w+)", version.stdout)[0]


@cache
def peers_kernel() -> str:
    """The one that the peers' OpenBLAS picks for itself."""
    command = [*UNPINNED, sys.executable, "-m", "threadpoolctl", "-i", "numpy"]
    pools = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return next(pool["architecture"] for pool in pools if "architecture" in pool)


def product_peak(kind: type) -> float:
    """In GFLOP/s."""
    square = np.ones((3000, 3000), kind)
    other = square.copy()
    return 2 * 3000**3 / min(timeit.repeat(lambda: square @ other, number=1, repeat=4)) / 1e9


def compare(name: str, job: Job, size: str, inputs: Inputs, options: argparse.Namespace) -> list:
    label, path = job.inputs[size](inputs)
    ours = [HERE / "ours.lua", job.ours or name, path]
    script = measure([FACELAB, *ours], inputs.folder)
    library = script
    if not options.quick:
        library = measure(["lua5.4", *ours], inputs.folder, LUA_CPATH=f"{ROOT}/build/?.so;;")
    seconds = max(script["seconds"], library["seconds"])
    times = [f"{script['seconds']:.3g}", f"{library['seconds']:.3g}"]
    if job.peer is None or size in job.alone:
        return [name, label, "", "", *times, "", "", f"{script['megabytes']:.0f}", ""]

    command = [sys.executable, HERE / "peer.py", name, path]
    peer = measure(command, inputs.folder, OPENBLAS_CORETYPE=blas_kernel())
    peer_time = f"{peer['seconds']:.3g}"
    if peers_kernel() != blas_kernel() and not options.quick:
        peer_time += f" ({measure([*UNPINNED, *command], inputs.folder)['seconds']:.3g})"
    agrees, how = job.check(script["answer"], peer["answer"])
    memory = [f"{peer['megabytes']:.0f}", f"{script['megabytes']:.0f}"]
    ratio = f"{peer['seconds'] / seconds:.1f}"
    return [
        name,
        label,
        job.peer,
        peer_time,
        *times,
        ratio,
        *memory,
        how if agrees else f"NO: {how}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"by default all: {', '.join(JOBS)}")
    parser.add_argument("--size", nargs="+", choices=SIZES, default=["paper"])
    parser.add_argument("--data", type=Path, help="holds fgnet/ and utkface/; else faces are drawn")
    parser.add_argument("--quick", action="store_true", help="skip require and peers' own kernels")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs between runs")
    options = parser.parse_args()
    for unknown in set(options.jobs) - set(JOBS):
        parser.error(f"there is no job {unknown}")

    print(f"{len(os.sched_getaffinity(0))} cores; OpenBLAS on {blas_kernel()} for both.")
    double, single = product_peak(np.float64), product_peak(np.float32)
    print(f"A matrix product peaks at {double:.0f} GFLOP/s, or {single:.0f} in single precision.")
    print(
        f"Left alone, the peers pick {peers_kernel()}; if that differs, its time is in brackets.\n"
    )
    print("| " + " | ".join(COLUMNS) + " |\n" + "|---" * len(COLUMNS) + "|", flush=True)
    disagreed = False
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs((options.keep or Path(folder)).resolve(), options.data)
        inputs.folder.mkdir(parents=True, exist_ok=True)
        for name in options.jobs or JOBS:
            for size in (size for size in options.size if size in JOBS[name].inputs):
                row = compare(name, JOBS[name], size, inputs, options)
                disagreed |= row[-1].startswith("NO")
                print("| " + " | ".join(row) + " |", flush=True)
    sys.exit(disagreed)


if __name__ == "__main__":
    main()
