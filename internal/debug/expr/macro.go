package expr

import (
	"slices"
	"strings"
)

// macro is one of a program's.
type macro struct {
	definition string
	takesArgs  bool
	params     []string // the last is "__VA_ARGS__" if it takes any number
	body       []string
	varies     bool // the program has another definition of it, so its meaning depends on the line
}

const restOfArgs = "__VA_ARGS__"

// maxExpansion bounds the tokens that one expression's macros give on the way, which may grow exponentially.
const maxExpansion = 20 * maxTokens

// readMacros takes definitions as the preprocessor writes them, with no space in a list of parameters.
func readMacros(definitions []string) map[string]macro {
	macros := map[string]macro{}
	for _, definition := range definitions {
		head, body, _ := strings.Cut(definition, " ")
		name, params, takesArgs := strings.Cut(strings.Replace(head, "...", restOfArgs, 1), "(")
		old, known := macros[name]
		macros[name] = macro{
			definition: definition, takesArgs: takesArgs, body: scan(body), varies: known && (old.varies || old.definition != definition),
			params: strings.FieldsFunc(params, func(r rune) bool { return r == ',' || r == ')' }),
		}
	}
	return macros
}

// expand replaces the macros in tokens, but for those whose own expansion this is. A variable
// in scope hides a macro, which the program must then have defined further on.
func (c *emitter) expand(tokens, within []string) (out []string) {
	if c.scope.Types == nil {
		return tokens
	}
	for len(tokens) > 0 {
		name, rest := tokens[0], tokens[1:]
		m, ok := c.scope.Types.macros[name]
		if !ok || slices.Contains(within, name) || m.takesArgs && !opens(rest) || !m.takesArgs && c.object(name).Address != nil {
			out, tokens = append(out, name), rest
			continue
		}
		var body []string
		body, tokens = c.substitute(name, m, rest, within)
		body = c.expand(body, append(slices.Clip(within), name))
		if last := len(body) - 1; last >= 0 && body[last] != name && opens(tokens) { // it may end in a macro whose arguments follow
			body, tokens = body[:last], slices.Concat(body[last:], tokens)
		}
		if out = append(out, body...); len(out) > maxTokens {
			fail("the expression is too long")
		}
	}
	return out
}

func opens(tokens []string) bool { return len(tokens) > 0 && tokens[0] == "(" }

// substitute puts the arguments with which tokens start into a macro's body, and returns what follows them.
func (c *emitter) substitute(name string, m macro, tokens, within []string) (body, rest []string) {
	if m.varies {
		fail("the program defines the macro %s in more than one way", name)
	}
	var args [][]string
	if rest = tokens; m.takesArgs {
		args, rest = m.cutArguments(name, tokens)
	}
	for i, token := range m.body {
		pasted := i > 0 && m.body[i-1] == "##"
		part := []string{token}
		switch param := slices.Index(m.params, token); {
		case token == "##":
			continue
		case param < 0:
		case pasted || i+1 < len(m.body) && m.body[i+1] == "##":
			part = args[param]
		default:
			part = c.expand(args[param], within)
		}
		if last := len(body) - 1; pasted && last >= 0 && len(part) > 0 {
			body[last], part = body[last]+part[0], part[1:]
		}
		body = append(body, part...)
		if c.expanded += 1 + len(part); c.expanded > maxExpansion {
			fail("the expression is too long")
		}
	}
	return body, rest
}

// cutArguments reads the list in parentheses with which tokens start.
func (m macro) cutArguments(name string, tokens []string) (args [][]string, rest []string) {
	depth, start := 0, 1
	for i, token := range tokens {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		}
		inRest := len(args) < len(m.params) && m.params[len(args)] == restOfArgs
		if depth == 0 && i > 1 || depth == 1 && token == "," && !inRest {
			args, start = append(args, tokens[start:i]), i+1
		}
		if depth == 0 && len(args) == len(m.params) {
			return args, tokens[i+1:]
		} else if depth == 0 {
			break
		}
	}
	fail("write the macro as %s(%s)", name, strings.Join(m.params, ", "))
	return nil, nil
}
