package libm

import (
	"math"

	"vitro/internal/compiler/ir"
)

// format describes a binary floating-point type.
type format struct {
	float    ir.Type
	fraction int // stored bits of the significand
	bias     int // of the exponent, and the largest exponent too
}

func formatOf(bits uint8) format {
	switch bits {
	case 16:
		return format{ir.F16, 10, 15}
	case 32:
		return format{ir.F32, 23, 127}
	}
	return format{ir.F64, 52, 1023}
}

func (f format) width() int       { return int(f.float.Bits) }
func (f format) integer() ir.Type { return ir.Int(f.width()) }
func (f format) isDouble() bool   { return f.float == ir.F64 }
func (f format) minNormal() lit   { return twoTo(1 - f.bias) }
func (f format) signBit() imm     { return -1 << (f.width() - 1) }
func (f format) bitsOf(x lit) imm { return imm(f.float.FloatBits(float64(x))) }

// below returns the largest number under a positive x.
func (f format) below(x lit) lit { return lit(f.float.FloatValue(uint64(f.bitsOf(x) - 1))) }

// either returns the constant that suits the format.
func (f format) either(single, double lit) lit {
	if f.isDouble() {
		return double
	}
	return single
}

func twoTo(n int) lit { return lit(math.Ldexp(1, n)) }
func infinity() lit   { return lit(math.Inf(1)) }
func notANumber() lit { return lit(math.NaN()) }
