package nvidia

// grid is a box of work-groups of one size, which CUDA can launch.
type grid struct {
	first, groups, local [3]uint64
}

// eachGrid covers the work-groups from first up to end, in their linear order,
// and stops at an error.
func (p *plan) eachGrid(first, end uint64, limits [3]uint64, launch func(grid) error) error {
	n := p.launch.NumGroups
	for first < end {
		box := grid{first: [3]uint64{first % n[0], first / n[0] % n[1], first / n[0] / n[1]}, groups: [3]uint64{1, 1, 1}}
		taken := uint64(1)
		for d := 0; d < 3 && (d == 0 || box.groups[d-1] == n[d-1]); d++ {
			box.groups[d] = min(n[d]-box.first[d], (end-first)/taken)
			taken *= box.groups[d]
		}
		if err := p.cut(box, 0, limits, launch); err != nil {
			return err
		}
		first += taken
	}
	return nil
}

// cut divides a box, from dimension d on, at CUDA's limits and where its groups become smaller.
func (p *plan) cut(box grid, d int, limits [3]uint64, launch func(grid) error) error {
	if d == len(limits) {
		return launch(box)
	}
	size, global := p.launch.EnqueuedSize[d], p.launch.GlobalSize[d]
	whole := global / size
	if p.spec.Overhang {
		whole = p.launch.NumGroups[d]
	}
	for end := box.first[d] + box.groups[d]; box.first[d] < end; box.first[d] += box.groups[d] {
		box.groups[d], box.local[d] = min(min(end, whole)-box.first[d], limits[d]), size
		if box.first[d] == whole {
			box.groups[d], box.local[d] = 1, global%size
		}
		if err := p.cut(box, d+1, limits, launch); err != nil {
			return err
		}
	}
	return nil
}
