#include "launch/accumulation.hpp"

#include "base/fail.hpp"
#include "base/numbers.hpp"
#include "data/storage_copies.hpp"
#include "launch/accumulation.cl.hpp"
#include "launch/declarations.hpp"
#include "launch/launch_start.hpp"
#include "yoke/compile/source.hpp"

#include <map>

namespace yoke::detail {
namespace {

kernel make_adding_kernel(scalar_type type) {
    const bool is_floating = type == scalar_type::f32 || type == scalar_type::f64;
    return {source::from_string(embedded::accumulation_cl, "accumulate")
                .define("NUMBER", name_of(type))
                .define("WRAPPING", is_floating          ? name_of(type)
                                    : size_of(type) == 8 ? "ulong"
                                                         : "uint"),
            "add_private_sums"};
}

/// Making a kernel reads its text, which a loop should not do at every step.
const kernel& adding_kernel(scalar_type type) {
    static std::mutex mutex;
    static auto* const made =
        new std::map<scalar_type, kernel>; // never destroyed: static destructors may launch
    const std::lock_guard lock(mutex);
    if (!made->contains(type)) made->emplace(type, make_adding_kernel(type));
    return made->at(type);
}

} // namespace

void add_numbers(const untyped_span& totals, const std::byte* addends) {
    auto* const sums = static_cast<std::byte*>(totals.data);
    const std::size_t bytes = totals.size * totals.type.size;
    with_number_type(totals.type.scalar, [&]<class T>(T) {
        using wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
        for (std::size_t at = 0; at < bytes; at += sizeof(T)) {
            const auto sum = static_cast<T>(static_cast<wrapping>(load_as<T>(sums + at)) +
                                            static_cast<wrapping>(load_as<T>(addends + at)));
            std::memcpy(sums + at, &sum, sizeof sum);
        }
    });
}

array_part& private_sums::copy_for(const kernel_call& call, std::size_t index) {
    worker_state& adder = call.worker();
    for (const copy& each : copies_)
        if (each.index == index && &*each.numbers->parts().front().worker == &adder)
            return each.numbers->parts_to_write().front();
    const std::size_t bytes = bytes_of(job_[index]);
    const scalar_type type = job_[index].data.elements.type.scalar;
    std::shared_ptr<storage> numbers;
    try {
        const part_place all{worker_pin(worker(adder.shared_from_this())), {0, bytes / size_of(type)}};
        numbers = std::make_shared<storage>(job_.workers, type, array_layout{all});
    } catch (const out_of_memory& lack) {
        fail<out_of_memory>("{} does not fit: {}; each worker needs a whole copy to add to",
                            argument_label(job_, call.function().built.parameters, index), lack.what());
    }
    array_part& zeros = numbers->parts_to_write().front();
    zeros.written = adder.stream().submit(ticket{}, [&](const ocl::queue& queue) {
        return queue.fill(zeros.buffer(), 0, bytes, std::byte{0});
    });
    copies_.push_back({index, std::move(numbers)});
    return zeros;
}

ticket private_sums::launch(const kernel_call& call, index_range layers, std::span<bound_buffer> buffers,
                            std::vector<ticket> inputs) {
    std::vector<array_part*> used;
    try {
        for (std::size_t i = 0; i < buffers.size(); ++i) {
            if (!has_private_sums(job_[i]) || bytes_of(job_[i]) == 0) continue;
            const array_part& part = *used.emplace_back(&copy_for(call, i));
            buffers[i] = {part.buffer().get()};
            inputs.push_back(part.written);
        }
    } catch (const error&) {
        refuse_work(call.worker());
    }
    const ticket end = call.launch(layers, buffers, inputs, nullptr);
    for (array_part* const part : used) part->written = end;
    return end;
}

void private_sums::add_to_data(launch_receipt& receipt) {
    for (const copy& each : copies_) {
        const argument_request& totals = job_[each.index];
        const untyped_span& elements = totals.data.elements;
        if (is_host_data(totals)) {
            std::vector<std::byte> sums(bytes_of(totals));
            download_elements(*each.numbers, {0, each.numbers->size()}, sums.data());
            static std::mutex adding; // Two chunks of a `partial_launch` may end at once.
            const std::lock_guard lock(adding);
            add_numbers(elements, sums.data());
            continue;
        }
        const scalar_type type = elements.type.scalar;
        const std::size_t width = elements.type.size / size_of(type);
        const operand sums{{nullptr, each.numbers->size(), {type, size_of(type)}},
                           nullptr,
                           std::make_shared<std::shared_ptr<storage>>(each.numbers)};
        const std::array arguments{argument(argument_role::inout, totals.data).split(),
                                   argument(argument_role::in, sums).split(width), argument(width)};
        // Without weights, the totals stay where they are.
        const team workers(std::vector(job_.workers.begin(), job_.workers.end()));
        const launch_receipt added = start_launch(
            {workers, adding_kernel(type), grid(elements.size).request(), arguments}, launch_call::enqueue);
        for (const auto& command : added.commands) receipt.commands.push_back(command);
    }
}

} // namespace yoke::detail
