package stepper

import (
	"sync/atomic"
	"unsafe"

	"vitro/internal/compiler/simt"
	"vitro/internal/debug/wire"
)

// control is the memory through which a Launch and the machine code talk. A byte for each
// point follows it, which is not zero if the point is armed.
//
// The code runs the work-items from item up to end that can run, in order, each until it waits or is
// done. If none waited, and moreGroups allows, it goes on with the next work-group in x. It returns
// early when a work-item comes to an armed point, to a condition that holds or, once attention
// is set, to the kernel's first line or the head of a loop. A variant with watches heeds that at any point.
type control struct {
	attention  atomic.Uint64
	item, end  int64
	moreGroups int64
	waited     uint64
	paused     uint64 // it returned early, at item
	hits       int64  // a bit for each condition that holds there; negative while they are being tested
	writer     int64  // the point from which watched memory was last written
	address    uint64 // of the instruction at which it paused, with Variant.Addresses

	simt.Launch
	group, origin, groupSize [3]uint64 // origin is the global id of the group's first work-item

	args, items, resumes, frames, local, globals uintptr
	framesBytes, localBytes                      uint64
	watched                                      [wire.MaxWatches]struct{ start, end uint64 }
}

// item is the state of a work-item. It is apart from the frame, which a faulty kernel may overwrite.
// Where each goes on is in an array of its own, which one fill resets for the next group.
type item struct {
	id    [3]uint64
	point int32 // the last that it came to
}

// Where a work-item goes on, beside resumeBefore and resumeAfter.
const (
	resumeAtStart = 0
	resumeNever   = -1
	resumeLater   = -2 // it waits at its point
)

// resumeBefore has a work-item come to a point that begins a line anew, and resumeAfter has it pass one.
func resumeBefore(point int32) int32 { return 2*point + 1 }
func resumeAfter(point int32) int32  { return 2*point + 2 }

const (
	controlBytes = int64(unsafe.Sizeof(control{}))
	itemBytes    = int64(unsafe.Sizeof(item{}))

	atAttention   = unsafe.Offsetof(control{}.attention)
	atItem        = unsafe.Offsetof(control{}.item)
	atEnd         = unsafe.Offsetof(control{}.end)
	atMoreGroups  = unsafe.Offsetof(control{}.moreGroups)
	atWaited      = unsafe.Offsetof(control{}.waited)
	atPaused      = unsafe.Offsetof(control{}.paused)
	atHits        = unsafe.Offsetof(control{}.hits)
	atWriter      = unsafe.Offsetof(control{}.writer)
	atAddress     = unsafe.Offsetof(control{}.address)
	atLaunch      = unsafe.Offsetof(control{}.Launch)
	atGroup       = unsafe.Offsetof(control{}.group)
	atOrigin      = unsafe.Offsetof(control{}.origin)
	atGroupSize   = unsafe.Offsetof(control{}.groupSize)
	atArgs        = unsafe.Offsetof(control{}.args)
	atItems       = unsafe.Offsetof(control{}.items)
	atResumes     = unsafe.Offsetof(control{}.resumes)
	atFrames      = unsafe.Offsetof(control{}.frames)
	atLocal       = unsafe.Offsetof(control{}.local)
	atGlobals     = unsafe.Offsetof(control{}.globals)
	atFramesBytes = unsafe.Offsetof(control{}.framesBytes)
	atLocalBytes  = unsafe.Offsetof(control{}.localBytes)
	atWatched     = unsafe.Offsetof(control{}.watched)

	atPoint = unsafe.Offsetof(item{}.point)
	atID    = unsafe.Offsetof(item{}.id)
)
