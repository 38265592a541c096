package nvidia

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/ptx"
	"vitro/internal/device"
)

// epilogue is what the host has to do once a launch is over.
type epilogue struct {
	after uint64 // as stream.handed counts
	run   func() error
}

// maxEpilogues bounds the memory that launches in flight hold for their output.
const maxEpilogues = 16

// makeRoom waits for the earlier launches, if too many have an epilogue.
func (s *stream) makeRoom() error {
	if len(s.epilogue) < maxEpilogues {
		return nil
	}
	return s.passed(s.handed-1, s.cuda.Wait())
}

// preparePrintf gives the launch a buffer on the host, where what it prints outlasts a fault.
func (s *stream) preparePrintf(kernel string, table *printf.Table, out io.Writer) error {
	if err := s.makeRoom(); err != nil {
		return err
	}
	a, err := s.device.alloc(device.HostMemory, printf.BufferSize, 0)
	if err != nil {
		return err
	}
	buffer := a.bytes(printf.BufferSize)
	printf.Reset(buffer)
	s.launch.PrintfBuffer = a.addr
	s.epilogue = append(s.epilogue, epilogue{s.handed, func() error {
		defer a.Free()
		// A closed stdout is not the kernel's failure.
		if err := table.Write(out, buffer); errors.Is(err, printf.ErrCorrupt) {
			return &device.Fault{Kernel: kernel, Cause: err.Error()}
		}
		return nil
	}})
	return nil
}

// runParts runs the parts of a counted launch one after another.
func (s *stream) runParts(counts *device.Counts, groups uint64, run func(first, end uint64) error) error {
	err := s.makeRoom()
	for i := 0; i < len(counts.Parts) && err == nil; i++ {
		if first, end := counts.Groups(i, groups); first < end {
			err = s.runPart(&counts.Parts[i], func() error { return run(first, end) })
		}
	}
	return err
}

func (s *stream) runPart(part *device.Part, run func() error) error {
	row := 8 * ptx.StripeSlots(len(part.Slots))
	size := int64(ptx.Stripes * row)
	totals, err := s.device.alloc(device.DeviceMemory, size, 0)
	if err != nil {
		return err
	}
	copied, err := s.device.alloc(device.HostMemory, size, 0)
	if err != nil {
		totals.Free()
		return err
	}
	s.launch.Counts = totals.addr
	clearErr := s.cuda.Set(totals.addr, 0, 4, size/4)
	start, startErr := s.record(true)
	runErr := run()
	end, endErr := s.record(true)
	err = cmp.Or(clearErr, startErr, runErr, endErr, s.cuda.Copy(copied.addr, totals.addr, size))

	s.epilogue = append(s.epilogue, epilogue{s.handed, func() error {
		defer totals.Free()
		defer copied.Free()
		if err != nil {
			return nil // the launch has failed with it
		}
		defer s.recycle(start, true)
		defer s.recycle(end, true)
		part.Time, _ = end.Since(start) // it fails only after a fault, which the mark reports
		for stripes := copied.bytes(int(size)); len(stripes) > 0; stripes = stripes[row:] {
			for i := range part.Slots {
				part.Slots[i] += binary.LittleEndian.Uint64(stripes[8*i:])
			}
		}
		return nil
	}})
	return err
}
