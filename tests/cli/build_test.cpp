#include "cli/command_fixture.hpp"
#include "cli/offline_build/diagnostics.hpp"
#include "cli/offline_build/object_file.hpp"
#include "support/drivers.hpp"

namespace yoke::test {
namespace {

/// Runs on the best device, so on a GPU where there is one.
class build : public command {
protected:
    child_result built(const std::string& flags) const { return shell("yoke build --devices best " + flags); }
};

const std::string caller = "int twice(int x);\nkernel void call(global int* y) { y[0] = twice(21); }\n";
const std::string callee = "int twice(int x) { return 2 * x; }\n";

TEST_F(build, describes_each_kernel) {
    folder.write("my headers/size.h", "#define SIDE (2 * HALF)\n");
    folder.write("a.cl", R"(#include "size.h"
        kernel __attribute__((reqd_work_group_size(SIDE, 1, 1)))
        void turn(global const float* x, global float* y, constant int* k, local int* room, uint n) {
            local float tile[1024];
            tile[k[get_local_id(0)]] = x[n];
            barrier(CLK_LOCAL_MEM_FENCE);
            y[get_global_id(0)] = tile[n] + room[0];
        }
        kernel void idle() {})");
    const std::string flags = "a.cl -I 'my headers' -D HALF=4";
    const child_result result = built(flags + " --json");
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(json_at(result.out, "/builds/0/kernels/0/signature"), "\"idle()\"");
    const std::string turn = json_at(result.out, "/builds/0/kernels/1");
    EXPECT_EQ(json_at(turn, "/signature"),
              "\"turn(global const float* x, global float* y, constant int* k, local int* room, uint n)\"");
    EXPECT_EQ(json_at(turn, "/required_work_group"), "[8,1,1]");
    EXPECT_GE(std::stoul(json_at(turn, "/work_group_limit")), 8U);
    EXPECT_GE(std::stoul(json_at(turn, "/preferred_multiple")), 1U);
    EXPECT_GE(std::stoul(json_at(turn, "/local_memory_bytes")), 4096U);
    EXPECT_TRUE(mentions(built(flags).out,
                         {"  idle()\n", "(requires 8 x 1 x 1)", "local memory 4", "private memory"}));
}

TEST_F(build, gives_the_file_line_and_column_of_a_mistake_and_saves_nothing) {
    folder.write("inner.h", "\r\nint f(void) { return oops; }\r\n");
    folder.write("a.cl", "#include \"inner.h\"\nkernel void k() {}\n");
    const child_result result = built("a.cl --save out --json");
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(mentions(result.err, {"\ninner.h:2:22: error: ", "oops"}));
    EXPECT_EQ(json_at(result.out, "/ok"), "false");
    EXPECT_TRUE(mentions(json_at(result.out, "/builds/0/diagnostics/0"),
                         {R"("file":"inner.h")", R"("line":2)", R"("column":22)", R"("severity":"error")"}));
    EXPECT_FALSE(folder.has("out"));
}

TEST_F(build, a_warning_fails_only_on_request) {
    folder.write("a.cl", "#warning mind\nkernel void k() {}\n");
    const child_result result = shell("POCL_KERNEL_CACHE=0 yoke build a.cl");
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(mentions(result.err, {"a.cl:1:2: warning: mind"}));
    EXPECT_EQ(shell("yoke build a.cl --options -Werror").status, 1);
}

TEST_F(build, a_saved_part_links_later_into_a_binary_that_runs) {
    folder.write("call.cl", caller);
    folder.write("twice.cl", callee);
    ASSERT_EQ(built("twice.cl --compile-only --save parts").status, 0);
    const child_result linked = built("call.cl parts/twice.clo --save out --json");
    ASSERT_EQ(linked.status, 0) << linked.err;
    const std::string index = json_at(linked.out, "/builds/0/indices/0");
    EXPECT_EQ(json_at(linked.out, "/saved"), "[\"out/call." + index + ".bin\"]");

    const worker best = team::matching(index)[0];
    const auto program =
        ocl::program::from_binary(best.context(), best.device(), folder.read("out/call." + index + ".bin"));
    program.build();
    const ocl::kernel call(program, "call");
    int answer = 0;
    const ocl::buffer memory(best.context(), sizeof answer);
    call.set_args(memory);
    best.queue().read(memory, 0, sizeof answer, &answer, best.queue().launch(call, {1})).wait();
    EXPECT_EQ(answer, 42);
}

TEST_F(build, sources_are_linked_once_for_like_devices_and_a_missing_function_fails) {
    folder.write("call.cl", caller);
    folder.write("twice.cl", callee);
    folder.write("other.cl", "int thrice(int x) { return 3 * x; }\n");
    const std::string report = shell("yoke build call.cl twice.cl --json").out;
    EXPECT_EQ(json_items(report, "/builds/0/indices").size(), 3U);
    EXPECT_EQ(json_at(report, "/builds/0/kernels/0/signature"), "\"call(global int* y)\"");
    const child_result unlinked = built("call.cl other.cl");
    EXPECT_EQ(unlinked.status, 1);
    EXPECT_TRUE(mentions(unlinked.err, {"do not link"}));
}

TEST_F(build, a_part_may_have_a_kernel_without_parameters) {
    folder.write("call.cl", caller + "kernel void idle(void) {}\n");
    folder.write("twice.cl", callee);
    ASSERT_EQ(built("call.cl --compile-only --save parts").status, 0);
    for (const std::string part : {"call.cl", "parts/call.clo"}) {
        const child_result linked = built("twice.cl " + part);
        EXPECT_EQ(linked.status, 0) << linked.err;
        EXPECT_TRUE(mentions(linked.out, {"  call(", "  idle()\n"}));
    }
}

TEST_F(build, refuses_bad_input_before_a_driver_sees_it) {
    const std::string foreign = cli::encode_object({{"an abacus", "beads"}});
    folder.write("foreign.clo", foreign);
    folder.write("cut.clo", foreign.substr(0, foreign.size() - 1));
    folder.write("text.clo", caller);
    folder.write("sub/k.cl", callee);
    EXPECT_TRUE(fails("yoke build gone.cl", 2, {"gone.cl", "No such file"}));
    EXPECT_TRUE(fails("yoke build foreign.clo", 2, {"foreign.clo", "not compiled for"}));
    EXPECT_TRUE(fails("yoke build cut.clo", 2, {"cut.clo", "damaged"}));
    EXPECT_TRUE(fails("yoke build text.clo", 2, {"text.clo", "not a part"}));
    EXPECT_TRUE(fails("yoke build foreign.clo --compile-only", 2, {"compiled already"}));
    EXPECT_TRUE(fails("yoke build k.cl --save x.npy", 2, {"x.npy", "folder"}));
    EXPECT_TRUE(fails("yoke build k.cl sub/k.cl --compile-only --save parts", 2, {"k.clo"}));
    EXPECT_TRUE(fails("yoke build k.cl --devices abacus", 2, {"abacus"}));
}

TEST(diagnostics, every_drivers_form_becomes_one) {
    cli::compiler_log log;
    log.add("error: a:b.cl:3:10: no 'x'\nwarning: m.cl:4:1 <Spelling=m.h:1:2>: odd\n\n"
            "c.cl:5:6: fatal error: gone\n  y = x;\nstarted at 12:30:59: fine");
    EXPECT_EQ(log.text,
              "a:b.cl:3:10: error: no 'x'\nm.cl:4:1: warning: odd\nc.cl:5:6: error: gone\n  y = x;\n"
              "started at 12:30:59: fine\n");
    ASSERT_EQ(log.diagnostics.size(), 3U);
    EXPECT_EQ(log.diagnostics[0].file, "a:b.cl");
}

} // namespace
} // namespace yoke::test
