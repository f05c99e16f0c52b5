#include "launch/resident_array.hpp"

#include "base/sizes.hpp"
#include "launch/launch_job.hpp"
#include "storage/transfer.hpp"

#include <fmt/core.h>

#include <numeric>

namespace yoke::detail {

index_range aligned_span(const device_facts& device, index_range range, std::size_t element_size) {
    return {round_down(range.begin, device.alignment / std::gcd(device.alignment, element_size)), range.end};
}

resident_array::resident_array(std::shared_ptr<storage>& array, const argument_request& use)
    : array_(array), is_shared_(array && !has_owners(array, 1)), values_(array), is_written_(is_written(use)),
      is_overwritten_(use.overwritten) {}

void resident_array::prepare(std::span<const resident_need> needs, const built_kernel& built,
                             std::size_t index) {
    alignment_ = built.alignment;
    parameter_count_ = built.parameters.size();
    is_constant_ = built.parameters[index].kind == parameter_kind::constant_pointer;
    needs_copies_ = !is_written_ && !built.parameters[index].is_const;
    if (!values_) return;
    values_->wait();
    if (!is_written_) {
        for (const resident_need& need : needs) holder_of(need, base_rule::any);
        return;
    }
    const auto is_met = [&](const resident_need& need) {
        const array_part* const part = own_part_for(need, need.with_margins, base_rule::any);
        return part != nullptr && covers(part->range, need.range);
    };
    if (is_shared_ || !std::ranges::all_of(needs, is_met)) lay_out_anew(needs);
    values_->parts_to_write();
}

bool resident_array::can_point_at(const array_part& part, base_rule rule) const {
    if (rule == base_rule::zero) return part.held.begin == 0;
    return part.held.begin * values_->element_size() % std::min(alignment_, part.worker->facts().alignment) ==
           0;
}

const array_part* resident_array::own_part_for(const part_place& place, index_range room,
                                               base_rule rule) const {
    for (const array_part& part : values_->parts_in(place.range))
        if (part.worker == place.worker && covers(part.held, room) && can_point_at(part, rule)) return &part;
    return nullptr;
}

void resident_array::lay_out_anew(std::span<const resident_need> needs) {
    const std::size_t size = values_->element_size();
    std::vector<array_part> parts;
    for (const resident_need& need : needs) {
        array_part& part =
            parts.emplace_back(need, size, aligned_span(need.worker->facts(), need.with_margins, size));
        if (!is_overwritten_) copy_elements(*values_, part.range, part, part.range.begin);
    }
    const index_range undeclared{needs.empty() ? 0 : needs.back().range.end, values_->size()};
    for (const array_part& old : values_->parts_in(undeclared)) {
        array_part& part =
            parts.emplace_back(part_place{old.worker, intersection(old.range, undeclared)}, size);
        copy_elements(*values_, part.range, part, part.range.begin);
    }
    values_ = std::make_shared<storage>(values_->home(), values_->type(), std::move(parts));
    values_->wait();
}

const array_part& resident_array::holder_of(const part_place& place, base_rule rule) const {
    for (const ready_range& each : ready_)
        if (each.holder->worker == place.worker && covers(each.range, place.range) &&
            can_point_at(*each.holder, rule))
            return *each.holder;
    const array_part* holder = needs_copies_ ? nullptr : own_part_for(place, place.range, rule);
    if (holder != nullptr && !is_written_) fill_margins(*holder, place.range);
    if (holder == nullptr || (is_written_ && !covers(holder->range, place.range)))
        holder = &window_for(place, rule);
    ready_.push_back({holder, place.range});
    return *holder;
}

/// Launches that read one array at the same time may both do this, but they write the same bytes.
void resident_array::fill_margins(const array_part& part, index_range range) const {
    const std::size_t size = values_->element_size();
    for (const array_part& other : values_->parts_in(range)) {
        if (&other == &part) continue;
        const index_range rows = intersection(other.range, range);
        part.worker->stream().wait(copy_bytes(bytes_at(other, rows.begin, size),
                                              bytes_at(part, rows.begin, size), rows.size() * size));
    }
}

const array_part& resident_array::window_for(const part_place& place, base_rule rule) const {
    if (!is_written_ && !needs_copies_)
        for (const std::shared_ptr<const array_part>& kept : values_->windows())
            if (kept->worker == place.worker && covers(kept->range, place.range) && can_point_at(*kept, rule))
                return *windows_.emplace_back(kept);
    const std::size_t size = values_->element_size();
    const auto window = std::make_shared<array_part>(
        place, size,
        rule == base_rule::zero ? index_range{0, place.range.end}
                                : aligned_span(place.worker->facts(), place.range, size));
    copy_elements(*values_, place.range, *window, place.range.begin);
    place.worker->stream().wait(window->written);
    place.worker->stream().drain(); // The kernel runs on another queue.
    return *windows_.emplace_back(window);
}

void resident_array::finish() {
    if (!values_ || needs_copies_) return;
    if (!is_written_) {
        // Copying within a worker again is cheap, so only what came from other workers is worth its memory.
        std::erase_if(windows_, [&](const std::shared_ptr<const array_part>& window) {
            return std::ranges::all_of(values_->parts_in(window->range),
                                       [&](const array_part& part) { return part.worker == window->worker; });
        });
        return values_->keep_windows(std::move(windows_));
    }
    const std::size_t size = values_->element_size();
    for (const std::shared_ptr<const array_part>& window : windows_)
        for (array_part& part : values_->parts_to_write(window->range)) {
            const index_range here = intersection(part.range, window->range);
            part.written = copy_bytes(bytes_at(*window, here.begin, size), bytes_at(part, here.begin, size),
                                      here.size() * size);
        }
    array_ = values_;
}

std::optional<std::string> resident_array::unreachable_from(worker_state& worker) const {
    const std::size_t bytes = values_ ? values_->size() * values_->element_size() : 0;
    if (!is_constant_ || bytes <= worker.facts().max_constant_buffer) return std::nullopt;
    return fmt::format("needs {} of constant memory, but '{}' has {}; make it a global pointer",
                       format_bytes(bytes), worker.facts().name,
                       format_bytes(worker.facts().max_constant_buffer));
}

std::optional<std::string> resident_array::why_not_split(const argument_request& /*use*/) const {
    return std::nullopt;
}

std::size_t resident_array::bind(worker_state& worker, const ocl::kernel& function, unsigned index,
                                 index_range bytes) const {
    if (bytes.empty()) {
        function.set_arg(index, cl_mem{});
        return 0;
    }
    const std::size_t size = values_->element_size();
    const auto& members = values_->pins();
    const worker_pin& pin =
        *std::ranges::find(members, &worker, [](const worker_pin& each) { return &*each; });
    const bool takes_offsets = function.arg_count() > parameter_count_;
    const std::lock_guard lock(mutex_);
    const array_part& holder = holder_of({pin, {bytes.begin / size, bytes.end / size}},
                                         takes_offsets ? base_rule::any : base_rule::zero);
    function.set_arg(index, holder.buffer());
    return holder.held.begin * size;
}

void resident_array::copy_to_host(std::byte* destination) const {
    if (values_) download_elements(*values_, {0, values_->size()}, destination);
}

} // namespace yoke::detail
