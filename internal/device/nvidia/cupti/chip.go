package cupti

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unsafe"
)

// Mode is a way of reading counters. Each has its own counters and limits, and a card does one at a time.
type Mode uint32

// The modes.
const (
	Ranges  Mode = iota // around each grid
	Samples             // at intervals, for the whole card
)

// Chip is what a card can count in one mode. It lasts as long as the process.
type Chip struct {
	mode         Mode
	name         text
	availability unsafe.Pointer
	host         object
	device       uintptr // as the mode names the card
}

// NewChip looks at the card of an index, whose context must be current and have no session.
func NewChip(mode Mode, index int, context uintptr) (*Chip, error) {
	name := chipNameParams{index: uintptr(index)}
	available := availabilityParams{device: [...]uintptr{Ranges: context, Samples: uintptr(index)}[mode]}
	if err := cmp.Or(getChipName(&name), available.ask(mode)); err != nil {
		return nil, err
	}
	available.image = newBlock(available.image.size)
	if err := available.ask(mode); err != nil {
		available.image.free()
		return nil, err
	}
	c := &Chip{mode: mode, name: newText(stringOf(name.name)), availability: available.image.data, device: available.device}
	var err error
	c.host, err = c.newHost()
	return c, err
}

// ask waits a little for the counters, since every process that starts up takes them for a moment.
func (p *availabilityParams) ask(mode Mode) error {
	const tries, pause = 20, 50 * time.Millisecond
	err := getAvailability[mode](p)
	for i := 1; i < tries && errors.Is(err, errBusy); i++ {
		time.Sleep(pause)
		err = getAvailability[mode](p)
	}
	return err
}

func (c *Chip) newHost() (object, error) {
	p := hostParams{mode: c.mode, chip: c.name, availability: c.availability}
	err := hostInitialize(&p)
	return p.host, err
}

// Counters lists the counters, but for those that need a kernel's code patched, and for aliases.
func (c *Chip) Counters() (names []string, err error) {
	p := baseMetricsParams{host: c.host}
	if err := getBaseMetrics(&p); err != nil {
		return nil, err
	}
	for _, t := range p.names.slice() {
		if name := stringOf(t); !strings.Contains(name, "_sass_") && !strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	return names, nil
}

// Units returns what a counter counts, such as "byte".
func (c *Chip) Units(counter string) (string, error) {
	p := propertiesParams{host: c.host, name: newText(counter)}
	defer freeText(p.name)
	err := getProperties(&p)
	return stringOf(p.units), err
}

// Config programs the hardware for some counters, each summed over the parts of the chip that have it.
type Config struct {
	chip  *Chip
	host  object // evaluates its data
	names texts
	image block
}

// Configure fails unless the counters fit one pass, so that nothing is ever replayed.
func (c *Chip) Configure(counters []string) (*Config, error) {
	host, err := c.newHost()
	if err != nil {
		return nil, err
	}
	sums := make([]string, len(counters))
	for i, name := range counters {
		sums[i] = name + ".sum"
	}
	config := &Config{chip: c, host: host, names: newTexts(sums)}
	if err := config.schedule(); err != nil {
		config.Free()
		return nil, err
	}
	return config, nil
}

func (c *Config) schedule() error {
	if err := addMetrics(&addMetricsParams{host: c.host, names: c.names}); err != nil {
		return fmt.Errorf("the card lacks one of the counters (%w)", err)
	}
	size := imageSizeParams{host: c.host}
	if err := getImageSize(&size); err != nil {
		return err
	}
	c.image = newBlock(size.size)
	if err := getImage(&blockParams{object: c.host, block: c.image}); err != nil {
		return err
	}
	passes := passesParams{image: c.image}
	if err := getPasses(&passes); err != nil {
		return err
	}
	if passes.passes > 1 {
		return fmt.Errorf("the card would need %d passes to read these counters", passes.passes)
	}
	return nil
}

// Free is for a configuration that has no session.
func (c *Config) Free() {
	_ = hostDeinitialize(&objectParams{object: c.host}) // it fails only for a bad handle
	c.names.free()
	c.image.free()
}

// session is the hardware, while it is programmed with a configuration.
type session struct {
	*Config
	object object
	data   block // what has been decoded
	values block
}

func (c *Config) open() (session, error) {
	p := enableParams{device: c.chip.device}
	if err := enable[c.chip.mode](&p); err != nil {
		return session{}, err
	}
	return session{Config: c, object: p.object, values: newBlock(8 * c.names.count)}, nil
}

func (s *session) clear() error {
	return clearData[s.chip.mode](&blockParams{object: s.object, block: s.data})
}

func (s *session) close() {
	if disable[s.chip.mode](&objectParams{object: s.object}) == nil { // otherwise the library may still write there
		s.data.free()
		s.values.free()
	}
}

var errNoValue = errors.New("the card gave no value for a counter")

// read returns the counts of a range or sample of the decoded data.
func (s *session) read(index uintptr) ([]uint64, error) {
	err := evaluate(&evaluateParams{host: s.host, data: s.data.data, size: s.data.size, index: index, names: s.names, values: s.values.data})
	if err != nil {
		return nil, err
	}
	counts := make([]uint64, s.names.count)
	for i, value := range unsafe.Slice((*float64)(s.values.data), len(counts)) {
		if math.IsNaN(value) {
			return nil, errNoValue
		}
		counts[i] = uint64(math.Round(max(value, 0)))
	}
	return counts, nil
}
