/// Expressions over vectors, complex numbers and registered structs.
#pragma once

#include "yoke/array/math.hpp"

namespace yoke {
namespace detail {

template <class T>
concept complex_number = short_vector<T> && requires(T z) { z.imag(); };

template <class A>
concept complex_array = array_like<A> && complex_number<value_t<A>>;

/// The vector type among the operands.
template <class A, class B>
using vector_t = std::conditional_t<short_vector<value_t<A>>, value_t<A>, value_t<B>>;

template <class A, class T>
concept vector_or_number = std::is_same_v<value_t<A>, T> || number<value_t<A>>;

template <class A, class B>
concept vector_operands = (array_like<A> || array_like<B>) && short_vector<vector_t<A, B>> &&
                          vector_or_number<A, vector_t<A, B>> && vector_or_number<B, vector_t<A, B>>;

template <class T, class... Members, class... A>
expr<T> zip_members(const registration<T, Members...>* /*types*/, A&&... members) {
    static_assert(sizeof...(A) == sizeof...(Members), "zip takes one argument for each member");
    graph operands[] = {graph_as<Members>(std::forward<A>(members))...};
    return expr_of<T>(compose_node(type_of<T>(), operands));
}

} // namespace detail

/// One member of each struct: `field(trades, &trade::desk)`.
template <array_like A, detail::element Member>
expr<Member> field(A&& structs, Member value_t<A>::* which) {
    const value_t<A> sample{};
    const auto offset =
        reinterpret_cast<const char*>(&(sample.*which)) - reinterpret_cast<const char*>(&sample);
    return detail::expr_of<Member>(
        detail::member_node(detail::graph_of(std::forward<A>(structs)), static_cast<std::size_t>(offset)));
}

/// One component of each vector. Throws `argument_error` if they have no such `lane`.
template <array_like A, class Component = detail::component_t<value_t<A>>>
expr<Component> component(A&& vectors, std::size_t lane) {
    return detail::expr_of<Component>(detail::lane_node(detail::graph_of(std::forward<A>(vectors)), lane));
}

/// Vectors, complex numbers or structs made of one array, expression or scalar for each member, in order.
template <detail::element T, detail::array_or_scalar... A>
expr<T> zip(A&&... members) {
    static_assert(sizeof...(A) <= detail::most_operands, "zip takes at most 16 members");
    if constexpr (detail::registered_struct<T>) {
        return detail::zip_members(static_cast<const detail::registration_of<T>*>(nullptr),
                                   std::forward<A>(members)...);
    } else {
        static_assert(sizeof...(A) == detail::lanes_of<T>, "zip takes one argument for each component");
        detail::graph operands[] = {detail::graph_as<detail::component_t<T>>(std::forward<A>(members))...};
        return detail::expr_of<T>(detail::compose_node(detail::type_of<T>(), operands));
    }
}

template <detail::complex_array A>
auto real(A&& z) {
    return yoke::component(std::forward<A>(z), 0);
}

template <detail::complex_array A>
auto imag(A&& z) {
    return yoke::component(std::forward<A>(z), 1);
}

template <detail::complex_array A>
auto conj(const A& z) {
    return yoke::zip<value_t<A>>(yoke::real(z), -yoke::imag(z));
}

template <detail::complex_array A>
auto abs(A&& z) {
    return yoke::hypot(yoke::real(z), yoke::imag(z));
}

namespace detail {

/// A number beside a vector stands in every lane, and beside a complex number is its real part.
template <class T, class A>
expr<component_t<T>> lane_of(const A& operand, std::size_t lane) {
    if constexpr (number<value_t<A>>) {
        return complex_number<T> && lane == 1 ? expr<component_t<T>>() : expr<component_t<T>>(operand);
    } else {
        return yoke::component(expr<T>(operand), lane);
    }
}

template <class T, class Make>
expr<T> from_lanes(const Make& make) {
    return [&]<std::size_t... lanes>(std::index_sequence<lanes...>) {
        return yoke::zip<T>(make(lanes)...);
    }(std::make_index_sequence<lanes_of<T>>());
}

} // namespace detail

/// Vectors are added, subtracted, multiplied and divided lane by lane, and complex numbers as such. One
/// operand may be plain numbers. Complex infinities get no special care, and may give NaN.
template <class A, class B, class T = detail::vector_t<A, B>>
    requires detail::vector_operands<A, B>
expr<T> operator+(const A& a, const B& b) {
    return detail::from_lanes<T>(
        [&](std::size_t i) { return detail::lane_of<T>(a, i) + detail::lane_of<T>(b, i); });
}

template <class A, class B, class T = detail::vector_t<A, B>>
    requires detail::vector_operands<A, B>
expr<T> operator-(const A& a, const B& b) {
    return detail::from_lanes<T>(
        [&](std::size_t i) { return detail::lane_of<T>(a, i) - detail::lane_of<T>(b, i); });
}

template <array_like A, detail::short_vector T = value_t<A>>
expr<T> operator-(const A& a) {
    return detail::from_lanes<T>([&](std::size_t i) { return -yoke::component(a, i); });
}

template <class A, class B, class T = detail::vector_t<A, B>>
    requires detail::vector_operands<A, B>
expr<T> operator*(const A& a, const B& b) {
    const auto term = [&](std::size_t i, std::size_t j) {
        return detail::lane_of<T>(a, i) * detail::lane_of<T>(b, j);
    };
    if constexpr (detail::complex_number<T> && detail::number<value_t<A>>) {
        return yoke::zip<T>(term(0, 0), term(0, 1));
    } else if constexpr (detail::complex_number<T> && detail::number<value_t<B>>) {
        return yoke::zip<T>(term(0, 0), term(1, 0));
    } else if constexpr (detail::complex_number<T>) {
        return yoke::zip<T>(term(0, 0) - term(1, 1), term(0, 1) + term(1, 0));
    } else {
        return detail::from_lanes<T>([&](std::size_t i) { return term(i, i); });
    }
}

template <class A, class B, class T = detail::vector_t<A, B>>
    requires detail::vector_operands<A, B>
expr<T> operator/(const A& a, const B& b) {
    using detail::lane_of;
    if constexpr (detail::complex_number<T> && !detail::number<value_t<B>>) {
        // Scaling keeps the square of a very large or small divisor in range.
        const auto scale = yoke::max(yoke::fabs(lane_of<T>(b, 0)), yoke::fabs(lane_of<T>(b, 1)));
        const auto x = lane_of<T>(b, 0) / scale;
        const auto y = lane_of<T>(b, 1) / scale;
        return a * yoke::zip<T>(x, -y) / (x * x + y * y) / scale;
    } else {
        return detail::from_lanes<T>([&](std::size_t i) {
            return lane_of<T>(a, i) / lane_of<T>(b, detail::complex_number<T> ? 0 : i);
        });
    }
}

/// Whether all lanes are equal.
template <class A, class B, class T = detail::vector_t<A, B>>
    requires detail::vector_operands<A, B>
expr<bool> operator==(const A& a, const B& b) {
    expr<bool> same = detail::lane_of<T>(a, 0) == detail::lane_of<T>(b, 0);
    for (std::size_t i = 1; i < detail::lanes_of<T>; ++i)
        same = same && detail::lane_of<T>(a, i) == detail::lane_of<T>(b, i);
    return same;
}

template <class A, class B, class T = detail::vector_t<A, B>>
    requires detail::vector_operands<A, B>
expr<bool> operator!=(const A& a, const B& b) {
    return !(a == b);
}

} // namespace yoke
