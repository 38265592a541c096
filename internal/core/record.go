package core

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"vitro/internal/compiler"
	"vitro/internal/compiler/images"
	"vitro/internal/device"
)

// LaunchRecord describes one run of a kernel.
type LaunchRecord struct {
	Queue     *Queue
	Kernel    *Kernel
	Range     device.Range // as given
	LocalSize [3]uint64    // as given or chosen
	Thread    int          // that enqueued it, if a tool is on
	Times     Times        // they never include compilation
	Err       error

	// Counts is not nil if the launch is counted, which makes it slower. It is
	// complete once the launch has run without an error.
	Counts *device.Counts
	// Uncounted says why a launch that was to be counted runs plain.
	Uncounted error

	// Reading is that of the first tool that asked for one. It is filled in once the launch has run without an error.
	Reading *device.Reading

	Code           *Code // that runs in the kernel's place, if any
	Uninstrumented error // why a tool's code does not; the user has been told

	given  *launch
	run    func(*Execution) error
	paused func(*LaunchRecord) string
	bind   func(*LaunchRecord) (uintptr, error)
	done   []func(*LaunchRecord)
}

// Program returns the program, with its sources and options, that the kernel belongs to.
func (l *LaunchRecord) Program() *compiler.Program { return l.Kernel.Module.Program }

// Arg is one argument of a launch.
type Arg struct {
	*Param
	Bytes      []byte         // its slot of the argument block, which must not be changed
	Addr       uintptr        // of a PointerArg, or of an image's first pixel
	Memory     *Memory        // the allocation or sub-buffer behind it, if one is known; alive until Launched has returned
	LocalBytes int64          // of a LocalArg
	Image      *Image         // of an ImageArg
	Sampler    images.Sampler // of a SamplerArg
}

// Args returns the arguments as they were when the command was made.
func (l *LaunchRecord) Args() []Arg {
	args := make([]Arg, len(l.Kernel.Params))
	for i := range args {
		p, given := &l.Kernel.Params[i], l.given.args[i]
		args[i] = Arg{Param: p, Bytes: l.given.Args[p.Offset:][:p.Size], Memory: given.memory, LocalBytes: given.localBytes}
		args[i].Image, args[i].Sampler = given.image, given.sampler
		if p.Kind == PointerArg || p.Kind == ImageArg {
			args[i].Addr = uintptr(binary.LittleEndian.Uint64(args[i].Bytes))
		}
	}
	return args
}

// GroupSize returns the local size that Interest.FixGroups gives the launch: the
// program's own, or else one that divides the global size.
func (l *LaunchRecord) GroupSize() [3]uint64 {
	if l.Range.HasLocal() {
		return l.Range.Local
	}
	return l.Kernel.LocalSize(l.Range.Global)
}

// Read copies from any memory that the launch's device reaches, unseen by tools. Like Write and Fill, it is
// only for a launch that runs alone, within Starting, Bind, Done or Launched.
func (l *LaunchRecord) Read(dst []byte, src uintptr) error {
	return withAddress(dst, func(addr uintptr) error { return l.copy(addr, src, len(dst)) })
}

// Write is the reverse of Read.
func (l *LaunchRecord) Write(dst uintptr, src []byte) error {
	return withAddress(src, func(addr uintptr) error { return l.copy(dst, addr, len(src)) })
}

// Fill sets size bytes to one value.
func (l *LaunchRecord) Fill(dst uintptr, value byte, size int64) error {
	return l.await(l.Queue.stream.Fill(&device.Fill{Addr: dst, Size: size, Pattern: []byte{value}}))
}

func withAddress(data []byte, use func(uintptr) error) error {
	if len(data) == 0 {
		return nil
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&data[0])
	return use(uintptr(unsafe.Pointer(&data[0])))
}

func (l *LaunchRecord) copy(dst, src uintptr, size int) error {
	n := int64(size)
	box := func(addr uintptr) device.Box { return device.Box{Addr: addr, RowPitch: n, SlicePitch: n} }
	return l.await(l.Queue.stream.Copy(&device.Copy{Dst: box(dst), Src: box(src), Extent: device.Extent{n, 1, 1}}))
}

// await returns once the stream has done the work that gave err.
func (l *LaunchRecord) await(err error) error {
	if err != nil || l.Queue.pipeline == nil {
		return err
	}
	mark, err := l.Queue.pipeline.Mark(false)
	if err == nil {
		_, err = mark.Wait()
	}
	return err
}
