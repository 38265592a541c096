package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"vitro/internal/report"
)

// A Follower reads the spools in a folder while their processes write them. The zero value has read nothing.
type Follower struct {
	readers map[string]*reader // by the spool's name
}

// reader is the place that a follower has reached in one spool.
type reader struct {
	folder          string
	process         report.Process
	segment, offset int
	failed          bool
}

// Poll passes on the events that have come since it last ran, in order for each process.
// The event is only lent. A spool that cannot be read gives one error, and is then left alone.
func (f *Follower) Poll(folder string, take func(report.Process, *Event)) error {
	if f.readers == nil {
		f.readers = map[string]*reader{}
	}
	spools, err := os.ReadDir(folder)
	for _, s := range spools {
		r := f.readers[s.Name()]
		if r == nil {
			r = &reader{folder: filepath.Join(folder, s.Name())}
			f.readers[s.Name()] = r
		}
		if r.failed {
			continue
		}
		if failure := r.catchUp(take); failure != nil {
			r.failed, err = true, errors.Join(err, fmt.Errorf("the trace of process %d is cut short: %w", r.process.PID, failure))
		}
	}
	return err
}

// catchUp reads the segments that exist when it starts, so it ends however fast the process is.
func (r *reader) catchUp(take func(report.Process, *Event)) error {
	end := r.segment
	for exists(segmentPath(r.folder, end)) {
		end++
	}
	if end > 0 && r.process.PID == 0 {
		description, err := os.ReadFile(filepath.Join(r.folder, processFile))
		if err = errors.Join(err, json.Unmarshal(description, &r.process)); err != nil {
			return err
		}
	}
	for r.segment < end {
		path := segmentPath(r.folder, r.segment)
		if err := r.read(path, take); err != nil || r.segment == end-1 {
			return err
		}
		if err := os.Remove(path); err != nil {
			return err
		}
		r.segment, r.offset = r.segment+1, 0
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r *reader) read(path string, take func(report.Process, *Event)) error {
	data, err := r.unread(path)
	for e := new(Event); err == nil && len(data) > 0; {
		var size int
		if size, err = e.decode(data); err == nil {
			take(r.process, e)
			data, r.offset = data[size:], r.offset+size
		}
	}
	return err
}

// unread returns what has been added to a segment since the reader last saw it.
func (r *reader) unread(path string) (data string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if info, err := file.Stat(); err != nil || info.Size() < segmentBytes {
		return "", err // the segment is still being made
	}
	// Only a mapping lets the head be read in one step.
	segment, err := syscall.Mmap(int(file.Fd()), 0, segmentBytes, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, syscall.Munmap(segment)) }()
	used := head(segment).Load()
	if used < uint64(r.offset) || used > segmentBytes-headBytes {
		return "", errDamaged
	}
	return string(segment[headBytes:][r.offset:used]), nil
}
