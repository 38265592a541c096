"""Python as a host. The arguments are the library of C cases, and the name of a function here."""
import ctypes
import faulthandler
import multiprocessing
import signal
import sys

import pyopencl

cases = ctypes.CDLL(sys.argv[1])


def work():
    cases.work()
    return "worked"


def try_a_context():
    try:
        pyopencl.Context(pyopencl.get_platforms()[0].get_devices())
    except pyopencl.Error:
        return "refused"
    return "made"


def in_child(method, function):
    with multiprocessing.get_context(method).Pool(1) as pool:
        print(method, pool.apply(function), flush=True)


def children():
    pyopencl.get_platforms()
    in_child("fork", work)
    work()
    in_child("fork", try_a_context)
    in_child("spawn", work)
    in_child("forkserver", work)
    work()


def handlers():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    work()
    faulthandler.enable()
    cases.work_and_fault()
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        print("interrupted", flush=True)
    ctypes.string_at(0)


if __name__ == "__main__":
    globals()[sys.argv[2]]()
