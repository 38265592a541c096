/* What the cases for images share. */
#include <math.h>

#include "client.h"

#define FORMAT(order, type) (&(cl_image_format){CL_##order, CL_##type})
#define SHAPE(kind, ...) (&(cl_image_desc){CL_MEM_OBJECT_IMAGE##kind, __VA_ARGS__})
#define NEAR(got, want, tolerance) ({ \
    double got_ = got, want_ = want; \
    if (!(fabs(got_ - want_) <= (tolerance)) && got_ != want_) \
        printf("%s:%d: %s is %.9g, want %.9g\n", __FILE__, __LINE__, #got, got_, want_), exit(1); })

/* An image with a copy of the pixels, if there are any. */
static inline cl_mem new_image(const cl_image_format *format, const cl_image_desc *shape, void *pixels)
{
    return MAKE(clCreateImage(context, pixels ? CL_MEM_COPY_HOST_PTR : 0, format, shape, pixels, &status));
}

static inline cl_mem new_buffer(size_t bytes, void *contents)
{
    return MAKE(clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, contents, &status));
}
