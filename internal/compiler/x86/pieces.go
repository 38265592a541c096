package x86

import (
	"strconv"

	"vitro/internal/compiler/ir"
)

// LLVM's liveness analysis and register allocation take time in proportion to a
// function's values times its blocks, so it is given a large function in pieces.
const (
	pieceSize = 3000
	maxWhole  = 4 * pieceSize
)

// The state that the pieces pass on names a piece, above entryBits, and one of its entries.
const (
	entryBits = 32
	finished  = -1
)

// A cutter turns a function into a loop that calls its pieces. Each runs until it would jump
// to another, and returns where. Values that outlive such a call are kept in a frame.
type cutter struct {
	f       *ir.Func
	pieceOf map[*ir.Block]*piece // nil for the entry block
	pieces  []*piece
	state   *ir.Value
	frame   *ir.Value
}

type piece struct {
	number  int64
	blocks  []*ir.Block // the first leads to the entry that the state names
	entries []ir.Case
}

// cutIntoPieces cuts a function that has no result, and no long block, if it is large.
func cutIntoPieces(f *ir.Func) {
	if f.Size() <= maxWhole {
		return
	}
	f.Prune()
	body := ir.SplitBefore(f.Entry().Terminator())
	ir.AtEnd(f.Entry()).Jump(body)
	c := cutter{f: f, pieceOf: map[*ir.Block]*piece{}}
	c.assignBlocks()
	c.connect()
	c.keepValues()
	c.call()
}

func (c *cutter) add(p *piece, b *ir.Block) *ir.Block {
	c.pieceOf[b], p.blocks = p, append(p.blocks, b)
	return b
}

// assignBlocks fills one piece after another, and keeps each loop whole that fits in one.
func (c *cutter) assignBlocks() {
	dom := ir.Dominators(c.f)
	loops, room := ir.FindLoops(dom), 0
	for _, b := range dom.Order[1:] {
		if c.pieceOf[b] != nil {
			continue
		}
		if len(b.Succs) == 0 && len(b.Preds) == 1 && c.pieceOf[b.Preds[0]] != nil {
			c.add(c.pieceOf[b.Preds[0]], b)
			continue
		}
		unit := []*ir.Block{b}
		if loop := loops.Of(b); loop != nil && loop.Header == b && fitsPiece(loop.Blocks) {
			unit = loop.Blocks
		}
		if room <= 0 {
			p := &piece{number: int64(len(c.pieces))}
			c.add(p, c.f.NewBlock())
			c.pieces, room = append(c.pieces, p), pieceSize
		}
		for _, member := range unit {
			room -= lengthOf(c.add(c.pieces[len(c.pieces)-1], member))
		}
	}
}

func fitsPiece(blocks []*ir.Block) bool {
	room := maxWhole / 2
	for _, b := range blocks {
		if room -= lengthOf(b); room < 0 {
			return false
		}
	}
	return true
}

func lengthOf(b *ir.Block) (n int) {
	for range b.Values() {
		n++
	}
	return n
}

// connect makes each edge between pieces a return of a state, and an entry for that state.
// The entry block then leads to every piece, as the calls will.
func (c *cutter) connect() {
	f := c.f
	c.state = ir.Before(f.Entry().Terminator()).Convert(ir.OpZExt, f.Const(ir.I32, 0), ir.I64) // a stand-in for each piece's parameter
	for _, b := range f.ReversePostorder() {
		if b.Terminator().Op == ir.OpReturn {
			b.Terminator().AddArg(ir.AtEnd(b).Int(ir.I64, finished))
		}
		for _, succ := range b.Succs {
			if to := c.pieceOf[succ]; to != c.pieceOf[b] {
				entry, exit := c.add(to, b.SplitEdge(succ)), ir.AtEnd(f.NewBlock())
				state := exit.Int(ir.I64, to.number<<entryBits|int64(len(to.entries)))
				to.entries = append(to.entries, ir.Case{Value: state, Target: entry})
				b.Redirect(entry, exit.Block())
				exit.Return(state)
				if from := c.pieceOf[b]; from != nil {
					c.add(from, exit.Block())
				}
			}
		}
	}
	var starts []ir.Case
	for _, p := range c.pieces {
		first := f.NumBlocks()
		ir.AtEnd(p.blocks[0]).Switch(c.state, p.entries[1:], p.entries[0].Target)
		for _, b := range f.Blocks[len(f.Blocks)-(f.NumBlocks()-first):] {
			c.add(p, b)
		}
		starts = append(starts, ir.Case{Value: f.Const(ir.I64, uint64(p.number)), Target: p.blocks[0]})
	}
	f.Entry().RemoveTerminator()
	ir.AtEnd(f.Entry()).Switch(c.state, starts[1:], starts[0].Target)
}

// keepValues sends through the frame each value that no longer dominates its use within one piece.
func (c *cutter) keepValues() {
	dom := ir.Dominators(c.f)
	loops := ir.FindLoops(dom)
	c.frame = ir.Before(c.state).Alloca(0, slotAlign)
	var values []*ir.Value
	for v := range c.f.Values() {
		if v != c.state && v != c.frame {
			values = append(values, v)
		}
	}
	for _, v := range values {
		var lost []ir.Use
		for _, use := range v.Uses() {
			if at := use.Block(); c.pieceOf[at] != c.pieceOf[v.Block] || !dom.Dominates(v.Block, at) {
				lost = append(lost, use)
			}
		}
		if lost != nil {
			c.keep(v, lost, loops)
		}
	}
}

const slotAlign = 8

// keep stores v, and loads it once for each block, or each nest of loops, that has such a use.
func (c *cutter) keep(v *ir.Value, uses []ir.Use, loops *ir.LoopForest) {
	after := v.Next()
	if v.Op == ir.OpPhi {
		after = v.Block.FirstNonPhi()
	}
	b, stored, offset := ir.Before(after), v, c.frame.Imm
	if v.Type.IsBool() {
		stored = b.Convert(ir.OpSExt, v, v.Type.With(ir.I8))
	}
	b.Store(b.Offset(c.frame, offset), stored, slotAlign)
	c.frame.Imm += int64(stored.Type.Size()+slotAlign-1) &^ (slotAlign - 1)

	loaded := map[*ir.Block]*ir.Value{}
	for _, use := range uses {
		at := use.Block()
		for loop := loops.Of(at); loop != nil && !loop.Contains(v.Block) && loop.Preheader() != nil; loop = loop.Parent {
			at = loop.Preheader()
		}
		if loaded[at] == nil {
			b := ir.Before(at.FirstNonPhi())
			loaded[at] = b.Resize(ir.OpSExt, b.Load(stored.Type, b.Offset(c.frame, offset), slotAlign), v.Type)
		}
		use.User.SetArg(use.Index, loaded[at])
	}
}

// call moves the pieces to functions of their own.
func (c *cutter) call() {
	f := c.f
	var callees []*ir.Func
	for _, p := range c.pieces {
		callee := &ir.Func{Name: f.Name + "." + strconv.FormatInt(p.number, 10), Result: ir.I64, Internal: true, Outlined: true, Scope: f.Scope}
		cloner := ir.NewCloner(callee)
		for _, given := range append([]*ir.Value{c.state, c.frame}, f.Params...) {
			cloner.Values[given] = callee.NewParam(given.Name, given.Type)
		}
		cloner.Copy(p.blocks)
		callees = append(callees, callee)
	}
	f.Entry().RemoveTerminator()
	b := ir.AtEnd(f.Entry())
	running := func(state []*ir.Value) *ir.Value { return b.Cmp(ir.NE, state[0], b.Int(ir.I64, finished)) }
	b.While([]*ir.Value{c.pieces[0].entries[0].Value}, running, func(state []*ir.Value) []*ir.Value {
		return callOne(b, callees, 0, append([]*ir.Value{state[0], c.frame}, f.Params...))
	})
	b.Return()
	f.Prune()
}

// callOne calls the piece that the state in args names, by bisection among those from the number first on.
func callOne(b *ir.Builder, callees []*ir.Func, first int, args []*ir.Value) []*ir.Value {
	half := len(callees) / 2
	if half == 0 {
		return []*ir.Value{b.Call(callees[0], args...)}
	}
	return b.If(b.Cmp(ir.SLT, args[0], b.Int(ir.I64, int64(first+half)<<entryBits)), 0,
		func() []*ir.Value { return callOne(b, callees[:half], first, args) },
		func() []*ir.Value { return callOne(b, callees[half:], first+half, args) })
}
