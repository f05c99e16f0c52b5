#include "algorithms/host_cells.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

namespace yoke::bench {
namespace {

struct tbb_threads {
    /// More pieces than threads let it balance them.
    static std::size_t count() {
        return 8 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
    }

    template <class Work>
    static void for_each(std::size_t calls, const Work& work) {
        tbb::parallel_for(std::size_t{0}, calls, work);
    }

    static void scan(const std::uint32_t* x, std::size_t size, std::uint32_t* out) {
        using range = tbb::blocked_range<std::size_t>;
        const auto pass = [=](const range& part, std::uint32_t before, bool is_final) {
            if (!is_final) return std::reduce(x + part.begin(), x + part.end(), before);
            std::inclusive_scan(x + part.begin(), x + part.end(), out + part.begin(), std::plus{}, before);
            return out[part.end() - 1];
        };
        tbb::parallel_scan(range(0, size, 16384), std::uint32_t{0}, pass, std::plus{});
    }

    static void sort(std::uint32_t* first, std::uint32_t* last) { tbb::parallel_sort(first, last); }
};

} // namespace

task_list tbb_tasks() {
    return host_cells<tbb_threads>();
}

} // namespace yoke::bench
