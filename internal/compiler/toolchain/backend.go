package toolchain

import (
	"cmp"
	"fmt"
	"strconv"
)

// Backend implements Toolchain. Floating-point operations are fused only where
// the text allows it, with llvm.fmuladd or the contract flag.
func (c *Clang) Backend(llvm string, target Target) ([]byte, error) {
	out, err := c.run(job{args: backendArgs(target), stdin: llvm, memory: backendMemory})
	if err != nil {
		return nil, fmt.Errorf("%s could not generate code: %w", c.Version(), err)
	}
	return out.stdout, nil
}

func backendArgs(target Target) []string {
	level := cmp.Or(target.Level, 2)
	if target.Quick {
		level = 0
	}
	// Unlike the driver, -cc1 runs LLVM's vectorizers only when asked.
	args := []string{
		"-cc1", "-triple", target.Triple, "-O" + strconv.Itoa(level),
		"-mrelocation-model", "pic", "-pic-level", "2", "-ffp-contract=on", "-fno-builtin",
		"-disable-free", "-discard-value-names", "-Wno-override-module",
	}
	if !target.Optimize {
		args = append(args, "-disable-llvm-passes")
	}
	if target.Vectorize {
		args = append(args, "-vectorize-loops", "-vectorize-slp")
	}
	if !target.Unroll {
		args = append(args, "-fno-unroll-loops")
	}
	if target.CPU != "" {
		args = append(args, "-target-cpu", target.CPU)
	}
	for _, feature := range target.Features {
		args = append(args, "-target-feature", feature)
	}
	for _, arg := range target.LLVMArgs {
		args = append(args, "-mllvm", arg)
	}
	emit := "-emit-obj"
	if target.Assembly {
		emit = "-S"
	}
	return append(args, emit, "-o", "-", "-x", "ir", "-")
}
