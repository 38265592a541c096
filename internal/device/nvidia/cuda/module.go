package cuda

import (
	"cmp"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

var (
	moduleLoad        = declare("cuModuleLoadDataEx")
	moduleUnload      = declare("cuModuleUnload")
	moduleGetFunction = declare("cuModuleGetFunction")
	funcGetAttribute  = declare("cuFuncGetAttribute")
	funcSetAttribute  = declare("cuFuncSetAttribute")
)

// Kernel is the entry point of a module of its own.
type Kernel struct {
	context          Context
	module, function uintptr

	Registers   int32 // of each thread
	SharedBytes int32 // that it declares
}

// Load has the driver translate PTX, or find it in its cache. Blocks of the
// kernel may then use all the shared memory that the card has for one.
func (c Context) Load(ptx, symbol string, sharedBytes int) (Kernel, error) {
	const (
		errorLog, errorLogSize, lineInfo          = 5, 6, 13
		staticShared, registers, maxDynamicShared = 1, 4, 8
	)
	k, text, name := Kernel{context: c}, []byte(ptx+"\x00"), []byte(symbol+"\x00")
	log := new([4096]byte)
	var pinner runtime.Pinner
	pinner.Pin(log)
	defer pinner.Unpin()
	options := [...]int32{errorLog, errorLogSize, lineInfo}
	values := [...]uintptr{uintptr(unsafe.Pointer(log)), uintptr(len(log)), 1}
	err := moduleLoad.call(c, uintptr(unsafe.Pointer(&k.module)), uintptr(unsafe.Pointer(&text[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	if err != nil {
		return k, fmt.Errorf("%w\n%s", err, unix.ByteSliceToString(log[:]))
	}
	err = moduleGetFunction.call(c, uintptr(unsafe.Pointer(&k.function)), k.module, uintptr(unsafe.Pointer(&name[0])))
	if err == nil {
		err = cmp.Or(funcGetAttribute.call(c, uintptr(unsafe.Pointer(&k.SharedBytes)), staticShared, k.function),
			funcGetAttribute.call(c, uintptr(unsafe.Pointer(&k.Registers)), registers, k.function))
	}
	if err == nil {
		err = funcSetAttribute.call(c, k.function, maxDynamicShared, uintptr(sharedBytes-int(k.SharedBytes)))
	}
	if err != nil {
		k.Unload()
	}
	return k, err
}

// Unload frees the code. It fails only if the context is ruined, and then nothing is left to free.
func (k Kernel) Unload() { _ = moduleUnload.call(k.context, k.module) }
