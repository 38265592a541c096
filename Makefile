# make         builds the command and the driver into build/, and installs nothing
# make demo    installs what is missing, builds, and profiles an example
# make test    installs what is missing, builds, and runs the tests
# make test-long  runs many more random kernels, long runs with each tool, the race detector and the fuzzers
# make test-gpu  runs the kernels and clients on the first NVIDIA GPU, or says that it skipped
# make test-gpu-build  builds those tests, for a machine without Go to run with make test-gpu
# make install   installs under PREFIX (/usr/local) and DESTDIR, and make uninstall removes that: see docs/install.md
# make dist    packs a tarball and a Debian package into build/dist
# make lint    runs go vet and golangci-lint
# make bench   compares Vitro's speed with Intel's CPU runtime and PoCL
# make bench-more  does the same on a second set of kernels
# make bench-tools  measures how much the tools slow the same kernels down
# make bench-spirv  compares Vitro on the kernels as SPIR-V and as OpenCL C

GO ?= go
GOLANGCI_LINT ?= golangci-lint
CFLAGS ?= -O2

# The folder that holds the benchmark's other drivers, or is to receive them.
PEERS ?= .cache/peers
BENCH_ARGS ?= --size cpu

export CGO_ENABLED = 1

PRODUCTS = build/vitro build/libvitro.so build/libvitro-core.so build/libvitro-resident.so build/vitro.icd

.PHONY: all install uninstall dist demo test test-long test-gpu test-gpu-build lint bench bench-more bench-tools bench-spirv clean prerequisites
.DELETE_ON_ERROR:

all: $(PRODUCTS)

# Whatever names this phony target is always remade: Go knows best what is stale.
prerequisites:
	@scripts/packages check build
	@mkdir -p build

build/vitro: prerequisites
	$(GO) build -o $@ ./cmd/vitro

# Stacks never shrink, since the host's signal handlers may run on them: see internal/signals/hosted.
build/libvitro-core.so: prerequisites
	$(GO) build -ldflags '-X runtime.godebugDefault=gcshrinkstackoff=1' -buildmode=c-shared -o $@ ./cmd/libvitro

# The front stays loaded once it is, as the core does, and calls none of its own exports. Tools find it by its soname.
build/libvitro.so: $(wildcard internal/api/front/*.[ch] include/vitro/*.h) | prerequisites
	$(CC) $(CFLAGS) -Wall -Wextra -shared -fPIC -fvisibility=hidden -Wl,-soname,libvitro.so,-z,nodelete,-z,defs $(LDFLAGS) \
		-o $@ $(filter %.c,$^) -ldl -pthread

build/libvitro-resident.so: internal/compiler/toolchain/resident/server/server.c | prerequisites
	$(CC) $(CFLAGS) -Wall -Wextra -shared -fPIC $(LDFLAGS) -o $@ $<

# The file names the library by its absolute path, so it follows a checkout that has moved.
build/vitro.icd: prerequisites
	@echo "$$(pwd)/build/libvitro.so" | cmp -s - $@ || echo "$$(pwd)/build/libvitro.so" >$@

build/transpose: examples/transpose.c | prerequisites
	$(CC) $(CFLAGS) -Wall -o $@ $< -lOpenCL

build/blockcount.so: examples/blockcount.c include/vitro/gtpin.h | prerequisites
	$(CC) $(CFLAGS) -Wall -Iinclude -shared -fPIC -o $@ $< -ldl -pthread

build/clbench: $(wildcard bench/*.c bench/*.h) | prerequisites
	$(CC) $(CFLAGS) -o $@ bench/*.c -lOpenCL -lm

build/clbench-more: $(wildcard bench/clbench*) bench/more/cases.c | prerequisites
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^) -lOpenCL -lm

demo:
	@scripts/packages install build
	@$(MAKE) --no-print-directory all build/transpose
	build/vitro profile --counters --html build/transpose.html -- build/transpose examples/transpose.cl
	@echo "The same report as a page: build/transpose.html"

test:
	@scripts/packages install build test
	@$(MAKE) --no-print-directory all
	VITRO_TEST_BUILD="$$(pwd)/build" $(GO) test -count=1 -timeout 15m ./...

test-long:
	@scripts/packages install build test
	$(GO) test -count=1 -timeout 0 ./internal/difftest -args -seeds 500 -every -reduce
	$(GO) test -count=1 -timeout 0 ./internal/check -args -seeds 100 -every
	$(GO) test -count=1 -timeout 0 ./internal/guest -args -long
	scripts/fuzz 30s

GPU_TESTS = ProbesAgree|ReplaysOnEveryDevice|BlockCountsEqual|GPUAgrees|BenchmarkCasesAreRight|CorrectKernelsGiveTheirChecksums|PlantedBugsAreFound|CheckerFollows|^TestClient$$
GPU_PACKAGES = probe capture difftest e2e api/gtpin api/levelzero api/opencl

test-gpu-build: all
	@rm -rf build/test-gpu && mkdir -p build/test-gpu/modules
	$(GO) test -c -o build/test-gpu $(GPU_PACKAGES:%=./internal/%)
	cd internal/api/levelzero && VITRO_TEST_BUILD="$(CURDIR)/build" \
		../../../build/test-gpu/levelzero.test -test.run TestModulesCompile -modules "$(CURDIR)/build/test-gpu/modules"

# Without Go it runs what test-gpu-build has left, perhaps on another machine.
HAS_GO := $(shell command -v $(GO))
test-gpu: $(if $(HAS_GO),all)
	@if [ -x build/vitro ] && ! build/vitro run --device gpu true; then echo "test-gpu: skipped, since there is no GPU"; exit 0; fi; \
	$(if $(HAS_GO),$(MAKE) --no-print-directory test-gpu-build &&) scripts/test-gpu '$(GPU_TESTS)' $(GPU_PACKAGES)

# Under sudo it installs what the user has built, since root may have no Go, and would leave its own files in build/.
install: $(if $(and $(SUDO_USER),$(wildcard build/libvitro-core.so)),,all)
	@scripts/install install

uninstall:
	@scripts/install uninstall

dist: all
	@scripts/dist "$${DIST_DIR:-build/dist}"

lint:
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...

bench: KERNELS = bench/kernels
bench-more: KERNELS = bench/more/kernels
bench bench-more: %: all build/cl%
	@scripts/packages check bench
	@scripts/peers "$(PEERS)"
	bench/compare build/cl$@ vitro=build/vitro.icd \
		intel="$(PEERS)/intel/etc/OpenCL/vendors" pocl="$(PEERS)/pocl/etc/OpenCL/vendors" \
		-- --kernels $(KERNELS) $(BENCH_ARGS)

bench-tools: all build/clbench
	bench/compare build/clbench plain=build/vitro.icd \
		profile="build/vitro profile --" counters="build/vitro profile --counters --" \
		trace="build/vitro trace -o build/bench-trace.json --" check="build/vitro check --" \
		-- --kernels bench/kernels $(BENCH_ARGS)
	@rm build/bench-trace.json

build/spirv/kernels/%.spv: bench/kernels/%.cl
	@mkdir -p $(@D)
	clang-15 -target spir64 -O2 -c -emit-llvm -o $(@:.spv=.bc) $<
	llvm-spirv-15 -o $@ $(@:.spv=.bc)

bench-spirv: all build/clbench $(patsubst bench/kernels/%.cl,build/spirv/kernels/%.spv,$(wildcard bench/kernels/*.cl))
	bench/compare build/clbench spirv="env -C build/spirv ../vitro run --" \
		source="env -C bench ../build/vitro run --" -- $(BENCH_ARGS)

clean:
	rm -rf build
