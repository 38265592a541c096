/* What the cases share, beside the OpenCL client that runs them. */
#include "../../api/opencl/testdata/client.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

extern const char add_source[]; /* k(a, n) adds n to each int of a */

void add_with(cl_kernel adder, cl_command_queue q, int amount, size_t items); /* and checks the sum */
void work(void);                                                              /* builds, launches and releases */
int outcome_of(void (*run)(void));                                            /* in a forked child */
void fault_in_a_kernel(cl_kernel k);                                          /* which must fail its event */
cl_kernel storer_to_null(void);
void work_and_fault(void);
long number_in(const char *variable);
int entries_in(const char *path);
void await_no_child(void); /* not even a zombie; it reaps none */

/* The same through Level Zero, with the module add.spv of the working folder. */
void ze_set_up(void);
void ze_work(int amount);
void ze_be_refused(void); /* as in a forked child */
