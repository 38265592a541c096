package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// An ordinary store first reads its cache line. For output that is larger than
// the caches and is written in whole lines, a streaming store saves that read.
// The locked instruction with which a thread reports its work done orders them.

const (
	cacheLine   = 64
	streamBytes = 16 // the smallest streaming store, and its alignment
)

// outputStores returns the stores, outside loops, to buffer arguments that are
// used for nothing else.
func outputStores(f *ir.Func) (stores []*ir.Value) {
	loops := ir.FindLoops(ir.Dominators(f))
	for _, p := range f.Params {
		if p.Type == ir.Ptr(ir.SpaceGlobal) {
			stores = append(stores, onlyStores(p)...)
		}
	}
	return slices.DeleteFunc(stores, func(v *ir.Value) bool { return loops.Of(v.Block) != nil || v.Flags.Has(ir.FlagVolatile) })
}

// maxFlopsPerByte is the most arithmetic at which a kernel still waits for memory. Beyond it the read is hidden,
// and streaming stores are the slower ones.
const maxFlopsPerByte = 12

// streamableBytes returns the size of a work-item's output stores, or zero if streaming them would not pay.
func streamableBytes(f *ir.Func) (bytes int64) {
	for _, store := range outputStores(f) {
		bytes += int64(accessType(store).Size())
	}
	left := bytes * maxFlopsPerByte
	for v := range f.Values() {
		if v.Type.IsFloat() && v.IsPure() && v.Op != ir.OpExtract && v.Op != ir.OpBuild && v.Op != ir.OpPhi {
			left -= int64(v.Type.Len())
		}
	}
	if left < 0 {
		return 0
	}
	return bytes
}

// onlyStores returns the stores through root, or nil if it has another use.
func onlyStores(root *ir.Value) (stores []*ir.Value) {
	for work := []*ir.Value{root}; len(work) > 0; work = work[1:] {
		for _, use := range work[0].Uses() {
			switch {
			case use.User.Op == ir.OpIndex:
				work = append(work, use.User)
			case use.User.Op == ir.OpStore && use.Index == 0:
				stores = append(stores, use.User)
			case use.User.Op == ir.OpCount:
			default:
				return nil
			}
		}
	}
	return stores
}

// findStreams returns the stores that should stream, each with the alignment
// that the start of the gang's row needs. Where the next gang goes on with the
// same line, a gang need not fill whole lines itself.
func (k *kernel) findStreams(d *divergence) map[*ir.Value]int {
	if !k.Streaming || k.gang.Flat {
		return nil
	}
	streams := map[*ir.Value]int{}
	for _, v := range outputStores(k.Func) {
		t := accessType(v)
		switch {
		case d.shape(v.Arg(0)).stride != int64(t.Size()) || t.Elem().Size()*k.gang.Lanes < streamBytes:
		case !k.SeesGroups || k.LocalSize[0]*t.Size() >= 8*cacheLine:
			streams[v] = streamBytes
		case t.Size()*k.gang.Tile()[0]%cacheLine == 0 && !t.IsVector():
			streams[v] = cacheLine
		}
	}
	return streams
}

// stream stores a whole vector, past the caches if the address allows.
func (a *access) stream(ptr, x *ir.Value) {
	b, align := a.b, int64(a.streams[a.v])
	address := b.Convert(ir.OpPtrToInt, ptr, ir.I64)
	if align == cacheLine {
		address = b.Op(ir.OpSub, address, b.Int(ir.I64, int64(a.gang.place(a.part)[0]*x.Type.Size())))
	}
	a.either(b.Cmp(ir.EQ, b.Op(ir.OpAnd, address, b.Int(ir.I64, align-1)), b.Int(ir.I64, 0)), ir.FlagLikely,
		func() { b.Store(ptr, x, min(int(align), x.Type.Size())).Flags = ir.FlagStreaming },
		func() { a.rawStore(ptr, x) })
}
