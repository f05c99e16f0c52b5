#include "mpi/cluster_launch.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/sizes.hpp"
#include "launch/accumulation.hpp"
#include "launch/declarations.hpp"
#include "mpi/agreement.hpp"
#include "mpi/call_description.hpp"
#include "mpi/wire.hpp"

namespace yoke::detail {
namespace {

/// A local size that yoke chooses leaves at least this many places to cut for each rank.
constexpr std::size_t layers_per_rank = 16;

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// All that a rank adds to the report.
struct rank_outcome {
    mpi::run_report::share done;
    run_report::build_counts builds;
    double seconds = 0;
};

void carry_outcome(auto& wire, rank_outcome& outcome) {
    mpi::run_report::share& done = outcome.done;
    wire(outcome.builds, outcome.seconds, done.host, done.items, done.chunks, done.bytes_received,
         done.seconds);
    wire.list(done.workers, [&](run_report::share& each) {
        wire(each.id, each.device, each.items, each.chunks, each.seconds, each.note);
    });
}

/// Collective. Replicated copies must be equal. Structs may differ in their padding alone, so there rank 0's
/// count and are sent.
data_home checked_home(const communicator& ranks, const kernel& code, std::size_t index,
                       const mpi::argument& given) {
    if (given.home() != data_home::replicated || ranks.size() == 1) return given.home();
    const argument_request& use = given.declared().request();
    const std::uint32_t own = checksum_of({host_bytes_of(use), bytes_of(use)});
    agree(ranks, "comparing replicated data");
    const std::vector<std::uint32_t> sums = gather_on_all(ranks, own);
    const auto odd = std::ranges::find_if(sums, [&](std::uint32_t sum) { return sum != sums[0]; });
    if (odd == sums.end()) return data_home::replicated;
    if (use.data.elements.type.scalar == scalar_type::opaque) return data_home::first_rank;
    fail<argument_error>(
        "{}: {}, argument {} is replicated, but rank {} has other elements than rank 0; without "
        "replicated(), rank 0's are sent to all",
        code.source_name(), code.name(), index + 1, odd - sums.begin());
}

} // namespace

cluster_launch::cluster_launch(const mpi::cluster& ranks, const kernel& code, const grid_request& items,
                               std::span<const mpi::argument> given)
    : cluster_(ranks), code_(code), items_(items) {
    std::string call;
    const std::exception_ptr failure = failure_of([&] {
        check_homes(ranks.rank(), code, given);
        call = describe_call(ranks, code, items, given);
    });
    agree(this->ranks(), call, failure);
    start_ = std::chrono::steady_clock::now();
    done_.host = ranks.state().hosts[ranks.rank()];
    take_arguments(given);
    build();
    settle_shape();
}

void cluster_launch::take_arguments(std::span<const mpi::argument> given) {
    std::vector<std::size_t> own_sizes;
    std::vector<data_home> homes;
    for (const mpi::argument& each : given) {
        const argument_request& use = each.declared().request();
        homes.push_back(checked_home(ranks(), code_, homes.size(), each));
        const bool counts = is_data(use) && (homes.back() != data_home::first_rank || ranks().rank() == 0);
        own_sizes.push_back(counts ? bytes_of(use) : 0);
    }
    std::vector<std::size_t> sizes(own_sizes.size() * ranks().size());
    gather_bytes_on_all(ranks(), std::as_bytes(std::span(own_sizes)),
                        std::as_writable_bytes(std::span(sizes)));

    for (std::size_t i = 0; i < given.size(); ++i) {
        argument_request use = given[i].declared().request();
        shared_data data{homes[i]};
        std::size_t end = 0;
        for (std::size_t at = i; at < sizes.size(); at += given.size()) {
            const std::size_t begin = data.home == data_home::replicated ? 0 : end;
            end = begin + sizes[at];
            data.held.push_back({begin, end});
        }
        data.own = {host_bytes_of(use), data.held[ranks().rank()]};
        if (is_data(use)) use.data.elements.size = end / use.data.elements.type.size;
        if (use.role == argument_role::value && use.data.elements.type.scalar == scalar_type::opaque)
            broadcast(ranks(), 0, std::as_writable_bytes(std::span(use.value)));
        arguments_.emplace_back(std::move(use));
        data_.push_back(std::move(data));
    }
}

void cluster_launch::build() {
    team_summary own;
    together(ranks(), "building a kernel", [&] {
        if (!cluster_.team()) return;
        own_part_.emplace(*cluster_.team(), code_, items_, arguments_);
        own.limits = own_part_->limits();
        why_whole_ = own_part_->why_whole();
        own.is_hindered = why_whole_.has_value();
        for (const worker& member : *cluster_.team()) {
            const worker_properties device = member.properties();
            (device.kind == device_kind::cpu ? own.cpu_units : own.other_units) += device.compute_units;
            done_.workers.push_back({.id = member.id(), .device = device.name});
        }
    });
    teams_ = gather_on_all(ranks(), own);
    if (const auto hindered = std::ranges::find_if(teams_, &team_summary::is_hindered);
        hindered != teams_.end())
        why_whole_ =
            broadcast_text(ranks(), static_cast<int>(hindered - teams_.begin()), why_whole_.value_or(""));
}

void cluster_launch::settle_shape() {
    const std::vector<bool>& has_device = cluster_.state().has_device;
    const auto first = static_cast<int>(std::ranges::find(has_device, true) - has_device.begin());
    local_size_limits limits = teams_[first].limits;
    for (std::size_t rank = 0; rank < teams_.size(); ++rank) {
        if (!has_device[rank]) continue;
        const local_size_limits& theirs = teams_[rank].limits;
        limits.max_size = std::min(limits.max_size, theirs.max_size);
        limits.multiple = std::max(limits.multiple, theirs.multiple);
        for (unsigned d = 0; d < 3; ++d)
            limits.max_items[d] = std::min(limits.max_items[d], theirs.max_items[d]);
    }
    if (teams_.size() > 1 && !why_whole_) {
        const unsigned along = cut_of(items_, arguments_).along;
        std::size_t& last = limits.max_items[along];
        last = std::clamp<std::size_t>(items_.extents[along] / layers_per_rank / teams_.size(), 1, last);
    }
    together(ranks(), "choosing a local size", [&] {
        if (ranks().rank() == first) shape_ = own_part_->shape_within(limits);
    });
    static_assert(std::is_trivially_copyable_v<launch_shape>);
    broadcast(ranks(), first, std::as_writable_bytes(std::span(&shape_, 1)));

    std::vector<local_piece> own;
    own.reserve(size());
    for (const shared_data& each : data_) own.push_back(each.own);
    together(ranks(), "checking arguments", [&] {
        if (own_part_) own_part_->check(shape_, own);
    });
}

void cluster_launch::replicate(std::size_t index, std::byte* memory) {
    const index_range all{0, bytes_of((*this)[index])};
    data_[index] = {data_home::replicated, std::vector(teams_.size(), all), {memory, all}};
}

index_range cluster_launch::bytes_for(std::size_t index, index_range layers) const {
    return is_data((*this)[index]) ? declared_bytes((*this)[index], shape_, layers) : index_range{};
}

std::size_t cluster_launch::whole_bytes() const {
    std::size_t bytes = 0;
    for (const argument& each : arguments_)
        if (is_data(each.request()) && each.request().split == split_rule::none)
            bytes += bytes_of(each.request());
    return bytes;
}

std::size_t cluster_launch::layers_that_fill(int rank) const {
    const std::size_t group = shape_.items_per_group();
    const std::size_t items =
        teams_[rank].cpu_units * group + teams_[rank].other_units * std::max<std::size_t>(group, 1024);
    return divide_up(items, shape_.items_per_layer());
}

void cluster_launch::run(index_range layers, std::span<const local_piece> pieces,
                         const progress_listener& on_progress) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<local_piece> apart(pieces.begin(), pieces.end());
    std::vector<std::vector<std::byte>> sums(size());
    for (std::size_t i = 0; i < size(); ++i) {
        if ((*this)[i].role != argument_role::accumulate) continue;
        sums[i].resize(pieces[i].bytes.size());
        apart[i].data = sums[i].data();
    }
    const std::vector<run_report::share> shares =
        own_part_->start(shape_, layers, apart, on_progress).report->workers;

    const std::lock_guard lock(counting_);
    for (std::size_t i = 0; i < size(); ++i)
        if (const untyped_span& whole = (*this)[i].data.elements; !sums[i].empty())
            add_numbers({pieces[i].data, whole.size, whole.type}, sums[i].data());
    count(layers, shares, start);
}

void cluster_launch::run_whole(std::span<const local_piece> pieces) {
    const auto start = std::chrono::steady_clock::now();
    count({0, shape_.layers()}, own_part_->start_whole(shape_, pieces).report->workers, start);
}

void cluster_launch::count(index_range layers, const std::vector<run_report::share>& shares,
                           std::chrono::steady_clock::time_point start) {
    done_.items += layers.size() * shape_.items_per_layer();
    ++done_.chunks;
    done_.seconds += seconds_since(std::max(start, busy_until_));
    busy_until_ = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < shares.size(); ++i) {
        run_report::share& total = done_.workers[i];
        // Why a worker sat one chunk out says nothing of a launch in which it did work.
        if (shares[i].chunks > 0 || total.chunks == 0) total.note = shares[i].note;
        total.items += shares[i].items;
        total.chunks += shares[i].chunks;
        total.seconds = std::min(total.seconds + shares[i].seconds, done_.seconds);
    }
}

mpi::run_report cluster_launch::report() const {
    const rank_outcome own{done_, own_part_ ? own_part_->build_counts() : run_report::build_counts{},
                           seconds_since(start_)};
    mpi::run_report all{.not_split_because = why_whole_};
    for (rank_outcome& each : gather_records_on_all(
             ranks(), own, [](auto& wire, rank_outcome& outcome) { carry_outcome(wire, outcome); })) {
        all.ranks.push_back(std::move(each.done));
        all.builds.compiled += each.builds.compiled;
        all.builds.cached += each.builds.cached;
        all.seconds = std::max(all.seconds, each.seconds);
    }
    return all;
}

} // namespace yoke::detail
