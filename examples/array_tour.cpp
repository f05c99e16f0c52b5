// The code of the pages on arrays, functions, reductions and searching.
#include <yoke/yoke.hpp>

#include <iostream>

struct trade {
    int desk;
    float value;
};
YOKE_STRUCT(trade, desk, value);

namespace {

bool arrays(const yoke::team& team) {
    std::vector<float> host{1, 2, 3, 4};
    yoke::array<float> x(team, host);
    auto y = yoke::array<float>::filled(team, 4, 10);
    y = 2 * x + yoke::where(x > 2, y, 0); // one kernel, and no temporary
    float energy = yoke::sum(x * y);      // one pass
    std::vector<float> result = y.to_vector();

    return energy == 130 && result == std::vector<float>{2, 4, 16, 18};
}

bool functions(const yoke::team& team) {
    yoke::array<float> prices(team, {90, 105, 120});

    auto code = yoke::source::from_string("float payoff(float s, float k) { return fmax(s - k, 0.0f); }");
    yoke::function<float(float, float)> payoff(code, "payoff");
    float total = yoke::sum(payoff(prices, 100));

    yoke::array<trade> trades = yoke::zip<trade>(yoke::indices(3) % 2, prices);
    auto by_value = [](auto a, auto b) {
        return yoke::field(a, &trade::value) < yoke::field(b, &trade::value);
    };
    trade biggest = trades[yoke::argmax(trades, by_value)];

    return total == 25 && biggest.value == 120;
}

bool searching(const yoke::team& team) {
    yoke::array<int> edges(team, {10, 20, 30}), ages(team, {35, 4, 20});

    std::size_t first_child = yoke::find(ages < 18);
    yoke::array<int> brackets = yoke::upper_bound(edges, ages);

    return first_child == 1 && brackets.to_vector() == std::vector{3, 0, 2};
}

bool random_numbers() {
    yoke::random_stream random(2026);
    auto x = random.uniform(1'000'000), y = random.uniform(1'000'000);
    double pi = 4 * yoke::mean(x * x + y * y < 1); // the points are never stored

    return pi > 3.13 && pi < 3.15;
}

} // namespace

int main() {
    const yoke::team team = yoke::team::all();
    const bool is_right = arrays(team) && functions(team) && searching(team) && random_numbers();
    std::cout << (is_right ? "all right\n" : "WRONG\n");
    return is_right ? 0 : 1;
}
