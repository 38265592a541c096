package metrics

import (
	"encoding/binary"
	"fmt"
)

// Export data is an exportHead, a byte for each column, the formulas, the CRC-32
// of all that, and then the raw data.
const exportMagic = "VMX\x01"

type exportHead struct {
	Magic             [4]byte
	Fingerprint       uint32
	Columns, Formulas uint16
	RawBytes          uint64
}

// ExportHead returns the bytes that, put before so much raw data, let Import read it anywhere.
func (l *Layout) ExportHead(rawBytes int) []byte {
	head := exportHead{[4]byte([]byte(exportMagic)), l.fingerprint, uint16(len(l.shared)), uint16(len(l.formulas)), uint64(rawBytes)}
	// All three are of fixed size, so none can fail.
	data, _ := binary.Append(nil, order, head)
	data, _ = binary.Append(data, order, l.shared)
	data, _ = binary.Append(data, order, l.formulas)
	return seal(data, 0)
}

// Import checks export data.
func Import(data []byte) (*Reports, error) {
	var head exportHead
	at, err := binary.Decode(data, order, &head)
	if err != nil {
		return nil, fmt.Errorf("%w: %d bytes", ErrShort, len(data))
	}
	if string(head.Magic[:]) != exportMagic {
		return nil, fmt.Errorf("%w: it does not begin as version 1 of Vitro's export data does", ErrCorrupt)
	}
	l := &Layout{make([]bool, head.Columns), make([]formula, head.Formulas), head.Fingerprint}
	end := at + len(l.shared) + len(l.formulas)*binary.Size(formula{}) + checksumBytes
	switch {
	case len(data) < end || uint64(len(data)-end) < head.RawBytes:
		return nil, fmt.Errorf("%w: %d bytes", ErrShort, len(data))
	case !isSealed(data[:end]):
		return nil, fmt.Errorf("%w: its description of the metrics", ErrCorrupt)
	}
	// The length has been checked.
	_, _ = binary.Decode(data[at:][:len(l.shared)], order, l.shared)
	_, _ = binary.Decode(data[at+len(l.shared):], order, l.formulas)
	for i, f := range l.formulas {
		if max(f.Of, f.Per, f.Limit) >= head.Columns {
			return nil, fmt.Errorf("%w: metric %d", ErrCorrupt, i)
		}
	}
	return l.Read(data[end:][:head.RawBytes])
}
