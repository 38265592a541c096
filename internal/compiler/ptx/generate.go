package ptx

import (
	"errors"
	"fmt"
	"strings"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/llvmtext"
	"vitro/internal/compiler/toolchain"
)

// llvm puts constant memory with global memory, since the hardware's own holds
// only 64 KiB and no buffer. LLVM finds private memory by itself.
func (u *unit) llvm() (string, error) {
	text, err := llvmtext.Write(u.module, llvmtext.Target{
		Triple: toolchain.NVPTX, KernelABI: "ptx_kernel", Attributes: []string{"convergent"}, Optimized: true, LineTables: true,
		Spaces: [...]int{ir.SpaceGlobal: 1, ir.SpaceConstant: 1, ir.SpaceLocal: 3, ir.SpaceGeneric: 0},
	})
	return withFetch(text), err
}

func (u *unit) generate(t toolchain.Toolchain) (string, error) {
	text, err := u.llvm()
	if err != nil {
		return "", err
	}
	code, err := t.Backend(text, toolchain.Target{
		Triple: toolchain.NVPTX, CPU: u.spec.Arch.String(), Features: []string{"+ptx78"},
		Optimize: true, Unroll: true, Level: 3, Assembly: true,
		LLVMArgs: append(u.unrolling(), "-two-entry-phi-node-folding-threshold=12", "-phi-node-folding-threshold=8"), // a warp runs both arms anyway
	})
	if err != nil {
		return "", err
	}
	return u.withBounds(withWholePaths(string(code)))
}

// withWholePaths joins the folder and the name that LLVM gives apart in a .file directive, which takes only one string.
func withWholePaths(code string) string {
	lines := strings.SplitAfter(code, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "\t.file\t") {
			lines[i] = strings.Replace(line, `" "`, "/", 1)
		}
	}
	return strings.Join(lines, "")
}

// withBounds tells the driver how large a block can be, so that it leaves each
// thread enough registers and no more. LLVM's ways to say so differ by version.
func (u *unit) withBounds(code string) (string, error) {
	threads := MaxGroupSize
	if size := u.spec.LocalSize; size != [3]int{} {
		threads = Threads(size[0] * size[1] * size[2])
	}
	head, rest, _ := strings.Cut(code, ".entry "+u.code.Symbol+"(")
	params, body, ok := strings.Cut(rest, ")")
	if !ok {
		return "", errors.New("LLVM's output has no entry point")
	}
	return fmt.Sprintf("%s.entry %s(%s)\n.maxntid %d, 1, 1%s", head, u.code.Symbol, params, threads, body), nil
}
