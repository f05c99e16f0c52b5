// Elements that a device does not see as the host does: subnormal floats, and bools that are not 0 or 1.
#include "algorithm/kernel_forms.hpp"
#include "fault_layer/faults.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

namespace {

using yoke::array;
using yoke::test::holds;
using yoke::test::weighted_workers;
using floats = std::vector<float>;
using bytes = std::vector<std::uint8_t>;

constexpr float tiny = std::numeric_limits<float>::denorm_min();
constexpr float least_normal = std::numeric_limits<float>::min();

/// As `ran_with_faults`. The disk cache would hand out programs that were built without the option.
bool ran_on_flushing_devices(std::vector<std::string> settings = {}) {
    settings.emplace_back("YOKE_CACHE=off");
    if (yoke::test::ran_with_faults(std::move(settings))) return true;
    yoke::test::faults::flush_subnormals(nullptr);
    const array<float> x(weighted_workers({1}), {tiny});
    EXPECT_EQ(array<float>(x * 3.0F)[0], 0) << "the device does not flush";
    return false;
}

/// A bit for each comparison and kin, on the host or in an expression.
template <class T, class Sign>
auto answers(const T& a, const T& b, const T& smaller, const T& larger, const Sign& sign) {
    return (a == b) | (a != b) << 1 | (a < b) << 2 | (a <= b) << 3 | (a > b) << 4 | (a >= b) << 5 | !a << 6 |
           (smaller == a) << 7 | (larger == a) << 8 | (smaller == b) << 9 | (larger == b) << 10 |
           (-a < b) << 11 | (sign > 0) << 12;
}

TEST(subnormals, compare_in_expressions_as_on_the_host) {
    if (ran_on_flushing_devices()) return;
    floats host_a;
    floats host_b;
    std::vector<int> expected;
    floats specials{0, tiny, 2 * tiny, least_normal - tiny, least_normal, 1, INFINITY, NAN};
    for (std::size_t i = 0; i < 8; ++i) specials.push_back(-specials[i]);
    for (const float a : specials)
        for (const float b : specials) {
            host_a.push_back(a);
            host_b.push_back(b);
            expected.push_back(answers(a, b, std::fmin(a, b), std::fmax(a, b), a) | (std::fabs(a) > b) << 13 |
                               int(!(b < a)) << 14);
        }
    const yoke::scoped_team use(weighted_workers({1}));
    const yoke::expr<float> a = array<float>(host_a);
    const yoke::expr<float> b = array<float>(host_b);
    EXPECT_TRUE(holds(array<int>(answers(a, b, yoke::min(a, b), yoke::max(a, b), yoke::sign(a)) |
                                 (yoke::abs(a) > b) << 13 | yoke::cast<int>(yoke::step(a, b)) << 14),
                      expected));
    EXPECT_EQ(array<double>(a)[16], double{tiny});
}

void expect_exact_extremes_and_runs() {
    floats host(1003);
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = float(int(i / 2 % 200) - 50) * tiny;
    array<float> x(weighted_workers({1, 2}), host);
    EXPECT_EQ(yoke::argmax(x), 398U);
    EXPECT_EQ(yoke::min(x), -50 * tiny);
    host.erase(std::unique(host.begin(), host.end()), host.end());
    EXPECT_TRUE(holds(yoke::run_length_encode(x).keys, host));
    yoke::unique(x);
    EXPECT_TRUE(holds(x, host));
}

TEST(subnormals, have_extremes_and_runs) {
    if (!ran_on_flushing_devices()) expect_exact_extremes_and_runs();
}

TEST(subnormals, have_extremes_and_runs_in_the_kernels_of_a_gpu) {
    if (!ran_on_flushing_devices(
            {"YOKE_KERNELS=portable", std::string("YOKE_TUNING=") + yoke::test::small_tiles}))
        expect_exact_extremes_and_runs();
}

TEST(subnormals, are_counted_found_and_sorted) {
    if (ran_on_flushing_devices()) return;
    const yoke::scoped_team use(weighted_workers({1}));
    array<float> x{0, 3 * tiny, -tiny, 2 * tiny, tiny};
    EXPECT_EQ(yoke::count(x), 4U);
    EXPECT_EQ(yoke::find(x, 2 * tiny), 3U);
    EXPECT_EQ(yoke::search(x, array<float>{2 * tiny, tiny}), 3U);
    yoke::sort(x, std::less{});
    EXPECT_TRUE(holds(x, {-tiny, 0, tiny, 2 * tiny, 3 * tiny}));
    EXPECT_EQ(yoke::lower_bound(x, tiny), 2U);
}

/// An array into which a kernel has written `host`, byte for byte.
array<bool> written_by_a_kernel(const yoke::team& workers, const bytes& host) {
    const yoke::kernel copy(
        yoke::source::from_string("kernel void copy(global const uchar* from, global uchar* to) {"
                                  "    to[get_global_id(0)] = from[get_global_id(0)];}"),
        "copy");
    array<bool> result(workers, host.size());
    yoke::run(workers, copy, yoke::grid(host.size()), yoke::in(host), yoke::out(result));
    return result;
}

TEST(stored_bools, are_true_for_any_byte_but_zero) {
    bytes host(100'000);
    std::vector<std::int64_t> odd;
    for (std::size_t i = 1; i < host.size(); i += 2) {
        host[i] = i % 4 == 1 ? 255 : 2;
        odd.push_back(std::int64_t(i));
    }
    const array<bool> flags = written_by_a_kernel(weighted_workers({1, 2}), host);
    ASSERT_EQ(yoke::count(flags), 50'000U);
    EXPECT_EQ(yoke::count(flags.slice(1, 4)), 2U);
    EXPECT_EQ(yoke::count(yoke::add_sat(flags, flags)), 50'000U);
    EXPECT_TRUE(holds(yoke::copy_if(yoke::indices(host.size()), flags), odd));
    EXPECT_EQ(yoke::inclusive_scan(flags)[99'999], 50'000U);
    EXPECT_TRUE(holds(yoke::histogram(flags, 2), {50'000, 50'000}));
    EXPECT_TRUE(holds(array<std::uint8_t>(yoke::gather(flags, yoke::indices(4))), {0, 1, 0, 1}));

    std::array<bool, 4> first{};
    flags.copy_to(first);
    EXPECT_EQ(std::bit_cast<std::uint32_t>(first),
              std::bit_cast<std::uint32_t>(std::array{false, true, false, true}));
    EXPECT_EQ(std::bit_cast<std::uint8_t>(flags[1]), 1);

    array<bool> keys = flags;
    array<std::int64_t> order = yoke::indices(flags.team(), flags.size());
    yoke::sort_by_key(keys, order, yoke::descending);
    EXPECT_TRUE(holds(array<std::int64_t>(order.slice(0, odd.size())), odd));
}

struct lamp {
    std::uint8_t level;
    bool is_on;
};
YOKE_STRUCT(lamp, level, is_on);

struct room {
    lamp lamps[2];
    std::array<bool, 2> doors;
    bool is_let;
    std::uint8_t number;
};
YOKE_STRUCT(room, lamps, doors, is_let, number);

TEST(stored_bools, are_true_for_any_byte_but_zero_inside_structs_and_vectors) {
    using room_bytes = std::array<std::uint8_t, sizeof(room)>;
    const room_bytes host{7, 2, 8, 255, 0, 4, 128, 9};
    const array<room> rooms(weighted_workers({1}), std::span(reinterpret_cast<const room*>(host.data()), 1));
    const room_bytes expected{7, 1, 8, 1, 0, 1, 1, 9};
    EXPECT_EQ(std::bit_cast<room_bytes>(rooms[0]), expected);
    EXPECT_EQ(std::bit_cast<room_bytes>(rooms.to_vector()[0]), expected);

    const yoke::function<lamp(int)> lit(
        yoke::source::from_string("typedef struct { uchar level, is_on; } lamp;\n"
                                  "lamp lit(int level) { lamp made = {level, level}; return made; }"),
        "lit");
    const auto number = field(rooms, &room::number);
    EXPECT_EQ(yoke::sum(field(rooms, &room::is_let) + 10 * yoke::component(field(rooms, &room::doors), 1) +
                        100 * field(lit(number), &lamp::is_on) + 1000 * number),
              9111);
}

} // namespace
