#pragma once

#include "algorithm/device/mail.hpp"
#include "array/device_operator.hpp"
#include "array/fused_expression.hpp"
#include "data/storage_copies.hpp"
#include <cassert>

#include <vector>

namespace yoke::detail {

/// A kernel argument whose type is known only at run time.
struct untyped_argument {
    const void* value;
    std::size_t bytes;
};

/// The arguments of EXPR_PARAMETERS, which come last.
struct expression_arguments {
    const fused_expression& fused;
    const expression_piece& piece;
};

/// The first argument of a kernel that takes BELL_PARAMETERS: whether a wait for it may come next.
struct ringing {
    bool is_wanted = true;
};

struct launch_size {
    std::size_t groups = 1;
    std::size_t group_size = 1;
};

/// Commands of one worker, each of which needs those before it: if one fails, `last()` is spoilt.
class command_chain {
public:
    /// `inputs` are the tickets of what the commands read.
    command_chain(worker_state& worker, std::vector<ticket> inputs, next_step next = next_step::unknown)
        : worker_(worker), inputs_(std::move(inputs)), next_(next) {}

    /// For kernels that compute that expression, and perhaps an operator.
    explicit command_chain(const expression_arguments& read, const device_operator* op = nullptr)
        : command_chain(*read.piece.worker, read.piece.inputs,
                        step_after(read.piece.worker->facts(), read.piece.range.size(),
                                   read.fused.program().calls_functions() ||
                                       (op != nullptr && op->calls_functions()))) {}

    worker_state& worker() const { return worker_; }
    ticket last() const { return last_; }

    /// Adds an input of the next command.
    void need(ticket input) { inputs_.push_back(input); }

    template <class... Arguments>
    void launch(const generated_kernel& kernel, launch_size size, const Arguments&... arguments) {
        go_on_from(worker_.stream().launch(
            inputs_, kernel.handle, {size.groups * size.group_size, size.group_size},
            [&] {
                unsigned index = 0;
                ((index = set_argument(kernel.handle, index, arguments)), ...);
            },
            next_));
    }

    template <class... Arguments>
    void launch(const generated_kernel& kernel, launch_size size, ringing wish,
                const Arguments&... arguments) {
        const bool may_ring = wish.is_wanted && next_ == next_step::brief_wait;
        launch(kernel, size,
               offered_bell{may_ring ? worker_.small_results().offered_bell() : nullptr, size.groups},
               arguments...);
    }

    /// Calls `launch_some(words, tag)` with the worker's notice board.
    template <class Launches>
    void with_board(std::size_t tagged_words, const Launches& launch_some) {
        worker_.board().lend(tagged_words, [&](const notice_board::loan& board) {
            need(board.ready);
            launch_some(board.words, board.tag);
            return last_;
        });
    }

    /// `bytes` is a multiple of 4.
    void fill_with_zeros(const ocl::buffer& buffer, std::size_t bytes) {
        assert(bytes % sizeof(cl_uint) == 0);
        go_on_from(worker_.stream().submit(
            inputs_, [&](const ocl::queue& queue) { return queue.fill(buffer, 0, bytes, cl_uint{0}); }));
    }

    /// Element `index` of a buffer of `T`, once all commands so far have ended.
    template <class T>
    T read(const ocl::buffer& buffer, std::size_t index) const {
        T value{};
        download({worker_, buffer, index * sizeof value, last_}, &value, sizeof value);
        return value;
    }

private:
    struct offered_bell {
        const bell* which;
        std::size_t groups;
    };

    void go_on_from(ticket command) {
        last_ = command;
        inputs_.assign(1, last_);
    }

    /// Returns the index of the next argument.
    template <class T>
    unsigned set_argument(const ocl::kernel& kernel, unsigned index, const T& value) const {
        if constexpr (std::is_same_v<T, device_operator>) {
            return value.bind(kernel, index);
        } else if constexpr (std::is_same_v<T, untyped_argument>) {
            kernel.set_arg_bytes(index, value.value, value.bytes);
        } else if constexpr (std::is_same_v<T, offered_bell>) {
            const bell_arguments rung =
                value.which != nullptr ? worker_.stream().arm(*value.which, value.groups) : bell_arguments{};
            kernel.set_args(rung.arrivals, rung.word, rung.ring);
            return 3;
        } else if constexpr (std::is_same_v<T, mail>) {
            kernel.set_arg(index++, value.buffer());
            kernel.set_arg(index, value.offset());
        } else if constexpr (std::is_same_v<T, expression_arguments>) {
            value.fused.bind(kernel, value.piece, index);
        } else {
            kernel.set_arg(index, value);
        }
        return index + 1;
    }

    worker_state& worker_;
    std::vector<ticket> inputs_;
    next_step next_;
    ticket last_;
};

} // namespace yoke::detail
