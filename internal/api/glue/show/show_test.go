package show

import (
	"runtime/debug"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestShow(t *testing.T) {
	debug.SetPanicOnFault(true)
	page := unix.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil || unix.Mprotect(memory[page:], unix.PROT_NONE) != nil {
		t.Fatal(err)
	}
	copy(memory[page-4:], "a\n\x1b\x00")
	wild := unsafe.Pointer(&memory[page])
	type desc struct {
		_     uint32
		Flags uint32
		Name  [32]byte
		Next  *uint64
	}
	names, long := []Constant{{"A", 1}, {"B", 4}}, []byte(strings.Repeat("x", 300)+"\x00")
	for _, c := range [][2]string{
		{Value(uintptr(0)), "NULL"},
		{Value(int32(-3)), "-3"},
		{Value(new(uintptr(255))), "[0xff]"},
		{Value(&desc{Flags: 2, Name: [32]byte{'h', 'i'}}), `{Flags: 2, Name: "hi", Next: NULL}`},
		{Text(&memory[page-4]), `"a\n\x1b"`},
		{Text(&long[0]), `"` + string(long[:maxText]) + `"...`},
		{List(1<<31, (*uint32)(unsafe.Pointer(&memory[0]))), "[" + strings.Repeat("0, ", maxItems) + "...]"},
		{Counted(3, new(uint32(2)), &[]uint64{5, 6, 7}[0]), "[5, 6]"},
		{Bytes(4, unsafe.Pointer(new(uint32(0x1234)))), "[0x1234]"},
		{Answer(64, unsafe.Pointer(&[]byte("Vitro\x00")[0]), new(uint64(6))), `"Vitro"`},
		{Properties(&[]uint64{1, 9, 0}[0], func(key uint32) string { return Enum(names, int64(key)) }), "[A: 0x9]"},
		{Flags(names, 7), "A|B|0x2"},
		{Enum(names, -9), "-9"},
		{Value((*desc)(wild)), Value(wild)},
		{Value((*uint64)(wild)), Value(wild)},
		{Text((*byte)(wild)), Value(wild)},
		{List(2, (*uint64)(wild)), Value(wild)},
		{Bytes(8, wild), Value(wild)},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
