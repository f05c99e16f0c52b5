#include "linear/fft_plan.hpp"

#include "base/fail.hpp"
#include "compile/cache_slot.hpp"
#include "ocl/workarounds/launch_turns.hpp"
#include "os/plain_locale.hpp"

#include <bit>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <list>
#include <map>

namespace yoke::detail {
namespace {

/// What yoke holds for one plan.
struct plan_objects {
    std::vector<ocl::program> programs;
    std::map<cl_kernel, std::shared_ptr<void>> turns;
};

/// VkFFT's builds and launches come here, and not to the driver. So they get the disk cache, the defences
/// against drivers, and events that tell of failures.
struct vkfft_calls {
    static inline thread_local vkfft_calls* current = nullptr;

    worker_state& worker;
    plan_objects& kept;
    std::vector<ticket> inputs; ///< After a launch, its ticket.
    std::exception_ptr failure = nullptr;
};

/// Once the compiler knows of this alignment it stores two elements at a time, which halves the conflicts
/// between banks at lengths that are no power of two.
constexpr const char* wide_local_accesses = "#define __local __local __attribute__((aligned(16)))\n";

cl_program build_for_vkfft(cl_context /*context*/, cl_uint /*count*/, const char** texts,
                           const std::size_t* lengths, cl_int* status) {
    vkfft_calls& all = *vkfft_calls::current;
    cl_program built = nullptr;
    all.failure = failure_of([&] {
        built = all.kept.programs
                    .emplace_back(build_program(all.worker.context(), all.worker.device(), all.worker.facts(),
                                                wide_local_accesses + std::string(*texts, *lengths), "-w")
                                      .program)
                    .get();
    });
    *status = all.failure ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
    return built;
}

template <class... Ignored>
cl_int left_to_yoke(const Ignored&... /*arguments*/) {
    return CL_SUCCESS;
}

char* leave_locale(int /*category*/, const char* /*name*/) {
    return nullptr;
}

cl_int launch_for_vkfft(cl_command_queue queue, cl_kernel kernel, cl_uint /*dimensions*/,
                        const std::size_t* /*offset*/, const std::size_t* global, const std::size_t* local,
                        cl_uint /*waits*/, const cl_event* /*list*/, cl_event* /*event*/) {
    vkfft_calls& all = *vkfft_calls::current;
    all.failure = failure_of([&] {
        const ocl::kernel function = ocl::kernel::retain(kernel);
        if (!all.kept.turns.contains(kernel)) // Plans may share a kernel's text, so all count as one.
            all.kept.turns[kernel] =
                launch_in_turns(function, all.worker.device(), {0, std::chrono::minutes(2)});
        const ocl::nd_range range{{global[0], global[1], global[2]}, {local[0], local[1], local[2]}};
        if (queue != nullptr) // It makes the tables of a plan on a queue of its own.
            ocl::queue::retain(queue).launch(function, range).wait();
        else
            all.inputs = {all.worker.stream().launch(all.inputs, function, range, [] {})};
    });
    return all.failure ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

} // namespace
} // namespace yoke::detail

// It would also change the locale of the whole process, and print on standard output.
#define VKFFT_BACKEND 3
#define clCreateProgramWithSource yoke::detail::build_for_vkfft
#define clBuildProgram yoke::detail::left_to_yoke
#define clReleaseProgram yoke::detail::left_to_yoke
#define clEnqueueNDRangeKernel yoke::detail::launch_for_vkfft
#define setlocale yoke::detail::leave_locale
#define printf yoke::detail::left_to_yoke
#include <vkFFT.h>
#undef printf
#undef setlocale
#undef clEnqueueNDRangeKernel
#undef clReleaseProgram
#undef clBuildProgram
#undef clCreateProgramWithSource

namespace yoke::detail {
namespace {

/// Without tables the twiddle factors come from `native_sin`, whose error only NVIDIA bounds well enough. It
/// pays for floats where a table would be as large as the data, or is read in short runs. Lengths with a
/// large prime factor would gather its error over three transforms.
bool needs_tables(const fft_job& job, const device_facts& device) {
    if (device.nvidia_compute_capability == 0 || job.has_doubles || job.lengths.size() > 1) return true;
    std::size_t rest = job.lengths.front();
    if (rest <= 4096 && std::has_single_bit(rest)) return true;
    for (const std::size_t radix : {2, 3, 5, 7, 11, 13})
        while (rest % radix == 0) rest /= radix;
    return rest != 1;
}

/// The kernels and tables of one job on one worker.
class fft_plan {
public:
    fft_plan(worker_state& worker, fft_job what)
        : job(std::move(what)), device_(worker.device().get()), context_(worker.context().get()) {
        VkFFTConfiguration wanted{};
        wanted.FFTdim = job.lengths.size();
        std::ranges::copy(job.lengths, wanted.size);
        wanted.numberBatches = job.batches;
        bytes_ = job.batches * (job.has_doubles ? 16 : 8);
        for (const std::size_t each : job.lengths) bytes_ *= each;
        wanted.bufferSize = wanted.inputBufferSize = &bytes_;
        wanted.buffer = &output_;
        wanted.inputBuffer = &input_;
        wanted.isInputFormatted = 1;
        wanted.device = &device_;
        wanted.context = &context_;
        wanted.doublePrecision = job.has_doubles ? 1 : 0;
        wanted.useLUT = needs_tables(job, worker.facts()) ? 1 : 0;
        if (worker.facts().nvidia_compute_capability != 0) wanted.coalescedMemory = 64;
        wanted.normalize = 1;
        (job.direction == fft_direction::forward ? wanted.makeForwardPlanOnly : wanted.makeInversePlanOnly) =
            1;
        const plain_locale for_its_numbers;
        vkfft_calls launches{worker, kept_, {}};
        call(launches, [&] { return initializeVkFFT(&application_, wanted); });
        if (has_scratch()) ocl::buffer::take(std::exchange(*application_.configuration.tempBuffer, nullptr));
    }
    fft_plan(const fft_plan&) = delete;
    fft_plan& operator=(const fft_plan&) = delete;
    ~fft_plan() {
        if (has_scratch()) *application_.configuration.tempBuffer = nullptr;
        deleteVkFFT(&application_);
    }

    /// The scratch memory comes from the pool, so a plan that is kept holds none.
    ticket queue(const array_part& from, const array_part& to) {
        const pool_block scratch = has_scratch()
                                       ? to.worker->pool().acquire(*application_.configuration.tempBufferSize)
                                       : pool_block();
        const std::lock_guard lock(mutex_);
        if (has_scratch()) *application_.configuration.tempBuffer = scratch.buffer().get();
        input_ = from.buffer().get();
        output_ = to.buffer().get();
        cl_command_queue none = nullptr;
        VkFFTLaunchParams parameters{};
        parameters.commandQueue = &none;
        vkfft_calls launches{*to.worker, kept_, {from.written}};
        call(launches, [&] {
            return VkFFTAppend(&application_, job.direction == fft_direction::forward ? -1 : 1, &parameters);
        });
        return launches.inputs.front();
    }

    const fft_job job;

private:
    bool has_scratch() const { return application_.configuration.allocateTempBuffer != 0; }

    template <class Call>
    void call(vkfft_calls& launches, const Call& action) const {
        vkfft_calls::current = &launches;
        const VkFFTResult result = action();
        vkfft_calls::current = nullptr;
        if (launches.failure) std::rethrow_exception(launches.failure);
        if (result == VKFFT_SUCCESS) return;
        const std::string what =
            fmt::format("{} transforms of the lengths {} on '{}'", job.batches,
                        array_shape(std::vector(job.lengths.rbegin(), job.lengths.rend())).text(),
                        launches.worker.facts().name);
        if (result == VKFFT_ERROR_FAILED_TO_ALLOCATE || result == VKFFT_ERROR_MALLOC_FAILED)
            fail<out_of_memory>("VkFFT has no room for the tables and scratch memory of {}", what);
        fail<launch_error>("VkFFT failed with its code {} for {}", static_cast<int>(result), what);
    }

    // VkFFT keeps the addresses of these.
    cl_device_id device_;
    cl_context context_;
    std::uint64_t bytes_ = 0;
    cl_mem input_ = nullptr;
    cl_mem output_ = nullptr;

    std::mutex mutex_;
    plan_objects kept_;
    VkFFTApplication application_{};
};

/// The plans that a worker has used last.
class recent_plans {
public:
    std::shared_ptr<fft_plan> find(worker_state& worker, const fft_job& job) {
        const std::lock_guard lock(mutex_);
        const auto known = std::ranges::find(plans_, job, &fft_plan::job);
        if (known != plans_.end())
            plans_.splice(plans_.begin(), plans_, known);
        else
            plans_.push_front(std::make_shared<fft_plan>(worker, job));
        if (plans_.size() > most_plans) plans_.pop_back();
        return plans_.front();
    }

private:
    static constexpr std::size_t most_plans = 32;

    std::mutex mutex_;
    std::list<std::shared_ptr<fft_plan>> plans_;
};

} // namespace

void queue_transform(const fft_job& job, const array_part& from, array_part& to) {
    worker_state& worker = *to.worker;
    const auto plans =
        std::static_pointer_cast<recent_plans>(worker.library_objects(std::make_shared<recent_plans>()));
    to.written = plans->find(worker, job)->queue(from, to);
}

} // namespace yoke::detail
