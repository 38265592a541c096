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

// An output is a view of the profile, and where it goes.
type output struct {
	file  report.Pattern // standard error, if empty
	write func(*report.Profile, io.Writer) error
	// spare is the view that goes to standard error if the file cannot be written, so that a run is not lost.
	spare func(*report.Profile, io.Writer) error
}

func (f *outputFlags) outputs() []output {
	return slices.DeleteFunc([]output{
		{report.Pattern(f.json), (*report.Profile).WriteJSON, (*report.Profile).WriteJSON},
		{file: report.Pattern(f.html), write: html.Write},
		{file: report.Pattern(f.pprof), write: pprof.Write},
	}, func(o output) bool { return o.file == "" })
}

// save writes, to each file that the pattern gives, the sum of the profiles whose processes share it.
func (o output) save(profiles []*report.Profile) (err error) {
	if o.file == "" {
		return o.write(report.Merge(profiles...), os.Stderr)
	}
	shares := o.shares(profiles)
	for _, path := range slices.Sorted(maps.Keys(shares)) {
		p := report.Merge(shares[path]...)
		failure := report.WriteFile(path, func(w io.Writer) error { return o.write(p, w) })
		if failure != nil && o.spare != nil {
			failure = errors.Join(failure, o.spare(p, os.Stderr))
		}
		err = errors.Join(err, failure)
	}
	return err
}

// shares groups profiles by their files. One of several processes goes by the first.
func (o output) shares(profiles []*report.Profile) map[string][]*report.Profile {
	shares := map[string][]*report.Profile{}
	for _, p := range profiles {
		var first report.Process
		if len(p.Processes) > 0 {
			first = p.Processes[0]
		}
		path := o.file.For(first)
		shares[path] = append(shares[path], p)
	}
	return shares
}

// writablePattern returns the pattern for a flag's file, if it has one, once it is sure that self can write there.
func writablePattern(name string, self report.Process) (report.Pattern, error) {
	if name == "" {
		return "", nil
	}
	pattern := report.Pattern(name).ApartFromOtherRanks(self)
	return pattern, pattern.Check(self)
}
