package opencl

import (
	"slices"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/device"
)

func enqueueNDRangeKernel(q *queue, k *kernel, dimensions uint32, offset, global, local *uint64, o order) error {
	if dimensions < 1 || dimensions > 3 {
		return cl.INVALID_WORK_DIMENSION
	}
	r := device.Range{Dims: int(dimensions)}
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
			return cl.INVALID_WORK_GROUP_SIZE
		}
	}
	return q.launch(k, r, o)
}

func enqueueTask(q *queue, k *kernel, o order) error {
	return q.launch(k, device.Range{Dims: 1, Global: [3]uint64{1}, Local: [3]uint64{1}}, o)
}

func (q *queue) launch(k *kernel, r device.Range, o order) error {
	if k.program.context != q.context {
		return cl.INVALID_CONTEXT
	}
	instance := k.on(q.device)
	if instance == nil {
		return cl.INVALID_PROGRAM_EXECUTABLE
	}
	if err := k.applyStaged(instance); err != nil {
		return err
	}
	command, err := instance.Launch(r)
	if err != nil {
		return q.context.explain(err)
	}
	return q.submit(o, false, command)
}
