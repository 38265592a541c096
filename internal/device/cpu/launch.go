package cpu

import "vitro/internal/device"

// launch is the task of running a kernel. Its pieces are work-groups.
type launch struct {
	plan         *plan
	args         []byte
	localBytes   int64
	printfBuffer uintptr
	sums         *sums // nil unless it is counted
	watchers     []device.Watcher
}

// runAlone runs some work-groups on the calling thread.
func (l *launch) runAlone(first, count uint64) error {
	return l.work(0, func() (uint64, uint64) {
		n := count
		count = 0
		return first, n
	})
}

func (l *launch) perform(s *seat) error { return l.work(s.index, s.claim) }

// work runs work-groups as a compute unit, until claim has none left.
func (l *launch) work(unit int, claim func() (first, count uint64)) error {
	l.busy(unit, true)
	defer l.busy(unit, false)
	w, err := takeWorkspace(unit)
	if err != nil {
		return err
	}
	defer w.putBack()
	r := racer{runner: runner{launch: l, workspace: w}, contest: l.plan.variant.contest}
	for first, count := claim(); count != 0; first, count = claim() {
		if r.contest == nil {
			err = r.runWith(l.plan.variant, first, count)
		} else {
			err = r.run(first, count)
		}
		if err != nil {
			break
		}
	}
	r.pause()
	if r.ready != nil {
		l.collect(w)
	}
	return err
}

// runner runs work-groups of one launch on one thread.
type runner struct {
	launch    *launch
	workspace *workspace
	ready     *variant // that the workspace is prepared for
}

func (r *runner) runWith(v *variant, first, count uint64) error {
	if v != r.ready {
		if err := r.workspace.prepare(r.launch, v); err != nil {
			return err
		}
		r.ready = v
	}
	return r.workspace.runGroups(r.launch.plan.kernel.name, first, count)
}

func (l *launch) running(on bool) {
	for _, w := range l.watchers {
		w.Running(on)
	}
}

func (l *launch) busy(unit int, on bool) {
	for _, w := range l.watchers {
		w.Busy(unit, on)
	}
}
