#include "ocl/launch_turns.hpp"

#include "base/hash.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>

namespace yoke::detail {
namespace {

/// PoCL forgets an entry once 128 others have been used after it.
constexpr std::uint64_t trusted_uses = 100;
constexpr std::size_t most_idle_lines = 1024;

struct launch_in_line {
    cl_command_queue queue;
    std::size_t width;
};

/// The launches of one code and local size, oldest first.
struct launch_line {
    std::list<launch_in_line> launches;
    std::size_t widest_loaded = 0;
    std::uint64_t last_use = 0;

    /// Only older launches count, so none starves. Those on one queue do not overlap anyway.
    bool may_begin(const launch_in_line& next) const {
        for (auto older = launches.begin(); &*older != &next; ++older)
            if (older->queue != next.queue && older->width != next.width &&
                std::max(older->width, next.width) > widest_loaded)
                return false;
        return true;
    }
};

struct turn_keeper {
    std::mutex mutex;
    std::condition_variable launch_ended;
    std::map<cl_kernel, turn_rules> rules;
    std::map<std::pair<std::uint64_t, std::array<std::size_t, 3>>, launch_line> lines;
    std::uint64_t uses = 0; ///< At least the number of times that PoCL has moved an entry to the front.

    launch_line& line_for(std::uint64_t code, const ocl::extent& local, std::size_t width) {
        if (lines.size() > most_idle_lines)
            std::erase_if(lines, [](const auto& each) { return each.second.launches.empty(); });
        launch_line& line = lines[{code, local.values}];
        if (uses - line.last_use > trusted_uses) line.widest_loaded = 0;
        if (line.last_use != uses || width > line.widest_loaded) line.last_use = ++uses;
        return line;
    }
};

std::atomic<bool> any_kernel_takes_turns = false;

turn_keeper& the_turn_keeper() {
    static auto* const keeper = new turn_keeper; // never destroyed: launches end during exit
    return *keeper;
}

bool needs_turns(const ocl::device& target) {
    return target.platform().name() == "Portable Computing Language" &&
           std::atoi(target.info<CL_DRIVER_VERSION>().c_str()) < 7;
}

} // namespace

std::shared_ptr<void> launch_in_turns(const ocl::kernel& function, const ocl::device& target,
                                      const turn_rules& rules) {
    if (!needs_turns(target)) return nullptr;
    const std::uint64_t code = stable_hash(function.name() + '\n' + target.name(), rules.code);
    // The deleter keeps the kernel, so that no other gets its address while it is listed.
    std::shared_ptr<void> listed(function.get(), [function](cl_kernel raw) {
        const std::lock_guard lock(the_turn_keeper().mutex);
        the_turn_keeper().rules.erase(raw);
    });
    const std::lock_guard lock(the_turn_keeper().mutex);
    the_turn_keeper().rules[function.get()] = {code, rules.patience};
    any_kernel_takes_turns = true;
    return listed;
}

std::function<void(cl_int)> wait_for_turn(const ocl::queue& on, const ocl::kernel& function,
                                          const ocl::nd_range& range) {
    if (!any_kernel_takes_turns.load(std::memory_order_relaxed)) return nullptr;
    turn_keeper& keeper = the_turn_keeper();
    std::unique_lock lock(keeper.mutex);
    const auto found = keeper.rules.find(function.get());
    if (found == keeper.rules.end()) return nullptr;
    const turn_rules rules = found->second;

    const std::size_t width = std::max(range.global[0], range.global[1]); // PoCL overlooks the third
    launch_line& line = keeper.line_for(rules.code, range.local, width);
    const auto mine = line.launches.insert(line.launches.end(), {on.get(), width});
    keeper.launch_ended.wait_for(lock, rules.patience, [&] { return line.may_begin(*mine); });
    return [&keeper, &line, mine](cl_int status) {
        const std::lock_guard ending(keeper.mutex);
        if (status == CL_COMPLETE) line.widest_loaded = std::max(line.widest_loaded, mine->width);
        line.launches.erase(mine);
        keeper.launch_ended.notify_all();
    };
}

} // namespace yoke::detail
