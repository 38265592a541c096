// Package interp runs IR directly. It is the oracle for every pass, so it is
// deterministic, checks each access to memory, and shares no code with the
// vectorizer. It needs verified IR in which built-ins have been expanded.
package interp

import (
	"encoding/binary"
	"errors"
	"fmt"

	"vitro/internal/compiler/ir"
)

// The reasons for which a run stops early. Errors wrap them.
var (
	ErrFault       = errors.New("bad access")
	ErrSteps       = errors.New("too many steps")
	ErrUndefined   = errors.New("undefined behaviour")
	ErrUnsupported = errors.New("cannot be interpreted")
)

// DefaultMaxSteps is a few seconds' worth of instructions.
const DefaultMaxSteps = 500_000_000

// Machine holds memory, and the functions that it has run, which must not change
// afterwards. Program-scope variables keep their values from one run to the
// next. A Machine is not safe for concurrent use.
type Machine struct {
	// MaxSteps bounds the instructions of one Call or Run.
	MaxSteps int64

	// Strict makes an unspecified result, such as that of a division by zero or of
	// a broken promise about wrapping, an ErrUndefined. Set it before the first run.
	Strict bool

	memory
	functions map[*ir.Func]*function
	launch    launch
	stepsLeft int64
	idle      []*item  // for reuse
	moving    []uint64 // scratch for phis
}

// New returns a machine with no memory.
func New() *Machine {
	return &Machine{MaxSteps: DefaultMaxSteps, memory: newMemory(), functions: map[*ir.Func]*function{}}
}

// Call runs f as the only work-item of a launch. Args holds the bit patterns of
// all elements of all arguments, in order; Map gives those of pointers. The
// result is valid until the next run. Calling the same function again allocates
// nothing, so it is the way to try many inputs.
func (m *Machine) Call(f *ir.Func, args ...uint64) (result []uint64, err error) {
	fn, err := m.compile(f)
	if err != nil {
		return nil, err
	}
	if len(args) != fn.params.len() {
		return nil, fmt.Errorf("@%s takes %d elements, not %d", f.Name, fn.params.len(), len(args))
	}
	m.launch, m.stepsLeft = soleItem, m.MaxSteps
	it, err := m.start(fn, args, [3]uint64{})
	for err == nil && !it.done() {
		if err = m.resume(it); err == nil && !it.done() {
			m.meet([]*item{it})
		}
	}
	m.retire(it)
	if err != nil {
		return nil, err
	}
	return it.result, nil
}

// Number is what Bytes and Values convert.
type Number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// Bytes returns values as a kernel's memory holds them.
func Bytes[T Number](values ...T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for other types
	return data
}

// Values is the inverse of Bytes.
func Values[T Number](data []byte) []T {
	values := make([]T, len(data)/binary.Size(T(0)))
	_, _ = binary.Decode(data, binary.LittleEndian, values) // data is long enough
	return values
}
