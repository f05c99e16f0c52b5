#pragma once

#include "compile/cache_entry.hpp"
#include "compile/device_compiler.hpp"

#include <initializer_list>

namespace yoke::detail {

/// The place in the disk cache for what one compiler makes of some input. Whatever is wrong with the disk or
/// the entry, it acts as if it were empty.
class cache_slot {
public:
    /// `input` is all that decides the result, apart from the device, driver, options and yoke's version.
    cache_slot(const device_compiler& compiler, std::initializer_list<std::string_view> input);

    std::optional<cache_entry> read() const;

    /// A null program if the driver refuses the binary.
    ocl::program load(const cache_entry& entry) const;

    /// Returns at once; see `store_soon`. With a null program, only the notes are kept.
    void store(const ocl::program& program, std::string notes) const;

private:
    const device_compiler& compiler_;
    std::string key_;
    std::optional<std::string> path_;
};

} // namespace yoke::detail
