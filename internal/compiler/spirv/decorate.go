package spirv

// The decorations that the reader heeds. The rest are hints, or for shaders.
const (
	decorSpecID         = 1
	decorPacked         = 10
	decorBuiltIn        = 11
	decorRestrict       = 19
	decorVolatile       = 21
	decorConstant       = 22
	decorSaturated      = 28
	decorParameter      = 38
	decorRounding       = 39
	decorFastMath       = 40
	decorLinkage        = 41
	decorNoContraction  = 42
	decorAlignment      = 44
	decorAlignmentID    = 46
	decorNoSignedWrap   = 4469
	decorNoUnsignedWrap = 4470
	decorHostAccessOld  = 6147
	decorHostAccess     = 6188

	// A parameter may have several attributes, so each counts as a kind.
	decorByValue = decorParameter<<16 | 2
	decorNoAlias = decorParameter<<16 | 4
	decorNoWrite = decorParameter<<16 | 6
)

var decorationKinds = [...]uint32{
	decorSpecID, decorPacked, decorBuiltIn, decorRestrict, decorVolatile, decorConstant, decorSaturated, decorRounding,
	decorFastMath, decorLinkage, decorNoContraction, decorAlignment, decorAlignmentID, decorNoSignedWrap,
	decorNoUnsignedWrap, decorHostAccessOld, decorHostAccess, decorByValue, decorNoAlias, decorNoWrite,
}

// annotate records a decoration or an execution mode.
func (r *reader) annotate(table map[key]instruction) {
	k := key{r.word(), r.word()}
	if r.in.name == "Decorate" && k.kind == decorParameter {
		k.kind = decorParameter<<16 | r.word()
	}
	table[k] = instruction{r.in.name, r.rest, r.in.at}
}

func (r *reader) groupDecorate() {
	group := r.word()
	for _, kind := range decorationKinds {
		if in, ok := r.decorations[key{group, kind}]; ok {
			for _, target := range r.rest {
				r.decorations[key{target, kind}] = in
			}
		}
	}
}

func (r *reader) has(target id, kind uint32) bool {
	_, ok := r.decorations[key{target, kind}]
	return ok
}

// annotation returns a cursor at the operands of a decoration or execution mode.
func annotation(table map[key]instruction, target id, kind uint32) (c cursor, ok bool) {
	in, ok := table[key{target, kind}]
	c.begin(in)
	return c, ok
}

// decoration returns the first operand of a decoration.
func (r *reader) decoration(target id, kind uint32) (operand uint32, ok bool) {
	if c, ok := annotation(r.decorations, target, kind); ok {
		return c.word(), true
	}
	return 0, false
}

// alignmentOf returns the alignment of a variable that holds a t.
func (r *reader) alignmentOf(target id, t *typ) uint32 {
	align, _ := r.decoration(target, decorAlignment)
	if c, ok := r.decoration(target, decorAlignmentID); ok {
		align = uint32(r.number(c))
	}
	r.require(align&(align-1) == 0, "its alignment is not a power of two")
	return max(align, t.align)
}

type linkageKind uint32

const (
	exported linkageKind = iota
	imported
	linkOnce
	unlinked
)

type linkage struct {
	name string
	kind linkageKind
}

func (l linkage) isVisible() bool { return l.kind == exported || l.kind == linkOnce }

func (r *reader) linkageOf(target id) linkage {
	c, ok := annotation(r.decorations, target, decorLinkage)
	if !ok {
		return linkage{kind: unlinked}
	}
	r.spend(int64(len(c.rest))) // a group can give one long name to many targets
	l := linkage{c.text(), linkageKind(c.word())}
	c.require(l.name != "" && l.kind < unlinked, "the linkage has no name, or an unknown type")
	return l
}
