package probe

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"vitro/internal/compiler/ir"
	"vitro/internal/report/probed"
)

// The hidden argument of a probed kernel points to 64-bit words: those of the log's head, then
// the columns of each site, then the records. A record starts with its site and its work-item.
const (
	wordBytes       = 8
	logHeadWords    = 2
	recordHeadWords = 4

	maxColumns     = 256
	maxRecordBytes = 256
)

// layout is the probe's two structs, as its debug information describes them.
type layout struct {
	Columns     []probed.Column // a word each
	Fields      []field
	RecordWords int // with the head
}

// field is a number in a record.
type field struct {
	Name         string
	Offset, Size int64
	Kind         ir.SourceKind
	IsAddress    bool
	Names        map[int64]string `json:",omitempty"` // of an enumeration's values
}

var merges = map[string]probed.Reduction{"probe_sum": probed.Sum, "probe_min": probed.Min, "probe_max": probed.Max}

// layoutOf reaches the structs through the type of a hook's first parameter.
func layoutOf(hook *ir.Func) (l layout, err error) {
	var site *ir.SourceType
	for v := range hook.Values() {
		if v.Op == ir.OpDeclare && v.Var.Arg == 1 {
			site = v.Var.Type.Underlying().Elem.Underlying()
		}
	}
	if site == nil {
		return l, fmt.Errorf("the first parameter of %s needs a name", hook.Name)
	}
	l.RecordWords = recordHeadWords
	for _, member := range site.Fields {
		switch member.Name {
		case "columns":
			err = errors.Join(err, l.readColumns(member.Type.Elem))
		case "records_":
			err = errors.Join(err, l.readRecord(member.Type.Elem))
		}
	}
	return l, err
}

func (l *layout) readColumns(t *ir.SourceType) error {
	if t.Size > maxColumns*wordBytes {
		return fmt.Errorf("struct probe_columns has more than %d columns", maxColumns)
	}
	for _, m := range members(t) {
		merge, ok := merges[m.Type.Name]
		if !ok || m.Offset != int64(len(l.Columns))*wordBytes {
			return fmt.Errorf("the column %q must be a plain probe_sum, probe_min or probe_max", m.Name)
		}
		l.Columns = append(l.Columns, probed.Column{Name: m.Name, Merge: merge})
	}
	return nil
}

func (l *layout) readRecord(t *ir.SourceType) error {
	if t.Size > maxRecordBytes {
		return fmt.Errorf("struct probe_record has more than %d bytes", maxRecordBytes)
	}
	for _, m := range members(t) {
		base := m.Type.Underlying()
		f := field{Name: m.Name, Offset: m.Offset, Size: base.Size, Kind: base.Kind, IsAddress: m.Type.Name == "probe_address"}
		switch base.Kind {
		case ir.SourceBool, ir.SourceSigned, ir.SourceUnsigned, ir.SourceFloat:
		case ir.SourceEnum:
			f.Names = map[int64]string{}
			for _, constant := range base.Fields {
				f.Names[constant.Offset] = constant.Name
			}
		default:
			return fmt.Errorf("the member %q of struct probe_record must be a number, an enumeration or an array of them", m.Name)
		}
		l.Fields = append(l.Fields, f)
	}
	l.RecordWords += int(t.Size+wordBytes-1) / wordBytes
	return nil
}

// members lists a struct's members, with an array's elements in its place.
func members(t *ir.SourceType) (all []ir.Field) {
	var add func(ir.Field)
	add = func(f ir.Field) {
		array := f.Type.Underlying()
		if array.Kind != ir.SourceArray {
			all = append(all, f)
			return
		}
		for i := range array.Count {
			add(ir.Field{Name: fmt.Sprintf("%s[%d]", f.Name, i), Offset: f.Offset + i*array.Elem.Size, Type: array.Elem})
		}
	}
	for _, f := range t.Fields {
		add(f)
	}
	return all
}

// recordsAt returns the word at which the records follow the columns of so many sites.
func (l *layout) recordsAt(sites int) int { return logHeadWords + sites*len(l.Columns) }

// blank returns the columns of so many sites or lines, to which nothing has happened.
func (l *layout) blank(rows int) []uint64 {
	words := make([]uint64, rows*len(l.Columns))
	for i := range words {
		words[i] = l.Columns[i%len(l.Columns)].Merge.Identity()
	}
	return words
}

// buffer is the memory behind a pointer argument.
type buffer struct {
	Name             string
	Addr, Start, End uint64 // the argument, and the bounds of what it points into
}

// value returns the field of a record, whose head is left off, as JSON.
func (f *field) value(record []byte, buffers []buffer) json.RawMessage {
	var word [wordBytes]byte
	copy(word[:], record[f.Offset:][:f.Size])
	bits, width := binary.LittleEndian.Uint64(word[:]), int(8*f.Size)
	signed := ir.Int(width).Signed(bits)
	switch name, named := f.Names[signed]; {
	case f.IsAddress:
		return quoted(placeOf(bits, buffers))
	case named:
		return quoted(name)
	case f.Kind == ir.SourceFloat:
		x := ir.Float(width).FloatValue(bits)
		text := strconv.FormatFloat(x, 'g', -1, max(width, 32))
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return quoted(text)
		}
		return []byte(text)
	case f.Kind == ir.SourceSigned || f.Kind == ir.SourceEnum:
		return strconv.AppendInt(nil, signed, 10)
	}
	return strconv.AppendUint(nil, bits, 10)
}

func quoted(text string) json.RawMessage {
	data, _ := json.Marshal(text) // a string cannot fail
	return data
}

// placeOf spells an address from the nearest argument at or below it in the same buffer, or else from any there.
func placeOf(addr uint64, buffers []buffer) string {
	var best *buffer
	for i, b := range buffers {
		if b.Start <= addr && addr < b.End && (best == nil || addr-b.Addr < addr-best.Addr) {
			best = &buffers[i]
		}
	}
	if best == nil {
		return fmt.Sprintf("%#x", addr)
	}
	return fmt.Sprintf("%s%+d", best.Name, int64(addr-best.Addr))
}
