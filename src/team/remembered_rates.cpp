#include "team/remembered_rates.hpp"

#include "base/hash.hpp"
#include "base/sizes.hpp"
#include "compile/cache_files.hpp"
#include "os/files.hpp"

#include <fmt/core.h>

namespace yoke::detail {

remembered_rates::remembered_rates(const device_facts& device)
    : path_(cache_file(cache_section::rates,
                       stable_hash(fmt::format("{}\n{}\n{}\n{}\n{}", device.platform, device.name,
                                               device.driver_version, device.compute_units, device.pci)))),
      book_(rate_book::from_text(read_saved())) {}

void remembered_rates::save() {
    const std::lock_guard lock(mutex_);
    if (!path_ || !has_news_) return;
    publish_file(*path_, rate_book::from_text(read_saved() + "\n" + book_.to_text()).to_text());
    has_news_ = false;
}

std::string remembered_rates::read_saved() const {
    return path_ ? read_file(*path_, mib).value_or("") : "";
}

} // namespace yoke::detail
