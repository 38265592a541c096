/* Many threads that use both APIs at random, each from a seed of its own. */
#include "guest.h"

enum { THREADS = 16, SHARED = 4 };

static cl_command_queue queues[SHARED];
static atomic_int callbacks_due;

/* Programs pass from thread to thread, and whoever has one last releases it. */
static cl_program _Atomic passed[SHARED];

static cl_program new_program(void (*notify)(cl_program, void *))
{
    cl_program program = from_source(add_source);
    OK(clBuildProgram(program, 0, NULL, NULL, notify, NULL));
    return program;
}

static void use_program(cl_program program, cl_command_queue q, int amount)
{
    cl_kernel k = MAKE(clCreateKernel(program, "k", &status));
    add_with(k, q, amount, amount % 8 ? 256 : 1 << 16);
    OK(clReleaseKernel(k));
}

static void CL_CALLBACK after_build(cl_program program, void *unused)
{
    use_program(program, queue, 3);
    callbacks_due--;
}

static void CL_CALLBACK after_buffer(cl_mem buffer, void *unused)
{
    OK(clReleaseMemObject(counting(4)));
    callbacks_due--;
}

static void CL_CALLBACK after_launch(cl_event event, cl_int reached, void *buffer)
{
    OK(reached);
    EQ(int_at(buffer, 5), 12);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseEvent(event));
    ze_work(4);
    callbacks_due--;
}

/* Everything is released before the launch may start. */
static void launch_and_let_go(void)
{
    cl_command_queue q = MAKE(clCreateCommandQueue(context, device, 0, &status));
    cl_kernel k = build(add_source, NULL);
    cl_mem a = counting(256);
    cl_event gate = MAKE(clCreateUserEvent(context, &status)), done;
    callbacks_due += 2;
    set_buffer(k, 0, a);
    OK(clSetKernelArg(k, 1, sizeof(int), &(int){7}));
    OK(clEnqueueNDRangeKernel(q, k, 1, NULL, SIZES(256), NULL, 1, &gate, &done));
    OK(clSetMemObjectDestructorCallback(a, after_buffer, NULL));
    OK(clSetEventCallback(done, CL_COMPLETE, after_launch, a));
    OK(clReleaseKernel(k));
    OK(clReleaseCommandQueue(q));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(gate));
}

static void pass_on(cl_program program, int place)
{
    if ((program = atomic_exchange(&passed[place], program)))
        OK(clReleaseProgram(program));
}

static void step(unsigned *seed)
{
    int place = rand_r(seed) % SHARED, amount = rand_r(seed) % 1000;
    cl_command_queue q = queues[rand_r(seed) % SHARED];
    cl_program program;
    switch (rand_r(seed) % 8) {
    case 0:
        callbacks_due++;
        pass_on(new_program(after_build), place);
        break;
    case 1:
        launch_and_let_go();
        break;
    case 2:
        ze_work(amount);
        break;
    case 3:
        OK(clFinish(q));
        break;
    default:
        program = atomic_exchange(&passed[place], NULL) ?: new_program(NULL);
        OK(clRetainProgram(program));
        pass_on(program, place);
        use_program(program, q, amount);
        OK(clReleaseProgram(program));
    }
}

static void *wander(void *number)
{
    unsigned seed = (uintptr_t)number;
    for (long n = number_in("STEPS"); n > 0; n--)
        step(&seed);
    return NULL;
}

BARE(threads)
{
    pthread_t threads[THREADS];
    ze_set_up();
    ze_work(1); /* these two fill the cache */
    work();
    for (int i = 0; i < SHARED; i++)
        queues[i] = MAKE(clCreateCommandQueue(context, device, i % 2 ? CL_QUEUE_PROFILING_ENABLE : 0, &status));
    for (uintptr_t i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, wander, (void *)i));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
    while (callbacks_due)
        usleep(1000);
}
