package levelzero

import (
	"fmt"
	"slices"
	"time"
	"unsafe"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/metrics"
	"vitro/internal/settings"
)

var (
	metricGroups  lazyTable[metrics.Group]
	metricHandles lazyTable[metrics.Metric]
)

// measured returns the device as the metrics service knows it.
func (d *zeDevice) measured() (*metrics.Device, error) {
	if theDriver.metrics == nil {
		return nil, fmt.Errorf("%w: %s=1 was not set when the driver was initialised", ze.DEPENDENCY_UNAVAILABLE, settings.ZetMetrics.Name)
	}
	return theDriver.metrics.Device(d.Device), nil
}

func metricGroupGet(d *zeDevice, out *counted[uintptr]) error {
	var groups []*metrics.Group
	m, err := d.measured()
	if err == nil {
		groups, err = m.Groups()
	}
	if err != nil {
		*out.count = 0
		return err
	}
	return metricGroups.giveAll(out, groups)
}

func samplingFlags(s metrics.Sampling) uint32 {
	return flagIf(s&metrics.EventBased != 0, ze.ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED) |
		flagIf(s&metrics.TimeBased != 0, ze.ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED)
}

func metricGroupGetProperties(g *metrics.Group, p *ze.MetricGroupProperties) error {
	members := g.Metrics()
	putText(p.Name[:], g.Name)
	putText(p.Description[:], g.Description)
	p.SamplingType, p.Domain, p.MetricCount = samplingFlags(g.Sampling), 0, uint32(len(members))
	var source uint32
	if len(members) > 0 {
		p.Domain, source = members[0].Domain(), members[0].Source()
	}
	if id := ze.Chained[ze.MetricSourceIDExp](&p.Base, ze.ZET_STRUCTURE_TYPE_METRIC_SOURCE_ID_EXP); id != nil {
		id.SourceID = source
	}
	if clock := ze.Chained[ze.MetricGlobalTimestampsResolutionExp](&p.Base, ze.ZET_STRUCTURE_TYPE_METRIC_GLOBAL_TIMESTAMPS_RESOLUTION_EXP); clock != nil {
		clock.TimerResolution, clock.TimestampValidBits = uint64(time.Second), 64
	}
	if kind := ze.Chained[ze.MetricGroupTypeExp](&p.Base, ze.ZET_STRUCTURE_TYPE_METRIC_GROUP_TYPE_EXP); kind != nil {
		kind.Type = flagIf(g.Custom, ze.ZET_METRIC_GROUP_TYPE_EXP_FLAG_USER_CREATED) | flagIf(!g.Custom, ze.ZET_METRIC_GROUP_TYPE_EXP_FLAG_OTHER)
	}
	return nil
}

// Metrics are on the device's clock.
func metricGroupGetGlobalTimestampsExp(_ *metrics.Group, withHost uint8, global, ofMetrics *uint64) error {
	err := deviceGetGlobalTimestamps(nil, global, ofMetrics)
	if withHost == 0 {
		*global = *ofMetrics
	}
	return err
}

func metricGet(g *metrics.Group, out *counted[uintptr]) error {
	return metricHandles.giveAll(out, g.Metrics())
}

var metricTypes = [...]uint32{
	metrics.Duration: ze.ZET_METRIC_TYPE_DURATION, metrics.Count: ze.ZET_METRIC_TYPE_EVENT,
	metrics.Throughput: ze.ZET_METRIC_TYPE_THROUGHPUT, metrics.Timestamp: ze.ZET_METRIC_TYPE_TIMESTAMP,
	metrics.Ratio: ze.ZET_METRIC_TYPE_RATIO, metrics.Raw: ze.ZET_METRIC_TYPE_RAW,
}

// metricTier is that of every metric: the first is for those that any user may want.
const metricTier = 1

func metricGetProperties(m *metrics.Metric, p *ze.MetricProperties) error {
	putText(p.Name[:], m.Name)
	putText(p.Description[:], m.Description)
	putText(p.Component[:], m.Component)
	putText(p.ResultUnits[:], m.Units)
	p.TierNumber, p.MetricType, p.ResultType = metricTier, metricTypes[m.Kind], ze.ZET_VALUE_TYPE_UINT64
	if m.Kind == metrics.Ratio {
		p.ResultType = ze.ZET_VALUE_TYPE_FLOAT32
	}
	if id := ze.Chained[ze.MetricSourceIDExp](&p.Base, ze.ZET_STRUCTURE_TYPE_METRIC_SOURCE_ID_EXP); id != nil {
		id.SourceID = m.Source()
	}
	return nil
}

func contextActivateMetricGroups(_ *context, d *zeDevice, given handleList) error {
	m, err := d.measured()
	if err != nil {
		return err
	}
	groups, err := lookUpAll(&metricGroups.Table, given)
	if err != nil {
		return err
	}
	return m.Activate(groups)
}

// The groups are put in order only if there is room for the sizes of their sets.
func deviceGetConcurrentMetricGroupsExp(d *zeDevice, given handleList, sizes, count *uint32) error {
	m, err := d.measured()
	if err != nil {
		return err
	}
	groups, err := lookUpAll(&metricGroups.Table, given)
	if err != nil {
		return err
	}
	sets := m.Concurrent(groups)
	room := (&counted[uint32]{count, sizes}).room(len(sets))
	if room == nil {
		return nil
	}
	for i := range room {
		room[i] = uint32(len(sets[i]))
	}
	return metricGroups.fill(unsafe.Slice(given.first, given.count), slices.Concat(sets...))
}
