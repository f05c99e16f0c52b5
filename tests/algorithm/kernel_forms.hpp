/// Running an algorithm's tests in each form of its kernels, on inputs of many sizes and kinds.
#pragma once

#include "support/skips.hpp"
#include "support/teams.hpp"

#include <gtest/gtest.h>
#include <yoke/yoke.hpp>

#include <cstdlib>
#include <cstring>
#include <random>
#include <string_view>

namespace yoke::test {

/// Small tiles and runs put every edge within reach of small inputs, and are quick to build on a CPU.
inline constexpr const char* small_tiles =
    "shortest_run=256,small_sort=64,gathered_sort=0,sort_stage=8192,groups_per_unit=1,"
    "cached_run=256,surveyed_sort=1000,least_sort_tiles=16,look_back_bits=2,short_scan_tiles=0,"
    "scan.warps=2,scan.rows=3,scan.registers=0,copy_if.warps=2,copy_if.rows=2,copy_if.registers=0,"
    "runs.warps=2,runs.rows=1,histogram.warps=2,histogram.rows=1,merge.warps=2,merge.rows=3,"
    "move_bin=1024,binning.warps=2,binning.rows=2,indirect.warps=2,indirect.rows=2,"
    "sort.warps=8,sort.rows=2,pairs.warps=9,pairs.rows=2,"
    "wide_sort.warps=8,wide_sort.rows=2,wide_pairs.warps=8,wide_pairs.rows=5";

/// In the forms "cpu" and "gpu" every third group tells the others nothing, so they must do its work.
inline constexpr const char* stalled_groups = ",stalled_tiles=3,patience=16";

/// The parameter is a value of YOKE_KERNELS, or "built_in" for what users get.
class in_each_form : public testing::TestWithParam<std::string_view> {
protected:
    /// Whether every element type is worth its builds: a CPU driver takes seconds for a GPU-shaped kernel.
    /// If not, a skip is reported.
    static bool wants_every_type() {
        if (GetParam() == "cpu" || GetParam() == "built_in" || std::getenv("YOKE_TEST_LARGE") != nullptr)
            return true;
        skip_part("some element types are slow to build in this form: set YOKE_TEST_LARGE");
        return false;
    }

private:
    void SetUp() override {
        if (GetParam() == "built_in") return;
        setenv("YOKE_KERNELS", std::string(GetParam()).c_str(), 1);
        const std::string tuning =
            std::string(small_tiles) + (GetParam() != "portable" ? stalled_groups : "");
        setenv("YOKE_TUNING", tuning.c_str(), 1);
    }
    void TearDown() override {
        unsetenv("YOKE_KERNELS");
        unsetenv("YOKE_TUNING");
    }
};

#define YOKE_IN_FORMS(suite, ...)                                                                            \
    class suite : public yoke::test::in_each_form {};                                                        \
    INSTANTIATE_TEST_SUITE_P(form, suite, testing::Values(__VA_ARGS__),                                      \
                             [](const auto& form) { return std::string(form.param); })

#define YOKE_IN_EACH_FORM(suite) YOKE_IN_FORMS(suite, "built_in", "cpu", "gpu", "portable")

/// For kernels with no look-back and no warps, of which "gpu" and "portable" are the same.
#define YOKE_IN_EACH_SHAPE(suite) YOKE_IN_FORMS(suite, "built_in", "cpu", "portable")

enum class spread { random, skewed, constant };

/// Integers of the whole range, or floating values whose sums are exact. Skewed ones are mostly one of two.
template <class T>
std::vector<T> some_values(std::size_t size, spread kind, std::mt19937_64& random) {
    const auto draw = [&] { return std::is_integral_v<T> ? T(random()) : T(int(random() % 201) - 100); };
    const T common[] = {draw(), draw()};
    std::vector<T> values(size, common[0]);
    if (kind == spread::constant) return values;
    for (T& value : values)
        value = kind == spread::random || random() % 16 == 0 ? draw() : common[random() % 8 / 7];
    return values;
}

/// Calls `check(workers, values)` on one to three workers, with sizes around the edges of `small_tiles` and
/// of the built-in ones.
template <class T, class Check>
void for_many_inputs(const Check& check) {
    const char* const cap = std::getenv("YOKE_TEST_MOST_ELEMENTS");
    std::mt19937_64 random(11);
    for (const team& workers : teams_of_one_to_three()) {
        std::vector<std::size_t> sizes{1, 2, 5, 700, 4100, 70'001};
        if (workers.size() == 1)
            for (const std::size_t edge :
                 {4, 64, 256, 512, 576, 1280, 2048, 3840, 7680, 8192, 11'264, 16'384})
                sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
        for (const std::size_t size : sizes) {
            if (cap != nullptr && size > std::stoul(cap)) continue;
            for (const spread kind : {spread::random, spread::skewed, spread::constant}) {
                SCOPED_TRACE(testing::Message() << size << " elements of spread " << int(kind) << " on "
                                                << workers.size() << " workers");
                check(workers, some_values<T>(size, kind, random));
                if (testing::Test::HasFailure()) return;
            }
        }
    }
}

/// Compares bits, so NaNs and the signs of zeros count, and names only the first difference.
template <class T>
testing::AssertionResult holds(const array<T>& got, const std::vector<T>& expected) {
    if (got.size() != expected.size())
        return testing::AssertionFailure() << got.size() << " elements, not " << expected.size();
    const std::vector<T> values = got.to_vector();
    for (std::size_t i = 0; i < values.size(); ++i)
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what is compared.
        if (std::memcmp(&values[i], &expected[i], sizeof(T)) != 0)
            return testing::AssertionFailure()
                   << "element " << i << " is " << testing::PrintToString(values[i]) << ", not "
                   << testing::PrintToString(expected[i]);
    return testing::AssertionSuccess();
}

} // namespace yoke::test
