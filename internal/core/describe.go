package core

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
)

// Describe returns the value of the argument at index in words, the same on every run.
func (l *LaunchRecord) Describe(index int) string {
	a := l.Args()[index]
	switch {
	case a.Kind == LocalArg:
		return fmt.Sprintf("%d bytes of local memory", a.LocalBytes)
	case a.Kind == ValueArg:
		return a.describeValue(l.Program().Module.Func(l.Kernel.Name).Params[index].Type)
	case a.Kind == SamplerArg:
		return describeSampler(a.Sampler)
	case a.Image != nil:
		return a.Image.String()
	case a.Memory != nil:
		return a.Memory.describe(a.Addr)
	case a.Addr == 0:
		return "null"
	}
	return "an address in no allocation"
}

func (m *Memory) describe(addr uintptr) string {
	text := fmt.Sprintf("buffer %d (%d bytes)", m.ID, m.Size)
	if p := m.Parent; p != nil {
		text = fmt.Sprintf("sub-buffer %d (%d bytes, at %d in buffer %d)", m.ID, m.Size, m.Addr-p.Addr, p.ID)
	}
	if addr != m.Addr {
		text = fmt.Sprintf("offset %d in %s", addr-m.Addr, text)
	}
	return text
}

func (a Arg) describeValue(t ir.Type) string {
	if !t.IsInt() && !t.IsFloat() {
		return fmt.Sprintf("%d bytes", len(a.Bytes))
	}
	size := t.Elem().Size()
	lanes := make([]string, t.Len())
	for i := range lanes {
		var word [8]byte
		copy(word[:], a.Bytes[i*size:][:size])
		switch bits := binary.LittleEndian.Uint64(word[:]); {
		case t.IsFloat():
			lanes[i] = strconv.FormatFloat(t.Elem().FloatValue(bits), 'g', -1, max(8*size, 32))
		case strings.HasPrefix(a.TypeName, "u"):
			lanes[i] = fmt.Sprint(bits)
		default:
			lanes[i] = fmt.Sprint(t.Elem().Signed(bits))
		}
	}
	if len(lanes) == 1 {
		return lanes[0]
	}
	return "(" + strings.Join(lanes, ", ") + ")"
}

func describeSampler(s images.Sampler) string {
	text := "nearest"
	if s&images.Linear != 0 {
		text = "linear"
	}
	if s&images.Normalized != 0 {
		text += ", normalized"
	}
	return text + [8]string{1: ", clamp to edge", 2: ", clamp", 3: ", repeat", 4: ", mirrored repeat"}[s.Addressing()/2]
}
