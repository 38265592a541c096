package builtins

import (
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// Number is how the bits of a value are read. IR types do not say.
type Number byte

// The kinds of number.
const (
	Signed   Number = 's'
	Unsigned Number = 'u'
	Float    Number = 'f'

	pixels Number = 'p' // of an image, whose format says
)

// param is what a mangled name says of a parameter, or for a pointer of what it
// points to. It is zero for void and for named types but images.
type param struct {
	number Number
	typ    ir.Type
}

// demangler reads the part of the Itanium C++ mangling that OpenCL's built-ins
// use. General demanglers misread these names: clang counts an address space
// and the qualifiers beside it as one substitution, and they count two.
type demangler struct {
	rest string
	seen []param // the candidates for substitution
}

// maxSymbol is well above the length of any built-in's symbol, and bounds recursion.
const maxSymbol = 256

func demangle(symbol string) (name string, params []param, ok bool) {
	d := demangler{rest: symbol}
	if len(symbol) > maxSymbol || !d.eat("_Z") {
		return "", nil, false
	}
	name, ok = d.name()
	for ok && d.rest != "" {
		var p param
		p, ok = d.param()
		params = append(params, p)
	}
	return name, params, ok && len(params) > 0
}

func (d *demangler) eat(prefix string) (found bool) {
	d.rest, found = strings.CutPrefix(d.rest, prefix)
	return found
}

func (d *demangler) count() (n int, ok bool) {
	digits := d.rest[:len(d.rest)-len(strings.TrimLeft(d.rest, "0123456789"))]
	d.rest = d.rest[len(digits):]
	n, err := strconv.Atoi(digits)
	return n, err == nil
}

func (d *demangler) name() (name string, ok bool) {
	n, ok := d.count()
	if !ok || n > len(d.rest) {
		return "", false
	}
	name, d.rest = d.rest[:n], d.rest[n:]
	return name, true
}

// scalarTypes holds OpenCL C's scalar types, by name and by mangled code.
var scalarTypes = [...]struct {
	name, code string
	param
}{
	{"char", "c", param{Signed, ir.I8}}, {"char", "a", param{Signed, ir.I8}}, {"uchar", "h", param{Unsigned, ir.I8}},
	{"short", "s", param{Signed, ir.I16}}, {"ushort", "t", param{Unsigned, ir.I16}},
	{"int", "i", param{Signed, ir.I32}}, {"uint", "j", param{Unsigned, ir.I32}},
	{"long", "l", param{Signed, ir.I64}}, {"ulong", "m", param{Unsigned, ir.I64}},
	{"half", "Dh", param{Float, ir.F16}}, {"float", "f", param{Float, ir.F32}}, {"double", "d", param{Float, ir.F64}},
	{"void", "v", param{}},
}

func (d *demangler) param() (p param, ok bool) {
	for _, scalar := range scalarTypes {
		if d.eat(scalar.code) {
			return scalar.param, true
		}
	}
	switch {
	case d.eat("S"):
		return d.substitution()
	case d.eat("Dv"):
		p, ok = d.vector()
	case d.eat("P"), d.eat("U7_Atomic"), d.qualifiers():
		p, ok = d.param()
	default:
		var name string
		if name, ok = d.name(); strings.HasPrefix(name, "ocl_image") {
			p.number = pixels
		}
	}
	d.seen = append(d.seen, p)
	return p, ok
}

func (d *demangler) qualifiers() (found bool) {
	for _, q := range [...]string{"U3AS0", "U3AS1", "U3AS2", "U3AS3", "U3AS4", "r", "V", "K"} {
		found = d.eat(q) || found
	}
	return found
}

func (d *demangler) vector() (p param, ok bool) {
	n, ok := d.count()
	if !ok || n < 2 || n > 16 || !d.eat("_") {
		return param{}, false
	}
	p, ok = d.param()
	p.typ = p.typ.Vector(n)
	return p, ok
}

// substitution reads a reference to an earlier type: "_" is the first, and a
// number in base 36 counts from the second.
func (d *demangler) substitution() (p param, ok bool) {
	var digits string
	digits, d.rest, ok = strings.Cut(d.rest, "_")
	var index uint64
	if digits != "" {
		n, err := strconv.ParseUint(digits, 36, 16)
		index, ok = n+1, ok && err == nil
	}
	if !ok || index >= uint64(len(d.seen)) {
		return param{}, false
	}
	return d.seen[index], true
}
