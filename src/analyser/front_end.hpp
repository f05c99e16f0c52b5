#pragma once

#include "analyser/request.hpp"

namespace yoke::analyser {

/// The records of a summary, without its first and last line.
std::string summarise(const request& asked);

std::string_view llvm_version();

} // namespace yoke::analyser
