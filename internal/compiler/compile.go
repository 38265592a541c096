package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/llvmtext"
	"vitro/internal/compiler/toolchain"
)

// MaxSourceBytes bounds the text of a source.
const MaxSourceBytes = 64 << 20

// Compiler builds programs for one kind of device. It is safe for concurrent use.
//
// Its errors, and those of this package's functions, are an *OptionError, a
// *BuildError, or a failure to run clang such as toolchain.ErrMissing. Log
// makes a build log of any of them.
type Compiler struct {
	Toolchain  toolchain.Toolchain
	Cache      *cache.Cache // may be nil
	Extensions []string     // the device's extensions and OpenCL C features
}

// Compile makes an object, to be linked.
func (c *Compiler) Compile(src Source, options string) (*Program, error) {
	return c.make(Object, src, options)
}

// Build compiles and links a program of one source.
func (c *Compiler) Build(src Source, options string) (*Program, error) {
	return c.make(Executable, src, options)
}

func (c *Compiler) make(kind Kind, src Source, options string) (_ *Program, err error) {
	defer refuse(&err)
	o, err := parseOptions(options, compiling)
	if err != nil {
		return nil, err
	}
	if len(src.Text) > MaxSourceBytes {
		return nil, failure(o.warnings, fmt.Errorf("the source is over the limit of %d MiB", MaxSourceBytes>>20))
	}
	src.Name = cmp.Or(src.Name, DefaultName)
	p := &Program{Kind: kind, Sources: []Source{src}, Options: o, Compiler: c.Toolchain.Version()}
	key := c.keyOf(p)
	if c.recall(key, p) {
		return p, nil
	}
	started := time.Now()
	included, err := c.translate(p)
	if err != nil {
		return nil, err
	}
	if err := p.resolve(); err != nil {
		return nil, err
	}
	c.remember(key, p, p.seal(), included, started)
	return p, nil
}

// Macros returns a program's own macros, as Toolchain.Macros does. It returns none unless the source and
// options still give the very same program, which a link, another clang or an edited header may prevent.
func (c *Compiler) Macros(p *Program) []string {
	if len(p.Sources) != 1 || !strings.Contains(p.Sources[0].Text, "#") && len(p.Options.clangFlags) == 0 {
		return nil
	}
	if again, err := c.make(p.Kind, p.Sources[0], p.Options.Text); err != nil || again.Digest != p.Digest {
		return nil
	}
	definitions, _ := c.Toolchain.Macros(c.unitOf(p)) // there are none after a failure
	return definitions
}

func (c *Compiler) unitOf(p *Program) toolchain.Source {
	src, o := p.Sources[0], p.Options
	return toolchain.Source{
		Name: src.Name, Text: src.Text, Headers: src.Headers,
		IncludeDirs: o.includeDirs, Standard: o.Standard, Extensions: c.Extensions, Flags: o.clangFlags,
	}
}

// translate fills in the module and the log, and lists the files that it read.
func (c *Compiler) translate(p *Program) (included []string, err error) {
	o := p.Options
	t, err := c.Toolchain.Frontend(c.unitOf(p))
	if rejected, ok := errors.AsType[*toolchain.RejectedError](err); ok {
		return nil, &BuildError{Log: o.warnings + rejected.Log}
	}
	if err != nil {
		return nil, err
	}
	p.Log = o.warnings + t.Log
	read := llvmtext.Read
	if p.Kind == Executable {
		read = llvmtext.ReadKernels
	}
	if p.Module, err = read(t.LLVM); err != nil {
		return nil, failure(p.Log, err)
	}
	return t.Included, nil
}

// resolve brings a front end's module to the form that p's kind promises.
func (p *Program) resolve() error {
	builtins.Resolve(p.Module)
	if p.Kind != Executable {
		return nil
	}
	if err := complete(p.Module); err != nil {
		return failure(p.Log, err)
	}
	return nil
}

// seal sets the digest of a finished program, and returns its IR as text.
func (p *Program) seal() string {
	text := textOf(p.Module)
	p.Digest = digestOf(text, p.Options)
	return text
}

func digestOf(irText string, o Options) cache.Key { return cache.NewKey(irText, o.Text) }

// failure adds an error to a log, in clang's form.
func failure(log string, err error) *BuildError {
	if _, ok := errors.AsType[*ir.SourceError](err); ok {
		return &BuildError{Log: log + err.Error() + "\n"}
	}
	return &BuildError{Log: log + "error: " + err.Error() + "\n"}
}
