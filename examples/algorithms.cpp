// The code of docs/algorithms.md.
#include <yoke/yoke.hpp>

#include <cstdio>

int main() try {
    const yoke::team team = yoke::team::all();

    yoke::array<int> desks(team, {2, 1, 2, 1, 3});
    yoke::array<float> losses(team, {5, 1, 7, 2, 4});
    yoke::array<float> large = yoke::copy_if(losses, losses > 3); // 5 7 4
    yoke::sort(large, yoke::descending);                          // 7 5 4
    yoke::array<float> running = yoke::inclusive_scan(large);     // 7 12 16
    float median = yoke::quantile(losses, 0.5);                   // 4
    yoke::sort_by_key(desks, losses);
    auto [desk, total] = yoke::reduce_by_key(desks, losses); // 1 2 3 and 3 12 4

    yoke::array<int> x(team, {3, -1, 4, -2});
    auto peaks = yoke::inclusive_scan(x, [](auto&& a, auto&& b) { return yoke::max(a, b); }); // 3 3 4 4
    yoke::sort(x, [](auto a, auto b) { return a * a < b * b; });                              // -1 -2 3 4

    const bool is_right =
        running.to_vector() == std::vector<float>{7, 12, 16} && median == 4 &&
        desk.to_vector() == std::vector{1, 2, 3} && total.to_vector() == std::vector<float>{3, 12, 4} &&
        peaks.to_vector() == std::vector{3, 3, 4, 4} && x.to_vector() == std::vector{-1, -2, 3, 4};
    std::puts(is_right ? "all results are right" : "a result is wrong");
    return is_right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
