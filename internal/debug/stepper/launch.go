package stepper

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unsafe"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/simt"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
)

// Launch is one run of a kernel, a work-group at a time. Only Attend may be called while Run runs.
type Launch struct {
	kernel     *Kernel
	frameBytes int64
	mappings   []*pages.Guarded

	control *control
	armed   []byte
	items   []item  // of the current group; there is room for a full one
	resumes []int32 // for each of a full one
	frames  []byte
	local   []byte
	globals []byte // their addresses, which the code leaves there
	printed []byte
}

// guardBytes of inaccessible addresses lie around each part of a launch's memory.
const guardBytes = 1 << 20

// Start readies the first work-group of a range that has a local size. FrameBytes is that of any Machine.
func (k *Kernel) Start(r device.Range, given *device.Launch, frameBytes int64) (*Launch, error) {
	l := &Launch{kernel: k, frameBytes: frameBytes}
	if err := l.allocate(int64(r.Local[0]*r.Local[1]*r.Local[2]), given); err != nil {
		l.Close()
		return nil, err
	}
	c := l.control
	c.GlobalSize, c.GlobalOffset, c.LocalSize, c.WorkDim = r.Global, r.Offset, r.Local, uint64(r.Dims)
	for d, size := range r.Global {
		c.NumGroups[d] = (size + r.Local[d] - 1) / r.Local[d]
	}
	l.enterGroup()
	return l, nil
}

// allocate makes one mapping for what only the debugger's own code touches, and one each for private and local memory.
func (l *Launch) allocate(count int64, given *device.Launch) error {
	k, own, local := l.kernel, layout{}, l.kernel.local
	own.reserve(controlBytes+int64(len(k.Points)), 8)
	itemsAt, resumesAt, globalsAt := own.reserve(count*itemBytes, 64), own.reserve(count*4, 64), own.reserve(8*int64(len(k.globals)), 8)
	argsAt, localArgsAt := own.reserve(int64(len(given.Args)), simt.ScratchAlign), local.reserve(given.LocalBytes, simt.ScratchAlign)
	printedAt := own.reserve(0, 8)
	if k.printf != nil {
		own.reserve(printf.BufferSize, 8)
	}
	memory, err := l.mapped(own)
	if err != nil {
		return err
	}
	if l.frames, err = l.mapped(layout{count * l.frameBytes, k.frame.align}); err != nil {
		return err
	}
	if l.local, err = l.mapped(local); err != nil {
		return err
	}
	l.control, l.armed = (*control)(unsafe.Pointer(&memory[0])), memory[controlBytes:][:len(k.Points)]
	l.items, l.globals = unsafe.Slice((*item)(unsafe.Pointer(&memory[itemsAt])), count), memory[globalsAt:]
	l.resumes = unsafe.Slice((*int32)(unsafe.Pointer(&memory[resumesAt])), count)
	c, base := l.control, pages.Addr(memory)
	c.args, c.items, c.resumes, c.globals = base+uintptr(argsAt), base+uintptr(itemsAt), base+uintptr(resumesAt), base+uintptr(globalsAt)
	c.frames, c.framesBytes, c.local, c.localBytes = pages.Addr(l.frames), uint64(len(l.frames)), pages.Addr(l.local), uint64(len(l.local))
	l.passArguments(memory[argsAt:], given.Args, uint64(c.local)+uint64(localArgsAt))
	if k.printf != nil {
		l.printed, c.PrintfBuffer = memory[printedAt:], pages.Addr(memory[printedAt:])
		printf.Reset(l.printed)
	}
	return nil
}

// mapped leaves a margin on either side, so that a small overrun does no more harm than in an ordinary launch.
func (l *Launch) mapped(need layout) ([]byte, error) {
	m, err := pages.MapGuarded(int(need.size+need.align)+2*simt.ScratchMargin, guardBytes)
	if err != nil {
		return nil, err
	}
	l.mappings = append(l.mappings, m)
	start := pages.RoundUp(pages.Addr(m.Bytes)+simt.ScratchMargin, uintptr(max(need.align, 1)))
	return m.Bytes[start-pages.Addr(m.Bytes):][:need.size], nil
}

func (l *Launch) passArguments(block, given []byte, localArgs uint64) {
	copy(block, given)
	for i, slot := range l.kernel.args {
		if l.kernel.body.Params[i].Type == ir.Ptr(ir.SpaceLocal) {
			binary.LittleEndian.PutUint64(block[slot.Offset:], localArgs+binary.LittleEndian.Uint64(block[slot.Offset:]))
		}
	}
}

// Close frees the launch's memory.
func (l *Launch) Close() {
	for _, m := range l.mappings {
		m.Unmap()
	}
}

// Shape describes the range and the current group.
func (l *Launch) Shape() wire.Shape {
	c := l.control
	return wire.Shape{
		Dims: int(c.WorkDim), GlobalSize: c.GlobalSize, GlobalOffset: c.GlobalOffset, EnqueuedSize: c.LocalSize,
		NumGroups: c.NumGroups, Group: c.group, LocalSize: c.groupSize, SubgroupSize: l.kernel.SubgroupSize,
	}
}

// Items returns the size of the current group.
func (l *Launch) Items() int { return len(l.items) }

func (l *Launch) enterGroup() {
	c, before := l.control, l.control.groupSize
	for d, size := range c.LocalSize {
		c.origin[d], c.groupSize[d] = c.GlobalOffset[d]+c.group[d]*size, min(size, c.GlobalSize[d]-c.group[d]*size)
	}
	if c.groupSize != before {
		shape := l.Shape()
		l.items = l.items[:shape.Items()]
		for i := range l.items {
			l.items[i].id = shape.LocalID(i)
		}
	}
	clear(l.resumes)
}

// NextGroup leaves a group whose work-items are done, and reports whether there is another.
func (l *Launch) NextGroup() bool {
	c := l.control
	for d := range c.group {
		if c.group[d]++; c.group[d] < c.NumGroups[d] {
			l.enterGroup()
			return true
		}
		c.group[d] = 0
	}
	return false
}

// Halt is how Run came back early.
type Halt struct {
	Item  int
	Point int
	Hits  uint64 // a bit for each of the point's conditions that holds

	Fault       *device.Fault // nil if the work-item has paused
	InCondition bool          // the fault was not the kernel's, and the work-item can go on
}

// Run runs each work-item from first up to end that can, until it waits or is done, and returns nil
// unless one halts. If they are a whole group that has just begun, onward lets further groups follow.
func (l *Launch) Run(code device.Routine, first, end int, onward bool) (*Halt, error) {
	c := l.control
	c.item, c.end, c.moreGroups, c.waited, c.paused, c.hits, c.address = int64(first), int64(end), 0, 0, 0, 0, 0
	if full := c.GlobalSize[0] / c.LocalSize[0]; onward && c.group[0] < full {
		c.moreGroups = int64(full - c.group[0] - 1)
	}
	err := code(uintptr(unsafe.Pointer(c)))
	if err == nil && c.paused == 0 {
		return nil, nil
	}
	halt := &Halt{Item: int(c.item), Point: int(l.items[c.item].point), Hits: uint64(max(c.hits, 0)), InCondition: c.hits < 0}
	if err != nil && !errors.As(err, &halt.Fault) {
		return nil, err
	}
	if halt.Fault != nil {
		l.pass(halt.Item)
	}
	return halt, nil
}

func (l *Launch) pass(item int) { l.resumes[item] = resumeAfter(l.items[item].point) }

// Rewind has a work-item that has paused at the beginning of a line come to that point again.
func (l *Launch) Rewind(item int) {
	if point := l.items[item].point; l.resumes[item] > 0 && l.kernel.Points[point].Kind.Begins() {
		l.resumes[item] = resumeBefore(point)
	}
}

func (l *Launch) waitsAt(item int, kind Kind) bool {
	return l.resumes[item] == resumeLater && l.kernel.Points[l.items[item].point].Kind == kind
}

// Release is for a group in which no work-item can run. It has sub-groups meet or, if none
// waits for that, opens the barrier. It reports false if all work-items are done.
func (l *Launch) Release() (released bool) {
	for i := 0; i < len(l.items); i++ {
		if l.waitsAt(i, Meeting) {
			released = l.Meet(i)
			_, end := l.Subgroup(i)
			i = end - 1
		}
	}
	if released {
		return true
	}
	for i := range l.items {
		if l.resumes[i] == resumeLater {
			l.pass(i)
			released = true
		}
	}
	return released
}

// Attend sets or clears the wish that the code pause soon, wherever it is.
func (l *Launch) Attend(on bool) {
	var word uint64
	if on {
		word = 1
	}
	l.control.attention.Store(word)
}

// Arm has the code pause at those points, and no others.
func (l *Launch) Arm(wanted func(point int) bool) {
	for point := range l.armed {
		if l.armed[point] = 0; wanted(point) {
			l.armed[point] = 1
		}
	}
}

// Watch sets the memory that a variant with Watches compares its writes with.
func (l *Launch) Watch(spans []wire.Span) {
	clear(l.control.watched[:])
	for i, s := range spans {
		l.control.watched[i].start, l.control.watched[i].end = s.Address, s.Address+s.Size
	}
}

// Writer returns the point from which watched memory was last written.
func (l *Launch) Writer() int { return int(l.control.writer) }

// Flush writes what the kernel has printed since the last time.
func (l *Launch) Flush(out io.Writer) error {
	if l.printed == nil {
		return nil
	}
	defer printf.Reset(l.printed)
	return l.kernel.printf.Write(out, l.printed)
}

// State returns how far a work-item has come and, if it has started, its last point.
func (l *Launch) State(item int) (state wire.State, point int) {
	switch it := &l.items[item]; l.resumes[item] {
	case resumeAtStart:
		return wire.NotStarted, 0
	case resumeNever:
		return wire.Done, int(it.point)
	case resumeLater:
		return wire.Waiting, int(it.point)
	default:
		return wire.Paused, int(it.point)
	}
}

func (l *Launch) frameOf(item int) []byte { return l.frames[int64(item)*l.frameBytes:][:l.frameBytes] }

func (l *Launch) word(item int, offset int64) uint64 {
	return binary.LittleEndian.Uint64(l.frameOf(item)[offset:])
}

// Result returns the value of the call from which a work-item has just come back, or nil.
func (l *Launch) Result(item int) *wire.Result {
	t := l.kernel.Points[l.items[item].point].Result
	if t == ir.Void {
		return nil
	}
	return &wire.Result{Type: t, Bytes: slices.Clone(l.frameOf(item)[l.kernel.result:][:storedAs(t).Size()])}
}

// Located is a variable and its address.
type Located struct {
	*ir.Variable
	Space   ir.Space
	Address uint64
}

// Variables returns what a work-item has in scope at a position of its chain of
// calls, innermost first. One that has not started has no private variables.
func (l *Launch) Variables(item int, pos *ir.Pos) (found []Located) {
	for _, v := range visible(l.kernel.variables, pos) {
		if v.home < inLocal && l.resumes[item] == resumeAtStart {
			continue
		}
		at := Located{v.Variable, v.space, uint64(v.offset)}
		switch v.home {
		case inFrame:
			at.Address += l.Private(item).Address
		case behindFrame:
			at.Address = l.word(item, v.offset)
		case inLocal:
			at.Address += l.Local().Address
		case inProgram:
			at.Address = binary.LittleEndian.Uint64(l.globals[8*v.offset:])
		}
		found = append(found, at)
	}
	return found
}

// SpanOf returns the addresses of a slice.
func SpanOf(b []byte) wire.Span {
	return wire.Span{Address: uint64(pages.Addr(b)), Size: uint64(len(b))}
}

// Private returns a work-item's frame.
func (l *Launch) Private(item int) wire.Span { return SpanOf(l.frameOf(item)) }

// Local returns the group's local memory.
func (l *Launch) Local() wire.Span { return SpanOf(l.local) }

// Owns reports whether some bytes are private or local memory.
func (l *Launch) Owns(s wire.Span) bool { return SpanOf(l.frames).Holds(s) || l.Local().Holds(s) }

// Arguments returns the address of the argument block.
func (l *Launch) Arguments() uint64 { return uint64(l.control.args) }

// Address returns that of the instruction at which a variant with Addresses has paused, or zero.
func (l *Launch) Address() uint64 { return l.control.address }
