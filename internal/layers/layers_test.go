package layers

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each layer, the others that its code may import. A layer is a folder under
// internal/ with all that is below it, but for folders that have rows of their own.
var mayImport = map[string][]string{
	"settings":           {},
	"room":               {},
	"compiler/ir":        {"room"},
	"compiler":           {"atomicfile", "room", "compiler/ir"},
	"device":             {"compiler", "compiler/ir", "settings", "filter"},
	"device/cpu":         {"room", "signals", "device", "compiler", "compiler/ir", "settings"},
	"device/cpu/cputest": {"core", "device", "device/cpu", "compiler", "settings"},
	"device/nvidia":      {"device", "compiler", "compiler/ir", "settings"},
	"platform":           {"core", "device", "device/cpu", "device/nvidia", "compiler", "settings"},
	"calls":              {"device"},
	"core":               {"device", "compiler", "compiler/ir", "settings", "calls"},
	"metrics":            {"room", "leftover", "core", "device", "compiler", "compiler/ir"},
	"api":                {"room", "debug", "metrics", "core", "device", "compiler", "compiler/ir", "settings", "calls"},
	"report":             {"compiler", "compiler/ir"},
	"must":               {},
	"leftover":           {},
	"signals":            {},
	"fuzz":               {},
	"guest":              {},
	"spawn":              {},
	"filter":             {},
	"sources":            {"atomicfile", "compiler"},
	"profile":            {"journal", "report", "filter", "sources", "core", "device", "compiler", "compiler/ir", "calls"},
	"probe":              {"journal", "report", "filter", "sources", "core", "device", "compiler", "compiler/ir"},
	"trace":              {"room", "report", "filter", "sources", "core", "device", "calls"},
	"journal":            {"atomicfile", "room"},
	"atomicfile":         {"room"},
	"check":              {"journal", "report", "filter", "sources", "probe", "core", "device", "compiler", "compiler/ir", "calls"},
	"debug":              {"leftover", "core", "device", "device/cpu", "compiler", "compiler/ir", "settings", "filter"},
	"tools":              {"progress", "probe", "capture", "debug", "check", "metrics", "profile", "report", "filter", "sources", "core", "settings", "calls", "trace"},
	"roofline":           {"report", "core", "device", "compiler"},
	"debugger":           {"debug", "compiler", "compiler/ir", "filter", "sources", "spawn"},
	"progress":           {"journal", "report", "core", "settings"},
	"doctor":             {"profile", "spawn", "core", "device", "device/cpu", "compiler", "settings"},
	"cli":                {"doctor", "progress", "probe", "tools", "capture", "debug", "debugger", "check", "sources", "profile", "report", "roofline", "filter", "spawn", "platform", "core", "device", "compiler", "settings", "trace"},
	"capture":            {"atomicfile", "journal", "report", "filter", "sources", "core", "device", "compiler", "compiler/ir"},
	"e2e":                {},
	"difftest":           {},
	"layers":             {},
}

// layerOf returns the most specific layer that holds the package.
func layerOf(path string) (layer string, ok bool) {
	for layer = path; ; layer = layer[:strings.LastIndex(layer, "/")] {
		if _, ok := mayImport[layer]; ok || !strings.Contains(layer, "/") {
			return layer, ok
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	const prefix = "vitro/internal/"
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, prefix+"...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from, ok := layerOf(strings.TrimPrefix(paths[0], prefix))
		if !ok {
			t.Errorf("%s belongs to no layer", paths[0])
			continue
		}
		for _, imported := range paths[1:] {
			path, ours := strings.CutPrefix(imported, prefix)
			if to, _ := layerOf(path); ours && to != from && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s imports %s, but layer %s may not use layer %s", paths[0], imported, from, to)
			}
		}
	}
}

func TestLayersHaveNoCycle(t *testing.T) {
	var visit func(chain []string)
	visit = func(chain []string) {
		for _, next := range mayImport[chain[len(chain)-1]] {
			if slices.Contains(chain, next) {
				t.Fatalf("cycle: %s -> %s", strings.Join(chain, " -> "), next)
			}
			visit(append(chain, next))
		}
	}
	for layer := range mayImport {
		visit([]string{layer})
	}
}
