package loader

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"vitro/internal/device/cpu/pages"
)

// A link stands in for both tables of a dynamic linker. It is the instruction
// jmp *2(%rip), two bytes of padding, and the symbol's address.
const (
	linkBytes     = 16
	linkJump      = "\xff\x25\x02\x00\x00\x00\xcc\xcc"
	linkAddressAt = uint64(len(linkJump))
)

func (l *linker) relocateSection(table *elf.Section) error {
	data, err := table.Data()
	if err != nil {
		return err
	}
	const entryBytes = 24
	target := l.image[l.offsets[elf.SectionIndex(table.Info)]:][:l.file.Sections[table.Info].Size]
	for le := binary.LittleEndian; len(data) >= entryBytes; data = data[entryBytes:] {
		r := elf.Rela64{Off: le.Uint64(data), Info: le.Uint64(data[8:]), Addend: int64(le.Uint64(data[16:]))}
		if err := l.relocate(target, r); err != nil {
			return fmt.Errorf("%s at %#x: %w", table.Name, r.Off, err)
		}
	}
	return nil
}

func (l *linker) relocate(section []byte, r elf.Rela64) error {
	index := uint64(elf.R_SYM64(r.Info)) - 1
	value, defined, err := l.symbolValue(index)
	if err != nil {
		return err
	}
	field := section[min(r.Off, uint64(len(section))):]
	here := uint64(pages.Addr(section)) + r.Off
	addend := uint64(r.Addend)
	switch kind := elf.R_X86_64(elf.R_TYPE64(r.Info)); kind {
	case elf.R_X86_64_64:
		_, err = binary.Encode(field, binary.LittleEndian, value+addend)
		return err
	case elf.R_X86_64_PC32:
	case elf.R_X86_64_PLT32:
		if !defined {
			value = l.writeLink(index, value)
		}
	case elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX:
		value = l.writeLink(index, value) + linkAddressAt
	default:
		return fmt.Errorf("unsupported relocation %v", kind)
	}
	distance := int64(value + addend - here)
	if distance != int64(int32(distance)) {
		return fmt.Errorf("%s is out of reach", l.symbols[index].Name)
	}
	_, err = binary.Encode(field, binary.LittleEndian, int32(distance))
	return err
}

func (l *linker) symbolValue(index uint64) (value uint64, defined bool, err error) {
	if index >= uint64(len(l.symbols)) {
		return 0, false, fmt.Errorf("no symbol %d", index+1)
	}
	s := &l.symbols[index]
	if at, ok := l.offsets[s.Section]; ok {
		return l.address(at + s.Value), true, nil
	}
	if addr, ok := l.resolve(s.Name); ok && s.Section == elf.SHN_UNDEF {
		return uint64(addr), false, nil
	}
	return 0, false, fmt.Errorf("undefined symbol %q", s.Name)
}

// writeLink fills in a symbol's link, and returns its address.
func (l *linker) writeLink(index, value uint64) uint64 {
	at := l.links + index*linkBytes
	copy(l.image[at:], linkJump)
	binary.LittleEndian.PutUint64(l.image[at+linkAddressAt:], value)
	return l.address(at)
}
