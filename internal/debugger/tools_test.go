package debugger_test

import (
	"os/exec"
	"testing"

	"vitro/internal/e2e"
)

func TestCheckStopsAtAFinding(t *testing.T) {
	b := newBench(t)
	r := b.debug("run\nprint index\nitem 5\nprint index\nquit", append([]string{"--check"}, b.launch("kernels.cl", "overrun 6 1 6 1")...)...)
	wantInOrder(t, r.Stderr, "Finding, overrun at kernels.cl:@overrun, item 4", "(global id 5), in overrun at kernels.cl:@overrun")
	wantInOrder(t, r.Stdout, "index = 256", "index = 320")
}

const saxpy = `import numpy as np, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, """kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    float product = a * x[i];
    y[i] += product;
}""").build()
x, y = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.arange(4096, dtype=np.float32)) for _ in "xy")
program.saxpy(queue, (4096,), None, np.float32(2), x, y).wait()
`

func TestBreakpointInAReplay(t *testing.T) {
	const python = "/usr/bin/python3"
	if exec.Command(python, "-c", "import pyopencl").Run() != nil {
		t.Skip("no PyOpenCL")
	}
	b := newBench(t)
	b.MustRun(b.vitro, "capture", "-o", "saxpy.capture", python, "-c", saxpy)
	r := b.debug("break saxpy:4 if i == 4095\nrun\nprint product\nnext\nprint y[i]", b.vitro, "replay", "saxpy.capture")
	if r.Stdout != "product = 8190\ny[i] = 12285\n" || r.Code != 0 {
		t.Errorf("%+v", r)
	}
	wantInOrder(t, r.Stderr, "y[i] += product;", "equal")
}

func TestImagesAndSamplers(t *testing.T) {
	b := newBench(t)
	r := b.debug("break peek:4\nrun\nprint in", e2e.CompileC(t, e2e.Source(t, "internal/e2e/testdata/commands/image.c")))
	wantInOrder(t, r.Stdout, "in = image2d_t 4x4 R/FLOAT")
	file := b.WriteFile("sampler.cl", `typedef struct { int count; float scale; } settings;
		kernel void k(global int *data, local int *scratch, settings s) {
			sampler_t near = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
			data[0] = 1;
		}`)
	wantInOrder(t, b.debug("break k:4\nrun\nprint near", b.launch(file, "k 1 1 1 1")...).Stdout, "near = ", "CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST\n")
}
