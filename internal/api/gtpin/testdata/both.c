/* Takes the steps of both APIs at which a tool may be opened, each of them twice. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <level_zero/ze_api.h>
#include <stdio.h>

int main(void)
{
    uint32_t count = 0;
    ze_driver_handle_t driver;
    if (zeInit(0) || zeDriverGet(&count, NULL) || count != 1)
        return 1;
    puts("counted");
    for (int i = 0; i < 2; i++) {
        if (zeDriverGet(&count, &driver) || !clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL))
            return 1;
        puts("made");
    }
    return 0;
}
