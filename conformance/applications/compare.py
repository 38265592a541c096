"""Usage: compare.py GOT WANT. Prints how two runs' results differ: .npz files from the scripts here, or .pfm images."""
import sys
import numpy as np


def load(path):
    if not path.endswith(".pfm"):
        return np.load(path)
    with open(path, "rb") as file:
        return {"pixels": np.frombuffer(file.read().split(b"\n", 3)[3], "<f4")}


got, want = load(sys.argv[1]), load(sys.argv[2])
for name in want:
    difference = np.abs(got[name] - want[name])
    if not difference.any():
        print(f"{name}\tequal")
        continue
    relative = np.linalg.norm(difference) / np.linalg.norm(want[name])
    print(f"{name}\t{np.count_nonzero(difference)} of {difference.size} differ, by {difference.max():.1e} at most; {relative:.1e} of the norm")
