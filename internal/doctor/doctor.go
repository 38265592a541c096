// Package doctor tries each thing that Vitro needs of a machine, and says how to mend what does not work.
package doctor

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu"
	"vitro/internal/profile"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

// A Grade says how much a finding matters.
type Grade uint8

// The grades.
const (
	Fine    Grade = iota
	Limited       // something optional is missing
	Broken        // programs cannot run, or tools cannot watch them
)

// A Finding is the result of one trial.
type Finding struct {
	Grade  Grade
	Text   string
	Remedy string // empty if none is needed, or Text has it
}

func fine(format string, args ...any) Finding { return Finding{Text: fmt.Sprintf(format, args...)} }

// Examine yields each subject with its finding, as soon as that is known. The runtime has every
// device. It changes this process's environment, as the commands that start a program do.
func Examine(rt *core.Runtime, ask Asker) iter.Seq2[string, Finding] {
	users := os.Environ()
	hint := tryEnvironment(users)
	trials := []struct {
		subject string
		try     func() Finding
	}{
		{"OpenCL", func() Finding { return tryOpenCL(ask) }},
		{"Level Zero", func() Finding { return tryLevelZero(ask) }},
		{"Platforms", func() Finding { return tryRegistration(ask, users) }},
		{"Compiler", tryCompiler},
		{"Cache", func() Finding { return tryCache(rt.Devices[0].Compiler().Cache) }},
		{"Temporary files", tryTemporaryFiles},
		{"GPU", func() Finding { return tryGPUs(rt) }},
		{"CUPTI", func() Finding { return tryCUPTI(rt.GPUs()) }},
		{"Environment", func() Finding { return hint }},
	}
	return func(yield func(string, Finding) bool) {
		for _, t := range trials {
			if !yield(t.subject, t.try()) {
				return
			}
		}
	}
}

// tryCompiler uses no cache, since a hit would not start clang.
func tryCompiler() Finding {
	clang, err := toolchain.Find(settings.Clang.Get())
	if err != nil {
		return Finding{Broken, err.Error(), "For a clang that is elsewhere, set " + settings.Clang.Name + " to its path."}
	}
	d := cpu.New(cpu.Config{Toolchain: clang, ISA: x86.HostISA()})
	const source, want = `kernel void greet(void) { printf("%d", (int)get_global_size(0) + 41); }`, "42"
	got, err := run(d, source, "greet")
	if err == nil && got != want {
		err = fmt.Errorf("it printed %q, and not %q", got, want)
	}
	if err != nil {
		return Finding{Broken, fmt.Sprintf("a kernel built with %s does not run: %v", clang.Path, err),
			"Install that clang anew, or set " + settings.Clang.Name + " to another."}
	}
	return fine("%s (%s) built a kernel, which ran on %s with %s", clang.Version(), clang.Path, d.Info().Name, d.Info().ISA)
}

// run returns what one work-item of a kernel without parameters prints.
func run(d device.Device, source, name string) (string, error) {
	var printed strings.Builder
	rt := &core.Runtime{Devices: []device.Device{d}, Stdout: &printed}
	program, err := rt.Build(d, compiler.Source{Text: source}, "")
	if err != nil {
		return "", err
	}
	context := rt.NewContext(d)
	module, err := context.Load(d, program)
	if err != nil {
		return "", err
	}
	defer module.Release()
	kernel, err := module.Kernel(name)
	if err != nil {
		return "", err
	}
	defer kernel.Release()
	launch, err := kernel.Launch(device.Range{Dims: 1, Global: [3]uint64{1}})
	if err != nil {
		return "", err
	}
	queue, err := context.NewQueue(d, core.QueueOptions{})
	if err != nil {
		return "", err
	}
	defer queue.Close()
	err = errors.Join(queue.Enqueue(launch, nil, nil), queue.Finish(core.Forever))
	return printed.String(), err
}

func tryCache(store *cache.Cache) Finding {
	dir := cmp.Or(settings.CacheDir.Get(), cache.DefaultDir())
	key, written := cache.NewKey("doctor"), []byte(time.Now().String())
	store.Put(key, written)
	if read, _ := store.Get(key); bytes.Equal(read, written) {
		return fine("%s", dir)
	}
	why := cmp.Or(store.Check(), fmt.Errorf("%s keeps no entry, so it may be full or read-only", dir))
	return Finding{Limited, "every run compiles its kernels anew: " + why.Error(),
		"Make the folder yours alone (chmod go-w), or set " + settings.CacheDir.Name + " to one that is."}
}

func tryTemporaryFiles() Finding {
	folder, err := os.MkdirTemp("", "vitro-doctor-")
	if err == nil {
		err = os.Remove(folder)
	}
	if err != nil {
		return Finding{Broken, "the tools have nowhere to keep their records: " + err.Error(), "Set TMPDIR to a folder that you can write to."}
	}
	return fine("%s", os.TempDir())
}

func tryGPUs(rt *core.Runtime) Finding {
	gpus, err := rt.FindGPUs()
	if err != nil {
		return Finding{Grade: Limited, Text: "--device gpu cannot be used: " + err.Error()}
	}
	var names []string
	for i, d := range gpus {
		names = append(names, fmt.Sprintf("gpu:%d is %s (%s)", i, d.Info().Name, d.Info().ISA))
	}
	return fine("%s", strings.Join(names, ", "))
}

func tryCUPTI(gpus []device.Device) Finding {
	if len(gpus) == 0 {
		return Finding{Grade: Limited, Text: "not tried, since there is no GPU; only 'vitro profile --hardware' and a GPU's metrics need it"}
	}
	for i, d := range gpus {
		if err := profile.CheckHardware(d); err != nil {
			return Finding{Grade: Limited, Text: fmt.Sprintf("gpu:%d has no hardware counters: %v", i, err)}
		}
	}
	return fine("hardware counters can be read")
}

func tryEnvironment(environment []string) Finding {
	if selector := os.Getenv("ONEAPI_DEVICE_SELECTOR"); spawn.SelectorHidesVitro(selector) {
		return Finding{Limited, fmt.Sprintf("ONEAPI_DEVICE_SELECTOR=%q hides Vitro from SYCL programs", selector), "Unset it."}
	}
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		row := slices.IndexFunc(settings.Rows(), func(r settings.Row) bool { return r.Name == name })
		switch {
		case row < 0 && strings.HasPrefix(name, "VITRO_") && !strings.HasPrefix(name, "VITRO_TEST_"):
			return Finding{Limited, name + " is set, and is not one of Vitro's settings", "See 'man vitro' for their names."}
		case row >= 0 && value != "":
			if err := settings.Rows()[row].Check(value); err != nil {
				return Finding{Limited, fmt.Sprintf("%s=%q is ignored: %v", name, value, err), "Correct it, or unset it."}
			}
		}
	}
	return fine("nothing is in the way")
}
