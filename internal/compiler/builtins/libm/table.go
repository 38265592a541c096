package libm

import "sync"

var functions = sync.OnceValue(func() map[string]Func {
	return map[string]Func{
		"ceil":      widened(unary(num.ceil)),
		"copysign":  direct(binary(func(x, y num) num { return x.withSign(y) })),
		"fabs":      direct(unary(num.abs)),
		"fdim":      widened(binary(fdim)),
		"floor":     widened(unary(num.floor)),
		"fma":       direct(ternary(fma)),
		"fmax":      widened(binary(fmax)),
		"fmin":      widened(binary(fmin)),
		"fract":     direct(unaryWithSecond(fract)),
		"frexp":     widened(unaryWithSecond(frexp)),
		"ilogb":     widened(unary(ilogb)),
		"ldexp":     widened(binary(ldexp)),
		"logb":      widened(unary(logb)),
		"mad":       widened(ternary(mad)),
		"maxmag":    widened(binary(maxmag)),
		"minmag":    widened(binary(minmag)),
		"modf":      widened(unaryWithSecond(modf)),
		"nan":       direct(unary(nan)),
		"nextafter": direct(binary(nextafter)),
		"rint":      widened(unary(num.rint)),
		"round":     widened(unary(round)),
		"sqrt":      widened(unary(num.sqrt)),
		"trunc":     widened(unary(num.trunc)),
	}
})
