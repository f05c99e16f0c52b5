#pragma once

#include "cli/offline_build/diagnostics.hpp"
#include "cli/offline_build/object_file.hpp"
#include "yoke/discover/device_listing.hpp"

#include <optional>
#include <string>
#include <vector>

namespace yoke::cli {

/// One file named on the command line.
struct build_input {
    std::string name;
    std::optional<std::string> text; ///< For a source, with its includes in place.
    std::string options;
    object_binaries binaries; ///< For an object file.
};

struct kernel_summary {
    std::string name;
    std::string signature;
    std::size_t work_group_limit = 0;
    std::vector<std::size_t> required_work_group; ///< Empty if the kernel states none.
    std::size_t preferred_multiple = 0;
    std::size_t local_bytes = 0; ///< Without those of its `local` pointer arguments.
    std::size_t private_bytes = 0;
};

/// What one compiler made, for all the devices of one model and driver.
struct model_build {
    listed_device device; ///< The first of them.
    std::vector<std::size_t> indices;
    bool succeeded = false;
    compiler_log log;
    std::vector<kernel_summary> kernels; ///< By name; none without linking.
    std::vector<std::string> binaries;   ///< If asked for: the program's, or without linking each input's.
};

/// Tells apart devices whose binaries may differ.
std::string model_of(const listed_device& device);

struct build_steps {
    bool links = true;
    bool keeps_binaries = false;
};

/// Compiles each source by itself, and then links. A failure is told in the result.
model_build build_for(const listed_device& device, const std::vector<build_input>& inputs, build_steps steps);

} // namespace yoke::cli
