#include "mpi/agreement.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "mpi/messages.hpp"
#include "mpi/waiting.hpp"
#include "yoke/ocl/error.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <new>
#include <set>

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

[[noreturn]] void refuse_different_calls(const communicator& ranks, std::string_view call) {
    const std::vector<std::uint64_t> hashes = gather_on_all(ranks, stable_hash(call));
    const auto other = static_cast<int>(
        std::ranges::find_if(hashes, [&](std::uint64_t hash) { return hash != hashes[0]; }) - hashes.begin());
    const std::string first = broadcast_text(ranks, 0, std::string(call) + '\n');
    const std::string second = broadcast_text(ranks, other, std::string(call) + '\n');
    const auto at = static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
    fail<argument_error>("every rank must make the same call, but rank {} has [{}] where rank 0 has [{}]",
                         other, line_around(second, at), line_around(first, at));
}

} // namespace

void agree(const communicator& ranks, std::string_view call, const std::exception_ptr& failure) {
    require_usable_mpi();
    // A rank whose step threw before this call would be one agreement behind the others from then on.
    if (ranks.is_in_step)
        fail<argument_error>(
            "a step of cluster::together makes a collective call [{}]; make it outside the step",
            call.substr(0, call.find('\n')));
    // The least of a hash and of its negative tell whether all are equal. Signed numbers, since some
    // versions of Open MPI compare unsigned ones as signed.
    const auto hash = static_cast<std::int64_t>(stable_hash(call) >> 1U);
    std::array<std::int64_t, 3> least{failure ? ranks.rank() : ranks.size(), hash, -hash};
    call_patiently(MPI_Iallreduce, MPI_IN_PLACE, least.data(), static_cast<int>(least.size()), MPI_INT64_T,
                   MPI_MIN, ranks.get());
    if (least[0] < ranks.size()) throw_on_all(ranks, static_cast<int>(least[0]), failure);
    if (least[1] != -least[2]) refuse_different_calls(ranks, call);
}

} // namespace yoke::detail
