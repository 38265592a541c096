package spirv

import (
	"hash/fnv"

	"vitro/internal/compiler/ir"
)

// Every call is inlined, so no function has an address in memory. A pointer to
// one is a number made of its name, and a call through it is a switch over the
// module's functions of that type that are exported or have their address taken.

// FunctionAddress returns what a pointer to the function of that name holds.
func FunctionAddress(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64() | 1
}

// callees returns the functions that a pointer to a type can point to.
func (r *reader) callees(functionType id) []id {
	if r.byType == nil {
		r.byType = map[id][]id{}
		for _, f := range r.functions {
			l, header := r.linkageOf(f), r.words.instruction(r.definitions[f]).operands
			if len(header) > 3 && (r.addressTaken[f] || l.isVisible() && !r.kernelNames[l.name]) {
				r.byType[header[3]] = append(r.byType[header[3]], f)
			}
		}
	}
	return r.byType[functionType]
}

func (r *reader) callIndirect(t *typ) *ir.Value {
	ptr := r.pointer()
	address, callees := r.Convert(ir.OpPtrToInt, ptr.Value, ir.I64), r.callees(ptr.typ.pointee)
	const valueBytes = 256
	r.spend(valueBytes * int64(len(callees)) * int64(8+len(r.rest)))
	var result *ir.Value
	if t.size > 0 || t.aggregate {
		result = r.temporary(t)
	}
	head, arguments, join := r.Block(), r.cursor, r.Func.NewBlock()
	var cases []ir.Case
	for _, callee := range callees {
		fn, arm := r.function(callee), r.Func.NewBlock()
		cases = append(cases, ir.Case{Value: r.Func.Const(ir.I64, FunctionAddress(fn.symbol)), Target: arm})
		r.SetBlock(arm)
		r.cursor = arguments
		r.checked(func() {
			if x := r.callDirect(fn, t); result != nil {
				r.store(result, value{x, t}, access{})
			}
		})
		r.Jump(join)
	}
	stray := r.Func.NewBlock()
	r.SetBlock(stray)
	r.Trap()
	r.Jump(join)
	r.SetBlock(head)
	r.Switch(address, cases, stray)
	if r.SetBlock(join); result == nil {
		return nil
	}
	return r.load(t, result, access{})
}
