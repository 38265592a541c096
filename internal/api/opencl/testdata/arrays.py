"""PyOpenCL's array library, whose kernels are generated, against NumPy."""
import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl import clmath, clrandom
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.scan import InclusiveScanKernel

context = cl.create_some_context(interactive=False)
assert context.devices[0].platform.name == "Vitro"
queue = cl.CommandQueue(context)

x = np.random.default_rng(1).random(100_003, dtype=np.float32)
on_device = cla.to_device(queue, x)
np.testing.assert_allclose((2 * on_device + clmath.sin(on_device)).get(), 2 * x + np.sin(x), rtol=1e-6)

counts = cla.empty(queue, x.shape, np.int32)
ElementwiseKernel(context, "int *c, float *x", "c[i] = x[i] * 100")(counts, on_device)
want = (x * 100).astype(np.int32)
np.testing.assert_array_equal(counts.get(), want)

assert cla.sum(counts).get() == want.sum()
np.testing.assert_allclose(cla.dot(on_device, on_device).get(), np.dot(x, x), rtol=1e-4)

InclusiveScanKernel(context, np.int32, "a+b", neutral="0")(counts)
np.testing.assert_array_equal(counts.get(), want.cumsum())

uniform = clrandom.PhiloxGenerator(context, seed=1).uniform(queue, x.shape, np.float64).get()
assert 0 <= uniform.min() and uniform.max() < 1
np.testing.assert_allclose([uniform.mean(), uniform.var()], [1 / 2, 1 / 12], rtol=0.02)
