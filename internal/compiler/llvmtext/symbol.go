package llvmtext

import (
	"fmt"
	"strings"
)

// symbol spells the name of a function or variable as LLVM does, with quotes only if needed.
func symbol(name string) string {
	isPlain := func(c rune) bool {
		return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '.' || c == '-'
	}
	if name != "" && !isDigit(name[0]) && strings.TrimLeftFunc(name, isPlain) == "" {
		return "@" + name
	}
	return "@" + quote(name)
}

func quote(text string) string {
	out := append(make([]byte, 0, len(text)+2), '"')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = fmt.Appendf(out, `\%02X`, c)
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}
