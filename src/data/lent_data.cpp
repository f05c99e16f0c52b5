#include "data/lent_data.hpp"

#include "execute/transfer.hpp"

namespace yoke::detail {

std::vector<worker_state*> lent_data::users_among(std::span<const worker_pin> workers) const {
    std::vector<worker_state*> users;
    for (const worker_pin& worker : workers) {
        try {
            if (worker->is_on(context) && worker->context()) users.push_back(&*worker);
        } catch (const no_device&) {
            continue; // the launch's report says why
        }
    }
    return users;
}

buffer lent_data::as_buffer(std::span<worker_state* const> users, std::size_t bytes,
                            host_access access) const {
    buffer whole;
    whole.add_home({0, bytes}, 0,
                   {.worker = users.front(), .memory = is_svm() ? nullptr : &memory, .is_lent = true});
    if (is_svm() || access == host_access::read)
        for (const worker_state* const other : users.subspan(1))
            whole.state[0].also_in.push_back(other->id());
    return whole;
}

backing lent_data::pack(worker_state& user, std::size_t bytes, ticket after) const {
    backing packed = backing_of(user, user.pool().acquire_untried(bytes));
    packed.written = user.stream().submit(
        after, [&](const ocl::queue& queue) { return queue.copy(image, {}, *packed.memory, 0); });
    return packed;
}

ticket lent_data::unpack(const backing& packed) const {
    return packed.worker->stream().submit(
        packed.written, [&](const ocl::queue& queue) { return queue.copy(*packed.memory, 0, image, {}); });
}

void lent_data::download_to(std::byte* to, std::span<worker_state* const> users, const void* address,
                            std::size_t bytes) const {
    if (bytes == 0) return;
    const ticket joined = join_queues(users);
    if (image) {
        const backing packed = pack(*users.front(), bytes, joined);
        return download({*users.front(), *packed.memory, 0, packed.written}, to, bytes);
    }
    if (!is_svm()) return download({*users.front(), memory, 0, joined, true}, to, bytes);
    command_stream& stream = users.front()->stream();
    stream.wait(
        stream.submit(joined, [&](const ocl::queue& queue) { return queue.svm_copy(address, to, bytes); }));
}

ticket join_queues(std::span<worker_state* const> users) {
    std::vector<ocl::event> ends;
    ticket first;
    for (worker_state* const user : users)
        first = user->stream().submit(user->stream().all_unreported(), [&](const ocl::queue& queue) {
            return ends.emplace_back(queue.marker());
        });
    for (std::size_t left = users.size() > 1 ? users.size() : 0; left > 0; --left)
        first = users[left - 1]->stream().submit(
            ticket{}, [&](const ocl::queue& queue) { return queue.barrier(ends); });
    return first;
}

} // namespace yoke::detail
