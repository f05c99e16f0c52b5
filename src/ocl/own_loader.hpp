#pragma once

#include <string>

namespace yoke::detail {

/// Names one more folder of .icd files, which is read unless a variable chooses the drivers. Call it before
/// any use of OpenCL, and only where own_loader.cpp is linked.
void set_further_vendor_folder(std::string folder);

} // namespace yoke::detail
