#pragma once

#include "yoke/ocl/platform.hpp"

#include <string>
#include <vector>

namespace yoke::cli {

struct labelled_device {
    ocl::device device;
    std::string name;  ///< With a number if its platform has an earlier device of that name.
    std::string label; ///< The name and the platform's, which stand for it in every process.
};

std::vector<labelled_device> devices_on(const ocl::platform& platform);

/// Those of every platform that answers.
std::vector<labelled_device> devices_in_sight();

} // namespace yoke::cli
