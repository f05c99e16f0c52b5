#pragma once

#include "yoke/base/error.hpp"
#include <cassert>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace yoke::detail {

/// Blocks until `condition` holds, looking again whenever a build ends on any worker.
void wait_for_builds(const std::function<bool()>& condition);
void announce_build_end();

/// The outcome of a build that one thread makes and any number use.
template <class Built>
class build_slot {
public:
    /// Keeps what `build` returns, a `unique_ptr<Built>`, or what it throws. Called once.
    template <class Build>
    void fill(const Build& build) noexcept {
        assert(!has_ended_);
        try {
            built_ = build();
        } catch (const build_error&) {
            failure_ = std::current_exception();
        } catch (...) {
            failure_ = std::current_exception();
            is_worth_retrying_ = true;
        }
        has_ended_ = true;
        announce_build_end();
    }

    bool has_ended() const { return has_ended_; }
    bool has_succeeded() const { return has_ended_ && built_; }

    /// Whether it failed for another reason than the text, which would only fail again.
    bool is_worth_retrying() const { return has_ended_ && is_worth_retrying_; }

    /// A build that was begun ahead of its launch counts in the first report that `takes_credit` for it.
    void await_credit() { awaits_credit_ = true; }
    bool takes_credit() { return awaits_credit_ && awaits_credit_.exchange(false); }

    /// Waits for the build, and throws its failure if it had one.
    Built& get() const {
        if (!has_ended_) wait_for_builds([&] { return has_ended(); });
        if (failure_) std::rethrow_exception(failure_);
        return *built_;
    }

private:
    std::unique_ptr<Built> built_;
    std::exception_ptr failure_;
    bool is_worth_retrying_ = false;
    std::atomic<bool> has_ended_ = false;
    std::atomic<bool> awaits_credit_ = false;
};

template <class Built>
struct build_claim {
    std::shared_ptr<build_slot<Built>> slot;
    bool is_new = false; ///< then the claimant must fill the slot
};

/// The builds of one worker, each made once however many threads ask. Past its limit it forgets the longest
/// unused.
template <class Key, class Built, class Hash>
class build_table {
public:
    static constexpr std::size_t most_builds = 1024;

    template <class Lookup>
    build_claim<Built> claim(const Lookup& key) {
        const std::lock_guard lock(mutex_);
        if (const auto found = entries_.find(key);
            found != entries_.end() && !found->second.slot->is_worth_retrying()) {
            found->second.last_use = ++uses_;
            return {.slot = found->second.slot, .is_new = false};
        }
        if (entries_.size() >= most_builds)
            entries_.erase(
                std::ranges::min_element(entries_, {}, [](auto& each) { return each.second.last_use; }));
        entry& fresh = entries_[Key(key)] = {std::make_shared<build_slot<Built>>(), ++uses_};
        return {.slot = fresh.slot, .is_new = true};
    }

    void clear() {
        const std::lock_guard lock(mutex_);
        entries_.clear();
    }

private:
    struct entry {
        std::shared_ptr<build_slot<Built>> slot;
        std::uint64_t last_use = 0;
    };

    std::mutex mutex_;
    std::unordered_map<Key, entry, Hash, std::equal_to<>> entries_;
    std::uint64_t uses_ = 0;
};

} // namespace yoke::detail
