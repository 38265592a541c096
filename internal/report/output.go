package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// rankVariables are those in which MPI launchers put a process's rank, the most specific first.
var rankVariables = []string{
	"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID",
}

// CurrentProcess describes this process, whose environment getenv reads.
func CurrentProcess(getenv func(string) string) Process {
	p := Process{PID: os.Getpid()}
	for _, name := range rankVariables {
		rank, err := strconv.Atoi(getenv(name))
		// Slurm calls a batch script rank 0 too, though it is no part of a parallel step.
		batchScript := name == "SLURM_PROCID" && rank == 0 && getenv("SLURM_STEP_ID") == ""
		if err == nil && rank >= 0 && !batchScript {
			p.Rank = &rank
			break
		}
	}
	return p
}

// A Pattern is the name of an output file, in which %p stands for a process id, %r for an MPI rank
// (0 outside MPI) and %% for a percent sign.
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

// isStream reports whether writing to path replaces nothing.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir() || StandardStream(path) != nil
}

// StandardStream returns standard output or error, if path is another name for one.
func StandardStream(path string) *os.File {
	if info, err := os.Stat(path); err == nil {
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if other, err := stream.Stat(); err == nil && os.SameFile(info, other) {
				return stream
			}
		}
	}
	return nil
}

// Check says why self could not write its file, and changes nothing. It spares the user a long run
// whose results have nowhere to go.
func (n Pattern) Check(self Process) error {
	path := n.For(self)
	info, err := os.Stat(path)
	switch {
	case StandardStream(path) != nil:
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

// WriteFile makes a file of what write writes. If path leads to standard output or error, what the
// program has put there stays.
func WriteFile(path string, write func(io.Writer) error) error {
	if stream := StandardStream(path); stream != nil {
		return write(stream)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
