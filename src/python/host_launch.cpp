#include "python/host_launch.hpp"

#include "base/helper_threads.hpp"
#include "base/interruption.hpp"
#include "base/sizes.hpp"

#include <atomic>
#include <cstring>
#include <future>

namespace yoke::python {
namespace {

std::span<std::byte> host_bytes(const argument& each) {
    const untyped_span& elements = each.request().data.elements;
    if (elements.data == nullptr) return {};
    return {static_cast<std::byte*>(elements.data), elements.size * elements.type.size};
}

bool can_work_on_copies(std::span<const argument> arguments, std::size_t most_copied) {
    std::size_t total = 0;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const detail::operand& data = arguments[i].request().data;
        if (data.array || data.lent) return false;
        const std::span<std::byte> own = host_bytes(arguments[i]);
        total += own.size();
        for (const argument& earlier : arguments.first(i)) {
            const std::span<std::byte> other = host_bytes(earlier);
            if (std::less()(own.data(), other.data() + other.size()) &&
                std::less()(other.data(), own.data() + own.size()))
                return false;
        }
    }
    return total <= most_copied;
}

argument on_a_copy(const argument& original) {
    struct alignas(128) widest_element {
        std::array<std::byte, 128> bytes;
    };
    const std::span<std::byte> bytes = host_bytes(original);
    if (bytes.empty()) return original;
    const std::shared_ptr<widest_element[]> copy(
        new widest_element[detail::divide_up(bytes.size(), sizeof(widest_element))]);
    std::memcpy(copy.get(), bytes.data(), bytes.size());
    detail::argument_request request = original.request();
    request.data.elements.data = copy.get();
    request.data.owned = copy;
    return argument(std::move(request));
}

/// It owns all that it touches, so its caller may leave.
struct detached_launch {
    detached_launch(const team& on, const kernel& function, grid over)
        : workers(on), code(function), items(std::move(over)) {}

    team workers;
    kernel code;
    grid items;
    std::vector<argument> arguments;
    std::atomic<bool> is_abandoned = false;
    std::promise<run_report> outcome;

    void perform() noexcept {
        struct abandonment final : detail::interruption_source {
            explicit abandonment(const std::atomic<bool>& given) : flag(given) {}
            bool has_fired() noexcept override { return flag; }

            const std::atomic<bool>& flag;
        } source(is_abandoned);
        try {
            outcome.set_value(run(workers, code, items, arguments));
        } catch (...) {
            outcome.set_exception(std::current_exception());
        }
    }
};

} // namespace

run_report run_interruptibly(const team& workers, const kernel& code, const grid& items,
                             std::span<const argument> arguments, std::size_t most_copied) {
    if (!detail::can_be_interrupted() || !can_work_on_copies(arguments, most_copied))
        return run(workers, code, items, arguments);
    const auto job = std::make_shared<detached_launch>(workers, code, items);
    for (const argument& each : arguments) job->arguments.push_back(on_a_copy(each));
    std::future<run_report> outcome = job->outcome.get_future();
    detail::run_in_background([job] { job->perform(); });
    while (outcome.wait_for(detail::interruption_interval) != std::future_status::ready) {
        if (!detail::is_interrupted()) continue;
        job->is_abandoned = true;
        throw detail::interrupted();
    }
    run_report report = outcome.get();
    for (std::size_t i = 0; i < arguments.size(); ++i)
        if (arguments[i].request().role != detail::argument_role::in)
            std::ranges::copy(host_bytes(job->arguments[i]), host_bytes(arguments[i]).begin());
    return report;
}

} // namespace yoke::python
