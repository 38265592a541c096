package ir

import (
	"errors"
	"fmt"
	"slices"
)

// MaxObjectSize is the most bytes in one variable. It keeps sums of sizes far
// from overflow.
const MaxObjectSize = 1 << 38

// maxAlign is the strictest alignment.
const maxAlign = 1 << 28

// Verify returns the first breach of a rule that passes rely on, or nil. It
// takes time nearly in proportion to the size of m.
func Verify(m *Module) error {
	members := &members{map[string]*Func{}, map[string]*Global{}}
	for _, g := range m.Globals {
		if g.Name == "" || members.globals[g.Name] != nil {
			return fmt.Errorf("global @%s: the name is empty or used twice", g.Name)
		}
		members.globals[g.Name] = g
	}
	for _, f := range m.Funcs {
		if f.Name == "" || members.funcs[f.Name] != nil || members.globals[f.Name] != nil {
			return fmt.Errorf("function @%s: the name is empty or used twice", f.Name)
		}
		members.funcs[f.Name] = f
	}
	for _, g := range m.Globals {
		if err := members.checkGlobal(g); err != nil {
			return fmt.Errorf("global @%s: %w", g.Name, err)
		}
	}
	for _, f := range m.Funcs {
		if err := verifyFunc(f, members); err != nil {
			return err
		}
	}
	return nil
}

// VerifyFunc is Verify for one function, whichever module its callees and
// globals are in.
func VerifyFunc(f *Func) error { return verifyFunc(f, nil) }

// members is what a module holds. Nil holds everything.
type members struct {
	funcs   map[string]*Func
	globals map[string]*Global
}

func (m *members) hasFunc(f *Func) bool     { return m == nil || m.funcs[f.Name] == f }
func (m *members) hasGlobal(g *Global) bool { return m == nil || m.globals[g.Name] == g }

func validAlign(a uint32) bool { return a != 0 && a&(a-1) == 0 && a <= maxAlign }
func validSize(n int64) bool   { return n >= 0 && n <= MaxObjectSize }

func (m *members) checkGlobal(g *Global) error {
	switch {
	case g.Space != SpaceGlobal && g.Space != SpaceConstant && g.Space != SpaceLocal:
		return fmt.Errorf("it cannot be in the %v address space", g.Space)
	case !validSize(g.Size):
		return fmt.Errorf("size %d is out of range", g.Size)
	case !validAlign(g.Align):
		return fmt.Errorf("%d is not an alignment", g.Align)
	case int64(len(g.Init)) > g.Size:
		return fmt.Errorf("%d initial bytes do not fit in %d", len(g.Init), g.Size)
	}
	var offsets []int64
	for _, r := range g.Relocs {
		switch {
		case r.Target == nil || !m.hasGlobal(r.Target):
			return errors.New("the target of a relocation is not in the module")
		case r.Offset < 0 || r.Offset > g.Size-8:
			return fmt.Errorf("the relocation at %d is out of bounds", r.Offset)
		}
		offsets = append(offsets, r.Offset)
	}
	slices.Sort(offsets)
	for i := 1; i < len(offsets); i++ {
		if offsets[i]-offsets[i-1] < 8 {
			return fmt.Errorf("the relocations at %d and %d overlap", offsets[i-1], offsets[i])
		}
	}
	return nil
}

type verifier struct {
	fn      *Func
	members *members
	blocks  []*Block // by ID, those that fn holds
	values  []*Value // likewise
	place   []int32  // by ID, an instruction's index in its block
	dom     *DomTree
}

func verifyFunc(f *Func, m *members) error {
	c := &verifier{
		fn: f, members: m,
		blocks: make([]*Block, f.numBlocks), values: make([]*Value, f.numValues), place: make([]int32, f.numValues),
	}
	// Each step relies on those before it.
	for _, step := range []func() error{c.checkSignature, c.collect, c.checkEdges, c.checkValues} {
		if err := step(); err != nil {
			return fmt.Errorf("function @%s: %w", f.Name, err)
		}
	}
	return nil
}

func (c *verifier) claim(v *Value) bool {
	if v.ID < 0 || v.ID >= len(c.values) || c.values[v.ID] != nil {
		return false
	}
	c.values[v.ID] = v
	return true
}

func (c *verifier) owns(v *Value) bool {
	return v != nil && v.ID >= 0 && v.ID < len(c.values) && c.values[v.ID] == v
}

func (c *verifier) ownsBlock(b *Block) bool {
	return b != nil && b.ID >= 0 && b.ID < len(c.blocks) && c.blocks[b.ID] == b
}

func (c *verifier) checkSignature() error {
	f := c.fn
	if f.Result != Void && !f.Result.valid() {
		return errors.New("the result's type is malformed")
	}
	for i, p := range f.Params {
		switch {
		case p.Op != OpParam || p.Block != nil || !c.claim(p):
			return fmt.Errorf("parameter %d is not a parameter of this function", i)
		case !p.Type.valid():
			return fmt.Errorf("parameter %d has type %v", i, p.Type)
		case p.Flags.Has(FlagByValue) && (!p.Type.isScalarPtr() || !validSize(p.Imm) || !validAlign(p.Align)):
			return fmt.Errorf("parameter %d is passed by value, so it needs a pointer type, a size and an alignment", i)
		}
	}
	if f.Kernel != nil {
		return checkKernel(f)
	}
	return nil
}

func checkKernel(f *Func) error {
	k := f.Kernel
	switch {
	case f.Result != Void:
		return errors.New("a kernel has no result")
	case len(k.Args) != len(f.Params):
		return fmt.Errorf("the kernel describes %d arguments and has %d", len(k.Args), len(f.Params))
	case !validGroup(k.GroupSize) || !validGroup(k.GroupSizeHint) || k.SubgroupSize < 0:
		return errors.New("a size that the kernel asks for is out of range")
	}
	return nil
}

func validGroup(size [3]int) bool {
	return size == [3]int{} || (slices.Min(size[:]) > 0 && slices.Max(size[:]) <= 1<<20)
}

// collect records what the function holds, and checks the order within blocks.
func (c *verifier) collect() error {
	for _, v := range c.fn.consts {
		c.claim(v)
	}
	for i, b := range c.fn.Blocks {
		if b.Func != c.fn || b.ID < 0 || b.ID >= len(c.blocks) || c.blocks[b.ID] != nil {
			return fmt.Errorf("b%d is listed twice or belongs to another function", i)
		}
		c.blocks[b.ID] = b
		if err := c.collectBlock(b); err != nil {
			return fmt.Errorf("b%d: %w", i, err)
		}
	}
	return nil
}

func (c *verifier) collectBlock(b *Block) error {
	var prev *Value
	for v, i := b.first, int32(0); v != nil; prev, v, i = v, v.next, i+1 {
		switch {
		case v.Op <= OpParam || v.Op >= NumOps:
			return fmt.Errorf("instruction %d has no valid operation", i)
		case v.Block != b || v.prev != prev || !c.claim(v):
			return fmt.Errorf("instruction %d (%v) is badly linked, or was made for another function", i, v.Op)
		case v.Op == OpPhi && prev != nil && prev.Op != OpPhi:
			return fmt.Errorf("instruction %d is a phi after a %v", i, prev.Op)
		case v.Op.IsTerminator() && v.next != nil:
			return fmt.Errorf("instruction %d (%v) is a terminator but is not the last", i, v.Op)
		}
		c.place[v.ID] = i
	}
	if prev != b.last || b.Terminator() == nil {
		return errors.New("no terminator")
	}
	return nil
}

func (c *verifier) checkEdges() error {
	if c.fn.IsDeclaration() {
		return nil
	}
	if len(c.fn.Entry().Preds) > 0 {
		return errors.New("the entry block has a predecessor")
	}
	entering := make([]int, len(c.blocks))
	for _, b := range c.fn.Blocks {
		if err := c.checkSuccs(b); err != nil {
			return fmt.Errorf("%v: %w", b, err)
		}
		for _, succ := range b.Succs {
			entering[succ.ID]++
		}
	}
	seenFrom := make([]*Block, len(c.blocks))
	for _, b := range c.fn.Blocks {
		for _, pred := range b.Preds {
			if !c.ownsBlock(pred) || seenFrom[pred.ID] == b || !slices.Contains(pred.Succs, b) {
				return fmt.Errorf("%v: a predecessor is listed twice or does not lead here", b)
			}
			seenFrom[pred.ID] = b
		}
		if len(b.Preds) != entering[b.ID] {
			return fmt.Errorf("%v: %d edges lead here, and %d are listed", b, entering[b.ID], len(b.Preds))
		}
	}
	c.dom = Dominators(c.fn)
	return nil
}

func (c *verifier) checkSuccs(b *Block) error {
	want := 0
	switch b.last.Op {
	case OpJump:
		want = 1
	case OpBranch:
		want = 2
	}
	switch {
	case len(b.Succs) != want:
		return fmt.Errorf("a %v with %d successors", b.last.Op, len(b.Succs))
	case slices.ContainsFunc(b.Succs, func(succ *Block) bool { return !c.ownsBlock(succ) }):
		return errors.New("a successor is not in the function")
	case want == 2 && b.Succs[0] == b.Succs[1]:
		return errors.New("both successors are the same")
	case b.Unroll < UnrollFully:
		return fmt.Errorf("%d is not an unroll factor", b.Unroll)
	}
	return nil
}

func (c *verifier) checkValues() error {
	for i, p := range c.fn.Params {
		if err := c.checkUses(p); err != nil {
			return fmt.Errorf("parameter %d: %w", i, err)
		}
	}
	for v := range c.fn.Values() {
		if err := c.checkValue(v); err != nil {
			return fmt.Errorf("%v: %v: %w", v.Block, v, err)
		}
	}
	return nil
}

func (c *verifier) checkValue(v *Value) error {
	if v.Op == OpPhi && len(v.args) != len(v.Block.Preds) {
		return fmt.Errorf("%d arguments for %d predecessors", len(v.args), len(v.Block.Preds))
	}
	for i := range v.args {
		if err := c.checkArg(v, i); err != nil {
			return fmt.Errorf("argument %d %w", i, err)
		}
	}
	if err := VerifyTypes(v); err != nil {
		return err
	}
	if v.Op == OpCall && !c.members.hasFunc(v.Callee) {
		return errors.New("the callee is not in the module")
	}
	return c.checkUses(v)
}

func (c *verifier) checkArg(v *Value, i int) error {
	arg := v.args[i]
	switch {
	case !c.owns(arg):
		return errors.New("was removed, or belongs to another function")
	case !arg.Type.valid():
		return fmt.Errorf("has type %v", arg.Type)
	case arg.Op == OpGlobal && (!c.members.hasGlobal(arg.Global) || arg.Type != Ptr(arg.Global.Space)):
		return errors.New("is a global that is not in the module, or has changed its address space")
	case arg.Op == OpConst && arg.Elems != nil && len(arg.Elems) != arg.Type.Len():
		return fmt.Errorf("has %d elements and type %v", len(arg.Elems), arg.Type)
	case arg.IsConstant():
		return nil
	case int(v.slots[i]) >= len(arg.uses) || arg.uses[v.slots[i]] != Use{v, i}:
		return errors.New("does not record this use")
	case arg.Block != nil && !c.available(arg, Use{v, i}):
		return errors.New("does not dominate its use")
	}
	return nil
}

// available asks less of unreachable code, in which dominance means nothing.
func (c *verifier) available(def *Value, use Use) bool {
	at := use.Block()
	if at == def.Block {
		return use.User.Op == OpPhi || c.place[def.ID] < c.place[use.User.ID]
	}
	return c.dom.Rank(at) < 0 || c.dom.Dominates(def.Block, at)
}

func (c *verifier) checkUses(v *Value) error {
	for i, use := range v.uses {
		user := use.User
		if !c.owns(user) {
			return fmt.Errorf("used by a %v that is not in the function", user.Op)
		}
		if use.Index >= len(user.args) || user.args[use.Index] != v || int(user.slots[use.Index]) != i {
			return fmt.Errorf("records a use by a %v that does not make it", user.Op)
		}
	}
	return nil
}
