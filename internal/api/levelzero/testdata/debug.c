/* zetDebug, with a child process for the program. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "metrics.h"

static const ze_device_thread_t all = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}, first = {0}, second = {0, 0, 1, 0};
static zet_debug_session_handle_t session;
static pid_t child;
static int *words; /* of the child */

static void launch(const char *name, int *argument)
{
    ze_kernel_handle_t kernel = kernel_of(load(spirv("debugged.spv")), name);
    SET(kernel, 0, argument);
    OK(zeCommandListAppendLaunchKernel(list, kernel, GROUPS(1), UNORDERED));
}

static void holds(void)
{
    launch("hold", words);
    execute();
    exit(words[1]);
}

static void holds_twice(void)
{
    ze_kernel_handle_t kernel = kernel_of(load(spirv("debugged.spv")), "hold");
    SET(kernel, 0, words);
    for (int i = 0; i < 2; i++)
        OK(zeCommandListAppendLaunchKernel(new_immediate(), kernel, GROUPS(1), UNORDERED));
    pause();
}

static void strays(void)
{
    launch("stray", (int *)0x1230);
    OK(zeCommandListClose(list));
    OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    FAILS(zeCommandQueueSynchronize(queue, FOREVER), DEVICE_LOST);
    exit(0);
}

/* The child has its queue when this returns, and goes on to make its module once the debugger is attached. */
static void attach_to(void (*program)(void))
{
    int up[2], down[2];
    TRUE(pipe(up) == 0 && pipe(down) == 0);
    if ((child = fork()) == 0) {
        alarm(300);
        setenv("ZET_ENABLE_PROGRAM_DEBUGGING", "1", 1);
        TRUE(freopen("/dev/null", "w", stderr));
        set_up();
        words = counting(2);
        words[1] = 0;
        EQ(write(up[1], &words, sizeof words), sizeof words);
        EQ(read(down[0], &(char){0}, 1), 1);
        program();
    }
    set_up();
    EQ(read(up[0], &words, sizeof words), sizeof words);
    OK(zetDebugAttach(device, &(zet_debug_config_t){child}, &session));
    EQ(write(down[1], "", 1), 1);
}

static zet_debug_event_t expect(zet_debug_event_type_t type)
{
    zet_debug_event_t event;
    OK(zetDebugReadEvent(session, FOREVER, &event));
    EQ(event.type, type);
    return event;
}

static int exit_status(void)
{
    int status;
    EQ(waitpid(child, &status, 0), child);
    TRUE(WIFEXITED(status));
    return WEXITSTATUS(status);
}

#define AT(space, where) (&(zet_debug_memory_space_desc_t){.type = ZET_DEBUG_MEMORY_SPACE_TYPE_##space, .address = (uint64_t)(where)})

static void run_and_interrupt(void)
{
    expect(ZET_DEBUG_EVENT_TYPE_PROCESS_ENTRY);
    zet_debug_event_t loaded = expect(ZET_DEBUG_EVENT_TYPE_MODULE_LOAD);
    EQ(loaded.flags, ZET_DEBUG_EVENT_FLAG_NEED_ACK);
    char magic[4];
    OK(zetDebugReadMemory(session, all, AT(DEFAULT, loaded.info.module.moduleBegin), 4, magic));
    TRUE(!memcmp(magic, "\177ELF", 4));
    OK(zetDebugInterrupt(session, all));
    expect(ZET_DEBUG_EVENT_TYPE_THREAD_UNAVAILABLE);
    OK(zetDebugAcknowledgeEvent(session, &loaded));
    FAILS(zetDebugAcknowledgeEvent(session, &loaded), UNINITIALIZED);
    for (int started = 0; !started; usleep(1000))
        OK(zetDebugReadMemory(session, all, AT(DEFAULT, words + 1), 4, &started));
    OK(zetDebugInterrupt(session, all));
    EQ(expect(ZET_DEBUG_EVENT_TYPE_THREAD_STOPPED).info.thread.thread.eu, UINT32_MAX);
    uint64_t address;
    OK(zetDebugReadRegisters(session, first, 3, 0, 1, &address));
    TRUE(address - loaded.info.module.load < loaded.info.module.moduleEnd - loaded.info.module.moduleBegin);
}

BARE(debugger_changes_the_memory_of_a_stopped_kernel)
{
    attach_to(holds);
    run_and_interrupt();
    int word;
    uint64_t registers[2];
    zet_debug_event_t none;
    zet_debug_session_handle_t other;
    PENDING(zetDebugReadEvent(session, 0, &none));
    FAILS(zetDebugAttach(device, &(zet_debug_config_t){child}, &other), NOT_AVAILABLE);
    FAILS(zetDebugInterrupt(session, first), NOT_AVAILABLE);
    FAILS(zetDebugResume(session, second), NOT_AVAILABLE);
    FAILS(zetDebugResume(session, (ze_device_thread_t){7}), INVALID_ARGUMENT);
    FAILS(zetDebugReadRegisters(session, second, 1, 0, 1, registers), NOT_AVAILABLE);
    FAILS(zetDebugReadRegisters(session, first, 3, 1, 2, registers), INVALID_ARGUMENT);
    FAILS(zetDebugWriteRegisters(session, first, 3, 0, 1, registers), INVALID_ARGUMENT);
    FAILS(zetDebugReadMemory(session, first, AT(DEFAULT, 8), 4, &word), INVALID_ARGUMENT);
    FAILS(zetDebugReadMemory(session, all, AT(SLM, 8), 4, &word), INVALID_ARGUMENT);
    FAILS(zetDebugReadMemory(session, first, AT(SLM, 1 << 20), 4, &word), INVALID_ARGUMENT);

    OK(zetDebugReadMemory(session, first, AT(SLM, 8), 4, &word));
    EQ(word, 77);
    OK(zetDebugWriteMemory(session, first, AT(SLM, 8), 4, &(int){42}));
    OK(zetDebugWriteMemory(session, all, AT(DEFAULT, words), 4, &(int){1}));
    OK(zetDebugResume(session, first));
    EQ(exit_status(), 42);
    EQ(expect(ZET_DEBUG_EVENT_TYPE_DETACHED).info.detached.reason, ZET_DEBUG_DETACH_REASON_HOST_EXIT);
    OK(zetDebugDetach(session));

    char socket[64];
    sprintf(socket, "/tmp/vitro-debug-%d/%d", geteuid(), child);
    EQ(access(socket, F_OK), -1);
}

BARE(detaching_resumes_a_kernel)
{
    attach_to(holds);
    run_and_interrupt();
    OK(zetDebugWriteMemory(session, all, AT(DEFAULT, words), 4, &(int){1}));
    OK(zetDebugDetach(session));
    EQ(exit_status(), 77);
}

BARE(launches_on_one_unit_are_its_threads)
{
    const ze_device_thread_t beside = {0, 0, 0, 1}, idle = {0, 0, 0, 2}, unit = {0, 0, 0, UINT32_MAX};
    setenv("VITRO_THREADS", "1", 1);
    setenv("ZET_ENABLE_PROGRAM_DEBUGGING", "1", 1);
    attach_to(holds_twice);
    ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    OK(zeDeviceGetProperties(device, &properties));
    TRUE(properties.numEUsPerSubslice == 1 && properties.numThreadsPerEU > idle.thread);
    run_and_interrupt();
    uint64_t id;
    for (zet_debug_event_t event; zetDebugReadRegisters(session, beside, 1, 0, 1, &id); usleep(1000)) {
        OK(zetDebugInterrupt(session, beside)); /* which may not have started yet */
        OK(zetDebugReadEvent(session, FOREVER, &event));
    }
    OK(zetDebugInterrupt(session, idle));
    expect(ZET_DEBUG_EVENT_TYPE_THREAD_UNAVAILABLE);
    FAILS(zetDebugInterrupt(session, (ze_device_thread_t){0, 0, 0, properties.numThreadsPerEU}), INVALID_ARGUMENT);

    OK(zetDebugResume(session, first));
    FAILS(zetDebugReadRegisters(session, first, 1, 0, 1, &id), NOT_AVAILABLE);
    OK(zetDebugReadRegisters(session, beside, 1, 0, 1, &id));
    OK(zetDebugInterrupt(session, unit));
    expect(ZET_DEBUG_EVENT_TYPE_THREAD_STOPPED);
    OK(zetDebugReadRegisters(session, first, 1, 0, 1, &id));
    OK(kill(child, SIGKILL));
}

BARE(fault_is_a_debug_event)
{
    attach_to(strays);
    expect(ZET_DEBUG_EVENT_TYPE_PROCESS_ENTRY);
    zet_debug_event_t loaded = expect(ZET_DEBUG_EVENT_TYPE_MODULE_LOAD);
    OK(zetDebugAcknowledgeEvent(session, &loaded));
    zet_debug_event_info_page_fault_t fault = expect(ZET_DEBUG_EVENT_TYPE_PAGE_FAULT).info.page_fault;
    EQ(fault.address, 0x1230);
    EQ(fault.reason, ZET_DEBUG_PAGE_FAULT_REASON_MAPPING_ERROR);
    OK(zetDebugResume(session, expect(ZET_DEBUG_EVENT_TYPE_THREAD_STOPPED).info.thread.thread));
    EQ(exit_status(), 0);
}

CASE(attaching_needs_a_process_with_debugging_enabled)
{
    zet_device_debug_properties_t properties = {ZET_STRUCTURE_TYPE_DEVICE_DEBUG_PROPERTIES};
    OK(zetDeviceGetDebugProperties(device, &properties));
    EQ(properties.flags, ZET_DEVICE_DEBUG_PROPERTY_FLAG_ATTACH);
    FAILS(zetDebugAttach(device, &(zet_debug_config_t){getpid()}, &session), NOT_AVAILABLE);
    FAILS(zetDebugAttach(device, &(zet_debug_config_t){UINT32_MAX}, &session), INVALID_ARGUMENT);
}

CASE(hardware_offers_no_debugger)
{
    zet_device_debug_properties_t properties = {ZET_STRUCTURE_TYPE_DEVICE_DEBUG_PROPERTIES};
    OK(zetDeviceGetDebugProperties(device, &properties));
    EQ(properties.flags, 0);
}

CASE(debug_info_is_an_elf_file)
{
    ze_module_handle_t module = load(spirv("kernels.spv"));
    size_t size = 0;
    OK(zetModuleGetDebugInfo(module, ZET_MODULE_DEBUG_INFO_FORMAT_ELF_DWARF, &size, NULL));
    uint8_t *file = malloc(size);
    FAILS(zetModuleGetDebugInfo(module, ZET_MODULE_DEBUG_INFO_FORMAT_ELF_DWARF, &(size_t){size - 1}, file), INVALID_ARGUMENT);
    FAILS(zetModuleGetDebugInfo(module, 1, &size, file), INVALID_ENUMERATION);
    OK(zetModuleGetDebugInfo(module, ZET_MODULE_DEBUG_INFO_FORMAT_ELF_DWARF, &size, file));
    TRUE(!memcmp(file, "\177ELF", 4));
}
