package gluegen

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
)

// A NameTable is a generated list of show.Constant, made from the declarations
// in the package that API.Codes names.
type NameTable struct {
	Variable string
	Type     string                   // that the constants are declared with; empty for untyped ones
	First    string                   // a first element, in Go, if any
	CName    func(name string) string // the constant's name in the API's headers; empty leaves it out
}

func (api *API) writeNames(w *bytes.Buffer) error {
	paths, err := filepath.Glob(filepath.Join(api.Folder, strings.TrimSuffix(api.Codes, "."), "*.go"))
	if err != nil {
		return err
	}
	var specs []*ast.ValueSpec
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		specs = append(specs, constants(file)...)
	}
	for _, table := range api.Names {
		fmt.Fprintf(w, "\nvar %s = []show.Constant{\n%s\n", table.Variable, table.First)
		for _, spec := range specs {
			name := spec.Names[0].Name
			if typeName(spec) == table.Type && table.CName(name) != "" {
				fmt.Fprintf(w, "{Name: %q, Value: int64(%s)},\n", table.CName(name), api.Codes+name)
			}
		}
		w.WriteString("}\n")
	}
	return nil
}

func constants(file *ast.File) (specs []*ast.ValueSpec) {
	for _, decl := range file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.CONST {
			for _, spec := range group.Specs {
				specs = append(specs, spec.(*ast.ValueSpec))
			}
		}
	}
	return specs
}

func typeName(spec *ast.ValueSpec) string {
	if name, ok := spec.Type.(*ast.Ident); ok {
		return name.Name
	}
	return ""
}
