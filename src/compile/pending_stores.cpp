#include "compile/pending_stores.hpp"

#include "base/helper_threads.hpp"
#include "base/log.hpp"
#include "os/process_exit.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <map>
#include <mutex>
#include <system_error>

namespace yoke::detail {
namespace {

class store_list;
store_list& pending_stores();

/// The stores that have not ended, each with a helper thread of its own.
///
/// A store that is added at time 0 begins at 100 ms, or as soon as `finish` names its context. If `abandon`
/// comes first, it never begins. Either way it leaves the list only once it has let go of its OpenCL objects,
/// which is what both wait for.
class store_list {
public:
    void add(cl_context context, const std::string& path, std::function<void()> store) {
        const std::lock_guard lock(mutex_);
        if (!by_path_.try_emplace(path, pending_store{context, std::move(store)}).second) return;
        watch_for_late_exit();
        try {
            run_in_background([this, path] { carry_out(path); });
        } catch (const std::system_error& failure) {
            log(log_topic::cache, "not storing {}: {}", path, failure.what());
            by_path_.erase(path);
        }
    }

    void finish(cl_context context) {
        std::unique_lock lock(mutex_);
        for (auto& [path, pending] : by_path_) pending.is_urgent |= pending.context == context;
        changed_.notify_all();
        changed_.wait(lock, [&] {
            return std::ranges::none_of(by_path_,
                                        [&](const auto& each) { return each.second.context == context; });
        });
    }

private:
    struct pending_store {
        cl_context context;
        std::function<void()> store;
        bool is_urgent = false;
    };

    /// If a thread that has used yoke calls `exit`, stores are finished before anything is torn down. If
    /// another does, some of a compiler's static objects may go first, so a store that has not begun must
    /// never begin.
    void watch_for_late_exit() {
        if (exit_handlers_left_ == 0) return;
        --exit_handlers_left_;
        std::atexit([] { pending_stores().abandon(); });
    }

    void abandon() {
        if (exiting()) return; // all are done, or this is a forked child, which has none of the threads
        std::unique_lock lock(mutex_);
        is_abandoned_ = true;
        changed_.notify_all();
        changed_.wait(lock, [&] { return by_path_.empty(); });
    }

    void carry_out(const std::string& path) {
        std::unique_lock lock(mutex_);
        pending_store& pending = by_path_.at(path);
        changed_.wait_for(lock, std::chrono::milliseconds(100),
                          [&] { return pending.is_urgent || is_abandoned_; });
        const bool is_wanted = !is_abandoned_;
        if (is_wanted) watch_for_late_exit();
        lock.unlock();
        try {
            if (is_wanted) pending.store();
        } catch (const std::exception& failure) {
            log(log_topic::cache, "not storing {}: {}", path, failure.what());
        }
        pending.store = nullptr;
        lock.lock();
        by_path_.erase(path);
        changed_.notify_all();
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::map<std::string, pending_store> by_path_;
    unsigned exit_handlers_left_ = 32;
    bool is_abandoned_ = false;
};

store_list& pending_stores() {
    static auto* const list = new store_list; // never destroyed: stores go on during exit
    return *list;
}

} // namespace

void store_soon(const ocl::context& context, const std::string& path, std::function<void()> store) {
    pending_stores().add(context.get(), path, std::move(store));
}

void finish_cache_stores(const ocl::context& context) {
    pending_stores().finish(context.get());
}

} // namespace yoke::detail
