package compiler

import (
	"encoding/json"
	"fmt"

	"vitro/internal/compiler/cache"
	"vitro/internal/room"
)

// Variant returns what the cache holds of a kernel under a name, which must
// say all that build depends on beside the program and the toolchain. Failing
// that, it builds and stores it.
func Variant[T comparable](c *Compiler, p *Program, kernel, name string, build func() (T, error)) (result T, err error) {
	defer Explain(kernel, &err)
	key := cache.NewKey(name, p.Digest.String(), kernel, c.Toolchain.ID())
	if data, ok := c.Cache.Get(key); ok && json.Unmarshal(data, &result) == nil {
		return result, nil
	}
	built, err := build()
	if err != nil {
		return result, err
	}
	if data, err := json.Marshal(built); err == nil {
		c.Cache.Put(key, data)
	}
	return built, nil
}

// Explain is for defer: it names the kernel in an error, and turns a panic of a pass into one.
func Explain(kernel string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case *room.Error:
		*err = cause
	default:
		*err = fmt.Errorf("internal compiler error: %v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("kernel %s: %w", kernel, *err)
	}
}

// Form is a readable stage of a variant.
type Form int

// The forms.
const (
	IR Form = iota
	LLVM
	Assembly
)
