#include "data/svm_block.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"
#include "base/sizes.hpp"
#include "ocl/support.hpp"
#include "ocl/svm.hpp"
#include "os/process_exit.hpp"

#include <map>

namespace yoke {
namespace detail {
namespace {

struct svm_directory {
    std::mutex mutex;
    std::map<std::uintptr_t, std::pair<std::size_t, std::weak_ptr<svm_block>>> by_start;
    std::atomic<std::size_t> count = 0;
};

svm_directory& svm_blocks() {
    static auto* const directory = new svm_directory; // never destroyed: a global buffer may be freed last
    return *directory;
}

cl_bitfield capabilities_for(svm_kind kind) {
    if (kind == svm_kind::coarse) return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    if (kind == svm_kind::system) return CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
    return CL_DEVICE_SVM_FINE_GRAIN_BUFFER | (kind == svm_kind::atomic ? CL_DEVICE_SVM_ATOMICS : 0);
}

const worker* first_without(const team& workers, svm_kind kind) {
    const cl_bitfield needed = capabilities_for(kind);
    return std::ranges::find_if(
        workers, [&](const worker& each) { return (each.device().svm_capabilities() & needed) != needed; });
}

std::byte* allocate_system_svm(std::size_t bytes) {
    void* const memory = ::operator new(bytes, std::align_val_t{svm_alignment}, std::nothrow);
    if (memory == nullptr)
        fail<out_of_memory>("cannot allocate {} of system SVM: the host has no room", format_bytes(bytes));
    return static_cast<std::byte*>(memory);
}

} // namespace

std::shared_ptr<svm_block> svm_block::make(const team& workers, std::size_t bytes, svm_kind kind) {
    auto block = std::make_shared<svm_block>(workers, bytes, kind);
    const std::lock_guard lock(svm_blocks().mutex);
    svm_blocks().by_start[reinterpret_cast<std::uintptr_t>(block->data())] = {bytes, block};
    svm_blocks().count = svm_blocks().by_start.size();
    return block;
}

std::shared_ptr<svm_block> svm_block::holding(const void* address) {
    if (svm_blocks().count == 0) return nullptr;
    const auto at = reinterpret_cast<std::uintptr_t>(address);
    const std::lock_guard lock(svm_blocks().mutex);
    const auto after = svm_blocks().by_start.upper_bound(at);
    if (after == svm_blocks().by_start.begin()) return nullptr;
    const auto& [start, entry] = *std::prev(after);
    return at - start < std::max<std::size_t>(entry.first, 1) ? entry.second.lock() : nullptr;
}

svm_block::svm_block(const team& workers, std::size_t bytes, svm_kind kind)
    : workers_(workers.begin(), workers.end()), kind_(kind), size_(bytes) {
    if (const std::size_t contexts = workers.contexts().size(); contexts > 1)
        fail<argument_error>("shared virtual memory belongs to one context, but this team has {}; use "
                             "team::shared_context or a single worker",
                             contexts);
    if (const worker* const lacking = first_without(workers, kind); lacking != workers.end())
        refuse_call("clSVMAlloc", describe_svm(capabilities_for(kind)),
                    "the device '" + lacking->name() + "'");
    bytes = std::max<std::size_t>(bytes, 1);
    data_ = kind == svm_kind::system
                ? allocate_system_svm(bytes)
                : static_cast<std::byte*>(allocate_svm(context(), bytes, capabilities_for(kind)));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the context exists, since the memory came from it.
svm_block::~svm_block() {
    {
        const std::lock_guard lock(svm_blocks().mutex);
        svm_blocks().by_start.erase(reinterpret_cast<std::uintptr_t>(data_));
        svm_blocks().count = svm_blocks().by_start.size();
    }
    if (exiting()) return;
    try {
        wait_for_users();
    } catch (const std::exception& failure) {
        log(log_topic::memory, "{} of SVM are not freed, as they may be in use: {}", format_bytes(size_),
            failure.what());
        return;
    }
    if (kind_ == svm_kind::system)
        ::operator delete(data_, std::align_val_t{svm_alignment});
    else
        free_svm(context(), data_);
}

void svm_block::wait_for_users() {
    std::unique_lock lock(mutex_);
    std::vector<ocl::event> uses = outside_uses_;
    uses.insert(uses.end(), commands_.begin(), commands_.end());
    lock.unlock();
    for (const ocl::event& use : uses) {
        try {
            use.wait();
        } catch (const ocl::error&) {
            if (!use.done()) throw; // here it matters only that the command has ended
        }
    }
    for (const worker_pin& each : workers_) {
        try {
            each->stream().wait_for_queue();
        } catch (const error&) { // the marker was refused, or failed with an earlier command
            each->stream().drain();
            each->stream().queue().finish();
        }
    }
}

void svm_block::keep_until(const ocl::event& last_use) {
    const std::lock_guard lock(mutex_);
    std::erase_if(outside_uses_, [](const ocl::event& use) { return use.done(); });
    outside_uses_.push_back(last_use);
}

ocl::event svm_block::submit(const worker* on, ocl::wait_list after, const command& enqueue) {
    const auto runner =
        on == nullptr ? workers_.begin() : std::ranges::find(workers_, *on, &worker_pin::handle);
    if (runner == workers_.end())
        fail<argument_error>("worker {} ('{}') is not among the {} that share this svm_buffer", on->id(),
                             on->name(), workers_.size());
    if (is_mapped())
        fail<argument_error>("cannot queue a command on a coarse svm_buffer while it is mapped; end the map");
    std::vector<ocl::event> waits(after.events().begin(), after.events().end());
    waits.push_back(newest_command());
    ocl::event queued;
    (*runner)->stream().submit(ticket{},
                               [&](const ocl::queue& queue) { return queued = enqueue(queue, waits); });
    add_command(queued);
    return queued;
}

ocl::event svm_block::newest_command() {
    const std::lock_guard lock(mutex_);
    return commands_.empty() || commands_.back().done() ? ocl::event() : commands_.back();
}

void svm_block::add_command(const ocl::event& queued) {
    const std::lock_guard lock(mutex_);
    std::erase_if(commands_, [](const ocl::event& each) { return each.status() == CL_COMPLETE; });
    commands_.push_back(queued);
}

bool svm_block::is_mapped() {
    const std::lock_guard lock(mutex_);
    return is_mapped_;
}

void svm_block::claim(user by) {
    wait_for_users();
    const std::lock_guard lock(mutex_);
    // Nobody may take the results of a failed fill or copy for good ones.
    for (const ocl::event& queued : std::exchange(commands_, {}))
        if (queued.status() < 0)
            fail<launch_error>("a queued command on {} of SVM failed with {}; what it was writing is lost",
                               format_bytes(size_), ocl::code_name(queued.status()));
    try {
        change_claims(by, 1);
    } catch (const error&) {
        --(by == user::host ? host_claims_ : launch_claims_);
        throw;
    }
}

void svm_block::release(user by) {
    const std::lock_guard lock(mutex_);
    change_claims(by, -1);
}

void svm_block::change_claims(user by, int change) {
    (by == user::host ? host_claims_ : launch_claims_) += change;
    const bool wants_map = kind_ == svm_kind::coarse && size_ > 0 && host_claims_ > 0 && launch_claims_ == 0;
    if (wants_map == is_mapped_) return;
    command_stream& stream = workers_.front()->stream();
    const ticket changed = stream.submit(ticket{}, [&](const ocl::queue& queue) {
        return wants_map ? queue.svm_map(data_, size_, CL_MAP_READ | CL_MAP_WRITE) : queue.svm_unmap(data_);
    });
    stream.wait({changed.serial, changed.serial - 1});
    is_mapped_ = wants_map;
}

svm_claim::svm_claim(std::shared_ptr<svm_block> block, svm_block::user by)
    : block_(std::move(block)), by_(by) {
    block_->claim(by);
}

svm_claim::~svm_claim() {
    if (exiting()) return;
    try {
        end();
    } catch (const std::exception& failure) {
        log(log_topic::memory, "SVM could not be mapped or unmapped: {}", failure.what());
    }
}

void svm_claim::end() {
    if (const std::shared_ptr<svm_block> block = std::move(block_)) block->release(by_);
}

} // namespace detail

bool has_svm(const team& workers, svm_kind kind) {
    return detail::first_without(workers, kind) == workers.end() && workers.contexts().size() == 1;
}

} // namespace yoke
