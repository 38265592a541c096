package metrics

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/must"
)

const source = `
kernel void spread(global float *out, global const char *in) {
	size_t i = get_global_id(0);
	out[8 * i] = in[i];
}`

const items = 256

// rig is a device of two sub-devices, with a kernel to run.
type rig struct {
	*testing.T
	*cputest.Program
	device *Device
}

func newRig(t *testing.T, more ...Source) *rig {
	p := cputest.Build(t, cputest.Target{Threads: 2}, source, "")
	service := Start(p.Queue.Context.Runtime, filepath.Join(t.TempDir(), "ledgers"), more...)
	service.Split(p.Queue.Device, must.Get(core.Partition(p.Queue.Device, []int{1, 1})))
	return &rig{t, p, service.Device(p.Queue.Device)}
}

func (r *rig) group(name string, sampling Sampling) *Group {
	groups := must.Get(r.device.Groups())
	return groups[slices.IndexFunc(groups, func(g *Group) bool { return g.Name == name && g.Sampling == sampling })]
}

func (r *rig) want(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got the error %v, want %v", err, want)
	}
}

// launch runs the kernel, and reports whether it wrote anything.
func (r *rig) launch() bool {
	out := make([]float32, 8*items)
	r.Program.Run("spread", cputest.Range1D(items, 64), cputest.Buffer(out), cputest.Buffer(slices.Repeat([]byte{1}, items)))
	return out[0] == 1
}

func (r *rig) do(c core.Command) {
	r.want(errors.Join(r.Queue.Enqueue(c, nil, nil), r.Queue.Finish(core.Forever)), nil)
}

func (r *rig) query(g *Group) *Query { return must.Get(must.Get(r.device.NewPool(g, 1)).Query(0)) }

func (r *rig) measure(g *Group, launches int) []byte {
	q := r.query(g)
	r.do(q.Begin())
	for range launches {
		r.launch()
	}
	r.do(q.End())
	return must.Get(q.Data())
}

// column returns one metric's values in a set.
func column(g *Group, raw []byte, name string, set int) (values []Value) {
	all, metrics := slices.Collect(must.Get(must.Get(g.Layout()).Read(raw)).Values(set, false)), g.Metrics()
	for i, v := range all {
		if metrics[i%len(metrics)].Name == name {
			values = append(values, v)
		}
	}
	return values
}

func sum(values []Value) (total uint64) {
	for _, v := range values {
		total += v.Count
	}
	return total
}

func TestQuerySetsSumToTheCountsOnPaper(t *testing.T) {
	r := newRig(t)
	g := r.group("MemoryAccess", EventBased)
	raw := r.measure(g, 3)
	// Each warp loads one sector, and stores to 32.
	for name, want := range map[string]uint64{
		"GlobalLoadBytes": items, "GlobalStoreBytes": 4 * items, "GlobalRequests": 2 * items / 32, "GlobalSectors": 33 * items / 32,
	} {
		first, second, all := sum(column(g, raw, name, 0)), sum(column(g, raw, name, 1)), sum(column(g, raw, name, AllSets))
		if all != 3*want || first != all/2 || second != all/2 {
			t.Errorf("%s: sets of %d and %d, and %d in all; want halves of %d", name, first, second, all, 3*want)
		}
	}
	if got := column(g, raw, "SectorsPerRequest", AllSets)[0].Ratio; got != 16.5 {
		t.Errorf("SectorsPerRequest is %v, want 16.5", got)
	}
	if got := sum(column(g, raw, "CountedLaunches", AllSets)); got != 3 {
		t.Errorf("CountedLaunches is %d, want 3", got)
	}
}

func TestComputeBasicRunsPlainCodeAndAccountsForAllTime(t *testing.T) {
	r := newRig(t)
	g := r.group("ComputeBasic", EventBased)
	raw := r.measure(g, 2)
	of := func(name string) Value { return column(g, raw, name, AllSets)[0] }
	if of("Launches").Count != 2 || of("CountedLaunches").Count != 0 || of("ThreadTime").Count == 0 {
		t.Errorf("%d launches, %d counted, in %d ns", of("Launches").Count, of("CountedLaunches").Count, of("ThreadTime").Count)
	}
	if rest := of("GPU_BUSY").Ratio - of("XVE_ACTIVE").Ratio - of("XVE_STALL").Ratio; max(rest, -rest) > 0.01 {
		t.Errorf("active and stalled differ from busy by %v", rest)
	}
}

func TestQueriesNestAndStartAfresh(t *testing.T) {
	r := newRig(t)
	g := r.group("Execution", EventBased)
	outer, inner := r.query(g), r.query(g)
	r.do(outer.Begin())
	for range 2 {
		r.launch()
		r.do(inner.Begin())
		r.launch()
		r.do(inner.End())
	}
	_, err := outer.Data()
	r.want(err, ErrNotReady)
	r.do(outer.End())
	r.launch()
	for q, want := range map[*Query]uint64{outer: 4 * items, inner: items} {
		if got := sum(column(g, must.Get(q.Data()), "WorkItems", AllSets)); got != want {
			t.Errorf("got %d work-items, want %d", got, want)
		}
	}
	outer.Reset()
	_, err = outer.Data()
	r.want(err, ErrNotReady)
}

func TestSkippingQueryRunsNothing(t *testing.T) {
	r := newRig(t)
	q := must.Get(NewSkippingPool(1).Query(0))
	r.do(q.Begin())
	inside := r.launch()
	r.do(q.End())
	if after := r.launch(); inside || !after {
		t.Errorf("the kernel ran inside the query: %v, and after it: %v", inside, after)
	}
}

func TestCustomGroup(t *testing.T) {
	r := newRig(t)
	counter, accesses := r.device.Programmables()[0], r.device.Programmables()[1]
	g := r.device.NewGroup("mine", "", EventBased)
	cases := []struct {
		from   *Programmable
		values []uint32
		want   Value
	}{
		{accesses, nil, Value{Count: 2 * items}},
		{accesses, []uint32{measureBytes, 0, 0, 1}, Value{Count: items}},
		{accesses, []uint32{measureRequests, 0, onlyLoads, 4}, Value{}},
		{accesses, []uint32{measureCost, 0, onlyStores}, Value{Count: items}},
		{accesses, []uint32{measureExcess}, Value{Count: items - items/8}},
		{accesses, []uint32{measureAccesses, 1}, Value{}},
		{counter, []uint32{0, 2}, Value{IsRatio: true, Ratio: 32}},
	}
	var want []Value
	for _, c := range cases {
		m := must.Get(c.from.NewMetric("m", "", c.values))
		r.want(errors.Join(g.Add(m), g.Add(m)), nil)
		want = append(want, c.want)
	}
	r.want(r.device.Activate([]*Group{g}), ErrInvalid)
	r.want(errors.Join(g.Close(), r.device.Activate([]*Group{g})), nil)
	if got := column(g, r.measure(g, 1), "m", AllSets); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	member, predefined := g.Metrics()[0], r.group("Execution", EventBased)
	r.want(g.Remove(member), ErrInUse)
	r.want(g.Destroy(), ErrInUse)
	r.want(r.device.Activate([]*Group{g, predefined}), ErrInvalid)
	r.want(r.device.Activate(nil), nil)
	r.want(member.Destroy(), ErrInUse)
	r.want(g.Add(predefined.Metrics()[0]), ErrInvalid)
	r.want(predefined.Add(member), ErrInvalid)
	r.want(r.device.NewGroup("timed", "", TimeBased).Add(member), ErrInvalid)
	r.want(errors.Join(g.Remove(member), member.Destroy()), nil)
	r.want(g.Remove(member), ErrInvalid)
	_, err := accesses.NewMetric("m", "", []uint32{0, 0, 0, 3})
	r.want(err, ErrInvalid)
}

func (r *rig) stream(name string, options StreamOptions) (*Group, *Streamer) {
	g := r.group(name, TimeBased)
	_, err := r.device.NewStreamer(g, options)
	r.want(err, ErrNotReady)
	r.want(r.device.Activate([]*Group{g}), nil)
	s := must.Get(r.device.NewStreamer(g, options))
	r.Cleanup(s.Close)
	_, err = r.device.NewStreamer(g, options)
	r.want(err, ErrInUse)
	return g, s
}

func readAll(s *Streamer) (raw []byte, dropped bool) {
	raw = make([]byte, s.Room(1<<30))
	n, dropped := s.Read(raw, 1<<30)
	return raw[:n], dropped
}

func TestStreamerReportsLeaveNoGap(t *testing.T) {
	r := newRig(t)
	r.launch()
	event := new(core.Event)
	g, s := r.stream("Execution", StreamOptions{Period: 10 * time.Millisecond, NotifyEvery: 3, Event: event})
	r.do(s.Marker(7))
	r.launch()
	r.do(s.Marker(8))
	r.do(s.Marker(9))
	r.want(event.Wait(core.Forever), nil)
	raw, _ := readAll(s)
	if got := sum(column(g, raw, "WorkItems", 0)); got != items {
		t.Errorf("got %d work-items, want %d", got, items)
	}
	markers := slices.DeleteFunc(column(g, raw, "StreamMarker", 0), func(v Value) bool { return v.Count == 0 })
	if !slices.Equal(markers, []Value{{Count: 7}, {Count: 8}, {Count: 9}}) {
		t.Errorf("the markers are %v", markers)
	}
	begins, lengths := column(g, raw, "QueryBeginTime", 0), column(g, raw, "GpuTime", 0)
	for i := range begins[1:] {
		if lengths[i].Count == 0 || begins[i].Count+lengths[i].Count != begins[i+1].Count {
			t.Fatalf("report %d begins at %d and lasts %d, but the next begins at %d", i, begins[i].Count, lengths[i].Count, begins[i+1].Count)
		}
	}
}

func TestFullStreamerLosesItsOldestAndSaysSo(t *testing.T) {
	g, s := newRig(t).stream("ComputeBasic", StreamOptions{Period: time.Hour})
	s.update(func() {
		now := device.Now()
		for i := range minCapacity + 5 {
			s.report(now+device.Time(i+1), uint32(i))
		}
	})
	raw, dropped := readAll(s)
	if markers := column(g, raw, "StreamMarker", 0); !dropped || len(markers) != minCapacity || markers[0].Count != 5 {
		t.Errorf("dropped: %v, with %d reports from number %d", dropped, len(markers), markers[0].Count)
	}
	if raw, dropped = readAll(s); dropped || len(raw) != 0 {
		t.Errorf("the next read has %d bytes, and dropped: %v", len(raw), dropped)
	}
}

// lateSource counts how often the service turns to it.
type lateSource struct {
	activitySource
	missing            error
	opened, configured int
}

func (s *lateSource) Open(device.Device) (Catalog, error) {
	s.opened++
	return Catalog{Groups: []GroupSpec{group("Late", "", 9, nil)}}, s.missing
}

func (s *lateSource) Configure(quantities []Quantity) (Configuration, error) {
	s.configured++
	return s.activitySource.Configure(quantities)
}

func TestSourcesLoadLateAndMayBeMissing(t *testing.T) {
	missing, present := &lateSource{missing: errors.New("no library")}, new(lateSource)
	r := newRig(t, missing, present)
	if r.launch(); present.opened != 0 {
		t.Error("the source was opened before anyone asked")
	}
	for range 2 {
		r.measure(r.group("Late", EventBased), 1)
	}
	if missing.configured != 0 || present.opened != 1 || present.configured != 1 {
		t.Errorf("the missing source is %+v, and the other %+v", missing, present)
	}
	for _, g := range must.Get(r.device.Groups()) {
		for _, m := range g.Metrics() {
			if m.Description == "" || len(m.Description) > 255 {
				t.Errorf("the description of %s has %d bytes", m.Name, len(m.Description))
			}
		}
	}
}
