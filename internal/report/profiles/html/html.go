// Package html shows a profile as one page, which has no script and loads nothing.
//
// The page is in page.html and page.css. The code here only works out what they show.
package html

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
)

//go:embed *.html
var templates embed.FS

//go:embed page.css
var styles string

// shownFindings is how many findings lead the page. The others are only beside their lines.
const shownFindings = 8

// Write writes the page for p.
func Write(p *profiles.Profile, w io.Writer) error {
	t, err := template.New("").Funcs(template.FuncMap{
		"text": report.Printable, "duration": report.Duration, "bytes": report.ByteCount, "plural": report.Plural,
		"join": strings.Join, "grouped": grouped, "percent": percent, "share": share[time.Duration],
	}).ParseFS(templates, "*.html")
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, "page.html", newPage(p))
}

// A page is what the templates see.
type page struct {
	*profiles.Profile
	Styles template.CSS
	Total  profiles.Timing

	Kernels   []kernel
	Findings  []finding // the first few
	More      int       // how many findings follow those
	Rooflines []roofline

	CountedTimes, LinesAdvice string
}

type kernel struct {
	*profiles.Kernel
	Anchor string
	Spread *profiles.Spread
	Heat   *heatMap // nil unless it was counted
}

type finding struct {
	profiles.Finding
	Anchor string // of its line, or else of its kernel
}

func (f finding) Percent() float64 { return 100 * f.Share }

func newPage(p *profiles.Profile) *page {
	out := &page{Profile: p, Styles: styleSheet(), CountedTimes: profiles.CountedTimes, LinesAdvice: profiles.LinesAdvice}
	findings := p.Findings()
	findingsOf := map[*profiles.Kernel][]profiles.Finding{}
	for _, f := range findings {
		findingsOf[f.Kernel] = append(findingsOf[f.Kernel], f)
	}
	anchors := map[*profiles.Kernel]string{}
	for i := range p.Kernels {
		k := kernel{Kernel: &p.Kernels[i], Anchor: fmt.Sprint("k", i+1), Spread: p.Spread(&p.Kernels[i])}
		if k.Counters != nil {
			k.Heat = newHeatMap(p, k, findingsOf[k.Kernel])
		}
		out.Total.Add(k.Timing)
		out.Kernels, anchors[k.Kernel] = append(out.Kernels, k), k.Anchor
	}
	for _, f := range findings[:min(len(findings), shownFindings)] {
		out.Findings = append(out.Findings, finding{f, lineAnchor(anchors[f.Kernel], f.Kernel, f.File, f.Line)})
	}
	out.More = len(findings) - len(out.Findings)
	for _, roof := range p.Roofs {
		if r := newRoofline(roof, out.Kernels); len(r.Marks) > 0 {
			out.Rooflines = append(out.Rooflines, r)
		}
	}
	return out
}

// lineAnchor names a line's row without any text of the user's.
func lineAnchor(kernelAnchor string, k *profiles.Kernel, file string, number int) string {
	if i := slices.IndexFunc(k.Lines, func(l profiles.Line) bool { return l.File == file && l.Line == number }); i >= 0 && number > 0 {
		return fmt.Sprint(kernelAnchor, "-", i)
	}
	return kernelAnchor
}

// styleSheet adds the rules by which a checked button chooses what a heat map shows.
func styleSheet() template.CSS {
	var rules strings.Builder
	for c := range counters.NumCounters {
		chosen := fmt.Sprintf(`.heat:has([value="%d"]:checked)`, c)
		fmt.Fprintf(&rules, "%[1]s tr { --heat: var(--h%[2]d, 0) } %[1]s .c%[2]d { display: inline }\n", chosen, c)
	}
	return template.CSS(styles + rules.String())
}

// grouped writes a number with its digits in threes.
func grouped(n uint64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func share[T uint64 | time.Duration](part, whole T) float64 {
	return float64(part) / float64(max(whole, 1))
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
