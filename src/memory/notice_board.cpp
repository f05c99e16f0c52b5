#include "memory/notice_board.hpp"

namespace yoke::detail {

cl_uint notice_board::next_tag() {
    stream_.all_unreported(); // It settles a failed job, whose kernel may have left anything.
    if (tag_ != last_tag && !stream_.is_known_to_be_spoilt(last_use_)) return tag_ + 1;
    try {
        if (!words_) words_ = ocl::buffer(context_, own_bytes);
    } catch (const ocl::error& refusal) {
        fail_refused(facts_, refusal);
    }
    last_use_ = clear(words_, own_bytes);
    return 1;
}

ticket notice_board::clear(const ocl::buffer& words, std::size_t bytes) {
    return stream_.submit(ticket{},
                          [&](const ocl::queue& queue) { return queue.fill(words, 0, bytes, cl_uint{0}); });
}

} // namespace yoke::detail
