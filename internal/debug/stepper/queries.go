package stepper

import (
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/simt"
)

// answerQueries leaves nothing that asks about the launch or an address space.
func (g *generator) answerQueries() {
	for v := range g.f.Values() {
		switch v.Op {
		case ir.OpQuery:
			v.Replace(g.answer(ir.Before(v), v.Query(), uintptr(v.Dim)))
		case ir.OpInSpace:
			v.Replace(g.inSpace(ir.Before(v), v.Arg(0), ir.Space(v.Imm)))
		default:
		}
	}
}

func (g *generator) answer(b *ir.Builder, q ir.Query, dim uintptr) *ir.Value {
	switch q {
	case ir.QueryLocalID:
		return b.Load(ir.I64, b.Offset(g.item, int64(atID+8*dim)), 8)
	case ir.QueryGlobalID:
		return b.Op(ir.OpAdd, g.get(b, ir.I64, atOrigin+8*dim), g.answer(b, ir.QueryLocalID, dim))
	case ir.QueryGroupID:
		return g.get(b, ir.I64, atGroup+8*dim)
	case ir.QueryLocalSize:
		return g.get(b, ir.I64, atGroupSize+8*dim)
	case ir.QueryMaxSubgroupSize:
		return b.Int(q.Type(), int64(g.SubgroupSize))
	default:
		return g.get(b, q.Type(), atLaunch+simt.LaunchOffset(q)+8*dim)
	}
}

func (g *generator) inSpace(b *ir.Builder, ptr *ir.Value, space ir.Space) *ir.Value {
	within := func(start, size uintptr) *ir.Value {
		offset := b.Op(ir.OpSub, b.Convert(ir.OpPtrToInt, ptr, ir.I64), g.get(b, ir.I64, start))
		return b.Cmp(ir.ULT, offset, g.get(b, ir.I64, size))
	}
	switch space {
	case ir.SpacePrivate:
		return within(atFrames, atFramesBytes)
	case ir.SpaceLocal:
		return within(atLocal, atLocalBytes)
	default:
		return b.Not(b.Op(ir.OpOr, within(atFrames, atFramesBytes), within(atLocal, atLocalBytes)))
	}
}
