package nvidia

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"
	"unsafe"

	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// The card copies only pinned memory by itself. So a long run of ordinary memory goes in
// pieces through a ring of pinned stages: the host fills or empties one, on several
// threads, while the card moves another or runs kernels.

const (
	stageBytes = 8 << 20
	stageCount = 3

	// Below this, the driver's own staging is as quick.
	minStagedBytes = stageBytes

	// A thread copies at least this much of a stage.
	minShareBytes = 1 << 20
)

// stage is a pinned buffer, and the point in the stream after which the card has done with it.
type stage struct {
	*allocation
	idle cuda.Event
}

// stage returns the next of the ring, once it is idle.
func (s *stream) stage() (*stage, error) {
	s.staged++
	g := &s.stages[s.staged%stageCount]
	if g.allocation != nil {
		return g, g.idle.Wait()
	}
	a, err := s.device.alloc(device.HostMemory, stageBytes, 0)
	if err != nil {
		return nil, err
	}
	if g.idle, err = s.context.NewEvent(false); err != nil {
		a.Free()
		return nil, err
	}
	g.allocation = a
	return g, nil
}

func (s *stream) freeStages() {
	for _, g := range s.stages {
		if g.allocation != nil {
			g.idle.Destroy()
			g.Free()
		}
	}
}

// isStaged reports whether a copy between two addresses is one for upload or download.
func (s *stream) isStaged(onCard, onHost uintptr, size int64) bool {
	if size < minStagedBytes {
		return false
	}
	a := s.device.memory.find(onCard)
	return a != nil && a.kind == device.DeviceMemory && s.context.IsPageable(onHost)
}

// upload has done with the host's memory when it returns. It need not wait for
// the stream's earlier work, none of which can still write to such memory.
func (s *stream) upload(to, from uintptr, size int64) error {
	for at := int64(0); at < size; at += stageBytes {
		n := min(size-at, stageBytes)
		g, err := s.stage()
		if err == nil {
			err = copyOnHost(g.addr, from+uintptr(at), n)
		}
		if err == nil {
			err = cmp.Or(s.cuda.Copy(to+uintptr(at), g.addr, n), g.idle.Record(s.cuda))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// download returns when the host's memory has the bytes.
func (s *stream) download(to, from uintptr, size int64) error {
	var coming []*stage
	for asked, at := int64(0), int64(0); at < size; at, coming = at+stageBytes, coming[1:] {
		for ; asked < size && len(coming) < stageCount; asked += stageBytes {
			g, err := s.stage()
			if err == nil {
				err = cmp.Or(s.cuda.Copy(g.addr, from+uintptr(asked), min(size-asked, stageBytes)), g.idle.Record(s.cuda))
			}
			if err != nil {
				return err
			}
			coming = append(coming, g)
		}
		if err := coming[0].idle.Wait(); err != nil {
			return err
		}
		if err := copyOnHost(to+uintptr(at), coming[0].addr, min(size-at, stageBytes)); err != nil {
			return err
		}
	}
	return nil
}

// copyOnHost shares a copy among goroutines, which have ended when it returns.
func copyOnHost(to, from uintptr, size int64) error {
	var group sync.WaitGroup
	var faults [stageBytes / minShareBytes]error
	share := func(i int64) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // one of the addresses is the program's
		defer func() {
			if cause := recover(); cause != nil {
				faults[i] = &device.Fault{Cause: fmt.Sprint(cause)}
			}
		}()
		at := i * minShareBytes
		n := int(min(size-at, minShareBytes))
		copy(bytesAt(to+uintptr(at), n), bytesAt(from+uintptr(at), n))
	}
	for i := int64(1); i*minShareBytes < size; i++ {
		group.Go(func() { share(i) })
	}
	share(0)
	group.Wait()
	return cmp.Or(faults[:]...)
}

func bytesAt(addr uintptr, size int) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size)
}
