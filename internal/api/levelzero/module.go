package levelzero

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/compiler"
	"vitro/internal/compiler/spirv"
	"vitro/internal/core"
)

var (
	modules handle.Table[module]
	logs    handle.Table[buildLog]

	// linking guards the executable of every module, and all that is in one.
	linking sync.Mutex
)

type module struct {
	handle     uintptr
	context    *context
	device     *zeDevice
	object     *compiler.Program // as it was given, with its imports and exports
	executable *executable       // nil until its imports are resolved
	names      []uintptr         // of its kernels, as C strings
	exports    func() []string   // sorted
	pinner     runtime.Pinner

	profileFlags uint32 // from its options
}

// executable is a program that can run, which modules that were linked dynamically share.
type executable struct {
	program *compiler.Program
	loaded  *core.Module // nil until it is first needed
	users   int
}

// source is one input of zeModuleCreate.
type source struct {
	code      []byte
	options   string
	constants *ze.ModuleConstants
}

func moduleCreate(c *context, d *zeDevice, desc *ze.ModuleDesc, out, log *uintptr) error {
	glue.Store(log, 0)
	sources, err := sourcesOf(desc)
	if err != nil {
		return err
	}
	m := &module{context: c, device: d}
	err = m.build(desc.Format, sources)
	if err := errors.Join(giveLog(log, compiler.Log(m.object, err)), err); err != nil {
		return err
	}
	m.exports = sync.OnceValue(m.object.Exports)
	if err := publish(&modules, m, &m.handle, out); err != nil {
		return err
	}
	for _, f := range m.object.Kernels() {
		name := append([]byte(f.Name), 0)
		m.pinner.Pin(&name[0])
		m.names = append(m.names, addressOf(&name[0]))
	}
	if theDriver.debugger != nil && !m.hasState() { // otherwise it may yet be linked
		_, _ = m.load() // a debugger is to hear of it now; its first use reports any failure
	}
	return nil
}

func sourcesOf(desc *ze.ModuleDesc) ([]source, error) {
	if desc.Format > ze.MODULE_FORMAT_NATIVE {
		return nil, ze.INVALID_ENUMERATION
	}
	p := ze.Chained[ze.ModuleProgramExpDesc](&desc.Base, ze.STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC)
	if p == nil {
		p = &ze.ModuleProgramExpDesc{
			Count: 1, InputSizes: &desc.InputSize, PInputModules: &desc.PInputModule, PBuildFlags: &desc.PBuildFlags, PConstants: &desc.PConstants,
		}
	}
	if p.Count == 0 {
		return nil, ze.INVALID_SIZE
	}
	var sources []source
	for i := range int(p.Count) {
		code, size := glue.Element(p.PInputModules, i), glue.Element(p.InputSizes, i)
		if code == nil {
			return nil, ze.INVALID_NULL_POINTER
		}
		if size == 0 {
			return nil, ze.INVALID_SIZE
		}
		sources = append(sources, source{bytes.Clone(unsafe.Slice(code, size)), textAt(glue.Element(p.PBuildFlags, i)), glue.Element(p.PConstants, i)})
	}
	return sources, nil
}

// build makes the module's object and, unless that has to wait for other modules, its executable.
func (m *module) build(format uint32, sources []source) (err error) {
	rt, d := m.context.Runtime, m.device.Device
	objects := make([]*compiler.Program, len(sources))
	for i, s := range sources {
		options, flags := cutProfileFlags(s.options)
		m.profileFlags |= flags
		if format == ze.MODULE_FORMAT_NATIVE {
			objects[i], err = compiler.Load(s.code)
		} else {
			objects[i], err = rt.CompileIL(d, compiler.IL{Code: s.code, Constants: s.specialization()}, options)
		}
		if err != nil {
			return err
		}
	}
	if m.object = objects[0]; len(objects) > 1 {
		if m.object, err = rt.Link(d, objects, "-create-library"); err != nil {
			return err
		}
	}
	program, err := rt.Finish(d, m.object, "")
	if err == nil {
		m.executable = &executable{program: program, users: 1}
	} else if len(m.object.Imports()) > 0 {
		return nil
	}
	return err
}

// specialization reads the values of the constants that the module has, whose sizes only it knows.
func (s source) specialization() spirv.Constants {
	if s.constants == nil || s.constants.NumConstants == 0 {
		return nil
	}
	sizes, _ := spirv.ConstantSizes(s.code) // compiling reports the same error
	values := spirv.Constants{}
	for i := range int(s.constants.NumConstants) {
		id, value := glue.Element(s.constants.PConstantIDs, i), glue.Element(s.constants.PConstantValues, i)
		if size, ok := sizes[id]; ok && value != nil {
			values[id] = bytes.Clone(unsafe.Slice((*byte)(value), size))
		}
	}
	return values
}

func moduleDestroy(m *module) error {
	if err := withdraw(&modules, m.handle); err != nil {
		return err
	}
	m.pinner.Unpin()
	linking.Lock()
	defer linking.Unlock()
	m.leaveExecutable()
	return nil
}

func (m *module) leaveExecutable() {
	if e := m.executable; e != nil {
		if e.users--; e.users == 0 && e.loaded != nil {
			theDriver.debugger.Retire(e.loaded)
			e.loaded.Release()
		}
	}
	m.executable = nil
}

// load returns the module on its device.
func (m *module) load() (_ *core.Module, err error) {
	linking.Lock()
	defer linking.Unlock()
	if m.executable == nil {
		return nil, fmt.Errorf("%w: it imports %q", ze.INVALID_MODULE_UNLINKED, m.object.Imports())
	}
	if m.executable.loaded == nil {
		m.executable.loaded, err = m.context.Load(m.device.Device, m.executable.program)
	}
	return m.executable.loaded, err
}

func moduleGetNativeBinary(m *module, out *sized) error {
	binary, err := m.object.MarshalBinary()
	if err != nil {
		return err
	}
	room, err := out.whole(len(binary))
	copy(room, binary)
	return err
}

func moduleGetKernelNames(m *module, out *counted[uintptr]) error { return out.give(m.names...) }

func moduleGetProperties(m *module, p *ze.ModuleProperties) error {
	return give(&p.Flags, flagIf(len(m.object.Imports()) > 0, ze.MODULE_PROPERTY_FLAG_IMPORTS))
}

func moduleGetGlobalPointer(m *module, name *byte, size *uint64, address *uintptr) error {
	loaded, err := m.load()
	if err != nil {
		return err
	}
	at, length, ok := loaded.Variable(textAt(name))
	if !ok {
		return fmt.Errorf("%w: the module has no variable %q", ze.INVALID_ARGUMENT, textAt(name))
	}
	glue.Store(size, uint64(length))
	glue.Store(address, at)
	return nil
}

// The pointer means something only to the kernels of the same module.
func moduleGetFunctionPointer(m *module, name *byte, address *uintptr) error {
	*address = 0
	if m.object.Module.Func(textAt(name)) == nil {
		return ze.INVALID_FUNCTION_NAME
	}
	return give(address, uintptr(spirv.FunctionAddress(textAt(name))))
}

type buildLog struct {
	handle uintptr
	text   string
}

// giveLog makes a log, if the caller asked for one.
func giveLog(out *uintptr, text string) error {
	if out == nil {
		return nil
	}
	l := &buildLog{text: text}
	return publish(&logs, l, &l.handle, out)
}

func moduleBuildLogDestroy(l *buildLog) error               { return withdraw(&logs, l.handle) }
func moduleBuildLogGetString(l *buildLog, out *sized) error { return out.giveText(l.text) }
