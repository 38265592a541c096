// Package toolchain is the compiler's only way to LLVM: a front end from OpenCL
// C to LLVM text, and a back end from LLVM text to machine code.
package toolchain

import "vitro/internal/compiler/toolchain/resident"

// Toolchain translates source and generates code. It is safe for concurrent use.
type Toolchain interface {
	// ID changes whenever the results may. It starts no process.
	ID() string

	// Version names the compiler for people, as "clang 19". It starts no process.
	Version() string

	// Frontend gives unoptimised LLVM text for spir64, with debug information.
	// If the source is at fault, the error is a *RejectedError.
	Frontend(src Source) (Translation, error)

	// Macros gives the macros that a source, its own headers and its flags define, in order and
	// each as the text after "#define".
	Macros(src Source) ([]string, error)

	// Backend gives a position-independent ELF object, or assembly.
	Backend(llvm string, target Target) ([]byte, error)
}

// Source is a unit of OpenCL C and all that affects its meaning.
type Source struct {
	Name        string // what diagnostics and debug information call it
	Text        string
	Headers     []Header // found before any file
	IncludeDirs []string // searched in order, and before the working directory
	Standard    int      // 100, 110, 120, 200 or 300
	Extensions  []string // such as cl_khr_fp64, and features such as __opencl_c_subgroups
	Flags       []string // for clang: macros, warnings and -cl-…
}

// Header is a file that a source can include although it is not on disk.
type Header struct {
	Name string
	Text string
}

// Translation is what the front end makes of a Source.
type Translation struct {
	LLVM     string
	Log      string   // warnings
	Included []string // the files read from disk, as they were opened
}

// Target says what code the back end generates.
type Target struct {
	Triple    string   // such as X86 or NVPTX
	CPU       string   // for functions that name none; may be empty
	Features  []string // likewise, such as "+avx2"
	Optimize  bool     // run LLVM's optimiser, less its vectorizers, before the code generator
	Vectorize bool     // run those too
	Unroll    bool     // let the optimiser unroll loops that do not ask for it
	Level     int      // 1 to 3; zero means 2
	Quick     bool     // spend as little time as possible, whatever the Level
	Assembly  bool     // text instead of an object; NVPTX has nothing else
	LLVMArgs  []string // LLVM's own options, which every supported version must know
}

// The triples of the devices.
const (
	X86   = "x86_64-unknown-linux-gnu"
	NVPTX = "nvptx64-nvidia-cuda"
)

// RejectedError says that the compiler ran, and refused its input or crashed on it.
type RejectedError struct {
	Log string
}

func (e *RejectedError) Error() string { return e.Log }

// Open returns what Find does or, when that fails, a Toolchain whose every
// translation fails with Find's error. A driver can then start without clang,
// and explain itself in the first build log.
func Open(path string) Toolchain {
	clang, err := Find(path)
	if err != nil {
		return missing{err}
	}
	clang.KeepResident(resident.Library())
	return clang
}

type missing struct{ err error }

func (missing) ID() string                               { return "" }
func (missing) Version() string                          { return "none" }
func (m missing) Frontend(Source) (Translation, error)   { return Translation{}, m.err }
func (m missing) Macros(Source) ([]string, error)        { return nil, m.err }
func (m missing) Backend(string, Target) ([]byte, error) { return nil, m.err }
