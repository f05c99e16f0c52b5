/// Dense products, beside cuBLAS and CLBlast.
#include "shapes/table.hpp"

#include <fmt/core.h>
#include <yoke/ocl.hpp>

#ifdef YOKE_HAS_CLBLAST
#include <clblast.h>
#endif

namespace yoke::bench {
namespace {

#ifdef YOKE_HAS_CLBLAST
template <class T>
outcome by_clblast(const dense_job<T>& job) {
    static const ocl::queue queue(ocl::context(team::current()[0].device()), team::current()[0].device());
    static const team lent(adopt(queue));
    const std::size_t n = job.side;
    const auto matrix = [&] { return ocl::buffer(queue.context(), n * n * sizeof(T)); };
    const ocl::buffer a = matrix(), b = matrix(), c = matrix();
    copy_to_buffer(array<T>(lent, job.a), a.get());
    copy_to_buffer(array<T>(lent, job.b), b.get());
    cl_command_queue raw = queue.get();
    constexpr auto in_rows = clblast::Layout::kRowMajor;
    constexpr auto as_it_is = clblast::Transpose::kNo;
    const auto check = [](clblast::StatusCode status) {
        if (status != clblast::StatusCode::kSuccess) throw std::runtime_error("CLBlast refuses a product");
    };
    std::size_t bytes = 0;
    check(
        clblast::GemmTempBufferSize<T>(in_rows, as_it_is, as_it_is, n, n, n, 0, n, 0, n, 0, n, &raw, bytes));
    const ocl::buffer scratch(queue.context(), bytes + 1);
    const double seconds = seconds_of([&] {
        check(clblast::Gemm<T>(in_rows, as_it_is, as_it_is, n, n, n, 1, a.get(), 0, n, b.get(), 0, n, 0,
                               c.get(), 0, n, &raw, nullptr, scratch.get()));
        queue.finish();
    });
    return {"CLBlast", seconds, samples_of(copy_from_buffer<T>(lent, c.get(), n * n))};
}
#endif

template <class T>
void time_product(const char* type, std::size_t side) {
    const dense_job<T> job{side, random_values<T>(side * side, 1), random_values<T>(side * side, 2)};
    outcomes peers = by_cublas(job);
#ifdef YOKE_HAS_CLBLAST
    peers.push_back(by_clblast(job));
#endif
    const auto ours = [&] {
        const array<T> a = reshape(array<T>(job.a), {side, side});
        const array<T> b = reshape(array<T>(job.b), {side, side});
        return time_yoke([&] { return matmul(a, b); });
    };
    print_job(fmt::format("matmul of {}, {}", side, type), ours, peers,
              100 * std::numeric_limits<T>::epsilon());
}

} // namespace

void time_products(std::size_t side) {
    for (const std::size_t each : {std::size_t{100}, side / 20, side * 125 / 1024, side * 3 / 8 - 1, side / 2,
                                   side * 625 / 1024, side}) {
        time_product<float>("float", each);
        if (team::current()[0].properties().fp64) time_product<double>("double", each);
    }
}

} // namespace yoke::bench
