package check_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"vitro/internal/check"
	"vitro/internal/check/record"
	"vitro/internal/compiler"
	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/filter"
	"vitro/internal/report"
	"vitro/internal/report/findings"
	"vitro/internal/settings"
)

// session is a context whose launches are checked.
type session struct {
	*testing.T
	context *core.Context
	queue   *core.Queue
	module  *core.Module
	folder  string
}

type setup struct {
	checks   string
	kernels  string // the filter
	debugged bool
	target   cputest.Target
}

func start(t *testing.T, program *compiler.Program, s setup) *session {
	t.Helper()
	s.target = shared(s.target)
	c := &session{T: t, context: cputest.NewContext(t, s.target), folder: t.TempDir()}
	var names *regexp.Regexp
	if s.kernels != "" {
		names = regexp.MustCompile(s.kernels)
	}
	recorder := must(record.New(c.folder, report.Process{PID: 1}, filter.New(names, 0, 0), must(findings.ParseChecks(s.checks))(t)))(t)
	check.Attach(c.context.Runtime, recorder, s.debugged)
	c.module = must(c.context.Load(c.context.Devices[0], program))(t)
	c.queue = must(c.context.NewQueue(c.context.Devices[0], core.QueueOptions{}))(t)
	t.Cleanup(c.module.Release)
	t.Cleanup(c.queue.Close)
	return c
}

// common spares each test from finding clang, and from compiling the routines.
var common cputest.Target

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "vitro-check")
	if err != nil {
		log.Fatal(err)
	}
	common = cputest.Target{Toolchain: toolchain.Open(settings.Clang.Get()), Cache: cache.Open(folder, 0)}
	m.Run()
	if err := os.RemoveAll(folder); err != nil {
		log.Fatal(err)
	}
}

func shared(target cputest.Target) cputest.Target {
	target.Toolchain, target.Cache, target.ISA = common.Toolchain, common.Cache, x86.HostISA()
	return target
}

func must[T comparable](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func build(t *testing.T, source string) *compiler.Program {
	t.Helper()
	c := cputest.NewContext(t, shared(cputest.Target{}))
	return must(c.Runtime.Build(c.Devices[0], compiler.Source{Text: source}, "-cl-std=CL3.0"))(t)
}

func (s *session) try(command core.Command, err error) error {
	if err == nil {
		err = s.queue.Enqueue(command, nil, nil)
	}
	if err == nil {
		err = s.queue.Finish(core.Forever)
	}
	return err
}

func (s *session) do(command core.Command, err error) {
	s.Helper()
	s.ok(s.try(command, err))
}

func (s *session) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) alloc(size int) *core.Memory {
	m := must(s.context.Alloc(nil, device.DeviceMemory, int64(size), 0))(s.T)
	s.Cleanup(m.Release)
	return m
}

func (s *session) holding(data []byte) *core.Memory {
	m := s.alloc(len(data))
	s.do(core.Fill(m.At(0), data, m.Size))
	return m
}

func (s *session) ramp(size int) *core.Memory {
	var data []byte
	for i := range uint32(size / 4) {
		data = binary.LittleEndian.AppendUint32(data, i)
	}
	return s.holding(data)
}

// prepare makes the launch of a line such as "global=8x8 local=4x4 args=ro:256,int:8". The arguments are those of
// e2e/testdata/bugs/run.c and: image and rawimage, which are squares; null; again, the buffer before; freed; view, a struct of an int and a pointer;
// and links, which points to two buffers, a freed one and one that was never written.
func (s *session) prepare(name, line string) (core.Command, error) {
	fields := strings.Fields(line)
	var r device.Range
	for i, sizes := range []*[3]uint64{&r.Global, &r.Local} {
		_, list, _ := strings.Cut(fields[i], "=")
		for d, size := range strings.Split(list, "x") {
			sizes[d], r.Dims = must(strconv.ParseUint(size, 10, 64))(s.T), d+1
		}
	}
	k := must(s.module.Kernel(name))(s.T)
	s.Cleanup(k.Release)
	var m, parent *core.Memory
	var used int64
	for i, arg := range strings.Split(strings.TrimPrefix(fields[2], "args="), ",") {
		kind, number, _ := strings.Cut(arg, ":")
		n, _ := strconv.Atoi(number) // some kinds have none
		switch kind {
		case "int":
			s.ok(k.SetValue(i, binary.LittleEndian.AppendUint32(nil, uint32(n))))
		case "local":
			s.ok(k.SetLocal(i, int64(n)))
		case "view":
			s.ok(k.SetValue(i, binary.LittleEndian.AppendUint64(make([]byte, 8), uint64(s.ramp(n).Addr))))
		case "image", "rawimage":
			layout := images.Packed(images.Image2D, images.Format{Order: images.RGBA, Type: images.Unorm8}, [3]int64{int64(n), int64(n), 1})
			pixels := s.buffer(strings.TrimSuffix(kind, "image"), int(layout.Bytes()))
			s.ok(k.SetImage(i, &core.Image{Layout: layout, Memory: pixels}))
		case "sub":
			if parent == nil {
				parent = s.ramp(4096)
			}
			s.ok(k.SetMemory(i, must(parent.Part(used, int64(n)))(s.T)))
			used += int64(n)
		default:
			if kind != "again" {
				m = s.buffer(kind, n)
			}
			if s.ok(k.SetMemory(i, m)); kind == "freed" {
				m.Release()
			}
		}
	}
	return k.Launch(r)
}

func (s *session) buffer(kind string, size int) *core.Memory {
	switch kind {
	case "null":
		return nil
	case "raw":
		return s.alloc(size)
	case "zero":
		return s.holding(make([]byte, size))
	case "links":
		targets := []*core.Memory{s.ramp(size), s.ramp(size), s.ramp(size), s.alloc(size)}
		var data []byte
		for _, m := range targets {
			data = binary.LittleEndian.AppendUint64(data, uint64(m.Addr))
		}
		targets[2].Release()
		return s.holding(data)
	}
	m := s.ramp(size)
	m.ReadOnly = kind == "ro"
	return m
}

// found returns the findings, and then the notes.
func (s *session) found() []findings.Finding {
	reports, err := new(record.Collector).All(s.folder)
	s.ok(err)
	r := findings.Merge(reports...)
	for i := range r.Notes {
		r.Notes[i].Note = true
	}
	return slices.Concat(r.Findings, r.Notes)
}

// A mark is a line that ends in "BUG: KIND [WORDS] [in KERNEL]", or likewise in NOTE. The message must have the words.
type mark struct {
	line        int
	note        bool
	kind, words string
}

func (m mark) matches(f findings.Finding) bool {
	atLine := f.Line == m.line || f.Kind == findings.DataRace && f.OtherLine == m.line
	return atLine && string(f.Kind) == m.kind && f.Note == m.note && strings.Contains(f.Message, m.words)
}

// A sample is a kernel behind a line that starts with "// run:".
type sample struct {
	name, launch string
	marks        []mark
}

func samplesOf(source string) (samples []*sample) {
	marked := regexp.MustCompile(`// (BUG|NOTE): (\S+)(?: (.*?))??(?: in (\w+_\w+))?$`)
	marks, lines := map[string][]mark{}, strings.Split(source, "\n")
	for i, line := range lines {
		if launch, ok := strings.CutPrefix(line, "// run: "); ok {
			name, _, _ := strings.Cut(strings.TrimPrefix(lines[i+1], "kernel void "), "(")
			samples = append(samples, &sample{name: name, launch: launch})
		} else if m := marked.FindStringSubmatch(line); m != nil {
			if m[4] == "" {
				m[4] = samples[len(samples)-1].name
			}
			marks[m[4]] = append(marks[m[4]], mark{i + 1, m[1] == "NOTE", m[2], m[3]})
		}
	}
	for _, s := range samples {
		s.marks = marks[s.name]
	}
	return samples
}

func (s *session) expect(marks []mark) {
	s.Helper()
	found := s.found()
	for _, m := range marks {
		if !slices.ContainsFunc(found, m.matches) {
			s.Errorf("missed %+v", m)
		}
	}
	for _, f := range found {
		if !slices.ContainsFunc(marks, func(m mark) bool { return m.matches(f) }) {
			s.Errorf("unexpected %s at lines %d and %d: %s", f.Kind, f.Line, f.OtherLine, f.Message)
		}
	}
}

func TestSamples(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.cl")
	if err != nil || len(paths) == 0 {
		t.Fatal("no samples", err)
	}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		program := build(t, string(source))
		for i, sample := range samplesOf(string(source)) {
			for j, variant := range variants {
				if !*every && j != usualVariant(path, i) {
					continue
				}
				t.Run(fmt.Sprint(sample.name, variant.name), func(t *testing.T) {
					t.Parallel()
					s := start(t, program, variant.setup)
					s.do(s.prepare(sample.name, sample.launch))
					s.expect(sample.marks)
				})
			}
		}
	}
}

// usualVariant keeps the tests short. Lanes matter most to races and barriers, and scalar code builds fastest.
func usualVariant(path string, sample int) int {
	if strings.Contains(path, "races") || strings.Contains(path, "barriers") {
		return 0
	}
	turns := []int{2, 0, 2, 2, 1, 2, 0, 2, 2, 3}
	return turns[sample%len(turns)]
}

var every = flag.Bool("every", false, "run each sample in every variant")

var variants = []struct {
	name  string
	setup setup
}{
	{"", setup{}},
	{"/debugged", setup{debugged: true}},
	{"/scalar", setup{target: cputest.Target{Width: 1}}},
	{"/generic", setup{target: cputest.Target{Generic: true}}},
}
