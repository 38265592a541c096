// Package loader maps a relocatable x86-64 ELF object into this process, ready
// to run. It takes the place of a linker and dlopen, which would cost a process
// and a temporary file for each kernel. No page is ever both writable and executable.
package loader

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"vitro/internal/device/cpu/pages"
)

// maxImageBytes keeps all of an image within reach of 32-bit offsets.
const maxImageBytes = 1 << 30

// Image is a loaded object.
type Image struct {
	Symbols map[string]uintptr // the global ones that it defines
	Code    []byte             // its instructions, from the start of the first section that has any

	mapping []byte
}

// Unload frees the image, whose code must not be running.
func (im *Image) Unload() { pages.Unmap(im.mapping) }

// linker is the state of one Load. The image is laid out as code, a link for
// each symbol, and on later pages the constants.
type linker struct {
	file    *elf.File
	symbols []elf.Symbol // without the null symbol, so index 0 is symbol 1
	resolve func(name string) (uintptr, bool)

	offsets   map[elf.SectionIndex]uint64 // of the sections that are loaded
	links     uint64
	constants uint64
	align     uint64
	image     []byte
}

// Load maps an object that has no writable data. Resolve gives the address of
// each symbol that the object uses and does not define.
func Load(object []byte, resolve func(name string) (uintptr, bool)) (*Image, error) {
	l := &linker{resolve: resolve, offsets: map[elf.SectionIndex]uint64{}, align: pages.Size}
	size, err := l.layOut(object)
	if err != nil {
		return nil, fmt.Errorf("reading machine code: %w", err)
	}
	mapping, err := pages.Map(int(size + l.align - pages.Size))
	if err != nil {
		return nil, err
	}
	im := &Image{Symbols: map[string]uintptr{}, mapping: mapping}
	start := pages.Addr(mapping)
	l.image = mapping[pages.RoundUp(start, uintptr(l.align))-start:][:size]
	im.Code = l.image[:l.links]
	if err := l.link(im); err != nil {
		im.Unload()
		return nil, fmt.Errorf("loading machine code: %w", err)
	}
	return im, nil
}

func (l *linker) layOut(object []byte) (size uint64, err error) {
	if l.file, err = elf.NewFile(bytes.NewReader(object)); err != nil {
		return 0, err
	}
	if f := l.file; f.Type != elf.ET_REL || f.Machine != elf.EM_X86_64 || f.Class != elf.ELFCLASS64 {
		return 0, errors.New("not a relocatable object for x86-64")
	}
	if l.symbols, err = l.file.Symbols(); err != nil {
		return 0, err
	}
	if size, err = l.place(0, elf.SHF_ALLOC|elf.SHF_EXECINSTR); err != nil {
		return 0, err
	}
	l.links = pages.RoundUp(size, linkBytes)
	l.constants = pages.RoundUp(l.links+uint64(len(l.symbols))*linkBytes, pages.Size)
	return l.place(l.constants, elf.SHF_ALLOC)
}

// place gives offsets, from at on, to the sections of one kind, and returns where they end.
func (l *linker) place(at uint64, kind elf.SectionFlag) (uint64, error) {
	for i, s := range l.file.Sections {
		if s.Flags&(elf.SHF_ALLOC|elf.SHF_EXECINSTR) != kind || s.Name == ".eh_frame" {
			continue
		}
		// Constants that hold addresses are marked writable, but only for their relocation.
		if s.Flags&elf.SHF_WRITE != 0 && !strings.HasPrefix(s.Name, ".data.rel.ro") && s.Size > 0 {
			return 0, fmt.Errorf("section %s is writable", s.Name)
		}
		align := max(s.Addralign, 1)
		if align&(align-1) != 0 || max(align, s.Size, at) > maxImageBytes/2 {
			return 0, fmt.Errorf("section %s is too large or oddly aligned", s.Name)
		}
		l.align, at = max(l.align, align), pages.RoundUp(at, align)
		l.offsets[elf.SectionIndex(i)] = at
		at += s.Size
	}
	return at, nil
}

func (l *linker) link(im *Image) error {
	for i, s := range l.file.Sections {
		if at, ok := l.offsets[elf.SectionIndex(i)]; ok && s.Type != elf.SHT_NOBITS {
			if _, err := io.ReadFull(s.Open(), l.image[at:][:s.Size]); err != nil {
				return fmt.Errorf("section %s: %w", s.Name, err)
			}
		}
	}
	for _, s := range l.file.Sections {
		if _, ok := l.offsets[elf.SectionIndex(s.Info)]; ok && s.Type == elf.SHT_RELA { //nolint:misspell // ELF's name
			if err := l.relocateSection(s); err != nil {
				return err
			}
		}
	}
	for _, s := range l.symbols {
		if at, ok := l.offsets[s.Section]; ok && elf.ST_BIND(s.Info) != elf.STB_LOCAL {
			im.Symbols[s.Name] = uintptr(l.address(at + s.Value))
		}
	}
	if err := pages.Protect(im.mapping, unix.PROT_READ); err != nil {
		return err
	}
	return pages.Protect(l.image[:l.constants], unix.PROT_READ|unix.PROT_EXEC)
}

func (l *linker) address(offset uint64) uint64 { return uint64(pages.Addr(l.image)) + offset }
