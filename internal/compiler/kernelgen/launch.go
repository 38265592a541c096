package kernelgen

import (
	"encoding/binary"
	"fmt"
	"math"
)

const (
	maxItems = 600

	// tileLen is the words in each array in local memory: one for each work-item
	// of the largest group.
	tileLen = 256

	// The counters are one for each of the atomics, a histogram of this length, and
	// the next ticket.
	histogramLen = 7
)

var localSizes = [][]uint64{
	{1}, {7}, {8}, {9}, {15}, {16}, {17}, {31}, {32}, {33}, {64}, {64}, {100},
	{3, 5}, {16, 16}, {8, 4}, {1, 9}, {17, 2}, {32, 2}, {4, 4}, {2, 3, 4}, {8, 2, 2}, {5, 1, 3},
}

func (g *generator) chooseLaunch() {
	k, local := &g.kernel, pick(g, localSizes...)
	k.Dims, k.Local = len(local), [3]uint64{1, 1, 1}
	copy(k.Local[:], local)
	k.Global, g.items = k.Local, int(k.Local[0]*k.Local[1]*k.Local[2])
	uneven, offset := g.oneIn(6), g.oneIn(3)
	for d := range local {
		if groups := 1 + g.IntN(3); g.items*groups <= maxItems {
			k.Global[d] *= uint64(groups)
			g.items *= groups
		}
		if uneven {
			k.Global[d] -= g.Uint64N(k.Local[d])
		}
		if offset {
			k.Offset[d] = pick[uint64](g, 5, 1<<31, 1<<32) - g.Uint64N(min(k.Global[d], 5)+1)
		}
	}
	g.items, g.usesGroups = int(k.Global[0]*k.Global[1]*k.Global[2]), !g.oneIn(4)
	k.Options = "-cl-fp32-correctly-rounded-divide-sqrt"
	k.Subgroups = g.usesGroups && g.oneIn(4)
	if !k.Portable() {
		k.Options += " -cl-std=CL3.0"
	}
}

func (g *generator) addArg(declaration, name string, kind ArgKind, data []byte) {
	g.params = append(g.params, declaration+name)
	g.kernel.Args = append(g.kernel.Args, Arg{name, kind, data})
}

func (g *generator) chooseArgs() {
	g.inputLen, g.stride, g.narrow = 4*(max(g.items, 256)+g.IntN(9)), 2+g.IntN(4), pick(g, intKinds...)
	global := func(element string) string {
		return fmt.Sprintf("__global %s *%s", element, pick(g, "", "restrict "))
	}
	g.vector = pick(g, vectorKinds...)
	order := g.Perm(g.items)
	g.addArg(global("ulong"), "result", Buffer, g.noise(8*g.items))
	g.addArg(global("uint"), "straight", Buffer, g.noise(4*g.items))
	g.addArg(global("uint"), "strided", Buffer, g.noise(4*g.items*g.stride))
	g.addArg(global(g.narrow.name), "reversed", Buffer, g.noise(g.narrow.bits/8*g.items))
	g.addArg(global("uint"), "scattered", Buffer, g.noise(4*g.items))
	g.addArg(global(g.vector.name), "vectors", Buffer, g.noise(g.vector.bits/8*g.items))
	g.addArg(global("uint"), "counters", Buffer, g.noise(4*(len(atomics)+histogramLen+1)))
	g.addArg(global("const uint"), "in", Buffer, words(g.inputLen, func(int) uint32 { return g.Uint32() >> pick(g, 0, 0, 20, 29) }))
	g.addArg(global("const int"), "order", Buffer, words(g.items, func(i int) uint32 { return uint32(order[i]) }))
	g.addArg(global("const float"), "reals", Buffer, words(g.items, func(int) uint32 { return math.Float32bits(float32(g.NormFloat64() * 50)) }))
	g.addArg(global("const uint"), "nothing", Buffer, nil)
	g.addArg("uint ", "zero", Value, make([]byte, 4))
	g.addArg("uint ", "base", Value, words(1, func(int) uint32 { return uint32(g.kernel.Offset[0]) }))
	g.addArg("int ", "n", Value, words(1, func(int) uint32 { return uint32(g.items) }))
	g.addArg("Record ", "given", Value, g.noise(recordBytes))
	if g.usesGroups {
		g.addArg("__local uint *", "shared", Local, make([]byte, 4*tileLen))
	}
}

func words(n int, word func(i int) uint32) (data []byte) {
	for i := range n {
		data = binary.LittleEndian.AppendUint32(data, word(i))
	}
	return data
}

func (g *generator) noise(bytes int) []byte {
	return words((bytes+3)/4, func(int) uint32 { return g.Uint32() })[:bytes]
}
