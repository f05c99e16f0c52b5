#include "coherence/planner.hpp"

#include "base/sizes.hpp"

#include <cassert>
#include <map>
#include <utility>

namespace yoke::detail {
namespace {

/// For each access, the allocation in which a share finds its bytes.
using share_allocations = std::vector<std::optional<std::size_t>>;

class planner {
public:
    planner(std::span<const buffer_access> accesses, std::span<const launch_share> shares,
            std::vector<buffer_state> buffers)
        : accesses_(accesses), shares_(shares), buffers_(std::move(buffers)) {}

    std::vector<plan_step> plan() && {
        for (const launch_share& share : shares_) chosen_.push_back(bring_inputs(share));
        std::vector<index_range> interiors;
        for (std::size_t share = 0; share < shares_.size(); ++share) {
            interiors.push_back(interior_of(share));
            launch(share, interiors.back());
        }
        receive_all();
        for (std::size_t share = 0; share < shares_.size(); ++share) {
            launch(share, {shares_[share].groups.begin, interiors[share].begin});
            launch(share, {interiors[share].end, shares_[share].groups.end});
        }
        for (std::size_t buffer = 0; buffer < buffers_.size(); ++buffer)
            for (std::size_t to = 0; to < buffers_[buffer].size(); ++to)
                fetch(buffer, to, buffers_[buffer][to].home);
        receive_all();
        return std::move(steps_);
    }

private:
    void add(plan_step step) {
        record_step(step, buffers_);
        steps_.push_back(std::move(step));
    }

    share_allocations bring_inputs(const launch_share& share) {
        share_allocations chosen;
        for (const buffer_access& access : accesses_) {
            const footprint touched = access.footprint_of(share.groups);
            chosen.push_back(touched.hull().empty()
                                 ? std::nullopt
                                 : std::optional(allocation_for(access.buffer, share, touched)));
            if (chosen.back()) fetch(access.buffer, *chosen.back(), touched.needed());
        }
        return chosen;
    }

    /// The one with room to which and from which the fewest bytes would move, or else a new one.
    std::size_t allocation_for(std::size_t buffer, const launch_share& share, const footprint& touched) {
        const index_range hull = touched.hull();
        std::optional<std::pair<std::size_t, std::size_t>> best;
        for (std::size_t index = 0; index < buffers_[buffer].size(); ++index) {
            const allocation& each = buffers_[buffer][index];
            if (each.memory != share.memory || each.is_scratch || !covers(each.held, hull) ||
                each.held.begin % share.least_alignment != 0)
                continue;
            const std::pair cost(
                (touched.needed() - each.valid).count() + (touched.may_write - each.home).count(), index);
            if (!best || cost < *best) best = cost;
        }
        return best ? best->second
                    : allocate(buffer, {.memory = share.memory, .held = room_for(share, hull)});
    }

    static index_range room_for(const launch_share& share, index_range bytes) {
        return {round_down(bytes.begin, share.best_alignment), bytes.end};
    }

    std::size_t allocate(std::size_t buffer, allocation made) {
        add(allocate_step{buffer, std::move(made)});
        return buffers_[buffer].size() - 1;
    }

    /// Copies or sends those of `wanted` that are neither in the allocation nor on their way to it.
    void fetch(std::size_t buffer, std::size_t to, const range_set& wanted) {
        range_set missing = wanted - buffers_[buffer][to].valid;
        if (missing.empty()) return;
        range_set& arriving = arriving_[{buffer, to}];
        missing = missing - arriving;
        for (const copy_stage stage : {copy_stage::within_memory, copy_stage::send}) {
            for (std::size_t from = 0; from < buffers_[buffer].size(); ++from) {
                const bool is_near = buffers_[buffer][from].memory == buffers_[buffer][to].memory;
                if (is_near != (stage == copy_stage::within_memory)) continue;
                const range_set found = missing & buffers_[buffer][from].valid;
                for (const index_range bytes : found) {
                    add(copy_step{stage, buffer, from, to, bytes});
                    if (!is_near) receives_.push_back({copy_stage::receive, buffer, from, to, bytes});
                }
                if (!is_near) arriving = arriving | found;
                missing = missing - found;
            }
        }
        assert(missing.empty());
    }

    void receive_all() {
        for (const copy_step& step : std::exchange(receives_, {})) add(step);
        arriving_.clear();
    }

    bool can_begin(std::size_t share, index_range groups) const {
        for (std::size_t i = 0; i < accesses_.size(); ++i) {
            const std::optional<std::size_t> used = chosen_[share][i];
            const auto arriving = used ? arriving_.find({accesses_[i].buffer, *used}) : arriving_.end();
            if (arriving != arriving_.end() &&
                !(accesses_[i].footprint_of(groups).needed() & arriving->second).empty())
                return false;
        }
        return true;
    }

    /// Work-groups that need nothing that is on its way. The edges that it leaves are at most twice as wide
    /// as they must be.
    index_range interior_of(std::size_t share) const {
        const index_range all = shares_[share].groups;
        if (can_begin(share, all)) return all;
        const std::size_t middle = all.begin + all.size() / 2;
        // Each cut would take another scratch copy.
        if (!shares_[share].can_be_cut || std::ranges::any_of(accesses_, &buffer_access::needs_scratch) ||
            !can_begin(share, {middle, middle + 1}))
            return {all.begin, all.begin};
        index_range interior = all;
        for (std::size_t edge = 1; !can_begin(share, {interior.begin, middle + 1}); edge *= 2)
            interior.begin = all.begin + std::min(edge, middle - all.begin);
        for (std::size_t edge = 1; !can_begin(share, interior); edge *= 2)
            interior.end = all.end - std::min(edge, all.end - middle - 1);
        return interior;
    }

    void launch(std::size_t share, index_range groups) {
        if (groups.empty()) return;
        launch_step step{share, groups};
        for (std::size_t i = 0; i < accesses_.size(); ++i) {
            const buffer_access& access = accesses_[i];
            footprint touched = access.footprint_of(groups);
            std::optional<std::size_t> used = chosen_[share][i];
            if (used && access.needs_scratch)
                used = scratch_copy(access.buffer, *used, shares_[share], touched);
            step.uses.push_back({access.buffer, used, std::move(touched.may_write)});
        }
        add(std::move(step));
    }

    std::size_t scratch_copy(std::size_t buffer, std::size_t from, const launch_share& share,
                             const footprint& touched) {
        const std::size_t to = allocate(
            buffer, {.memory = share.memory, .held = room_for(share, touched.hull()), .is_scratch = true});
        for (const index_range bytes : touched.may_read)
            add(copy_step{copy_stage::within_memory, buffer, from, to, bytes});
        return to;
    }

    std::span<const buffer_access> accesses_;
    std::span<const launch_share> shares_;
    std::vector<buffer_state> buffers_; ///< as the steps so far leave them
    std::vector<plan_step> steps_;
    std::vector<share_allocations> chosen_;
    std::vector<copy_step> receives_; ///< of the sends so far
    std::map<std::pair<std::size_t, std::size_t>, range_set>
        arriving_; ///< their bytes, by buffer and allocation
};

} // namespace

std::vector<plan_step> plan_launch(std::span<const buffer_access> accesses,
                                   std::span<const launch_share> shares, std::vector<buffer_state> buffers) {
    return planner(accesses, shares, std::move(buffers)).plan();
}

} // namespace yoke::detail
