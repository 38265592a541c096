package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// groupLaunch has an offset, a short last sub-group, and rows that are no multiple of any width.
var groupLaunch = launch{global: [3]int{14, 3, 4}, local: [3]int{7, 3, 2}, offset: [3]int{5, 0, 9}}

const groupItems, allItems = 7 * 3 * 2, 14 * 3 * 4

// item is a work-item of groupLaunch, in one check.
type item struct {
	group, local [3]int
	linear       int // in its group
	lane, width  int
	inputs       []uint64 // of its group, in linear order
	active       []bool   // likewise
}

func (it item) x() uint64           { return it.inputs[it.linear] }
func (it item) first() int          { return it.linear - it.lane }
func (it item) size() int           { return min(it.width, groupItems-it.first()) }
func (it item) global(dim int) int  { return it.group[dim]*groupLaunch.local[dim] + it.local[dim] }
func (it item) isActive(n int) bool { return n >= 0 && n < it.size() && it.active[it.first()+n] }
func (it item) lanesWhere(f func(lane int) bool) (mask uint64) {
	for lane := range it.width {
		mask |= bit(f(lane)) << lane
	}
	return mask
}

// from is the input of a lane, which only an active one has.
func (it item) from(lane int) expected {
	if !it.isActive(lane) {
		return expected{unspecified: true}
	}
	return expected{bits: it.inputs[it.first()+lane]}
}

// groupCheck is an expression of x whose value depends on other work-items, or on the launch.
type groupCheck struct {
	t         ctype
	code      string
	divergent bool // some work-items skip it
	want      func(it item) expected
}

func counts(code string, f func(it item) int) groupCheck {
	return groupCheck{t: cuint, code: code, want: func(it item) expected { return expected{bits: uint64(f(it))} }}
}

func divergent(c groupCheck) groupCheck {
	c.divergent = true
	return c
}

func workItemChecks() (checks []groupCheck) {
	l := groupLaunch
	for name, f := range map[string]func(it item, dim int) int{
		"global_id":           func(it item, dim int) int { return it.global(dim) + l.offset[dim] },
		"local_id":            func(it item, dim int) int { return it.local[dim] },
		"group_id":            func(it item, dim int) int { return it.group[dim] },
		"global_offset":       func(_ item, dim int) int { return l.offset[dim] },
		"global_size":         func(_ item, dim int) int { return l.global[dim] },
		"local_size":          func(_ item, dim int) int { return l.local[dim] },
		"enqueued_local_size": func(_ item, dim int) int { return l.local[dim] },
		"num_groups":          func(_ item, dim int) int { return l.global[dim] / l.local[dim] },
	} {
		beyond := int(bit(strings.HasSuffix(name, "size") || name == "num_groups"))
		checks = append(checks,
			counts("get_"+name+"(2)", func(it item) int { return f(it, 2) }),
			counts("get_"+name+"(3)", func(item) int { return beyond }),
			counts("get_"+name+"(x % 5)", func(it item) int {
				if it.x()%5 > 2 {
					return beyond
				}
				return f(it, int(it.x()%5))
			}))
	}
	slices.SortFunc(checks, func(a, b groupCheck) int { return strings.Compare(a.code, b.code) })
	subgroups := func(it item) int { return (groupItems + it.width - 1) / it.width }
	return append(checks,
		counts("get_work_dim()", func(item) int { return 3 }),
		counts("get_global_linear_id()", func(it item) int { return it.global(0) + 14*it.global(1) + 14*3*it.global(2) }),
		counts("get_local_linear_id()", func(it item) int { return it.linear }),
		counts("get_sub_group_local_id()", func(it item) int { return it.lane }),
		counts("get_sub_group_id()", func(it item) int { return it.linear / it.width }),
		counts("get_sub_group_size()", item.size),
		counts("get_num_sub_groups()", subgroups), counts("get_enqueued_num_sub_groups()", subgroups))
}

func voteChecks() []groupCheck {
	ballot := func(it item) uint64 {
		return it.lanesWhere(func(n int) bool { return it.isActive(n) && it.from(n).bits&6 != 0 })
	}
	within := func(it item, n int) uint64 { return it.x() & (1<<n - 1) }
	mask := func(name string, f func(it item, lane int) bool) groupCheck {
		return counts("get_sub_group_"+name+"_mask().x", func(it item) int { return int(it.lanesWhere(func(n int) bool { return f(it, n) })) })
	}
	all := func(it item) int { return int(bit(ballot(it) == it.lanesWhere(it.isActive))) }
	some := func(it item) int { return int(bit(ballot(it) != it.lanesWhere(it.isActive))) }
	return []groupCheck{
		counts("sub_group_all(x & 6)", all), divergent(counts("sub_group_non_uniform_all(x & 6)", all)),
		counts("sub_group_any(!(x & 6))", some), divergent(counts("sub_group_non_uniform_any(!(x & 6))", some)),
		divergent(counts("sub_group_non_uniform_all_equal((float)!(x & 6))", func(it item) int { return all(it) | int(bit(ballot(it) == 0)) })),
		divergent(counts("sub_group_elect()", func(it item) int { return int(bit(bits.TrailingZeros64(it.lanesWhere(it.isActive)) == it.lane)) })),
		divergent(counts("sub_group_ballot(x & 6).x", func(it item) int { return int(ballot(it)) })),
		counts("sub_group_ballot(1).y", func(item) int { return 0 }),
		counts("sub_group_inverse_ballot((uint4)x)", func(it item) int { return int(it.x() >> it.lane & 1) }),
		counts("sub_group_ballot_bit_extract((uint4)(x, ~x, 0, 0), 33)", func(it item) int { return int(^it.x() >> 1 & 1) }),
		counts("sub_group_ballot_bit_count((uint4)x)", func(it item) int { return bits.OnesCount64(within(it, it.width)) }),
		counts("sub_group_ballot_inclusive_scan((uint4)x)", func(it item) int { return bits.OnesCount64(within(it, it.lane+1)) }),
		counts("sub_group_ballot_exclusive_scan((uint4)x)", func(it item) int { return bits.OnesCount64(within(it, it.lane)) }),
		counts("sub_group_ballot_find_msb((uint4)(x | 1))", func(it item) int { return bits.Len64(within(it, it.width)|1) - 1 }),
		counts("sub_group_ballot_find_lsb((uint4)(x | 1u << get_sub_group_size() - 1))", func(it item) int {
			return min(bits.TrailingZeros64(it.x()), it.size()-1)
		}),
		mask("eq", func(it item, n int) bool { return n == it.lane }),
		mask("lt", func(it item, n int) bool { return n < it.lane }), mask("le", func(it item, n int) bool { return n <= it.lane }),
		mask("gt", func(it item, n int) bool { return n > it.lane }), mask("ge", func(it item, n int) bool { return n >= it.lane }),
	}
}

func shuffleChecks() (checks []groupCheck) {
	for _, t := range []ctype{uchar, half, cint, double} {
		moves := func(code string, lane func(it item) int) groupCheck {
			return groupCheck{t: t, code: code, want: func(it item) expected { return it.from(lane(it)) }}
		}
		checks = append(checks,
			moves(fmt.Sprintf("sub_group_broadcast((%v3)(0, 0, x), 1).z", t), func(item) int { return 1 }),
			divergent(moves("sub_group_non_uniform_broadcast(x, 0)", func(item) int { return 0 })),
			divergent(moves("sub_group_broadcast_first(x)", func(it item) int { return bits.TrailingZeros64(it.lanesWhere(it.isActive)) })),
			moves("sub_group_shuffle(x, get_sub_group_local_id() / 3)", func(it item) int { return it.lane / 3 }),
			divergent(moves("sub_group_shuffle_xor(x, 3)", func(it item) int { return it.lane ^ 3 })),
			moves("sub_group_shuffle_up(x, 2)", func(it item) int { return it.lane - 2 }),
			moves("sub_group_shuffle_down(x, 1)", func(it item) int { return it.lane + 1 }),
			moves("sub_group_rotate(x, -1)", func(it item) int { return (it.lane + it.width - 1) % it.width }),
			moves("sub_group_clustered_rotate(x, 3, 4)", func(it item) int { return it.lane/4*4 + (it.lane+3)%4 }),
			groupCheck{t: t, code: "work_group_broadcast(x, 3, 2, 1)", want: func(it item) expected { return expected{bits: it.inputs[3+2*7+21]} }})
	}
	checks = slices.DeleteFunc(checks, func(c groupCheck) bool { return c.t == uchar && strings.HasPrefix(c.code, "work_") })
	either := func(code string, delta int) groupCheck {
		return groupCheck{t: cuint, code: code, want: func(it item) expected {
			n := it.lane + delta
			want := it.from((n + it.width) % it.width)
			want.bits += bit(n < 0 || n >= it.width)
			return want
		}}
	}
	return append(checks, either("intel_sub_group_shuffle_down(x, x + 1, 1)", 1), either("intel_sub_group_shuffle_up(x + 1, x, 1)", -1))
}

// combine is the reference for reductions. Floating-point inputs are such that any order gives one result.
func combine(op string, t ctype, inputs []uint64) expected {
	if t.IsFloat() {
		total := map[string]float64{"mul": 1, "min": math.Inf(1), "max": math.Inf(-1)}[op]
		for _, x := range t.values(inputs) {
			total = map[string]float64{"add": total + x, "mul": total * x, "min": min(total, x), "max": max(total, x)}[op]
		}
		return t.within(0.1, total)
	}
	huge := new(big.Int).Lsh(big.NewInt(1), 64)
	total := t.wrap(t.clamp(huge))
	if op != "min" {
		total = map[string]uint64{"mul": 1, "and": t.Mask(), "logical_and": 1, "max": t.wrap(t.clamp(huge.Neg(huge)))}[op]
	}
	for _, x := range inputs {
		total = t.Mask() & map[string]uint64{
			"add": total + x, "mul": total * x, "and": total & x, "or": total | x, "xor": total ^ x,
			"logical_and": total & bit(x != 0), "logical_or": total | bit(x != 0), "logical_xor": total ^ bit(x != 0),
			"min": t.wrap(bigMin(t.integer(total), t.integer(x))), "max": t.wrap(bigMax(t.integer(total), t.integer(x))),
		}[op]
	}
	return expected{bits: total}
}

// reductionChecks makes the reduction and the scans of a family. Extent gives the work-items that take part.
func reductionChecks(family, op string, t ctype, extent func(it item) (from, to int)) (checks []groupCheck) {
	for i, kind := range []string{"scan_exclusive", "scan_inclusive", "reduce"} {
		checks = append(checks, groupCheck{
			t: t, code: fmt.Sprintf("%s_%s_%s(x)", family, kind, op), divergent: strings.Contains(family, "non_uniform"),
			want: func(it item) expected {
				var inputs []uint64
				for n, end := extent(it); n < end && (kind == "reduce" || n < it.linear+i); n++ {
					if it.active[n] {
						inputs = append(inputs, it.inputs[n])
					}
				}
				return combine(op, t, inputs)
			},
		})
	}
	return checks
}

func collectiveChecks() (checks []groupCheck) {
	subgroup := func(it item) (from, to int) { return it.first(), it.first() + it.size() }
	cluster := func(it item) (from, to int) { return it.linear &^ 3, min(it.linear&^3+4, groupItems) }
	for i, op := range []string{"add", "min", "max", "mul", "and", "or", "xor", "logical_and", "logical_or", "logical_xor"} {
		types := []ctype{cint, ulong, char, float, half}
		if i > 3 {
			types = types[:3-2*bit(i > 6)]
		}
		for _, t := range types {
			checks = append(checks, reductionChecks("sub_group_non_uniform", op, t, subgroup)...)
			clustered := divergent(reductionChecks("sub_group_clustered", op, t, cluster)[2])
			clustered.code = strings.Replace(clustered.code, "(x)", "(x, 4)", 1)
			checks = append(checks, clustered)
			if i < 3 && t != char {
				checks = slices.Concat(checks, reductionChecks("sub_group", op, t, subgroup)[2:],
					reductionChecks("work_group", op, t, func(item) (from, to int) { return 0, groupItems }))
			}
		}
	}
	isZero := func(it item) int { return int(bit(slices.Contains(it.inputs[:9], 0))) }
	return append(checks, counts("work_group_any(get_local_linear_id() < 9 && !x ? 4 : 0)", isZero),
		counts("!work_group_all(get_local_linear_id() < 9 && !x ? 0 : 6)", isZero))
}

// groupBatch is one kernel that makes many checks. Its arrays are in the order of groups, and within one linear.
type groupBatch struct {
	checks          []groupCheck
	memory          memory
	width, active   array
	inputs, results []array
	source          strings.Builder
}

func newGroupBatch(checks []groupCheck) *groupBatch {
	b, r := &groupBatch{checks: checks}, seeded()
	b.width, b.active = b.memory.allocate(cuint, allItems), b.memory.allocate(cuint, allItems)
	b.active.fill(b.memory, allItems, below(3), r)
	fmt.Fprintf(&b.source, `size_t i = get_local_id(0) + 7 * get_local_id(1) + 21 * get_local_id(2) + 42 * get_group_id(0) + 84 * get_group_id(2);
		%s = get_max_sub_group_size(); bool active = %s;`, b.width.element(), b.active.element())
	for _, c := range checks {
		in, out := b.memory.allocate(c.t, allItems), b.memory.allocate(c.t, allItems)
		in.fill(b.memory, allItems, func(t ctype, r *rand.Rand) uint64 {
			if t.IsFloat() {
				return t.FloatBits([]float64{1, -1, 1, -1, 1, 2, -0.5}[r.IntN(7)])
			}
			return t.sample(r)
		}, r)
		guard := map[bool]string{true: "if (active)"}[c.divergent]
		fmt.Fprintf(&b.source, "\n%s { %v x = %s; %s = %s; }", guard, c.t, in.element(), out.element(), c.code)
		b.inputs, b.results = append(b.inputs, in), append(b.results, out)
	}
	return b
}

func (b *groupBatch) item(n, i int) item {
	group, linear, width := i/groupItems, i%groupItems, int(b.width.read(b.memory, i)[0])
	it := item{
		group: [3]int{group % 2, 0, group / 2}, local: [3]int{linear % 7, linear / 7 % 3, linear / 21},
		linear: linear, lane: linear % width, width: width,
	}
	for j := i - linear; j < i-linear+groupItems; j++ {
		it.inputs = append(it.inputs, b.inputs[n].read(b.memory, j)[0])
		it.active = append(it.active, !b.checks[n].divergent || b.active.read(b.memory, j)[0] != 0)
	}
	return it
}

func (b *groupBatch) verify(t *testing.T) {
	t.Helper()
	for n, c := range b.checks {
		for i := range allItems {
			it, got := b.item(n, i), b.results[n].read(b.memory, i)[0]
			if !it.active[it.linear] || it.width < 4 && strings.Contains(c.code, "clustered") {
				continue
			}
			if want := c.want(it); !want.allows(c.t, got) {
				t.Errorf("%s of %v in work-item %d, in sub-groups of %d = %#x, want %#x", c.code, c.t, i, it.width, got, want.bits)
				break
			}
		}
	}
}

func groupChecks() []groupCheck {
	return slices.Concat(workItemChecks(), voteChecks(), shuffleChecks(), collectiveChecks())
}

func TestGroups(t *testing.T) {
	kernel := build(t, newGroupBatch(groupChecks()).source.String())
	for _, width := range []int{1, 8, 32} {
		b, l := newGroupBatch(groupChecks()), groupLaunch
		l.subgroup = width
		interpret(t, kernel, l, b.memory)
		b.verify(t)
	}
}
