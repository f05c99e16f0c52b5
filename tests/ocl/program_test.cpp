#include "rig.hpp"
#include "support/scratch_folder.hpp"

namespace yoke::test {
namespace {

TEST_P(on_driver, a_program_describes_its_kernels_and_their_arguments) {
    if (!start()) return;
    const ocl::program program = rig->program();
    std::vector<std::string> names = program.kernel_names();
    std::ranges::sort(names);
    EXPECT_EQ(names, (std::vector<std::string>{"add", "reverse", "tiled"}));

    const ocl::kernel reverse(program, "reverse");
    EXPECT_EQ(reverse.program(), program);
    EXPECT_EQ(reverse.arg_count(), 2U);
    const ocl::arg_info shared = reverse.arg(1).value();
    EXPECT_EQ(shared.name, "shared");
    EXPECT_EQ(shared.type, "int*");
    EXPECT_EQ(shared.address, cl_uint{CL_KERNEL_ARG_ADDRESS_LOCAL});
    EXPECT_TRUE(throws<ocl::error>([&] { reverse.arg(2); }, {"'reverse'"}));
    EXPECT_TRUE(
        throws<ocl::error>([&] { ocl::kernel(program, "ad").get(); }, {"'ad'", "its kernels", "tiled"}));
}

TEST_P(on_driver, a_failed_build_throws_the_compilers_log) {
    if (!start()) return;
    EXPECT_TRUE(throws<build_error>([&] { rig->program("kernel void f() { no_such_thing = 1; }"); },
                                    {"clBuildProgram", "no_such_thing", rig->device.name()}));
}

TEST(program, shows_the_written_names_that_pocl_changes) {
    const device_rig rig;
    const ocl::program built = rig.program("kernel void normalize(global int* length, int step) {}");
    EXPECT_EQ(built.kernel_names(), std::vector<std::string>{"normalize"});
    const ocl::kernel function(built, "normalize");
    EXPECT_EQ(function.name(), "normalize");
    EXPECT_EQ(function.arg(0).value().name, "length");
    EXPECT_TRUE(throws<ocl::error>([&] { function.arg(2); }, {"'normalize'"}));
    EXPECT_TRUE(
        throws<ocl::error>([&] { ocl::kernel(built, "dot").get(); }, {"its kernels are 'normalize'"}));
    EXPECT_TRUE(
        throws<build_error>([&] { rig.program("kernel void f(int step, int step) {}"); }, {"'step'"}));
}

TEST_P(on_driver, a_binary_runs_in_another_context) {
    if (!start()) return;
    const std::string binary = rig->program().binary(rig->device);
    const device_rig other(rig->device);
    const ocl::program loaded = ocl::program::from_binary(other.context, other.device, binary);
    loaded.build();
    EXPECT_EQ(other.added_by(loaded), (std::vector{11, 12}));
}

TEST(program, has_a_binary_for_each_of_its_devices_and_no_other) {
    const std::vector<ocl::device> all = pocl_devices();
    const ocl::context pair({all.at(0), all.at(1)});
    const ocl::program built = ocl::program::from_source(pair, rig_source);
    built.build();
    const ocl::program loaded =
        ocl::program::from_binaries(pair, {}, {built.binary(all[0]), built.binary(all[1])});
    loaded.build();
    EXPECT_EQ(ocl::kernel(loaded, "add").arg_count(), 2U);
    EXPECT_TRUE(throws<argument_error>([&] { built.binary(all.at(2)); }, {"not made for"}));
    EXPECT_TRUE(throws<argument_error>([&] { ocl::program::from_binaries(pair, {}, {"x"}); }, {"2 devices"}));
}

TEST_P(on_driver, parts_are_compiled_with_headers_and_linked) {
    const scratch_folder cache; // The usual one is in the checkout, whose path may have a space.
    if (GetParam() == driver::pocl && ran_in_child({"POCL_CACHE_DIR=" + cache.path()})) return;
    if (!start()) return;
    const auto compiled = [&](std::string_view text) {
        ocl::program part = ocl::program::from_source(rig->context, text);
        part.compile("", {{"plus.h", "int plus(int a, int b);\n"}});
        return part;
    };
    const ocl::program caller =
        compiled("#include \"plus.h\"\nkernel void add(global int* values, int step) {"
                 "values[get_global_id(0)] = plus(values[get_global_id(0)], step); }");
    const ocl::program callee = compiled("int plus(int a, int b) { return a + b; }");
    EXPECT_EQ(rig->added_by(ocl::program::link({caller, callee})), (std::vector{11, 12}));
    EXPECT_TRUE(throws<build_error>([&] { compiled("int f() { return no_such_thing; }"); },
                                    {"clCompileProgram", "no_such_thing"}));
    EXPECT_TRUE(throws<build_error>([&] { ocl::program::link({caller, callee}, "-no-such-option"); },
                                    {"clLinkProgram", "-no-such-option"}));
    EXPECT_TRUE(throws<argument_error>([] { ocl::program::link({}); }, {"at least one"}));
}

TEST(program, a_header_that_pocl_loses_to_a_space_in_its_cache_is_explained) {
    const scratch_folder folder;
    if (ran_in_child({"POCL_CACHE_DIR=" + folder.path("my cache")})) return;
    const ocl::program part = ocl::program::from_source(device_rig().context, "#include \"one.h\"\n");
    try {
        part.compile("", {{"one.h", "int one(void) { return 1; }\n"}});
        GTEST_SKIP() << "this version of PoCL finds the header";
    } catch (const build_error& refusal) {
        EXPECT_TRUE(mentions(refusal.what(), {"lost the header 'one.h'", "a space", "POCL_CACHE_DIR"}));
    }
}

TEST_P(on_driver, spirv_runs_in_either_byte_order) {
    if (!start()) return;
    if (rig->device.find_info<std::string>(CL_DEVICE_IL_VERSION).value_or("").empty())
        GTEST_SKIP() << rig->device.name() << " does not read SPIR-V";
    std::vector<std::uint32_t> words = spirv_that_puts_42();
    for (int order = 0; order < 2; ++order) {
        const ocl::program program = ocl::program::from_spirv(rig->context, std::as_bytes(std::span(words)));
        program.build();
        const ocl::kernel put(program, "put");
        const ocl::buffer answer = rig->buffer_of({0});
        put.set_args(answer);
        rig->queue.launch(put, {1});
        EXPECT_EQ(rig->contents(answer), std::vector{42});
        for (std::uint32_t& word : words) word = __builtin_bswap32(word);
    }
}

TEST(program, what_is_not_spirv_never_reaches_the_driver) {
    const device_rig rig;
    const auto load = [&](std::string_view bytes) {
        return [&rig, bytes] { ocl::program::from_spirv(rig.context, std::as_bytes(std::span(bytes))); };
    };
    EXPECT_TRUE(throws<argument_error>(load(""), {"0 bytes"}));
    EXPECT_TRUE(throws<argument_error>(load("kernel void f() {}   "), {"21 bytes"}));
    EXPECT_TRUE(throws<argument_error>(load("kernel void f() {}  "), {"starts with", "0x07230203"}));
}

} // namespace
} // namespace yoke::test
