// Finds the centres of three clouds of points, with the same sums on any number of devices.
#include <yoke/yoke.hpp>

#include <cmath>
#include <iostream>

struct point {
    float x;
    float y;
};

int main() {
    const std::size_t size = 300'000;
    const yoke::team team = yoke::team::all();
    yoke::random_stream random(42);
    const auto cloud =
        yoke::cast<float>(yoke::indices(team, size) % 3); // around (0, 0), (10, 5) and (20, 20)
    const yoke::array<float> x = random.normal(size) + 10 * cloud;
    const yoke::array<float> y = random.normal(size) + 5 * cloud * cloud;

    std::vector<point> centres{{4, 0}, {5, 1}, {15, 15}};
    const auto distance = [&](point to) { return (x - to.x) * (x - to.x) + (y - to.y) * (y - to.y); };
    auto labels = yoke::array<int>::filled(team, size, -1);
    for (int round = 0; round < 50; ++round) {
        yoke::expr<int> nearest = 0; // The loop only builds an expression, and one kernel computes it.
        yoke::expr<float> least = distance(centres[0]);
        for (int k = 1; k < std::ssize(centres); ++k) {
            const auto here = distance(centres[k]);
            nearest = yoke::where(here < least, k, nearest);
            least = yoke::min(least, here);
        }
        const yoke::array<int> old = std::exchange(labels, nearest);
        if (yoke::equal(labels, old)) break;

        for (int k = 0; k < std::ssize(centres); ++k) {
            const auto members = static_cast<float>(yoke::count(labels == k));
            const auto mean = [&](const auto& values) {
                return yoke::sum(yoke::where(labels == k, values, 0), yoke::reproducible) / members;
            };
            if (members > 0) centres[k] = {mean(x), mean(y)};
        }
    }

    const std::vector<point> truth{{0, 0}, {10, 5}, {20, 20}};
    for (std::size_t k = 0; k < centres.size(); ++k) {
        std::cout << "centre " << k << ": " << centres[k].x << ", " << centres[k].y << '\n';
        if (!(std::hypot(centres[k].x - truth[k].x, centres[k].y - truth[k].y) < 0.03)) return 1;
    }
}
