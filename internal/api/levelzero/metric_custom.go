package levelzero

import (
	"fmt"
	"unsafe"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/metrics"
)

var programmables lazyTable[metrics.Programmable]

func metricProgrammableGetExp(d *zeDevice, out *counted[uintptr]) error {
	m, err := d.measured()
	if err != nil {
		*out.count = 0
		return err
	}
	return programmables.giveAll(out, m.Programmables())
}

func metricProgrammableGetPropertiesExp(p *metrics.Programmable, out *ze.MetricProgrammableExpProperties) error {
	putText(out.Name[:], p.Name)
	putText(out.Description[:], p.Description)
	putText(out.Component[:], p.Component)
	out.TierNumber, out.Domain, out.ParameterCount = metricTier, p.Domain, uint32(len(p.Parameters))
	out.SamplingType, out.SourceID = samplingFlags(p.Sampling), p.Source()
	return nil
}

func metricProgrammableGetParamInfoExp(p *metrics.Programmable, out *counted[ze.MetricProgrammableParamInfoExp]) error {
	room := out.room(len(p.Parameters))
	for i := range room {
		info, parameter := &room[i], p.Parameters[i]
		putText(info.Name[:], parameter.Name)
		info.Type, info.ValueInfoType = ze.ZET_METRIC_PROGRAMMABLE_PARAM_TYPE_EXP_DISAGGREGATION, ze.ZET_VALUE_INFO_TYPE_EXP_UINT32
		info.DefaultValue, info.ValueInfoCount = uint64(parameter.Values[0].Value), uint32(len(parameter.Values))
	}
	return nil
}

func metricProgrammableGetParamValueInfoExp(p *metrics.Programmable, ordinal uint32, out *counted[ze.MetricProgrammableParamValueInfoExp]) error {
	if int(ordinal) >= len(p.Parameters) {
		return fmt.Errorf("%w: %s has no parameter %d", ze.INVALID_ARGUMENT, p.Name, ordinal)
	}
	choices := p.Parameters[ordinal].Values
	room := out.room(len(choices))
	for i := range room {
		room[i].ValueInfo = [2]uint64{uint64(choices[i].Value)}
		putText(room[i].Description[:], choices[i].Meaning)
	}
	return nil
}

func metricCreateFromProgrammableExp2(p *metrics.Programmable, count uint32, unions *uint64, name, description *byte, out *counted[uintptr]) error {
	return metricCreateFromProgrammableExp(p, unions, count, name, description, out)
}

func metricCreateFromProgrammableExp(p *metrics.Programmable, unions *uint64, count uint32, name, description *byte, out *counted[uintptr]) error {
	if int(count) > len(p.Parameters) {
		return fmt.Errorf("%w: %s has %d parameters, not %d", ze.INVALID_ARGUMENT, p.Name, len(p.Parameters), count)
	}
	values := make([]uint32, count)
	for i, union := range unsafe.Slice(unions, count) {
		values[i] = uint32(union)
	}
	m, err := p.NewMetric(textAt(name), textAt(description), values)
	if err != nil {
		return err
	}
	return metricHandles.giveAll(out, []*metrics.Metric{m})
}

func metricDestroyExp(m *metrics.Metric) error {
	if err := m.Destroy(); err != nil {
		return err
	}
	return metricHandles.withdraw(m)
}

func metricGroupCreateExp(d *zeDevice, name, description *byte, flags uint32, out *uintptr) error {
	m, err := d.measured()
	if err != nil {
		return err
	}
	for _, sampling := range [...]metrics.Sampling{metrics.EventBased, metrics.TimeBased, metrics.EventBased | metrics.TimeBased} {
		if flags == samplingFlags(sampling) {
			return metricGroups.give(out, m.NewGroup(textAt(name), textAt(description), sampling))
		}
	}
	return fmt.Errorf("%w: the sampling type %#x", ze.INVALID_ENUMERATION, flags)
}

func deviceCreateMetricGroupsFromMetricsExp(d *zeDevice, given handleList, prefix, description *byte, out *counted[uintptr]) error {
	m, err := d.measured()
	if err != nil {
		return err
	}
	members, err := lookUpRequired(&metricHandles.Table, given)
	if err != nil {
		return err
	}
	batches, err := metrics.Batches(members)
	if err != nil {
		return err
	}
	room := out.room(len(batches))
	groups := make([]*metrics.Group, len(room))
	for i := range groups {
		groups[i] = m.GroupOf(batches[i], fmt.Sprint(textAt(prefix), i), textAt(description))
	}
	return metricGroups.fill(room, groups)
}

func metricGroupAddMetricExp(g *metrics.Group, m *metrics.Metric, size *uint64, text *byte) error {
	err := g.Add(m)
	if size != nil && err == nil {
		*size = 0
	} else if size != nil {
		_ = sizedAt(size, text).giveText(err.Error()) // it cannot fail
	}
	return err
}

func metricGroupRemoveMetricExp(g *metrics.Group, m *metrics.Metric) error { return g.Remove(m) }

func metricGroupCloseExp(g *metrics.Group) error { return g.Close() }

func metricGroupDestroyExp(g *metrics.Group) error {
	if err := g.Destroy(); err != nil {
		return err
	}
	return metricGroups.withdraw(g)
}
