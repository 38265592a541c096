// Package metrics measures a device's work for tools, and knows no API.
//
// A source offers groups of metrics. A metric is a formula over quantities that
// the source measures, either over the commands of a query or over each period
// of a streamer. Both give raw data, which a Layout turns into values.
// Everything in the package is safe for concurrent use.
package metrics

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/metrics/ledger"
)

// The package's errors wrap one of these.
var (
	ErrInvalid     = errors.New("invalid use of metrics")
	ErrInUse       = errors.New("in use")
	ErrNotReady    = errors.New("not ready")
	ErrUnavailable = errors.New("the source of metrics is unavailable")
	ErrShort       = errors.New("the metric data is cut short")
	ErrCorrupt     = errors.New("the metric data is foreign or corrupt")
)

// Service is the metrics of one runtime.
type Service struct {
	folder  string // through which the user's processes see each other's work
	epoch   device.Time
	devices sync.Map // from device.Device to *Device

	mu sync.Mutex // guards what can change in devices, groups and metrics
}

// Device is a device or a sub-device, as it is measured.
type Device struct {
	service *Service
	name    string // the same in every process
	units   int
	parent  *Device
	parts   atomic.Pointer[[]*Device]
	ledger  *ledger.Writer
	offer   func() offer // a root shares it with its parts

	active    []*Group
	streaming map[uint32]bool // by domain
}

// offer is what the sources have for one device.
type offer struct {
	groups        []*Group
	programmables []*Programmable
	origins       []*origin
	missing       error // why some sources have nothing
}

// Start measures a runtime's work from now on, and shows it to the streamers of
// all processes that use the same folder. More sources come after the package's own.
func Start(rt *core.Runtime, folder string, more ...Source) *Service {
	s := &Service{folder: folder}
	seen := map[device.Type]int{}
	for _, d := range slices.Concat(rt.Devices, rt.GPUs()) {
		kind := d.Info().Type
		sources := append([]Source{activitySource{}, counterSource{}, new(hardwareSource)}, more...)
		s.add(d, fmt.Sprintf("%v%d", kind, seen[kind]), nil, sync.OnceValue(func() offer { return s.gather(d, sources) }))
		seen[kind]++
	}
	if len(rt.Devices) > 0 {
		s.epoch = s.Device(rt.Devices[0]).ledger.Epoch()
	}
	rt.Observe(s.hooks())
	return s
}

// Epoch returns the time from which timestamps count, in all processes that see
// each other. It is recent, because profilers multiply timestamps by 10^9 in 64 bits.
func (s *Service) Epoch() device.Time { return s.epoch }

func (s *Service) add(d device.Device, name string, parent *Device, offer func() offer) *Device {
	added := &Device{service: s, name: name, units: d.Info().ComputeUnits, parent: parent, offer: offer, streaming: map[uint32]bool{}}
	var err error
	if added.ledger, err = ledger.Publish(s.folder, name); err != nil && parent == nil {
		fmt.Fprintf(os.Stderr, "vitro: the streamers of other processes will not see this one's work: %v\n", err)
	}
	s.devices.Store(d, added)
	return added
}

// gather asks each source for its catalog. One that fails takes only its own groups with it.
func (s *Service) gather(d device.Device, sources []Source) (o offer) {
	for i, source := range sources {
		catalog, err := source.Open(d)
		if err != nil {
			o.missing = errors.Join(o.missing, fmt.Errorf("%w: %w", ErrUnavailable, err))
			continue
		}
		from := &origin{service: s, source: source, id: uint32(i + 1), fits: catalog.Fits}
		o.origins = append(o.origins, from)
		for _, sampling := range []Sampling{TimeBased, EventBased} {
			for _, spec := range catalog.Groups {
				if spec.Sampling&sampling != 0 {
					o.groups = append(o.groups, from.predefine(spec, sampling))
				}
			}
		}
		for _, spec := range catalog.Programmables {
			o.programmables = append(o.programmables, &Programmable{spec, from})
		}
	}
	return o
}

// Device returns how d is measured. A sub-device that Split was not told of counts as its root.
func (s *Service) Device(d device.Device) *Device {
	found, ok := s.devices.Load(d)
	if !ok {
		found, _ = s.devices.Load(device.Root(d))
	}
	return found.(*Device)
}

// Split names, once, the sub-devices that share a root device's compute units in their order.
func (s *Service) Split(root device.Device, parts []device.Device) {
	whole := s.Device(root)
	added := make([]*Device, len(parts))
	for i, part := range parts {
		added[i] = s.add(part, fmt.Sprintf("%s.%d", whole.name, i), whole, whole.offer)
	}
	whole.parts.Store(&added)
}

// sets returns the devices that each give a set of values in a query: d's parts, or else d.
func (d *Device) sets() []*Device {
	if parts := d.parts.Load(); parts != nil && len(*parts) > 0 {
		return *parts
	}
	return []*Device{d}
}

// setOf returns the index of the set that has a compute unit.
func setOf(sets []*Device, unit int) int {
	for i, set := range sets {
		if unit -= set.units; unit < 0 {
			return i
		}
	}
	return len(sets) - 1
}

// Groups returns the predefined groups, and fails only if no source has any.
// The first call loads the sources.
func (d *Device) Groups() ([]*Group, error) {
	o := d.offer()
	if len(o.groups) == 0 {
		return nil, o.missing
	}
	return o.groups, nil
}

// Programmables returns the templates from which metrics can be made.
func (d *Device) Programmables() []*Programmable { return d.offer().programmables }

// Activate replaces the device's active groups, of which each domain may have one. On an error, nothing changes.
func (d *Device) Activate(groups []*Group) error {
	d.service.mu.Lock()
	defer d.service.mu.Unlock()
	var chosen []*Group
	for _, g := range groups {
		if slices.Contains(chosen, g) {
			continue
		}
		if _, err := g.configured(d); err != nil {
			return err
		}
		if i := slices.IndexFunc(chosen, g.sharesDomain); i >= 0 {
			return fmt.Errorf("%w: the groups %q and %q share a domain", ErrInvalid, chosen[i].Name, g.Name)
		}
		chosen = append(chosen, g)
	}
	for _, g := range d.active {
		g.activations--
	}
	for _, g := range chosen {
		g.activations++
	}
	d.active = chosen
	return nil
}

func (d *Device) root() *Device {
	if d.parent != nil {
		return d.parent
	}
	return d
}

func (d *Device) isActive(g *Group) bool {
	return slices.Contains(d.active, g) || slices.Contains(d.root().active, g)
}
