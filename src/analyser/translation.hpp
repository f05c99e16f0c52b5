#pragma once

#include <string>

namespace llvm {
class Function;
}

namespace yoke::analyser {

/// The records of a kernel's arithmetic, loops and accesses. Its module has been through `prepare`.
std::string translate(llvm::Function& kernel);

} // namespace yoke::analyser
