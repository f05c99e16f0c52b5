#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/shaped_program.hpp"
#include "algorithm/reduce/exact_sum.cl.hpp"
#include "algorithm/reduce/vectors.hpp"
#include "array/operation_text.hpp"
#include "array/spread_source.hpp"
#include "base/sizes.hpp"
#include "yoke/algorithm/reduce.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace yoke::detail {
namespace {

/// How exact_sum.cl holds a sum of `T`. Bit 0 of limb 0 is worth half the smallest subnormal number.
template <class T>
struct fixed_point {
    using limits = std::numeric_limits<T>;
    static constexpr bool is_wide = sizeof(T) == 8;
    static constexpr int fraction_bits = limits::digits - 1;
    static constexpr int unit_exponent = limits::min_exponent - limits::digits - 1;
    static constexpr std::size_t limb_bits = is_wide ? 32 : 16;
    static constexpr std::size_t limbs = is_wide ? 66 : 17;
    static constexpr std::size_t columns = limbs + 3;
    static constexpr tile_tuning tile =
        is_wide ? fixed_tuning::exact_double_sum : fixed_tuning::exact_float_sum;
};

template <class T>
class exact_total {
    using format = fixed_point<T>;

public:
    void add(std::span<const cl_long> columns) {
        for (std::size_t k = 0; k < format::limbs; ++k) limbs_[k] += columns[k];
        pass_on_carries();
        for (std::size_t k = 0; k < specials_.size(); ++k) specials_[k] += columns[format::limbs + k];
    }

    void add(const exact_total& other) {
        for (std::size_t k = 0; k < limbs_.size(); ++k) limbs_[k] += other.limbs_[k];
        pass_on_carries();
        for (std::size_t k = 0; k < specials_.size(); ++k) specials_[k] += other.specials_[k];
    }

    /// The nearest `T`, with ties to even.
    T rounded() const {
        const auto [nans, highs, lows] = specials_;
        if (nans != 0 || (highs != 0 && lows != 0)) return format::limits::quiet_NaN();
        if (highs != 0 || lows != 0)
            return highs != 0 ? format::limits::infinity() : -format::limits::infinity();
        if (limbs_.back() >= 0) return rounded_magnitude();
        exact_total opposite = *this;
        for (std::int64_t& limb : opposite.limbs_) limb = -limb;
        opposite.pass_on_carries();
        return -opposite.rounded_magnitude();
    }

private:
    void pass_on_carries() {
        for (std::size_t k = 0; k + 1 < limbs_.size(); ++k) {
            limbs_[k + 1] += limbs_[k] >> format::limb_bits;
            limbs_[k] &= (std::int64_t{1} << format::limb_bits) - 1;
        }
    }

    bool bit(int place) const {
        return (limbs_[place / format::limb_bits] >> (place % format::limb_bits) & 1) != 0;
    }

    T rounded_magnitude() const {
        int top = static_cast<int>(limbs_.size() * format::limb_bits) - 1;
        while (top > 0 && !bit(top)) --top;
        const int last = std::max(top - format::fraction_bits, 1);
        std::uint64_t kept = 0;
        for (int place = top; place >= last; --place) kept = 2 * kept + (bit(place) ? 1 : 0);
        bool breaks_the_tie = kept % 2 != 0;
        for (int place = last - 2; place >= 0 && !breaks_the_tie; --place) breaks_the_tie = bit(place);
        if (bit(last - 1) && breaks_the_tie) ++kept;
        return std::ldexp(static_cast<T>(kept), last + format::unit_exponent);
    }

    std::array<std::int64_t, format::limbs + 6> limbs_{}; ///< With room for the carries of 2^64 terms.
    std::array<std::int64_t, 3> specials_{};
};

/// Queues the piece's sum, and returns the part that will hold its columns.
template <class T>
array_part queue_exact_sum(const fused_expression& fused, const expression_piece& piece) {
    using format = fixed_point<T>;
    const unsigned width = fused.program().natural_width();
    const shaped_program shaped = build_shaped(fused, piece, [&](shaped_program& asked) {
        asked.tile = format::tile;
        return program_recipe{fmt::format("#define BITS {}\n#define FRACTION_BITS {}\n#define LIMBS {}\n"
                                          "#define LIMB_BITS {}\n#define ITEMS {}\n#define BATCH {}\n",
                                          format::is_wide ? "ulong" : "uint", format::fraction_bits,
                                          format::limbs, format::limb_bits, asked.group_size(),
                                          asked.is_tiled() ? asked.tile.rows : 1),
                              {embedded::exact_sum_cl},
                              width};
    });
    const std::size_t count = piece.range.size();
    const device_facts& device = piece.worker->facts();
    const std::size_t groups = shaped.is_tiled()
                                   ? std::min(divide_up(count, shaped.group_size() * format::columns),
                                              device.compute_units * shaped.form.numbers.groups_per_unit)
                                   : divide_up(count, shaped.run_size(count, device));

    const pool_block sums = piece.worker->pool().acquire(format::columns * groups * sizeof(cl_long));
    array_part totals({piece.worker, {0, format::columns}}, sizeof(cl_long));
    command_chain chain(*piece.worker, piece.inputs);
    chain.launch(shaped.kernel("sum_exactly"), {groups, shaped.group_size()}, sums.buffer(),
                 static_cast<cl_uint>(count), expression_arguments{fused, piece});
    chain.launch(shaped.kernel("sum_columns"), {format::columns, shaped.group_size()}, totals.buffer(),
                 sums.buffer(), static_cast<cl_uint>(groups));
    totals.written = chain.last();
    return totals;
}

template <class T>
exact_total<T> exact_total_here(graph values, std::size_t /*first*/ = 0) {
    const fused_expression fused({std::move(values)});
    const std::vector<expression_piece> pieces = fused.pieces();
    std::vector<array_part> queued;
    queued.reserve(pieces.size());
    for (const expression_piece& piece : pieces) queued.push_back(queue_exact_sum<T>(fused, piece));
    exact_total<T> total;
    for (const array_part& part : queued) {
        std::array<cl_long, fixed_point<T>::columns> columns{};
        download(bytes_at(part, 0, sizeof(cl_long)), columns.data(), sizeof columns);
        total.add(columns);
    }
    return total;
}

template <class T>
T sum_exactly(graph values) {
    if (values->spread == nullptr) return exact_total_here<T>(std::move(values)).rounded();
    exact_total<T> total;
    for (const exact_total<T>& of_piece : answers_by_piece("reproducible sum", values, &exact_total_here<T>))
        total.add(of_piece);
    return total.rounded();
}

} // namespace

void exact_sum(const graph& values, void* result) {
    for (std::size_t i = 0; i < component_count(values->type); ++i) {
        if (component_type(values->type) == scalar_type::f32)
            static_cast<float*>(result)[i] = sum_exactly<float>(component_or_number(values, i));
        else
            static_cast<double*>(result)[i] = sum_exactly<double>(component_or_number(values, i));
    }
}

} // namespace yoke::detail
