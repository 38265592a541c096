package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ptx"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
	"vitro/internal/filter"
	"vitro/internal/report"
	"vitro/internal/settings"
)

// emitter gives the code of one kernel.
type emitter func(p *compiler.Program, kernel string) (string, error)

func (f *compileFlags) forCPU(cpu device.Device, form compiler.Form) (_ emitter, err error) {
	spec, isa := x86.Spec{Small: true, Counted: f.counters, Width: settings.Width.Get()}, f.target
	if isa == "cpu" {
		isa = cpu.Info().ISA
	}
	if spec.ISA, err = x86.ParseISA(isa); err != nil {
		return nil, usagef("--target %s: want cpu, sse2, avx2, avx512 or a GPU's, such as sm_90", f.target)
	}
	if f.emit == "ptx" {
		return nil, usagef("--emit ptx needs a GPU's target, such as --target sm_90")
	}
	spec.LocalSize, err = f.parseLocalSize(cpu.Info().MaxGroupSize)
	return func(p *compiler.Program, kernel string) (string, error) {
		variant, err := f.variant(cpu.Compiler(), p, kernel, spec)
		if err != nil {
			return "", err
		}
		text, vectorized, err := x86.Emit(cpu.Compiler(), p, kernel, variant, form)
		if err != nil {
			return "", err
		}
		for _, line := range vectorizerLines(kernel, variant, vectorized) {
			fmt.Fprintln(os.Stderr, report.Printable(line))
		}
		return text, nil
	}, err
}

// forGPU needs no card, since all devices have the same front end.
func (f *compileFlags) forGPU(cpu device.Device, form compiler.Form) (_ emitter, err error) {
	spec := ptx.Spec{Small: true, Apart: true, Aligned: true, Counted: f.counters}
	if spec.Arch, err = ptx.ParseArch(f.target); err != nil {
		return nil, usagef("--target: %w", err)
	}
	spec.LocalSize, err = f.parseLocalSize(ptx.MaxGroupSize)
	return func(p *compiler.Program, kernel string) (string, error) {
		return ptx.Emit(cpu.Compiler(), p, kernel, spec, form)
	}, err
}

func (f *compileFlags) parseLocalSize(most int) (local [3]int, err error) {
	if f.localSize == "" {
		return local, nil
	}
	local, room := [3]int{1, 1, 1}, most
	for d, part := range strings.Split(strings.ReplaceAll(f.localSize, ",", "x"), "x") {
		size, err := strconv.Atoi(part)
		if err != nil || d >= len(local) || size < 1 || size > room {
			return local, usagef("--local-size %s: want X, XxY or XxYxZ, of 1 to %d work-items", f.localSize, most)
		}
		local[d], room = size, room/size
	}
	return local, nil
}

// variant does to spec what a large launch would: it turns it to the kernel's best axis, and gives it
// the local size that the kernel requires, if the kernel can tell.
func (f *compileFlags) variant(c *compiler.Compiler, p *compiler.Program, kernel string, spec x86.Spec) (x86.Spec, error) {
	required := p.Module.Func(kernel).Kernel.GroupSize
	if required[0] != 0 && f.localSize != "" && required != spec.LocalSize {
		return spec, usagef("--local-size %s: %s requires %dx%dx%d", f.localSize, filter.KernelName(kernel), required[0], required[1], required[2])
	}
	traits, err := x86.Inspect(c, p, kernel, 0)
	if required[0] != 0 && !traits.GroupBlind {
		spec.LocalSize = required
	}
	if local := spec.LocalSize; !spec.Counted && spec.Width != 1 {
		const large = 1 << 10
		spec.Axis = traits.AxisFor([3]uint64{large, large, large}, [3]uint64{uint64(local[0]), uint64(local[1]), uint64(local[2])})
		spec.LocalSize = simt.Turned(local, spec.Axis)
	}
	return spec, err
}

// vectorizerLines returns the lines that say what the vectorizer made of a kernel.
func vectorizerLines(kernel string, spec x86.Spec, r simt.Report) []string {
	head := fmt.Sprintf("%s: width %d on %s", filter.KernelName(kernel), r.Gang.Width(), spec.ISA)
	if spec.Axis != 0 {
		head += fmt.Sprintf(", along dimension %d", spec.Axis)
	}
	if tile := r.Gang.Tile(); tile[1] > 1 {
		head += fmt.Sprintf(", in %d rows of %d work-items", tile[1], tile[0])
	}
	if r.Fallback != "" {
		head += ": " + r.Fallback
	}
	notes := slices.SortedFunc(slices.Values(r.Notes), func(a, b simt.Note) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Reason, b.Reason))
	})
	lines := []string{head}
	for _, note := range slices.Compact(notes) {
		place := "unknown line"
		if note.File != "" {
			place = fmt.Sprintf("%s:%d", note.File, note.Line)
		}
		lines = append(lines, fmt.Sprintf("  %s: %s: %s", place, note.Kind, note.Reason))
	}
	return lines
}
