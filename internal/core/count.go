package core

import "sync/atomic"

// resource is something that commands keep alive until they have run.
type resource interface {
	// hold adds a reference, unless the last is gone already.
	hold() bool

	// drop takes one away.
	drop()
}

// count is a count of references that never rises from zero.
type count struct {
	n        atomic.Int64
	released atomic.Bool // the owner has given up the first reference
}

func (c *count) hold() bool {
	for {
		n := c.n.Load()
		if n == 0 {
			return false
		}
		if c.n.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// holdAll holds every resource, or none.
func holdAll(resources []resource) bool {
	for i, r := range resources {
		if !r.hold() {
			dropAll(resources[:i])
			return false
		}
	}
	return true
}

func dropAll(resources []resource) {
	for _, r := range resources {
		r.drop()
	}
}
