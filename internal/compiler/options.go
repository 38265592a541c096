package compiler

import (
	"fmt"
	"slices"
	"strings"
)

// Options is a string of build options, and what it means beyond the front end.
type Options struct {
	Text           string
	Standard       int  // the version of OpenCL C: 100, 110, 120, 200 or 300
	NoOptimization bool // -cl-opt-disable
	FlushDenormals bool // -cl-denorms-are-zero, which allows it but does not require it
	ExactDivision  bool // -cl-fp32-correctly-rounded-divide-sqrt
	CreateLibrary  bool

	includeDirs []string
	clangFlags  []string
	warnings    string
}

const exactDivision = "-cl-fp32-correctly-rounded-divide-sqrt"

// OptionError says that a string of options is not valid.
type OptionError struct {
	Option string
	Reason string
}

func (e *OptionError) Error() string { return fmt.Sprintf("the option %q %s", e.Option, e.Reason) }

// A stage is a set of the steps that take options.
type stage uint8

const (
	compiling stage = 1 << iota
	linking
)

// switches are the options of OpenCL 3.0 that have no value, and the one of clang's that results can depend on.
var switches = []struct {
	name    string
	stages  stage
	toClang bool
}{
	{"-cl-single-precision-constant", compiling, true},
	{exactDivision, compiling, true},
	{"-cl-uniform-work-group-size", compiling, true},
	{"-cl-mad-enable", compiling, true},
	{"-cl-opt-disable", compiling, false},
	{"-cl-strict-aliasing", compiling, false},
	{"-cl-kernel-arg-info", compiling, false}, // always on, as is -g
	{"-g", compiling, false},
	{"-w", compiling, true},
	{"-ffp-contract=off", compiling, true},
	{"-cl-denorms-are-zero", compiling | linking, false},
	{"-cl-no-subgroup-ifp", compiling | linking, false},
	{"-cl-no-signed-zeros", compiling | linking, true},
	{"-cl-no-signed-zeroes", compiling | linking, false}, // as the list of link options once spelt it
	{"-cl-unsafe-math-optimizations", compiling | linking, true},
	{"-cl-finite-math-only", compiling | linking, true},
	{"-cl-fast-relaxed-math", compiling | linking, true},
	{"-create-library", linking, false},
	{"-enable-link-options", linking, false},
}

// The options of other drivers, and of the compilers in them, which programs pass to all.
var (
	vendorPrefixes = []string{
		"-cl-nv-", "-nv-", "-cl-intel-", "-ze-", "-cl-amd-", "-cl-arm-", "-qcom-", "-cl-qcom-", "-O", "-Wb,", "-Wf,",
		"-cl-ext=", "-cl-take-global-address", "-cl-fp64-gen-", "-cl-poison-", "-cl-auto-vectorize-", "-profiling",
		"-save-temps", "-legacy", "-pedantic", "-f", "-g", "-m",
	}

	// The value of one of these is the next word.
	vendorValued = []string{
		"-cl-nv-maxrregcount", "-cl-nv-opt-level", "-cl-nv-arch", "-cl-intel-reqd-eu-thread-count", "-igc_opts", "-mllvm", "-s",
	}
)

var standards = []struct {
	name    string
	version int
}{{"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120}, {"CL2.0", 200}, {"CL3.0", 300}}

// CheckOptions returns the *OptionError that Build would for text, or nil.
func CheckOptions(text string) error {
	_, err := parseOptions(text, compiling)
	return err
}

func parseOptions(text string, st stage) (Options, error) {
	o := Options{Text: text, Standard: 120}
	words, ok := splitWords(text)
	if !ok || strings.Contains(text, "\x00") {
		return o, &OptionError{text, "has an unfinished quotation"}
	}
	for rest := words; len(rest) > 0; {
		var err error
		if rest, err = o.take(rest[0], rest[1:], st); err != nil {
			return o, err
		}
	}
	if slices.Contains(words, "-enable-link-options") && !o.CreateLibrary {
		return o, &OptionError{"-enable-link-options", "needs -create-library"}
	}
	return o, nil
}

// take applies one option, and returns the words that it left.
func (o *Options) take(word string, rest []string, st stage) ([]string, error) {
	switch {
	case o.takeSwitch(word, st):
	case slices.Contains(vendorValued, word) && len(rest) > 0:
		o.ignore(word + " " + rest[0])
		return rest[1:], nil
	case slices.ContainsFunc(vendorPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }):
		o.ignore(word)
	case st&compiling == 0:
		return nil, &OptionError{word, "is not a link option"}
	case strings.HasPrefix(word, "-cl-std="):
		return rest, o.takeStandard(word)
	case strings.HasPrefix(word, "-W") && len(word) > len("-W"):
		o.clangFlags = append(o.clangFlags, word)
	default:
		return o.takeValue(word, rest)
	}
	return rest, nil
}

func (o *Options) ignore(option string) {
	o.warnings += fmt.Sprintf("warning: ignoring the option %q, which is for another driver\n", option)
}

func (o *Options) takeSwitch(word string, st stage) bool {
	for _, s := range switches {
		if s.name != word || s.stages&st == 0 {
			continue
		}
		if s.toClang {
			o.clangFlags = append(o.clangFlags, word)
		}
		o.NoOptimization = o.NoOptimization || word == "-cl-opt-disable"
		o.FlushDenormals = o.FlushDenormals || word == "-cl-denorms-are-zero"
		o.ExactDivision = o.ExactDivision || word == exactDivision
		o.CreateLibrary = o.CreateLibrary || word == "-create-library"
		return true
	}
	return false
}

func (o *Options) takeStandard(word string) error {
	for _, s := range standards {
		if strings.EqualFold(word, "-cl-std="+s.name) {
			o.Standard = s.version
			return nil
		}
	}
	return &OptionError{word, "must name CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0"}
}

// takeValue applies an option whose value is joined to it or is the next word.
func (o *Options) takeValue(word string, rest []string) ([]string, error) {
	for _, flag := range []string{"-D", "-U", "-I", "-isystem", "-include"} {
		value, ok := strings.CutPrefix(word, flag)
		if !ok {
			continue
		}
		if value == "" && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		switch {
		case value == "":
			return nil, &OptionError{word, "needs a value"}
		case flag == "-I" || flag == "-isystem":
			o.includeDirs = append(o.includeDirs, value)
		default:
			o.clangFlags = append(o.clangFlags, flag, value)
		}
		return rest, nil
	}
	return nil, &OptionError{word, "is not a build option"}
}
