#include "yoke/team/team.hpp"

#include "base/fail.hpp"
#include "base/settings.hpp"
#include "team/registry.hpp"

#include <cmath>
#include <ostream>

namespace yoke {

struct team::state {
    std::vector<worker> members;
    std::vector<double> weights;
    std::vector<left_out_device> left_out;
};

struct scoped_team::frame {
    team workers;
    std::vector<detail::worker_pin> pins;
    frame* outer;

    static thread_local frame* innermost;
};

thread_local scoped_team::frame* scoped_team::frame::innermost = nullptr;

team team::all() {
    // Arrays ask for this on their hot path, so the answer is kept for as long as YOKE_DEVICES is unchanged.
    struct answer {
        std::mutex mutex;
        std::optional<std::string> selector;
        std::optional<team> workers;
    };
    static auto* const last = new answer;
    std::optional<std::string> selector = detail::environment("YOKE_DEVICES");
    const std::lock_guard lock(last->mutex);
    if (!last->workers || last->selector != selector) {
        last->workers = detail::starting_team_of(detail::default_devices());
        last->selector = std::move(selector);
    }
    return *last->workers;
}

team team::matching(std::string_view selector) {
    return detail::starting_team_of(detail::select_devices(selector));
}

team team::current() {
    const scoped_team::frame* const scope = scoped_team::frame::innermost;
    return scope != nullptr ? scope->workers : all();
}

team::team(const worker& only) : team(std::vector{only}) {}

team::team(std::vector<worker> members) : team(std::move(members), {}) {}

team::team(std::vector<worker> members, std::vector<left_out_device> left_out) {
    if (members.empty())
        detail::fail<argument_error>("a team needs at least one worker, but the list is empty");
    for (const worker& member : members)
        if (std::ranges::count(members, member) > 1)
            detail::fail<argument_error>("a team lists worker {} ('{}') twice", member.id(), member.name());
    state_ = std::make_shared<state>(state{std::move(members), {}, std::move(left_out)});
}

std::size_t team::size() const noexcept {
    return state_->members.size();
}

const worker& team::operator[](std::size_t index) const {
    if (index >= size())
        detail::fail<argument_error>("a team of {} has no worker at index {}", size(), index);
    return state_->members[index];
}

const worker* team::begin() const noexcept {
    return state_->members.data();
}

const worker* team::end() const noexcept {
    return begin() + size();
}

team team::with_weights(std::vector<double> weights) const {
    if (weights.size() != size())
        detail::fail<argument_error>("a team of {} takes one weight for each worker, but got {} weights",
                                     size(), weights.size());
    for (const double weight : weights)
        if (!std::isfinite(weight) || weight < 0)
            detail::fail<argument_error>("a weight must be finite and not negative, but one is {}", weight);
    if (std::ranges::max(weights) == 0) detail::fail<argument_error>("at least one weight must be above 0");
    team weighted = *this;
    weighted.state_ = std::make_shared<state>(state{state_->members, std::move(weights), left_out()});
    return weighted;
}

const std::vector<double>& team::weights() const noexcept {
    return state_->weights;
}

const std::vector<left_out_device>& team::left_out() const noexcept {
    return state_->left_out;
}

void team::wait() const {
    std::exception_ptr first_failure;
    for (const worker& member : *this) {
        try {
            member.wait();
        } catch (const error&) {
            if (!first_failure) first_failure = std::current_exception();
        }
    }
    if (first_failure) std::rethrow_exception(first_failure);
}

bool operator==(const team& a, const team& b) noexcept {
    return a.state_ == b.state_ || (a.state_->members == b.state_->members && a.weights() == b.weights());
}

std::ostream& operator<<(std::ostream& stream, const team& workers) {
    for (std::size_t i = 0; i < workers.size(); ++i) {
        const detail::worker_state& member = *workers[i].state();
        stream << fmt::format("worker {}: {} ({}){}{}\n", member.id(), member.facts().name,
                              member.facts().platform, member.is_lent() ? ", adopted" : "",
                              workers.weights().empty() ? ""
                                                        : fmt::format(", weight {}", workers.weights()[i]));
    }
    for (const auto& [name, reason] : workers.left_out())
        stream << "left out: " << name << ": " << reason << '\n';
    return stream;
}

scoped_team::scoped_team(const team& workers)
    : frame_(new frame{workers, std::vector<detail::worker_pin>(workers.begin(), workers.end()),
                       frame::innermost}) {
    frame::innermost = frame_.get();
}

scoped_team::~scoped_team() {
    // Scopes that are kept in objects may end in any order.
    frame** link = &frame::innermost;
    while (*link != nullptr && *link != frame_.get()) link = &(*link)->outer;
    if (*link != nullptr) *link = frame_->outer;
}

} // namespace yoke
