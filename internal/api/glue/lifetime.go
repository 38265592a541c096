package glue

import (
	"unsafe"

	"vitro/internal/calls"
)

// lifetimes says what a call does to the program's references, if it succeeds.
type lifetimes struct {
	returnsNew bool
	made       [2]*uintptr
	retained   uintptr
	released   uintptr
	list       *uintptr // of listSize more that are released
	listSize   uint32
}

// ReturnsNew says that the call's value is a new object.
func (w Watch) ReturnsNew() Watch {
	w.returnsNew = true
	return w
}

// Makes says that the call puts a new object at place, unless that is nil. It can be said twice.
func (w Watch) Makes(place *uintptr) Watch {
	w.made = [2]*uintptr{place, w.made[0]}
	return w
}

// Retains says that the call adds a reference to an object.
func (w Watch) Retains(object uintptr) Watch {
	w.retained = object
	return w
}

// Releases says that the call gives up a reference to an object.
func (w Watch) Releases(object uintptr) Watch {
	w.released = object
	return w
}

// ReleasesAll says so of each in an array.
func (w Watch) ReleasesAll(count uint32, first *uintptr) Watch {
	w.list, w.listSize = first, count
	return w
}

// describe adds the changes to a call that has succeeded.
func (l *lifetimes) describe(c *calls.Call, value *uintptr) {
	if l.returnsNew {
		c.Made = append(c.Made, *value)
	}
	for _, place := range l.made {
		if place != nil {
			c.Made = append(c.Made, *place)
		}
	}
	c.Retained = l.retained
	if l.released != 0 {
		c.Released = []uintptr{l.released}
	} else if l.list != nil {
		c.Released = unsafe.Slice(l.list, l.listSize)
	}
}
