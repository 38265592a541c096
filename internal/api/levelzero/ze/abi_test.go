package ze_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// headersVariable names a folder with newer headers, which then must declare all that the package does.
const headersVariable = "VITRO_TEST_ZE_HEADERS"

// TestABIMatchesHeaders has the C compiler check constants, sizes, offsets and table slots.
func TestABIMatchesHeaders(t *testing.T) {
	compare(t, "/usr/include/level_zero", false)
	if folder := os.Getenv(headersVariable); folder != "" {
		compare(t, folder, true)
	}
}

// checker writes assertions about the names that some headers have.
type checker struct {
	headers string
	words   map[string]string // each identifier of the headers, by its spelling in lower case
	text    strings.Builder
	checks  int
	missing []string
}

func compare(t *testing.T, folder string, complete bool) {
	c := &checker{words: map[string]string{}}
	for _, name := range []string{"ze_api.h", "zes_api.h", "zet_api.h", "ze_ddi.h", "zes_ddi.h", "zet_ddi.h"} {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		c.headers += regexp.MustCompile(`//.*`).ReplaceAllString(string(text), "")
		fmt.Fprintf(&c.text, "#include %q\n", filepath.Join(folder, name))
	}
	for _, word := range regexp.MustCompile(`\w+`).FindAllString(c.headers, -1) {
		c.words[strings.ToLower(word)] = word
	}
	c.checkPackage(t)
	c.checkSlots(t)
	if complete && len(c.missing) > 0 || len(c.missing) > c.checks/4 {
		t.Errorf("%s lacks %q", folder, c.missing)
	}
	cc := exec.Command("cc", "-fsyntax-only", "-xc", "-")
	cc.Stdin = strings.NewReader(c.text.String())
	if out, err := cc.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", folder, err, out)
	}
	t.Logf("%s: %d checks, %d names too new", folder, c.checks, len(c.missing))
}

func (c *checker) assert(format string, args ...any) {
	condition := fmt.Sprintf(format, args...)
	fmt.Fprintf(&c.text, "_Static_assert(%s, %[1]q);\n", condition)
	c.checks++
}

// find returns the first of the names that the headers have.
func (c *checker) find(names ...string) (string, bool) {
	for _, name := range names {
		if word, ok := c.words[strings.ToLower(name)]; ok {
			return word, true
		}
	}
	c.missing = append(c.missing, names[0])
	return "", false
}

// declarationsOnly imports no more than the package's types and constants need.
type declarationsOnly struct{}

func (declarationsOnly) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	empty := types.NewPackage(path, path)
	empty.MarkComplete()
	return empty, nil
}

func (c *checker) checkPackage(t *testing.T) {
	paths, _ := filepath.Glob("*.go")
	set, cNames := token.NewFileSet(), map[string]string{}
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(set, path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		if file.Name.Name == "ze" {
			files = append(files, file)
		}
		for _, comment := range file.Comments {
			if m := regexp.MustCompile(`^(\w+) is (ze\w+_t)\b`).FindStringSubmatch(comment.Text()); m != nil {
				cNames[m[1]] = m[2]
			}
		}
	}
	pkg, err := (&types.Config{Importer: declarationsOnly{}, IgnoreFuncBodies: true}).Check("ze", set, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if constant, ok := object.(*types.Const); ok {
			if word, ok := c.find("ZE_"+name, "ZE_RESULT_ERROR_"+name, "ZE_RESULT_"+name, name); ok {
				c.assert("%s == %s", word, constant.Val())
			}
		} else if layout, ok := object.Type().Underlying().(*types.Struct); ok {
			if cNames[name] == "" {
				t.Errorf("the comment of %s does not begin with its C name", name)
			} else if word, ok := c.find(cNames[name]); ok {
				c.checkStruct(word, layout)
			}
		}
	}
}

func (c *checker) checkStruct(name string, layout *types.Struct) {
	sizes := types.SizesFor("gc", "amd64")
	c.assert("sizeof(%s) == %d", name, sizes.Sizeof(layout))
	var fields []*types.Var
	for field := range layout.Fields() {
		fields = append(fields, field)
	}
	body := regexp.MustCompile(`_` + name + `\s*\{[^}]*`).FindString(c.headers)
	for i, offset := range sizes.Offsetsof(fields) {
		if !fields[i].Embedded() {
			member := regexp.MustCompile(`(?i)\b` + fields[i].Name() + `\b`).FindString(body)
			c.assert("offsetof(%s, %s) == %d && sizeof ((%[1]s *)0)->%[2]s == %[4]d", name, member, offset, sizes.Sizeof(fields[i].Type()))
		}
	}
}

// checkSlots reads the lists of the C front. A slot's member is named after the
// entry point, without the words that the table's name has.
func (c *checker) checkSlots(t *testing.T) {
	front, err := os.ReadFile("../../front/levelzero_entries.h")
	if err != nil {
		t.Fatal(err)
	}
	for _, list := range regexp.MustCompile(`#define (ze[st]?)Get(\w+)\(X\)((?: \\\n.*\))*)`).FindAllStringSubmatch(string(front), -1) {
		getter, ok := c.find(list[1] + "Get" + list[2] + "ProcAddrTable")
		if !ok {
			continue
		}
		table := regexp.MustCompile(getter + `\(\s*\w+ version,\s*(\w+)`).FindStringSubmatch(c.headers)[1]
		body := regexp.MustCompile(`_` + table + `\s*\{[^}]*`).FindString(c.headers)
		for _, row := range regexp.MustCompile(`X\((\w+), \w+, (\d+),`).FindAllStringSubmatch(list[3], -1) {
			pointer := list[1] + "_pfn" + strings.TrimPrefix(row[1], list[1]) + "_t"
			if member := regexp.MustCompile(pointer + `\s+(\w+)`).FindStringSubmatch(body); member != nil {
				c.assert("offsetof(%s, %s) == 8 * %s", table, member[1], row[2])
			} else {
				c.missing = append(c.missing, row[1])
			}
		}
	}
}
