#include "array/bell_text.hpp"

#include "array/bell.cl.hpp"

namespace yoke::detail {

std::string_view bell_text() {
    return embedded::bell_cl;
}

} // namespace yoke::detail
