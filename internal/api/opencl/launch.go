package opencl

import (
	"fmt"
	"slices"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

func readRange(dimensions uint32, offset, global, local *uint64) (device.Range, error) {
	r := device.Range{Dims: int(dimensions)}
	if dimensions < 1 || dimensions > 3 {
		return r, cl.INVALID_WORK_DIMENSION
	}
	read := func(sizes *[3]uint64, first *uint64) {
		if first != nil {
			copy(sizes[:], unsafe.Slice(first, dimensions))
		}
	}
	read(&r.Offset, offset)
	read(&r.Global, global) // without one, there are no work-items
	if !slices.Contains(r.Global[:dimensions], 0) {
		read(&r.Local, local)
		if local != nil && !r.HasLocal() {
			return r, fmt.Errorf("%w: the local size is zero", cl.INVALID_WORK_GROUP_SIZE)
		}
	}
	return r, nil
}

func enqueueNDRangeKernel(q *queue, k *kernel, dimensions uint32, offset, global, local *uint64, o order) error {
	r, err := readRange(dimensions, offset, global, local)
	if err != nil {
		return err
	}
	return q.launch(k, r, o)
}

// getSuggestedLocalSize prepares the launch that has no local size, and asks which it got.
func getSuggestedLocalSize(q *queue, k *kernel, dimensions uint32, offset, global, suggested *uint64) error {
	r, err := readRange(dimensions, offset, global, nil)
	switch {
	case err != nil:
		return err
	case slices.Contains(r.Global[:dimensions], 0):
		return cl.INVALID_GLOBAL_WORK_SIZE
	case suggested == nil:
		return cl.INVALID_VALUE
	}
	command, err := q.prepare(k, r)
	if err != nil {
		return err
	}
	size := core.LocalSizeOf(command)
	copy(unsafe.Slice(suggested, dimensions), size[:])
	return nil
}

func enqueueTask(q *queue, k *kernel, o order) error {
	return q.launch(k, device.Range{Dims: 1, Global: [3]uint64{1}, Local: [3]uint64{1}}, o)
}

func (q *queue) launch(k *kernel, r device.Range, o order) error {
	command, err := q.prepare(k, r)
	if err != nil {
		return err
	}
	return q.submit(o, false, command)
}

// prepare makes the command that runs k with its present arguments.
func (q *queue) prepare(k *kernel, r device.Range) (core.Command, error) {
	if k.program.context != q.context {
		return nil, fmt.Errorf("%w: the kernel and the queue are of different contexts", cl.INVALID_CONTEXT)
	}
	instance := k.on(q.device)
	if instance == nil {
		return nil, fmt.Errorf("%w: the program is not built for the queue's device", cl.INVALID_PROGRAM_EXECUTABLE)
	}
	if err := k.applyStaged(instance); err != nil {
		return nil, err
	}
	command, err := instance.Launch(r)
	if err != nil {
		return nil, q.context.explain(err)
	}
	return command, nil
}
