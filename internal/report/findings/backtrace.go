package findings

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
	"vitro/internal/report"
)

func (p *Printer) host(f *Finding) {
	toldAlready := f.Call != "" && len(f.Host) == 1 && f.Host[0].Line > 0 && f.Process.Rank == nil
	if len(f.Host) == 0 || f.Kind == Unchecked || toldAlready {
		return
	}
	title, most := "enqueued", maxShownFrames
	if f.Call != "" {
		title, most = "called", maxNoteFrames
	}
	if f.Process.Rank != nil {
		title += " in " + f.Process.Name()
	}
	p.page.Line(report.Plain, indent+title+" from")
	for _, frame := range brief(f.Host, most) {
		p.page.Line(report.Faint, indent+indent+frame)
	}
}

// isUsers reports whether the frame is a known line of the user's own code.
func (f HostFrame) isUsers() bool {
	inSystemLibrary := strings.HasPrefix(f.Module, "/usr/lib") || strings.HasPrefix(f.Module, "/lib")
	return f.Line > 0 && !inSystemLibrary && !ir.IsSystemHeader(f.File)
}

// brief returns at most that many lines for a backtrace. A run of frames that are not the user's, such
// as a runtime's or an interpreter's, is one line: that of its entry point. Where nothing is known to
// be the user's, a run ends with its module.
func brief(frames []HostFrame, most int) (lines []string) {
	known := slices.ContainsFunc(frames, HostFrame.isUsers)
	for i, skipped := 0, 0; i < len(frames) && len(lines) < most; i++ {
		f := frames[i]
		if next := i + 1; next < len(frames) && !f.isUsers() && !frames[next].isUsers() && (known || i > 0 && frames[next].Module == f.Module) {
			skipped++
			continue
		}
		text := f.String()
		if skipped > 0 {
			text += fmt.Sprintf(", through %d more", skipped)
		}
		lines, skipped = append(lines, text), 0
	}
	return lines
}

func (f HostFrame) String() string {
	place := fmt.Sprintf("%s+%#x", filepath.Base(f.Module), f.Offset)
	if f.Line > 0 {
		place = Place{File: f.File, Line: f.Line}.String()
	}
	if f.Function == "" {
		return place
	}
	return f.Function + " at " + place
}
