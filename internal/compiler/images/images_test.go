package images_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/ptx"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
)

var (
	bytes4 = images.Format{Order: images.RGBA, Type: images.Unorm8}
	floats = images.Format{Order: images.R, Type: images.Float}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// SPIR-V, unlike OpenCL C, may choose between images and between samplers while it runs.
const choosing = `
kernel @k(%a: ptr.global opaque="image1d_t", %b: ptr.global opaque="image1d_t", %s: ptr.constant opaque="sampler_t", %out: ptr.global) {
  %id = query global_id 0
  %low = and %id, 1
  %even = icmp eq %low, 0
  %early = icmp ult %id, 2
  %image = select %even, %a, %b
  %sampler = select %early, %s, ptr.constant 0x16
  %colour: f32x4 = builtin read_image(%image, %sampler, f32 2.5) readonly
  %red = extract %colour, i32 0
  %p = index %out, %id * 4
  store %p, %red
  return
}`

func TestHandlesChosenAtRunTime(t *testing.T) {
	m, err := ir.Parse(choosing)
	must(t, err)
	f := m.Funcs[0]
	must(t, images.Bind(f, []images.Binding{{Format: bytes4}, {Format: floats, Large: true}, {Sampler: images.AddressEdge}, {}}))
	images.Expand(f)
	must(t, errors.Join(builtins.Expand(f, builtins.Target{}), ir.Verify(m)))

	machine, out := interp.New(), make([]byte, 16)
	machine.Strict = true
	a, b := interp.Arg{Data: []byte{0, 9, 9, 9, 255, 9, 9, 9}}, interp.Arg{Data: interp.Bytes[float32](5, 7)}
	width := interp.Arg{Data: interp.Bytes[int32](2)}
	must(t, machine.Run(f, interp.Range{Global: [3]uint64{4}, Local: [3]uint64{4}}, a, b, interp.Arg{}, interp.Arg{Data: out}, width, width))
	if got, want := interp.Values[float32](out), []float32{1, 7, 0, 5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v: the edge of each image, and then each repeated", got, want)
	}
}

const filters = `
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
float4 fetch(read_only image2d_t in, sampler_t s, int2 at) { return read_imagef(in, s, at); }
kernel void whole(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imagef(out, at, fetch(in, s, at + 1) + read_imagef(in, edge, (float2)(at.x - 0.5f, at.y)) +
		read_imagef(in, edge, convert_float2(at) + 0.5f) + read_imagef(in, edge, (float2)(get_global_id(0), 0) + (float2)(1, 2)));
}
kernel void sampled(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imagef(out, at, read_imagef(in, s, convert_float2(at) + 1));
}`

func bound(t *testing.T, p *cputest.Program, kernel string, f images.Format, s images.Sampler) *compiler.Program {
	t.Helper()
	program, err := compiler.BindImages(p.Module.Program, kernel, []images.Binding{{Format: f}, {Sampler: s}, {Format: f}})
	must(t, err)
	return program
}

func TestNeighboursAreReadWithoutGathers(t *testing.T) {
	p := cputest.Build(t, cputest.Target{}, filters, "")
	for _, f := range []images.Format{bytes4, floats, {Order: images.RGBA, Type: images.Float}, {Order: images.R, Type: images.Unorm8}} {
		program := bound(t, p, "whole", f, images.AddressBorder)
		_, report, err := x86.Emit(p.Module.Device.Compiler(), program, "whole", x86.Spec{ISA: x86.AVX2, Small: true}, compiler.IR)
		if err != nil || len(report.Notes) > 0 || report.Gang.Lanes != 8 {
			t.Errorf("%v: %+v, %v", f, report, err)
		}
	}
}

func TestEveryFormatAndSamplerExpands(t *testing.T) {
	p := cputest.Build(t, cputest.Target{}, filters, "")
	for i, format := range images.Formats(images.Image2D) {
		s := images.NewSampler(images.AddressingModes[i%5], i%2 == 0, i%4 < 2)
		f := bound(t, p, "sampled", format, s).Module.Clone().Funcs[0]
		opt.Clean(f)
		images.Expand(f)
		must(t, errors.Join(builtins.Expand(f, builtins.Target{}), ir.VerifyFunc(f)))
	}
}

func TestImagesLowerToPTX(t *testing.T) {
	p := cputest.Build(t, cputest.Target{}, filters, "")
	for i, c := range []struct {
		format images.Format
		load   string
	}{
		{bytes4, "ld.global.nc"},
		{images.Format{Order: images.RGBA, Type: images.Half}, "ld.global.v2"},
		{images.Format{Order: images.SRGBA, Type: images.Unorm8}, "ld.global.nc"},
	} {
		program := bound(t, p, "sampled", c.format, images.NewSampler(images.AddressMirror, true, true))
		text, err := ptx.Emit(p.Module.Device.Compiler(), program, "sampled", ptx.Spec{Arch: 90, Apart: i != 1, Counted: i == 1}, compiler.Assembly)
		if err != nil || strings.Count(text, c.load) < 4 {
			t.Errorf("%v: %v, or fewer than four of %s in\n%s", c.format, err, c.load, text)
		}
	}
}

func TestCountersSeePixelsButNotTheirArithmetic(t *testing.T) {
	p := cputest.Build(t, cputest.Target{}, filters, "")
	count := func(format images.Format, s images.Sampler) counters.Values {
		k, err := p.Module.Kernel("sampled")
		must(t, err)
		defer k.Release()
		for i, width := range map[int]int64{0: 64, 2: 24} {
			l := images.Packed(images.Image2D, format, [3]int64{width, 4, 1})
			memory, err := p.Module.Context.Alloc(nil, device.DeviceMemory, l.Bytes(), 0)
			must(t, errors.Join(err, k.SetImage(i, &core.Image{Layout: l, Memory: memory})))
			defer memory.Release()
		}
		must(t, k.SetSampler(1, s))
		launch, err := k.Launch(cputest.Range1D(32, 32))
		must(t, err)
		var record *core.LaunchRecord
		launch = core.Measured(launch, core.Interest{Count: true, Parts: 1}, func(l *core.LaunchRecord) { record = l })
		must(t, errors.Join(p.Queue.Enqueue(launch, nil, nil), p.Queue.Finish(core.Forever), record.Uncounted))
		return record.Counts.Total()
	}
	nearest, linear := count(floats, images.AddressEdge), count(bytes4, images.AddressEdge|images.Linear)
	// A row of 32 pixels that starts at the second fills 5 sectors. Only 24 work-items write.
	for counter, want := range map[counters.Counter][2]uint64{
		counters.GlobalLoadBytes: {128, 512}, counters.GlobalStoreBytes: {96, 96}, counters.GlobalRequests: {2, 5},
		counters.GlobalSectors: {5 + 3, 2*(4+5) + 3}, counters.Flops: {64, 64}, counters.Branches: {0, 0},
		counters.Instructions: {linear[counters.Instructions], nearest[counters.Instructions]},
	} {
		if got := [2]uint64{nearest[counter], linear[counter]}; got != want {
			t.Errorf("%v is %v, want %v", counter, got, want)
		}
	}
}
