package ledger

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/device"
	"vitro/internal/leftover"
	"vitro/internal/room"
)

// A file is named VERSION-DEVICE-RANDOM. Its writer holds a lock on it for as
// long as it lives, and takes that before the file has any size.
const (
	formatVersion = "ledger1"
	ringBytes     = int(unsafe.Sizeof(ring{}))
)

// Folder returns the folder in which a user's processes meet, under a parent or, given none, in shared memory.
func Folder(parent string) string {
	if parent == "" {
		parent = "/dev/shm"
	}
	return filepath.Join(parent, fmt.Sprintf("vitro-metrics-%d", os.Geteuid()))
}

// Publish returns a ledger that lasts as long as the process. With an error it
// still works, but only this process can read it.
func Publish(folder, deviceName string) (*Writer, error) {
	w := &Writer{folder: folder, device: deviceName}
	name := prefix(deviceName) + rand.Text()
	shared, err := create(folder, name)
	if errors.Is(err, os.ErrNotExist) { // a process that was ending may have removed the folder
		shared, err = create(folder, name)
	}
	if err != nil {
		w.ring = &ring{epoch: device.Now()}
		return w, fmt.Errorf("%s: %w", folder, err)
	}
	w.file, w.ring = name, shared
	leftover.RemoveAtExit(filepath.Join(folder, name))
	return w, nil
}

func prefix(deviceName string) string { return formatVersion + "-" + deviceName + "-" }

// openFolder refuses a folder that anyone else could write to or read.
func openFolder(folder string) (*os.File, error) {
	dir, err := os.OpenFile(folder, unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	var status unix.Stat_t
	if unix.Fstat(int(dir.Fd()), &status) != nil || int(status.Uid) != os.Geteuid() || status.Mode&0o077 != 0 {
		_ = dir.Close()
		return nil, errors.New("the folder is not private to this user")
	}
	return dir, nil
}

const openFlags = unix.O_RDWR | unix.O_CLOEXEC | unix.O_NOFOLLOW

func create(folder, name string) (*ring, error) {
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	dir, err := openFolder(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	lockBriefly(dir)
	first := &ring{epoch: sweep(folder)}
	fd, err := unix.Openat(int(dir.Fd()), name, openFlags|unix.O_CREAT|unix.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	r, err := claim(fd, first)
	if err != nil {
		_ = unix.Close(fd)
		_ = unix.Unlinkat(int(dir.Fd()), name, 0)
	}
	return r, err
}

// lockBriefly keeps processes that start together from each choosing an epoch.
// It gives up on one that has been stopped with the lock, which closing the folder releases.
func lockBriefly(dir *os.File) {
	for range 100 {
		if !errors.Is(unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// claim writes the whole file, since a store to a mapping on a full disk would be a fault.
func claim(fd int, content *ring) (*ring, error) {
	if err := room.ForFile(int64(ringBytes)); err != nil {
		return nil, err
	}
	if err := unix.Flock(fd, unix.LOCK_EX); err != nil {
		return nil, err
	}
	if _, err := unix.Pwrite(fd, unsafe.Slice((*byte)(unsafe.Pointer(content)), ringBytes), 0); err != nil {
		return nil, err
	}
	return mapRing(fd)
}

func mapRing(fd int) (*ring, error) {
	var status unix.Stat_t
	if unix.Fstat(fd, &status) != nil || status.Size != int64(ringBytes) {
		return nil, errors.New("a ledger does not have its full size")
	}
	memory, err := unix.MmapPtr(fd, 0, nil, uintptr(ringBytes), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return (*ring)(memory), err
}

// peer is the ledger of another process.
type peer struct {
	fd   int
	ring *ring
}

// visit opens each ledger in a folder whose name is wanted, and hands it to f, which must close it.
func visit(folder string, wanted func(name string) bool, f func(name string, p *peer)) {
	dir, err := openFolder(folder)
	if err != nil {
		return
	}
	defer func() { _ = dir.Close() }()
	names, _ := dir.Readdirnames(0) // whatever is missed is seen the next time
	for _, name := range names {
		if !wanted(name) {
			continue
		}
		fd, err := unix.Openat(int(dir.Fd()), name, openFlags, 0)
		if err != nil {
			continue
		}
		if r, err := mapRing(fd); err == nil {
			f(name, &peer{fd, r})
		} else {
			_ = unix.Close(fd)
		}
	}
}

func (p *peer) hasEnded() bool { return unix.Flock(p.fd, unix.LOCK_SH|unix.LOCK_NB) == nil }

func (p *peer) close() {
	_ = unix.MunmapPtr(unsafe.Pointer(p.ring), uintptr(ringBytes))
	_ = unix.Close(p.fd)
}

// sweep removes the files of processes that were killed. It returns the epoch
// of those that live or, if there are none, the present.
func sweep(folder string) device.Time {
	epoch := device.Now()
	visit(folder, func(name string) bool { return strings.HasPrefix(name, formatVersion+"-") }, func(name string, p *peer) {
		if p.hasEnded() {
			_ = os.Remove(filepath.Join(folder, name))
		} else {
			epoch = min(epoch, p.ring.epoch)
		}
		p.close()
	})
	return epoch
}
