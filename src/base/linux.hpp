/// All that the library needs of Linux beyond POSIX. A port to another system rewrites linux.cpp.
#pragma once

#include <cstddef>

namespace yoke::detail {

/// The cores that this process may run on.
std::size_t usable_cores();

bool is_main_thread() noexcept;

long process_id() noexcept;

} // namespace yoke::detail
