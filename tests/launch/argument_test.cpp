/// Each argument is checked against the kernel's signature.
#include "launch/kernels.hpp"

namespace yoke::test {
namespace {

kernel store() {
    return kernel_from("store", R"(
        typedef float real;
        #define COUNT int
        kernel void store(global real* result, real value, COUNT count) { result[0] = value * count; })");
}

float stored(const argument& value, const argument& count) {
    std::vector<float> result(1);
    run(best_workers(3), store(), grid(1), out(result), value, count);
    return result[0];
}

TEST(argument, a_number_is_converted_to_the_type_behind_a_typedef_or_macro) {
    EXPECT_EQ(stored(2.5, 1), 2.5F);
    EXPECT_EQ(stored(2, std::size_t{3}), 6.0F);
    EXPECT_EQ(stored(1.5F, -2.0), -3.0F);
}

TEST(argument, a_number_that_does_not_fit_is_refused_by_name) {
    EXPECT_TRUE(
        throws<argument_error>([] { stored(1, 3'000'000'000); }, {"store.cl", "'count'", "3000000000"}));
    EXPECT_TRUE(throws<argument_error>([] { stored(1, 2.5); }, {"'count'", "2.5"}));
    EXPECT_TRUE(throws<argument_error>([] { stored(1e300, 1); }, {"'value'", "1e+300"}));
}

TEST(argument, a_wrong_kind_type_or_count_is_refused_by_name) {
    std::vector<float> floats(4);
    std::vector<float> others(4);
    std::vector<int> ints(4);
    const auto refuses = [](const std::vector<argument>& arguments,
                            std::initializer_list<std::string_view> why) {
        return throws<argument_error>([&] { run(best_workers(3), saxpy(), grid(4), arguments); }, why);
    };
    EXPECT_TRUE(refuses({2, in(floats), out(ints)}, {"argument 3 'y'", "float*", "4 elements of int"}));
    EXPECT_TRUE(refuses({2, in(floats)}, {"takes 3 arguments, but got 2", "'y'"}));
    EXPECT_TRUE(refuses({2, in(floats), out(others), 1}, {"takes 3 arguments, but got 4"}));
    EXPECT_TRUE(refuses({in(floats), in(floats), out(others)}, {"'a'", "plain value"}));
    EXPECT_TRUE(refuses({2, 2, out(others)}, {"'x'", "pass an array"}));
    EXPECT_TRUE(refuses({2, out(floats), out(others)}, {"'x'", "only read"}));
    EXPECT_TRUE(refuses({2, local_memory<float>(4), out(others)}, {"'x'", "local"}));
}

TEST(argument, a_struct_must_have_the_devices_size) {
    const kernel code = kernel_from("particles", R"(
        typedef struct { int id; float2 place; } particle;
        kernel void particles(global particle* all, particle step) {
            all[get_global_id(0)].id += step.id;
            all[get_global_id(0)].place += step.place;
        })");
    struct packed {
        int id;
        float place[2];
    };
    struct padded {
        int id;
        alignas(8) float place[2];
    };
    std::vector<packed> wrong(4);
    EXPECT_TRUE(throws<argument_error>([&] { run(best_workers(3), code, grid(3), inout(wrong), padded{}); },
                                       {"'all'", "16 bytes", "12"}));
    std::vector<padded> right(3, {1, {2, 3}});
    run(weighted_workers({1, 1, 1}), code, grid(3), inout(right).split(), padded{10, {20, 30}});
    for (const padded& each : right) EXPECT_TRUE(each.id == 11 && each.place[0] == 22 && each.place[1] == 33);
}

TEST(argument, constant_and_local_memory_work_up_to_the_devices_limits) {
    const kernel code = kernel_from("table", R"(
        kernel void table(constant int* values, local int* scratch, global int* y) {
            scratch[get_local_id(0)] = values[get_global_id(0) % 3];
            y[get_global_id(0)] = scratch[get_local_id(0)];
        })");
    std::vector<int> y(6);
    const auto look_up = [&](const std::vector<int>& values, std::size_t scratch) {
        run(weighted_workers({1, 1, 1}), code, grid(6).local(2), in(values), local_memory<int>(scratch),
            out(y).split());
    };
    look_up({4, 5, 6}, 2);
    EXPECT_EQ(y, (std::vector{4, 5, 6, 4, 5, 6}));
    EXPECT_TRUE(throws<argument_error>([&] { look_up({4, 5, 6}, 1 << 28); }, {"'scratch'", "local memory"}));
    EXPECT_TRUE(throws<argument_error>([&] { look_up(std::vector<int>(1 << 24), 2); }, {"constant memory"}));
}

TEST(argument, a_mistake_in_the_text_names_the_file_and_line) {
    const kernel code = kernel_from("typo", "kernel void typo(global int* x) {\n\n    x[0] = nonsense;\n}");
    std::vector<int> x(1);
    EXPECT_TRUE(throws<build_error>([&] { run(best_workers(3), code, grid(1), out(x).split()); },
                                    {"typo.cl:3", "nonsense"}));
}

TEST(argument, parameters_and_kernel_names_can_be_asked_for) {
    const std::vector<parameter> parameters = parameters_of(best_workers(3), saxpy(), grid(1));
    ASSERT_EQ(parameters.size(), 3U);
    EXPECT_TRUE(parameters[1].name == "x" && parameters[1].is_const && !parameters[2].is_const);
    EXPECT_EQ(kernel_names(best_workers(3), source::from_string("kernel void a() {} kernel void b() {}")),
              (std::vector<std::string>{"a", "b"}));
}

} // namespace
} // namespace yoke::test
