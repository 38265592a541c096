package toolchain

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// headerDir is where clang sees the embedded headers. Nothing on disk is there,
// and the name is removed from all that users see.
const headerDir = "/proc/self/embedded/"

// Frontend implements Toolchain.
func (c *Clang) Frontend(src Source) (Translation, error) {
	out, err := c.process(src, "-emit-llvm")
	if err != nil {
		return Translation{}, err
	}
	return Translation{
		LLVM:     string(out.stdout),
		Log:      strings.ReplaceAll(string(out.stderr), headerDir, ""),
		Included: includedFiles(string(out.side)),
	}, nil
}

// Macros implements Toolchain.
func (c *Clang) Macros(src Source) (definitions []string, err error) {
	out, err := c.process(src, "-E", "-dD")
	inSystemHeader := false
	for line := range strings.Lines(string(out.stdout)) {
		if definition, ok := strings.CutPrefix(line, "#define "); ok && !inSystemHeader {
			definitions = append(definitions, strings.TrimSpace(definition))
		} else if strings.HasPrefix(line, "# ") { // a line number, a quoted file name, and flags
			inSystemHeader = strings.Contains(line[strings.LastIndexByte(line, '"')+1:], "3")
		}
	}
	return definitions, err
}

// process has clang carry out an action on a source.
func (c *Clang) process(src Source, action ...string) (output, error) {
	resources, err := c.resourceDir()
	if err != nil {
		return output{}, err
	}
	j := job{args: slices.Concat(frontendArgs(resources), action, languageArgs(src), src.Flags), memory: frontendMemory}
	j.addSource(src)
	out, err := c.run(j)
	if rejected, ok := err.(*RejectedError); ok { //nolint:errorlint // run does not wrap it
		rejected.Log = strings.ReplaceAll(rejected.Log, headerDir, "")
	}
	return out, err
}

func frontendArgs(resources string) []string {
	return []string{
		"-cc1", "-triple", "spir64-unknown-unknown", "-o", "-", "-x", "cl",
		// At -O0 clang would leave out the bodies of inline functions.
		"-O2", "-disable-llvm-passes",
		// Lifetime markers would route every break and return through a switch.
		"-disable-lifetime-markers", "-relaxed-aliasing", "-ffp-contract=on",
		"-debug-info-kind=limited", "-dwarf-version=4", "-fdebug-compilation-dir=.",
		"-fdebug-prefix-map=" + headerDir + "=", "-fmacro-prefix-map=" + headerDir + "=",
		"-cl-kernel-arg-info", "-finclude-default-header", "-fdeclare-opencl-builtins",
		"-nostdsysteminc", "-nobuiltininc", "-internal-isystem", path.Join(resources, "include"),
		"-dependency-file", sidePath, "-MT", dependencyTarget,
		"-disable-free", "-discard-value-names", "-disable-llvm-verifier",
		"-fbracket-depth", "512", // the default of some versions is more than their stack holds
		"-ferror-limit", "20", "-Wno-invalid-source-encoding",
	}
}

// languageArgs makes the predefined macros describe the device and not spir64,
// for which clang and its header would claim images and every extension.
func languageArgs(src Source) []string {
	args := []string{
		fmt.Sprintf("-cl-std=CL%d.%d", src.Standard/100, src.Standard/10%10),
		"-D__OPENCL_VERSION__=300", "-U__SPIR__", "-U__SPIR", "-U__SPIR64__", "-U__SPIR64",
	}
	if !slices.Contains(src.Extensions, "__opencl_c_images") {
		args = append(args, "-U__IMAGE_SUPPORT__")
	}
	if !slices.Contains(src.Flags, "-Werror") { // what older versions, and so other drivers, let pass
		args = append(args, "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int")
	}
	enabled := "-cl-ext=-all"
	for _, name := range src.Extensions {
		enabled += ",+" + name
		// Clang defines a macro only for those that change the language.
		if src.Standard >= 300 || !strings.HasPrefix(name, "__opencl_c_") {
			args = append(args, "-D"+name+"=1")
		}
	}
	return append(args, enabled)
}

// addSource shows clang the source and its headers through a virtual file
// system. The source is in headerDir too, since a quoted include looks first
// beside the file that has it.
func (j *job) addSource(src Source) {
	main := Header{"<source>", missingDeclarations(src.Extensions) + "#line 1 " + quoteC(src.Name) + "\n" + trimText(src.Text)}
	var roots []string
	seen := map[string]bool{}
	for _, h := range append([]Header{main}, src.Headers...) {
		name := path.Join(headerDir, h.Name)
		if path.IsAbs(h.Name) {
			name = h.Name
		}
		if !seen[name] { // the first of a name wins
			seen[name] = true
			j.memory += frontendMemoryPerByte * len(h.Text)
			roots = append(roots, fmt.Sprintf(`{"type": "file", "name": %q, "external-contents": %q}`, name, j.addFile(trimText(h.Text))))
		}
	}
	overlay := `{"version": 0, "use-external-names": false, "roots": [` + strings.Join(roots, ", ") + "]}"
	j.args = append(j.args, "-ivfsoverlay", j.addFile(overlay))
	for _, dir := range slices.Concat([]string{headerDir}, src.IncludeDirs, []string{"."}) {
		j.args = append(j.args, "-I", dir)
	}
	j.args = append(j.args, headerDir+main.Name)
}

// trimText removes what editors and C strings add around source. A program made
// of several files has a byte-order mark at the start of each.
func trimText(text string) string {
	const mark = "\ufeff"
	text = strings.ReplaceAll(strings.TrimPrefix(text, mark), "\n"+mark, "\n")
	return strings.TrimRight(text, "\x00\x1a") // the second is DOS's end of file
}

// quoteC makes a C string literal. It escapes '?', which could start a trigraph.
func quoteC(s string) string {
	var b strings.Builder
	for _, r := range strings.ToValidUTF8(s, "_") {
		switch {
		case r == '"' || r == '\\' || r == '?':
			b.WriteByte('\\')
		case r < ' ':
			r = '_'
		}
		b.WriteRune(r)
	}
	return `"` + b.String() + `"`
}

const dependencyTarget = "source"

// includedFiles reads the make rule that clang wrote.
func includedFiles(rule string) []string {
	const space = "\x00" // no path has one
	rule = strings.TrimPrefix(rule, dependencyTarget+":")
	rule = strings.NewReplacer("\\\n", " ", `\ `, space, `\#`, "#", "$$", "$").Replace(rule)
	var files []string
	for name := range strings.FieldsFuncSeq(rule, func(r rune) bool { return r == ' ' || r == '\n' }) {
		if !strings.HasPrefix(name, headerDir) {
			files = append(files, strings.ReplaceAll(name, space, " "))
		}
	}
	return files
}
