// Package symbols names the frames of a host's backtrace from its ELF files. The command does this,
// so that the host never pays for reading debug information, nor is harmed by it.
package symbols

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"vitro/internal/report/findings"
)

// A Table remembers the files that it has read. The zero Table is ready. It is not safe for concurrent use.
type Table struct {
	modules map[string]*module
	frames  map[findings.HostFrame][]findings.HostFrame
}

type module struct {
	segments []elf.ProgHeader
	symbols  []elf.Symbol
	debug    *dwarf.Data // nil if there is none
}

// Name returns a backtrace with the functions, files and lines that can be found, and a frame for
// each inlined call. It ends at main, or else short of the C library's code that starts a program or a thread.
func (t *Table) Name(stack []findings.HostFrame) (named []findings.HostFrame) {
	if t.modules == nil {
		t.modules, t.frames = map[string]*module{}, map[findings.HostFrame][]findings.HostFrame{}
	}
	for _, frame := range stack {
		if t.frames[frame] == nil {
			if t.modules[frame.Module] == nil {
				t.modules[frame.Module] = load(frame.Module)
			}
			t.frames[frame] = t.modules[frame.Module].name(frame)
		}
		outermost := t.frames[frame][len(t.frames[frame])-1].Function
		if strings.HasPrefix(outermost, "__libc_start_") || outermost == "start_thread" {
			break
		}
		if named = append(named, t.frames[frame]...); outermost == "main" {
			break
		}
	}
	return named
}

// load returns what can be read of a file, and of the separate one with its debug information.
func load(path string) *module {
	m := new(module)
	if apart := m.read(path); m.debug == nil && apart != "" {
		m.read(apart)
	}
	return m
}

func (m *module) read(path string) (debugFile string) {
	f, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	if m.segments == nil { // the offsets of a separate file are not those that were loaded
		for _, p := range f.Progs {
			m.segments = append(m.segments, p.ProgHeader)
		}
	}
	symbols, err := f.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		symbols, _ = f.DynamicSymbols()
	}
	m.symbols = append(m.symbols, symbols...)
	m.debug, _ = f.DWARF()

	const noteHeadBytes = 16
	if s := f.Section(".note.gnu.build-id"); s != nil {
		if note, err := s.Data(); err == nil && len(note) > noteHeadBytes+1 {
			id := hex.EncodeToString(note[noteHeadBytes:])
			return "/usr/lib/debug/.build-id/" + id[:2] + "/" + id[2:] + ".debug"
		}
	}
	return ""
}

// name returns at least one frame, innermost first.
func (m *module) name(frame findings.HostFrame) []findings.HostFrame {
	i := slices.IndexFunc(m.segments, func(p elf.ProgHeader) bool { return p.Type == elf.PT_LOAD && frame.Offset-p.Off < p.Filesz })
	if i < 0 {
		return []findings.HostFrame{frame}
	}
	pc := frame.Offset - m.segments[i].Off + m.segments[i].Vaddr
	frames := []findings.HostFrame{frame}
	if m.debug != nil {
		frames = framesAt(m.debug, pc, frame)
	}
	for _, s := range m.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && pc-s.Value < s.Size {
			outermost := &frames[len(frames)-1]
			outermost.Function = cmp.Or(outermost.Function, spell(s.Name))
		}
	}
	return frames
}

func spell(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams, demangle.MaxLength(9))
}
