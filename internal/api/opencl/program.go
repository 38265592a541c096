package opencl

import (
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/core"
)

// program has one build for all its devices, since a compiler.Program suits any.
type program struct {
	object
	context   *context
	devices   []*clDevice
	hasSource bool
	source    string
	il        ilModule
	binary    *compiler.Program // nil unless it was made from one

	mu       sync.Mutex
	latest   build
	attached int // kernels, which forbid another build
}

// build is the outcome of a compilation, a link, or both.
type build struct {
	status     int32
	options    string
	hasOptions bool // they were not a null pointer
	log        string
	code       *compiler.Program // nil if there is none
	modules    []*core.Module    // one for each root device; nil unless the code can run
}

func newProgram(c *context, chosen []*clDevice, binary *compiler.Program) *program {
	c.hold()
	return &program{context: c, devices: chosen, binary: binary, latest: build{status: cl.BUILD_NONE, code: binary}}
}

func (p *program) destroy() {
	programs.Remove(p.handle)
	p.latest.discard()
	drop(p.context)
}

func (b build) discard() {
	for _, m := range b.modules {
		m.Release()
	}
}

func (p *program) current() build {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.latest
}

// attach counts a new kernel, which holds a reference, and returns the modules for it.
func (p *program) attach() []*core.Module {
	p.hold()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.attached++
	return p.latest.modules
}

func (p *program) detach() {
	defer drop(p)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.attached--
}

func createProgramWithSource(c *context, count uint32, pieces **byte, lengths *uint64) (uintptr, error) {
	if count == 0 || pieces == nil {
		return 0, cl.INVALID_VALUE
	}
	var source strings.Builder
	for i, piece := range unsafe.Slice(pieces, count) {
		var text string
		switch {
		case piece == nil:
			return 0, cl.INVALID_VALUE
		case lengths == nil || glue.Element(lengths, i) == 0:
			text = unix.BytePtrToString(piece)
		default: // programs often count the terminator
			text = strings.TrimRight(unsafe.String(piece, glue.Element(lengths, i)), "\x00")
		}
		if i > 0 { // a file's byte-order mark, which would now be in the middle of a line
			text = strings.TrimPrefix(text, "\ufeff")
		}
		source.WriteString(text)
	}
	p := newProgram(c, c.devices, nil)
	p.source, p.hasSource = source.String(), true
	return publish(&programs, p)
}

func createProgramWithBinary(c *context, list handleList, lengths *uint64, binaries **byte, statuses *int32) (uintptr, error) {
	chosen, err := devicesAmong(c.devices, list)
	if err != nil {
		return 0, err
	}
	if list.count == 0 || lengths == nil || binaries == nil {
		return 0, cl.INVALID_VALUE
	}
	var code *compiler.Program
	var failure error
	for i, binary := range unsafe.Slice(binaries, list.count) {
		err = cl.INVALID_VALUE
		if size := glue.Element(lengths, i); binary != nil && size > 0 {
			code, err = compiler.Load(unsafe.Slice(binary, size))
		}
		if statuses != nil {
			unsafe.Slice(statuses, list.count)[i] = codeOf(err)
		}
		if err != nil {
			failure = err
		}
	}
	if failure != nil {
		c.report(failure)
		return 0, failure
	}
	return publish(&programs, newProgram(c, chosen, code))
}

func getProgramInfo(p *program, name uint32, a answer) error {
	switch name {
	case cl.PROGRAM_REFERENCE_COUNT:
		return a.uint32(p.count())
	case cl.PROGRAM_CONTEXT:
		return a.address(p.context.handle)
	case cl.PROGRAM_NUM_DEVICES:
		return a.uint32(uint32(len(p.devices)))
	case cl.PROGRAM_DEVICES:
		return list(a, handlesOf(p.devices))
	case cl.PROGRAM_SOURCE:
		return a.text(p.source)
	case cl.PROGRAM_IL:
		return list(a, p.il.code)
	case cl.PROGRAM_BINARY_SIZES, cl.PROGRAM_BINARIES:
		return p.answerBinaries(name, a)
	case cl.PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, cl.PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
		return a.bool(false)
	case cl.PROGRAM_NUM_KERNELS, cl.PROGRAM_KERNEL_NAMES:
		names, err := p.kernelNames()
		if err != nil {
			return err
		}
		if name == cl.PROGRAM_NUM_KERNELS {
			return a.uint64(uint64(len(names)))
		}
		return a.text(strings.Join(names, ";"))
	}
	return cl.INVALID_VALUE
}

func (p *program) kernelNames() ([]string, error) {
	b := p.current()
	if b.modules == nil {
		return nil, cl.INVALID_PROGRAM_EXECUTABLE
	}
	var names []string
	for _, f := range b.code.Kernels() {
		names = append(names, f.Name)
	}
	return names, nil
}

func (p *program) answerBinaries(name uint32, a answer) (err error) {
	var binary []byte
	if code := p.current().code; code != nil {
		if binary, err = code.MarshalBinary(); err != nil {
			return err
		}
	}
	if name == cl.PROGRAM_BINARY_SIZES {
		return list(a, slices.Repeat([]int{len(binary)}, len(p.devices)))
	}
	// The caller's array is an input: it says where each copy is to go.
	places, err := reserve[*byte](a, len(p.devices))
	for _, place := range places {
		if place != nil {
			copy(unsafe.Slice(place, len(binary)), binary)
		}
	}
	return err
}

func getProgramBuildInfo(p *program, d *clDevice, name uint32, a answer) error {
	if !slices.Contains(p.devices, d) {
		return cl.INVALID_DEVICE
	}
	switch b := p.current(); name {
	case cl.PROGRAM_BUILD_STATUS:
		return a.int32(b.status)
	case cl.PROGRAM_BUILD_OPTIONS:
		return a.text(b.options)
	case cl.PROGRAM_BUILD_LOG:
		return a.text(b.log)
	case cl.PROGRAM_BINARY_TYPE:
		return a.uint32(b.binaryType())
	case cl.PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
		return a.uint64(b.variableBytes())
	}
	return cl.INVALID_VALUE
}

func (b build) binaryType() uint32 {
	if b.code == nil {
		return cl.PROGRAM_BINARY_TYPE_NONE
	}
	return [...]uint32{
		compiler.Object:     cl.PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
		compiler.Library:    cl.PROGRAM_BINARY_TYPE_LIBRARY,
		compiler.Executable: cl.PROGRAM_BINARY_TYPE_EXECUTABLE,
	}[b.code.Kind]
}

func (b build) variableBytes() (total uint64) {
	if b.code == nil {
		return 0
	}
	for _, g := range b.code.Module.Globals {
		if g.Space == ir.SpaceGlobal {
			total += uint64(g.Size)
		}
	}
	return total
}
