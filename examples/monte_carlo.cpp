// Prices call options for four desks from random scenarios, and finds the value at risk of holding one.
#include <yoke/yoke.hpp>

#include <cmath>
#include <iostream>

namespace {

constexpr float spot = 100, rate = 0.03F, volatility = 0.2F;

const char* const option_code = R"(
    float call_value(float shock, float strike, float spot, float rate, float volatility) {
        const float in_a_year = spot * exp(rate - 0.5f * volatility * volatility + volatility * shock);
        return exp(-rate) * fmax(in_a_year - strike, 0.0f);
    })";

double black_scholes(double strike) {
    const auto chance_below = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
    const double d = (std::log(spot / strike) + rate) / volatility + volatility / 2;
    return spot * chance_below(d) - strike * std::exp(-rate) * chance_below(d - volatility);
}

} // namespace

int main() {
    const std::size_t paths = 400'000;
    const yoke::function<float(float, float, float, float, float)> call_value(
        yoke::source::from_string(option_code), "call_value");
    yoke::random_stream random(7);
    const auto shocks = random.normal(paths);

    // The paths are never stored, and their sum does not depend on how they are split.
    const auto deep_calls = call_value(shocks, 50, spot, rate, volatility);
    const float price = yoke::sum(deep_calls, yoke::reproducible) / paths;
    const yoke::array<float> losses = price - deep_calls;
    const float value_at_risk = yoke::quantile(losses, 0.99);
    std::cout << "price " << price << ", 99% value at risk " << value_at_risk << '\n';

    // Each path belongs to one desk, and each desk has its own strike.
    yoke::array<int> desks = random.uniform<int>(paths, 0, 3);
    yoke::array<float> values = call_value(shocks, 90 + 10 * desks, spot, rate, volatility);
    yoke::sort_by_key(desks, values);
    const auto totals = yoke::reduce_by_key(desks, values);
    const yoke::array<float> means = totals.values / yoke::run_length_encode(desks).values;

    const double worst_spot = spot * std::exp(rate - volatility * volatility / 2 - 2.32635 * volatility);
    const double expected_risk = black_scholes(50) - std::exp(-rate) * (worst_spot - 50);
    bool is_right =
        std::abs(price - black_scholes(50)) < 0.15 && std::abs(value_at_risk - expected_risk) < 0.4;
    for (std::size_t k = 0; k < 4; ++k) {
        std::cout << "desk " << totals.keys[k] << ": " << means[k] << '\n';
        is_right = is_right && std::abs(means[k] - black_scholes(90 + 10 * totals.keys[k])) < 0.25;
    }
    return is_right ? 0 : 1;
}
