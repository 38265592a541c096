package metrics

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
)

// Raw data is a run of records, which may be cut or joined between reports. A
// report has one record for each set. All numbers are little-endian:
//
//	"VMR", version   4 bytes
//	fingerprint      uint32, of the layout
//	set, sets        uint16 each
//	row              uint64 for each column
//	checksum         uint32, the CRC-32 of all the above
const (
	recordMagic   = "VMR\x01"
	recordHead    = 12
	checksumBytes = 4
)

var order = binary.LittleEndian

// Layout says what a group's raw data means. It needs no device, and never changes.
type Layout struct {
	shared      []bool // for each column, as in Quantity
	formulas    []formula
	fingerprint uint32
}

// formula is a MetricSpec in terms of columns. Export data holds it as it is.
type formula struct {
	Of, Per, Limit uint16 // Limit is Of if there is none; Per matters only to a ratio
	IsRatio        bool
	Scale          float64
}

// layOut gives a column to each quantity that some metrics need.
func layOut(metrics []*Metric) (*Layout, []Quantity) {
	l := new(Layout)
	var quantities []Quantity
	column := func(q, otherwise Quantity) uint16 {
		if q == (Quantity{}) {
			q = otherwise
		}
		if !slices.Contains(quantities, q) {
			quantities, l.shared = append(quantities, q), append(l.shared, q.Shared)
		}
		return uint16(slices.Index(quantities, q))
	}
	identity := order.AppendUint32(nil, metrics[0].origin.id)
	for _, m := range metrics {
		l.formulas = append(l.formulas, formula{column(m.Of, m.Of), column(m.Per, m.Of), column(m.Limit, m.Of), m.Kind == Ratio, m.Scale})
	}
	for _, q := range quantities {
		identity = order.AppendUint32(identity, q.Code)
	}
	l.fingerprint = crc32.ChecksumIEEE(identity)
	return l, quantities
}

// RecordSize returns the bytes that one set of one report takes.
func (l *Layout) RecordSize() int { return recordHead + 8*len(l.shared) + checksumBytes }

func (l *Layout) appendRecord(data []byte, row []uint64, set, sets int) []byte {
	start := len(data)
	data = order.AppendUint32(append(data, recordMagic...), l.fingerprint)
	data = order.AppendUint16(order.AppendUint16(data, uint16(set)), uint16(sets))
	for _, n := range row {
		data = order.AppendUint64(data, n)
	}
	return seal(data, start)
}

// seal appends the checksum of the data from start on.
func seal(data []byte, start int) []byte {
	return order.AppendUint32(data, crc32.ChecksumIEEE(data[start:]))
}

func isSealed(data []byte) bool {
	end := len(data) - checksumBytes
	return order.Uint32(data[end:]) == crc32.ChecksumIEEE(data[:end])
}

// Reports is raw data that has been checked. It refers to the bytes that it was read from.
type Reports struct {
	layout *Layout
	data   []byte
	sets   int
}

// Read checks raw data.
func (l *Layout) Read(data []byte) (*Reports, error) {
	size := l.RecordSize()
	switch {
	case len(data) == 0:
		return nil, fmt.Errorf("%w: there is no metric data", ErrNotReady)
	case len(data)%size != 0:
		return nil, fmt.Errorf("%w: %d bytes, in records of %d", ErrShort, len(data), size)
	}
	sets := int(order.Uint16(data[10:]))
	for i := range len(data) / size {
		switch record := data[i*size:][:size]; {
		case string(record[:4]) != recordMagic || !isSealed(record):
			return nil, fmt.Errorf("%w: record %d", ErrCorrupt, i)
		case order.Uint32(record[4:]) != l.fingerprint:
			return nil, fmt.Errorf("%w: record %d is of another group", ErrCorrupt, i)
		case sets == 0 || int(order.Uint16(record[10:])) != sets || int(order.Uint16(record[8:])) != i%sets:
			return nil, fmt.Errorf("%w: record %d is out of place", ErrCorrupt, i)
		}
	}
	if len(data)/size%sets != 0 {
		return nil, fmt.Errorf("%w: the last report lacks some of its %d sets", ErrShort, sets)
	}
	return &Reports{l, data, sets}, nil
}
