package levelzero

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"vitro/internal/api/glue"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
)

// Every call in a kernel is inlined, so a dynamic link is a static one, made
// late. The modules that take part share the result, and with it their variables.

func moduleDynamicLink(given handleList, log *uintptr) error {
	glue.Store(log, 0)
	all, err := lookUpRequired(&modules, given)
	if err != nil {
		return err
	}
	linking.Lock()
	defer linking.Unlock()
	for _, m := range all {
		if m.executable == nil {
			if err := linkTogether(m.partners(all)); err != nil {
				return errors.Join(fmt.Errorf("%w: %w", ze.MODULE_LINK_FAILURE, err), giveLog(log, compiler.Log(nil, err)))
			}
		}
	}
	return giveLog(log, linkage(all, ze.LINKAGE_INSPECTION_EXT_FLAG_IMPORTS))
}

// exporterOf returns the first module that offers a symbol, or nil.
func exporterOf(name string, all []*module) *module {
	for _, m := range all {
		if _, found := slices.BinarySearch(m.exports(), name); found {
			return m
		}
	}
	return nil
}

// needs reports whether m imports a symbol from another of all.
func (m *module) needs(other *module, all []*module) bool {
	return slices.ContainsFunc(m.object.Imports(), func(name string) bool { return exporterOf(name, all) == other })
}

// partners returns m, the modules that it needs, and all that must see the same variables as these.
func (m *module) partners(all []*module) []*module {
	found := []*module{m}
	for i := 0; i < len(found); i++ {
		for _, other := range all {
			if !slices.Contains(found, other) && (found[i].needs(other, all) || found[i].hasState() && other.needs(found[i], all)) {
				found = append(found, other)
			}
		}
	}
	return found
}

// hasState reports whether the module defines a variable that kernels can change.
func (m *module) hasState() bool {
	return slices.ContainsFunc(m.object.Module.Globals, func(g *ir.Global) bool {
		return !g.ReadOnly && !g.External && g.Space != ir.SpaceLocal
	})
}

func linkTogether(partners []*module) error {
	var objects []*compiler.Program
	for _, m := range partners {
		if m.hasState() && m.executable != nil && (m.executable.loaded != nil || m.executable.users > 1) {
			return errors.New("a module with variables has to be linked with all its users at once, before it is first used")
		}
		objects = append(objects, m.object)
	}
	first := partners[0]
	program, err := first.context.Runtime.Link(first.device.Device, objects, "")
	if err != nil {
		return err
	}
	joint := &executable{program: program}
	for _, m := range partners {
		if m.executable == nil || m.hasState() {
			m.leaveExecutable()
			m.executable = joint
			joint.users++
		}
	}
	return nil
}

func moduleInspectLinkageExt(desc *ze.LinkageInspectionExtDesc, given handleList, log *uintptr) error {
	const flags = 1<<3 - 1
	all, err := lookUpRequired(&modules, given)
	if err != nil {
		return err
	}
	if desc.Flags > flags {
		return ze.INVALID_ENUMERATION
	}
	return giveLog(log, linkage(all, desc.Flags))
}

// linkage lists the symbols of the kinds that the flags ask for.
func linkage(all []*module, flags uint32) string {
	var text strings.Builder
	for i, m := range all {
		for _, name := range m.object.Imports() {
			from := slices.Index(all, exporterOf(name, all))
			if from >= 0 && flags&ze.LINKAGE_INSPECTION_EXT_FLAG_IMPORTS != 0 {
				fmt.Fprintf(&text, "module %d imports %s from module %d\n", i, name, from)
			} else if from < 0 && flags&(ze.LINKAGE_INSPECTION_EXT_FLAG_IMPORTS|ze.LINKAGE_INSPECTION_EXT_FLAG_UNRESOLVABLE_IMPORTS) != 0 {
				fmt.Fprintf(&text, "module %d imports %s, which none exports\n", i, name)
			}
		}
		if flags&ze.LINKAGE_INSPECTION_EXT_FLAG_EXPORTS != 0 {
			for _, name := range m.exports() {
				fmt.Fprintf(&text, "module %d exports %s\n", i, name)
			}
		}
	}
	return text.String()
}
