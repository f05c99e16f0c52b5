// Arrays that are counted, drawn or put together.
#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "dynamic/algorithms.hpp"
#include "yoke/algorithm/random.hpp"
#include "yoke/array/untyped_views.hpp"

namespace yoke::dynamic {
using namespace detail;
namespace {

template <class T>
graph drawn_reals(random_stream& stream, std::string_view kind, std::size_t size, long double a,
                  long double b) {
    const auto first = static_cast<T>(a);
    const auto second = static_cast<T>(b);
    return graph_of(kind == "normal" ? stream.normal<T>(size, first, second)
                                     : stream.uniform<T>(size, first, second));
}

} // namespace

ndarray counting(const team& home, std::size_t size) {
    return {home, dtype::int64, index_node(&home, size)};
}

ndarray drawn(const team& home, std::string_view kind, dtype type, std::size_t size, std::uint64_t seed,
              std::uint64_t draw, long double a, long double b) {
    random_stream stream(seed, draw);
    if (type == dtype::float32) return {home, type, drawn_reals<float>(stream, kind, size, a, b)};
    if (type == dtype::float64) return {home, type, drawn_reals<double>(stream, kind, size, a, b)};
    if (kind == "normal" || !is_integer(type))
        fail<type_error>("{} random numbers cannot have the type {}", kind, name_of(type));
    for (const long double end : {a, b}) scalar_as(end, type); // which throws if it is out of bounds
    graph numbers = a < 0 ? graph_of(stream.uniform<std::int64_t>(size, a, b))
                          : graph_of(stream.uniform<std::uint64_t>(size, a, b));
    return {home, type, converted_node(std::move(numbers), device_type(type))};
}

ndarray joined(std::span<const ndarray> pieces, std::size_t along) {
    std::vector<operand> all;
    for (const ndarray& each : pieces) {
        require_one_team(pieces.front().home(), each.home());
        all.push_back({&each});
    }
    const dtype type = common_type(all);
    const scoped_team here(pieces.front().home());
    std::vector<graph> graphs;
    for (const ndarray& each : pieces) graphs.push_back(each.input(type));
    return {pieces.front().home(), type, concatenated(graphs, axis(along))};
}

ndarray rolled_along(const ndarray& values, std::ptrdiff_t shift, std::size_t along) {
    return {values.home(), values.type(), rolled(values.values(reading::mapped), shift, axis(along))};
}

} // namespace yoke::dynamic
