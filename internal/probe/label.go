package probe

import (
	"unsafe"

	"vitro/internal/report"
	"vitro/internal/report/probed"
	"vitro/internal/sources"
)

const (
	journalSuffix   = ".probe"
	maxJournalBytes = 1 << 30
)

// A label says what an entry of a process's journal holds. One of its fields is set.
type label struct {
	// Process is the first entry. Its payload is a word: the launches that found no room.
	Process *report.Process `json:",omitempty"`
	// Kernel has the words of kernelHeadWords as its payload, and then the columns of each line.
	Kernel *kernelLabel `json:",omitempty"`
	// Unprobed has no payload.
	Unprobed *unprobedLabel `json:",omitempty"`
	// Records has records as its payload, each with an index of its kernel's lines in place of its site.
	Records *recordsLabel `json:",omitempty"`
}

// The words at the head of a kernel's payload.
const (
	launchesWord = iota
	droppedWord
	kernelHeadWords
)

type kernelLabel struct {
	Symbol, Device, Options string
	Source                  sources.Fingerprint
	Main                    string // what the lines call the program's source, if it has just one
	Layout                  layout
	Lines                   []probed.Line // without values
}

type unprobedLabel struct {
	Kernel int // the number of the kernel's entry
	Reason string
}

type recordsLabel struct {
	Kernel  int
	Launch  uint64
	Dims    int
	Buffers []buffer
}

func wordsOf(data []byte) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/wordBytes)
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*wordBytes)
}
