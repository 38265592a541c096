package trace

import (
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"unsafe"

	"vitro/internal/report"
	"vitro/internal/room"
)

// A spool is a folder in which one process leaves events. It holds a description
// of the process, and segments that are numbered from 0. The process fills each
// segment through a shared mapping, so an event costs no system call and outlives
// any death of the process. The follower removes a segment once it has read it.
//
// A segment begins with the number of its bytes that are in use. That changes
// only after they are written, and no longer once the next segment exists.
//
// A spool is not safe for concurrent use.
type spool struct {
	folder  string
	next    int    // the number of the next segment
	segment []byte // the mapping
	used    int
	encoded []byte
}

const (
	processFile  = "process"
	segmentBytes = 1 << 18
	headBytes    = 8
)

func segmentPath(folder string, number int) string { return folder + "/" + strconv.Itoa(number) }

func head(segment []byte) *atomic.Uint64 { return (*atomic.Uint64)(unsafe.Pointer(&segment[0])) }

// createSpool starts a spool inside parent. It is never closed.
func createSpool(parent string, self report.Process) (*spool, error) {
	folder, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	description, err := json.Marshal(self)
	if err != nil {
		return nil, err
	}
	if err := room.ForFile(int64(max(segmentBytes, len(description)))); err != nil {
		return nil, err
	}
	s := &spool{folder: folder}
	if err := os.WriteFile(folder+"/"+processFile, description, 0o600); err != nil {
		return nil, err
	}
	return s, s.addSegment()
}

// addSegment writes the whole file before it maps it, so that a full disk is an
// error here and not a SIGBUS later. It keeps no descriptor, which the host might close.
func (s *spool) addSegment() error {
	file, err := os.OpenFile(segmentPath(s.folder, s.next), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	var mapping []byte
	if _, err = file.Write(zeros[:]); err == nil {
		mapping, err = syscall.Mmap(int(file.Fd()), 0, segmentBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	full := s.segment
	s.segment, s.used, s.next = mapping, 0, s.next+1
	if full == nil {
		return nil
	}
	return syscall.Munmap(full)
}

var zeros [segmentBytes]byte

func (s *spool) add(e *Event) error {
	s.encoded = e.append(s.encoded[:0])
	if headBytes+s.used+len(s.encoded) > segmentBytes {
		if err := s.addSegment(); err != nil {
			return err
		}
	}
	s.used += copy(s.segment[headBytes+s.used:], s.encoded)
	head(s.segment).Store(uint64(s.used))
	return nil
}
