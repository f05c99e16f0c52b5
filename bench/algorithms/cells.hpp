/// The cells of the sweep: an algorithm on one type and kind of data. A cell is the task
/// "ALGORITHM/TYPE/DATA".
#pragma once

#include "algorithms/operands.hpp"

#include <vector>

namespace yoke::bench {

struct cell {
    std::string algorithm;
    std::string type;
    std::string data;

    std::string task() const { return algorithm + '/' + type + '/' + data; }
};

std::vector<std::string> algorithm_names();
std::vector<std::string> type_names();

/// The first is "random".
std::vector<std::string> data_names();

/// All kinds where speed depends on the data, and else the first.
std::vector<std::string> data_names_for(const std::string& algorithm);

/// Floating inputs are whole numbers with which every result is exact, however a library groups its sums.
operands operands_for(const cell& which, std::size_t size);

/// A recipe as a rule that gives elements.
template <class T>
struct following {
    recipe rule;
    T operator()(std::size_t index) const { return static_cast<T>(rule.at(index)); }
};

} // namespace yoke::bench
