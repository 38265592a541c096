package builtins_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// check compares one overload, called from OpenCL C, with a reference in Go.
type check struct {
	name   string
	result ctype
	args   []ctype
	code   string    // sets r from a, b, c and d, and may use RESULT, where r will be stored; by default a plain call
	inputs []sampler // for the first arguments; nil or absent for any value
	want   func(args [][]uint64) []expected
}

type sampler func(t ctype, r *rand.Rand) uint64

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// expected is what one element of a result may be. A NaN matches any other.
type expected struct {
	bits        uint64
	slack       float64
	unspecified bool
}

func (e expected) allows(t ctype, got uint64) bool {
	if same := e.unspecified || got == e.bits&t.Mask(); same || t.IsInt() {
		return same
	}
	x, y := t.FloatValue(got), t.FloatValue(e.bits)
	return math.IsNaN(x) && math.IsNaN(y) || e.slack > 0 && math.Abs(x-y) <= e.slack
}

func (e expected) String() string { return fmt.Sprintf("%#x±%g", e.bits, e.slack) }

func exactly(bits []uint64) []expected {
	want := make([]expected, len(bits))
	for i, b := range bits {
		want[i].bits = b
	}
	return want
}

// elementwise makes a check of a function that treats each element alike.
func elementwise(name string, result ctype, args []ctype, f func(elems []uint64) expected) check {
	return check{name: name, result: result, args: args, want: func(args [][]uint64) []expected {
		want, elems := make([]expected, result.Len()), make([]uint64, len(args))
		for i := range want {
			for j, arg := range args {
				elems[j] = arg[i%len(arg)]
			}
			want[i] = f(elems)
		}
		return want
	}}
}

func (c check) on(inputs ...sampler) check {
	c.inputs = inputs
	return c
}

// someLength goes through the lengths of vectors, the short ones more often.
func someLength(i int) int { return []int{2, 3, 4, 2, 16, 3, 4, 8, 2}[i%9] }

func argumentList(n int) string { return "a, b, c, d"[:3*n-2] }

// array is a place in a kernel's one buffer, with a value for each work-item.
type array struct {
	ctype
	offset int
}

// memory is a kernel's one buffer.
type memory []byte

func (m *memory) allocate(t ctype, items int) array {
	a := array{t, len(*m)}
	*m = append(*m, make([]byte, (t.stride()*items+127)&^127)...)
	return a
}

// element names the value of work-item i in OpenCL C.
func (a array) element() string {
	return fmt.Sprintf("((global %v *)(memory + %d))[i]", a.ctype, a.offset)
}

func (a array) bytes(m memory, item, elem int) []byte {
	return m[a.offset+item*a.stride()+elem*a.Elem().Size():][:a.Elem().Size()]
}

func (a array) fill(m memory, items int, input sampler, r *rand.Rand) {
	for i := range items * a.Len() {
		copy(a.bytes(m, i/a.Len(), i%a.Len()), binary.LittleEndian.AppendUint64(nil, input(a.ctype, r)))
	}
}

func (a array) read(m memory, item int) []uint64 {
	elems := make([]uint64, a.Len())
	for i := range elems {
		var word [8]byte
		copy(word[:], a.bytes(m, item, i))
		elems[i] = binary.LittleEndian.Uint64(word[:])
	}
	return elems
}

// batch is one kernel that makes many checks, each on an input for every work-item.
type batch struct {
	checks []check
	items  int
	memory memory
	arrays [][]array // for each check, its arguments and then its result
	source strings.Builder
}

func newBatch(checks []check, items int) *batch {
	b, r := &batch{checks: checks, items: items}, seeded()
	b.source.WriteString("size_t i = get_global_id(0);\n")
	for _, c := range checks {
		var arrays []array
		b.source.WriteString("{ ")
		for j, t := range c.args {
			a, input := b.memory.allocate(t, items), sampler(ctype.sample)
			if j < len(c.inputs) && c.inputs[j] != nil {
				input = c.inputs[j]
			}
			a.fill(b.memory, items, input, r)
			fmt.Fprintf(&b.source, "%v %c = %s; ", t, 'a'+j, a.element())
			arrays = append(arrays, a)
		}
		if c.code == "" {
			c.code = fmt.Sprintf("r = %s(%s);", c.name, argumentList(len(c.args)))
		}
		result := b.memory.allocate(c.result, items)
		fmt.Fprintf(&b.source, "%v r; %s %s = r; }\n", c.result, strings.ReplaceAll(c.code, "RESULT", result.element()), result.element())
		b.arrays = append(b.arrays, append(arrays, result))
	}
	return b
}

// verify reports the first wrong result of each check.
func (b *batch) verify(t *testing.T) {
	t.Helper()
	for n, c := range b.checks {
		for item := range b.items {
			var values [][]uint64
			for _, a := range b.arrays[n] {
				values = append(values, a.read(b.memory, item))
			}
			args, got := values[:len(c.args)], values[len(c.args)]
			want := c.want(args)
			if !slices.EqualFunc(want, got, func(e expected, bits uint64) bool { return e.allows(c.result, bits) }) {
				t.Errorf("%s%v of %#x = %#x, want %v", c.name, c.args, args, got, want)
				break
			}
		}
	}
}

var families = []struct {
	name   string
	checks func() []check
}{
	{"integer", integerChecks}, {"conversion", conversionChecks}, {"half", halfChecks}, {"vload", vectorAccessChecks},
	{"common", commonChecks}, {"math", mathChecks}, {"geometric", geometricChecks},
	{"comparison", comparisonChecks}, {"selection", selectionChecks}, {"atomic", atomicChecks},
}

const valueItems = 192

var valueLaunch = launch{global: [3]int{valueItems, 1, 1}, local: [3]int{valueItems / 2, 1, 1}}

func TestValues(t *testing.T) {
	for _, family := range families {
		t.Run(family.name, func(t *testing.T) {
			b := newBatch(family.checks(), valueItems)
			interpret(t, build(t, b.source.String()), valueLaunch, b.memory)
			b.verify(t)
		})
	}
}
