#include "compile/device_rig.hpp"
#include "compile/type_names.hpp"
#include "fault_layer/faults.hpp"
#include "support/expect.hpp"

#include <fmt/core.h>

namespace yoke::test {
namespace {

using enum detail::kernel_form;

/// The kernel k of `text` must write 10 times its id.
void expect_form(detail::kernel_form form, std::string_view text, std::string_view reason = "") {
    SCOPED_TRACE(text);
    const detail::built_kernel built = best_rig().build(text);
    EXPECT_EQ(built.form, form) << built.reason;
    EXPECT_EQ(built.reason.empty(), form == sliced);
    EXPECT_TRUE(mentions(built.reason, {reason}));
    ASSERT_EQ(built.parameters.size(), 1U);
    EXPECT_EQ(built.parameters[0].name, "out");
    EXPECT_EQ(built.offset_arguments[0].has_value(), form == sliced);
    EXPECT_EQ(best_rig().run(built), (std::vector<cl_long>{0, 10, 20, 30}));
}

TEST(rewriting, prototypes_callers_comments_strings_and_attributes_do_not_disturb_it) {
    expect_form(sliced, R"cl(
// kernel void k(global long* out) {
kernel void k(global volatile long*);
void put(global long* out, long k) { out[get_global_id(0)] = k; }
constant char text[] = "k(global long* out) { /*";
kernel void before(global long* out, int n) { if (n) k(out); else k((out + 1)); }
__kernel __attribute__((vec_type_hint(long))) void __attribute__((work_group_size_hint(1, 1, 1)))
k /* ( */ (__global volatile long *const restrict out __attribute__((unused)) // , int n) {
          ) __attribute__((reqd_work_group_size(1, 1, 1)))
{
    local long shared[1];
    shared[0] = 10 * get_global_id(0) + __LINE__ - 12;
    barrier(CLK_LOCAL_MEM_FENCE);
    { long out = shared[0] + 1; shared[0] = out - 1; }
    put((global long*)out, shared[0]);
}
kernel void after(global long* out) { k(out); })cl");
}

TEST(rewriting, a_kernel_may_call_another) {
    expect_form(sliced,
                "kernel void inner(global long* out) { out[get_global_id(0)] = 10 * get_group_id(0); }\n"
                "kernel void k(global long out[4]) { inner(out); }");
}

TEST(rewriting, pointers_behind_typedefs_and_macros_are_sliced) {
    const std::string body = " { out[get_global_id(0)] = 10 * get_global_id(0); }";
    expect_form(sliced, "typedef global long* longs;\nkernel void k(longs out)" + body);
    expect_form(sliced, "#define KERNEL kernel void\n#define OUT(type, name) global type* name\n"
                        "KERNEL k(OUT(long, out))" +
                            body);
    expect_form(sliced, "#define UNUSED\nkernel void k(global long* out UNUSED)" + body);
}

TEST(rewriting, every_branch_of_an_if_is_rewritten) {
    const std::string body = "{ out[get_global_id(0)] = 10 * get_global_id(0); }\n";
    expect_form(sliced, "#ifdef OLD\nkernel void k(global int* a, global int* b) {\n#else\n"
                        "kernel void k(global long* out) {\n#endif\n" +
                            body + "}");
    expect_form(
        sliced,
        "#ifndef OLD\nkernel void k(global long* out)\n#else\nkernel void k(global int* out)\n#endif\n" +
            body);
    expect_form(
        sliced,
        "kernel void k(\n#ifndef OLD\nglobal long* out\n#else\nconstant int* in, global int* out\n#endif\n)" +
            body);
}

TEST(rewriting, what_cannot_be_rewritten_gets_whole_buffers) {
    const std::string body = "{ out[get_global_id(0)] = 10 * get_group_id(0); }\n";
    expect_form(whole_buffers, "#define MAKE(name) kernel void name(global long* out)\nMAKE(k)" + body,
                "made by a macro");
    expect_form(whole_buffers,
                "#define CALL k(p)\nkernel void k(global long* out)" + body +
                    "kernel void other(global long* p) { CALL; }",
                "being rewritten");
    // Were only the head rewritten, the body would see the constant.
    expect_form(whole_buffers,
                "constant long out[1] = {0};\nkernel void k(global long* out)\n#ifdef OLD\n{}\n#else\n" +
                    body + "#endif");
}

TEST(rewriting, what_gets_round_the_prelude_is_not_split) {
    const std::string text =
        "kernel void k(global long* out) { out[get_global_id(0)] = 10 * get_global_id(0); }";
    const std::string redefinition = "#define get_global_id(d) (int)get_global_id(d)\n";
    expect_form(unsplittable, redefinition + text, "redefines get_global_id");
    expect_form(unsplittable, "void yoke_group_id(void) {}\n" + text, "work-item functions");
    expect_form(sliced, "#ifdef __CUDACC__\n" + redefinition +
                            "int id() { asm(\"mov.u32 %0, %%ctaid.x;\"); }\n#endif\n" + text);
    EXPECT_EQ(best_rig().build("constant char ptx[] = \"mov.u32 %0, %ctaid.x;\";\n" + text).reason,
              "it reads its work-group's id from the hardware");
    EXPECT_EQ(best_rig().build("size_t id(uint) __asm__(\"_Z13get_global_idj\");\n" + text).reason,
              "it calls a work-item function by a driver's own name");
}

TEST(rewriting, a_text_may_redefine_the_built_in_types) {
    expect_form(sliced, R"(
typedef long wide;
#define long int
#define char short
kernel void k(global wide* out) { out[get_global_id(0)] = 10 * get_global_id(0); })");
    const auto built = best_rig().build(
        "#define long int\n#define float long\ntypedef float real;\nkernel void k(global real* out) {}");
    EXPECT_EQ(built.parameters.at(0).element, element_type_of<std::int32_t>);
}

TEST(rewriting, a_text_may_bring_its_own_linear_id) {
    expect_form(sliced, R"(
#if __OPENCL_C_VERSION__ < 200
size_t get_global_linear_id(void) { return get_global_id(0) - get_global_offset(0); }
#endif
kernel void k(global long* out) { out[get_global_id(0)] = 10 * get_global_linear_id(); })");
}

TEST(rewriting, each_buffer_has_its_own_offset) {
    const device_rig& rig = best_rig();
    const auto built = rig.build(R"(
struct in { long value; };
kernel void k(constant struct in* in, local long* scratch, int add,
              global const struct in* more, global long (*out)[1]) {
    size_t i = get_global_id(0);
    scratch[0] = in[i].value + more[i].value;
    out[i][0] = scratch[0] + add;
})");
    ASSERT_EQ(built.offset_arguments, (std::vector<std::optional<unsigned>>{5, {}, {}, 6, 7}))
        << built.reason;
    const ocl::kernel function(built.program, "k");
    const ocl::buffer in = rig.upload({0, 1, 2});
    const ocl::buffer more = rig.upload({0, 0, 10, 20});
    const ocl::buffer out = rig.upload({0, 0});
    function.set_args(in, ocl::local_bytes{8}, 100, more, out, cl_ulong{999} * 8, cl_ulong{998} * 8,
                      cl_ulong{1000} * 8);
    rig.launch(function, detail::range_of_chunk(sliced, {}, {2000}, {1}, {1000, 1002}));
    EXPECT_EQ(rig.download(out), (std::vector<cl_long>{111, 122}));
    EXPECT_EQ(built.parameters[4].element, (element_type{scalar_type::i64, 8}));
}

TEST(signature, the_common_case_is_one_build_and_no_launch) {
    if (ran_with_faults()) return;
    const auto built = best_rig().build(R"(
#define REAL float
kernel __attribute__((reqd_work_group_size(4, 2, 1)))
void k(global const REAL* a, __global unsigned int b[], constant float3* c, local short* d, global void* e,
       const ulong n, uchar16 v, global half* h) {
    local int own[100];
    own[get_local_id(0)] = b[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    b[1] = own[n];
})");
    EXPECT_EQ(faults::calls("clBuildProgram"), 1U);
    EXPECT_EQ(faults::calls("clEnqueueNDRangeKernel"), 0U);
    using enum parameter_kind;
    using enum scalar_type;
    EXPECT_EQ(built.parameters,
              (std::vector<parameter>{
                  {"a", "global const float*", global_pointer, true, {f32, 4}, {{"", 0, f32, 1}}},
                  {"b", "global uint*", global_pointer, false, {u32, 4}, {{"", 0, u32, 1}}},
                  {"c", "constant float3*", constant_pointer, true, {f32, 16}, {{"", 0, f32, 3}}},
                  {"d", "local short*", local_pointer, false, {i16, 2}, {{"", 0, i16, 1}}},
                  {"e", "global void*", global_pointer, false, {opaque, 1}, {}},
                  {"n", "ulong", value, false, {u64, 8}, {{"", 0, u64, 1}}},
                  {"v", "uchar16", value, false, {u8, 16}, {{"", 0, u8, 16}}},
                  {"h", "global half*", global_pointer, false, {f16, 2}, {{"", 0, f16, 1}}}}));
    EXPECT_EQ(built.required_work_group, (std::array<std::size_t, 3>{4, 2, 1}));
    EXPECT_EQ(built.local_memory, ocl::kernel(built.program, "k").work_group(best_rig().device).local_memory);
    // PoCL 5 reports 0 for this kernel.
    if (best_rig().device.platform().info<CL_PLATFORM_VERSION>().find("PoCL 5") == std::string::npos) {
        EXPECT_GE(built.local_memory, 400U);
    }
    EXPECT_GE(built.max_work_group, 8U);
    EXPECT_EQ(built.alignment, 16U);
}

TEST(signature, offsets_that_would_pass_the_devices_limit_are_not_added) {
    device_rig small("best");
    small.facts.max_parameter_size = 24;
    const auto built = small.build("kernel void k(global int* a, global int* b) {}");
    EXPECT_EQ(built.form, whole_buffers);
    EXPECT_EQ(ocl::kernel(built.program, "k").arg_count(), 2U);
}

std::vector<std::string> elements_of(const detail::built_kernel& built) {
    std::vector<std::string> names;
    names.reserve(built.parameters.size());
    for (const parameter& each : built.parameters) names.push_back(to_string(each.element));
    return names;
}

TEST(signature, the_compiler_says_what_is_behind_typedefs_and_structs) {
    const auto built = best_rig().build(R"(
#ifdef WIDE
typedef long real;
typedef struct { long x, y, z; } point;
#else
typedef float real;
typedef struct { real x, y, z; } point;
#endif
typedef real pair[2];
typedef struct __attribute__((aligned(16))) body { point at; const float2 speed[2]; pair more;
    union { float m, w; }; } body;
struct mixed { int id; float2 at; };
typedef struct { unsigned char r, g, b; } pixel;
typedef struct { int a; uint b; } signs;
typedef short2 sample;
kernel void k(global real* a, real b, global point* c, global const body* d, struct mixed e, constant pixel* f,
              global signs* g, local sample* h, global pair* i, global signed char* j) {})");
    EXPECT_EQ(elements_of(built),
              (std::vector<std::string>{"float", "float", "float[3]", "float[12]", "a 16-byte struct",
                                        "uchar[3]", "a 8-byte struct", "short[2]", "float[2]", "char"}));
    EXPECT_EQ(built.parameters[0].type, "global real*");
    EXPECT_EQ(built.form, sliced);
}

std::string members_of(const parameter& declared) {
    std::string text;
    for (const element_member& each : declared.members)
        text += fmt::format("{}@{}:{}*{} ", each.name, each.offset, name_of(each.scalar), each.count);
    return text;
}

TEST(signature, members_are_those_of_the_branches_that_are_taken) {
    const auto built = best_rig().build(R"(
#define PACKED __attribute__((packed))
#define VECTOR(type, n) type##n
#define MORE int more;
#ifdef __cplusplus
extern "C" {
#endif
#if COMPLEX
typedef struct { float re, im; } number;
#elif !defined(WIDE)
typedef float3 number;
#else
typedef struct { long low, high; } number;
#endif
typedef enum { red, green } colour;
typedef struct { short x; char y; } corner;
typedef struct {
    number length;
#ifdef DEBUG
    int line;
#endif
    corner corners[2];
    VECTOR(int, 2) grid[2][3];
    colour shade;
    union { float f; uint bits; };
    struct { uchar tag; } inner;
} shape;
typedef struct PACKED { char a; uint b; } PACKED tight;
typedef struct { float first; MORE } partly;
#ifdef __cplusplus
}
#endif
void helper(void) { typedef struct { int other; } tight; }
kernel void k(global number* a, global shape* b, tight c, global partly* d, colour e) {})");
    EXPECT_EQ(members_of(built.parameters[0]), "@0:float*3 ");
    EXPECT_EQ(
        members_of(built.parameters[1]),
        "length@0:float*3 corners[0].x@16:short*1 corners[0].y@18:char*1 corners[1].x@20:short*1 "
        "corners[1].y@22:char*1 grid@24:int*12 shade@72:opaque*4 bits@76:opaque*4 inner.tag@80:uchar*1 ");
    EXPECT_EQ(members_of(built.parameters[2]), "a@0:char*1 b@1:uint*1 ");
    EXPECT_EQ(members_of(built.parameters[3]), "first@0:float*1 ");
    EXPECT_EQ(built.parameters[3].element, (element_type{scalar_type::opaque, 8}));
    EXPECT_NE(built.parameters[4].element.scalar, scalar_type::opaque);
    EXPECT_EQ(detail::decode_notes(detail::encode_notes(built)).value().parameters, built.parameters);
}

TEST(signature, a_type_that_cannot_be_probed_spares_the_others) {
    const auto built = best_rig().build(R"(
typedef float real;
struct hidden;
kernel void k(global real* a, global struct hidden* b) {})");
    EXPECT_EQ(elements_of(built), (std::vector<std::string>{"float", "a 1-byte struct"}));
}

TEST(signature, an_image_has_its_type_its_access_and_the_functions_that_may_get_it) {
    if (!best_rig().device.info<CL_DEVICE_IMAGE_SUPPORT>()) GTEST_SKIP() << "the device has no images";
    const auto built = best_rig().build(R"(
typedef sampler_t way;
#define LABEL(at) read_imageui(labels, how, at).x
int first(read_only image1d_array_t rows, sampler_t how) { return read_imagei(rows, how, (int2)0).x; }
kernel void other(write_only image2d_t to) { write_imageui(to, (int2)0, (uint4)1); }
kernel void k(image3d_t labels, read_only image1d_array_t rows, write_only image2d_t to, image1d_t unread,
              way how, global int* c) {
    write_imagef(to, (int2)0, (float4)(LABEL((int4)0) + first(rows, how) + get_image_width(unread)));
})");
    using enum image_type;
    using enum image_access;
    EXPECT_EQ(built.parameters[0].image, (image_parameter{image3d, read_only, false, false, true}));
    EXPECT_EQ(built.parameters[1].image, (image_parameter{image1d_array, read_only, false, true, true}));
    EXPECT_EQ(built.parameters[2].image, (image_parameter{image2d, write_only, true, false, false}));
    EXPECT_EQ(built.parameters[3].image, (image_parameter{image1d, read_only, false, false, false}));
    EXPECT_EQ(built.parameters[2].type, "write_only image2d_t");
    EXPECT_EQ(built.parameters[2].kind, parameter_kind::image);
    EXPECT_EQ(built.parameters[4].kind, parameter_kind::sampler);
    EXPECT_EQ(built.offset_arguments, (std::vector<std::optional<unsigned>>{{}, {}, {}, {}, {}, 6}));
    EXPECT_EQ(detail::decode_notes(detail::encode_notes(built)).value().parameters, built.parameters);
}

TEST(signature, a_kernel_has_the_dimensions_that_the_text_it_reaches_asks_for) {
    const source text = source::from_string(R"(
#define ROW get_global_id(1)
#define ID get_global_id
size_t depth(void) { return get_group_id(2); }
size_t column(void) { return get_global_id(0); }
kernel void none(global int* a) { *a = get_global_size(2); }
kernel void line(global int* a) { a[column()] = 1; }
kernel __attribute__((vec_type_hint(int))) void plane(global int* a) { a[ROW + column()] = 1; }
kernel void box(global int* a) { a[depth()] = 1; }
kernel void any(global int* a, int d) { a[get_local_id(d)] = 1; }
kernel void renamed(global int* a) { a[ID(0)] = 1; })");
    std::vector<std::optional<unsigned>> found;
    for (const char* name : {"none", "line", "plane", "box", "any", "renamed"})
        found.push_back(kernel(text, name).dimensions());
    EXPECT_EQ(found, (std::vector<std::optional<unsigned>>{0, 1, 2, 3, {}, {}}));
    const source made = source::from_string(
        "#define MAKE(name) kernel void name(global int* a) { a[get_global_id(1)] = 1; }\nMAKE(k)");
    EXPECT_EQ(kernel(made, "k").dimensions(), std::nullopt);
}

TEST(signature, kernel_names_come_from_the_text_if_it_is_plain_and_else_from_the_compiler) {
    if (ran_with_faults()) return;
    const device_rig& rig = best_rig();
    const auto names_in = [&](const std::string& text) {
        auto names = detail::list_kernel_names(rig.context, rig.device, rig.facts, source::from_string(text));
        std::ranges::sort(names);
        return names;
    };
    using names = std::vector<std::string>;
    const std::string one = "kernel void one(void) {}\n";
    const std::string two = one + "#define MAKE(n) kernel void made_##n(int a) {}\nMAKE(a)";
    EXPECT_EQ(names_in("// kernel void none(\nvoid helper(void) {}\n" + one), names{"one"});
    EXPECT_EQ(faults::calls("clBuildProgram"), 0U);
    EXPECT_EQ(names_in(two), (names{"made_a", "one"}));
    EXPECT_EQ(names_in("#define one other\n" + one), names{"other"});
    EXPECT_EQ(names_in("#if 0\n" + one + "#endif"), names{});
    EXPECT_TRUE(
        throws<argument_error>([&] { rig.build(two); }, {"user.cl has no kernel 'k'", "'one'", "'made_a'"}));
    EXPECT_TRUE(throws<argument_error>([&] { rig.build(""); }, {"it has none"}));
}

TEST(signature, alignment_is_that_of_the_widest_type_mentioned) {
    const std::vector<std::pair<std::string_view, std::size_t>> cases{
        {"global uchar* p; // float16\n \"double8\" myfloat4 float5", 1},
        {"global float* p; int i;", 4},
        {"global float* p; ((global float16*)p)[0];", 64},
        {"#define VECTOR double3\n", 32},
        {"struct __attribute__((aligned(256))) s;", 256},
        {"struct __attribute__((aligned(2 * N))) s;", 128},
        {"typedef float v __attribute__((ext_vector_type(8)));", 128},
        {"#define WIDTH 8\n#define VECTOR(t, n) t##n\nVECTOR(float, WIDTH)", 32}};
    for (const auto& [text, bytes] : cases)
        EXPECT_EQ(detail::assumed_alignment(detail::lex(text)), bytes) << text;
}

} // namespace
} // namespace yoke::test
