package opt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/irtest"
)

// TestGolden runs on each file of testdata what its name begins with.
func TestGolden(t *testing.T) {
	irtest.Each(t, "testdata/*.ir", func(c *irtest.Case) {
		name, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(c.Path), ".ir"), "_")
		before, after := c.Parse(), c.Parse()
		for _, f := range after.Funcs {
			if !f.IsDeclaration() {
				transform(c.T, name, f)
			}
		}
		c.Verify(after)
		c.Golden(after)
		c.SameResults(before, after)
	})
}

func transform(t *testing.T, name string, f *ir.Func) {
	switch name {
	case "inline":
		if err := Inline(f); err != nil {
			t.Fatal(err)
		}
	case "normalize":
		Normalize(f)
		checkNormal(t, f)
	case "scalarize":
		Scalarize(f)
		checkScalar(t, f)
	case "directatomics":
		DirectAtomics(f)
	case "clean":
		Clean(f)
	case "optimize":
		verifying(t).Optimize(f)
	default:
		for _, p := range passes {
			if p.name == name {
				p.run(f, anyAccess)
				return
			}
		}
		t.Fatalf("there is no pass %s", name)
	}
}

func TestInlineRefuses(t *testing.T) {
	doubling := "func @f40() {\nb0:\n  return\n}\n"
	for i := 39; i >= 0; i-- {
		doubling = fmt.Sprintf("func @f%d() {\nb0:\n  call @f%d()\n  call @f%[2]d()\n  return\n}\n", i, i+1) + doubling
	}
	for want, text := range map[string]string{
		"f0 is recursive":                    "func @f0() {\nb0:\n  call @f1()\n  return\n}\nfunc @f1() {\nb0:\n  call @f0()\n  return\n}\n",
		"f1, which f0 calls, is not defined": "func @f0() {\nb0:\n  call @f1()\n  return\n}\nfunc @f1()\n",
		"more than 2000000 instructions":     doubling,
	} {
		f := irtest.Parse(t, "vitro-ir 1\n"+text).Func("f0")
		original := f.String()
		if err := Inline(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
		if f.String() != original {
			t.Errorf("a refusal changed the function to:\n%v", f)
		}
	}
}

// Only SimplifyCFG may change the list, by finding code that cannot run.
func TestCleanKeepsSharedAccesses(t *testing.T) {
	accesses := func(f *ir.Func) (ids []int) {
		for v := range f.Values() {
			if touchesMemory(v) && slices.ContainsFunc(v.Args(), func(p *ir.Value) bool {
				return p.Type.IsPtr() && rootOf(p).Type.Space == ir.SpaceGlobal
			}) {
				ids = append(ids, v.ID)
			}
		}
		return ids
	}
	eachRandom(t, func(t *testing.T, _ uint64, f *ir.Func) {
		f.Prune()
		last, original := accesses(f), f.NumValues()
		Pipeline{After: func(pass string, f *ir.Func) {
			now := accesses(f)
			lost := slices.ContainsFunc(last, func(id int) bool { return !slices.Contains(now, id) })
			added := slices.ContainsFunc(now, func(id int) bool { return id >= original })
			if added || lost && pass != "simplifycfg" {
				t.Fatalf("%s changed the accesses from %v to %v", pass, last, now)
			}
			last = now
		}}.Clean(f)
	})
}
