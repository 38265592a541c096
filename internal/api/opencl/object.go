package opencl

import (
	"sync/atomic"
	"unsafe"

	"vitro/internal/api/handle"
)

// The live objects, by handle.
var (
	devices  handle.Table[clDevice]
	contexts handle.Table[context]
	queues   handle.Table[queue]
	mems     handle.Table[mem]
	samplers handle.Table[sampler]
	programs handle.Table[program]
	kernels  handle.Table[kernel]
	events   handle.Table[event]

	commandBuffers handle.Table[commandBuffer]
)

// object is the part that all objects share. Its count includes the references
// that other objects hold, so a handle that a query returns is always live.
type object struct {
	handle     uintptr
	references atomic.Int32
}

// counted is an object that ends with its last reference.
type counted interface {
	base() *object
	destroy()
}

func (o *object) base() *object { return o }

// hold adds a reference for a caller that has one already.
func (o *object) hold() { o.references.Add(1) }

func (o *object) count() uint32 { return uint32(o.references.Load()) }

// pointer is a pointer to an object of type T.
type pointer[T any] interface {
	*T
	counted
}

// publish gives a new object its handle and its first reference. If that fails,
// it destroys the object.
func publish[T any, P pointer[T]](table *handle.Table[T], o P) (h uintptr, err error) {
	o.base().references.Store(1)
	if o.base().handle, err = table.Add(o, platform.dispatch); err != nil {
		o.destroy()
	}
	return o.base().handle, err
}

// publishAll creates n objects and puts their handles in the caller's array, or leaves none.
func publishAll[T any, P pointer[T]](table *handle.Table[T], first *uintptr, n int, create func(i int) (P, error)) error {
	handles := unsafe.Slice(first, n)
	for i := range handles {
		o, err := create(i)
		if err == nil {
			handles[i], err = publish(table, o)
		}
		if err != nil {
			for _, h := range handles[:i] {
				drop(P(table.Lookup(h)))
			}
			return err
		}
	}
	return nil
}

func retain(o counted) error {
	o.base().hold()
	return nil
}

func release(o counted) error {
	drop(o)
	return nil
}

func drop(o counted) {
	if o.base().references.Add(-1) == 0 {
		o.destroy()
	}
}

func handlesOf[T counted](objects []T) []uintptr {
	handles := make([]uintptr, len(objects))
	for i, o := range objects {
		handles[i] = o.base().handle
	}
	return handles
}
