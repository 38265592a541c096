package levelzero

import (
	"fmt"
	"time"
	"unsafe"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/metrics"
)

var (
	queryPools lazyTable[metrics.Pool]
	queries    lazyTable[metrics.Query]
	streamers  lazyTable[metrics.Streamer]
)

// A pool that skips execution needs no group.
func metricQueryPoolCreate(_ *context, d *zeDevice, group uintptr, desc *ze.MetricQueryPoolDesc, out *uintptr) error {
	m, err := d.measured()
	g := metricGroups.Lookup(group)
	switch {
	case err != nil:
		return err
	case desc.Type > ze.ZET_METRIC_QUERY_POOL_TYPE_EXECUTION:
		return ze.INVALID_ENUMERATION
	case desc.Count == 0:
		return ze.INVALID_SIZE
	case desc.Type == ze.ZET_METRIC_QUERY_POOL_TYPE_EXECUTION:
		return queryPools.give(out, metrics.NewSkippingPool(desc.Count))
	case g == nil:
		return ze.INVALID_NULL_HANDLE
	}
	p, err := m.NewPool(g, desc.Count)
	if err != nil {
		return err
	}
	return queryPools.give(out, p)
}

func metricQueryPoolDestroy(p *metrics.Pool) error { return queryPools.withdraw(p) }

func metricQueryCreate(p *metrics.Pool, slot uint32, out *uintptr) error {
	q, err := p.Query(slot)
	if err != nil {
		return err
	}
	return queries.give(out, q)
}

func metricQueryDestroy(q *metrics.Query) error {
	q.Reset()
	return queries.withdraw(q)
}

func metricQueryReset(q *metrics.Query) error {
	q.Reset()
	return nil
}

func metricQueryGetData(q *metrics.Query, out *sized) error {
	room, err := out.whole(q.Size())
	if room == nil {
		return err
	}
	data, err := q.Data()
	copy(room, data)
	return err
}

func commandListAppendMetricQueryBegin(l *list, q *metrics.Query) error {
	return l.add(q.Begin(), order{})
}

func commandListAppendMetricQueryEnd(l *list, q *metrics.Query, o order) error {
	return l.add(q.End(), o)
}

// No cache lies between a kernel and its counts.
func commandListAppendMetricMemoryBarrier(l *list) error { return appendBarrier(l, order{}) }

func metricStreamerOpen(_ *context, d *zeDevice, g *metrics.Group, desc *ze.MetricStreamerDesc, notify uintptr, out *uintptr) error {
	m, err := d.measured()
	if err != nil {
		return err
	}
	options := metrics.StreamOptions{Period: time.Duration(desc.SamplingPeriod), NotifyEvery: int(desc.NotifyEveryNReports)}
	switch e := events.Lookup(notify); {
	case notify == 0:
	case e == nil:
		return ze.INVALID_NULL_HANDLE
	case e.pool.counterBased:
		return errCounterBased
	default:
		options.Event = &e.own
	}
	s, err := m.NewStreamer(g, options)
	if err != nil {
		return err
	}
	if err := streamers.give(out, s); err != nil {
		s.Close()
		return err
	}
	desc.SamplingPeriod, desc.NotifyEveryNReports = uint32(s.Period), uint32(s.NotifyEvery)
	return nil
}

func metricStreamerClose(s *metrics.Streamer) error {
	s.Close()
	return streamers.withdraw(s)
}

// Asked for a size, it gives the most that a read can bring, since more reports may come before the read.
func metricStreamerReadData(s *metrics.Streamer, reports uint32, out *sized) error {
	most := s.Room(int(reports))
	if *out.size == 0 || out.first == nil {
		return give(out.size, uint64(most))
	}
	n, dropped := s.Read(unsafe.Slice(out.first, min(*out.size, uint64(most))), int(reports))
	if *out.size = uint64(n); dropped {
		return fmt.Errorf("%w: the streamer was full, and lost its oldest reports", ze.WARNING_DROPPED_DATA)
	}
	return nil
}

func commandListAppendMetricStreamerMarker(l *list, s *metrics.Streamer, value uint32) error {
	return l.add(s.Marker(value), order{})
}
