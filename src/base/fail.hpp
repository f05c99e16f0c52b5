#pragma once

#include "yoke/base/error.hpp"

#include <fmt/core.h>

#include <exception>
#include <string>
#include <utility>

namespace yoke::detail {

/// Throws `Error` with a formatted message. A message names the thing, the value, the limit and the way out.
template <class Error, class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
    throw Error(fmt::format(format, std::forward<Values>(values)...));
}

/// What `step` throws; null if it returns.
template <class Step>
std::exception_ptr failure_of(const Step& step) noexcept {
    try {
        step();
        return nullptr;
    } catch (...) {
        return std::current_exception();
    }
}

/// The `what()` of a caught exception.
std::string message_of(const std::exception_ptr& failure);

} // namespace yoke::detail
