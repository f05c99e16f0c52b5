#include "launch/loops/device_pair.hpp"
#include "launch/loops/sides.hpp"
#include "launch/loops/tables.hpp"

namespace yoke::bench {
namespace {

/// Two halves of a plate, each with a row of the other. A step runs the rows at the cut first, and trades
/// them on second queues while the rest runs.
class plain_exchange {
public:
    plain_exchange(const device_pair& devices, const loop_case& job, std::span<const float> start)
        : w_(job.w), rows_(job.h / 2 + 1), sides_{side({devices[0], {w_, rows_}, start.first(w_ * rows_)}),
                                                  side({devices[1], {w_, rows_}, start.last(w_ * rows_)})} {}

    void steps(int count) {
        for (int step = 0; step < count; ++step) {
            sides_[0].run(rows_ - 8, 0, rows_ - 2);
            sides_[1].run(0, 8, 1);
            sides_[0].take_row(sides_[1], rows_ - 1);
            sides_[1].take_row(sides_[0], 0);
            for (side& each : sides_) each.loop.swap_buffers();
        }
        for (const side& each : sides_) ocl::wait({each.arrived, each.loop.queue.marker()});
    }

    std::vector<float> upper_half() const { return sides_[0].loop.result(); }

private:
    struct side {
        plain_loop loop;
        ocl::queue copies{loop.context, loop.queue.device()};
        ocl::buffer pinned{loop.context, 2 * row_bytes(), CL_MEM_ALLOC_HOST_PTR};
        std::byte* rows = nullptr; ///< two, used in turn
        std::size_t turn = 0;
        ocl::event sent;
        ocl::event arrived;

        explicit side(plain_loop half) : loop(std::move(half)) {
            const ocl::mapping mapped = copies.map(pinned, CL_MAP_READ | CL_MAP_WRITE, 0, pinned.size());
            mapped.ready.wait();
            rows = static_cast<std::byte*>(mapped.data);
            // PoCL also aborts if it loads a kernel while another queue runs it.
            loop.launch(8, loop.job.h - 8);
            loop.queue.finish();
        }

        std::size_t row_bytes() const { return loop.job.w * sizeof(float); }

        void run(std::size_t edge, std::size_t interior, std::size_t row_to_send) {
            cl_event raw = nullptr;
            loop.launch(edge, 8, arrived.get(), &raw);
            const ocl::event edge_is_done = ocl::event::take(raw);
            loop.launch(interior, loop.job.h - 8);
            loop.queue.flush();
            turn = 1 - turn;
            sent = copies.read(loop.to, row_to_send * row_bytes(), row_bytes(), rows + turn * row_bytes(),
                               edge_is_done);
            copies.flush();
        }

        void take_row(const side& other, std::size_t row) {
            other.sent.wait();
            arrived =
                copies.write(loop.to, row * row_bytes(), row_bytes(), other.rows + other.turn * row_bytes());
            copies.flush();
        }
    };

    std::size_t w_;
    std::size_t rows_;
    std::array<side, 2> sides_;
};

void compare_exchanges(const device_pair& devices, std::size_t most_items) {
    const lent_pair two(devices);
    // Each half has a multiple of 8 rows with the other's.
    for (const loop_case& job : {loop_case{992, 990}, loop_case{3008, 3006}, loop_case{8000, 7998}}) {
        if (job.w * job.h > most_items) continue;
        const std::vector<float> start = job.start();
        plain_exchange plain(devices, job, start);
        our_loop ours(two.workers.with_weights({1, 1}), job, start);
        const std::string line = cell(time_steps([&](int count) { plain.steps(count); },
                                                 [&](int count) { ours.steps(count, spelling::enqueue); }));
        require_equal(job, ours.result(), plain.upper_half());
        fmt::print("{:<22}{}\n", job.label(), line);
    }
}

} // namespace

void compare_on_two_workers(std::size_t most_items) {
    fmt::print(
        "\nA stencil on two workers: microseconds a step for an overlapped exchange and yoke, and their "
        "ratio\n");
    const std::size_t most_on_lesser =
        team::all()[0].properties().kind == device_kind::cpu ? most_items : most_items / 10;
    for (const worker& runner : team::all()) {
        fmt::print("two contexts on {}\n", runner.name());
        compare_exchanges({runner.device(), runner.device()},
                          runner == team::all()[0] ? most_items : most_on_lesser);
    }
    if (const std::optional<device_pair> halves = cpu_sub_devices(cpu_cut::equal))
        compare_exchanges(*halves, most_on_lesser);
}

} // namespace yoke::bench
