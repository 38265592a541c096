package cli

import (
	"bufio"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"vitro/internal/report"
	"vitro/internal/spawn"
)

// fileNamesHelp ends the help of each command that saves what a program's processes did.
const fileNamesHelp = `

In a file name, %p is a process id and %r an MPI rank: each gets a file of its own. - is standard output.`

// addFileFlag adds a flag that names an output.
func addFileFlag(cmd *cobra.Command, file *report.Pattern, name, usage string) {
	cmd.Flags().StringVar((*string)(file), name, "", usage)
}

func addLogFlag(cmd *cobra.Command, file *report.Pattern, what string) {
	addFileFlag(cmd, file, "log-file", "write "+what+" to `FILE` instead of standard error")
}

// standIn describes the program itself, for a run in which no process has left a record.
func standIn(exit spawn.Exit) report.Process {
	p := report.CurrentProcess(os.Getenv)
	p.PID = exit.PID
	return p
}

// inputs are files that a command reads, and what they are to it.
type inputs struct {
	role  string
	paths []string
}

// claimFiles makes sure, before a program runs, that its outputs can be written and destroy neither
// the inputs nor each other. It changes them so that they are apart from those of other ranks.
func claimFiles(read inputs, files ...*report.Pattern) error {
	self := report.CurrentProcess(os.Getenv)
	var paths []string
	for _, file := range files {
		*file = file.ApartFromOtherRanks(self)
		if err := file.Check(self); err != nil {
			return err
		}
		paths = append(paths, file.For(self))
	}
	return refuseOverlap(read, paths)
}

func refuseOverlap(read inputs, outputs []string) error {
	for i, path := range outputs {
		overwritten := func(other string) bool { return report.Overwrites(path, other) }
		if slices.ContainsFunc(read.paths, overwritten) {
			return usagef("the results would overwrite %s %s", read.role, path)
		}
		if slices.ContainsFunc(outputs[:i], overwritten) {
			return usagef("%s is named for two outputs, which need different files", path)
		}
	}
	return nil
}

// A result is what a tool has gathered from some processes.
type result interface {
	FirstProcess() report.Process
}

// byFile groups results by the files that a pattern gives them, in order of those.
func byFile[R result](file report.Pattern, results []R) (paths []string, shares map[string][]R) {
	shares = map[string][]R{}
	for _, r := range results {
		path := file.For(r.FirstProcess())
		shares[path] = append(shares[path], r)
	}
	return slices.Sorted(maps.Keys(shares)), shares
}

// An output is a view of a result, and where it goes.
type output[R result] struct {
	file  report.Pattern
	write func(R, io.Writer) error
	// rescued says that it goes to standard error if the file cannot be written, so that a run is not lost.
	rescued bool
}

// named leaves out the outputs for which no file was asked.
func named[R result](outputs ...output[R]) []output[R] {
	return slices.DeleteFunc(outputs, func(o output[R]) bool { return o.file == "" })
}

// save writes, to each file of each output, the sum of the results whose processes share it.
func save[R result](outputs []output[R], results []R, merge func(...R) R) (err error) {
	for _, o := range outputs {
		paths, shares := byFile(o.file, results)
		for _, path := range paths {
			sum := merge(shares[path]...)
			failure := report.WriteFile(path, func(w io.Writer) error { return o.write(sum, w) })
			if failure != nil && o.rescued {
				failure = errors.Join(failure, o.write(sum, os.Stderr))
			}
			err = errors.Join(err, failure)
		}
	}
	return err
}

// newLogs returns the files for lines of text. What cannot go to one goes to standard error.
func newLogs(file report.Pattern) *report.Files[*bufio.Writer] {
	return &report.Files[*bufio.Writer]{Pattern: file, Start: bufio.NewWriter, Spare: os.Stderr}
}
