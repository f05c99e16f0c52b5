#include "platform/client.hpp"

#include <cstring>
#include <random>

namespace client {
namespace {

/// Does each command to two buffers and to the host's model of them.
class modelled_buffers {
public:
    static constexpr std::size_t size = 96 * 1024;

    modelled_buffers(session& cl, unsigned seed) : cl_(cl), dice_(seed), axpy_(cl.kernel("axpy")) {
        for (std::size_t i = 0; i < 2; ++i) {
            model_[i].resize(size);
            std::memcpy(model_[i].data(), counting(size / 4).data(), size);
        }
        lent_ = model_[1];
        buffers_[0] = make(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, size, model_[0].data());
        buffers_[1] = make(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, size, lent_.data());
    }

    ~modelled_buffers() { clFinish(cl_.queue); }

    void step() {
        constexpr std::array commands{&modelled_buffers::write,     &modelled_buffers::fill,
                                      &modelled_buffers::copy,      &modelled_buffers::map,
                                      &modelled_buffers::write_box, &modelled_buffers::copy_box,
                                      &modelled_buffers::read_box,  &modelled_buffers::launch};
        to_ = below(2);
        first_ = below(size);
        count_ = 1 + below(size - first_);
        (this->*commands[below(commands.size())])();
    }

    bool agree() const {
        return std::memcmp(cl_.read(buffers_[0]).data(), model_[0].data(), size) == 0 &&
               std::memcmp(cl_.read(buffers_[1]).data(), model_[1].data(), size) == 0;
    }

private:
    using bytes = std::vector<unsigned char>;

    struct box_end {
        triple origin;
        std::size_t row;
        std::size_t slice;
        std::size_t at(std::size_t y, std::size_t z) const {
            return origin[0] + (origin[1] + y) * row + (origin[2] + z) * slice;
        }
    };

    std::size_t below(std::size_t end) { return dice_() % end; }

    /// It lasts, as a write need not block.
    const bytes& noise(std::size_t count) {
        bytes& made = sent_.emplace_back(count);
        std::iota(made.begin(), made.end(), static_cast<unsigned char>(dice_()));
        return made;
    }

    triple some_region() { return {1 + below(300), 1 + below(20), 1 + below(4)}; }

    box_end some_end(const triple& region) {
        const std::size_t row = region[0] + below(2) * below(200);
        return {{below(30'000), below(3), below(2)}, row, row * (region[1] + below(2) * below(4))};
    }

    static void copy_in_model(const bytes& from, const box_end& a, bytes& to, const box_end& b,
                              const triple& region) {
        for (std::size_t z = 0; z < region[2]; ++z)
            for (std::size_t y = 0; y < region[1]; ++y)
                std::memcpy(&to[b.at(y, z)], &from[a.at(y, z)], region[0]);
    }

    void write() {
        const bytes& from = noise(count_);
        check(clEnqueueWriteBuffer(cl_.queue, buffers_[to_], below(2) == 0, first_, count_, from.data(), 0,
                                   nullptr, nullptr));
        std::memcpy(&model_[to_][first_], from.data(), count_);
    }

    void fill() {
        const bytes& pattern = noise(std::size_t{1} << below(8));
        const std::size_t first = first_ / pattern.size() * pattern.size();
        const std::size_t count = std::max<std::size_t>(count_ / pattern.size(), 1) * pattern.size();
        check(clEnqueueFillBuffer(cl_.queue, buffers_[to_], pattern.data(), pattern.size(), first, count, 0,
                                  nullptr, nullptr));
        for (std::size_t i = 0; i < count; ++i) model_[to_][first + i] = pattern[i % pattern.size()];
    }

    void copy() {
        const std::size_t from = below(size - count_ + 1);
        check(clEnqueueCopyBuffer(cl_.queue, buffers_[1 - to_], buffers_[to_], from, first_, count_, 0,
                                  nullptr, nullptr));
        std::memcpy(&model_[to_][first_], &model_[1 - to_][from], count_);
    }

    void map() {
        const cl_map_flags access = std::array<cl_map_flags, 3>{CL_MAP_READ, CL_MAP_READ | CL_MAP_WRITE,
                                                                CL_MAP_WRITE_INVALIDATE_REGION}[below(3)];
        void* const view = clEnqueueMapBuffer(cl_.queue, buffers_[to_], CL_TRUE, access, first_, count_, 0,
                                              nullptr, nullptr, nullptr);
        ASSERT_NE(view, nullptr);
        EXPECT_TRUE(to_ == 0 || view == &lent_[first_]);
        EXPECT_TRUE((access & CL_MAP_READ) == 0 || std::memcmp(view, &model_[to_][first_], count_) == 0);
        if (access != CL_MAP_READ)
            std::memcpy(view, std::memcpy(&model_[to_][first_], noise(count_).data(), count_), count_);
        check(clEnqueueUnmapMemObject(cl_.queue, buffers_[to_], view, 0, nullptr, nullptr));
    }

    void write_box() {
        const triple region = some_region();
        const box_end a = some_end(region);
        const box_end b = some_end(region);
        const bytes& from = noise(size);
        check(clEnqueueWriteBufferRect(cl_.queue, buffers_[to_], CL_FALSE, b.origin.data(), a.origin.data(),
                                       region.data(), b.row, b.slice, a.row, a.slice, from.data(), 0, nullptr,
                                       nullptr));
        copy_in_model(from, a, model_[to_], b, region);
    }

    void copy_box() {
        const triple region = some_region();
        const box_end a = some_end(region);
        const box_end b = some_end(region);
        check(clEnqueueCopyBufferRect(cl_.queue, buffers_[1 - to_], buffers_[to_], a.origin.data(),
                                      b.origin.data(), region.data(), a.row, a.slice, b.row, b.slice, 0,
                                      nullptr, nullptr));
        copy_in_model(model_[1 - to_], a, model_[to_], b, region);
    }

    void read_box() {
        const triple region = some_region();
        const box_end a = some_end(region);
        const box_end b = some_end(region);
        bytes got(size);
        bytes expected(size);
        check(clEnqueueReadBufferRect(cl_.queue, buffers_[to_], CL_TRUE, a.origin.data(), b.origin.data(),
                                      region.data(), a.row, a.slice, b.row, b.slice, got.data(), 0, nullptr,
                                      nullptr));
        copy_in_model(model_[to_], a, expected, b, region);
        EXPECT_TRUE(got == expected);
    }

    void launch() {
        const std::size_t items = (size / 4) >> below(3);
        const std::size_t group = 64;
        set_arguments(axpy_, buffers_[1 - to_], buffers_[to_], 1);
        check(clEnqueueNDRangeKernel(cl_.queue, axpy_, 1, nullptr, &items, &group, 0, nullptr, nullptr));
        for (std::size_t at = 0; at < 4 * items; at += 4) {
            std::array<cl_uint, 2> terms{};
            for (std::size_t i = 0; i < 2; ++i) std::memcpy(&terms[i], &model_[i][at], 4);
            terms[0] += terms[1];
            std::memcpy(&model_[to_][at], terms.data(), 4);
        }
    }

    session& cl_;
    std::mt19937 dice_;
    owned<cl_kernel> axpy_;
    std::array<bytes, 2> model_;
    bytes lent_;
    std::vector<bytes> sent_;
    std::array<owned<cl_mem>, 2> buffers_;
    std::size_t to_ = 0;
    std::size_t first_ = 0;
    std::size_t count_ = 0;
};

TEST(buffers, over_constant_memory_can_be_launched_on_and_mapped) {
    static constexpr std::array<cl_int, 4> table{1, 2, 3, 4};
    session& cl = shared();
    const auto x = make(clCreateBuffer, cl.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, sizeof table,
                        const_cast<cl_int*>(table.data()));
    const auto y = cl.buffer(ints(4));
    const auto axpy = cl.kernel("axpy");
    set_arguments(axpy, x, y, 2);
    cl.launch(axpy, 4);
    void* const mapped =
        clEnqueueMapBuffer(cl.queue, x, CL_TRUE, CL_MAP_READ, 0, sizeof table, 0, nullptr, nullptr, nullptr);
    EXPECT_EQ(mapped, table.data());
    check(clEnqueueUnmapMemObject(cl.queue, x, mapped, 0, nullptr, nullptr));
    EXPECT_EQ(cl.read(y), (ints{2, 4, 6, 8}));
}

TEST(buffers, hold_what_a_model_does_after_random_commands) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        modelled_buffers both(shared(), seed);
        for (int step = 0; step < 25; ++step) both.step();
        ASSERT_TRUE(both.agree()) << "seed " << seed;
    }
}

TEST(buffers, share_their_bytes_with_sub_buffers) {
    session& cl = shared();
    constexpr std::size_t n = 4096;
    const auto whole = cl.buffer(counting(3 * n));
    const auto part = [&](std::size_t third) {
        const cl_buffer_region region{third * n * 4, n * 4};
        return make(clCreateSubBuffer, whole, 0U, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    const auto first = part(0);
    const auto last = part(2);
    const auto axpy = cl.kernel("axpy");
    set_arguments(axpy, first, last, 2);
    cl.launch(axpy, n);
    ints expected = counting(3 * n);
    for (std::size_t i = 0; i < n; ++i) expected[2 * n + i] += 2 * expected[i];
    EXPECT_EQ(cl.read(whole), expected);
    EXPECT_EQ(cl.read(last), ints(expected.begin() + 2 * n, expected.end()));
    EXPECT_EQ(clEnqueueCopyBuffer(cl.queue, whole, last, 2 * n * 4 + 4, 0, 8, 0, nullptr, nullptr),
              CL_MEM_COPY_OVERLAP);
}

TEST(buffers, call_their_destructors_once_no_command_needs_them) {
    session& cl = shared();
    static ints calls;
    calls.clear();
    auto memory = cl.buffer(counting(8));
    for (cl_int* const mark : {new cl_int(1), new cl_int(2)})
        check(clSetMemObjectDestructorCallback(
            memory,
            [](cl_mem, void* data) { calls.push_back(*std::unique_ptr<cl_int>(static_cast<cl_int*>(data))); },
            mark));
    const auto gate = make(clCreateUserEvent, cl.context);
    const cl_event raw_gate = gate;
    ints got(8);
    check(clEnqueueReadBuffer(cl.queue, memory, CL_FALSE, 0, 32, got.data(), 1, &raw_gate, nullptr));
    memory.reset();
    EXPECT_EQ(calls, ints{});
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(cl.queue));
    EXPECT_EQ(got, counting(8));
    EXPECT_EQ(calls, (ints{2, 1}));
}

TEST(buffers, refuse_what_the_specification_forbids) {
    session& cl = shared();
    ints values(64);
    const auto largest = info<cl_ulong>(clGetDeviceInfo, cl.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    EXPECT_EQ(code_of(clCreateBuffer, cl.context, 0U, 0U, nullptr), CL_INVALID_BUFFER_SIZE);
    constexpr cl_uint nvidia = 0x10de; // Its driver takes more than it says, and so do we in front of it.
    const bool takes_more = info<cl_uint>(clGetDeviceInfo, cl.device, CL_DEVICE_VENDOR_ID) == nvidia;
    EXPECT_EQ(code_of(clCreateBuffer, cl.context, 0U, takes_more ? SIZE_MAX / 2 : largest + 1, nullptr),
              CL_INVALID_BUFFER_SIZE);
    EXPECT_EQ(code_of(clCreateBuffer, cl.context, 0U, 4U, values.data()), CL_INVALID_HOST_PTR);
    EXPECT_EQ(code_of(clCreateBuffer, cl.context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4U, nullptr),
              CL_INVALID_VALUE);
    const auto closed = cl.buffer(values, CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY);
    const cl_buffer_region odd{1, 8};
    EXPECT_EQ(code_of(clCreateSubBuffer, closed, 0U, CL_BUFFER_CREATE_TYPE_REGION, &odd),
              CL_MISALIGNED_SUB_BUFFER_OFFSET);
    EXPECT_EQ(code_of(clCreateSubBuffer, closed, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &odd),
              CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueReadBuffer(cl.queue, closed, CL_TRUE, 0, 4, values.data(), 0, nullptr, nullptr),
              CL_INVALID_OPERATION);
    EXPECT_EQ(
        clEnqueueWriteBuffer(cl.queue, closed, CL_TRUE, SIZE_MAX, 4, values.data(), 0, nullptr, nullptr),
        CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueWriteBuffer(cl.queue, closed, CL_TRUE, 0, 4, values.data(), 1, nullptr, nullptr),
              CL_INVALID_EVENT_WAIT_LIST);
    EXPECT_EQ(clEnqueueUnmapMemObject(cl.queue, closed, values.data(), 0, nullptr, nullptr),
              CL_INVALID_VALUE);
    EXPECT_EQ(
        clEnqueueWriteBuffer(session().queue, closed, CL_TRUE, 0, 4, values.data(), 0, nullptr, nullptr),
        CL_INVALID_CONTEXT);
    EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(cl.queue.get())), CL_INVALID_MEM_OBJECT);
    const triple corner{};
    const triple beside{4, 0, 0};
    const auto copy_columns = [&](std::size_t width) {
        return clEnqueueCopyBufferRect(cl.queue, closed, closed, corner.data(), beside.data(),
                                       triple{width, 4, 1}.data(), 16, 0, 16, 0, 0, nullptr, nullptr);
    };
    EXPECT_EQ(copy_columns(4), CL_SUCCESS);
    EXPECT_EQ(copy_columns(5), CL_MEM_COPY_OVERLAP);
}

constexpr cl_image_format four_ints{CL_RGBA, CL_SIGNED_INT32};

TEST(images, go_through_kernels_maps_and_copies_with_their_pitches) {
    session& cl = shared();
    constexpr std::size_t side = 64;
    constexpr std::size_t pitch = 4 * (side + 3);
    ints pixels = counting(pitch * side);
    const cl_image_desc padded{CL_MEM_OBJECT_IMAGE2D, side, side, 0, 0, pitch * 4};
    const cl_image_desc plain{CL_MEM_OBJECT_IMAGE2D, side, side};
    const auto from =
        make(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &four_ints, &padded, pixels.data());
    const auto to = make(clCreateImage, cl.context, 0U, &four_ints, &plain, nullptr);
    const triple corner{};
    const triple all{side, side, 1};
    const cl_int4 mark{{-1, -2, -3, -4}};
    check(clEnqueueFillImage(cl.queue, from, &mark, triple{5, 6, 0}.data(), triple{1, 1, 1}.data(), 0,
                             nullptr, nullptr));
    std::memcpy(&pixels[6 * pitch + 20], &mark, sizeof mark);
    std::size_t row = 0;
    auto* const view = static_cast<cl_int*>(
        clEnqueueMapImage(cl.queue, from, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, triple{1, 2, 0}.data(),
                          triple{2, 2, 1}.data(), &row, nullptr, 0, nullptr, nullptr, nullptr));
    ASSERT_NE(view, nullptr);
    EXPECT_EQ(view[row / 4], pixels[3 * pitch + 4]);
    view[row / 4] = pixels[3 * pitch + 4] = 77;
    check(clEnqueueUnmapMemObject(cl.queue, from, view, 0, nullptr, nullptr));

    const auto program =
        cl.built(R"(kernel void twice(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagei(to, at, 2 * read_imagei(from, how, at));
    })");
    const auto twice = make(clCreateKernel, program, "twice");
    const auto sampler =
        make(clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    set_arguments(twice, from, sampler, to);
    check(clEnqueueNDRangeKernel(cl.queue, twice, 2, nullptr, all.data(), nullptr, 0, nullptr, nullptr));
    const auto packed = cl.buffer(ints(4 * side * side));
    check(
        clEnqueueCopyImageToBuffer(cl.queue, to, packed, corner.data(), all.data(), 0, 0, nullptr, nullptr));
    ints expected;
    for (std::size_t i = 0; i < pixels.size(); ++i)
        if (i % pitch < 4 * side) expected.push_back(2 * pixels[i]);
    EXPECT_EQ(cl.read(packed), expected);
    EXPECT_EQ(clEnqueueReadImage(cl.queue, to, CL_TRUE, triple{1, 0, 0}.data(), all.data(), 0, 0,
                                 pixels.data(), 0, nullptr, nullptr),
              CL_INVALID_VALUE);
}

TEST(images, share_their_bytes_with_the_buffer_that_they_are_made_of) {
    session& cl = shared();
    ints expected = counting(4096);
    const auto bytes = cl.buffer(expected);
    cl_image_desc row{CL_MEM_OBJECT_IMAGE1D_BUFFER, 1024};
    row.buffer = bytes;
    const auto image = make(clCreateImage, cl.context, 0U, &four_ints, &row, nullptr);
    const ints pixel{9, 8, 7, 6};
    check(clEnqueueWriteImage(cl.queue, image, CL_TRUE, triple{1000, 0, 0}.data(), triple{1, 1, 1}.data(), 0,
                              0, pixel.data(), 0, nullptr, nullptr));
    std::ranges::copy(pixel, &expected[4000]);
    EXPECT_EQ(cl.read(bytes), expected);
    check(clEnqueueWriteBuffer(cl.queue, bytes, CL_TRUE, 16, 16, pixel.data(), 0, nullptr, nullptr));
    ints got(4);
    check(clEnqueueReadImage(cl.queue, image, CL_TRUE, triple{1, 0, 0}.data(), triple{1, 1, 1}.data(), 0, 0,
                             got.data(), 0, nullptr, nullptr));
    EXPECT_EQ(got, pixel);
}

} // namespace
} // namespace client
