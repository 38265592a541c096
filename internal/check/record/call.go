package record

import (
	"sync/atomic"

	"vitro/internal/calls"
	"vitro/internal/report/findings"
)

const maxCallSites = 1 << 12

type callSite struct {
	kind         findings.Kind
	call, status string
	stack        calls.Stack
}

// NoteCall counts a note about the API call that this thread is making. It returns the note's count,
// or nil if there is no room for it. A note whose count has gone back to zero is not reported.
func (r *Recorder) NoteCall(kind findings.Kind, c *calls.Call, message func() string) *atomic.Uint64 {
	site := callSite{kind: kind, call: c.Name, stack: calls.CallersStack()}
	if c.Status != 0 {
		site.status = c.StatusName
	}
	r.mu.Lock()
	count, known := r.callSites[site]
	full := len(r.callSites) >= maxCallSites
	r.mu.Unlock()
	if count != nil {
		count.Add(1)
	}
	if known || full {
		return count
	}
	f := findings.Finding{Kind: kind, Note: true, Call: site.call, Status: site.status, Count: 1, Host: locate(&site.stack)}
	count = r.add(&f, func(*label) { f.Message = message() })
	r.mu.Lock()
	defer r.mu.Unlock()
	r.callSites[site] = count
	return count
}
