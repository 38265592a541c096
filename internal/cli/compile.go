package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"vitro/internal/compiler"
	"vitro/internal/compiler/spirv"
	"vitro/internal/filter"
	"vitro/internal/progress"
	"vitro/internal/report"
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
	addKernelNameFlag(cmd, &f.kernelName)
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
			words = append(words, quoteOption(arg))
		} else {
			rest = append(rest, arg)
		}
		isValue = !isValue && slices.Contains([]string{"-D", "-U", "-I", "-include"}, arg)
	}
	return rest, strings.Join(words, " ")
}

// quoteOption makes one word of build options.
func quoteOption(word string) string {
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
	if report.Overwrites(f.output, path) {
		return usagef("-o %s would overwrite the source", f.output)
	}
	code, err := f.compile(cpu.Compiler(), path, options, emit)
	if err != nil {
		return err
	}
	return report.WriteFile(cmp.Or(f.output, "-"), func(w io.Writer) error {
		_, err := io.WriteString(w, code)
		return err
	})
}

// compile returns the code of each kernel in turn, and tells a terminal how far it has come.
func (f *compileFlags) compile(c *compiler.Compiler, path, options string, emit emitter) (string, error) {
	var stage atomic.Pointer[string]
	stage.Store(new("reading " + path))
	defer progress.Show(func() string { return *stage.Load() })()
	program, kernels, err := f.build(c, path, options)
	if err != nil {
		return "", err
	}
	var code strings.Builder
	for i, kernel := range kernels {
		stage.Store(new(fmt.Sprintf("compiling %s, kernel %d of %d", filter.KernelName(kernel), i+1, len(kernels))))
		text, err := emit(program, kernel)
		if err != nil {
			return "", err
		}
		code.WriteString(text)
	}
	return code.String(), nil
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
		program, err = c.Build(compiler.Source{Name: path, Text: text}, "-I "+quoteOption(filepath.Dir(path))+" "+options)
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
