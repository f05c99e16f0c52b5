#include "cli/command_fixture.hpp"
#include "cli/text_table.hpp"
#include "support/drivers.hpp"

namespace yoke::test {
namespace {

TEST_F(command, devices_lists_as_a_table_and_as_json) {
    const std::string listing = shell("yoke devices --json").out;
    EXPECT_EQ(json_at(listing, "/devices/2/type"), "\"cpu\"");
    EXPECT_EQ(json_at(listing, "/devices/2/platform"), "\"Portable Computing Language\"");
    EXPECT_EQ(json_at(listing, "/devices/2/aliases"), "[]");
    EXPECT_EQ(json_at(listing, "/devices/3"), "absent");
    EXPECT_NE(json_at(listing, "/skipped"), "absent");

    const std::string index = json_at(listing, "/devices/2/index");
    const std::string name = json_at(listing, "/devices/2/name");
    EXPECT_EQ(json_at(shell("yoke devices --json --devices " + index).out, "/devices/0/index"), index);
    EXPECT_TRUE(mentions(shell("yoke devices").out, {"\n" + index + " ", name.substr(1, name.size() - 2)}));
}

TEST_F(command, with_no_device_the_list_is_empty_and_a_run_fails) {
    const std::string nothing = "unset OCL_ICD_FILENAMES YOKE_DEVICES; OCL_ICD_VENDORS=\"$PWD\" ";
    const child_result listing = shell(nothing + "yoke devices --json");
    EXPECT_EQ(listing.status, 0);
    EXPECT_EQ(json_at(listing.out, "/devices"), "[]");
    EXPECT_TRUE(fails(nothing + "yoke run k.cl --global 1", 1, {"no OpenCL device", "install"}));
}

TEST_F(command, verbose_gives_each_property_as_the_driver_does_and_in_human_units) {
    const ocl::device device = pocl_devices().at(0);
    const std::string found = json_at(shell("yoke devices --verbose --json").out, "/devices/0/properties");
    EXPECT_EQ(json_at(found, "/max_compute_units/value"),
              std::to_string(device.info<CL_DEVICE_MAX_COMPUTE_UNITS>()));
    EXPECT_EQ(json_at(found, "/local_mem_size/value"),
              std::to_string(device.info<CL_DEVICE_LOCAL_MEM_SIZE>()));
    EXPECT_EQ(json_at(found, "/max_work_item_sizes/value/2"),
              std::to_string(device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[2]));
    EXPECT_EQ(json_items(found, "/extensions/value").size(), device.extensions().size());
    EXPECT_EQ(json_at(found, "/compiler_available/value"), "true");
    EXPECT_EQ(json_at(found, "/global_mem_cacheline_size/text"),
              "\"" + std::to_string(device.info<CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>()) + " B\"");
    EXPECT_EQ(json_at(found, "/local_mem_type/text"), "\"global\"");
    EXPECT_EQ(json_at(found, "/partition_properties/text"), "\"equally, by-counts\"");
    EXPECT_TRUE(mentions(json_at(found, "/type/value"), {"\"cpu\""}));
    EXPECT_TRUE(mentions(json_at(found, "/opencl_c_all_versions/text"), {"OpenCL C 1.2.0"}));
    EXPECT_EQ(json_at(found, "/warp_size_nv"), "absent");
    EXPECT_TRUE(mentions(shell("yoke devices --verbose --devices best").out,
                         {"global_mem_size", "iB", "all of its memory"}));
}

TEST_F(command, a_query_takes_a_name_in_any_spelling_or_a_part_of_names) {
    const std::string found =
        json_at(shell("yoke devices --json --query CL_DEVICE_VERSION --query Image2D --query warp-size").out,
                "/devices/1/properties");
    EXPECT_EQ(json_items(found, "").size(), 4U) << found;
    EXPECT_TRUE(mentions(json_at(found, "/version/value"), {"OpenCL "}));
    EXPECT_TRUE(mentions(json_at(found, "/image2d_max_height/text"), {"pixels"}));
    EXPECT_EQ(json_at(found, "/warp_size_nv/value"), "null");
    EXPECT_TRUE(fails("yoke devices --query colour", 2, {"colour", "--verbose"}));
}

TEST_F(command, measuring_gives_bandwidths_and_latencies) {
    const std::string report = shell("yoke devices --measure --devices best --json").out;
    const std::vector<std::string> figures = json_items(report, "/devices/0/measured");
    ASSERT_EQ(figures.size(), 7U) << report;
    for (const std::string& figure : figures) EXPECT_GT(std::stod(figure), 0);
    EXPECT_LT(std::stod(json_at(report, "/devices/0/measured/copy_bytes_per_second")), 1e14);
}

TEST(sizes, are_shown_in_the_largest_unit_that_fits) {
    EXPECT_EQ(cli::bytes_text(0), "0 B");
    EXPECT_EQ(cli::bytes_text(49152), "48 KiB");
    EXPECT_EQ(cli::bytes_text(3ULL << 29), "1.5 GiB");
    EXPECT_EQ(cli::bytes_text(UINT64_MAX), "16.0 EiB");
}

TEST_F(command, each_commands_help_has_an_example_and_the_version_a_number) {
    for (const std::string name : {"run", "exec", "devices", "build", "doctor", "trace", "cache", "tune"}) {
        EXPECT_TRUE(mentions(shell("yoke --help").out, {"\n  " + name + " "}));
        EXPECT_TRUE(mentions(shell("yoke " + name + " --help").out, {"Example", "\n  yoke " + name}));
    }
    EXPECT_EQ(shell("yoke --version").out, "yoke " YOKE_VERSION "\n");
}

TEST_F(command, bash_completes_commands_flags_and_selectors_and_leaves_files_to_the_shell) {
    folder.write("complete.sh",
                 "source '" YOKE_SOURCE_FOLDER "/src/cli/completion.bash'\n"
                 "COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _yoke; echo \"${COMPREPLY[*]}\"\n");
    const auto completions = [&](const std::string& line) { return shell("bash complete.sh " + line).out; };
    EXPECT_EQ(completions("yoke d"), "devices doctor\n");
    EXPECT_EQ(completions("yoke run k.cl --sp"), "--split --split-by-group\n");
    EXPECT_EQ(completions("yoke run k.cl --pixels to = u"), "uint\n");
    EXPECT_EQ(completions("yoke doctor -"), "-h --help --timeout --json\n");
    EXPECT_EQ(completions("yoke build --devices g"), "gpu\n");
    EXPECT_EQ(completions("yoke cache c"), "clear\n");
    EXPECT_EQ(completions("yoke run k"), "\n");
}

} // namespace
} // namespace yoke::test
