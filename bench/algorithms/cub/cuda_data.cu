#include "algorithms/cub/cuda_data.cuh"

#include <algorithm>
#include <new>
#include <stdexcept>
#include <vector>

namespace yoke::bench {
namespace {

constexpr unsigned block_size = 256;

unsigned blocks_for(std::size_t size) {
    return static_cast<unsigned>(std::min<std::size_t>(size / (8 * block_size) + 1, 1024));
}

template <class T>
__global__ void fill_kernel(T* values, recipe rule) {
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < rule.size; i += gridDim.x * blockDim.x)
        values[i] = static_cast<T>(rule.at(i));
}

template <class T>
__global__ void digest_kernel(const T* values, std::size_t size, std::size_t reversed_from,
                              unsigned long long* total) {
    unsigned long long sum = 0;
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        sum += digest_term(values[i], i < reversed_from ? i : size - 1 - (i - reversed_from));
    atomicAdd(total, sum);
}

/// Hands out one block from front to back, and starts again when nothing is in use. What does not fit is
/// allocated by itself, and the block is that much larger the next time.
class arena {
public:
    std::shared_ptr<void> take(std::size_t bytes) {
        if (users_ == 0) start_again();
        bytes = (bytes / alignment + 1) * alignment;
        const bool fits = asked_ + bytes <= capacity_;
        void* memory = nullptr;
        if (fits) {
            memory = block_ + asked_;
        } else {
            check(cudaMalloc(&memory, bytes));
        }
        asked_ += bytes;
        ++users_;
        return {memory, [this, fits](void* taken) {
                    if (!fits) cudaFree(taken);
                    --users_;
                }};
    }

private:
    static constexpr std::size_t alignment = 512;
    static constexpr std::size_t slack = std::size_t{256} << 20;

    void start_again() {
        if (asked_ > capacity_) {
            check(cudaFree(block_));
            capacity_ = asked_ + slack;
            if (cudaMalloc(&block_, capacity_) != cudaSuccess) {
                cudaGetLastError();
                block_ = nullptr;
                capacity_ = 0;
            }
        }
        asked_ = 0;
    }

    char* block_ = nullptr;
    std::size_t capacity_ = 0;
    std::size_t asked_ = 0;
    std::size_t users_ = 0;
};

trial cuda_upload(std::size_t size) {
    const auto host = std::make_shared<std::vector<std::uint32_t>>(size);
    for (std::size_t i = 0; i < size; ++i) (*host)[i] = static_cast<std::uint32_t>(i);
    const cuda_data<std::uint32_t> out(size);
    return {
        [=] {
            check(cudaMemcpy(out.get(), host->data(), size * sizeof(std::uint32_t), cudaMemcpyHostToDevice));
            finish();
        },
        [=] { return answer{out.digest(size)}; }};
}

} // namespace

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError(); // Or the next trial would find this error.
    if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void finish() {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

std::shared_ptr<void> cuda_memory(std::size_t bytes) {
    static arena memory;
    return memory.take(bytes);
}

template <class T>
void fill_on_cuda(T* values, const recipe& rule) {
    fill_kernel<<<blocks_for(rule.size), block_size>>>(values, rule);
    finish();
}

template <class T>
std::uint64_t digest_on_cuda(const T* values, std::size_t size, std::size_t reversed_from) {
    const cuda_data<unsigned long long> total(1);
    check(cudaMemset(total.get(), 0, sizeof(unsigned long long)));
    digest_kernel<<<blocks_for(size), block_size>>>(values, size, reversed_from, total.get());
    finish();
    return total.front();
}

#define YOKE_INSTANTIATE(T)                                                                                  \
    template void fill_on_cuda(T*, const recipe&);                                                           \
    template std::uint64_t digest_on_cuda(const T*, std::size_t, std::size_t)
YOKE_INSTANTIATE(std::uint8_t);
YOKE_INSTANTIATE(std::uint16_t);
YOKE_INSTANTIATE(std::uint32_t);
YOKE_INSTANTIATE(std::uint64_t);
YOKE_INSTANTIATE(int);
YOKE_INSTANTIATE(float);
YOKE_INSTANTIATE(double);

task_list cub_tasks() {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return {};
    task_list tasks{{"upload", cuda_upload}};
    for (const auto add : {add_cub_maps, add_cub_merges, add_cub_reductions, add_cub_runs, add_cub_scans,
                           add_cub_selections, add_cub_sorts})
        add(tasks);
    return tasks;
}

} // namespace yoke::bench
