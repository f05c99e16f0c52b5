/// Runs the analyser, and spells launches and sets of elements shortly.
#pragma once

#include "analysis/launch_analysis.hpp"
#include "support/child_process.hpp"
#include "support/scratch_folder.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace yoke::detail {

inline std::ostream& operator<<(std::ostream& out, const range_set& set) {
    for (const strided_run& run : set.runs())
        out << '[' << run.first << " +" << run.length << " every " << run.period << " x" << run.count << ']';
    return out;
}

} // namespace yoke::detail

namespace yoke::test {

using namespace detail::analysis;
using detail::footprint;
using detail::index_range;
using detail::range_set;
using detail::strided_run;

inline child_result run_analyser(std::string_view text, const std::vector<std::string>& flags = {}) {
    const scratch_folder folder;
    std::vector<std::string> command{"/bin/sh", "-c", R"(exec "$@" <"$0")", folder.write("text", text),
                                     YOKE_TEST_ANALYSER};
    command.insert(command.end(), flags.begin(), flags.end());
    return run_child(command);
}

inline program_summary summary_of(std::string_view text, const std::vector<std::string>& flags = {}) {
    const child_result result = run_analyser(text, flags);
    std::optional<program_summary> summary = parse_summary(result.out);
    if (!summary) throw std::runtime_error("no summary: " + result.err + result.out.substr(0, 2000));
    return std::move(*summary);
}

template <class T>
launch_argument number(const T& value) {
    return {std::string(reinterpret_cast<const char*>(&value), sizeof value)};
}

/// A whole buffer of `count` elements of four bytes.
inline launch_argument words(std::size_t buffer, std::size_t count) {
    return {.buffer = buffer, .size = 4 * count};
}

inline launch_facts line_of(std::size_t global, std::size_t local, std::vector<launch_argument> arguments) {
    return {1, {global, 1, 1}, {local, 1, 1}, {}, std::move(arguments)};
}

/// In groups of 8 by 4.
inline launch_facts plane_of(std::size_t width, std::size_t height, std::vector<launch_argument> arguments) {
    return {2, {width, height, 1}, {8, 4, 1}, {}, std::move(arguments)};
}

/// The bytes of the four-byte elements [begin, end).
inline range_set elements(std::size_t begin, std::size_t end) {
    return index_range{4 * begin, 4 * end};
}

/// The bytes of a rectangle of four-byte elements.
inline range_set block(std::size_t width, index_range columns, index_range rows) {
    return range_set(
        strided_run{4 * (rows.begin * width + columns.begin), 4 * columns.size(), 4 * width, rows.size()});
}

/// The bytes of the four-byte elements below `count` that `has` picks.
template <class Has>
range_set elements_where(std::size_t count, const Has& has) {
    range_set set;
    for (std::size_t i = 0; i < count; ++i)
        if (has(i)) set = set | elements(i, i + 1);
    return set;
}

/// Looks at the data themselves, as the library would.
inline std::optional<value_bounds> bounds_in(const void* data, const strided_run& bytes, scalar_type type) {
    const bool is_signed = type == scalar_type::i8 || type == scalar_type::i16 || type == scalar_type::i32 ||
                           type == scalar_type::i64;
    value_bounds found{INT64_MAX, INT64_MIN};
    for (std::size_t row = 0; row < bytes.count; ++row) {
        std::int64_t number = 0;
        std::memcpy(&number, static_cast<const char*>(data) + bytes.at(row).begin, bytes.length);
        const std::size_t spare_bits = 64 - 8 * bytes.length;
        if (is_signed) number = number << spare_bits >> spare_bits;
        found = {std::min(found.least, number), std::max(found.greatest, number)};
    }
    return found;
}

/// A launch of the last kernel of a text, whose file is "k.cl". Its buffers are numbered from 0 in the order
/// of the arguments, and it is cut along its last dimension.
class analysed {
public:
    analysed(const std::string& text, const launch_facts& launch, const std::vector<std::string>& flags = {},
             data_bounds bounds = {}, std::size_t budget = default_budget)
        : program_(summary_of("#line 1 \"k.cl\"\n" + text, flags)), dimension_(launch.dimensions - 1),
          analysis_(kernel(), launch, std::move(bounds), budget) {}

    const launch_analysis* operator->() const { return &analysis_; }

    const kernel_summary& kernel() const {
        if (program_.kernels.empty()) throw std::runtime_error("no kernel: " + program_.error);
        return program_.kernels.back();
    }

    buffer_footprint whole(std::size_t buffer, index_range groups) const {
        return analysis_.footprints({dimension_, groups}).at(buffer);
    }
    footprint of(std::size_t buffer, index_range groups) const { return whole(buffer, groups).touched; }

    /// Empty if the proof holds.
    std::string why_not(index_range groups) const {
        const std::optional<finding> failure = analysis_.prove_cut({dimension_, groups}).failure;
        return failure ? failure->file + ':' + std::to_string(failure->line) + ": " + failure->text : "";
    }

    /// Expects that the groups write all of `bytes` and no more, and can be cut off.
    void expect_writes(std::size_t buffer, index_range groups, const range_set& bytes) const {
        EXPECT_EQ(of(buffer, groups).may_write, bytes);
        EXPECT_EQ(of(buffer, groups).must_write, bytes);
        EXPECT_EQ(why_not(groups), "");
    }

private:
    program_summary program_;
    unsigned dimension_;
    launch_analysis analysis_;
};

} // namespace yoke::test
