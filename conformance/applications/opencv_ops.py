"""Usage: opencv_ops.py RESULTS.npz [REGEX]. Runs OpenCV's operations through OpenCL, and prints how far each is from its CPU path."""
import re
import sys
import cv2 as cv
import numpy as np

rng = np.random.default_rng(1)
colour = cv.resize(rng.integers(0, 256, (24, 32, 3), np.uint8), (256, 192), interpolation=cv.INTER_CUBIC)
grey = cv.cvtColor(colour, cv.COLOR_BGR2GRAY)
moved, real = np.roll(grey, 2, 1), grey.astype(np.float32) / 255
turn = cv.getRotationMatrix2D((100, 90), 20, 1.1)
OPERATIONS = {
    "Lab": lambda m: cv.cvtColor(m(colour), cv.COLOR_BGR2Lab),
    "GaussianBlur": lambda m: cv.GaussianBlur(m(colour), (7, 7), 1.5),
    "medianBlur": lambda m: cv.medianBlur(m(grey), 5),
    "bilateralFilter": lambda m: cv.bilateralFilter(m(grey), 7, 30, 3),
    "Canny": lambda m: cv.Canny(m(grey), 50, 120),
    "dilate": lambda m: cv.dilate(m(grey), np.ones((5, 5), np.uint8)),
    "resize": lambda m: cv.resize(m(colour), (111, 77), interpolation=cv.INTER_AREA),
    "warpAffine": lambda m: cv.warpAffine(m(real), turn, (256, 192)),
    "pyrDown": lambda m: cv.pyrDown(m(colour)),
    "equalizeHist": lambda m: cv.equalizeHist(m(grey)),
    "CLAHE": lambda m: cv.createCLAHE().apply(m(grey)),
    "integral": lambda m: cv.integral(m(grey)),
    "meanStdDev": lambda m: cv.meanStdDev(m(real))[1],
    "minMaxLoc": lambda m: cv.minMaxLoc(m(real))[:2],
    "dft": lambda m: cv.dft(m(real), flags=cv.DFT_COMPLEX_OUTPUT),
    "gemm": lambda m: cv.gemm(m(real), m(real), 1, None, 0, flags=cv.GEMM_2_T),
    "cornerHarris": lambda m: cv.cornerHarris(m(real), 3, 3, 0.04),
    "matchTemplate": lambda m: cv.matchTemplate(m(real), m(real[20:32, 30:42].copy()), cv.TM_CCOEFF_NORMED),
    "denoise": lambda m: cv.fastNlMeansDenoising(m(grey[:64, :64].copy()), None, 10),
    "Farneback": lambda m: cv.calcOpticalFlowFarneback(m(grey), m(moved), None, 0.5, 2, 13, 2, 5, 1.1, 0),
    "StereoBM": lambda m: cv.StereoBM_create(16, 9).compute(m(moved), m(grey)),
}

if not cv.ocl.useOpenCL():
    sys.exit("OpenCV has no OpenCL device")
results = {}
for name, operation in OPERATIONS.items():
    if re.search((sys.argv[2:] or [""])[0], name):
        got, want = operation(cv.UMat), operation(lambda array: array)
        got, want = (np.array(r.get() if isinstance(r, cv.UMat) else r, float) for r in (got, want))
        print(f"{name}\t{np.abs(got - want).mean() / (np.abs(want).mean() or 1):.1e}", flush=True)
        results[name] = got
np.savez(sys.argv[1], **results)
