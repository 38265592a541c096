package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
)

// A message travels as its length, in four little-endian bytes, and its JSON.
const (
	lengthBytes = 4

	maxRequestBytes = 4 * MaxAccess
	maxMessageBytes = 1 << 30
)

// Send writes a message in one call of w.
func Send[M Request | Message](w io.Writer, m *M) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if len(text) > limitOf(m) {
		return fmt.Errorf("a message of %d bytes is too long to send", len(text))
	}
	_, err = w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...))
	return err
}

// Receive reads a message. It takes memory only for the bytes that do arrive, and returns
// io.EOF only between messages.
func Receive[M Request | Message](r io.Reader) (*M, error) {
	var head [lengthBytes]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return nil, err
	}
	m, length := new(M), int64(binary.LittleEndian.Uint32(head[:]))
	if length > int64(limitOf(m)) {
		return nil, fmt.Errorf("a message of %d bytes is too long to receive", length)
	}
	var text bytes.Buffer
	if _, err := io.CopyN(&text, r, length); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	if err := json.Unmarshal(text.Bytes(), m); err != nil {
		return nil, fmt.Errorf("a garbled message: %w", err)
	}
	return m, nil
}

func limitOf[M Request | Message](m *M) int {
	if _, ok := any(m).(*Request); ok {
		return maxRequestBytes
	}
	return maxMessageBytes
}
