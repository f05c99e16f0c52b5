#include "cli/files/input_file.hpp"
#include "cli/test_files.hpp"
#include "support/expect.hpp"
#include "yoke/base/error.hpp"

#include <numeric>
#include <sys/stat.h>

namespace yoke::test {
namespace {

std::string slice_of(const cli::input_array& input, cli::index_range range) {
    if (!input.slices) return "no slices";
    const cli::page_memory bytes = input.slices->read(range);
    return range.empty() ? "" : std::string(bytes.data(), range.size());
}

TEST(npy_slices, any_bytes_of_any_form_are_those_of_numpys_plain_file) {
    for (const std::string name :
         {"b1", "i2", "f4", "c8", "c16", "five_axes", "zero_d", "empty", "particles"}) {
        for (const char* const form : {".npy", ".big_fortran.npy"}) {
            const cli::input_array input = cli::open_input(fixture_path(name + form));
            const std::size_t size = input.array.whole_bytes();
            const std::string plain = fixture(name + ".npy");
            const std::string data = plain.substr(plain.size() - size);
            for (std::size_t begin = 0; begin <= size; begin += 1 + size / 29)
                for (std::size_t end = size; end >= begin && end <= size; end -= 1 + size / 23)
                    ASSERT_EQ(slice_of(input, {begin, end}), data.substr(begin, end - begin))
                        << name << form << " from " << begin << " to " << end;
        }
    }
}

TEST(npy_slices, fortran_files_larger_than_the_buffer_are_right_with_long_and_short_columns) {
    const scratch_folder folder;
    for (const auto& [rows, columns] : {std::pair(400'000, 3), std::pair(3, 400'000), std::pair(2000, 600)}) {
        std::vector<int> by_column(std::size_t{1'200'000});
        for (int i = 0; i < rows * columns; ++i) by_column[i] = i % rows * columns + i / rows;
        std::string file =
            npy_bytes("<i4", "(" + std::to_string(rows) + ", " + std::to_string(columns) + ")", by_column);
        folder.write("f.npy", file.replace(file.find("False"), 5, "True "));
        const cli::input_array input = cli::open_input(folder.path("f.npy"));
        for (const auto& [first, count] :
             {std::pair(1, 1'000'001), std::pair(800'005, 399'995), std::pair(7, 1)}) {
            std::vector<int> expected(count);
            std::iota(expected.begin(), expected.end(), first);
            EXPECT_TRUE(values_in<int>(slice_of(
                            input, {first * sizeof(int), (first + count) * sizeof(int)})) == expected)
                << rows << " rows, from " << first;
        }
    }
}

TEST(npy_slices, a_cut_file_and_a_pipe_are_refused_at_once) {
    const scratch_folder folder;
    const std::string whole = fixture("f4.npy");
    folder.write("cut.npy", whole.substr(0, whole.size() - 1));
    EXPECT_TRUE(throws<argument_error>([&] { cli::open_input(folder.path("cut.npy")); }, {"96 bytes", "95"}));
    ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
    EXPECT_TRUE(throws<argument_error>([&] { cli::open_input(folder.path("pipe")); }, {"pipe", "save it"}));
}

} // namespace
} // namespace yoke::test
