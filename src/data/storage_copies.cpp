#include "data/storage_copies.hpp"

#include "execute/executor.hpp"
#include "memory/interruptible_wait.hpp"
#include "os/process_exit.hpp"

namespace yoke::detail {

void copy_elements(const storage& from, index_range range, array_part& to, std::size_t first) {
    if (range.empty()) return;
    const std::size_t size = from.element_size();
    const index_range bytes{range.begin * size, range.end * size};
    buffer both = from.as_buffer();
    for (allocation& part : both.state) part.home = {};
    both.add({to.worker->id(), bytes, bytes, {}, bytes.begin - to.offset_of(first) * size},
             {&*to.worker, &to.buffer(), nullptr, to.written, nullptr, nullptr, to.block.is_lent()});
    executor(from.home(), {&both, 1}).queue({}, {}, nullptr);
    to.written = both.backings.back().written;
}

std::shared_ptr<storage> copy_to_layout(const storage& values, const team& home, const array_layout& layout) {
    auto copy = std::make_shared<storage>(home, values.type(), layout);
    for (array_part& part : copy->parts_to_write()) copy_elements(values, part.range, part, part.range.begin);
    return copy;
}

void make_exclusive(std::shared_ptr<storage>& values) {
    if (has_owners(values, 1)) return;
    const std::shared_ptr<void> balance = values->balance();
    values = copy_to_layout(*values, values->home(), values->layout());
    values->set_balance(balance);
}

void spoil(std::shared_ptr<storage>& values, const std::exception_ptr& failure) noexcept try {
    if (!values) return;
    make_exclusive(values);
    for (array_part& part : values->parts_to_write()) part.spoil(failure);
} catch (const std::exception&) {
    return;
}

void forget_failure(const std::shared_ptr<storage>& values, which_failures which) {
    if (!exiting() && values && has_owners(values, 1)) values->forget_failure(which);
}

fetched_elements fetch_elements(const storage& from, index_range range, const worker_state& reader) try {
    const std::size_t size = from.element_size();
    const buffer_access reading{0, [&](index_range elements) {
                                    return footprint{index_range{elements.begin * size, elements.end * size}};
                                }};
    const launch_share share{reader.id(), range, nullptr, size, size};
    buffer whole = from.take_buffer();
    const std::size_t known = whole.state.size();
    fetched_elements found;
    executor(from.home(), {&whole, 1})
        .queue({&reading, 1}, {&share, 1},
               [&](const launch_step& step, std::span<const bound_buffer> bound, std::span<const ticket>) {
                   // A base that has wrapped around keeps doing so.
                   found = {whole.backings[*step.uses[0].allocation],
                            range.begin - (range.begin * size - bound[0].base) / size};
                   return ticket{};
               });
    if (whole.state.size() > known) whole.backings.back().idle_launches = 1; // so a large one is not kept
    from.keep_copies(std::move(whole));
    return found;
} catch (const work_refused& refusal) {
    std::rethrow_exception(refusal.cause);
}

void download_elements(const storage& from, index_range range, void* to) {
    const std::size_t size = from.element_size();
    for (const array_part& part : from.parts_in(range)) {
        const index_range here = intersection(part.range, range);
        download(bytes_at(part, here.begin, size),
                 static_cast<std::byte*>(to) + (here.begin - range.begin) * size, here.size() * size);
    }
}

void upload_elements(storage& to, index_range range, const void* from) {
    const std::size_t size = to.element_size();
    for (array_part& part : to.parts_to_write(range)) {
        const index_range here = intersection(part.range, range);
        if (here == part.range) { // An earlier failure no longer matters.
            await_backlog(part.worker->stream());
            part.worker->stream().drain();
            part.written = {};
        }
        upload(bytes_at(part, here.begin, size),
               static_cast<const std::byte*>(from) + (here.begin - range.begin) * size, here.size() * size);
    }
}

std::shared_future<void> download_in_background(const storage& from, index_range bytes,
                                                const std::shared_ptr<std::byte[]>& to) {
    const std::size_t size = from.element_size();
    std::vector<std::shared_future<void>> pieces;
    for (const array_part& part : from.parts()) {
        const index_range here = intersection({part.range.begin * size, part.range.end * size}, bytes);
        if (here.empty()) continue;
        pieces.push_back(download_in_background(bytes_at(part, part.range.begin, size) +
                                                    (here.begin - part.range.begin * size),
                                                {to, to.get() + (here.begin - bytes.begin)}, here.size()));
    }
    if (pieces.size() == 1) return pieces.front();
    return std::async(std::launch::deferred, [pieces] {
        for (const std::shared_future<void>& piece : pieces) piece.get();
    });
}

} // namespace yoke::detail
