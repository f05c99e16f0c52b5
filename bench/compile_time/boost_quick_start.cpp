// The job of examples/quick_start.cpp, written as Boost.Compute's manual would have it.
#include <boost/compute.hpp>

#include <vector>

int main() try {
    namespace compute = boost::compute;
    const std::size_t w = 1920, h = 1080;
    std::vector<float> image(w * h), blurred(w * h);
    image[500 * w + 700] = 9;

    compute::command_queue& queue = compute::system::default_queue();
    compute::program program = compute::program::create_with_source_file("blur.cl", queue.get_context());
    program.build();
    compute::kernel blur(program, "blur");
    const compute::vector<float> from(image.begin(), image.end(), queue);
    const compute::vector<float> to(w * h, queue.get_context());
    blur.set_args(from, to, static_cast<int>(w), static_cast<int>(h));
    queue.enqueue_nd_range_kernel(blur, compute::dim(0, 0), compute::dim(w, h), compute::dim(8, 8));
    compute::copy(to.begin(), to.end(), blurred.begin(), queue);

    return blurred[501 * w + 701] > 0.999F && blurred[502 * w + 701] == 0 ? 0 : 1;
} catch (...) {
    return 1;
}
