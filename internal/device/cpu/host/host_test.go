package host

import (
	"testing"
	"testing/fstest"
)

func machine(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func TestProcessor(t *testing.T) {
	got := read(machine(map[string]string{
		"proc/cpuinfo":             "vendor_id\t: AuthenticAMD\nmodel name\t: First\ncpu MHz\t\t: 2450.5\ncache size\t: 512 KB\n\nmodel name\t: Second\n",
		cpu0 + "cache/index0/size": "32K\n",
		cpu0 + "cache/index1/size": "32768K\n",
	}), 4, 100)
	want := Facts{Name: "First", Vendor: "AuthenticAMD", VendorID: 0x1022, ClockMHz: 2450, Cores: 4, Memory: 100, CacheBytes: 32 << 20, CacheLine: 64}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCgroupLimits(t *testing.T) {
	const self, top = "proc/self/cgroup", "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		files  map[string]string
		cores  int
		memory int64
	}{
		"nothing to read": {nil, 16, 1000},
		"v2 unlimited":    {map[string]string{self: "0::/a\n", top + "a/cpu.max": "max 100000\n", top + "a/memory.max": "max\n"}, 16, 1000},
		"v2 ancestor": {map[string]string{
			self: "0::/a/b\n", top + "a/b/cpu.max": "800000 100000\n", top + "a/cpu.max": "250000 100000\n", top + "a/memory.max": "500\n",
		}, 3, 500},
		"v1 unlimited": {map[string]string{
			self: "1:cpu:/\n", top + "cpu/cpu.cfs_quota_us": "-1\n", top + "cpu/cpu.cfs_period_us": "100000\n",
		}, 16, 1000},
		"v1 container": {map[string]string{
			self:                                 "4:memory:/docker/x\n2:cpu,cpuacct:/docker/x\n",
			top + "cpu,cpuacct/cpu.cfs_quota_us": "50000\n", top + "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
			top + "memory/memory.limit_in_bytes": "700\n",
		}, 1, 700},
	} {
		if got := read(machine(c.files), 16, 1000); got.Cores != c.cores || got.Memory != c.memory {
			t.Errorf("%s: %d cores and %d bytes, want %d and %d", name, got.Cores, got.Memory, c.cores, c.memory)
		}
	}
}
