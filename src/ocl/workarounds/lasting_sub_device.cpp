#include "ocl/workarounds/lasting_sub_device.hpp"

#include <map>
#include <mutex>
#include <tuple>

namespace yoke::detail {

ocl::device lasting_sub_device(const ocl::device& whole, std::size_t first_unit, std::size_t units) {
    struct made_parts {
        std::mutex mutex;
        std::map<std::tuple<cl_device_id, std::size_t, std::size_t>, ocl::device> parts;
    };
    static auto& made = *new made_parts;
    const std::lock_guard lock(made.mutex);
    ocl::device& part = made.parts[{whole.get(), first_unit, units}];
    if (part) return part;
    std::vector<unsigned> counts{static_cast<unsigned>(units)};
    if (first_unit > 0) counts.insert(counts.begin(), static_cast<unsigned>(first_unit));
    part = whole.partition_by_counts(counts).at(counts.size() - 1);
    return part;
}

} // namespace yoke::detail
