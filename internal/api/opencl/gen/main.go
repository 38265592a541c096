// Command gen writes the glue of OpenCL's entry points. It runs in the folder of package opencl.
package main

import (
	_ "embed"
	"fmt"

	"vitro/internal/api/gluegen"
	"vitro/internal/api/opencl/extension"
	"vitro/internal/compiler/builtins"
	"vitro/internal/settings"
)

//go:embed entries.txt
var table string

func main() { gluegen.Main(generate) }

// generate returns the text of each file, by its path.
func generate(folder string) (map[string][]byte, error) {
	api := gluegen.API{
		Table: table, Types: types(), Results: results(),
		Package: "opencl", Imports: []string{"unsafe", "vitro/internal/api/glue", "vitro/internal/api/opencl/cl"},
		Prefix: "cl", Lifetime: lifetime, Codes: "cl.", Failure: "CL_OUT_OF_RESOURCES", Folder: folder, Names: nameTables(),
	}
	cText, goText, err := api.Generate()
	cText = fmt.Appendf(cText, "\n#define DEVICE_SETTING %q\n\n#define PLATFORM_EXTENSIONS(X)", settings.Device.Name)
	extensions, _ := extension.Split(builtins.Extensions())
	for _, e := range extensions {
		cText = fmt.Appendf(cText, " \\\n    X(%q, %#x)", e.Name, e.Version)
	}
	return map[string][]byte{"../front/opencl_entries.h": append(cText, '\n'), "entries.go": goText}, err
}
