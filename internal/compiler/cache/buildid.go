package cache

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unsafe"
)

// buildID identifies the executable or shared library that holds this code, and
// is empty if the linker left no ID. It is read from memory, because the file
// may have been replaced since it was loaded.
var buildID = sync.OnceValue(func() string {
	code := reflect.ValueOf(NewKey).UnsafePointer()
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return ""
	}
	start, ok := imageStart(string(maps), uint64(uintptr(code)))
	if !ok {
		return ""
	}
	return imageID(unsafe.Add(code, int64(start)-int64(uintptr(code))))
})

// imageStart finds where the file that is mapped at addr begins.
func imageStart(maps string, addr uint64) (start uint64, ok bool) {
	var inode string
	for line := range strings.Lines(maps) {
		fields := strings.Fields(line) // range, access, offset, device, inode, path
		from, to, _ := strings.Cut(fields[0], "-")
		if parseHex(fields[2]) == 0 && fields[4] != inode {
			start, inode = parseHex(from), fields[4]
		}
		if parseHex(from) <= addr && addr < parseHex(to) {
			return start, fields[4] == inode && inode != "0"
		}
	}
	return 0, false
}

func parseHex(s string) uint64 {
	n, _ := strconv.ParseUint(s, 16, 64) // the kernel wrote it
	return n
}

// imageID joins the build IDs in the notes of a loaded ELF file.
func imageID(image unsafe.Pointer) string {
	header := (*elf.Header64)(image)
	if !bytes.HasPrefix(header.Ident[:], []byte(elf.ELFMAG)) {
		return ""
	}
	segments := unsafe.Slice((*elf.Prog64)(unsafe.Add(image, header.Phoff)), header.Phnum)
	base := ^uint64(0)
	for _, s := range segments {
		if elf.ProgType(s.Type) == elf.PT_LOAD {
			base = min(base, s.Vaddr-s.Off)
		}
	}
	var id string
	for _, s := range segments {
		if elf.ProgType(s.Type) == elf.PT_NOTE {
			id += noteIDs(unsafe.Slice((*byte)(unsafe.Add(image, s.Vaddr-base)), s.Filesz))
		}
	}
	return id
}

func noteIDs(notes []byte) (id string) {
	const headerBytes, gnuBuildID, goBuildID = 12, 3, 4
	word := func(i int) int { return int(binary.NativeEndian.Uint32(notes[4*i:])) }
	for len(notes) >= headerBytes {
		content := headerBytes + (word(0)+3)&^3
		end := content + (word(1)+3)&^3
		if end > len(notes) {
			break
		}
		owner := strings.TrimRight(string(notes[headerBytes:content]), "\x00")
		if owner == "GNU" && word(2) == gnuBuildID || owner == "Go" && word(2) == goBuildID {
			id += string(notes[content:end])
		}
		notes = notes[end:]
	}
	return id
}
