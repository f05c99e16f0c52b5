#include "yoke/base/error.hpp"

#include "base/fail.hpp"

namespace yoke {

error::~error() = default;

std::string detail::message_of(const std::exception_ptr& failure) {
    try {
        std::rethrow_exception(failure);
    } catch (const std::exception& caught) {
        return caught.what();
    } catch (...) {
        return "an exception of an unknown type";
    }
}

} // namespace yoke
