package settings

import (
	"math"
	"regexp"
)

// The settings that are for users. docs/settings.md is generated from this file, in its order.
var (
	Device = define("VITRO_DEVICE", "every device", parseDevice,
		"`cpu`, `gpu` or `gpu:N`. That device is then the only one, and answers a request for any type of device.")
	Threads = define("VITRO_THREADS", "the cores that affinity and the cgroup's quota allow", between(1, 1024),
		"Threads that compute on the CPU device.")
	ISA = define("VITRO_ISA", "the best that the processor has", oneOf("sse2", "avx2", "avx512"),
		"The instruction set of CPU kernels: `sse2`, `avx2` or `avx512`.")
	Width = define("VITRO_WIDTH", "chosen for each kernel", powerOfTwo(64),
		"Work-items that a CPU kernel runs side by side: a power of two up to 64.")
	Tune = define("VITRO_TUNE", "1", oneOf("0", "1"),
		"With 0, a CPU kernel keeps its first machine code: no other is compiled in the background and timed against it.")
	ZeDeviceType = define("VITRO_ZE_DEVICE_TYPE", "`gpu`", oneOf("gpu", "cpu"),
		"The type that the CPU device reports through Level Zero: `gpu`, since most programs pass over any other, or `cpu`.")
	ZeHierarchy = define("ZE_FLAT_DEVICE_HIERARCHY", "`COMPOSITE`", oneOf("composite", "flat", "combined"),
		"With `FLAT` or `COMBINED`, Level Zero lists the sub-devices in place of their devices.")
	ZeAffinityMask = define("ZE_AFFINITY_MASK", "every device", text,
		"The devices that Level Zero shows, such as `0,1.0`: device 0, and the first sub-device of device 1.")
	ZetMetrics = define("ZET_ENABLE_METRICS", "0", oneOf("0", "1"),
		"`1` turns on Level Zero's metrics, and shows the process's work to the same user's metric streamers.")
	MetricsDir = define("VITRO_METRICS_DIR", "`/dev/shm`", text,
		"Where processes with metrics on keep a private folder, through which streamers see their work.")
	ZetTracing = define("ZET_ENABLE_API_TRACING_EXP", "0", oneOf("0", "1"),
		"`1` lets a Level Zero tool create [tracers](trace.md#level-zeros-tracers).")
	ZetDebugging = define("ZET_ENABLE_PROGRAM_DEBUGGING", "0", oneOf("0", "1"),
		"`1` lets the same user's [debuggers](debug-server.md) attach, whichever API the program uses. CPU kernels then run slowly.")
	ZetInstrumentation = define("ZET_ENABLE_PROGRAM_INSTRUMENTATION", "0", oneOf("0", "1"),
		"`1` loads `libgtpin.so`, if the system can find it, as a [GTPin tool](gtpin.md).")
	GTPinTool = define("VITRO_GTPIN_TOOL", "none", text,
		"The path of a GTPin tool to load instead, with no need for that switch.")
	Clang = define("VITRO_CLANG", "found among those installed", text,
		"The clang to run, by name or path.")
	CUPTI = define("VITRO_CUPTI", "found on the library path, or in `CUDA_HOME` or `/usr/local/cuda`", text,
		"The `libcupti.so` through which a GPU's hardware counters are read.")
	CacheDir = define("VITRO_CACHE_DIR", "`vitro` in `XDG_CACHE_HOME` or `~/.cache`", text,
		"The folder that keeps compiled code.")
	CacheSize = define("VITRO_CACHE_SIZE", "1G", parseSize,
		"The size that the cache stays near: bytes, or a number with `K`, `M` or `G`.")
	SourceDir = define("VITRO_SOURCE_DIR", "none; the commands set their working folder", text,
		"Build logs call a source after a file with the same text near this folder.")
	Dump = define("VITRO_DUMP", "none", text,
		"A folder in which to save each source, its options and its build log (`--dump`).")
	Inject = define("VITRO_INJECT", "none", text,
		"A folder of saved sources, edited, to compile in place of the program's own (`--inject`).")
	BuildOptions = define("VITRO_BUILD_OPTIONS", "none", text,
		"Options to add to each compilation of OpenCL C (`--build-options`).")
	KernelName = define("VITRO_KERNEL_NAME", "every kernel", regexp.Compile,
		"A regular expression. Tools see only the kernels in whose names it finds a match (`--kernel-name`).")
	LaunchSkip = define("VITRO_LAUNCH_SKIP", "0", between(0, math.MaxInt),
		"The launches of those kernels that tools pass over first, in each process (`--launch-skip`).")
	LaunchCount = define("VITRO_LAUNCH_COUNT", "all", between(0, math.MaxInt),
		"The launches that tools see after that (`--launch-count`).")
	Progress = define("VITRO_PROGRESS", "1", oneOf("0", "1"),
		"With 0, the commands do not tell a terminal how far a long run or build has come.")
)

// The settings by which a command switches its tool on in the processes that it starts.
var (
	Debugger = defineInternal("VITRO_DEBUGGER", "none", text,
		"The socket at which `vitro debug` waits for each process.")
	ProgressDir = defineInternal("VITRO_PROGRESS_DIR", "none", text,
		"Where each process counts its builds and launches, for the commands' lines of progress.")
	TraceDir = defineInternal("VITRO_TRACE_DIR", "none", text,
		"Where each process leaves its events for `vitro trace`.")
	Trace = defineInternal("VITRO_TRACE", "nothing", text,
		"What those processes record.")
	ProbeDir = defineInternal("VITRO_PROBE_DIR", "none", text,
		"Where each process leaves its results for `vitro run --probe`.")
	Probe = defineInternal("VITRO_PROBE", "none", text,
		"The file of the probe that those processes inline (`--probe`).")
	ProbeRecords = defineInternal("VITRO_PROBE_RECORDS", "10000", between(1, 1_000_000),
		"The records that each of them keeps (`--probe-records`).")
	ProfileDir = defineInternal("VITRO_PROFILE_DIR", "none", text,
		"Where each process keeps its totals for `vitro profile`.")
	Counters = defineInternal("VITRO_COUNTERS", "0", oneOf("0", "1"),
		"`1` has a profiled process count its launches (`--counters`).")
	Hardware = defineInternal("VITRO_HARDWARE", "0", oneOf("0", "1"),
		"`1` has a profiled process read the hardware counters of its launches (`--hardware`).")
	CheckDir = defineInternal("VITRO_CHECK_DIR", "none", text,
		"Where each process keeps its findings for `vitro check`.")
	Checks = defineInternal("VITRO_CHECKS", "all", text,
		"What a checked process looks for (`--checks`).")
	CaptureDir = defineInternal("VITRO_CAPTURE_DIR", "none", text,
		"Where each process leaves its launches for `vitro capture`.")
	CaptureSize = defineInternal("VITRO_CAPTURE_SIZE", "4G", parseSize,
		"The most that a process leaves there (`--max-size`).")
)
