package cli

import (
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"vitro/internal/report"
	"vitro/internal/report/html"
	"vitro/internal/report/pprof"
)

// outputFlags name the files for a profile's views.
type outputFlags struct {
	json, html, pprof string
}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.json, "json", "", "save the profile as JSON in `FILE`")
	cmd.Flags().StringVar(&f.html, "html", "", "save the report as one web page in `FILE`")
	cmd.Flags().StringVar(&f.pprof, "pprof", "", "save the profile for 'go tool pprof' in `FILE`")
}

// A result is what a tool has gathered from some processes.
type result interface {
	FirstProcess() report.Process
}

// An output is a view of a result, and where it goes.
type output[R result] struct {
	file  report.Pattern // standard error, if empty
	write func(R, io.Writer) error
	// spare is the view that goes to standard error if the file cannot be written, so that a run is not lost.
	spare func(R, io.Writer) error
}

func (f *outputFlags) outputs() []output[*report.Profile] {
	return slices.DeleteFunc([]output[*report.Profile]{
		{report.Pattern(f.json), (*report.Profile).WriteJSON, (*report.Profile).WriteJSON},
		{file: report.Pattern(f.html), write: html.Write},
		{file: report.Pattern(f.pprof), write: pprof.Write},
	}, func(o output[*report.Profile]) bool { return o.file == "" })
}

// save writes, to each file that the pattern gives, the sum of the results whose processes share it.
func (o output[R]) save(results []R, merge func(...R) R) (err error) {
	if o.file == "" {
		return o.write(merge(results...), os.Stderr)
	}
	shares := o.shares(results)
	for _, path := range slices.Sorted(maps.Keys(shares)) {
		sum := merge(shares[path]...)
		failure := report.WriteFile(path, func(w io.Writer) error { return o.write(sum, w) })
		if failure != nil && o.spare != nil {
			failure = errors.Join(failure, o.spare(sum, os.Stderr))
		}
		err = errors.Join(err, failure)
	}
	return err
}

// shares groups results by their files. One of several processes goes by the first.
func (o output[R]) shares(results []R) map[string][]R {
	shares := map[string][]R{}
	for _, r := range results {
		path := o.file.For(r.FirstProcess())
		shares[path] = append(shares[path], r)
	}
	return shares
}

// makeWritable gives each output the pattern that writablePattern does.
func makeWritable[R result](outputs []output[R], self report.Process) (err error) {
	for i, o := range outputs {
		if outputs[i].file, err = writablePattern(string(o.file), self); err != nil {
			return err
		}
	}
	return nil
}

// writablePattern returns the pattern for a flag's file, if it has one, once it is sure that self can write there.
func writablePattern(name string, self report.Process) (report.Pattern, error) {
	if name == "" {
		return "", nil
	}
	pattern := report.Pattern(name).ApartFromOtherRanks(self)
	return pattern, pattern.Check(self)
}
