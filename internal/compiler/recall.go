package compiler

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/ir"
)

// Which files a source includes is known only once it has been compiled, so they
// cannot be in its key. The entry lists them instead, and counts as a miss if one
// has changed. Its fields are the log, the IR, and a path and state for each file.

func (c *Compiler) keyOf(p *Program) cache.Key {
	parts := []string{"program", strconv.Itoa(int(p.Kind)), c.Toolchain.ID(), strings.Join(c.Extensions, " "), p.Options.Text}
	return cache.NewKey(append(parts, p.Sources[0].fields()...)...)
}

// recall completes p from the cache, if it can.
func (c *Compiler) recall(key cache.Key, p *Program) bool {
	entry, _ := c.Cache.Get(key)
	fields, ok := splitFields(string(entry))
	if !ok || len(fields) < 2 || len(fields)%2 != 0 {
		return false
	}
	for file := range slices.Chunk(fields[2:], 2) {
		if state, _ := inspectFile(file[0]); state != file[1] {
			return false
		}
	}
	m, err := ir.Parse(fields[1])
	if err != nil {
		return false
	}
	p.Log, p.Module, p.Digest = strings.Clone(fields[0]), m, digestOf(fields[1], p.Options)
	return true
}

// remember stores p, unless compiling it again could give something else.
func (c *Compiler) remember(key cache.Key, p *Program, irText string, included []string, started time.Time) {
	if c.Cache.Check() != nil || isVolatile(p.Options.Text) || slices.ContainsFunc(p.Sources[0].fields(), isVolatile) {
		return
	}
	fields := []string{p.Log, irText}
	for _, path := range withRivals(included, p.Options.includeDirs) {
		state, text := inspectFile(path)
		info, err := os.Stat(path)
		editedSince := err == nil && info.ModTime().After(started) && !info.ModTime().After(time.Now())
		if editedSince || isVolatile(text) || state == absent && slices.Contains(included, path) {
			return
		}
		fields = append(fields, path, state)
	}
	c.Cache.Put(key, appendFields(nil, fields...))
}

// isVolatile reports whether text asks for the time, or for files that it may
// not go on to include.
func isVolatile(text string) bool {
	return strings.Contains(text, "__TIME") || strings.Contains(text, "__DATE__") || strings.Contains(text, "__has_include")
}

const absent = ""

// inspectFile returns a hash of a file, or absent, and its text.
func inspectFile(path string) (state, text string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return absent, ""
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return absent, ""
	}
	text = string(data)
	return cache.NewKey(text).String(), text
}

// withRivals adds to the included files each path at which a new file could be
// found before one of them.
func withRivals(included, includeDirs []string) []string {
	dirs := append(slices.Clone(includeDirs), ".")
	var besideIncluders []string
	for _, path := range included {
		besideIncluders = append(besideIncluders, filepath.Dir(path))
	}
	slices.Sort(besideIncluders)
	besideIncluders = slices.Compact(besideIncluders)

	paths := slices.Clone(included)
	for _, path := range included {
		for i, dir := range dirs {
			name, err := filepath.Rel(dir, path)
			if err != nil || !filepath.IsLocal(name) {
				continue
			}
			for _, earlier := range slices.Concat(besideIncluders, dirs[:i]) {
				paths = append(paths, filepath.Join(earlier, name))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
