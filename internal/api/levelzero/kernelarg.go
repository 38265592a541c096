package levelzero

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
)

// The front does this itself for a value of the right size. An argument that is
// never set, or is set without a value, is zero.
func kernelSetArgumentValue(k *kernel, index uint32, size uint64, value *byte) error {
	if int(index) >= len(k.Params) {
		return fmt.Errorf("%w: %s has %d arguments", ze.INVALID_KERNEL_ARGUMENT_INDEX, k.Name, len(k.Params))
	}
	switch p := &k.Params[index]; {
	case p.Kind == core.LocalArg:
		return k.SetLocal(int(index), max(glue.Size(size), 1))
	case p.Kind == core.ImageArg || p.Kind == core.SamplerArg:
		if value == nil || size != uint64(p.Size) {
			return fmt.Errorf("%w: argument %d of %s is a handle", ze.INVALID_KERNEL_ARGUMENT_SIZE, index, k.Name)
		}
		return k.setOpaque(int(index), uintptr(binary.LittleEndian.Uint64(unsafe.Slice(value, size))))
	case value == nil:
		clear(k.staged.Values[index])
	case !fits(unsafe.Slice(value, size), p):
		return fmt.Errorf("%w: argument %d of %s has %d bytes, not %d", ze.INVALID_KERNEL_ARGUMENT_SIZE, index, k.Name, p.Size, size)
	default:
		clear(k.staged.Values[index][copy(k.staged.Values[index], unsafe.Slice(value, size)):])
	}
	return nil
}

// setOpaque passes the image or sampler that a handle names. The front leaves these to the core.
func (k *kernel) setOpaque(index int, h uintptr) error {
	if m := zeImages.Lookup(h); m != nil {
		return k.SetImage(index, &m.Image)
	}
	if s := samplers.Lookup(h); s != nil {
		return k.SetSampler(index, s.Sampler)
	}
	return fmt.Errorf("%w: argument %d of %s is an %s", ze.INVALID_NULL_HANDLE, index, k.Name, k.Params[index].Opaque)
}

// fits reports whether an argument has room for a value. Programs written for other drivers
// mix up int and size_t, so a short value is filled with zeros, and a long one may end in them.
func fits(value []byte, p *core.Param) bool {
	if p.Kind == core.PointerArg {
		return len(value) == p.Size
	}
	return len(value) > 0 && len(bytes.TrimRight(value, "\x00")) <= p.Size
}

// applyArguments gives the core the staged arguments that have changed. So has
// a pointer, if it may now lie in another allocation.
func (k *kernel) applyArguments() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	changes := k.module.context.changes.Load()
	for i, value := range k.staged.Values {
		isPointer := k.Params[i].Kind == core.PointerArg
		if value == nil || string(value) == string(k.applied[i]) && (!isPointer || changes == k.changes) {
			continue
		}
		var err error
		if isPointer {
			err = k.SetPointer(i, uintptr(binary.LittleEndian.Uint64(value)))
		} else {
			err = k.SetValue(i, value)
		}
		if err != nil {
			return err
		}
		k.applied[i] = append(k.applied[i][:0], value...)
	}
	k.changes = changes
	return nil
}
