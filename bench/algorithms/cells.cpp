#include "algorithms/cells.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace yoke::bench {
namespace {

/// From `runs` on, the speed depends on the data.
enum class input_form { factors, numbers, summands, matrix, runs, keys, two_sorted, samples };

struct algorithm_row {
    const char* name;
    input_form input;
};

constexpr std::array<algorithm_row, 21> algorithms{{{"transform", input_form::factors},
                                                    {"adjacent difference", input_form::numbers},
                                                    {"sum", input_form::summands},
                                                    {"min", input_form::numbers},
                                                    {"argmin", input_form::numbers},
                                                    {"reduce with an operator", input_form::numbers},
                                                    {"row sums", input_form::matrix},
                                                    {"inclusive scan", input_form::summands},
                                                    {"exclusive scan", input_form::summands},
                                                    {"scan with an operator", input_form::numbers},
                                                    {"scan by key", input_form::runs},
                                                    {"reduce_by_key", input_form::runs},
                                                    {"run_length_encode", input_form::runs},
                                                    {"unique", input_form::runs},
                                                    {"copy_if", input_form::keys},
                                                    {"partition", input_form::keys},
                                                    {"sort", input_form::keys},
                                                    {"sort by key", input_form::keys},
                                                    {"sort with a comparison", input_form::keys},
                                                    {"merge", input_form::two_sorted},
                                                    {"histogram", input_form::samples}}};

input_form input_of(const std::string& algorithm) {
    for (const algorithm_row& row : algorithms)
        if (algorithm == row.name) return row.input;
    throw std::invalid_argument("the sweep has no algorithm '" + algorithm + "'");
}

bool is_floating(const cell& which) {
    return which.type[0] == 'f';
}

/// How many bits the type's whole numbers get. A `double` holds 53 exactly; a `float` rounds its 32.
std::uint32_t bits_of(const cell& which) {
    return which.type == "f64" ? 53 : static_cast<std::uint32_t>(std::stoul(which.type.substr(1)));
}

recipe random_numbers(std::size_t size, std::uint32_t bits, std::uint32_t salt = 1) {
    return {.size = size, .salt = salt, .shift = 64 - bits};
}

/// Sorted over the whole range, with random gaps.
recipe rising_numbers(std::size_t size, std::uint32_t bits, std::uint32_t salt = 1) {
    recipe rule = random_numbers(size, bits, salt);
    rule.step = UINT64_MAX / std::max<std::size_t>(size, 1);
    rule.noise = std::bit_floor(rule.step) - 1;
    return rule;
}

/// "few" are the numbers 0 to 15, and in "skewed" each length in bits is as likely as any other.
recipe numbers(const std::string& data, std::size_t size, std::uint32_t bits) {
    if (data == "ordered") return rising_numbers(size, bits);
    recipe rule = random_numbers(size, data == "few" ? 4 : bits);
    if (data == "skewed") rule.skew = bits;
    return rule;
}

/// Half of them are below the limit, unless they are skewed. Random floating ones have both signs.
operands numbers_and_limit(const cell& which, std::size_t size) {
    operands in;
    in.a = numbers(which.data, size, bits_of(which));
    in.limit = std::uint64_t{1} << (63 - in.a.shift);
    if (is_floating(which) && which.data == "random") std::swap(in.a.offset, in.limit);
    return in;
}

/// Floating ones are odd and from -15 to 15, so that the sum of 10^9 stays far below 2^24.
recipe summands(const cell& which, std::size_t size, std::uint32_t salt) {
    if (!is_floating(which)) return random_numbers(size, bits_of(which), salt);
    return {.size = size, .salt = salt, .shift = 59, .set_bits = 1, .offset = 16};
}

/// Runs of one ("random"), of 16 on average ("ordered"), up to 16 long runs ("few"), or runs of 1 to 4,096
/// ("skewed").
recipe keys_of_runs(const cell& which, std::size_t size) {
    if (which.data == "ordered")
        return {.size = size, .run_jitter = 15, .run_shift = 4, .step = 1, .noise = 0};
    if (which.data == "few")
        return {.size = size,
                .run_shift = static_cast<std::uint32_t>(std::bit_width(size / 16)),
                .step = 1,
                .noise = 0};
    recipe rule = random_numbers(size, bits_of(which));
    if (which.data == "skewed") rule.run_skew = 13;
    return rule;
}

/// Halves that interleave ("random"), follow each other ("ordered") or have 16 values ("few"), or one input
/// that is a 64th of the whole ("skewed").
operands sorted_inputs(const cell& which, std::size_t size) {
    const std::uint32_t bits = which.data == "few" ? 4 : bits_of(which);
    const std::size_t first_size = which.data == "skewed" ? size / 64 + 1 : size / 2;
    operands in;
    in.a = rising_numbers(first_size, bits, 1);
    in.b = rising_numbers(size - first_size, bits, 2);
    if (which.data == "ordered") {
        in.a = in.b = rising_numbers(size, bits);
        in.a.size = in.b.first = first_size;
        in.b.size = size - first_size;
    }
    return in;
}

} // namespace

std::vector<std::string> algorithm_names() {
    std::vector<std::string> names(algorithms.size());
    std::ranges::transform(algorithms, names.begin(), &algorithm_row::name);
    return names;
}

std::vector<std::string> type_names() {
    std::vector<std::string> names;
    for_each_type([&](auto /*element*/, const char* name) { names.emplace_back(name); });
    return names;
}

std::vector<std::string> data_names() {
    return {"random", "ordered", "few", "skewed"};
}

std::vector<std::string> data_names_for(const std::string& algorithm) {
    std::vector<std::string> names = data_names();
    if (input_of(algorithm) < input_form::runs) names.resize(1);
    return names;
}

operands operands_for(const cell& which, std::size_t size) {
    const std::uint32_t few_bits = std::min(bits_of(which), 10U);
    operands in;
    switch (input_of(which.algorithm)) {
    case input_form::factors:
        in.a = random_numbers(size, few_bits, 1);
        in.b = random_numbers(size, few_bits, 2);
        in.c = random_numbers(size, few_bits, 3);
        break;
    case input_form::numbers:
    case input_form::keys:
        in = numbers_and_limit(which, size);
        in.b = random_numbers(size, 32, 2);
        break;
    case input_form::summands:
        in.a = summands(which, size, 1);
        break;
    case input_form::matrix:
        in.columns = static_cast<std::size_t>(std::sqrt(static_cast<double>(size)));
        in.a = summands(which, size / in.columns * in.columns, 1);
        break;
    case input_form::runs:
        in.a = keys_of_runs(which, size);
        in.b = summands(which, size, 2);
        break;
    case input_form::two_sorted:
        in = sorted_inputs(which, size);
        break;
    case input_form::samples:
        in.a = numbers(which.data, size, few_bits);
        in.limit = std::uint64_t{1} << few_bits;
        break;
    }
    return in;
}

void add_cells(task_list& tasks, const std::string& algorithm, const std::string& type,
               const std::function<trial(const operands&)>& set_up) {
    for (const std::string& data : data_names_for(algorithm)) {
        const cell which{algorithm, type, data};
        tasks[which.task()] = [=](std::size_t size) { return set_up(operands_for(which, size)); };
    }
}

} // namespace yoke::bench
