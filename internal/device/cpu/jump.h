// The jump into kernel code, and the guard that survives its faults.
#include <stdint.h>

// A call runs consecutive work-groups of one launch.
typedef struct {
	uintptr_t host_sp; // first, for the assembly
	uintptr_t code, args, launch, scratch, stack_top;
	uint64_t groups_x, groups_y;
	uint32_t mxcsr;
	int signal; // that stopped the kernel, or zero
	uintptr_t fault_address; // UINTPTR_MAX if the processor gave none
} vitro_call;

// Puts the guard before any other handler of faults.
void vitro_raise_guard(void);
void vitro_run_groups(uintptr_t call, uint64_t first, uint64_t count);
