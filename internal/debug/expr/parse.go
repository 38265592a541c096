package expr

import (
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
)

// maxTokens bounds the depth of the recursion that reads and compiles an expression.
const maxTokens = 2000

// Expr is an expression whose syntax is right. It never changes, and may be
// used in any number of scopes.
type Expr struct {
	tokens  []string // read again in each scope, because C's grammar depends on which names are types
	assigns bool
}

// Parse checks the syntax of text.
func Parse(text string) (e *Expr, err error) {
	defer catch(&err)
	tokens := scan(text)
	if len(tokens) > maxTokens {
		fail("the expression is too long")
	}
	root := parse(tokens, func(string) bool { return false })
	return &Expr{tokens, root.kind == nodeAssign || root.kind == nodePostfix}, nil
}

// Assigns reports whether e as a whole is an assignment.
func (e *Expr) Assigns() bool { return e.assigns }

// nodeKind is the form of a node.
type nodeKind uint8

const (
	nodeLiteral     nodeKind = iota
	nodeName                 // text
	nodeUnary                // text args[0]
	nodeBinary               // args[0] text args[1]
	nodeAssign               // args[0] text= args[1]
	nodePostfix              // args[0]++ or args[0]--, with "+" or "-" in text
	nodeConditional          // args[0] ? args[1] : args[2]
	nodeMember               // args[0].text
	nodeIndex                // args[0][args[1]]
	nodeCall                 // text(args)
	nodeCast                 // (typ)args[0], or the vector literal (typ)(args)
	nodeSizeof               // sizeof args[0], or with no argument sizeof(typ)
)

type node struct {
	kind    nodeKind
	text    string
	args    []*node
	literal literal
	typ     typeName
}

// typeName is a type as written.
type typeName struct {
	words    []string // such as "unsigned", "int" or "struct", "point"
	space    ir.Space // of what the first pointer points to
	hasSpace bool
	pointers int
}

type parser struct {
	tokens    []string
	isTypedef func(name string) bool
}

func parse(tokens []string, isTypedef func(name string) bool) *node {
	p := parser{tokens, isTypedef}
	n := p.assignment()
	if len(p.tokens) > 0 {
		p.unexpected("an operator")
	}
	return n
}

func (p *parser) peek(ahead int) string {
	if ahead < len(p.tokens) {
		return p.tokens[ahead]
	}
	return ""
}

func (p *parser) next() string {
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(token string) bool {
	if p.peek(0) != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected(`"` + token + `"`)
	}
}

func (p *parser) unexpected(wanted string) {
	if len(p.tokens) == 0 {
		fail("the expression ends where %s should be", wanted)
	}
	fail("found %q where %s should be", p.peek(0), wanted)
}

func (p *parser) assignment() *node {
	n := p.conditional()
	op, assigns := strings.CutSuffix(p.peek(0), "=")
	if !assigns {
		return n
	}
	p.next()
	return &node{kind: nodeAssign, text: op, args: []*node{n, p.assignment()}}
}

func (p *parser) conditional() *node {
	n := p.binary(1)
	if !p.accept("?") {
		return n
	}
	ifTrue := p.assignment()
	p.expect(":")
	return &node{kind: nodeConditional, args: []*node{n, ifTrue, p.conditional()}}
}

// precedence is 0 for what is no binary operator.
func precedence(token string) int {
	levels := [...][]string{
		{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="}, {"<<", ">>"}, {"@"}, {"+", "-"}, {"*", "/", "%"},
	}
	return 1 + slices.IndexFunc(levels[:], func(ops []string) bool { return slices.Contains(ops, token) })
}

func (p *parser) binary(least int) *node {
	n := p.unary()
	for level := precedence(p.peek(0)); level >= least; level = precedence(p.peek(0)) {
		op := p.next()
		n = &node{kind: nodeBinary, text: op, args: []*node{n, p.binary(level + 1)}}
	}
	return n
}

func (p *parser) unary() *node {
	switch token := p.peek(0); {
	case token == "++" || token == "--":
		p.next()
		return &node{kind: nodeAssign, text: token[1:], args: []*node{p.unary(), one()}}
	case len(token) == 1 && strings.ContainsAny(token, "+-!~*&"):
		p.next()
		return &node{kind: nodeUnary, text: token, args: []*node{p.unary()}}
	case p.accept("sizeof"):
		if p.atTypeName() {
			return &node{kind: nodeSizeof, typ: p.typeName()}
		}
		return &node{kind: nodeSizeof, args: []*node{p.unary()}}
	case p.atTypeName():
		return p.cast()
	}
	return p.postfix(p.primary())
}

func one() *node { return &node{literal: literal{intType, 1}} }

func (p *parser) cast() *node {
	n := &node{kind: nodeCast, typ: p.typeName()}
	if p.peek(0) == "(" && p.listsSeveral() {
		n.args = p.arguments()
		return p.postfix(n)
	}
	n.args = []*node{p.unary()}
	return n
}

// listsSeveral reports whether the parentheses that open here hold a comma of their own.
func (p *parser) listsSeveral() bool {
	depth := 0
	for _, token := range p.tokens {
		switch {
		case token == "(":
			depth++
		case token == "," && depth == 1:
			return true
		case token == ")":
			if depth--; depth == 0 {
				return false
			}
		}
	}
	return false
}

// atTypeName reports whether a type in parentheses starts here. An unknown name
// is taken for one where no expression could stand.
func (p *parser) atTypeName() bool {
	name, after := p.peek(1), p.peek(3)
	switch {
	case p.peek(0) != "(" || !isName(name):
		return false
	case isTypeWord(name) || p.isTypedef(name):
		return true
	case p.peek(2) == ")":
		return isName(after) || isNumber(after) || after == "(" || after == "!" || after == "~" || strings.HasPrefix(after, "'")
	}
	end := 2
	for p.peek(end) == "*" || isQualifier(p.peek(end)) {
		end++
	}
	return p.peek(end) == ")"
}

func (p *parser) typeName() (t typeName) {
	p.expect("(")
	for !p.accept(")") {
		token := p.peek(0)
		space, isSpace := spaceNamed(token)
		switch {
		case token == "*":
			t.pointers++
		case isSpace && t.pointers == 0:
			t.space, t.hasSpace = space, true
		case isSpace || isQualifier(token):
		case isName(token) && t.pointers == 0:
			t.words = append(t.words, token)
		default:
			p.unexpected(`")"`)
		}
		p.next()
	}
	return t
}

func (p *parser) postfix(n *node) *node {
	for {
		switch token := p.peek(0); token {
		case "[":
			p.next()
			n = &node{kind: nodeIndex, args: []*node{n, p.assignment()}}
			p.expect("]")
		case ".", "->":
			if p.next(); !isName(p.peek(0)) {
				p.unexpected("a member's name")
			}
			n = &node{kind: nodeMember, text: p.next(), args: []*node{n}}
		case "++", "--":
			p.next()
			n = &node{kind: nodePostfix, text: token[1:], args: []*node{n, one()}}
		default:
			return n
		}
	}
}

func (p *parser) primary() *node {
	switch token := p.peek(0); {
	case isNumber(token):
		return &node{literal: readNumber(p.next())}
	case strings.HasPrefix(token, "'"):
		return &node{literal: readCharacter(p.next())}
	case isName(token) && p.peek(1) == "(":
		p.next()
		return &node{kind: nodeCall, text: token, args: p.arguments()}
	case isName(token):
		return &node{kind: nodeName, text: p.next()}
	case !p.accept("("):
		p.unexpected("a value")
	}
	n := p.assignment()
	p.expect(")")
	return n
}

func (p *parser) arguments() (args []*node) {
	p.expect("(")
	if p.accept(")") {
		return nil
	}
	for args = append(args, p.assignment()); p.accept(","); {
		args = append(args, p.assignment())
	}
	p.expect(")")
	return args
}
