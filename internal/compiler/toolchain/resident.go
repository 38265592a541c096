package toolchain

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"vitro/internal/compiler/toolchain/resident"
)

// KeepResident has runs share a clang that stays loaded between them, with the help of the library of
// package resident. Where that fails, each run starts its own. A wrapper always does, since it may be a script.
func (c *Clang) KeepResident(library string) {
	if library != "" && c.Major != 0 {
		c.servers = &resident.Pool{Library: library, Command: []string{c.Path, "@" + argumentsPath}, Env: bareEnvironment()}
	}
}

// runResident returns resident.ErrUnavailable for a job that needs a process of its own.
func (c *Clang) runResident(j job) (output, error) {
	if c.servers == nil || slices.Contains(j.args, "") {
		return output{}, resident.ErrUnavailable
	}
	return j.run(func(files []*os.File) (*syscall.WaitStatus, error) {
		status, err := c.servers.Run(files, c.TimeLimit, j.confine)
		if errors.Is(err, resident.ErrTimeLimit) {
			err = c.tooSlow()
		}
		return &status, err
	})
}

// responseFile writes arguments, of which none may be empty, as clang reads them after an @.
func responseFile(args []string) string {
	var text strings.Builder
	for _, arg := range args {
		for _, c := range []byte(arg) {
			if c <= ' ' || strings.IndexByte(`"'\`, c) >= 0 {
				text.WriteByte('\\')
			}
			text.WriteByte(c)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
