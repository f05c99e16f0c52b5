#pragma once

#include "trace/device_clock.hpp"
#include "yoke/ocl/queue.hpp"

#include <list>
#include <map>
#include <unordered_map>

namespace yoke::detail {

/// Releasing a queue makes its driver flush it, so a queue's notes share one reference.
using shared_queue = std::shared_ptr<const ocl::queue>;

struct command_note {
    shared_queue queue;
    ocl::event event;    ///< null once a wait has seen it succeed, which then gave the record its end
    trace_record record; ///< so far with its kind, name, bytes and context, and the time before the enqueue
};

struct wait_note {
    cl_event command; ///< null for a whole queue; these two are only compared, as they may be gone
    cl_command_queue queue;
    trace_record record;
};

struct worker_in_traces {
    std::string name;
    cl_context context;
    cl_device_id device;
    cl_command_queue main_queue;
};

/// Follows commands from their notes to their records, and gives each queue a row. For one thread at a time.
///
/// Say A and B are added to an in-order queue at times 0 and 1, and a wait for B ends at 9. `poll`, at 12,
/// finds both complete. The wait has lowered B's end to 9, and `record_ended` lowers A's to that too, as A
/// came first. With profiling, the device's own times then replace these, within the same bounds.
class command_timeline {
public:
    void add_worker(std::uint64_t id, worker_in_traces worker);
    void remove_worker(std::uint64_t id);

    void add(command_note command);
    void add(wait_note wait);

    /// Asks the drivers which commands have ended.
    void poll();

    /// Records the commands that `poll` found. Waits that ended meanwhile may know their ends better, so add
    /// those first.
    void record_ended();

    /// Flushes the workers' queues that still have a command from before `time`, and says if there is one.
    bool workers_are_behind(trace_time time) const;

    /// Records the commands from before `time` as unfinished.
    void cut_off(trace_time time);

    /// Lets go of the queues that have no open command.
    void release_idle_queues();

    bool has_open_commands() const;

private:
    static constexpr trace_time never = INT64_MAX;

    struct open_command {
        command_note note;
        trace_time seen_ended = never;
        std::optional<cl_int> status; ///< once it has ended
    };
    struct row_state {
        std::shared_ptr<const trace_row> row;
        trace_time busy_until = 0;
    };
    struct process_state {
        std::string name;
        std::uint64_t threads = 0;
        std::map<cl_command_queue, std::vector<row_state>> rows; ///< an out-of-order queue may need several
        device_clock clock;
    };
    struct queue_state {
        shared_queue queue; ///< kept, so that no other gets its address
        cl_command_queue_properties properties = 0;
        std::optional<std::uint64_t> worker;
        std::uint64_t process = 0;

        std::list<open_command> open;

        bool is_in_order() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
    };

    queue_state state_for(const command_note& first);
    std::optional<std::uint64_t> worker_of(const command_note& first) const;
    void record(queue_state& line, open_command& command);
    void place_on_row(const queue_state& line, trace_record& record);

    std::map<std::uint64_t, worker_in_traces> workers_;
    std::map<cl_device_id, std::uint64_t> process_of_device_;
    std::map<std::uint64_t, process_state> processes_;
    std::map<cl_command_queue, queue_state> queues_;
    std::unordered_map<cl_event, open_command*> by_event_;
};

} // namespace yoke::detail
