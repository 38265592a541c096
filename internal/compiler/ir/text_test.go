package ir

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
)

func sample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/version1.ir")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parseValid(t testing.TB, text string) *Module {
	t.Helper()
	m, err := Parse(text)
	if err == nil {
		err = Verify(m)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return m
}

func TestSampleRoundTrips(t *testing.T) {
	text := sample(t)
	m := parseValid(t, text)
	for _, m := range []*Module{m, m.Clone()} {
		if got := m.String(); got != text {
			t.Errorf("printed as\n%s", got)
		}
	}
	k := m.Func("k")
	node := k.Entry().First().Next().Var.Type
	if node.Fields[0].Type.Elem != node {
		t.Error("the cycle of source types is broken")
	}
	if pos := k.Entry().First().Next().Next().Pos; pos.File() != "h.h" || pos.InlinedAt.InlinedAt.Scope != k.Scope {
		t.Errorf("the inlining chain is wrong: %+v", pos)
	}
	if got := k.Blocks[1].First().Next().Name; got != "id.1" {
		t.Errorf("a quoted name is %q", got)
	}
}

func TestDocumentedExample(t *testing.T) {
	page, err := os.ReadFile("../../../docs/ir.md")
	if err != nil {
		t.Fatal(err)
	}
	got := parseValid(t, strings.Split(string(page), "```")[1]).String()
	for _, want := range []string{"%p: ptr.constant = index @weights, %bit * 4", "%more: i1 = icmp slt %i.1, %n", "branch %more, b1, b2"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestLiteralsKeepTheirBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, typ := range []Type{Bool, I8, I64, F16, F32, F64, Ptr(SpaceLocal)} {
		for range 5000 {
			bits := random.Uint64() >> random.IntN(64) & typ.Mask()
			p := &printer{}
			p.literal(typ, bits)
			if got, ok := ParseLiteral(typ, string(p.buf)); !ok || got != bits {
				t.Fatalf("%v %#x was printed as %s and read as %#x", typ, bits, p.buf, got)
			}
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	body := func(lines string) string { return "func @f(%x: i32) {\n" + lines + "\n}" }
	for text, want := range map[string]string{
		"vitro-ir 2":                         "1:10: the text has version 2",
		"func @f(%x: i33)":                   `1:13: want a type, found "i33"`,
		"func @f()\nfunc @f()":               "2:6: @f is defined twice",
		"func @f() {\n  return":              "2:9: want an argument, found the end of the text",
		"global @g local colour=3":           `1:17: unknown attribute "colour"`,
		"global @g local align=-1":           "1:23: want a number in range",
		`global @g local text="a`:            "1:22: malformed string",
		"scope !a parent=!a":                 "1:7: the chain from !a is a cycle",
		"scope !s\ncall !c !s:1:1 from !c":   "2:6: the chain from !c is a cycle",
		body("%y = add %z, 1"):               "2:10: %z is not defined",
		body("%x = add %x, 1"):               "2:1: %x is defined twice",
		body("%y = load %x"):                 "2:1: cannot infer the type",
		body("store %x, 1"):                  "2:11: cannot infer the type of this literal",
		body("%y = add %x, 4294967296"):      "2:14: want a literal of type i32",
		body("%y: i32x2 = add <1,2,3>, 1"):   "2:17: i32x2 has 2 elements, not 3",
		body("jump nowhere"):                 "2:6: label nowhere is not defined",
		body("call @g()"):                    "2:6: function @g is not defined",
		body("a:\nbranch true, a, a"):        "3:17: a branch needs two different targets",
		body("jump a\na:\n%p = phi [a: %x]"): "4:1: the phi must name each predecessor",
		body("return\nreturn"):               "3:1: want a label",
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// TestDamagedText swaps, drops and inserts tokens. Whatever survives the parser
// and the verifier must print, clone and parse again.
func TestDamagedText(t *testing.T) {
	tokens := regexp.MustCompile(`"[^"]*"|[%@!]?[\w.-]+| +|(?s).`).FindAllString(sample(t), -1)
	random, valid := rand.New(rand.NewPCG(2, 2)), 0
	for range 4000 {
		damaged := append([]string(nil), tokens...)
		for range 1 + random.IntN(2) {
			choices := []string{"", tokens[random.IntN(len(tokens))], tokens[random.IntN(len(tokens))], string(rune(random.IntN(256)))}
			damaged[random.IntN(len(damaged))] = choices[random.IntN(len(choices))]
		}
		m, err := Parse(strings.Join(damaged, ""))
		if syntax := (*SyntaxError)(nil); err != nil && !errors.As(err, &syntax) {
			t.Fatalf("%v is not a syntax error", err)
		}
		if err != nil || Verify(m) != nil {
			continue
		}
		valid++
		if text := m.Clone().String(); parseValid(t, text).String() != text {
			t.Fatalf("no round trip for\n%s", text)
		}
	}
	if valid < 40 {
		t.Errorf("only %d damaged texts were valid", valid)
	}
}

func BenchmarkText(b *testing.B) {
	var text strings.Builder
	text.WriteString("scope !s\nfunc @f(%0: i32, %p: ptr.global) {\n")
	for i := range 20000 {
		fmt.Fprintf(&text, "%%v%d: i32 = load %%p !s:%[1]d:2\n%%%d: i32 = add %%%[1]d, 3 nsw !s:%[1]d:9\n", i, i+1)
		fmt.Fprintf(&text, "store %%p, %%v%d !s:%[1]d:4\njump b%[1]d\nb%[1]d:\n", i)
	}
	text.WriteString("return\n}\n")
	m := parseValid(b, text.String())
	for name, run := range map[string]func() error{
		"Parse":  func() error { _, err := Parse(text.String()); return err },
		"Verify": func() error { return Verify(m) },
		"Print":  func() error { _ = m.String(); return nil },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
