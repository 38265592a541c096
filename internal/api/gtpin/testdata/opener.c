/* A tool that says when it is opened, and calls the API from there. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <vitro/gtpin.h>

uint32_t OpenGTPinOCL(void *unused)
{
    printf("OpenGTPinOCL %d\n", !unused && clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL));
    return RESULT;
}

uint32_t OpenGTPin(void *unused)
{
    ze_driver_handle_t driver;
    printf("OpenGTPin %d\n", !unused && !zeDriverGet(&(uint32_t){1}, &driver));
    return RESULT;
}
