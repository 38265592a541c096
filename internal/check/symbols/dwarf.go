package symbols

import (
	"debug/dwarf"
	"path/filepath"
	"slices"

	"vitro/internal/report/findings"
)

// framesAt returns frame with the function and line at pc, followed by those that it was inlined into.
func framesAt(d *dwarf.Data, pc uint64, frame findings.HostFrame) (frames []findings.HostFrame) {
	entries := d.Reader()
	unit, err := entries.SeekPC(pc)
	if err != nil {
		return []findings.HostFrame{frame}
	}
	lines, err := d.LineReader(unit)
	if err != nil || lines == nil {
		return []findings.HostFrame{frame}
	}
	frame.File, frame.Line = lineAt(lines, pc)
	for _, function := range slices.Backward(functionsAt(d, entries, pc)) {
		frame.Function = nameOf(d, function)
		frames = append(frames, frame)
		file, _ := function.Val(dwarf.AttrCallFile).(int64)
		line, _ := function.Val(dwarf.AttrCallLine).(int64)
		frame.File, frame.Line = "", int(line)
		if files := lines.Files(); uint64(file) < uint64(len(files)) && files[file] != nil {
			frame.File = filepath.Clean(files[file].Name)
		}
	}
	if frames == nil {
		frames = append(frames, frame)
	}
	return frames
}

// lineAt reads the whole table. LineReader.SeekPC misses addresses when a unit's sequences are out of order.
func lineAt(lines *dwarf.LineReader, pc uint64) (file string, line int) {
	var row dwarf.LineEntry
	for before := (dwarf.LineEntry{EndSequence: true}); lines.Next(&row) == nil; before = row {
		if !before.EndSequence && before.Address <= pc && pc < row.Address && before.File != nil && line == 0 {
			file, line = filepath.Clean(before.File.Name), before.Line
		}
	}
	return file, line
}

// functionsAt returns the function that holds pc, then each inlined call that does, from the rest of a unit.
func functionsAt(d *dwarf.Data, entries *dwarf.Reader, pc uint64) (found []*dwarf.Entry) {
	for {
		e, err := entries.Next()
		if err != nil || e == nil || e.Tag == dwarf.TagCompileUnit {
			return found
		}
		if e.Tag != dwarf.TagSubprogram && e.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := d.Ranges(e)
		if slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= pc && pc < r[1] }) {
			found = append(found, e)
		}
	}
}

// nameOf follows a function's entry to its declaration, and prefers the name that has its class.
func nameOf(d *dwarf.Data, e *dwarf.Entry) (name string) {
	const maxHops = 4
	for hops := 0; e != nil && hops < maxHops; hops++ {
		if symbol, ok := e.Val(dwarf.AttrLinkageName).(string); ok {
			return spell(symbol)
		}
		if plain, ok := e.Val(dwarf.AttrName).(string); ok {
			name = plain
		}
		next, ok := e.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			if next, ok = e.Val(dwarf.AttrSpecification).(dwarf.Offset); !ok {
				break
			}
		}
		r := d.Reader()
		r.Seek(next)
		e, _ = r.Next()
	}
	return name
}
