#include "algorithm/sort/radix_sort.hpp"

#include "algorithm/device/command_chain.hpp"
#include "algorithm/sort/sort_program.hpp"
#include "array/operation_text.hpp"
#include "base/sizes.hpp"

#include <algorithm>
#include <cassert>

namespace yoke::detail {
namespace {

/// As in sort_common.cl. The default one lets nothing be skipped.
struct key_survey {
    enum : cl_ulong { some_rise = 1, some_tie = 2, some_fall = 4 };

    cl_ulong varying = ~cl_ulong{0};
    cl_ulong steps = some_rise | some_tie | some_fall;
};

class radix_sorter {
public:
    /// Queues a first look at the keys.
    radix_sorter(const key_order& order, const sortable_part& part)
        : order_(order), part_(part), size_(part.keys->range.size()), flip_(order.flip()),
          program_(order, part), passes_(divide_up(order.bits(), program_.digit_bits())),
          chain_(*part.keys->worker, {part.keys->written},
                 step_after(part.keys->worker->facts(), size_ * passes_, false)) {
        if (part.values != nullptr) chain_.need(part.values->written);
        if (is_small()) return;
        const launch_size groups = program_.is_tiled() ? counting_groups() : runs();
        if (is_worth_a_survey()) {
            surveys_.resize(groups.groups);
            survey_mail_ = mail(chain_.worker(), groups.groups * sizeof(key_survey));
        }
        if (program_.is_tiled())
            count_all_digits(groups);
        else if (!surveys_.empty())
            chain_.launch(program_.kernel("survey_runs"), groups, part_.keys->buffer(), size(), flip(),
                          static_cast<cl_uint>(run_size()), survey_mail_);
    }

    void finish() && {
        if (program_.spells_out && !is_small()) {
            chain_.launch(program_.kernel("spell_out"), counting_groups(), ringing{}, part_.keys->buffer(),
                          size(), flip(), starts_.buffer());
            part_.keys->written = chain_.last();
            return;
        }
        const key_survey seen = await_survey();
        if ((seen.steps & key_survey::some_fall) == 0) return;
        spare_keys_ = acquire(size_ * size_of(order_.type));
        if (part_.values != nullptr) spare_values_ = acquire(size_ * part_.value_size);

        if (is_small()) {
            launch_pass("place_by_counting",
                        {program_.is_tiled() ? divide_up(size_, 32) : size_, program_.group_size()},
                        ringing{}, 0);
            finish_pass();
        } else if (seen.steps == key_survey::some_fall) {
            launch_pass("turn_round", runs(), ringing{}, 0, static_cast<cl_uint>(run_size()));
            finish_pass();
        } else {
            for (std::size_t pass = 0; pass < passes_; ++pass) {
                const cl_ulong from_here = seen.varying >> pass * program_.digit_bits();
                if (from_here % program_.digits() == 0) continue;
                if (program_.is_tiled())
                    sweep(pass, pass + 1 == passes_ || from_here < program_.digits());
                else
                    count_and_scatter(pass);
                finish_pass();
            }
        }
        spare_keys_ = {}; // for the next part
        spare_values_ = {};
    }

private:
    pool_block acquire(std::size_t bytes) const { return chain_.worker().pool().acquire(bytes); }
    cl_uint size() const { return static_cast<cl_uint>(size_); }
    untyped_argument flip() const { return {&flip_, std::max(size_of(order_.type), sizeof(cl_uint))}; }
    bool is_small() const { return size_ <= program_.form.numbers.small_sort; }
    std::size_t digit_row_bytes() const { return program_.digits() * sizeof(cl_uint); }
    std::size_t tiles() const { return divide_up(size_, program_.tile_size()); }

    /// It means a wait, and an application may hold back the commands on a context that it has lent.
    bool is_worth_a_survey() const {
        return (passes_ > 2 || size_ >= program_.form.numbers.surveyed_sort) && !program_.spells_out &&
               !chain_.worker().has_lent_context();
    }

    launch_size counting_groups() const {
        const std::size_t enough =
            chain_.worker().facts().compute_units * program_.form.numbers.groups_per_unit;
        return {std::min(divide_up(size_, 16 * program_.group_size()), enough), program_.group_size()};
    }

    std::size_t run_size() const {
        if (program_.is_tiled()) return 16 * program_.group_size();
        // On a CPU with many cores, this keeps the runs' counts under a sixteenth of the keys.
        const std::size_t shortest = round_up(std::min(size_ / 64, 16 * digit_row_bytes() / passes_), 64);
        return std::max(shortest, program_.run_size(size_, chain_.worker().facts()));
    }
    launch_size runs() const { return {divide_up(size_, run_size()), program_.group_size()}; }

    /// A row of digit counts per tile is extra memory, so there is at most one per 16 times its size.
    std::size_t tiles_per_launch() const {
        constexpr std::size_t most_keys = (std::size_t{1} << 28) - 1;
        const std::size_t most_rows =
            size_ * (size_of(order_.type) + part_.value_size) / 16 / digit_row_bytes();
        return std::min({tiles(), std::max(most_rows, program_.form.numbers.least_sort_tiles),
                         most_keys / program_.tile_size()});
    }

    key_survey await_survey() {
        if (surveys_.empty()) return {};
        std::exchange(survey_mail_, {})
            .read(chain_.last(), surveys_.data(), surveys_.size() * sizeof(key_survey));
        key_survey all{0, 0};
        for (const key_survey& each : surveys_) all = {all.varying | each.varying, all.steps | each.steps};
        return all;
    }

    template <class... Own>
    void launch_pass(std::string_view name, launch_size groups, ringing wish, std::size_t pass,
                     const Own&... own) {
        const ocl::buffer none;
        chain_.launch(program_.kernel(name), groups, wish, part_.keys->buffer(), spare_keys_.buffer(),
                      part_.values != nullptr ? part_.values->buffer() : none, spare_values_.buffer(), size(),
                      flip(), static_cast<cl_uint>(pass), own...);
    }

    /// After each pass the parts hold all their elements, so a refused launch loses none.
    void finish_pass() {
        std::swap(part_.keys->block, spare_keys_);
        part_.keys->written = chain_.last();
        if (part_.values == nullptr) return;
        std::swap(part_.values->block, spare_values_);
        part_.values->written = chain_.last();
    }

    void count_and_scatter(std::size_t pass) {
        const auto run = static_cast<cl_uint>(run_size());
        if (!counts_.buffer()) counts_ = acquire((runs().groups + 1) * digit_row_bytes());
        launch_pass("count_runs", runs(), ringing{false}, pass, run, counts_.buffer());
        chain_.launch(program_.kernel("sum_columns"), {}, counts_.buffer(),
                      static_cast<cl_uint>(runs().groups));
        launch_pass("scatter_runs", runs(), ringing{false}, pass, run, counts_.buffer());
    }

    /// onesweep.cl describes the buffers and the tags.
    void count_all_digits(launch_size groups) {
        starts_ = acquire(2 * passes_ * digit_row_bytes() + sizeof(cl_uint));
        counts_ = acquire(tiles_per_launch() * digit_row_bytes());
        chain_.with_board(0, [&](const ocl::buffer& board, cl_uint /*tag*/) {
            chain_.launch(program_.kernel("count_all_digits"), groups, part_.keys->buffer(), size(), flip(),
                          board, counts_.buffer(),
                          static_cast<cl_uint>(tiles_per_launch() * program_.digits()), survey_mail_);
            chain_.launch(program_.kernel("start_digits"), {passes_, program_.group_size()},
                          ringing{!surveys_.empty()}, board, starts_.buffer());
        });
    }

    void sweep(std::size_t pass, bool is_last) {
        const std::size_t batch = tiles_per_launch();
        for (std::size_t first = 0; first < tiles(); first += batch) {
            const cl_uint tag = 2 + 2 * (launches_++ % 7);
            launch_pass("sweep", {std::min(batch, tiles() - first), program_.group_size()}, ringing{is_last},
                        pass, static_cast<cl_uint>(first * program_.tile_size()), starts_.buffer(),
                        static_cast<cl_uint>(first / batch % 2), counts_.buffer(), tag);
        }
    }

    key_order order_;
    sortable_part part_;
    std::size_t size_;
    std::uint64_t flip_;
    sort_program program_;
    std::size_t passes_;
    command_chain chain_;
    mail survey_mail_;
    std::vector<key_survey> surveys_;
    pool_block starts_;
    pool_block counts_; ///< A row of digits for each run or tile.
    cl_uint launches_ = 0;
    pool_block spare_keys_;
    pool_block spare_values_;
};

} // namespace

void radix_sort(const key_order& order, std::span<const sortable_part> parts) {
    std::vector<radix_sorter> sorters;
    sorters.reserve(parts.size());
    for (const sortable_part& part : parts) {
        assert(part.keys->padding == 0);
        assert(part.values == nullptr ||
               (part.values->padding == 0 && part.values->range == part.keys->range &&
                part.values->worker == part.keys->worker));
        if (part.keys->range.size() > 1) sorters.emplace_back(order, part);
    }
    for (radix_sorter& each : sorters) std::move(each).finish();
}

std::vector<std::uint64_t> count_keys_before(const key_order& order, const sortable_part& part,
                                             std::vector<std::uint64_t> probes) {
    const sort_program shaped(order, part);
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
