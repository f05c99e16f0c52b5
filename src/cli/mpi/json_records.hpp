#pragma once

#include "yoke/compile/parameter.hpp"
#include "yoke/mpi/run.hpp"

#include <string>
#include <vector>

namespace yoke::cli {

/// What one rank tells the others of the kernel.
struct kernel_facts {
    std::string name;
    std::vector<parameter> parameters;
};

std::string json_text(const kernel_facts& facts);
kernel_facts facts_in(const std::string& json);

/// The fields of one process's report, with the workers of all ranks, and then `ranks`.
std::string json_text(const mpi::run_report& report);

} // namespace yoke::cli
