package gtpin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"vitro/internal/compiler"
	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
	"vitro/internal/core"
)

// resourceName is what the text calls the hidden argument.
const resourceName = "gtpin_resource"

// original is a kernel as the tool gets it.
type original struct {
	name, text           string
	hash                 uint64
	params, subgroupSize int
}

// kernel is what the tool has made of one.
type kernel struct {
	text string
	id   uint64
}

type kernelKey struct {
	module *core.Module
	name   string
}

// entry is a function of a tool's text.
type entry struct {
	kernel *kernel
	offset uint32
}

// The rewriter is set up, and the hooks are hung, when the tool first has a kernel.
var (
	rewriter   core.Rewriter[entry, struct{}]
	attachOnce sync.Once
)

// KernelCreated is given a new kernel object's instances, one for each device. It raises
// onKernelCreate, unless an earlier object of the same build has, and checks the outcome.
func (c *Context) KernelCreated(instances []*core.Kernel) error {
	t := registered.Load()
	if t == nil {
		return nil
	}
	attachOnce.Do(func() {
		rewriter.Tool, rewriter.Edit = t.name, replace
		c.core.Runtime.Observe(&core.Hooks{Select: t.submit})
	})
	byProgram := map[cache.Key]func() (*kernel, error){}
	for _, k := range instances {
		digest := k.Module.Program.Digest
		if byProgram[digest] == nil {
			byProgram[digest] = sync.OnceValues(func() (*kernel, error) { return t.instrument(c, k) })
		}
		made, err := c.remember(k, byProgram[digest])()
		if err == nil {
			code, _ := rewriter.For(k, entry{kernel: made})
			err = code.Err
		}
		if err != nil {
			return fmt.Errorf("%s: %s", t.name, err.Error()) // whatever the cause, the program is not at fault
		}
	}
	return nil
}

// remember returns what gives the tool's version of k, which is get unless there was one already.
func (c *Context) remember(k *core.Kernel, get func() (*kernel, error)) func() (*kernel, error) {
	key := kernelKey{k.Module, k.Name}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kernels[key] == nil {
		c.kernels[key] = get
		k.Module.OnUnload(func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.kernels, key)
		})
	}
	return c.kernels[key]
}

// kernelOf returns the tool's version of k, or nil if k is older than the tool.
func (c *Context) kernelOf(k *core.Kernel) *kernel {
	c.mu.Lock()
	get := c.kernels[kernelKey{k.Module, k.Name}]
	c.mu.Unlock()
	if get == nil {
		return nil
	}
	made, _ := get() // with an error, only such an older object can be launched
	return made
}

// instrument shows the tool the blocks and instructions that the counters describe.
func (t *tool) instrument(c *Context, k *core.Kernel) (*kernel, error) {
	flat, err := compiler.Derive(k.Module.Program, k.Name, func(d *compiler.Draft) error {
		if err := d.Flatten(); err != nil {
			return err
		}
		opt.MakeReducible(d.Kernel)
		d.Resource().Name = resourceName
		return nil
	})
	if err != nil {
		return nil, err
	}
	text := flat.Module.String()
	hash := cache.NewKey(text)
	text, id := t.rewrite(c.handle, &original{k.Name, text, binary.LittleEndian.Uint64(hash[:]), len(k.Params), k.Limits.SubgroupSize})
	if text = strings.TrimRight(text, "\x00"); text == "" {
		return nil, fmt.Errorf("kernel %s: onKernelCreate returned no code; to change nothing, return the input", k.Name)
	}
	return &kernel{text, id}, nil
}

// replace makes an entry the kernel, with the attributes by which the program's launches were checked.
func replace(k *core.Kernel, e entry, d *compiler.Draft) (none struct{}, err error) {
	m, err := ir.Parse(e.kernel.text)
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		return none, fmt.Errorf("the returned code is not valid: %w", err)
	}
	name := k.Name
	if e.offset != 0 {
		if name, err = functionAt(e.kernel.text, int(e.offset)); err != nil {
			return none, fmt.Errorf("entry_offset %d: %w", e.offset, err)
		}
	}
	f := m.Func(name)
	if f == nil {
		return none, fmt.Errorf("the returned code has no function @%s", name)
	}
	if namesake := m.Func(k.Name); namesake != nil && namesake != f {
		namesake.Name += ".original" // the entry takes its name, and may call it
	}
	if err := bindImages(f, k); err != nil {
		return none, err
	}
	if len(f.Params) > len(d.Kernel.Params) {
		d.Resource()
	}
	f.Kernel, f.Internal, f.Weak = d.Kernel.Kernel, false, false
	d.Kernel = f
	return none, nil
}

// bindImages does to an entry what a launch has done to k, since the tool saw no formats. The resource stays last.
func bindImages(f *ir.Func, k *core.Kernel) error {
	own := len(k.Params)
	if k.Bindings == nil || f.IsDeclaration() || len(f.Params) < own {
		return nil
	}
	hidden := slices.Clone(f.Params[own:])
	f.Kernel, f.Params = k.Info, f.Params[:own]
	restateSamplers(f)
	err := images.Bind(f, k.Bindings)
	f.Params = append(f.Params, hidden...)
	return err
}

// restateSamplers puts back the conversions by which images.Bind knows a sampler, and which flattening has folded.
func restateSamplers(f *ir.Func) {
	b, sampler := ir.Before(f.Entry().First()), ir.Ptr(ir.SpaceConstant)
	for v := range f.Values() {
		for _, arg := range v.Args() {
			if bits, ok := arg.ConstBits(); ok && arg.Type == sampler {
				b.Convert(ir.OpIntToPtr, f.Const(ir.I64, bits), sampler)
			}
		}
	}
}

// functionAt returns the name of the function whose definition starts at a byte of valid text.
func functionAt(text string, offset int) (string, error) {
	errNone := errors.New("no function starts at that byte of the returned code")
	if offset >= len(text) || strings.TrimSpace(text[strings.LastIndexByte(text[:offset], '\n')+1:offset]) != "" {
		return "", errNone
	}
	keyword, rest, _ := strings.Cut(text[offset:], "@")
	if keyword = strings.TrimRight(keyword, " \t"); keyword != "kernel" && keyword != "func" {
		return "", errNone
	}
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		return strconv.Unquote(quoted)
	}
	name, _, _ := strings.Cut(rest, "(")
	return strings.TrimSpace(name), nil
}
