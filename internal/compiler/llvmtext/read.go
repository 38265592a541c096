// Package llvmtext converts between the IR and LLVM's text.
//
// Read takes what clang 16 to 22 make of OpenCL C for spir64 before any pass
// has run, and not LLVM's whole language. Write gives text that they all accept.
package llvmtext

import (
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
	"vitro/internal/room"
)

// roomToIndex is the memory that split takes for each byte of text.
const roomToIndex = 2

// reader holds a module's text, cut into its definitions. Types and metadata
// are parsed when first used, since they may be defined after their users.
type reader struct {
	scanner
	debugInfo
	module   *ir.Module
	typeText map[string]string
	types    map[string]llType
	groups   map[string]string
	globals  map[string]*variable
	funcs    map[string]*function
	unread   []*function
	depth    int
	body     // of the function that is being read
}

// Read converts the text that clang makes of OpenCL C. Library functions stay
// calls of declarations. An error is a *ir.SourceError if the program uses what
// the IR cannot say.
func Read(text string) (*ir.Module, error) {
	return read(text, func(fn *function) bool { return fn.defined })
}

// ReadKernels is Read less the functions that no kernel can reach. Programs
// that include large libraries consist mostly of those.
func ReadKernels(text string) (*ir.Module, error) {
	return read(text, func(fn *function) bool { return fn.Kernel != nil })
}

func read(text string, isRoot func(*function) bool) (m *ir.Module, err error) {
	defer catch(&err)
	r := &reader{
		module: &ir.Module{}, debugInfo: newDebugInfo(),
		typeText: map[string]string{}, types: map[string]llType{}, groups: map[string]string{},
		globals: map[string]*variable{}, funcs: map[string]*function{},
	}
	globalText, funcText := r.split(text)
	variables := r.declareVariables(globalText)
	functions := r.declareFunctions(funcText)
	for _, fn := range functions {
		if isRoot(fn) {
			r.need(fn)
		}
	}
	for i := 0; i < len(r.unread); i++ { // which grows with each new callee
		r.readBody(r.unread[i])
	}
	for _, v := range variables {
		r.readInitializer(v)
	}
	for _, fn := range functions {
		if fn.needed {
			r.module.Funcs = append(r.module.Funcs, fn.Func)
		}
	}
	if err := ir.Verify(r.module); err != nil {
		return nil, err
	}
	return r.module, nil
}

// split indexes the types, attribute groups and metadata, and returns the text
// of each variable and function.
func (r *reader) split(text string) (globals, funcs []string) {
	defer room.MustReserve(roomToIndex * len(text))()
	for text != "" {
		end := "\n"
		if strings.HasPrefix(text, "define ") {
			end = "\n}\n"
		}
		var item string
		item, text, _ = strings.Cut(text, end)
		name, definition, _ := strings.Cut(item, " = ")
		switch r.start(name); {
		case r.sigil() == '!':
			r.addNode(name, strings.TrimPrefix(definition, "distinct "))
		case r.sigil() == '%':
			r.typeText[name] = strings.TrimPrefix(definition, "type ")
		case r.sigil() == '@' && !strings.HasPrefix(name, "@llvm."):
			globals = append(globals, item)
		case r.tok == "define" || r.tok == "declare":
			funcs = append(funcs, item)
		case r.accept("attributes"):
			r.groups[r.tok] = definition
		case r.tok == "module":
			r.unsupported("inline assembly")
		}
	}
	return globals, funcs
}

// function is a Func with the text that is still to be read.
type function struct {
	*ir.Func
	paramNames      []string
	text            string
	defined, needed bool
	pure            bool
}

// need puts fn in the module.
func (r *reader) need(fn *function) {
	if fn.defined && !fn.needed {
		r.unread = append(r.unread, fn)
	}
	fn.needed = true
}

// implPrefix begins the name of the function in which clang 21 and later put a
// kernel's body, so that other kernels can call it. The kernel only calls that.
const implPrefix = "@__clang_ocl_kern_imp_"

// declareFunctions reads the headers. A kernel and its body become one function.
func (r *reader) declareFunctions(texts []string) []*function {
	var all []*function
	for _, text := range texts {
		name, fn := r.header(text)
		if fn != nil {
			r.funcs[name] = fn
			all = append(all, fn)
		}
	}
	stubs := map[*function]bool{}
	for _, impl := range all {
		name, ok := strings.CutPrefix(impl.Name, implPrefix[1:])
		if !ok {
			continue
		}
		impl.Name = name
		if stub := r.funcs[symbol(name)]; stub != nil {
			impl.Kernel, impl.Internal, impl.Weak = stub.Kernel, stub.Internal, stub.Weak
			r.funcs[symbol(name)], stubs[stub] = impl, true
		}
	}
	return slices.DeleteFunc(all, func(fn *function) bool { return stubs[fn] })
}

// header returns a nil function for an intrinsic, which is known by its name.
func (r *reader) header(text string) (name string, fn *function) {
	line, body, _ := strings.Cut(text, "\n")
	if strings.Contains(line, " @llvm.") {
		return "", nil
	}
	fn = &function{Func: &ir.Func{}, text: body, defined: strings.HasPrefix(line, "define")}
	if r.pos = nil; fn.defined {
		if fn.Scope = r.scope(attachment(line, "!dbg")); fn.Scope != nil {
			r.pos = &ir.Pos{Line: fn.Scope.Line, Scope: fn.Scope}
		}
	} else if _, rest, ok := strings.Cut(line, "declare !"); ok { // attachments come first here
		line = "declare " + skipAttachments("!"+rest)
	}
	r.start(line)
	r.next()
	linkage := r.attributes()
	fn.Result = r.valueType().Type
	name = r.symbolName()
	fn.Name = unquote(name[1:])
	r.expect("(")
	r.list(")", func() { r.param(fn) })
	group := r.attributes().group
	fn.pure = strings.Contains(group, "memory(none)")
	if fn.defined {
		fn.Internal, fn.Weak = linkage.internal, linkage.weak
		if linkage.kernel {
			fn.Kernel = r.kernel(line, fn.Func, group)
		}
	}
	return name, fn
}

func skipAttachments(text string) string {
	for strings.HasPrefix(text, "!") {
		_, text, _ = strings.Cut(text, " ")
	}
	return text
}

func (r *reader) symbolName() string {
	if r.sigil() != '@' {
		r.malformed("a name")
	}
	return r.next()
}

func (r *reader) param(fn *function) {
	if r.accept("...") {
		if fn.defined {
			r.unsupported("variadic functions")
		}
		return
	}
	p := fn.NewParam("", r.valueType().Type)
	a := r.attributes()
	if p.Flags = a.flags & (ir.FlagByValue | ir.FlagRestrict); p.Flags.Has(ir.FlagByValue) {
		p.Imm, p.Align = a.byValue, max(a.align, 1)
	}
	if fn.defined {
		fn.paramNames = append(fn.paramNames, r.next())
	}
}
