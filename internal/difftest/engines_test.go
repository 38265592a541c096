package difftest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/kernelgen"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/e2e"
)

// subject is a kernel that has been through the front end.
type subject struct {
	*kernelgen.Kernel
	program *compiler.Program
}

// engine is one way to run a kernel. It returns the bytes of all arguments, end to end.
type engine struct {
	name string
	run  func(s subject) ([]byte, error)
}

// safely turns a panic in the compiler into an error, so that it can be reduced.
func (e engine) safely(s subject) (output []byte, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return e.run(s)
}

// interpreter runs a kernel after a pass. It is strict for the kernel as it was
// written, and so also proves that the generator made nothing undefined.
func interpreter(name string, pass func(*ir.Func) error) engine {
	return engine{name, func(s subject) ([]byte, error) {
		m := ir.Slice(s.program.Module.Func(kernelgen.Name))
		machine := interp.New()
		if pass == nil {
			machine.Strict = true
		} else if err := pass(m.Funcs[0]); err != nil {
			return nil, err
		}
		for _, f := range m.Funcs {
			if err := builtins.Expand(f, builtins.Target{FMA: true}); err != nil {
				return nil, err
			}
		}
		m, err := ir.Parse(m.String())
		if err == nil {
			err = ir.Verify(m)
		}
		if err != nil {
			return nil, err
		}
		return interpret(machine, m.Funcs[0], s.Kernel, nil)
	}}
}

func interpret(machine *interp.Machine, f *ir.Func, k *kernelgen.Kernel, counts []uint64) (output []byte, err error) {
	var args []interp.Arg
	for _, arg := range k.Args {
		args = append(args, interp.Arg{Data: slices.Clone(arg.Data), LocalBytes: int64(len(arg.Data))})
	}
	r := interp.Range{Dims: k.Dims, Global: k.Global, Local: k.Local, Offset: k.Offset, SubgroupSize: simt.DefaultSubgroupSize, Counts: counts}
	err = machine.Run(f, r, args...)
	for _, arg := range args {
		output = append(output, arg.Data...)
	}
	return output, err
}

func optimize(f *ir.Func) error {
	err := opt.Inline(f)
	if err == nil {
		opt.Optimize(f)
	}
	return err
}

// rig has what the engines that start processes need.
type rig struct {
	generate       func(seed uint64) *kernelgen.Kernel
	compiler       *compiler.Compiler
	dir            string
	native, opencl string // the programs that run a job
}

func newRig(t *testing.T) *rig {
	t.Helper()
	return &rig{
		generate: kernelgen.Generate,
		compiler: &compiler.Compiler{Toolchain: toolchain.Open(os.Getenv("VITRO_CLANG")), Extensions: builtins.Extensions()},
		dir:      t.TempDir(),
		native:   e2e.CompileC(t, "testdata/native.c"),
		opencl:   e2e.CompileC(t, "testdata/opencl.c"),
	}
}

func (r *rig) build(k *kernelgen.Kernel) (subject, error) {
	program, err := r.compiler.Build(compiler.Source{Text: k.Source()}, k.Options)
	return subject{k, program}, err
}

func (r *rig) machineCode(spec x86.Spec) engine {
	return engine{fmt.Sprintf("%+v", spec), func(s subject) ([]byte, error) {
		code, err := x86.Build(r.compiler, s.program, kernelgen.Name, spec)
		if err != nil {
			return nil, err
		}
		dir, err := os.MkdirTemp(r.dir, "")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }() // or else with r.dir
		object, library := filepath.Join(dir, "kernel.o"), filepath.Join(dir, "kernel.so")
		if err := os.WriteFile(object, code.Object, 0o600); err != nil {
			return nil, err
		}
		if _, err := output(time.Minute, nil, "cc", "-shared", "-o", library, object, "-lm"); err != nil {
			return nil, err
		}
		return output(20*time.Second, job(s, spec.Axis), r.native, library, code.Symbol, strconv.FormatInt(code.ScratchBytes, 10))
	}}
}

func (r *rig) driver(icd string) engine {
	return engine{icd, func(s subject) ([]byte, error) {
		return output(2*time.Minute, job(s, 0), "env", "OCL_ICD_VENDORS="+icd, "OCL_ICD_FILENAMES=", "XDG_CACHE_HOME="+r.dir,
			r.opencl, s.Source(), s.Options, kernelgen.Name)
	}}
}

// job returns what testdata/job.h reads, for code that is turned to an axis.
func job(s subject, axis int) []byte {
	slots, _ := simt.ArgLayout(s.program.Module.Func(kernelgen.Name))
	global, offset, local := simt.Turned(s.Global, axis), simt.Turned(s.Offset, axis), simt.Turned(s.Local, axis)
	data := interp.Bytes(slices.Concat(global[:], offset[:], local[:], []uint64{uint64(s.Dims), uint64(len(s.Args))})...)
	for i, arg := range s.Args {
		data = slices.Concat(data, interp.Bytes(int64(arg.Kind), int64(len(arg.Data)), int64(slots[i].Offset)), arg.Data)
	}
	return data
}

func output(limit time.Duration, input []byte, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.2000s", filepath.Base(program), err, &stderr)
	}
	return out, nil
}
