package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ptx"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/spirv"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
	"vitro/internal/filter"
	"vitro/internal/progress"
	"vitro/internal/report"
	"vitro/internal/settings"
)

type compileFlags struct {
	target, emit, output, kernelName, localSize string
	counters                                    bool
}

func compileCommand() *cobra.Command {
	var f compileFlags
	cmd := &cobra.Command{
		Use:   "compile FILE [flags] [-D... -I... -cl-...]",
		Short: "Show the code that the kernels of an OpenCL C or SPIR-V file become",
		Long: `Compiles the kernels of an OpenCL C or SPIR-V file, and writes their code one after another. On
standard error it says how many work-items each runs side by side, and which lines became
gathers, scatters or lane-by-lane code. It takes the options of clBuildProgram.`,
		Example: `  vitro compile kernels.cl -DTILE=16 -I include -cl-fast-relaxed-math
  vitro compile kernels.cl --kernel-name gemm --local-size 16x16 -o gemm.s
  vitro compile kernels.cl --target avx512 --emit llvm
  vitro compile kernels.cl --target sm_90 --emit ptx`,
		DisableFlagParsing: true, // a compiler's options do not have the form of flags
		RunE: func(cmd *cobra.Command, args []string) error {
			args, options := splitBuildOptions(args)
			flags := cmd.Flags()
			if err := flags.Parse(args); err != nil {
				return usageError{err}
			}
			if flags.Changed("help") {
				return cmd.Help()
			}
			if flags.NArg() != 1 {
				return usagef("name one file to compile")
			}
			return f.run(flags.Arg(0), options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.target, "target", "cpu", "compile for `TARGET`: cpu (this one), sse2, avx2, avx512, or sm_70 to sm_90")
	flags.StringVar(&f.emit, "emit", "asm", "write `FORM`: ir (Vitro's, once lowered), llvm, or asm (for a GPU also called ptx)")
	flags.StringVarP(&f.output, "output", "o", "", "write to `FILE` instead of standard output")
	flags.StringVar(&f.kernelName, "kernel-name", "", "only kernels in whose names `REGEX` finds a match")
	flags.StringVar(&f.localSize, "local-size", "", "specialise for work-groups of `SIZE`, such as 64 or 16x16 (default the required one, or any)")
	flags.BoolVar(&f.counters, "counters", false, "the code that 'vitro profile --counters' runs")
	return cmd
}

// splitBuildOptions takes out of args those that are for the compiler, and returns them as
// clBuildProgram takes them.
func splitBuildOptions(args []string) (rest []string, options string) {
	var words []string
	isValue := false
	for i, arg := range args {
		if arg == "--" {
			rest = append(rest, args[i:]...)
			break
		}
		isOption := len(arg) > 1 && arg[0] == '-' && !strings.ContainsRune("-oh", rune(arg[1]))
		if isOption || isValue {
			words = append(words, quote(arg))
		} else {
			rest = append(rest, arg)
		}
		isValue = !isValue && slices.Contains([]string{"-D", "-U", "-I", "-include"}, arg)
	}
	return rest, strings.Join(words, " ")
}

// quote makes one word of build options.
func quote(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}

var forms = map[string]compiler.Form{"ir": compiler.IR, "llvm": compiler.LLVM, "asm": compiler.Assembly, "ptx": compiler.Assembly}

func (f *compileFlags) run(path, options string) error {
	cpu := cpuDevice()
	form, ok := forms[f.emit]
	if !ok {
		return usagef("--emit %s: want ir, llvm, asm or ptx", f.emit)
	}
	target := f.forCPU
	if strings.HasPrefix(f.target, "sm_") {
		target = f.forGPU
	}
	emit, err := target(cpu, form)
	if err != nil {
		return err
	}
	if sameFile(path, f.output) {
		return usagef("-o %s would overwrite the source", f.output)
	}
	var stage atomic.Value
	stage.Store("reading " + path)
	stop := sync.OnceFunc(progress.Show(func() string { return stage.Load().(string) }))
	defer stop()
	program, kernels, err := f.build(cpu.Compiler(), path, options)
	if err != nil {
		return err
	}

	var code strings.Builder
	for i, kernel := range kernels {
		stage.Store(fmt.Sprintf("compiling %s, kernel %d of %d", filter.KernelName(kernel), i+1, len(kernels)))
		text, err := emit(program, kernel)
		if err != nil {
			return err
		}
		code.WriteString(text)
	}
	stop()
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, code.String())
		return err
	}
	if f.output == "" || f.output == "-" {
		return write(os.Stdout)
	}
	return report.WriteFile(f.output, write)
}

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
		for _, line := range describe(kernel, spec.ISA, vectorized) {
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

// variant gives spec the local size that a kernel requires, as a launch does if the kernel can tell.
func (f *compileFlags) variant(c *compiler.Compiler, p *compiler.Program, kernel string, spec x86.Spec) (x86.Spec, error) {
	required := p.Module.Func(kernel).Kernel.GroupSize
	if required[0] == 0 || required == spec.LocalSize {
		return spec, nil
	}
	if f.localSize != "" {
		return spec, usagef("--local-size %s: %s requires %dx%dx%d", f.localSize, filter.KernelName(kernel), required[0], required[1], required[2])
	}
	traits, err := x86.Inspect(c, p, kernel)
	if !traits.GroupBlind {
		spec.LocalSize = required
	}
	return spec, err
}

// build compiles the file, shows its warnings, and returns the kernels that the flags ask for.
func (f *compileFlags) build(c *compiler.Compiler, path, options string) (program *compiler.Program, kernels []string, err error) {
	pattern, err := kernelPattern(f.kernelName)
	if err != nil {
		return nil, nil, err
	}
	text, err := readSource(path)
	if err != nil {
		return nil, nil, err
	}
	if spirv.Is([]byte(text)) {
		program, err = c.BuildIL(compiler.IL{Code: []byte(text)}, options)
	} else { // as for any compiler, headers may lie beside the file
		program, err = c.Build(compiler.Source{Name: path, Text: text}, "-I "+quote(filepath.Dir(path))+" "+options)
	}
	if failed, ok := errors.AsType[*compiler.BuildError](err); ok {
		fmt.Fprint(os.Stderr, failed.Log)
		return nil, nil, fmt.Errorf("%s does not compile", path)
	}
	if _, ok := errors.AsType[*compiler.OptionError](err); ok {
		return nil, nil, usageError{err}
	}
	if err != nil {
		return nil, nil, err
	}
	fmt.Fprint(os.Stderr, program.Log)

	wanted := filter.New(pattern, 0, 0)
	for _, kernel := range program.Kernels() {
		if wanted.Matches(kernel.Name) {
			kernels = append(kernels, kernel.Name)
		}
	}
	if len(kernels) == 0 {
		return nil, nil, fmt.Errorf("%s has no kernel to show", path)
	}
	return program, kernels, nil
}

// readSource reads a file, but no more of it than shows that the compiler will refuse its size.
func readSource(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(file, max(compiler.MaxSourceBytes, spirv.MaxBytes)+1))
	return string(text), errors.Join(err, file.Close())
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

// describe returns the lines that say what the vectorizer made of a kernel.
func describe(kernel string, isa x86.ISA, r simt.Report) []string {
	head := fmt.Sprintf("%s: width %d on %s", filter.KernelName(kernel), r.Gang.Width(), isa)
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
