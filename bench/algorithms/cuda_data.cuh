#pragma once

#include "algorithms/trial.hpp"

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>

namespace yoke::bench {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

inline void finish() {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

template <class T, class Rule>
__global__ void fill_kernel(T* values, std::size_t size, Rule rule) {
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        values[i] = rule(i);
}

/// Elements from `reversed_from` on count in reverse order.
template <class T>
__global__ void digest_kernel(const T* values, std::size_t size, std::size_t reversed_from,
                              unsigned long long* total) {
    unsigned long long sum = 0;
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        sum += digest_term(values[i], i < reversed_from ? i : size - 1 - (i - reversed_from));
    atomicAdd(total, sum);
}

/// Device memory, shared by its copies.
template <class T>
class cuda_data {
public:
    explicit cuda_data(std::size_t size) : size_(size) {
        T* raw = nullptr;
        check(cudaMalloc(&raw, size * sizeof(T)));
        values_.reset(raw, cudaFree);
    }

    T* get() const { return values_.get(); }

    template <class Rule>
    void fill(Rule rule) const {
        fill_kernel<<<1024, 256>>>(get(), size_, rule);
        finish();
    }

    T front() const {
        T value;
        check(cudaMemcpy(&value, get(), sizeof value, cudaMemcpyDeviceToHost));
        return value;
    }

    std::uint64_t digest(std::size_t count, std::size_t reversed_from = SIZE_MAX) const {
        const cuda_data<unsigned long long> total(1);
        check(cudaMemset(total.get(), 0, sizeof(unsigned long long)));
        digest_kernel<<<1024, 256>>>(get(), count, reversed_from, total.get());
        return total.front();
    }

private:
    std::size_t size_;
    std::shared_ptr<T> values_;
};

template <class Rule>
auto on_cuda(std::size_t size, Rule rule) {
    const cuda_data<decltype(rule(0))> data(size);
    data.fill(rule);
    return data;
}

/// Allocates the scratch space that `call(scratch, bytes)` asks for, and gives what runs it and then `wait`.
template <class Call, class Wait = void (*)()>
std::function<void()> with_scratch(Call call, Wait wait = finish) {
    std::size_t needed = 0;
    check(call(nullptr, needed));
    return [call, wait, needed, scratch = cuda_data<char>(needed + 1)] {
        std::size_t bytes = needed;
        check(call(scratch.get(), bytes));
        wait();
    };
}

void add_cub_sorts(task_list& tasks);
void add_cub_breadth(task_list& tasks);

} // namespace yoke::bench
