#include "team/worker_state.hpp"
#include <cassert>

#include "base/fail.hpp"
#include "base/helper_threads.hpp"
#include "base/log.hpp"
#include "compile/cache_slot.hpp"
#include "compile/device_compiler.hpp"
#include "compile/pending_stores.hpp"
#include "ocl/command_trace.hpp"
#include "ocl/workarounds/launch_turns.hpp"
#include "os/process_exit.hpp"

#include <system_error>

namespace yoke::detail {

void loaded_kernel::make_handle(const kernel& code, grid_cut cut, const ocl::device& device) {
    ocl::kernel fresh(built.program, code.name());
    turns = launch_in_turns(fresh, device, {state_of(code).hash + cut.number(), std::chrono::hours(24)});
    handle = std::move(fresh);
    last_arguments.assign(built.parameters.size(), {});
}

worker_state::session::session(const origin& from, const device_facts& facts)
    : context(from.context ? from.context : trusted_context(from.device, facts)),
      stream(from.queue ? from.queue : ocl::queue(context, from.device, traced_queue_properties(from.device)),
             facts),
      pool(context, from.device, facts, stream), link(context, from.device, facts),
      small_results(context, from.device, facts, link), board(context, facts, stream, pool), rates(facts) {}

worker_state::worker_state(std::uint64_t id, device_facts facts, origin from)
    : id_(id), facts_(std::move(facts)), origin_(std::move(from)) {}

worker_state::~worker_state() = default;

worker_state::session& worker_state::started() {
    refuse_in_forked_child();
    if (session* const ready = started_.load(std::memory_order_acquire)) return *ready;
    const std::lock_guard lock(start_mutex_);
    if (!session_ && failed_starts_ < most_start_attempts) {
        try {
            const trace_span starting(activity::start, "start a worker", traced_id());
            if (origin_.context) require_tested(test_stage::basics, origin_.context);
            auto fresh = std::make_unique<session>(origin_, facts_);
            if (!origin_.is_on_trial) name_worker_in_traces(id_, facts_.name, fresh->stream.queue());
            session_ = std::move(fresh);
            started_.store(session_.get(), std::memory_order_release);
        } catch (const ocl::error& refusal) {
            ++failed_starts_;
            start_failure_ = fmt::format("'{}' could not start: {}", facts_.name, refusal.what());
            log(log_topic::devices, "{}", start_failure_);
        }
    }
    if (!session_) throw no_device(start_failure_);
    return *session_;
}

/// An application that lends its context has chosen the device, as if it had named it in a selector.
void worker_state::require_tested(test_stage last, const ocl::context& context) const {
    const bool is_exempt = origin_.is_on_trial || has_lent_context();
    if (!is_exempt) require_trust(last, context, device(), facts_);
}

void worker_state::require_tested_algorithms() {
    if (may_hold_arrays_) return;
    const ocl::context& started_context = context();
    const std::lock_guard lock(test_mutex_);
    if (failed_tests_ == most_start_attempts) throw no_device(test_failure_);
    try {
        require_tested(test_stage::algorithms, started_context);
        may_hold_arrays_ = true;
    } catch (const error& failure) {
        if (known_fault(facts_)) {
            for (auto& table : *origin_.kernels) table.clear(); // so that launches leave it out too
            throw;
        }
        ++failed_tests_;
        test_failure_ = fmt::format("'{}' could not run the self-test: {}", facts_.name, failure.what());
        throw no_device(test_failure_);
    }
}

void worker_state::start_in_background() {
    if (start_was_begun_.test_and_set()) return;
    in_background([this] {
        try {
            started();
        } catch (const std::exception&) {
            return; // whoever needs the worker tries again, and hears the reason
        }
    });
}

void worker_state::in_background(std::function<void()> job) {
    ++background_jobs_;
    auto run = [self = shared_from_this(), job = std::make_shared<std::function<void()>>(std::move(job))] {
        (*job)();
        *job = nullptr; // it may hold OpenCL objects
        --self->background_jobs_;
        announce_build_end();
    };
    try {
        run_in_background(run);
    } catch (const std::system_error&) {
        run();
    }
}

void worker_state::send_in_background(std::function<void()> job, std::size_t bytes) {
    if (sends_.add(std::move(job), bytes)) in_background([this] { sends_.work(); });
}

std::shared_ptr<generated_program> worker_state::program(std::string_view key,
                                                         const std::function<generated_text()>& make_text) {
    const build_claim<generated_program> claim = programs_.claim(key);
    if (claim.is_new)
        claim.slot->fill([&] {
            require_tested_algorithms(); // a launch may have left elements here
            const trace_span building(activity::build, "a kernel of yoke's", traced_id());
            const generated_text source = make_text();
            ocl::program built =
                origin_.is_on_trial
                    ? device_compiler{context(), device(), facts_, "a kernel of the self-test",
                                      source.options}
                          .compile(source.text)
                    : build_program(context(), device(), facts_, source.text, source.options).program;
            return std::make_unique<generated_program>(std::move(built), device(), facts_, source);
        });
    return {claim.slot, &claim.slot->get()};
}

build_claim<loaded_kernel> worker_state::user_kernel(const kernel& code, grid_cut cut, build_thread where) {
    build_claim<loaded_kernel> claim = origin_.kernels->at(cut.number()).claim(code);
    if (!claim.is_new) return claim;
    const auto build = [this, code, cut, slot = claim.slot] {
        slot->fill([&] {
            const ocl::context& started_context = context();
            require_tested(test_stage::basics,
                           started_context); // a fault may have been found since the start
            const trace_span building(activity::build, code.name(), id_);
            auto loaded = std::make_unique<loaded_kernel>();
            loaded->built = build_user_kernel(started_context, device(), facts_, code, cut, origin_.twins);
            loaded->make_handle(code, cut, device());
            return loaded;
        });
    };
    where == build_thread::background ? in_background(build) : build();
    return claim;
}

void worker_state::wind_down() noexcept {
    const std::lock_guard lock(start_mutex_);
    if (!session_) return;
    session_->stream.drain();
    session_->rates.save();
}

bool worker_state::try_close() {
    long unpinned = 0;
    return pins_.compare_exchange_strong(unpinned, closed);
}

std::shared_ptr<void> worker_state::companion(std::shared_ptr<void> offer) {
    const std::lock_guard lock(start_mutex_);
    if (!companion_) companion_ = std::move(offer);
    return companion_;
}

std::shared_ptr<void> worker_state::library_objects(std::shared_ptr<void> offer) {
    const std::lock_guard lock(start_mutex_);
    if (!library_objects_) library_objects_ = std::move(offer);
    return library_objects_;
}

void worker_state::release_everything() {
    assert(pins_ == closed);
    wait_for_builds([&] { return background_jobs_ == 0; });
    wind_down();
    const std::lock_guard lock(start_mutex_);
    if (session_) finish_cache_stores(session_->context);
    programs_.clear();
    library_objects_.reset();
    for (auto& table : *origin_.kernels) table.clear();
    started_ = nullptr;
    session_.reset();
    forget_worker_in_traces(id_);
    companion_.reset();
    origin_.queue = {};
    origin_.context = {};
    origin_.device = {};
}

worker_pin::worker_pin(const worker& pinned) {
    worker_state& state = *pinned.state();
    if (exiting())
        fail<launch_error>("'{}' takes no work because {}", state.facts().name, why_opencl_is_gone());
    watch_thread_for_exit();
    long pins = state.pins_;
    do {
        if (pins == worker_state::closed)
            fail<worker_removed>("worker {} ('{}') has been removed", state.id(), state.facts().name);
    } while (!state.pins_.compare_exchange_weak(pins, pins + 1));
    state_ = pinned.state();
}

worker_pin::worker_pin(const worker_pin& other) noexcept : state_(other.state_) {
    if (state_) ++state_->pins_;
}

worker_pin::~worker_pin() {
    assert(!state_ || state_->pins_ > 0);
    if (state_) --state_->pins_;
}

} // namespace yoke::detail
