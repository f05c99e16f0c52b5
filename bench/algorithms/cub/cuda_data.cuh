/// What the CUB tasks share. They take 32-bit sizes, and their scratch space is allocated before the timing.
#pragma once

#include "algorithms/operands.hpp"

#include <cuda_runtime.h>

#include <memory>

namespace yoke::bench {

/// Throws `std::bad_alloc` if the card's memory ran out, and `std::runtime_error` for other failures.
void check(cudaError_t status);
void finish();

/// Device memory from an arena that grows to the most that a trial has needed.
std::shared_ptr<void> cuda_memory(std::size_t bytes);

template <class T>
void fill_on_cuda(T* values, const recipe& rule);

/// Elements from `reversed_from` on count in reverse order.
template <class T>
std::uint64_t digest_on_cuda(const T* values, std::size_t size, std::size_t reversed_from);

/// Device memory, shared by its copies.
template <class T>
class cuda_data {
public:
    explicit cuda_data(std::size_t size) : memory_(cuda_memory(size * sizeof(T))) {}
    explicit cuda_data(const recipe& rule) : cuda_data(rule.size) { fill_on_cuda(get(), rule); }

    T* get() const { return static_cast<T*>(memory_.get()); }

    T front() const {
        T value;
        check(cudaMemcpy(&value, get(), sizeof value, cudaMemcpyDeviceToHost));
        return value;
    }

    std::uint64_t digest(std::size_t count, std::size_t reversed_from = SIZE_MAX) const {
        return digest_on_cuda<T>(get(), count, reversed_from);
    }

private:
    std::shared_ptr<void> memory_;
};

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

/// The user's operator of a reduction or scan.
template <class T>
struct own_operator {
    __host__ __device__ T operator()(T a, T b) const {
        if constexpr (std::is_integral_v<T>) {
            return static_cast<T>(a ^ b);
        } else {
            return a < b ? b : a;
        }
    }
};

void add_cub_maps(task_list& tasks);
void add_cub_merges(task_list& tasks);
void add_cub_reductions(task_list& tasks);
void add_cub_runs(task_list& tasks);
void add_cub_scans(task_list& tasks);
void add_cub_selections(task_list& tasks);
void add_cub_sorts(task_list& tasks);

} // namespace yoke::bench
