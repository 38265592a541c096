// Package host finds out about the processor and memory that this process may use.
package host

import (
	"bufio"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Facts describes the machine. What Linux does not tell is zero, unless noted.
type Facts struct {
	Name       string // never empty
	Vendor     string
	VendorID   uint32 // as PCI numbers vendors
	ClockMHz   int
	Cores      int   // that affinity and the cgroup's quota allow; at least 1
	Memory     int64 // in bytes, within the cgroup's limit
	CacheBytes int64 // of the last level
	CacheLine  int   // never zero
}

// Read returns the facts as they are now.
func Read() Facts {
	var memory unix.Sysinfo_t
	_ = unix.Sysinfo(&memory) // it fails only for a bad pointer
	return read(os.DirFS("/"), allowedCores(), int64(memory.Totalram)*int64(memory.Unit))
}

func allowedCores() int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return runtime.NumCPU()
	}
	return set.Count()
}

func read(root fs.FS, cores int, memory int64) Facts {
	processor := firstProcessor(root)
	f := Facts{
		Name:       cmp.Or(processor["model name"], "x86-64 processor"),
		Vendor:     processor["vendor_id"],
		ClockMHz:   int(cmp.Or(number(readFile(root, cpu0+"cpufreq/cpuinfo_max_freq"))/1000, number(processor["cpu MHz"]))),
		CacheBytes: cmp.Or(largestCache(root), number(processor["cache size"])<<10),
		CacheLine:  int(cmp.Or(number(processor["clflush size"]), 64)),
	}
	switch f.Vendor {
	case "GenuineIntel":
		f.VendorID = 0x8086
	case "AuthenticAMD":
		f.VendorID = 0x1022
	}
	f.Cores, f.Memory = int(limitedCores(root, int64(cores))), limitedMemory(root, memory)
	return f
}

const cpu0 = "sys/devices/system/cpu/cpu0/"

// firstProcessor reads no further in /proc/cpuinfo than it must, since each processor's entry is slow to make.
func firstProcessor(root fs.FS) map[string]string {
	fields := map[string]string{}
	file, err := root.Open("proc/cpuinfo")
	if err != nil {
		return fields
	}
	defer file.Close() //nolint:errcheck // it was only read
	for lines := bufio.NewScanner(file); lines.Scan() && lines.Text() != ""; {
		key, value, _ := strings.Cut(lines.Text(), ":")
		fields[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return fields
}

func largestCache(root fs.FS) (largest int64) {
	for i := 0; ; i++ {
		kilobytes := number(readFile(root, fmt.Sprintf("%scache/index%d/size", cpu0, i)))
		if kilobytes == 0 {
			return largest
		}
		largest = max(largest, kilobytes<<10)
	}
}

// readFile returns the empty string for a file that cannot be read.
func readFile(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return string(text)
}

// number returns the value of the digits with which text starts, or zero.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))], 10, 64)
	return n
}
