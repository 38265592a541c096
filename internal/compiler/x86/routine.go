package x86

import (
	"vitro/internal/compiler"
	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/llvmtext"
	"vitro/internal/compiler/toolchain"
)

// BuildRoutines consumes functions that bypass the vectorizer. Their object, with line tables, is like
// Code.Object, and has a symbol for each function. Their variables of one name must be the same.
func BuildRoutines(c *compiler.Compiler, funcs []*ir.Func, isa ISA) (object []byte, symbols []string, err error) {
	all, seen := &ir.Module{}, map[string]bool{}
	for _, f := range funcs {
		legalize(f, isa)
		cutLongBlocks(f)
		m := isolate(f)
		all.Funcs, symbols = append(all.Funcs, m.Funcs[0]), append(symbols, f.Name)
		for _, g := range m.Globals {
			if !seen[g.Name] {
				all.Globals, seen[g.Name] = append(all.Globals, g), true
			}
		}
	}
	target := isa.target()
	target.LineTables, target.Inlining = true, true
	text, err := llvmtext.Write(all, target)
	if err != nil {
		return nil, nil, err
	}
	key := cache.NewKey("x86 routines", text, c.Toolchain.ID())
	if object, ok := c.Cache.Get(key); ok {
		return object, symbols, nil
	}
	if object, err = c.Toolchain.Backend(text, toolchain.Target{Triple: toolchain.X86}); err == nil {
		c.Cache.Put(key, object)
	}
	return object, symbols, err
}
