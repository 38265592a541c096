package printf

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"vitro/internal/compiler/ir"
)

// ErrCorrupt says that a buffer holds something that no printf wrote.
var ErrCorrupt = errors.New("the printf buffer was overwritten")

// Write prints the records of a launch that has ended, and a last line if some
// did not fit. If the buffer is damaged, it prints those before the damage and
// returns ErrCorrupt.
func (t *Table) Write(w io.Writer, buffer []byte) error {
	if len(buffer) < header {
		return ErrCorrupt
	}
	cursor, limit := binary.LittleEndian.Uint64(buffer[cursorAt:]), binary.LittleEndian.Uint64(buffer[limitAt:])
	end := min(cursor, limit)
	if end < header || end > uint64(len(buffer)) {
		return ErrCorrupt
	}
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	err := t.writeRecords(out, buffer[header:end])
	if err == nil && cursor > limit {
		_, err = fmt.Fprintf(out, "\nvitro: printf output was cut short: the kernel needed %d bytes of buffer, and had %d\n",
			cursor-header, len(buffer)-header)
	}
	if failure := out.Flush(); failure != nil {
		return fmt.Errorf("writing printf output: %w", failure)
	}
	return err
}

func (t *Table) writeRecords(out *bufio.Writer, records reader) error {
	parsed := map[string][]directive{}
	for len(records) > 0 {
		args, ok := t.readRecord(&records)
		if !ok {
			return ErrCorrupt
		}
		format, ok := parsed[string(args[0].text)]
		if !ok {
			format = parseFormat(args[0].text)
			parsed[string(args[0].text)] = format
		}
		if _, err := out.Write(appendCall(out.AvailableBuffer(), format, args[1:])); err != nil {
			return fmt.Errorf("writing printf output: %w", err)
		}
	}
	return nil
}

// value is an argument as it was recorded.
type value struct {
	typ      ir.Type
	slot     []byte
	text     []byte
	isString bool
}

// element returns the bits of element i, or 0 if there is none.
func (v value) element(i int) uint64 {
	var bits [word]byte
	if size := v.typ.Elem().Size(); i < v.typ.Len() && (i+1)*size <= len(v.slot) {
		copy(bits[:], v.slot[i*size:(i+1)*size])
	}
	return binary.LittleEndian.Uint64(bits[:])
}

// reader is the records that have not been read.
type reader []byte

// take reads n bytes and their padding.
func (r *reader) take(n uint64) (part []byte, ok bool) {
	if n > uint64(len(*r)) || padded(int(n)) > len(*r) {
		return nil, false
	}
	part, *r = (*r)[:n], (*r)[padded(int(n)):]
	return part, true
}

func (t *Table) readRecord(r *reader) (args []value, ok bool) {
	index, ok := r.take(word)
	if !ok || binary.LittleEndian.Uint64(index) >= uint64(len(t.Sites)) {
		return nil, false
	}
	site := t.Sites[binary.LittleEndian.Uint64(index)]
	args = make([]value, len(site.Args))
	for i, arg := range site.Args {
		args[i] = value{typ: arg.Type, text: arg.Text, isString: arg.Storage != InSlot}
		if args[i].slot, ok = r.take(uint64(arg.slotSize())); !ok {
			return nil, false
		}
	}
	for i, arg := range site.Args {
		if arg.Storage != Copied {
			continue
		}
		if args[i].text, ok = r.take(binary.LittleEndian.Uint64(args[i].slot[word:])); !ok {
			return nil, false
		}
		args[i].isString = args[i].element(0) != 0
	}
	return args, len(args) > 0
}
