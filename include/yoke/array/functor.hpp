/// How algorithms call the user's transform, predicate, operator or comparison. Nothing here is meant to be
/// called by users.
#pragma once

#include "yoke/array/expr.hpp"

namespace yoke::detail {

/// Knows such as `std::plus<int>` by its form, which spares every user the compiling of <functional>.
template <class Functor>
struct functor_form;
template <template <class> class Functor, class T>
struct functor_form<Functor<T>> {
    using operand = std::remove_cv_t<T>;
    using generic = Functor<void>;
};

/// It takes elements and not the expressions `A...`, but has a twin that takes anything.
template <class Functor, class... A>
concept typed_functor =
    element<typename functor_form<Functor>::operand> && !std::is_invocable_v<const Functor&, A...> &&
    requires { typename functor_form<Functor>::generic::is_transparent; };

/// `functor(operands...)` for expressions. A typed functor converts its operands and its result as in C++.
template <class Functor, class... A>
auto called(const Functor& functor, A&&... operands) {
    if constexpr (typed_functor<Functor, A...>) {
        using form = functor_form<Functor>;
        using T = typename form::operand;
        using result = std::invoke_result_t<const Functor&, std::conditional_t<true, T, A>...>;
        return expr<result>(typename form::generic()(expr<T>(std::forward<A>(operands))...));
    } else {
        return functor(std::forward<A>(operands)...);
    }
}

/// The body of the user's binary `operation` on elements of type `T`, found by calling it on expressions.
template <class T, class Result = T, class Operation>
graph traced(const Operation& operation) {
    return graph_as<Result>(detail::called(operation, expr_of<T>(parameter_node(type_of<T>(), "op_a")),
                                           expr_of<T>(parameter_node(type_of<T>(), "op_b"))));
}

/// In a graph, truth values look like bytes.
enum class operand_values { any, truths };

/// Throws `argument_error` if `body` is plain arithmetic, and some operands show that it is not associative.
YOKE_API void require_associative(const graph& body, operand_values values);

/// `traced`, for the operator of a reduction or scan.
template <class T, class Operation>
graph traced_associative(const Operation& operation) {
    graph body = traced<T>(operation);
    require_associative(body, std::is_same_v<T, bool> ? operand_values::truths : operand_values::any);
    return body;
}

} // namespace yoke::detail
