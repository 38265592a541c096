// Package capture saves launches with all that they read and write, so that they can run again
// without their program. A Recorder in each process spools them in a folder, package archive makes a
// file of that, and package replay runs it. docs/capture.md describes the format.
package capture

import (
	"errors"
	"fmt"
	"math"

	"vitro/internal/compiler/images"
	"vitro/internal/report"
)

// A Launch is one run of a kernel.
type Launch struct {
	Number  uint64         `json:"number"` // among all the launches of its process, from 1
	Process report.Process `json:"process"`

	Device       string `json:"device"`
	SubgroupSize int    `json:"subgroup_size"`

	Program Blob   `json:"program"` // a program binary
	Kernel  string `json:"kernel"`  // the symbol

	Dimensions int       `json:"dimensions"`
	Offset     [3]uint64 `json:"offset"`
	Global     [3]uint64 `json:"global"`
	Local      [3]uint64 `json:"local"`
	// LocalIsChosen says that the program left the local size to the driver.
	LocalIsChosen bool `json:"local_is_chosen,omitempty"`

	Arguments []Argument `json:"arguments"`
	Regions   Regions    `json:"regions"`

	// Finished says that the launch ended well, and that each region has its After.
	Finished bool   `json:"finished"`
	Failure  string `json:"failure,omitempty"` // why it did not, unless its process ended first
}

// An Argument is a value, local memory, a sampler, an image, or a pointer, which is null if it has no Address.
type Argument struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`

	Value      []byte  `json:"value,omitempty"`
	LocalBytes int64   `json:"local_bytes,omitempty"`
	Address    uint64  `json:"address,omitempty"`
	Buffer     *Buffer `json:"buffer,omitempty"` // that the pointer came from, if known
	// Lost says that the pointer led to memory of which the driver knew nothing.
	Lost bool `json:"lost,omitempty"`

	Image   *Image          `json:"image,omitempty"` // in the Buffer
	Sampler *images.Sampler `json:"sampler,omitempty"`
}

// An Image is the layout of one, with OpenCL's names and numbers.
type Image struct {
	Type        string             `json:"type"`
	Order       images.Order       `json:"order"`
	ChannelType images.ChannelType `json:"channel_type"`
	Size        [3]int64           `json:"size"`
	Pitch       [2]int64           `json:"pitch"`
}

// Layout returns the layout, and whether it is a possible one for memory of that size.
func (m *Image) Layout(bytes int64) (l images.Layout, ok bool) {
	kind, ok := images.KindOf(m.Type)
	l = images.Layout{Kind: kind, Format: images.Format{Order: m.Order, Type: m.ChannelType}, Size: m.Size, Pitch: m.Pitch}
	if !ok || !l.Format.IsSupported(kind) || !kind.Allows(l.Size) {
		return l, false
	}
	const maxPitch = 1 << 46 // so that no offset overflows
	last := [3]int64{l.Size[0] - 1, l.Size[1] - 1, l.Size[2] - 1}
	return l, uint64(l.Pitch[0]|l.Pitch[1]) < maxPitch && l.Offset(last)+l.Format.PixelBytes() <= bytes
}

// A Buffer is all or a part of a region.
type Buffer struct {
	Address  uint64 `json:"address"`
	Size     int64  `json:"size"`
	ReadOnly bool   `json:"read_only,omitempty"`
}

// A Region is an allocation, a program-scope variable, or a run of the host's memory under buffers.
type Region struct {
	Buffer
	Kind     Kind   `json:"kind"`
	Variable string `json:"variable,omitempty"`
	Before   Blob   `json:"before"`
	After    Blob   `json:"after,omitzero"`
}

// Kind says where a region was.
type Kind string

// The kinds of region.
const (
	OnDevice Kind = "device"
	OnHost   Kind = "host"
	Shared   Kind = "shared"
)

// ChunkBytes is the size of each of a blob's chunks but the last. Launches share the chunks that are equal.
const ChunkBytes = 1 << 20

// A Blob is some bytes, as the ids of its chunks.
type Blob struct {
	Size   int64    `json:"size"`
	Chunks []string `json:"chunks"`
}

// ChunkSize returns the size of a valid blob's chunk.
func (b *Blob) ChunkSize(i int) int { return int(min(b.Size-int64(i)*ChunkBytes, ChunkBytes)) }

func (b *Blob) valid() bool {
	return b.Size > 0 && int64(len(b.Chunks)) == (b.Size-1)/ChunkBytes+1
}

// Blobs returns all that the launch refers to.
func (l *Launch) Blobs() []*Blob {
	blobs := []*Blob{&l.Program}
	for i := range l.Regions {
		if blobs = append(blobs, &l.Regions[i].Before); l.Finished {
			blobs = append(blobs, &l.Regions[i].After)
		}
	}
	return blobs
}

// Validate says what no recorder can have written. A replay relies on the rest.
func (l *Launch) Validate() error {
	if l.Dimensions < 1 || l.Dimensions > 3 {
		return fmt.Errorf("it has %d dimensions", l.Dimensions)
	}
	for _, b := range l.Blobs() {
		if !b.valid() {
			return errors.New("a size does not agree with its list of chunks")
		}
	}
	var end uint64
	for _, r := range l.Regions {
		if r.Size != r.Before.Size || l.Finished && r.Size != r.After.Size {
			return errors.New("a region and its contents differ in size")
		}
		if r.Address < max(end, 1) || r.Address > math.MaxInt64 {
			return errors.New("its regions overlap, or are out of order")
		}
		end = r.End()
	}
	for i, a := range l.Arguments {
		if a.Buffer != nil && !l.Regions.hold(a.Buffer) {
			return fmt.Errorf("the buffer of argument %d is in no region", i)
		}
		if a.Image != nil && !a.holdsImage() || a.Sampler != nil && !isPossible(*a.Sampler) {
			return fmt.Errorf("argument %d is an impossible image or sampler", i)
		}
	}
	return nil
}

func (a *Argument) holdsImage() bool {
	if a.Buffer == nil {
		return false
	}
	_, ok := a.Image.Layout(a.Buffer.Size)
	return ok
}

func isPossible(s images.Sampler) bool {
	filter := s &^ s.Addressing() &^ images.Normalized
	return s.Addressing() <= images.AddressMirror && (filter == images.Nearest || filter == images.Linear)
}
