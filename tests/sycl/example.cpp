// A SYCL kernel fills a buffer, yoke sorts it, and SYCL checks it, before and after the queue is given back.
#include <yoke/sycl.hpp>

#include <iostream>

int main() try {
    constexpr int size = 100'003;
    sycl::queue queue;
    sycl::buffer<int> keys(size);
    queue.submit([&](sycl::handler& handler) {
        sycl::accessor out(keys, handler, sycl::write_only, sycl::no_init);
        handler.parallel_for(size, [=](sycl::id<1> i) { out[i] = static_cast<int>(i[0] * 7919 % size); });
    });

    yoke::worker mine = yoke::adopt(queue);
    {
        yoke::array<int> x = yoke::copy_from_buffer(mine, keys);
        yoke::sort(x);
        yoke::copy_to_buffer(mine, x, keys);
    }
    const auto count_in_place = [&] {
        sycl::buffer<int> count(1);
        queue.submit([&](sycl::handler& handler) {
            sycl::accessor in(keys, handler, sycl::read_only);
            const auto total = sycl::reduction(count, handler, sycl::plus<>(),
                                               sycl::property::reduction::initialize_to_identity());
            handler.parallel_for(sycl::range(size), total, [=](sycl::id<1> i, auto& sum) {
                sum += in[i] == static_cast<int>(i[0]) ? 1 : 0;
            });
        });
        return sycl::host_accessor(count)[0];
    };
    const int while_lent = count_in_place();
    yoke::remove(mine);
    return while_lent == size && count_in_place() == size ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
