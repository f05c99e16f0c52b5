#include "data/executor.hpp"

#include "base/log.hpp"
#include "yoke/base/error.hpp"

namespace yoke::detail {
namespace {

/// Lists the parts if that has not been done. Copies that a failure has spoilt are forgotten.
void bring_up_to_date(const storage& values) {
    array_copies& copies = values.copies();
    for (std::size_t index = 0; index < copies.state.size(); ++index)
        if (values.pins()[copies.state[index].memory]->stream().is_known_to_be_spoilt(
                copies.records[index].written))
            copies.forget();
    if (!copies.state.empty()) return;
    const auto in_bytes = [&](index_range range) {
        return index_range{range.begin * values.element_size(), range.end * values.element_size()};
    };
    copies.records.resize(values.parts().size());
    for (const array_part& part : values.parts())
        copies.state.push_back(
            {values.member_of(part), in_bytes(part.held), in_bytes(part.range), in_bytes(part.range)});
}

} // namespace

executor::executor(std::vector<storage*> arrays) : arrays_(std::move(arrays)), is_written_(arrays_.size()) {
    std::vector<storage*> in_order = arrays_;
    std::ranges::sort(in_order);
    for (const storage* const values : in_order) locks_.emplace_back(values->copies().mutex);
    for (const storage* const values : arrays_) bring_up_to_date(*values);
    states_.reserve(arrays_.size());
    for (const storage* const values : arrays_) states_.push_back(std::move(values->copies().state));
}

/// After a failure, an output may have bytes whose only valid copy is not at home. They are given up.
executor::~executor() {
    sent_.clear();
    for (std::size_t buffer = 0; buffer < arrays_.size(); ++buffer) {
        array_copies& copies = arrays_[buffer]->copies();
        copies.state = std::move(states_[buffer]);
        if (!are_all_home_) copies.forget();
        copies.drop_if([&](const allocation& copy, const array_copies::record& /*record*/) {
            return copy.is_scratch || is_written_[buffer];
        });
    }
}

void executor::queue(std::span<const buffer_access> accesses, std::span<const launch_share> shares,
                     const launcher& launch) {
    sent_.clear();
    are_all_home_ = false;
    for (const plan_step& step : plan_launch(accesses, shares, states_)) {
        if (const auto* const allocating = std::get_if<allocate_step>(&step)) carry_out(*allocating);
        if (const auto* const copying = std::get_if<copy_step>(&step)) carry_out(*copying);
        if (const auto* const launching = std::get_if<launch_step>(&step)) carry_out(*launching, launch);
        record_step(step, states_);
    }
    are_all_home_ = true;
}

void executor::carry_out(const allocate_step& step) {
    const storage& values = *arrays_[step.buffer];
    try {
        values.copies().records.push_back(
            {values.pins()[step.made.memory]->pool().acquire(step.made.held.size())});
    } catch (const error&) {
        throw work_refused{std::current_exception(), true, step.made.memory};
    }
}

void executor::carry_out(const copy_step& step) {
    if (step.stage == copy_stage::send) return send(step);
    const device_bytes to = bytes_in(step.buffer, step.to, step.bytes.begin);
    if (step.stage == copy_stage::within_memory) {
        const device_bytes from = bytes_in(step.buffer, step.from, step.bytes.begin);
        return note_write(step.buffer, step.to, step.bytes, copy_bytes(from, to, step.bytes.size()));
    }
    if (sent_.front()) note_write(step.buffer, step.to, step.bytes, sent_.front()->receive(to));
    sent_.pop_front();
}

void executor::send(const copy_step& step) {
    const device_bytes from = bytes_in(step.buffer, step.from, step.bytes.begin);
    const device_bytes to = bytes_in(step.buffer, step.to, step.bytes.begin);
    std::optional<relay>& sent = sent_.emplace_back();
    try {
        if (relay::can_carry(from.worker, to.worker, step.bytes.size()))
            sent.emplace(from, to.worker, step.bytes.size());
    } catch (const out_of_memory& lack) {
        log(log_topic::memory, "a copy between workers has to be waited for: {}", lack.what());
    }
    if (!sent) note_write(step.buffer, step.to, step.bytes, copy_bytes(from, to, step.bytes.size()));
}

void executor::carry_out(const launch_step& step, const launcher& launch) {
    std::vector<bound_buffer> buffers;
    std::vector<ticket> inputs;
    for (const allocation_use& use : step.uses) {
        bound_buffer& bound = buffers.emplace_back();
        if (!use.allocation) continue;
        bound = {buffer_of(use.buffer, *use.allocation).get(),
                 states_[use.buffer][*use.allocation].held.begin};
        inputs.push_back(last_write(use.buffer, *use.allocation));
    }
    const ticket launched = launch(step, buffers, inputs);
    for (const allocation_use& use : step.uses) {
        if (use.written.empty()) continue;
        is_written_[use.buffer] = true;
        note_write(use.buffer, *use.allocation, use.written, launched);
    }
}

worker_state& executor::worker_of(std::size_t buffer, std::size_t index) const {
    return *arrays_[buffer]->pins()[states_[buffer][index].memory];
}

const ocl::buffer& executor::buffer_of(std::size_t buffer, std::size_t index) const {
    const storage& values = *arrays_[buffer];
    array_copies::record& record = values.copies().records[index];
    record.was_used = true;
    return index < values.parts().size() ? values.parts()[index].buffer() : record.block.buffer();
}

/// A part has two tickets, since readers write its margins. The result is spoilt if either is.
ticket executor::last_write(std::size_t buffer, std::size_t index) const {
    const storage& values = *arrays_[buffer];
    const ticket of_copies = values.copies().records[index].written;
    if (index >= values.parts().size()) return of_copies;
    const ticket own = values.parts()[index].written;
    // Each command that writes the allocation has had this as an input, so the newer answers for the older.
    return own.serial > of_copies.serial ? own : of_copies;
}

device_bytes executor::bytes_in(std::size_t buffer, std::size_t index, std::size_t first) const {
    return {worker_of(buffer, index), buffer_of(buffer, index), first - states_[buffer][index].held.begin,
            last_write(buffer, index)};
}

void executor::note_write(std::size_t buffer, std::size_t index, const range_set& bytes, ticket written) {
    if ((bytes & states_[buffer][index].home).empty())
        arrays_[buffer]->copies().records[index].written = written;
    else
        arrays_[buffer]->note_write(index, written);
}

} // namespace yoke::detail
