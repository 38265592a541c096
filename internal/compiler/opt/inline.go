package opt

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// maxInlined bounds the instructions of a function after inlining, which a few
// lines of source can make astronomical.
const maxInlined = 2_000_000

// Inline replaces every call in f with a copy of the callee, unless that is outlined, and changes no
// other function. It fails, and leaves f as it was, if f reaches a recursive or
// undefined function or would become too large.
func Inline(f *ir.Func) error {
	if _, err := inlinedSize(f, map[*ir.Func]int{}); err != nil {
		return err
	}
	raiseAllocas(f)
	// Taking the last call first means that splitting a block moves no
	// instruction twice.
	for calls := appendCalls(nil, f.Blocks); len(calls) > 0; {
		body := inlineCall(pop(&calls))
		calls = appendCalls(calls, body)
	}
	f.Prune()
	return nil
}

// raiseAllocas keeps variables in the entry block, which is about to end at its first call.
func raiseAllocas(f *ir.Func) {
	var call *ir.Value
	for v := range f.Entry().Values() {
		if call == nil && v.Op == ir.OpCall {
			call = v
		} else if call != nil && v.Op == ir.OpAlloca {
			v.MoveBefore(call)
		}
	}
}

// inlinedSize returns how many instructions inlining f copies. A function that
// is still being measured has a negative entry in sizes.
func inlinedSize(f *ir.Func, sizes map[*ir.Func]int) (int, error) {
	if size, seen := sizes[f]; seen {
		if size < 0 {
			return 0, fmt.Errorf("function %s is recursive, which a kernel cannot be", f.Name)
		}
		return size, nil
	}
	sizes[f] = -1
	size := 0
	for v := range f.Values() {
		size++
		if !isToInline(v) {
			continue
		}
		if v.Callee.IsDeclaration() {
			return 0, fmt.Errorf("function %s, which %s calls, is not defined", v.Callee.Name, f.Name)
		}
		callee, err := inlinedSize(v.Callee, sizes)
		if err != nil {
			return 0, err
		}
		if size += callee; size > maxInlined {
			return 0, fmt.Errorf("function %s has more than %d instructions once its calls are inlined", f.Name, maxInlined)
		}
	}
	sizes[f] = size
	return size, nil
}

func isToInline(v *ir.Value) bool { return v.Op == ir.OpCall && !v.Callee.Outlined }

func appendCalls(calls []*ir.Value, blocks []*ir.Block) []*ir.Value {
	for _, b := range blocks {
		for v := range b.Values() {
			if isToInline(v) {
				calls = append(calls, v)
			}
		}
	}
	return calls
}

// inlineCall replaces one call, and returns the blocks of the callee's copy.
func inlineCall(call *ir.Value) []*ir.Block {
	head, callee := call.Block, call.Callee
	cloner := ir.NewCloner(head.Func)
	for i, param := range callee.Params {
		cloner.Values[param] = passArgument(call, call.Arg(i), param)
	}
	cloner.Copy(callee.Blocks)
	tail := ir.SplitBefore(call)
	ir.AtEnd(head).Jump(cloner.Blocks[callee.Entry()]).Pos = call.Pos

	site := callSite{call.Pos, map[*ir.Pos]*ir.Pos{}}
	body := make([]*ir.Block, len(callee.Blocks))
	var results []*ir.Value
	for i, original := range callee.Blocks {
		body[i] = cloner.Blocks[original]
		for v := range body[i].Values() {
			v.Pos = site.locate(v.Pos)
			switch v.Op {
			case ir.OpAlloca:
				v.MoveBefore(head.Func.Entry().First())
			case ir.OpReturn:
				results = append(results, v.Args()...)
				ir.Before(v).Jump(tail)
				v.Remove()
			}
		}
	}
	switch {
	case call.Type == ir.Void:
		call.Remove()
	case len(results) == 1:
		call.Replace(results[0])
	default:
		phi := prependPhi(tail, call.Type, "")
		phi.SetArgs(results...)
		call.Replace(phi)
	}
	return body
}

// passArgument returns what the callee sees: arg, or a copy of what it points to.
func passArgument(call, arg, param *ir.Value) *ir.Value {
	if !param.Flags.Has(ir.FlagByValue) {
		return arg
	}
	b := ir.Before(call)
	own := b.Alloca(param.Imm, int(param.Align))
	b.Emit(ir.OpCopy, ir.Void, ir.Attrs{Align: param.Align}, own, arg, b.Int(ir.I64, param.Imm))
	return b.Convert(ir.OpSpaceCast, own, param.Type)
}

// callSite gives inlined code its positions.
type callSite struct {
	call   *ir.Pos
	copies map[*ir.Pos]*ir.Pos
}

// locate returns pos with the call at the end of its inlining chain. Code that
// has no position is charged to the call.
func (s callSite) locate(pos *ir.Pos) *ir.Pos {
	if pos == nil {
		return s.call
	}
	if s.copies[pos] == nil {
		copied := *pos
		copied.InlinedAt = s.locate(pos.InlinedAt)
		s.copies[pos] = &copied
	}
	return s.copies[pos]
}
