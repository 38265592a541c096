package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"vitro/internal/compiler/toolchain/resident"
)

// The versions of clang whose output the compiler reads.
const (
	OldestClang = 16
	NewestClang = 22
)

// ErrMissing says that there is no clang to run.
var ErrMissing = errors.New("no usable clang")

// Clang is a Toolchain that runs clang as a child process, where it cannot clash
// with an LLVM that the host has loaded, and where its crash is only an error.
type Clang struct {
	Path      string
	Major     int           // zero for a wrapper that stands apart from its installation
	TimeLimit time.Duration // for one run

	id          string
	resourceDir func() (string, error)
	servers     *resident.Pool // may be nil
}

// DefaultTimeLimit is far above what the largest real programs need.
const DefaultTimeLimit = 10 * time.Minute

// Find returns the clang that path names, or if path is empty the first of
// Installed. It starts no process.
func Find(path string) (*Clang, error) {
	if path == "" {
		for _, candidate := range candidates() {
			if c, err := inspect(candidate); err == nil && isSupported(c.Major) {
				return c, nil
			}
		}
		return nil, missingError("none is on PATH or in /usr/lib/llvm-*")
	}
	c, err := inspect(path)
	switch {
	case err != nil:
		return nil, missingError(err.Error())
	case c.Major != 0 && !isSupported(c.Major):
		return nil, missingError(path + " is " + c.Version())
	}
	return c, nil
}

// Installed returns one clang of each supported version that the machine has.
func Installed() []*Clang {
	var found []*Clang
	for _, candidate := range candidates() {
		c, err := inspect(candidate)
		if err == nil && isSupported(c.Major) && !slices.ContainsFunc(found, func(d *Clang) bool { return d.Major == c.Major }) {
			found = append(found, c)
		}
	}
	return found
}

func missingError(reason string) error {
	return fmt.Errorf("%w: Vitro needs clang %d to %d, and %s; install the package clang-19 (sudo apt install clang-19)",
		ErrMissing, OldestClang, NewestClang, reason)
}

func isSupported(major int) bool { return major >= OldestClang && major <= NewestClang }

// candidates lists where a clang may be, the newest first: it knows the most
// processors, and starts no slower than the others.
func candidates() []string {
	var paths []string
	for major := NewestClang; major >= OldestClang; major-- {
		paths = append(paths, fmt.Sprintf("clang-%d", major), fmt.Sprintf("/usr/lib/llvm-%d/bin/clang", major))
	}
	return append(paths, "clang")
}

// inspect learns what it can of a program from the files around it.
func inspect(name string) (*Clang, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	file, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	c := &Clang{Path: path, TimeLimit: DefaultTimeLimit, id: fmt.Sprint(file, " ", info.Size(), " ", info.ModTime().UnixNano())}
	c.resourceDir = sync.OnceValues(c.askResourceDir)
	if dir := resourceDirOf(file); dir != "" {
		c.Major = majorOf(dir)
		c.resourceDir = func() (string, error) { return dir, nil }
	}
	return c, nil
}

// resourceDirOf finds the folder of clang's own headers, which is named for its
// version, or returns the empty string if there is not exactly one that fits.
func resourceDirOf(file string) string {
	version, ok := strings.CutPrefix(filepath.Base(file), "clang")
	if !ok {
		return ""
	}
	prefix := filepath.Dir(filepath.Dir(file))
	for _, lib := range []string{"lib", "lib64"} {
		dirs, _ := filepath.Glob(filepath.Join(prefix, lib, "clang", strings.TrimPrefix(version, "-")+"*")) // a bad pattern matches nothing
		dirs = slices.CompactFunc(dirs, func(a, b string) bool { return majorOf(a) == majorOf(b) })
		if len(dirs) == 1 {
			return dirs[0]
		}
	}
	return ""
}

func majorOf(resourceDir string) int {
	number, _, _ := strings.Cut(filepath.Base(resourceDir), ".")
	major, _ := strconv.Atoi(number) // zero if it is none
	return major
}

func (c *Clang) askResourceDir() (string, error) {
	out, err := c.run(job{args: []string{"-print-resource-dir"}})
	if err != nil {
		return "", missingError(c.Path + " does not run as clang does: " + strings.TrimSpace(err.Error()))
	}
	dir := strings.TrimSpace(string(out.stdout))
	if !isSupported(majorOf(dir)) {
		return "", missingError(c.Path + " is none of those")
	}
	return dir, nil
}

// ID implements Toolchain with the program's path, size and time.
func (c *Clang) ID() string { return c.id }

// Version implements Toolchain.
func (c *Clang) Version() string {
	if c.Major == 0 {
		return c.Path
	}
	return "clang " + strconv.Itoa(c.Major)
}
