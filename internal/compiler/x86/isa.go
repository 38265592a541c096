package x86

import (
	"fmt"
	"strings"

	"golang.org/x/sys/cpu"

	"vitro/internal/compiler/simt"
)

// ISA is a level of the x86-64 instruction set. Each includes those before it.
type ISA int

// The levels, which are those of the x86-64 psABI: the baseline, v3 and v4.
const (
	SSE2 ISA = iota
	AVX2
	AVX512
)

var isaTable = [...]struct {
	name, cpu, features string
	machine             simt.Machine
}{
	SSE2:   {"sse2", "x86-64", "", simt.Machine{Lanes: 4, Registers: 16}},
	AVX2:   {"avx2", "x86-64-v3", "+fast-gather", simt.Machine{Lanes: 8, Registers: 16, Gathers: true}},
	AVX512: {"avx512", "x86-64-v4", "+fast-gather", simt.Machine{Lanes: 16, Registers: 32, Gathers: true, MaskRegisters: true}},
}

// HostISA returns the highest level whose features this processor and its
// operating system offer.
func HostISA() ISA {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2:
		return SSE2
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512CD || !x.HasAVX512DQ || !x.HasAVX512VL:
		return AVX2
	}
	return AVX512
}

// ParseISA reads what String writes, in either case.
func ParseISA(name string) (ISA, error) {
	for isa, row := range isaTable {
		if strings.EqualFold(name, row.name) {
			return ISA(isa), nil
		}
	}
	return 0, fmt.Errorf("%q is not sse2, avx2 or avx512", name)
}

func (isa ISA) String() string { return isaTable[isa].name }

// Lanes returns the number of 32-bit elements in a register.
func (isa ISA) Lanes() int { return isaTable[isa].machine.Lanes }

// HasFMA reports whether a fused multiply-add is one instruction.
func (isa ISA) HasFMA() bool { return isa >= AVX2 }

// attributes returns those of a function in LLVM's text. Left alone, LLVM would
// split 512-bit vectors in two.
func (isa ISA) attributes() []string {
	row := isaTable[isa]
	return []string{
		fmt.Sprintf(`"target-cpu"=%q`, row.cpu),
		fmt.Sprintf(`"target-features"=%q`, row.features),
		fmt.Sprintf(`"prefer-vector-width"="%d"`, 32*isa.Lanes()),
		fmt.Sprintf(`"min-legal-vector-width"="%d"`, 32*isa.Lanes()),
		`"probe-stack"="inline-asm"`, // so that a large frame cannot step over the guard page
	}
}
