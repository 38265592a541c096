package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"vitro/internal/report"
	"vitro/internal/report/findings"
	"vitro/internal/report/probed"
	"vitro/internal/report/profiles"
)

type reportFlags struct {
	files    profileFiles
	sarif    report.Pattern
	baseline baselineFlags
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE... [flags]",
		Short: "Show saved profiles or findings, merge them, or compare profiles",
		Long: `Shows the sum of profiles that 'vitro profile --json' saved, with each kernel's spread over
their ranks or processes. Given the files of 'vitro check --json', it shows each bug once,
and given those of 'vitro run --probe', their sum.

With --baseline it shows instead which counters have changed, and on which lines. Counters do
not vary from run to run, so --fail-above makes a performance test that has no noise.`,
		Example: `  vitro report profile.json --html profile.html
  vitro report profile.rank*.json
  vitro report findings.rank*.json --sarif all.sarif
  vitro report new.json --baseline old.json --fail-above 5%`,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.baseline.gated = cmd.Flags().Changed("fail-above")
			return f.run(args)
		},
	}
	f.files.add(cmd, "the sum")
	addFileFlag(cmd, &f.sarif, "sarif", "save findings as SARIF in `FILE`")
	f.baseline.add(cmd)
	return cmd
}

func (f *reportFlags) run(paths []string) error {
	if len(paths) == 0 {
		return usagef("name a profile that 'vitro profile --json' saved, or a file of findings")
	}
	if err := f.baseline.check(); err != nil {
		return err
	}
	files := load(paths)
	switch {
	case f.sarif != "" || files.have("findings"):
		return f.showFindings(files)
	case files.have("probe"):
		return f.showProbed(files)
	}
	return f.showProfiles(files)
}

func (f *reportFlags) showProfiles(files savedFiles) error {
	all, err := decodeProfiles(files)
	baselines, baselineErr := decodeProfiles(load(f.baseline.paths))
	if err := errors.Join(err, baselineErr); err != nil {
		return err
	}
	text, err := saveAgain(f.files.outputs(), all, profiles.Merge, slices.Concat(files.paths(), f.baseline.paths))
	if err != nil {
		return err
	}
	if len(baselines) > 0 {
		return f.baseline.compare(profiles.Merge(baselines...), profiles.Merge(all...), files.paths(), text)
	}
	return profiles.Merge(all...).WriteText(text)
}

// decodeProfiles returns profiles that can be summed up.
func decodeProfiles(files savedFiles) ([]*profiles.Profile, error) {
	all, err := decodeAll(profiles.Format, files)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(all, func(p *profiles.Profile) bool { return len(p.Kernels) > 0 })
	for i, p := range all {
		if len(p.Kernels) == 0 {
			continue
		}
		if p.Counted != all[first].Counted {
			return nil, fmt.Errorf("%s and %s cannot be merged: only one was made with --counters", files[first].Path, files[i].Path)
		}
		warnOfCompilers(files[first].Path, all[first], files[i].Path, p)
	}
	return all, nil
}

func (f *reportFlags) showFindings(files savedFiles) error {
	if err := f.refuseProfileFlags("findings"); err != nil {
		return err
	}
	all, err := decodeAll(findings.Format, files)
	if err != nil {
		return err
	}
	text, err := saveAgain(findingsOutputs(f.files.json, f.sarif), all, findings.Merge, files.paths())
	if err != nil {
		return err
	}
	return findings.Merge(all...).WriteText(text)
}

func (f *reportFlags) showProbed(files savedFiles) error {
	if err := f.refuseProfileFlags("a probe's results"); err != nil {
		return err
	}
	all, err := decodeAll(probed.Format, files)
	if err != nil {
		return err
	}
	first := slices.IndexFunc(all, func(p *probed.Results) bool { return len(p.Kernels) > 0 })
	for i, p := range all {
		if len(p.Kernels) > 0 && !p.SameProbe(all[first]) {
			return fmt.Errorf("%s and %s cannot be merged: they are from different probes", files[first].Path, files[i].Path)
		}
	}
	text, err := saveAgain(probedOutputs(f.files.json), all, probed.Merge, files.paths())
	if err != nil {
		return err
	}
	return probed.Merge(all...).WriteText(text)
}

func (f *reportFlags) refuseProfileFlags(what string) error {
	if f.files.html != "" || f.files.pprof != "" || len(f.baseline.paths) > 0 {
		return usagef("--html, --pprof and --baseline are for profiles, not for %s", what)
	}
	return nil
}

// saveAgain is save for results that were read from files. It returns where
// the text is to go: standard output, if no file has taken it.
func saveAgain[R result](outputs []output[R], results []R, merge func(...R) R, read []string) (text io.Writer, err error) {
	var written []string
	for i := range outputs {
		paths, _ := byFile(outputs[i].file, results)
		written = append(written, paths...)
		outputs[i].rescued = false // what was read is still there
	}
	if err := refuseOverlap(inputs{"the input", read}, written); err != nil {
		return nil, err
	}
	text = os.Stdout
	if slices.ContainsFunc(written, func(path string) bool { return report.StandardStream(path) == os.Stdout }) {
		text = os.Stderr
	}
	return text, save(outputs, results, merge)
}

// savedFiles are the files that the user has named, each with its content or the reason that it has none.
type savedFiles []savedFile

type savedFile struct {
	report.Saved
	err error
}

func load(paths []string) (files savedFiles) {
	for _, path := range paths {
		saved, err := report.Load(path)
		files = append(files, savedFile{saved, err})
	}
	return files
}

func (files savedFiles) paths() (paths []string) {
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}

func (files savedFiles) have(field string) bool {
	return slices.ContainsFunc(files, func(f savedFile) bool { return f.Has(field) })
}

// decodeAll names every file that it cannot read.
func decodeAll[T any](format report.Format[T], files savedFiles) (all []*T, err error) {
	for _, f := range files {
		one, failure := format.Decode(f.Saved)
		switch {
		case f.err != nil:
			failure = f.err
		case failure == nil:
		case f.Has("traceEvents"):
			failure = fmt.Errorf("%s is a timeline: open it at https://ui.perfetto.dev", f.Path)
		case bytes.HasPrefix(f.Data, []byte("PK\x03\x04")):
			failure = fmt.Errorf("%s is not %s: if it is a capture, 'vitro replay' opens it", f.Path, format.Noun)
		}
		all, err = append(all, one), errors.Join(err, failure)
	}
	return all, err
}
