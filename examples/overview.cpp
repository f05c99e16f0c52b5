// Arrays, a fused expression, a selection and a sort, as in the README.
#include <yoke/yoke.hpp>

int main() {
    const yoke::team team = yoke::team::all();
    const std::vector<float> image{0.25F, 1, 0.75F, 0, 2}, blurred(5);

    yoke::array<float> x(team, image), y(team, blurred);
    y = 2 * x + yoke::sin(y);
    float energy = yoke::sum(x * y);
    yoke::array<float> bright = yoke::copy_if(x, x > 0.5F);
    yoke::sort(bright, yoke::descending);
    std::vector<float> result = bright.to_vector();

    return energy == 11.25F && result == std::vector<float>{2, 1, 0.75F} ? 0 : 1;
}
