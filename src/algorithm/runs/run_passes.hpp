#pragma once

#include "algorithm/device/single_pass.hpp"

namespace yoke::detail {

enum class run_results { total, scan, per_run };

/// What is the same for all pieces of a fold, scan or reduction by key. fold_runs.cl describes the kernels.
struct run_job {
    const fused_expression& fused; ///< The values, and then the keys if there are any.
    const device_operator& op;
    run_results results;
    const void* start = nullptr; ///< An element, or null.
    bool adds_numbers = false;   ///< Whether `op` is known to do just that.
};

/// The bits of `mode` in fold_runs.cl.
namespace run_mode {
enum : cl_uint { with_results = 1, is_exclusive = 2, has_start = 4, has_carry = 8, is_last_piece = 16 };
} // namespace run_mode

/// The bytes of a `summary`, which begin with its value.
using run_summary = std::string;

/// The launches of such a job over one piece.
class run_passes {
public:
    /// `key_before` holds the bytes of the key before the piece.
    run_passes(const run_job& job, const expression_piece& piece, std::uint64_t key_before = 0);

    /// `out` are the arguments of OUT_PARAMETERS. `carry` may be null.
    template <class... Out>
    void launch(cl_uint mode, const run_summary* carry, const Out&... out) {
        pass_.launch(out..., carry != nullptr ? mode | run_mode::has_carry : mode, key_before(),
                     element_at(job_.start), carried(carry), job_.op);
    }

    /// Has the next launch report the piece's summary, which `total` waits for.
    void ask_for_total() { pass_.ask_for_total(); }
    run_summary total();
    std::size_t heads_in(const run_summary& total) const;

    /// Joins each of the `totals` of pieces with those before it, and waits.
    void join_pieces(std::vector<run_summary>& totals);

    /// Completes the first of the piece's `totals` of runs.
    void mend_first_total(array_part& totals, const run_summary& carry);

    single_pass& pass() { return pass_; }

private:
    untyped_argument key_before() const;
    untyped_argument element_at(const void* value) const;
    untyped_argument carried(const run_summary* carry) const;

    const run_job& job_;
    const expression_piece& piece_;
    std::uint64_t key_before_;
    std::string no_element_;
    single_pass pass_;
};

} // namespace yoke::detail
