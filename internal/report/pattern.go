package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A Pattern is the name of an output file, in which %p stands for a process id, %r for an MPI rank
// (0 outside MPI) and %% for a percent sign. It may also be a name for a StandardStream.
type Pattern string

// For returns the name of the file that p's results go to.
func (n Pattern) For(p Process) string {
	return strings.NewReplacer("%%", "%", "%p", strconv.Itoa(p.PID), "%r", strconv.Itoa(p.RankOrZero())).Replace(string(n))
}

// ApartFromOtherRanks returns a pattern that keeps the files of self, if it is one rank of a job,
// from those of the others. A process id does not: it repeats from one machine to the next.
func (n Pattern) ApartFromOtherRanks(self Process) Pattern {
	name := string(n)
	if self.Rank == nil || strings.Contains(strings.ReplaceAll(name, "%%", ""), "%r") || isStream(name) {
		return n
	}
	extension := filepath.Ext(name)
	return Pattern(strings.TrimSuffix(name, extension) + ".rank%r" + extension)
}

// Check says why self could not write its file, and changes nothing. It spares the user a long run
// whose results have nowhere to go.
func (n Pattern) Check(self Process) error {
	path := n.For(self)
	if StandardStream(path) != nil {
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		err = unix.EISDIR
	case err == nil:
		err = unix.Access(path, unix.W_OK)
	case errors.Is(err, os.ErrNotExist):
		err = unix.Access(filepath.Dir(path), unix.W_OK|unix.X_OK)
	default:
		err = errors.Unwrap(err)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// StandardStream returns standard output or error, if path is another name for one. The empty
// path is standard error, and "-" standard output.
func StandardStream(path string) *os.File {
	switch path {
	case "":
		return os.Stderr
	case "-":
		return os.Stdout
	}
	if info, err := os.Stat(path); err == nil {
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if other, err := stream.Stat(); err == nil && os.SameFile(info, other) {
				return stream
			}
		}
	}
	return nil
}

// isStream reports whether writing to path replaces nothing.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir() || StandardStream(path) != nil
}

// Overwrites reports whether writing to output would replace what is at the other path, now or later.
func Overwrites(output, other string) bool {
	if isStream(output) {
		return false
	}
	a, errA := os.Stat(output)
	b, errB := os.Stat(other)
	if errA != nil && errB != nil && filepath.Base(output) == filepath.Base(other) {
		a, errA = os.Stat(filepath.Dir(output))
		b, errB = os.Stat(filepath.Dir(other))
	}
	return errA == nil && errB == nil && os.SameFile(a, b)
}
