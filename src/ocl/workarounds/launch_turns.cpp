#include "ocl/workarounds/launch_turns.hpp"

#include "base/hash.hpp"
#include "base/platform_names.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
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
///
/// Say nothing has run yet, and launches of widths 64, 64 and 128 come on three queues. The first two begin
/// at once. The third would add an entry under them, so it waits for both. Once it has ended, `widest_loaded`
/// is 128, and launches of any widths up to that overlap freely.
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

/// Who is at work on the kernels of one name.
struct name_users {
    std::size_t launches = 0;
    std::size_t holds = 0;
};

struct listed_kernel {
    turn_rules rules;
    name_users* users;
};

struct turn_keeper {
    std::mutex mutex;
    std::condition_variable launch_ended;
    std::map<cl_kernel, listed_kernel> rules;
    std::map<std::string, name_users> names;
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
    return target.platform().name() == pocl_platform &&
           std::atoi(target.info<CL_DRIVER_VERSION>().c_str()) < 7;
}

} // namespace

std::shared_ptr<void> launch_in_turns(const ocl::kernel& function, const ocl::device& target,
                                      const turn_rules& rules) {
    if (!needs_turns(target)) return nullptr;
    const std::string name = function.name();
    const std::uint64_t code = stable_hash(name + '\n' + target.name(), rules.code);
    // The deleter keeps the kernel, so that no other gets its address while it is listed.
    std::shared_ptr<void> listed(function.get(), [kept = function](cl_kernel raw) {
        const std::lock_guard lock(the_turn_keeper().mutex);
        the_turn_keeper().rules.erase(raw);
    });
    const std::lock_guard lock(the_turn_keeper().mutex);
    the_turn_keeper().rules[function.get()] = {{code, rules.patience}, &the_turn_keeper().names[name]};
    any_kernel_takes_turns = true;
    return listed;
}

std::shared_ptr<void> hold_back_launches(const ocl::program& built, const ocl::device& target) {
    if (!needs_turns(target)) return nullptr;
    std::vector<std::string> names = built.kernel_names();
    std::erase_if(names, [&](const std::string& name) {
        return ocl::kernel(built, name).work_group(target).required_size[0] == 0;
    });
    turn_keeper& keeper = the_turn_keeper();
    std::unique_lock lock(keeper.mutex);
    std::vector<name_users*> held;
    held.reserve(names.size());
    for (const std::string& name : names) held.push_back(&keeper.names[name]);
    const auto is_quiet = [&] {
        return std::ranges::all_of(held, [](const name_users* users) { return users->launches == 0; });
    };
    keeper.launch_ended.wait_for(lock, std::chrono::seconds(1), is_quiet); // a pause costs nobody anything
    for (name_users* users : held) ++users->holds;
    keeper.launch_ended.wait(lock, is_quiet);
    lock.unlock();
    return {&keeper, [held](turn_keeper* of) {
                const std::lock_guard ending(of->mutex);
                for (name_users* users : held) --users->holds;
                of->launch_ended.notify_all();
            }};
}

std::function<void(cl_int)> wait_for_turn(const ocl::queue& on, const ocl::kernel& function,
                                          const ocl::nd_range& range) {
    if (!any_kernel_takes_turns.load(std::memory_order_relaxed)) return nullptr;
    turn_keeper& keeper = the_turn_keeper();
    std::unique_lock lock(keeper.mutex);
    const auto found = keeper.rules.find(function.get());
    if (found == keeper.rules.end()) return nullptr;
    const turn_rules rules = found->second.rules;
    name_users& users = *found->second.users;
    keeper.launch_ended.wait_for(lock, rules.patience, [&] { return users.holds == 0; });
    ++users.launches;

    const std::size_t width = std::max(range.global[0], range.global[1]); // PoCL overlooks the third
    launch_line& line = keeper.line_for(rules.code, range.local, width);
    const auto mine = line.launches.insert(line.launches.end(), {on.get(), width});
    keeper.launch_ended.wait_for(lock, rules.patience, [&] { return line.may_begin(*mine); });
    return [&keeper, &line, &users, mine](cl_int status) {
        const std::lock_guard ending(keeper.mutex);
        if (status == CL_COMPLETE) line.widest_loaded = std::max(line.widest_loaded, mine->width);
        assert(users.launches > 0);
        line.launches.erase(mine);
        --users.launches;
        keeper.launch_ended.notify_all();
    };
}

} // namespace yoke::detail
