#include "yoke/array/buffer_copy.hpp"

#include "array/assignment.hpp"
#include "base/fail.hpp"
#include "data/transfer.hpp"

namespace yoke::detail {
namespace {

/// An application's buffer, as elements that the workers of its context can reach.
class foreign_elements {
public:
    foreign_elements(const storage& values, cl_mem buffer, index_range range)
        : buffer_(checked(buffer)), context_(buffer_.context()), size_(values.element_size()),
          first_(range.begin) {
        const std::size_t room = buffer_.size() / size_;
        if (range.begin > room || range.size() > room - range.begin)
            fail<argument_error>("{} elements of {} bytes from index {} on do not fit a buffer of {} bytes",
                                 range.size(), size_, range.begin, buffer_.size());
        for (const worker_pin& member : values.pins())
            if (member->has_started() || member->is_lent())
                if (member->context() == context_) owners_.push_back(&*member);
        if (owners_.empty())
            fail<argument_error>(
                "the buffer belongs to a context that no worker of the array's team has; adopt a "
                "queue of that context, and put the array on a team with that worker");
        for (worker_state* const owner : owners_) owner->stream().wait_for_queue();
    }

    /// Calls `move(place in the buffer, place in the part, bytes)`, and waits for the ticket that it returns.
    template <class Move>
    void move_with(const array_part& part, index_range range, std::size_t index, const Move& move) const {
        const bool is_own = std::ranges::count(owners_, &*part.worker) != 0;
        const device_bytes theirs{
            is_own ? *part.worker : *owners_.front(), buffer_, (first_ + index) * size_, {}};
        const ticket done = move(theirs, bytes_at(part, range.begin, size_), range.size() * size_);
        if (is_own) part.worker->stream().wait(done);
    }

private:
    static ocl::buffer checked(cl_mem buffer) {
        if (buffer == nullptr) fail<argument_error>("the buffer to copy from or to is null");
        ocl::buffer held = ocl::buffer::retain(buffer);
        if (held.info<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER)
            fail<argument_error>("arrays are copied from and to buffers, but this is an image or a pipe");
        return held;
    }

    ocl::buffer buffer_;
    ocl::context context_;
    std::size_t size_;
    std::size_t first_;
    std::vector<worker_state*> owners_;
};

} // namespace

void write_to_buffer(graph values, cl_mem buffer, std::size_t first) {
    const std::size_t count = element_count(values);
    if (count == 0) return;
    const bool is_stored = values->is_plain_array();
    const index_range used{is_stored ? values->view.first : 0, (is_stored ? values->view.first : 0) + count};
    const std::shared_ptr<const storage> source =
        is_stored ? values->view.values : evaluate(std::move(values));
    const foreign_elements target(*source, buffer, {first, first + count});
    for (const array_part& part : source->parts_in(used)) {
        const index_range here = intersection(part.range, used);
        target.move_with(part, here, here.begin - used.begin,
                         [](const device_bytes& theirs, const device_bytes& ours, std::size_t bytes) {
                             return copy_bytes(ours, theirs, bytes);
                         });
    }
}

storage_ptr read_from_buffer(const team& home, data_type type, cl_mem buffer, std::size_t first,
                             std::size_t count) {
    auto values =
        std::make_shared<storage>(home, type, plan_layout(home, {count, size_of(type), needs_fp64(type)}));
    if (count == 0) return values;
    const foreign_elements source(*values, buffer, {first, first + count});
    for (const array_part& part : values->parts())
        source.move_with(part, part.range, part.range.begin, copy_bytes);
    return values;
}

} // namespace yoke::detail
