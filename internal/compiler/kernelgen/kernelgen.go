// Package kernelgen makes random OpenCL C kernels for differential tests. Each
// ends, has no race and no undefined behaviour, and uses only arithmetic that is
// exactly rounded, so every correct driver leaves the same bytes in its buffers.
// They are aimed at what a vectorizer can get wrong.
package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Name is the name of every generated kernel.
const Name = "test"

// Kernel is a program and one launch of it.
type Kernel struct {
	Options               string // for the build
	Dims                  int
	Global, Local, Offset [3]uint64 // unused dimensions have size 1
	Args                  []Arg
	Subgroups             bool // its results depend on the size of a sub-group

	root *stmt
}

// ArgKind is how an argument is passed.
type ArgKind uint8

// The kinds of argument.
const (
	Value  ArgKind = iota
	Buffer         // null if it has no data
	Local          // only the length of its data counts
)

// Arg is an argument, with its contents before the launch.
type Arg struct {
	Name string
	Kind ArgKind
	Data []byte
}

// Generate returns the same kernel whenever it is given the same seed.
func Generate(seed uint64) *Kernel {
	g := newGenerator(seed)
	g.chooseLaunch()
	g.chooseArgs()
	g.kernel.root = g.program()
	return &g.kernel
}

// Portable reports whether every driver of OpenCL 1.2 with doubles can run k, and
// must give the same results.
func (k *Kernel) Portable() bool { return !k.Uneven() && !k.Subgroups }

// Uneven reports whether the last group of some dimension is smaller.
func (k *Kernel) Uneven() bool {
	return k.Global[0]%k.Local[0]+k.Global[1]%k.Local[1]+k.Global[2]%k.Local[2] != 0
}

// Source returns the program, with a comment that gives the launch.
func (k *Kernel) Source() string {
	var text strings.Builder
	fmt.Fprintf(&text, "// global %v, local %v, offset %v\n", k.Global[:k.Dims], k.Local[:k.Dims], k.Offset[:k.Dims])
	for _, s := range k.root.body {
		s.write(&text, "")
	}
	return text.String()
}

// stmt is a piece of source: a head, the statements within it, and a tail.
// Deleting any one leaves a program that is either still sound or does not compile.
type stmt struct {
	head, tail string
	body       []*stmt
	fixed      bool // may be deleted only with its parent
	optional   bool // its body is sound without it
}

func line(format string, args ...any) *stmt { return &stmt{head: fmt.Sprintf(format, args...)} }

func (s *stmt) write(text *strings.Builder, indent string) {
	lines := func(part string) {
		for l := range strings.Lines(part) {
			text.WriteString(indent + strings.TrimSuffix(l, "\n") + "\n")
		}
	}
	lines(s.head)
	inner := indent
	if s.head != "" {
		inner += "  "
	}
	for _, child := range s.body {
		child.write(text, inner)
	}
	lines(s.tail)
}

// Reduce deletes statements from k for as long as it stays interesting, which a
// program that does not compile must never be.
func (k *Kernel) Reduce(interesting func() bool) {
	for size := 0; size != len(k.Source()); {
		size = len(k.Source())
		k.root.reduce(interesting)
	}
}

// reduce works from the end, so that uses go before their declarations.
func (s *stmt) reduce(interesting func() bool) {
	replace := func(i int, with []*stmt) bool {
		old := s.body
		if s.body = slices.Concat(old[:i], with, old[i+1:]); interesting() {
			return true
		}
		s.body = old
		return false
	}
	for i := len(s.body) - 1; i >= 0; i-- {
		child := s.body[i]
		if child.fixed || !replace(i, nil) {
			if child.reduce(interesting); child.optional {
				replace(i, child.body)
			}
		}
	}
}

type generator struct {
	*rand.Rand
	kernel Kernel

	items      int  // in the range
	inputLen   int  // words in the buffer called in
	stride     int  // words that each work-item owns in the buffer called strided
	narrow     kind // of the buffer called reversed
	vector     kind // of the buffer called vectors, which is only written
	usesGroups bool // otherwise the kernel cannot tell how the range is tiled
	params     []string
	helpers    []helper
	axes       [3]int          // the dimensions, from the one along which linear ids are consecutive
	kinds      []statementKind // each as often as it is likely in this kernel
	labels     int
	budget     int // statements left for the current function
}

func newGenerator(seed uint64) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0x7669_7472_6f)), axes: [3]int{0, 1, 2}}
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }
