#include "launch/lineup_choice.hpp"

#include "base/hash.hpp"

namespace yoke::detail {

void lineup_choice::add(worker_state& worker, const worker_settings& in_company, std::size_t spare_cores) {
    const device_facts& device = worker.facts();
    if (keeper_ == nullptr) keeper_ = &worker;
    key_ = stable_hash(device.name, key_ + in_company.rate_key + device.compute_units);
    const double part_in_use = static_cast<double>(host_link::units_in_use(device, spare_cores)) /
                               static_cast<double>(device.compute_units);
    hoped_.push_back(hoped_rate_alone(in_company.profile, shape_.layers(), part_in_use) *
                     static_cast<double>(shape_.items_per_layer()));
}

lineup lineup_choice::choose() {
    keeper_->rates().read([&](const rate_book& book) { chosen_ = choose_lineup(book, key_, hoped_); });
    return chosen_;
}

void lineup_choice::record(std::optional<seconds> whole_launch) const {
    std::optional<double> rate;
    if (whole_launch) rate = static_cast<double>(shape_.items()) / *whole_launch;
    keeper_->rates().change(
        [&](rate_book& book) { record_lineup(book, key_, hoped_.size(), chosen_, rate); });
}

} // namespace yoke::detail
