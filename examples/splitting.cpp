// The code of docs/splitting.md.
#include <yoke/yoke.hpp>

#include <cmath>
#include <iostream>

int main() try {
    const std::size_t w = 100, h = 75;
    const yoke::kernel blur(yoke::source::from_file("blur.cl"), "blur");
    std::vector<float, yoke::host_allocator<float>> image(w * h), blurred(w * h);
    image[40 * w + 50] = 9;

    const yoke::team all = yoke::team::all();
    const yoke::team equal = all.with_weights(std::vector<double>(all.size(), 1));
    const yoke::run_report report =
        yoke::run(equal, blur, yoke::grid(w, h).local(4, 4).round_up().verify(),
                  yoke::in(image).split(w).halo(1), yoke::out(blurred).split(w).overwrite(), w, h);
    std::cout << report;

    return std::abs(blurred[39 * w + 49] - 1) < 1e-6 && !report.not_split_because ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
