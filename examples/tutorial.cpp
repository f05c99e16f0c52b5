// The steps of docs/tutorial.md.
#include <yoke/yoke.hpp>

#include <iostream>

int main() try {
    yoke::team team = yoke::team::all();
    std::cout << team;

    yoke::source text = yoke::source::from_file("tutorial.cl");
    yoke::kernel brighten(text, "brighten");
    std::vector<float> pixels(1 << 20, 0.125F);
    yoke::grid items(pixels.size());

    std::cout << yoke::run(team, brighten, items, yoke::inout(pixels), 2);

    std::cout << yoke::run(team, brighten, items.verify(), yoke::inout(pixels).split(), 2);

    std::vector<int> counts(16);
    yoke::run(team, yoke::kernel(text, "count_levels"), items, yoke::in(pixels).split(),
              yoke::accumulate(counts));

    yoke::array<float> x(team, pixels);
    yoke::run(team, brighten, items, yoke::inout(x).split(), 0.5);
    x = yoke::sqrt(x) + 1;
    float energy = yoke::sum(x * x);

    return counts[8] == 1 << 20 && energy > 2.249F * (1 << 20) && energy < 2.251F * (1 << 20) ? 0 : 1;
} catch (const yoke::error& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
