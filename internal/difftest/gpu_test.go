package difftest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/kernelgen"
	"vitro/internal/compiler/ptx"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/nvidia"
	"vitro/internal/e2e"
	"vitro/internal/platform"
)

// trial is one launch, whose outcome must be the same on every device.
type trial struct {
	name    string
	program *compiler.Program
	kernel  string
	shape   device.Range
	args    []kernelgen.Arg
	aliased bool // the second argument is the first one's buffer
}

type outcome struct {
	output  []byte
	printed string
	slots   [][]uint64 // of each part
}

func frontEnd() *compiler.Compiler { return platform.Open().Devices[0].Compiler() }

func buildFile(t *testing.T, path, options string) *compiler.Program {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	program, err := frontEnd().Build(compiler.Source{Text: string(source)}, options)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// randomTrial gives the kernel a sub-group size, since the devices have different ones by default.
func randomTrial(t *testing.T, seed uint64) trial {
	t.Helper()
	k := kernelgen.Generate(seed)
	attribute := fmt.Sprintf("__attribute__((intel_reqd_sub_group_size(%d))) __kernel", 8<<(seed%3))
	program, err := frontEnd().Build(compiler.Source{Text: strings.Replace(k.Source(), "__kernel", attribute, 1)}, k.Options)
	if err != nil {
		t.Fatal(err)
	}
	shape := device.Range{Dims: k.Dims, Global: k.Global, Local: k.Local, Offset: k.Offset}
	return trial{program: program, kernel: kernelgen.Name, shape: shape, args: k.Args}
}

// writtenTrials holds the kernels that use what the random ones do not.
func writtenTrials(t *testing.T) (trials []trial) {
	t.Helper()
	const words = 1 << 16
	program := buildFile(t, "testdata/features.cl", "-cl-std=CL3.0")
	input := make([]uint32, words)
	for i := range input {
		input[i] = uint32(i) * 2654435761
	}
	args := []kernelgen.Arg{{Kind: kernelgen.Buffer, Data: interp.Bytes(input...)}, {Kind: kernelgen.Buffer, Data: interp.Bytes(input...)}}
	shapes := map[string]device.Range{
		"prints":     {Dims: 1, Global: [3]uint64{3}, Local: [3]uint64{3}},
		"tall_grid":  {Dims: 3, Global: [3]uint64{3, 140001, 2}, Local: [3]uint64{2, 2, 1}},
		"brief":      {Dims: 2, Global: [3]uint64{255, 5000}, Local: [3]uint64{5, 2}},
		"brief_tree": {Dims: 2, Global: [3]uint64{64 * 64, 2200}, Local: [3]uint64{64, 1}},
		"blind":      {Dims: 2, Global: [3]uint64{251, 257}, Offset: [3]uint64{5, 9}},
	}
	for _, f := range program.Kernels() {
		one := trial{name: f.Name, program: program, kernel: f.Name, args: args, aliased: f.Name == "aliased"}
		one.shape = cmp.Or(shapes[f.Name], device.Range{Dims: 1, Global: [3]uint64{words}, Local: [3]uint64{128}})
		if len(f.Params) > len(args) {
			one.args = slices.Concat(args, []kernelgen.Arg{{Kind: kernelgen.Local, Data: make([]byte, 20000)}})
		}
		trials = append(trials, one)
	}
	return trials
}

func eachTrial(t *testing.T, try func(*testing.T, trial)) {
	t.Helper()
	for _, one := range writtenTrials(t) {
		t.Run(one.name, func(t *testing.T) {
			t.Parallel()
			try(t, one)
		})
	}
	for seed := *first; seed < *first+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			try(t, randomTrial(t, seed))
		})
	}
}

// TestKernelsLowerToPTX needs no GPU. Where NVIDIA's assembler is installed, that checks the code.
func TestKernelsLowerToPTX(t *testing.T) {
	eachTrial(t, func(t *testing.T, one trial) {
		t.Helper()
		lower(t, one.program, one.kernel, ptx.Spec{Arch: 70, Counted: true})
	})
	for _, pattern := range []string{"bench/kernels/*.cl", "internal/e2e/testdata/bugs/*.ok.cl"} {
		paths, _ := filepath.Glob(e2e.Source(t, pattern))
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				program := buildFile(t, path, "")
				lower(t, program, program.Kernels()[0].Name, ptx.Spec{Arch: 90, LocalSize: [3]int{16, 16, 1}, Small: true, Apart: true})
			})
		}
	}
}

func lower(t *testing.T, p *compiler.Program, kernel string, spec ptx.Spec) {
	t.Helper()
	code, err := ptx.Emit(frontEnd(), p, kernel, spec, compiler.Assembly)
	if err != nil || !strings.Contains(code, ".entry") || strings.Contains(code, ".extern .func") {
		t.Fatalf("%v\n%.3000s", err, code)
	}
	const oldestAssembled = 75 // by CUDA 13
	if assembler, err := exec.LookPath("ptxas"); err == nil {
		if _, err := output(time.Minute, []byte(code), assembler, "-O0", "-arch", max(spec.Arch, oldestAssembled).String(), "-o", os.DevNull, "-"); err != nil {
			t.Fatal(err)
		}
	}
}

// TestGPUAgrees compares results, printed text and every slot of the counters with the CPU device's.
func TestGPUAgrees(t *testing.T) {
	e2e.NeedGPU(t)
	gpus, err := nvidia.Find(frontEnd().Toolchain, nil)
	if err != nil {
		t.Fatal(err)
	}
	eachTrial(t, func(t *testing.T, one trial) {
		t.Helper()
		for _, counted := range []bool{false, true} {
			want, cpuErr := one.run(platform.Open().Devices[0], counted)
			got, gpuErr := one.run(gpus[0], counted)
			if err := errors.Join(cpuErr, gpuErr, got.compare(want)); err != nil {
				t.Errorf("counted %v: %v", counted, err)
			}
		}
	})
}

func (got outcome) compare(want outcome) error {
	for i := 0; i+4 <= min(len(got.output), len(want.output)); i += 4 {
		if a, b := got.output[i:i+4], want.output[i:i+4]; !slices.Equal(a, b) {
			return fmt.Errorf("the GPU has % x at byte %d, and the CPU % x", a, i, b)
		}
	}
	for part := range min(len(got.slots), len(want.slots)) {
		for slot, n := range want.slots[part] {
			if got.slots[part][slot] != n {
				return fmt.Errorf("the GPU has %d in slot %d of part %d, and the CPU %d", got.slots[part][slot], slot, part, n)
			}
		}
	}
	if got.printed != want.printed || len(got.output) != len(want.output) || len(got.slots) != len(want.slots) {
		return fmt.Errorf("the GPU printed %q, and the CPU %q, or their outputs differ in size", got.printed, want.printed)
	}
	return nil
}

func (tr trial) run(d device.Device, counted bool) (result outcome, err error) {
	var printed strings.Builder
	c := (&core.Runtime{Stdout: &printed}).NewContext(d)
	module, err := c.Load(d, tr.program)
	if err != nil {
		return result, err
	}
	defer module.Release()
	k, err := module.Kernel(tr.kernel)
	if err != nil {
		return result, err
	}
	defer k.Release()
	buffers, err := tr.setArgs(c, k)
	for _, m := range buffers {
		defer m.Release()
	}
	launch, launchErr := k.Launch(tr.shape)
	q, queueErr := c.NewQueue(d, core.QueueOptions{})
	if err := cmp.Or(err, launchErr, queueErr); err != nil {
		return result, err
	}
	defer q.Close()
	var record *core.LaunchRecord
	launch = core.Measured(launch, core.Interest{Count: counted, Parts: 3}, func(r *core.LaunchRecord) { record = r })
	if err := cmp.Or(q.Enqueue(launch, nil, nil), q.Finish(core.Forever)); err != nil {
		return result, err
	}
	for _, m := range buffers {
		result.output = append(result.output, contents(m)...)
	}
	if result.printed = printed.String(); record.Counts != nil {
		for _, part := range record.Counts.Parts {
			result.slots = append(result.slots, part.Slots)
		}
	}
	return result, record.Uncounted
}

func contents(m *core.Memory) []byte { return unsafe.Slice(*(**byte)(unsafe.Pointer(&m.Addr)), m.Size) }

func (tr trial) setArgs(c *core.Context, k *core.Kernel) (buffers []*core.Memory, err error) {
	for i, arg := range tr.args {
		switch {
		case arg.Kind == kernelgen.Value:
			err = k.SetValue(i, arg.Data)
		case arg.Kind == kernelgen.Local:
			err = k.SetLocal(i, int64(len(arg.Data)))
		case len(arg.Data) == 0:
			err = k.SetPointer(i, 0)
		case tr.aliased && i == 1:
			err = k.SetMemory(i, buffers[0])
		default:
			var m *core.Memory
			if m, err = c.Alloc(nil, device.SharedMemory, int64(len(arg.Data)), 0); err == nil {
				copy(contents(m), arg.Data)
				buffers, err = append(buffers, m), k.SetMemory(i, m)
			}
		}
		if err != nil {
			break
		}
	}
	return buffers, err
}
