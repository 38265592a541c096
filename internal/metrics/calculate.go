package metrics

import "iter"

// AllSets stands for the whole device, where a set is asked for.
const AllSets = -1

// Value is what a metric came to.
type Value struct {
	IsRatio bool
	Count   uint64
	Ratio   float32 // 0 if there was nothing to divide by
}

// Sets returns the number of sub-devices that have values of their own, or 1.
func (r *Reports) Sets() int { return r.sets }

// Len returns the number of values in each set.
func (r *Reports) Len() int { return len(r.data) / r.reportSize() * len(r.layout.formulas) }

func (r *Reports) reportSize() int { return r.sets * r.layout.RecordSize() }

// Skip drops the first reports.
func (r *Reports) Skip(reports int) { r.data = r.data[min(len(r.data), reports*r.reportSize()):] }

// Values yields each metric of each report of a set. With maxima, it yields the
// most that each could have been: itself, if nothing bounds it.
func (r *Reports) Values(set int, maxima bool) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		row := make([]uint64, len(r.layout.shared))
		for rest := r.data; len(rest) > 0; rest = rest[r.reportSize():] {
			r.fill(row, rest, set)
			for _, f := range r.layout.formulas {
				if !yield(f.apply(row, maxima)) {
					return
				}
			}
		}
	}
}

// fill reads one set of a report into a row, or merges them all.
func (r *Reports) fill(row []uint64, report []byte, set int) {
	clear(row)
	for i := range r.sets {
		if set != AllSets && set != i {
			continue
		}
		numbers := report[i*r.layout.RecordSize()+recordHead:]
		for column, shared := range r.layout.shared {
			if n := order.Uint64(numbers[8*column:]); shared {
				row[column] = n
			} else {
				row[column] += n
			}
		}
	}
}

func (f formula) apply(row []uint64, maximum bool) Value {
	n := row[f.Of]
	if maximum {
		n = max(n, row[f.Limit])
	}
	switch {
	case !f.IsRatio:
		return Value{Count: n}
	case row[f.Per] == 0:
		return Value{IsRatio: true}
	}
	return Value{IsRatio: true, Ratio: float32(f.Scale * float64(n) / float64(row[f.Per]))}
}
