package printf

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// appendCall formats one call. A conversion that has no argument left is printed as it stands.
func appendCall(out []byte, format []directive, args []value) []byte {
	for _, d := range format {
		n := d.arguments()
		if n == 0 || n > len(args) {
			out = append(out, d.text...)
			continue
		}
		d.readStars(args)
		for i := range min(max(d.lanes, 1), args[n-1].typ.Len()) {
			if i > 0 {
				out = append(out, ',')
			}
			out = d.appendElement(out, args[n-1], i)
		}
		args = args[n:]
	}
	return out
}

// readStars fills in a width and a precision that the arguments give.
func (d *directive) readStars(args []value) {
	if d.width == fromArgument {
		width := ir.I32.Signed(args[0].element(0))
		if width < 0 {
			d.flags, width = d.flags+"-", -width
		}
		d.width, args = int(min(width, maxField)), args[1:]
	}
	if d.precision == fromArgument {
		d.precision = int(min(max(ir.I32.Signed(args[0].element(0)), absent), maxField))
	}
}

func (d directive) appendElement(out []byte, v value, i int) []byte {
	bits := v.element(i)
	switch d.verb {
	case 'c':
		return d.appendField(out, "", string([]byte{byte(bits)}), false)
	case 's':
		return d.appendField(out, "", d.stringOf(v), false)
	case 'p':
		return d.appendField(out, "0x", strconv.FormatUint(bits, 16), false)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		prefix, digits := d.integer(d.integerType(v.typ), bits)
		return d.appendField(out, d.inCase(prefix), d.inCase(digits), d.precision == absent)
	}
	x := v.typ.FloatValue(bits)
	prefix, digits := d.float(math.Abs(x))
	return d.appendField(out, d.sign(math.Signbit(x))+d.inCase(prefix), d.inCase(digits), !math.IsNaN(x) && !math.IsInf(x, 0))
}

// appendField pads to the width. Zeros, where they are allowed, follow the prefix.
func (d directive) appendField(out []byte, prefix, body string, zerosAllowed bool) []byte {
	spare := max(d.width-len(prefix)-len(body), 0)
	var before, zeros, after int
	switch {
	case d.has('-'):
		after = spare
	case d.has('0') && zerosAllowed:
		zeros = spare
	default:
		before = spare
	}
	out = append(append(out, bytes.Repeat([]byte{' '}, before)...), prefix...)
	out = append(append(out, bytes.Repeat([]byte{'0'}, zeros)...), body...)
	return append(out, bytes.Repeat([]byte{' '}, after)...)
}

func (d directive) inCase(s string) string {
	if d.verb < 'a' {
		return strings.ToUpper(s)
	}
	return s
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

func (d directive) stringOf(v value) string {
	switch {
	case !v.isString:
		return "(null)"
	case d.precision != absent:
		return string(v.text[:min(d.precision, len(v.text))])
	}
	return string(v.text)
}

// integerType returns the type as which d reads an element: never wider than it was passed.
func (d directive) integerType(passed ir.Type) ir.Type {
	bits := d.bits
	if bits == 0 {
		bits = 32
		if d.lanes != 0 {
			bits = 64
		}
	}
	return ir.Int(min(bits, int(passed.Bits)))
}

func (d directive) integer(t ir.Type, bits uint64) (prefix, digits string) {
	magnitude, base := bits&t.Mask(), 10
	switch d.verb {
	case 'd', 'i':
		negative := t.Signed(bits) < 0
		if prefix = d.sign(negative); negative {
			magnitude = -bits & t.Mask()
		}
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; d.has('#') && magnitude != 0 {
			prefix = "0x"
		}
	}
	if magnitude != 0 || d.precision != 0 {
		digits = strconv.FormatUint(magnitude, base)
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if base == 8 && d.has('#') && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return prefix, digits
}

// float formats a number that is not negative, in lower case.
func (d directive) float(x float64) (prefix, digits string) {
	precision := d.precision
	if precision == absent {
		precision = 6
	}
	var exponent string
	switch verb := d.verb | 0x20; {
	case math.IsNaN(x):
		return "", "nan"
	case math.IsInf(x, 0):
		return "", "inf"
	case verb == 'a':
		prefix = "0x"
		digits, exponent = hexadecimal(x, d.precision)
	case verb == 'g':
		digits, exponent = general(x, max(precision, 1), d.has('#'))
	default:
		digits, exponent = decimal(x, verb, precision)
	}
	if d.has('#') && !strings.Contains(digits, ".") {
		digits += "."
	}
	return prefix, digits + exponent
}

// decimal formats x as %f or %e do, and returns any exponent apart.
func decimal(x float64, verb byte, precision int) (digits, exponent string) {
	s := strconv.FormatFloat(x, verb, precision, 64)
	if i := strings.IndexByte(s, 'e'); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// general formats x as %g does, choosing by the exponent that it has once rounded.
func general(x float64, significant int, keepZeros bool) (digits, exponent string) {
	digits, exponent = decimal(x, 'e', significant-1)
	if power, err := strconv.Atoi(exponent[1:]); err == nil && power >= -4 && power < significant {
		digits, exponent = decimal(x, 'f', significant-1-power)
	}
	if !keepZeros {
		digits = trimFraction(digits)
	}
	return digits, exponent
}

func trimFraction(digits string) string {
	if !strings.Contains(digits, ".") {
		return digits
	}
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

// hexadecimal formats x as %a does in the GNU C library, where C leaves a
// choice: a subnormal number starts with 0, and rounding may make a 1 a 2.
func hexadecimal(x float64, precision int) (digits, exponent string) {
	const allDigits = 13
	power, kept := 0, allDigits
	if x != 0 {
		power = max(math.Ilogb(x), -1022)
	}
	if precision != absent {
		kept = min(precision, allDigits)
	}
	digits = strconv.FormatUint(uint64(math.RoundToEven(math.Ldexp(x, 4*kept-power))), 16)
	digits = strings.Repeat("0", kept+1-len(digits)) + digits
	digits = digits[:1] + "." + digits[1:] + strings.Repeat("0", max(precision-kept, 0))
	if precision <= 0 {
		digits = trimFraction(digits)
	}
	if power >= 0 {
		return digits, "p+" + strconv.Itoa(power)
	}
	return digits, "p" + strconv.Itoa(power)
}
