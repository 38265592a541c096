package host

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// limitedCores lowers a count of cores to the tightest quota, rounded up.
func limitedCores(root fs.FS, cores int64) int64 {
	for _, dir := range cgroups(root, "cpu") {
		quota, period, unified := strings.Cut(readFile(root, dir+"/cpu.max"), " ")
		if !unified {
			quota, period = readFile(root, dir+"/cpu.cfs_quota_us"), readFile(root, dir+"/cpu.cfs_period_us")
		}
		if q, p := number(quota), number(period); q > 0 && p > 0 {
			cores = min(cores, (q+p-1)/p)
		}
	}
	return cores
}

// limitedMemory lowers a size to the tightest limit.
func limitedMemory(root fs.FS, memory int64) int64 {
	for _, dir := range cgroups(root, "memory") {
		for _, name := range []string{"/memory.max", "/memory.limit_in_bytes"} {
			if limit := number(readFile(root, dir+name)); limit > 0 {
				memory = min(memory, limit)
			}
		}
	}
	return memory
}

// cgroups returns the folders of the process's groups for a controller, of
// either version, and of all their ancestors. In a container, where the
// process's own group is mounted as the top, only that last folder exists.
func cgroups(root fs.FS, controller string) (dirs []string) {
	for line := range strings.Lines(readFile(root, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), controller) {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			dirs = append(dirs, path.Join("sys/fs/cgroup", fields[1], group))
			if group == "/" {
				break
			}
		}
	}
	return dirs
}
