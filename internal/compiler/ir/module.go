package ir

import (
	"fmt"
	"strings"
)

// Module is a program, or one of the units that link into one.
type Module struct {
	Funcs   []*Func
	Globals []*Global
}

// Func returns the function of that name, or nil.
func (m *Module) Func(name string) *Func {
	for _, f := range m.Funcs {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Global returns the variable of that name, or nil.
func (m *Module) Global(name string) *Global {
	for _, g := range m.Globals {
		if g.Name == name {
			return g
		}
	}
	return nil
}

// Global is memory that outlives a function call: one copy for the program,
// or in the local address space one for each work-group.
type Global struct {
	Name     string
	Space    Space
	Size     int64
	Align    uint32
	Init     []byte  // the first bytes, never changed in place; the rest are zero, or in local memory unspecified
	Relocs   []Reloc // addresses within the initial contents
	ReadOnly bool
	Internal bool      // not visible to other modules
	Weak     bool      // another module's definition may stand in for this one
	External bool      // defined elsewhere
	Var      *Variable // nil without debug information
}

// Reloc says that the 8 bytes at Offset hold the address of Target plus Addend.
type Reloc struct {
	Offset int64
	Target *Global
	Addend int64
}

// Kernel is what the host needs to know of an entry point. It does not change
// once its module is built, so clones share it.
type Kernel struct {
	Args          []KernelArg // one for each parameter
	GroupSize     [3]int      // required; zero if free
	GroupSizeHint [3]int
	SubgroupSize  int    // required; zero if free
	VectorHint    string // the type named by vec_type_hint
	UnevenGroups  bool   // the local size need not divide the global size
}

// Attributes spells the kernel's attributes as OpenCL C does, with spaces between.
func (k *Kernel) Attributes() string {
	var words []string
	if k.VectorHint != "" {
		words = append(words, "vec_type_hint("+k.VectorHint+")")
	}
	if s := k.GroupSizeHint; s[0] != 0 {
		words = append(words, fmt.Sprintf("work_group_size_hint(%d,%d,%d)", s[0], s[1], s[2]))
	}
	if s := k.GroupSize; s[0] != 0 {
		words = append(words, fmt.Sprintf("reqd_work_group_size(%d,%d,%d)", s[0], s[1], s[2]))
	}
	if k.SubgroupSize != 0 {
		words = append(words, fmt.Sprintf("intel_reqd_sub_group_size(%d)", k.SubgroupSize))
	}
	return strings.Join(words, " ")
}

// KernelArg describes a kernel's parameter as the source declared it.
type KernelArg struct {
	Name       string
	TypeName   string // such as "float4*"
	Qualifiers string // any of "const", "restrict" and "volatile", with spaces between
	Access     string // "none", "read_only", "write_only" or "read_write"
	Opaque     string // of an image or a sampler, its type through any typedef, such as "image2d_t"
}
