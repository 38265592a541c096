package levelzero

import (
	"fmt"
	"math"
	"unsafe"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/metrics"
)

// maxMetricBytes is more than any data whose values a call can count.
const maxMetricBytes = 1 << 36

func metricBytes(first *byte, size uint64) ([]byte, error) {
	if size > maxMetricBytes {
		return nil, fmt.Errorf("%w: %d bytes of metric data", ze.INVALID_SIZE, size)
	}
	return unsafe.Slice(first, size), nil
}

// calculation is data that has been checked, and which of its values are wanted.
type calculation struct {
	*metrics.Reports
	maxima bool
}

func calculate(read func([]byte) (*metrics.Reports, error), kind uint32, size uint64, first *byte) (c calculation, err error) {
	if kind > ze.ZET_METRIC_GROUP_CALCULATION_TYPE_MAX_METRIC_VALUES {
		return c, ze.INVALID_ENUMERATION
	}
	data, err := metricBytes(first, size)
	if err != nil {
		return c, err
	}
	c.maxima = kind == ze.ZET_METRIC_GROUP_CALCULATION_TYPE_MAX_METRIC_VALUES
	if c.Reports, err = read(data); err == nil && c.Len()*c.Sets() > math.MaxUint32 {
		return c, fmt.Errorf("%w: the data has more values than can be counted", ze.INVALID_SIZE)
	}
	return c, err
}

func calculateRaw(g *metrics.Group, kind uint32, size uint64, first *byte) (calculation, error) {
	layout, err := g.Layout()
	if err != nil {
		return calculation{}, err
	}
	return calculate(layout.Read, kind, size, first)
}

// fill writes as many of a set's values as there is room for, and returns their number.
func (c calculation) fill(room []ze.TypedValue, set int) (n int) {
	for v := range c.Values(set, c.maxima) {
		if n == len(room) {
			break
		}
		if room[n] = (ze.TypedValue{Type: ze.ZET_VALUE_TYPE_UINT64, Value: v.Count}); v.IsRatio {
			room[n] = ze.TypedValue{Type: ze.ZET_VALUE_TYPE_FLOAT32, Value: uint64(math.Float32bits(v.Ratio))}
		}
		n++
	}
	return n
}

// giveSets answers with one set after another. If either count is zero, it only tells both.
func (c calculation) giveSets(setCount, valueCount, sizes *uint32, values *ze.TypedValue) error {
	if *setCount == 0 || *valueCount == 0 || values == nil {
		*setCount, *valueCount = uint32(c.Sets()), uint32(c.Sets()*c.Len())
		return nil
	}
	*setCount = min(*setCount, uint32(c.Sets()))
	room := (&counted[ze.TypedValue]{valueCount, values}).room(int(*setCount) * c.Len())
	for set := range int(*setCount) {
		n := c.fill(room, set)
		if room = room[n:]; sizes != nil {
			unsafe.Slice(sizes, set+1)[set] = uint32(n)
		}
	}
	return nil
}

// Data of several sub-devices gives the whole device's values.
func metricGroupCalculateMetricValues(g *metrics.Group, kind uint32, size uint64, raw *byte, out *counted[ze.TypedValue]) error {
	c, err := calculateRaw(g, kind, size, raw)
	if err == nil {
		c.fill(out.room(c.Len()), metrics.AllSets)
	}
	return err
}

func metricGroupCalculateMultipleMetricValuesExp(g *metrics.Group, kind uint32, size uint64, raw *byte,
	setCount, valueCount, sizes *uint32, values *ze.TypedValue,
) error {
	c, err := calculateRaw(g, kind, size, raw)
	if err != nil {
		return err
	}
	return c.giveSets(setCount, valueCount, sizes, values)
}

// The raw data is checked when it is calculated.
func metricGroupGetExportDataExp(g *metrics.Group, first *byte, size uint64, out *sized) error {
	raw, err := metricBytes(first, size)
	if err != nil {
		return err
	}
	layout, err := g.Layout()
	if err != nil {
		return err
	}
	head := layout.ExportHead(len(raw))
	room, err := out.whole(len(head) + len(raw))
	copy(room[copy(room, head):], raw)
	return err
}

func metricGroupCalculateMetricExportDataExp(_ *driver, kind uint32, size uint64, exported *byte, desc *ze.MetricCalculateExpDesc,
	setCount, valueCount, sizes *uint32, values *ze.TypedValue,
) error {
	c, err := calculate(metrics.Import, kind, size, exported)
	if err != nil {
		return err
	}
	c.Skip(int(desc.RawReportSkipCount))
	return c.giveSets(setCount, valueCount, sizes, values)
}
