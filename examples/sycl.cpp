// Runs five small kernels, one for each main feature of SYCL, and checks their results. It is an
// ordinary SYCL 2020 program, which knows nothing of Vitro.
//
//     icpx -fsycl -O2 -g -o sycl sycl.cpp
//     vitro profile --counters ./sycl
#include <sycl/sycl.hpp>

#include <cstdio>
#include <cstdlib>
#include <vector>

// Tools show a kernel under the name of the class that its launch gives.
class Saxpy;
class Difference;
class Transpose;
class SubGroupSums;
class DotProduct;

constexpr size_t side = 256, count = side * side, tile = 16;

// Reports whether every index passes the test.
template <typename Test> static bool all(Test test) {
    for (size_t i = 0; i < count; i++)
        if (!test(i)) return false;
    return true;
}

// The host and the device use the same pointers.
static bool shared_memory(sycl::queue &queue, const int *x, int *y) {
    queue.fill(y, 7, count).wait();
    queue.parallel_for<Saxpy>(count, [=](sycl::id<1> i) {
        y[i] += 3 * x[i];
    }).wait();
    return all([&](size_t i) { return y[i] == 3 * x[i] + 7; });
}

// The runtime moves the data, and writes the result back when its buffer goes.
static bool buffers(sycl::queue &queue, const int *x, int *y) {
    {
        sycl::buffer<int> input(x, count), output(y, count);
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor in(input, handler, sycl::read_only);
            sycl::accessor out(output, handler, sycl::write_only, sycl::no_init);
            handler.parallel_for<Difference>(count, [=](size_t i) {
                out[i] = in[(i + 1) % count] - in[i];
            });
        });
    }
    return all([&](size_t i) { return y[i] == x[(i + 1) % count] - x[i]; });
}

// Each work-group turns one tile of a matrix over in local memory.
static bool local_memory(sycl::queue &queue, const int *x, int *y) {
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<int, 2> local({tile, tile}, handler);
        sycl::nd_range<2> range({side, side}, {tile, tile});
        handler.parallel_for<Transpose>(range, [=](sycl::nd_item<2> item) {
            size_t row = item.get_local_id(0), top = item.get_group(0) * tile;
            size_t column = item.get_local_id(1), left = item.get_group(1) * tile;
            local[row][column] = x[(top + row) * side + left + column];
            sycl::group_barrier(item.get_group());
            y[(left + row) * side + top + column] = local[column][row];
        });
    }).wait();
    return all([&](size_t i) { return y[i] == x[i % side * side + i / side]; });
}

// Each work-item adds up the values of its sub-group, as far as its own.
static bool sub_groups(sycl::queue &queue, const int *x, int *y) {
    constexpr size_t size = 8;
    sycl::nd_range<1> range(count, 64);
    queue.parallel_for<SubGroupSums>(range, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(size)]] {
        size_t i = item.get_global_id(0);
        y[i] = sycl::inclusive_scan_over_group(item.get_sub_group(), x[i], sycl::plus<>());
    }).wait();
    return all([&](size_t i) { return y[i] == x[i] + (i % size ? y[i - 1] : 0); });
}

// The runtime combines what all the work-items contribute.
static bool reduction(sycl::queue &queue, const int *x, int *y) {
    *y = 0;
    queue.parallel_for<DotProduct>(count, sycl::reduction(y, sycl::plus<>()), [=](sycl::id<1> i, auto &sum) {
        sum += x[i] * x[i];
    }).wait();
    int want = 0;
    for (size_t i = 0; i < count; i++) want += x[i] * x[i];
    return *y == want;
}

int main() try {
    sycl::queue queue;
    std::printf("%s, through %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str(),
                queue.get_backend() == sycl::backend::opencl ? "OpenCL" : "Level Zero");

    sycl::usm_allocator<int, sycl::usm::alloc::shared> allocator(queue);
    std::vector<int, decltype(allocator)> x(count, allocator), y(count, allocator);
    for (size_t i = 0; i < count; i++) x[i] = i * i % 101;

    int status = EXIT_SUCCESS;
    auto check = [&](const char *name, auto feature) {
        bool right = feature(queue, x.data(), y.data());
        std::printf("%s: %s\n", name, right ? "right" : "WRONG");
        if (!right) status = EXIT_FAILURE;
    };
    check("shared memory", shared_memory);
    check("buffers", buffers);
    check("local memory", local_memory);
    check("sub-groups", sub_groups);
    check("reduction", reduction);
    return status;
} catch (const sycl::exception &error) {
    std::fprintf(stderr, "sycl: %s\n", error.what());
    return EXIT_FAILURE;
}
