#include "algorithm/sort/radix_sort.hpp"
#include <cassert>

#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/look_back.cl.hpp"
#include "algorithm/sort/key_order.cl.hpp"
#include "algorithm/sort/onesweep.cl.hpp"
#include "algorithm/sort/sort_common.cl.hpp"
#include "algorithm/sort/sort_cpu.cl.hpp"
#include "algorithm/sort/sort_gpu.cl.hpp"
#include "algorithm/sort/sort_tile.cl.hpp"
#include "array/operation_text.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr std::size_t radix_digits = 256;
constexpr std::size_t digit_row_bytes = radix_digits * sizeof(cl_uint);

const char* unsigned_name(std::size_t bytes) {
    return bytes <= 1 ? "uchar" : bytes == 2 ? "ushort" : bytes == 4 ? "uint" : "ulong";
}

/// What is left of local memory for keys, beside the tables of sort_tile.cl.
std::size_t stage_bytes(const shaped_program& shaped, const device_facts& device) {
    const std::size_t tables = 2 * kib + (shaped.form.ptx ? 0 : 8 * shaped.group_size());
    return std::min(shaped.form.numbers.sort_stage, device.local_memory - tables);
}

shaped_program build_radix_program(const key_order& order, const sortable_part& part) {
    worker_state& worker = *part.keys->worker;
    return build_shaped(worker, [&](shaped_program& shaped) {
        program_recipe recipe{fmt::format("{}#define payload_t {}\n#define HAS_VALUES {:d}\n",
                                          order.definitions(), unsigned_name(part.value_size),
                                          part.values != nullptr),
                              {embedded::key_order_cl, embedded::sort_common_cl}};
        if (!shaped.is_tiled()) {
            recipe.files.push_back(embedded::sort_cpu_cl);
            return recipe;
        }
        const tuning& numbers = shaped.form.numbers;
        if (std::max(size_of(order.type), part.value_size) == 8) {
            shaped.tile = part.values != nullptr ? numbers.wide_pairs : numbers.wide_sort;
        } else {
            shaped.tile = part.values != nullptr ? numbers.pairs : numbers.sort;
        }
        recipe.definitions += fmt::format("#define STAGE_BYTES {}\n", stage_bytes(shaped, worker.facts()));
        recipe.files.insert(recipe.files.end(),
                            {embedded::look_back_cl, embedded::sort_tile_cl,
                             shaped.form.look_back ? embedded::onesweep_cl : embedded::sort_gpu_cl});
        return recipe;
    });
}

class radix_sorter {
public:
    radix_sorter(const key_order& order, const sortable_part& part)
        : part_(part), size_(part.keys->range.size()), passes_(size_of(order.type)), flip_(order.flip()),
          shaped_(build_radix_program(order, part)), chain_(*part.keys->worker, {part.keys->written}),
          spare_keys_(acquire(size_ * passes_)) {
        if (part.values == nullptr) return;
        spare_values_ = acquire(size_ * part.value_size);
        chain_.need(part.values->written);
    }

    void run() {
        if (size_ <= shaped_.form.numbers.small_sort) {
            const std::size_t items = shaped_.loose_group_size();
            launch_pass("place_by_counting", {divide_up(size_, items), items}, 0);
            finish_pass();
        } else if (shaped_.form.look_back) {
            sweep();
        } else {
            count_and_scatter();
        }
    }

private:
    pool_block acquire(std::size_t bytes) const { return chain_.worker().pool().acquire(bytes); }
    untyped_argument flip() const { return {&flip_, std::max(passes_, sizeof(cl_uint))}; }
    std::size_t tile_size() const { return shaped_.group_size() * shaped_.tile.rows; }

    std::size_t enough_groups() const {
        return chain_.worker().facts().compute_units * shaped_.form.numbers.groups_per_unit;
    }

    /// A row of digit counts per tile or run is extra memory, so there is at most one per 16 times its size.
    std::size_t most_digit_rows() const {
        return std::max<std::size_t>(size_ * (passes_ + part_.value_size) / 16 / digit_row_bytes, 64);
    }

    template <class... Own>
    void launch_pass(std::string_view name, launch_size size, std::size_t pass, const Own&... own) {
        const ocl::buffer none;
        chain_.launch(shaped_.kernel(name), size, part_.keys->buffer(), spare_keys_.buffer(),
                      part_.values != nullptr ? part_.values->buffer() : none, spare_values_.buffer(),
                      cl_ulong{size_}, flip(), static_cast<cl_uint>(pass), own...);
    }

    /// After each pass the parts hold all their elements, so a refused launch loses none.
    void finish_pass() {
        std::swap(part_.keys->block, spare_keys_);
        part_.keys->written = chain_.last();
        if (part_.values == nullptr) return;
        std::swap(part_.values->block, spare_values_);
        part_.values->written = chain_.last();
    }

    void count_and_scatter() {
        // On a CPU with many cores, this keeps the runs' counts under a sixteenth of the keys.
        const std::size_t shortest = round_up(std::min(size_ / 64, 16 * digit_row_bytes / passes_), 64);
        const std::size_t run_size =
            shaped_.is_tiled()
                ? round_up(divide_up(size_, std::min(enough_groups(), most_digit_rows())), tile_size())
                : std::max(shortest, shaped_.run_size(size_, chain_.worker().facts()));
        const launch_size runs{divide_up(size_, run_size), shaped_.group_size()};
        const pool_block counts = acquire((runs.groups + 1) * digit_row_bytes);
        const std::size_t items = shaped_.loose_group_size();
        for (std::size_t pass = 0; pass < passes_; ++pass) {
            launch_pass("count_runs", runs, pass, cl_ulong{run_size}, counts.buffer());
            chain_.launch(shaped_.kernel("sum_columns"), {radix_digits / items, items}, counts.buffer(),
                          static_cast<cl_uint>(runs.groups));
            launch_pass("scatter_runs", runs, pass, cl_ulong{run_size}, counts.buffer());
            finish_pass();
        }
    }

    /// onesweep.cl describes the buffers and the tags.
    void sweep() {
        constexpr std::size_t most_keys_per_launch = (std::size_t{1} << 28) - 1;
        const std::size_t tiles = divide_up(size_, tile_size());
        const std::size_t batch = std::min({tiles, most_digit_rows(), most_keys_per_launch / tile_size()});
        const std::size_t starts_bytes = 2 * passes_ * digit_row_bytes + sizeof(cl_uint);
        const pool_block starts = acquire(starts_bytes);
        const pool_block reports = acquire(batch * digit_row_bytes);

        chain_.fill_with_zeros(starts.buffer(), starts_bytes);
        chain_.launch(shaped_.kernel("count_all_digits"),
                      {std::min(divide_up(size_, 16 * radix_digits), enough_groups()), radix_digits},
                      part_.keys->buffer(), cl_ulong{size_}, flip(), starts.buffer(), reports.buffer(),
                      static_cast<cl_uint>(batch * radix_digits));
        chain_.launch(shaped_.kernel("start_digits"), {passes_, shaped_.group_size()}, starts.buffer());
        cl_uint launches = 0;
        cl_uint tickets = 0;
        for (std::size_t pass = 0; pass < passes_; ++pass) {
            for (std::size_t first = 0; first < tiles; first += batch) {
                const std::size_t groups = std::min(batch, tiles - first);
                const cl_uint tag = 2 + 2 * (launches++ % 7);
                launch_pass("sweep", {groups, shaped_.group_size()}, pass, cl_ulong{first * tile_size()},
                            starts.buffer(), static_cast<cl_uint>(first / batch % 2), reports.buffer(), tag,
                            tickets);
                tickets += static_cast<cl_uint>(groups);
            }
            finish_pass();
        }
    }

    const sortable_part& part_;
    std::size_t size_;
    std::size_t passes_; ///< One for each byte of a key.
    std::uint64_t flip_;
    shaped_program shaped_;
    command_chain chain_;
    pool_block spare_keys_;
    pool_block spare_values_;
};

} // namespace

std::uint64_t key_order::flip() const {
    const std::uint64_t sign = is_signed_integer(type) ? std::uint64_t{1} << (bits() - 1) : 0;
    return direction == descending ? highest() ^ sign : sign;
}

std::string key_order::definitions() const {
    return fmt::format("#define bits_t {}\n#define word_t {}\n#define FLOAT_KEYS {:d}\n",
                       unsigned_name(size_of(type)), bits() == 64 ? "ulong" : "uint", is_floating(type));
}

void radix_sort(const key_order& order, const sortable_part& part) {
    assert(part.keys->padding == 0);
    assert(part.values == nullptr || (part.values->padding == 0 && part.values->range == part.keys->range &&
                                      part.values->worker == part.keys->worker));
    if (part.keys->range.size() > 1) radix_sorter(order, part).run();
}

std::vector<std::uint64_t> count_keys_before(const key_order& order, const sortable_part& part,
                                             std::vector<std::uint64_t> probes) {
    const shaped_program shaped = build_radix_program(order, part);
    worker_state& worker = *part.keys->worker;
    const std::size_t bytes = probes.size() * sizeof(cl_ulong);
    const pool_block block = worker.pool().acquire(bytes);
    upload({worker, block.buffer()}, probes.data(), bytes);

    const std::uint64_t flip = order.flip();
    command_chain chain(worker, {part.keys->written});
    chain.launch(shaped.kernel("count_before"), {probes.size(), 1}, part.keys->buffer(),
                 cl_ulong{part.keys->range.size()},
                 untyped_argument{&flip, std::max(size_of(order.type), sizeof(cl_uint))}, block.buffer());
    download({worker, block.buffer(), 0, chain.last()}, probes.data(), bytes);
    return probes;
}

} // namespace yoke::detail
