package findings

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"vitro/internal/report"
)

// These are the parts of SARIF 2.1.0 that a report uses.
type (
	sarifLog struct {
		Schema  string      `json:"$schema"`
		Version string      `json:"version"`
		Runs    [1]sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID          Kind      `json:"id"`
		Description sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		Rule         Kind               `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    []sarifLocation    `json:"locations,omitempty"`
		Related      []sarifLocation    `json:"relatedLocations,omitempty"`
		Stacks       []sarifStack       `json:"stacks,omitempty"`
		Count        uint64             `json:"occurrenceCount"`
		Fingerprints map[string]string  `json:"partialFingerprints"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifSuppression struct {
		Kind string `json:"kind"`
	}
	sarifLocation struct {
		Physical sarifPhysical  `json:"physicalLocation,omitzero"`
		Logical  []sarifLogical `json:"logicalLocations,omitempty"`
		Message  sarifText      `json:"message,omitzero"`
	}
	sarifPhysical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region,omitzero"`
	}
	sarifRegion struct {
		Line   int `json:"startLine"`
		Column int `json:"startColumn,omitempty"`
	}
	sarifLogical struct {
		Name string `json:"fullyQualifiedName"`
		Kind string `json:"kind"`
	}
	sarifStack struct {
		Message sarifText    `json:"message"`
		Frames  []sarifFrame `json:"frames"`
	}
	sarifFrame struct {
		Location sarifLocation `json:"location"`
		Module   string        `json:"module,omitempty"`
	}
)

// WriteSARIF writes the report for code scanning services and editors.
func (r *Report) WriteSARIF(w io.Writer) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "Vitro", Version: r.Vitro}
	for _, row := range kinds {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{row.kind, sarifText{row.meaning}})
	}
	for f := range r.All() {
		result := f.sarif()
		if len(run.Results) >= len(r.Findings)+len(r.Notes) {
			result.Suppressions = []sarifSuppression{{"external"}}
		}
		run.Results = append(run.Results, result)
	}
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	return report.NewEncoder(w).Encode(sarifLog{schema, "2.1.0", [1]sarifRun{run}})
}

func (f *Finding) sarif() sarifResult {
	result := sarifResult{
		Rule: f.Kind, Level: "error", Message: sarifMessage(cmp.Or(f.Message, string(f.Kind))), Count: max(f.Count, 1),
		Fingerprints: map[string]string{"vitro/v1": f.fingerprint()},
	}
	if f.Note {
		result.Level = "note"
	}
	if at := f.location(); at.File != "" || f.Kernel != "" {
		result.Locations = []sarifLocation{sarifLocationOf(at, f.Kernel, f.actor(&f.Site))}
	}
	if f.Other != nil {
		result.Related = []sarifLocation{sarifLocationOf(f.Other.Place, f.Kernel, cmp.Or(f.actor(f.Other), f.otherSide()))}
	}
	for i, site := range f.sites() {
		stack := sarifStack{Message: sarifText{[...]string{"calls in the kernel", "calls of the other side"}[i]}}
		for _, call := range site.Calls {
			stack.Frames = append(stack.Frames, sarifFrame{Location: sarifLocationOf(call.Place, call.Function, "")})
		}
		if len(stack.Frames) > 1 {
			result.Stacks = append(result.Stacks, stack)
		}
	}
	host := sarifStack{Message: sarifText{"calls on the host"}}
	for _, h := range f.Host {
		host.Frames = append(host.Frames, sarifFrame{sarifLocationOf(Place{File: h.File, Line: h.Line}, h.Function, ""), h.Module})
	}
	if host.Frames != nil {
		result.Stacks = append(result.Stacks, host)
	}
	return result
}

// fingerprint stays the same when lines are added around a finding.
func (f *Finding) fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{string(f.Kind), f.Kernel, f.Call, f.Status, strings.TrimSpace(f.Source)}))
	return fmt.Sprintf("%x", sum[:8])
}

// sarifMessage escapes what a viewer would take for a link or a placeholder.
func sarifMessage(text string) sarifText {
	return sarifText{strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}").Replace(text)}
}

func sarifLocationOf(at Place, function, message string) (l sarifLocation) {
	l.Message = sarifMessage(message)
	if function != "" {
		l.Logical = []sarifLogical{{function, "function"}}
	}
	if at.File == "" {
		return l
	}
	uri := url.URL{Path: at.File}
	if filepath.IsAbs(at.File) {
		uri.Scheme = "file"
	}
	l.Physical.Artifact.URI = uri.String()
	if at.Line > 0 {
		l.Physical.Region = sarifRegion{at.Line, max(at.Column, 0)}
		if at.Column > 0 && at.Column <= len(at.Source) {
			l.Physical.Region.Column = utf8.RuneCountInString(at.Source[:at.Column-1]) + 1
		}
	}
	return l
}
