// Package probed is the file format of 'vitro run --probe', and its view.
package probed

import "vitro/internal/report"

// The parts of the format.
type (
	Results   = report.Probed
	Column    = report.ProbeColumn
	Reduction = report.ProbeMerge
	Values    = report.ProbeValues
	Kernel    = report.ProbedKernel
	Line      = report.ProbeLine
	Record    = report.ProbeRecord
)

// The reductions.
const (
	Sum = report.ProbeSum
	Min = report.ProbeMin
	Max = report.ProbeMax
)

// Read reads saved results.
func Read(path string) (*Results, error) { return report.ReadProbed(path) }

// Merge sums up results.
func Merge(parts ...*Results) *Results { return report.MergeProbed(parts...) }
