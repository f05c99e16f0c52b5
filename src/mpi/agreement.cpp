#include "mpi/agreement.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "mpi/wire.hpp"
#include "yoke/ocl/error.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <new>
#include <set>
#include <utility>

namespace yoke::detail {
namespace {

/// An exception as it travels.
struct failure_record {
    std::size_t kind = 0; ///< its place in `error_kinds`
    cl_int code = 0;
    std::string call;
    std::string message;
};

/// A `std::bad_alloc` that can name the rank.
class host_memory_error : public std::bad_alloc {
public:
    explicit host_memory_error(const std::string& message)
        : message_(std::make_shared<std::string>(message)) {}
    const char* what() const noexcept override { return message_->c_str(); }

private:
    std::shared_ptr<const std::string> message_; // which is copied without throwing
};

/// `ocl::error` keeps only a pointer to the name of its call.
const char* lasting_copy(const std::string& call) {
    static std::mutex mutex;
    static auto* const calls = new std::set<std::string>;
    const std::lock_guard lock(mutex);
    return calls->insert(call).first->c_str();
}

struct error_kind {
    bool (*matches)(const std::exception* caught);
    void (*raise)(const failure_record& record);
};

template <class Caught, class Thrown = Caught>
constexpr error_kind kind_of{
    [](const std::exception* caught) { return dynamic_cast<const Caught*>(caught) != nullptr; },
    [](const failure_record& record) {
        if constexpr (std::is_same_v<Thrown, ocl::error>)
            throw Thrown(record.code, lasting_copy(record.call), record.message);
        else if constexpr (std::is_same_v<Thrown, ocl::unsupported>)
            throw Thrown(lasting_copy(record.call), record.message);
        else
            throw Thrown(record.message);
    }};

/// Derived classes come before their bases.
constexpr std::array error_kinds{kind_of<argument_error>,
                                 kind_of<build_error>,
                                 kind_of<launch_error>,
                                 kind_of<out_of_memory>,
                                 kind_of<no_device>,
                                 kind_of<worker_in_use>,
                                 kind_of<worker_removed>,
                                 kind_of<ocl::unsupported>,
                                 kind_of<ocl::error>,
                                 kind_of<std::bad_alloc, host_memory_error>,
                                 kind_of<std::exception, error>};

failure_record record_of(const std::exception_ptr& failure) {
    failure_record record{.kind = error_kinds.size() - 1};
    try {
        std::rethrow_exception(failure);
    } catch (const std::exception& caught) {
        record.kind = 0;
        while (!error_kinds[record.kind].matches(&caught)) ++record.kind;
        record.message = dynamic_cast<const std::bad_alloc*>(&caught) != nullptr ? "the host is out of memory"
                                                                                 : caught.what();
        if (const auto* const refusal = dynamic_cast<const ocl::error*>(&caught)) {
            record.code = refusal->code();
            record.call = refusal->call();
        }
    } catch (...) {
        record.message = "an exception of an unknown type";
    }
    return record;
}

void throw_on_all(const communicator& ranks, int culprit, const std::exception_ptr& failure) {
    failure_record record = ranks.rank() == culprit ? record_of(failure) : failure_record{};
    broadcast(ranks, culprit, std::as_writable_bytes(std::span(&record.kind, 1)));
    broadcast(ranks, culprit, std::as_writable_bytes(std::span(&record.code, 1)));
    record.call = broadcast_text(ranks, culprit, record.call);
    record.message = fmt::format("rank {}: {}", culprit, broadcast_text(ranks, culprit, record.message));
    error_kinds[record.kind].raise(record);
}

/// The line of `text` that holds position `at`, up to which it equals the text that it is compared with.
std::string_view line_around(std::string_view text, std::size_t at) {
    const std::size_t begin = text.substr(0, at).rfind('\n') + 1;
    const std::string_view line = text.substr(begin, text.find('\n', at) - begin);
    return line.empty() ? "nothing more" : line;
}

[[noreturn]] void refuse_different_calls(const communicator& ranks, std::string_view call, int other) {
    const std::string first = broadcast_text(ranks, 0, std::string(call) + '\n');
    const std::string second = broadcast_text(ranks, other, std::string(call) + '\n');
    const auto at = static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
    fail<argument_error>("every rank must make the same call, but rank {} has [{}] where rank 0 has [{}]",
                         other, line_around(second, at), line_around(first, at));
}

/// An earlier failure is likely to be the cause of one that is met now.
enum class trouble : char { earlier, now, none };

struct vote {
    trouble met = trouble::none;
    std::uint64_t call_hash = 0;
};

} // namespace

agreement::agreement(const communicator& ranks, std::string_view call, std::exception_ptr failure,
                     const std::string& note)
    : ranks_(ranks), call_(call), failure_(std::move(failure)), votes_(ranks, cast_vote(note)) {}

std::string agreement::cast_vote(const std::string& note) {
    require_usable_mpi();
    // A rank whose step threw before this call would be one agreement behind the others from then on.
    if (ranks_.is_in_step)
        fail<argument_error>(
            "a step of cluster::together makes a collective call [{}]; make it outside the step",
            call_.substr(0, call_.find('\n')));
    ++ranks_.agreements;
    trouble met = failure_ ? trouble::now : trouble::none;
    if (ranks_.unreported_failure) {
        met = trouble::earlier;
        failure_ = std::exchange(ranks_.unreported_failure, nullptr);
    }
    wire_writer wire;
    wire(met, stable_hash(call_), note);
    return wire.bytes();
}

std::vector<std::string> agreement::conclude() {
    std::vector<std::string> notes = votes_.take();
    std::vector<vote> votes(notes.size());
    for (std::size_t rank = 0; rank < votes.size(); ++rank) {
        const std::string bytes = std::move(notes[rank]);
        wire_reader{bytes}(votes[rank].met, votes[rank].call_hash, notes[rank]);
    }
    const auto culprit = std::ranges::min_element(votes, {}, &vote::met);
    const auto odd =
        std::ranges::find_if(votes, [&](const vote& each) { return each.call_hash != votes[0].call_hash; });
    if (culprit->met == trouble::none && odd == votes.end()) return notes;
    discard_early_messages(ranks_);
    if (culprit->met != trouble::none)
        throw_on_all(ranks_, static_cast<int>(culprit - votes.begin()), failure_);
    refuse_different_calls(ranks_, call_, static_cast<int>(odd - votes.begin()));
}

} // namespace yoke::detail
