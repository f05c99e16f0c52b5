#include "cli/command_fixture.hpp"
#include "cli/files/input_file.hpp"
#include "yoke/base/error.hpp"

#include <zlib.h>

namespace yoke::test {
namespace {

std::string file_read_from(const std::string& name) {
    const cli::npy_array array = cli::read_input(name).array;
    return cli::npy_preamble(array.type, array.shape) + std::string(array.bytes.data(), array.bytes.size());
}

std::string in_bytes(std::size_t number, int count) {
    std::string bytes;
    for (int i = 0; i < count; ++i) bytes += static_cast<char>(number >> (8 * i));
    return bytes;
}

/// An archive of one deflated entry, put together from the format's description, that claims to unpack to
/// `size`.
std::string archive_of(const std::string& content, std::size_t size, std::size_t filler = 0) {
    uLongf length = compressBound(content.size());
    std::string packed(length, '\0');
    const auto* const bytes = reinterpret_cast<const Bytef*>(content.data());
    compress(reinterpret_cast<Bytef*>(packed.data()), &length, bytes, content.size());
    packed = packed.substr(2, length - 6) + std::string(filler, '\0');
    const std::string facts = in_bytes(45, 4) + in_bytes(8, 6) +
                              in_bytes(crc32_z(0, bytes, content.size()), 4) + in_bytes(packed.size(), 4) +
                              in_bytes(0xffffffff, 4) + in_bytes(5, 2) + in_bytes(12, 2);
    const std::string name = "a.npy" + in_bytes(1, 2) + in_bytes(8, 2) + in_bytes(size, 8);
    const std::string entry = "PK\3\4" + facts + name + packed;
    const std::string directory = "PK\1\2" + in_bytes(45, 2) + facts + std::string(14, '\0') + name;
    return entry + directory + "PK\5\6" + in_bytes(0, 4) + in_bytes(1, 2) + in_bytes(1, 2) +
           in_bytes(directory.size(), 4) + in_bytes(entry.size(), 4) + in_bytes(0, 2);
}

testing::AssertionResult npz_is_refused(const std::string& bytes,
                                        std::initializer_list<std::string_view> words) {
    const scratch_folder folder;
    return throws<argument_error>([&] { cli::read_input(folder.write("a.npz", bytes)); }, words);
}

TEST(npz, an_array_of_any_archive_of_numpys_is_that_of_its_plain_file) {
    for (const std::string name : {"stored.npz", "deflated.npz"}) {
        EXPECT_EQ(file_read_from(fixture_path(name + ":floats")), fixture("f4.npy"));
        EXPECT_EQ(file_read_from(fixture_path(name + ":a:b")), fixture("i2.npy"));
    }
    EXPECT_EQ(file_read_from(fixture_path("zip64.npz")), fixture("f4.npy"));
}

TEST(npz, an_array_may_be_long_and_pack_well_or_badly) {
    std::vector<unsigned> values(1 << 19);
    for (unsigned i = 1; i < values.size() / 2; ++i) values[i] = values[i - 1] * 1664525 + 1013904223;
    const std::string content = npy_bytes("<u4", "(524288,)", values);
    const scratch_folder folder;
    EXPECT_TRUE(file_read_from(folder.write("with:colon", archive_of(content, content.size()))) == content);
}

TEST(npz, a_missing_or_wrong_name_is_refused_with_those_that_exist) {
    const auto refuses = [](const std::string& name, std::initializer_list<std::string_view> words) {
        return throws<argument_error>([&] { cli::read_input(fixture_path(name)); }, words);
    };
    EXPECT_TRUE(refuses("stored.npz", {"3 arrays", "floats, threes, a:b", ".npz:floats"}));
    EXPECT_TRUE(refuses("stored.npz:flots", {"'flots'", "floats, threes"}));
    EXPECT_TRUE(refuses("f4.npy:floats", {"not a .npz"}));
}

TEST(npz, a_cut_or_changed_archive_is_refused) {
    const std::string whole = fixture("zip64.npz");
    for (std::size_t size = 4; size < whole.size(); ++size)
        ASSERT_TRUE(npz_is_refused(whole.substr(0, size), {"cut short"})) << size;
    std::string changed = fixture("stored.npz");
    changed[changed.find("NUMPY") + 140] ^= 1;
    const scratch_folder folder;
    EXPECT_TRUE(throws<argument_error>([&] { cli::read_input(folder.write("a.npz", changed) + ":floats"); },
                                       {"checksum"}));
}

TEST(npz, bombs_and_false_sizes_are_refused_before_they_are_unpacked) {
    const std::string small = npy_bytes("|u1", "(1,)", std::string(1 << 20, 'x'));
    EXPECT_TRUE(npz_is_refused(archive_of(small, small.size()), {"needs 1 bytes", "1048576"}));
    const std::string boast = npy_bytes("|u1", "(1000000000,)", "x");
    EXPECT_TRUE(npz_is_refused(archive_of(boast, 1'000'000'128), {"cannot unpack to 1000000128"}));
    EXPECT_TRUE(npz_is_refused(archive_of(boast, 1'000'000'128, 1'000'000), {"does not unpack"}));
    EXPECT_TRUE(npz_is_refused(archive_of(boast, boast.size()), {"needs 1000000000 bytes"}));
}

TEST_F(command, one_array_of_an_archive_is_read_from_a_file_or_a_pipe) {
    folder.write("many.npz", fixture("deflated.npz"));
    folder.write("one.npz", fixture("zip64.npz"));
    const child_result result =
        shell("cat one.npz | yoke run k.cl --kernel scale --global 24 --local 2 --arg a=0 "
              "--in x=many.npz:threes --in y=/dev/stdin --out y=y.npy");
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(folder.read("y.npy"), fixture("f4.npy"));
}

} // namespace
} // namespace yoke::test
