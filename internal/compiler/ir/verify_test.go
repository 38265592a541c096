package ir

import (
	"strings"
	"testing"
)

func checkRejected(t *testing.T, what string, m *Module, want string) {
	t.Helper()
	if err := Verify(m); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}

func TestVerifyRejectsText(t *testing.T) {
	const head = "func @g(i32): i32\nfunc @f(%x: i32, %r: f32, %v: i32x4, %p: ptr.global, %c: i1) {\nentry:\n"
	for body, want := range map[string]string{
		"%y = add %x, %r":                  "function @f: b0: %y: i32 = add %x, %r: the arguments and the result must have one type",
		"%y = fadd %x, %x":                 "suits the operation",
		"%y = add %x":                      "want 2 arguments, have 1",
		"%y = fcmp olt %x, 1":              "suits the comparison",
		"%y = select %x, %x, %x":           "want a condition",
		"%y: i64 = trunc %x":               "trunc cannot turn i32 into i64",
		"%y: i64 = bitcast %p":             "cannot turn",
		"%y: i8x2 = trunc %v":              "cannot turn",
		"%y: ptr.local = spacecast %p":     "cannot turn",
		"%y = shuffle %v, %v picks=[0, 8]": "in range",
		"%y = extract %x, 0":               "want a vector",
		"%y: i32x4 = build %x, %x":         "want 4 arguments",
		"%y: ptr.global = index %p, %v":    "as the result",
		"%y: i1 = load %p":                 "not boolean",
		"%y: i32 = load %p align=3":        "3 is not an alignment",
		"store %p, %x pure":                "a flag does not suit",
		"copy %p, %p, %x":                  "an i64",
		"%y = atomic add %p, %r":           "does not suit the operation",
		"%y = atomic cmpxchg %p, %x":       "want 3 arguments",
		"barrier":                          "the scope must be",
		"%y = query local_id 3":            "out of range",
		"%y = query work_dim 1":            "does not suit the query",
		"%y = lanereduce sub %x":           "commutative",
		"%y = inspace local %p":            "generic",
		"%y = call @g(%r)":                 "differ from the callee's",
		"declare %p":                       "a variable",
		"return %x\nb:":                    "want 0 arguments",
		"jump b\nb:\n%y = alloca size=4":   "in the entry block",
		"%y = alloca size=-1":              "a size in range",
		"jump entry\nb:":                   "the entry block has a predecessor",
		"b:":                               "b0: no terminator",
		"%y: i32 = add %y, 1":              "argument 0 does not dominate",

		"jump b\nb:\n%y = add %x, 1\n%z = phi [entry: %x]":                            "a phi after",
		"branch %c, a, b\na:\n%y = add %x, 1\njump b\nb:\n%z = add %y, 1":             "does not dominate",
		"branch %c, a, b\na:\n%y = add %x, 1\njump b\nb:\n%z = phi [entry: %y, a: 0]": "does not dominate",
	} {
		m, err := Parse(head + body + "\nreturn\n}")
		if err != nil {
			t.Fatalf("%q: %v", body, err)
		}
		checkRejected(t, body, m, want)
	}
}

// TestVerifyRejectsDamage makes the mistakes that a pass can make and text cannot.
func TestVerifyRejectsDamage(t *testing.T) {
	loopPhi := func(m *Module) *Value { return m.Funcs[0].Blocks[1].First() }
	for want, damage := range map[string]func(m *Module){
		"was removed":                    func(m *Module) { m.Funcs[0].Entry().First().Remove() },
		"belongs to another function":    func(m *Module) { loopPhi(m).SetArg(0, m.Funcs[1].Const(I32, 5)) },
		"that is not in the function":    func(m *Module) { m.Funcs[0].NewValue(OpClz, I32, Attrs{}, loopPhi(m)) },
		"3 arguments for 2 predecessors": func(m *Module) { loopPhi(m).AddArg(loopPhi(m)) },
		"does not record this use":       func(m *Module) { loopPhi(m).Args()[0] = loopPhi(m) },
		"edges lead here":                func(m *Module) { m.Funcs[0].Blocks[2].Preds = nil },
		"a successor is not in":          func(m *Module) { m.Funcs[0].Blocks = m.Funcs[0].Blocks[:4] },
		"the callee is not in":           func(m *Module) { m.Funcs = m.Funcs[:1] },
		"is a global that is not in":     func(m *Module) { m.Global("tile").Space = SpaceGlobal },
		"the target of a relocation":     func(m *Module) { m.Globals = m.Globals[1:] },
		"overlap":                        func(m *Module) { m.Globals[2].Relocs[0].Offset++ },
		"do not fit":                     func(m *Module) { m.Globals[0].Size = 2 },
		"used twice":                     func(m *Module) { m.Funcs[1].Name = "table" },
		"describes 0 arguments":          func(m *Module) { m.Funcs[0].Kernel = &Kernel{} },
		"the position has no scope":      func(m *Module) { loopPhi(m).Pos = &Pos{} },
	} {
		m := parseValid(t, sample(t))
		damage(m)
		checkRejected(t, want, m, want)
	}
}
