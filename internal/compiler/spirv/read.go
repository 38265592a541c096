// Package spirv reads SPIR-V modules of the Kernel model into the IR.
//
// One pass indexes the module. Functions are then read as kernels and exports
// reach them, and types, constants and debug information as those use them, so
// forward references need no care. The IR has no aggregate values: a struct or
// array is a pointer to memory that nothing else writes, which promotion removes.
package spirv

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"vitro/internal/compiler/ir"
	"vitro/internal/room"
)

// id names a result in a module.
type id = uint32

// reader holds an indexed module, and what has been made of it so far.
type reader struct {
	cursor
	index
	debugInfo
	*body // of the function that is being read

	module    *ir.Module
	overrides Constants
	types     map[id]*typ
	constants map[id]*constant
	globals   map[id]*ir.Global
	funcs     map[id]*function
	byType    map[id][]id // what pointers to functions can point to; nil until needed
	symbols   map[string]bool
	unread    []func() // bodies and initialisers
	contract  bool     // the functions now being read may fuse operations
	depth     int
	budget    int64
}

// Read converts a module's kernels, all that it exports, and what those use. The
// result passes ir.Verify. An error names the instruction or capability at fault.
func Read(code []byte, constants Constants) (*ir.Module, error) { return read(code, constants, true) }

// ReadKernels is Read less the functions that no kernel can reach.
func ReadKernels(code []byte, constants Constants) (*ir.Module, error) {
	return read(code, constants, false)
}

// A few words can describe a vast constant, so the bytes of all are bounded.
const (
	baseBudget    = 64 << 20
	budgetPerWord = 64
)

func read(code []byte, constants Constants, exports bool) (m *ir.Module, err error) {
	w, err := decode(code)
	if err != nil {
		return nil, err
	}
	defer catch(&err)
	r := &reader{
		debugInfo: newDebugInfo(), module: &ir.Module{}, overrides: constants,
		types: map[id]*typ{}, constants: map[id]*constant{}, globals: map[id]*ir.Global{}, funcs: map[id]*function{},
		symbols: map[string]bool{}, budget: baseBudget + budgetPerWord*int64(len(w)),
	}
	r.scan(w)
	r.reserveSymbols()
	r.readRoots(exports)
	if err := ir.Verify(r.module); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return r.module, nil
}

// readRoots starts with all that forbids contraction, since a function that
// two kernels share is read once.
func (r *reader) readRoots(exports bool) {
	for _, v := range r.variables {
		if _, isBuiltIn := r.builtInOf(v); !isBuiltIn && r.linkageOf(v).kind != imported {
			r.global(v)
		}
	}
	for _, f := range r.functions {
		if l := r.linkageOf(f); exports && l.isVisible() && !r.kernelNames[l.name] {
			r.function(f)
		}
	}
	order := map[*ir.Func]int{}
	for _, contract := range []bool{false, true} {
		r.contract = contract
		for i, e := range r.entryPoints {
			if _, off := r.modes[key{e.function, modeContractionOff}]; off != contract {
				order[r.kernel(e)] = i - len(r.entryPoints)
			}
		}
		for i := 0; i < len(r.unread); i++ { // which grows with each new callee
			r.unread[i]()
		}
		r.unread = nil
	}
	slices.SortStableFunc(r.module.Funcs, func(f, g *ir.Func) int { return cmp.Compare(order[f], order[g]) })
}

// reserveSymbols keeps internal names clear of those that others look for.
func (r *reader) reserveSymbols() {
	for _, e := range r.entryPoints {
		r.symbols[e.name] = true
	}
	for _, target := range slices.Concat(r.variables, r.functions) {
		r.symbols[r.linkageOf(target).name] = true
	}
}

// internalName makes a unique symbol, of the name in the source if there is one.
func (r *reader) internalName(target id) string {
	name := r.names[target]
	for name == "" || r.symbols[name] {
		name += "." + strconv.FormatUint(uint64(target), 10)
	}
	r.symbols[name] = true
	return name
}

func (r *reader) spend(bytes int64) {
	if r.budget -= bytes; r.budget < 0 {
		r.unsupported("so much constant data")
	}
	room.MustReserve(2 * int(bytes))()
}

// maxDepth bounds the nesting of definitions, and so ends a cycle of them.
const maxDepth = 500

// visit reads the definition of target, and then returns to the current instruction.
func (r *reader) visit(target id, read func()) {
	at, ok := r.definitions[target]
	if !ok {
		r.malformed("%%%d is not defined", target)
	}
	if r.depth++; r.depth > maxDepth {
		r.malformed("definitions are nested too deeply, or in a cycle")
	}
	outer := r.cursor
	r.begin(r.words.instruction(at))
	read()
	r.cursor = outer
	r.depth--
}
