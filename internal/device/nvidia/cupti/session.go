package cupti

import (
	"cmp"
	"errors"
	"time"
)

// The card's context must be current for all that is in this file.

// Profiler reads counters around grids. Between those, the card runs at full speed.
type Profiler struct{ session }

// NewProfiler is for a configuration of the mode Ranges.
func (c *Config) NewProfiler() (*Profiler, error) {
	s, err := c.open()
	if err != nil {
		return nil, err
	}
	size := rangeDataSizeParams{object: s.object, names: c.names, ranges: 1, nodes: 1}
	if err := rangeDataSize(&size); err != nil {
		s.close()
		return nil, err
	}
	s.data = newBlock(size.size)
	return &Profiler{s}, nil
}

// Close frees the hardware for another session.
func (p *Profiler) Close() { p.close() }

// Start has the next grid of the context measured.
func (p *Profiler) Start() error {
	const eachKernel, replayedByUser = 1, 3 // who never does
	if err := p.clear(); err != nil {
		return err
	}
	err := rangeSetConfig(&rangeConfigParams{
		object: p.object, image: p.image, data: p.data, kind: eachKernel, replay: replayedByUser,
		ranges: 1, levels: 1, firstLevel: 1, targetLevel: 1,
	})
	if err != nil {
		return err
	}
	defer guardExit[Ranges]()
	return rangeStart(&objectParams{object: p.object})
}

// Stop returns the counts of the one grid that has run since Start.
func (p *Profiler) Stop() ([]uint64, error) {
	if err := rangeStop(&rangeStopParams{object: p.object}); err != nil {
		return nil, err
	}
	decoded, info := rangeDecodeParams{object: p.object}, rangeDataInfoParams{data: p.data.data, size: p.data.size}
	if err := cmp.Or(rangeDecode(&decoded), rangeDataInfo(&info)); err != nil {
		return nil, err
	}
	if decoded.dropped > 0 || info.ranges != 1 {
		return nil, errors.New("the card did not run exactly one grid; the program's own CUDA code may have run another")
	}
	return p.read(0)
}

// Sampler reads the whole card's counters at intervals.
type Sampler struct {
	session
	taken uintptr // of the samples in the decoded data
}

// Sample is the counts between two times, in nanoseconds of the wall clock.
type Sample struct {
	Start, End int64
	Counts     []uint64
}

const (
	// The card's buffer lasts for seconds at the shortest interval.
	sampleBufferBytes = 128 << 20

	// decodedSamples is how many the decoded data holds. It is cleared only when full,
	// since otherwise it has the first parts of a sample whose others are still to come.
	decodedSamples = 512
)

// NewSampler starts to sample with a configuration of the mode Samples.
func (c *Config) NewSampler(interval time.Duration) (*Sampler, error) {
	s, err := c.open()
	if err != nil {
		return nil, err
	}
	sampler := &Sampler{session: s}
	if err := sampler.start(interval); err != nil {
		sampler.close()
		return nil, err
	}
	guardExit[Samples]()
	return sampler, nil
}

func (s *Sampler) start(interval time.Duration) error {
	const byTime = 1
	err := sampleSetConfig(&sampleConfigParams{object: s.object, image: s.image, bufferBytes: sampleBufferBytes, interval: uint64(interval), trigger: byTime})
	size := sampleDataSizeParams{object: s.object, names: s.names, samples: decodedSamples}
	if err = cmp.Or(err, sampleDataSize(&size)); err != nil {
		return err
	}
	s.data = newBlock(size.size)
	if err := s.clear(); err != nil {
		return err
	}
	return sampleStart(&objectParams{object: s.object})
}

// Close stops sampling, and frees the hardware for another session.
func (s *Sampler) Close() {
	_ = sampleStop(&objectParams{object: s.object}) // disabling ends it anyway
	s.close()
}

// Next returns the oldest samples that have not been read. After an error there will be none.
func (s *Sampler) Next() (samples []Sample, err error) {
	const dataFull = 1
	decoded, info := sampleDecodeParams{object: s.object, data: s.data.data, size: s.data.size}, sampleDataInfoParams{data: s.data.data, size: s.data.size}
	if err = cmp.Or(sampleDecode(&decoded), sampleDataInfo(&info)); decoded.overflow {
		return nil, errors.New("the card's buffer of samples has overflowed")
	}
	for ; err == nil && s.taken < info.completed; s.taken++ {
		times := sampleInfoParams{object: s.object, data: s.data.data, size: s.data.size, index: s.taken}
		counts, readErr := s.read(s.taken)
		if err = cmp.Or(readErr, sampleInfo(&times)); err == nil {
			samples = append(samples, Sample{times.start, times.end, counts})
		}
	}
	if err != nil || decoded.reason != dataFull {
		return samples, err
	}
	s.taken = 0
	return samples, s.clear()
}
