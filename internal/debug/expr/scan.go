package expr

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"vitro/internal/compiler/ir"
)

// operators lists the longer before the shorter.
var operators = [...]string{
	"<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
	"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func startsName(c byte) bool {
	return c == '_' || c == '$' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= utf8.RuneSelf
}

func isName(token string) bool { return token != "" && startsName(token[0]) }

func isNumber(token string) bool {
	return token != "" && (isDigit(token[0]) || len(token) > 1 && token[0] == '.' && isDigit(token[1]))
}

// scan cuts text into tokens.
func scan(text string) (tokens []string) {
	for {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return tokens
		}
		n := tokenLength(text)
		tokens, text = append(tokens, text[:n]), text[n:]
	}
}

func tokenLength(text string) int {
	n := 1
	switch {
	case isName(text):
		for n < len(text) && (startsName(text[n]) || isDigit(text[n])) {
			n++
		}
	case isNumber(text):
		exponent := byte('e')
		if isHex(text) {
			exponent = 'p'
		}
		for ; n < len(text); n++ {
			signOfExponent := (text[n] == '+' || text[n] == '-') && text[n-1]|0x20 == exponent
			if !signOfExponent && !startsName(text[n]) && !isDigit(text[n]) && text[n] != '.' {
				break
			}
		}
	case text[0] == '\'':
		for ; n < len(text) && text[n] != '\''; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		n = min(n+1, len(text))
	default:
		for _, op := range operators {
			if strings.HasPrefix(text, op) {
				return len(op)
			}
		}
	}
	return n
}

func isHex(token string) bool { return len(token) > 1 && token[0] == '0' && token[1]|0x20 == 'x' }

// literal is a constant of a scalar type.
type literal struct {
	typ  *ir.SourceType
	bits uint64
}

func floatLiteral(t *ir.SourceType, x float64) literal {
	return literal{t, machineType(t).FloatBits(x)}
}

func readNumber(token string) literal {
	text, marks := strings.ToLower(token), ".e"
	if isHex(text) {
		marks = ".p"
	}
	read := readInteger
	if strings.ContainsAny(text, marks) {
		read = readFloat
	}
	l, ok := read(text)
	if !ok || strings.Contains(text, "_") {
		fail("%s is not a number", token)
	}
	return l
}

func readFloat(text string) (literal, bool) {
	t, precision := doubleType, 64
	if digits, ok := strings.CutSuffix(text, "f"); ok {
		t, precision, text = floatType, 32, digits
	} else if digits, ok := strings.CutSuffix(text, "h"); ok {
		t, text = halfType, digits
	}
	x, err := strconv.ParseFloat(text, precision)
	return floatLiteral(t, x), err == nil
}

// readInteger gives a constant the first type that holds it, by C's rules.
func readInteger(text string) (literal, bool) {
	digits := strings.TrimRight(text, "ul")
	unsigned, long := strings.Contains(text[len(digits):], "u"), strings.Contains(text[len(digits):], "l")
	n, err := strconv.ParseUint(digits, 0, 64)
	t := ulongType
	switch {
	case !long && !unsigned && n <= math.MaxInt32:
		t = intType
	case !long && (unsigned || digits[0] == '0') && n <= math.MaxUint32:
		t = uintType
	case !unsigned && n <= math.MaxInt64:
		t = longType
	}
	return literal{t, n}, err == nil
}

func readCharacter(token string) literal {
	if token == `'\0'` {
		return literal{intType, 0}
	}
	c, _, rest, err := strconv.UnquoteChar(token[1:], '\'')
	if err != nil || rest != "'" || c > math.MaxUint8 {
		fail("%s is not a character", token)
	}
	return literal{intType, uint64(int8(c))}
}

// namedConstant knows OpenCL C's predefined macros that are of use in a test.
func namedConstant(name string) (l literal, ok bool) {
	l, ok = map[string]literal{
		"true": {boolType, 1}, "false": {boolType, 0}, "NULL": {pointerTo(nil, ir.SpaceGeneric), 0},
		"CHAR_MAX": {intType, math.MaxInt8}, "CHAR_MIN": {intType, ^uint64(math.MaxInt8)}, "UCHAR_MAX": {intType, math.MaxUint8},
		"SHRT_MAX": {intType, math.MaxInt16}, "SHRT_MIN": {intType, ^uint64(math.MaxInt16)}, "USHRT_MAX": {intType, math.MaxUint16},
		"INT_MAX": {intType, math.MaxInt32}, "INT_MIN": {intType, 1 << 31}, "UINT_MAX": {uintType, math.MaxUint32},
		"LONG_MAX": {longType, math.MaxInt64}, "LONG_MIN": {longType, 1 << 63}, "ULONG_MAX": {ulongType, math.MaxUint64},
		"INFINITY": floatLiteral(floatType, math.Inf(1)), "NAN": floatLiteral(floatType, math.NaN()),
		"FLT_MAX": floatLiteral(floatType, math.MaxFloat32), "MAXFLOAT": floatLiteral(floatType, math.MaxFloat32),
		"FLT_MIN": floatLiteral(floatType, 0x1p-126), "FLT_EPSILON": floatLiteral(floatType, 0x1p-23),
		"DBL_MAX": floatLiteral(doubleType, math.MaxFloat64),
		"DBL_MIN": floatLiteral(doubleType, 0x1p-1022), "DBL_EPSILON": floatLiteral(doubleType, 0x1p-52),
		"M_PI": floatLiteral(doubleType, math.Pi), "M_PI_F": floatLiteral(floatType, math.Pi),
		"M_E": floatLiteral(doubleType, math.E), "M_E_F": floatLiteral(floatType, math.E),
	}[name]
	return l, ok
}
