package loader

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"vitro/internal/compiler/toolchain"
)

func object(t *testing.T, llvm string) []byte {
	t.Helper()
	code, err := toolchain.Open(os.Getenv("VITRO_CLANG")).Backend(llvm, toolchain.Target{Triple: toolchain.X86})
	if err != nil {
		t.Fatal(err)
	}
	return code
}

const usesEverything = `
@number = internal constant i32 7, align 8192
@table = constant [2 x ptr] [ptr @number, ptr @outside]
@outside = external global i32
declare void @callee(ptr, ptr, ptr)
define void @f() { call void @callee(ptr @number, ptr @table, ptr @outside) ret void }`

func farAway(string) (uintptr, bool) { return 0x1000, true }

func access(t *testing.T, addr uintptr) string {
	t.Helper()
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		var mode string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &mode); err == nil && from <= addr && addr < to {
			return mode[:3]
		}
	}
	return "unmapped"
}

func TestNothingStaysWritable(t *testing.T) {
	im, err := Load(object(t, usesEverything), farAway)
	if err != nil {
		t.Fatal(err)
	}
	if code, table := access(t, im.Symbols["f"]), access(t, im.Symbols["table"]); code != "r-x" || table != "r--" {
		t.Errorf("code is %s and constants are %s", code, table)
	}
	im.Unload()
	if mode := access(t, im.Symbols["f"]); mode == "r-x" {
		t.Error("the code is still there after Unload")
	}
}

func TestBadObjectsAreRefused(t *testing.T) {
	good := object(t, usesEverything)
	nothing := func(string) (uintptr, bool) { return 0, false }
	if _, err := Load(good, nothing); err == nil || !strings.Contains(err.Error(), "undefined symbol") {
		t.Errorf("with undefined symbols: %v", err)
	}
	if _, err := Load(object(t, "@v = global i32 1"), farAway); err == nil || !strings.Contains(err.Error(), "writable") {
		t.Errorf("with writable data: %v", err)
	}
	for size := 0; size < len(good); size += 97 {
		if _, err := Load(good[:size], farAway); err == nil {
			t.Errorf("the first %d of %d bytes were loaded", size, len(good))
		}
	}
}
