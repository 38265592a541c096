package simt

import (
	"math"

	"vitro/internal/compiler/ir"
)

// The cost model estimates cycles for each work-item, to choose between gangs.
// More registers hide the latency of dependent chains and share loads and
// scalar work; they also spill, and wait longer for the slowest lane of a loop.
const (
	tripCount  = 16.0 // assumed for every loop
	window     = 96.0 // instructions that a core overlaps
	spillCost  = 0.6  // for each register too many, in each iteration
	lateLanes  = 0.12 // more iterations of a divergent loop, for each doubling
	largerCode = 0.03 // for each doubling
	maskBranch = 8.0  // to test a mask that depends on data, and at times mispredict it
	farAccess  = 12.0 // to reach a new stretch of global memory
)

type costModel struct {
	*divergence
	machine Machine
	bodies  []loopBody
}

// loopBody is what a loop, or the function, runs outside its inner loops.
type loopBody struct {
	loop       *ir.Loop
	values     []*ir.Value
	lastUse    []int   // for each value, the index of the last that needs it
	stalls     float64 // at branches on masks
	critical   float64 // the longest chain of dependent instructions
	recurrence float64 // the longest chain from one iteration to the next
}

func newCostModel(d *divergence, machine Machine) *costModel {
	m := &costModel{divergence: d, machine: machine, bodies: make([]loopBody, len(d.loops.Loops)+1)}
	index := map[*ir.Loop]int{}
	for i, loop := range d.loops.Loops {
		index[loop], m.bodies[i+1].loop = i+1, loop
	}
	for _, n := range d.nodes {
		body := &m.bodies[index[d.loops.Of(n.block)]]
		for v := range n.block.Values() {
			body.values = append(body.values, v)
		}
	}
	for i := range m.bodies {
		m.measure(&m.bodies[i])
	}
	return m
}

func (m *costModel) measure(body *loopBody) {
	place := make(map[*ir.Value]int, len(body.values))
	for i, v := range body.values {
		place[v] = i
	}
	body.lastUse = make([]int, len(body.values))
	ready, carried := make([]float64, len(body.values)), make([]float64, len(body.values))
	for i, v := range body.values {
		carried[i] = math.Inf(-1)
		if body.loop != nil && v.Op == ir.OpPhi && v.Block == body.loop.Header {
			carried[i] = 0
		}
		for _, arg := range v.Args() {
			if j, ok := place[arg]; ok && j < i {
				ready[i], carried[i] = max(ready[i], ready[j]), max(carried[i], carried[j])
			}
		}
		latency, _ := m.timing(v)
		ready[i], carried[i] = ready[i]+latency, carried[i]+latency
		body.critical = max(body.critical, ready[i])
		if v.Op == ir.OpBranch && m.diverges(v.Block) && !m.canAgree(v.Arg(0), 0) {
			body.stalls += maskBranch
		}

		for _, use := range v.Uses() {
			j, ok := place[use.User]
			switch {
			case ok && j <= i:
				body.recurrence = max(body.recurrence, carried[i])
				j = len(body.values) - 1
			case !ok && m.divergentLoop[body.loop] && !body.loop.Contains(use.User.Block):
				j = len(body.values) - 1 // the lanes that have left keep theirs
			case !ok:
				j = i // an inner loop can read it from memory
			}
			body.lastUse[i] = max(body.lastUse[i], j)
		}
	}
}

// timing returns the latency of one piece of v and the cycles that it occupies.
func (m *costModel) timing(v *ir.Value) (latency, cycles float64) {
	isAccess := v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op == ir.OpAtomic
	switch {
	case v.Op == ir.OpPhi || v.Op == ir.OpJump || v.Op == ir.OpExtract || v.Op == ir.OpBuild:
		return 0, 0
	case isAccess && (m.shape(v.Arg(0)).form == varying || v.Op == ir.OpAtomic):
		return 20, float64(m.machine.Lanes)
	case isAccess:
		return 7, 0.5 * float64(accessType(v).Len())
	case m.shape(v).isAffine():
		return 1, 0.2
	case v.Op == ir.OpFDiv || v.Op == ir.OpSqrt || v.Op.IsIntDivide():
		return 13, 4
	case v.Type.IsFloat() && v.Op != ir.OpSelect || v.Op == ir.OpMul || v.Op == ir.OpFPToSI:
		return 4, 0.5
	case v.Op == ir.OpRotate && !m.machine.MaskRegisters:
		return 2, 1
	}
	return 1, 0.33
}

// cost returns the estimate for one gang.
func (m *costModel) cost(g Gang) (total float64) {
	for _, body := range m.bodies {
		cycles := m.iteration(&body, g)
		for loop := body.loop; loop != nil; loop = loop.Parent {
			cycles *= tripCount
			if m.divergentLoop[loop] {
				cycles *= 1 + lateLanes*log2(g.parts())
			}
		}
		total += cycles
	}
	return total / float64(g.Width()) * (1 + largerCode*log2(g.parts())) * (1 + largerCode/4*log2(g.Rows))
}

// jumpsAhead reports whether neighbouring work-items access neighbouring memory
// at v, and so each iteration of loop a distant stretch, as a grid-stride loop does.
func (m *costModel) jumpsAhead(v *ir.Value, loop *ir.Loop) bool {
	if loop == nil || v.Op != ir.OpLoad && v.Op != ir.OpStore {
		return false
	}
	address := v.Arg(0)
	return address.Type.Space == ir.SpaceGlobal && loop.Contains(address.Block) && m.shape(address).stride == int64(accessType(v).Size())
}

// iteration returns the cycles of one pass through body.
func (m *costModel) iteration(body *loopBody, g Gang) float64 {
	var busy, count float64
	live, peak := 0, 0
	freed := make([]int, len(body.values))
	for i, v := range body.values {
		s := m.shape(v)
		pieces := g.pieces(s.across)
		_, cycles := m.timing(v)
		live -= freed[i]
		if s.form == varying && v.Op != ir.OpExtract && v.Op != ir.OpIndex {
			registers := pieces * registersFor(v.Type, g.Lanes, m.machine)
			cycles *= float64(max(registersFor(v.Type.Elem(), g.Lanes, m.machine), 1))
			if last := body.lastUse[i]; last > i {
				live += registers
				freed[last] += registers
			}
		}
		peak = max(peak, live)
		busy += cycles * float64(pieces)
		count += float64(pieces)
		if m.jumpsAhead(v, body.loop) {
			busy += farAccess * float64(g.pieces(m.shape(v.Arg(0)).across&axisY))
		}
	}
	// A few values spill where it hurts least; after that each is reloaded at every use.
	excess := peak + 2 - m.machine.Registers
	busy += spillCost * float64(max(excess, 0)+4*max(excess-m.machine.Registers, 0))
	return 1 + body.stalls + max(busy, body.recurrence, body.critical*min(1, count/window))
}
