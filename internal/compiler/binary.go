package compiler

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
	"vitro/internal/room"
)

// The format is described in docs/program-binaries.md.
const (
	binaryMagic   = "VITROBIN"
	binaryVersion = 1
)

// ErrBinary says that some bytes are not a program binary that this Vitro can load.
var ErrBinary = errors.New("invalid program binary")

var kindNames = [...]string{Object: "object", Library: "library", Executable: "executable"}

func (k Kind) String() string { return kindNames[k] }

// MarshalBinary returns what Load reads. Equal programs give equal bytes. It fails only for lack of room.
func (p *Program) MarshalBinary() (_ []byte, err error) {
	defer refuse(&err)
	data := binary.LittleEndian.AppendUint32([]byte(binaryMagic), binaryVersion)
	data = appendFields(data, p.Kind.String(), p.Compiler, p.Options.Text, textOf(p.Module))
	for _, src := range p.Sources {
		data = appendFields(data, string(appendFields(nil, src.fields()...)))
	}
	sum := sha256.Sum256(data)
	return append(data, sum[:]...), nil
}

// Load reads a program binary. Its errors wrap ErrBinary, but for a lack of room.
func Load(data []byte) (_ *Program, err error) {
	defer refuse(&err)
	defer room.MustReserve(roomToReadBinary * len(data))()
	body, err := openBinary(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBinary, err)
	}
	p, err := decodeProgram(string(body))
	if err != nil {
		return nil, fmt.Errorf("%w: %s", ErrBinary, err.Error())
	}
	return p, nil
}

// openBinary returns what lies between the header and the checksum.
func openBinary(data []byte) ([]byte, error) {
	const headerBytes = len(binaryMagic) + 4
	end := len(data) - sha256.Size
	if end < headerBytes || !bytes.HasPrefix(data, []byte(binaryMagic)) {
		return nil, errors.New("it was not made by Vitro")
	}
	if version := binary.LittleEndian.Uint32(data[len(binaryMagic):]); version != binaryVersion {
		return nil, fmt.Errorf("its format is version %d and this Vitro reads version %d; build it again from source", version, binaryVersion)
	}
	if sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, errors.New("it is damaged or cut short")
	}
	return data[headerBytes:end], nil
}

var errLayout = errors.New("its fields are malformed")

func decodeProgram(body string) (p *Program, err error) {
	fields, ok := splitFields(body)
	if !ok || len(fields) < 4 || slices.Index(kindNames[:], fields[0]) <= 0 {
		return nil, errLayout
	}
	p = &Program{Kind: Kind(slices.Index(kindNames[:], fields[0])), Compiler: fields[1]}
	if p.Options, err = parseOptions(fields[2], compiling|linking); err != nil {
		return nil, err
	}
	for _, field := range fields[4:] {
		src, ok := decodeSource(field)
		if !ok {
			return nil, errLayout
		}
		p.Sources = append(p.Sources, src)
	}
	if p.Module, err = ir.Parse(fields[3]); err != nil {
		return nil, err
	}
	p.Digest = digestOf(fields[3], p.Options)
	return p, ir.Verify(p.Module)
}

// fields lists the name and text of the source, then of each header.
func (s Source) fields() []string {
	fields := []string{s.Name, s.Text}
	for _, h := range s.Headers {
		fields = append(fields, h.Name, h.Text)
	}
	return fields
}

func decodeSource(data string) (Source, bool) {
	fields, ok := splitFields(data)
	if !ok || len(fields) < 2 || len(fields)%2 != 0 {
		return Source{}, false
	}
	src := Source{Name: fields[0], Text: fields[1]}
	for h := range slices.Chunk(fields[2:], 2) {
		src.Headers = append(src.Headers, Header{Name: h[0], Text: h[1]})
	}
	return src, true
}

// appendFields writes each string after its length.
func appendFields(data []byte, fields ...string) []byte {
	for _, field := range fields {
		data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
	}
	return data
}

func splitFields(data string) (fields []string, ok bool) {
	for r := strings.NewReader(data); r.Len() > 0; r.Reset(data) {
		size, err := binary.ReadUvarint(r)
		if err != nil || size > uint64(r.Len()) {
			return nil, false
		}
		data = data[len(data)-r.Len():]
		fields, data = append(fields, data[:size]), data[size:]
	}
	return fields, true
}
