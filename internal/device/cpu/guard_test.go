package cpu

import (
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/device"
	"vitro/internal/settings"
)

// The compiler makes no code that does these things, so it is written in LLVM's language.
const misbehaving = `
define void @recurse(ptr %args) {
	call void @recurse(ptr %args)
	store volatile i8 0, ptr %args
	ret void
}
define void @trap() {
	call void @llvm.trap()
	ret void
}
define void @divide(ptr %args) {
	%zero = load volatile i32, ptr %args
	%quotient = sdiv i32 7, %zero
	store volatile i32 %quotient, ptr %args
	ret void
}
define void @stray() {
	store volatile i8 0, ptr inttoptr (i64 1152921504606846976 to ptr)
	ret void
}
declare void @llvm.trap()`

func TestGuardNamesEachFault(t *testing.T) {
	object, err := toolchain.Open(settings.Clang.Get()).Backend(misbehaving, toolchain.Target{Triple: toolchain.X86})
	if err != nil {
		t.Fatal(err)
	}
	s, m := newStream(), &module{program: &compiler.Program{}}
	image, err := m.load(object)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Unload()
	for name, want := range map[string]string{
		"recurse": "overflowed its stack", "trap": "illegal instruction", "divide": "arithmetic", "stray": "outside the address space",
	} {
		for _, groups := range []uint64{1, 100} {
			p := &plan{
				kernel: &kernel{module: m, name: name}, variant: &variant{entry: image.Symbols[name]},
				shape: simt.Launch{NumGroups: [3]uint64{groups, 1, 1}}, groups: groups, items: float64(groups),
			}
			if err := s.Launch(&device.Launch{Plan: p, Args: make([]byte, 4)}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s in %d groups: got %v, want %q", name, groups, err, want)
			}
		}
	}
}
