#pragma once

#include "yoke/array/functor.hpp"
#include "yoke/compile/source.hpp"

#include <initializer_list>
#include <string>

namespace yoke {
namespace detail {

struct signature_type {
    data_type type;
    bool is_bool = false;
};

/// The first of `types` is the result's.
YOKE_API std::shared_ptr<const device_function> make_function(const source& code, const std::string& name,
                                                              std::initializer_list<signature_type> types);

} // namespace detail

template <class Signature>
class function;

/// A function of OpenCL C that expressions call for each element. It is a value, and any thread may use it.
///
///     yoke::function<float(float, float)> payoff(yoke::source::from_file("options.cl"), "payoff");
///     float total = yoke::sum(payoff(prices, 100));
///
/// Its result must depend on its arguments alone. The source declares a registered struct under the host's
/// name. Mistakes in the source, a signature other than the one given here, and a struct with another layout
/// throw `build_error` when the expression first runs.
template <detail::element Result, detail::element... Parameters>
class function<Result(Parameters...)> {
    static_assert(sizeof...(Parameters) >= 1 && sizeof...(Parameters) <= detail::most_operands,
                  "a yoke::function takes 1 to 16 arguments");

public:
    /// Reads the files that `code` includes. Throws `argument_error` if `code` has compiler options.
    function(const source& code, const std::string& name)
        : callee_(
              detail::make_function(code, name,
                                    {{detail::type_of<Result>(), std::is_same_v<Result, bool>},
                                     {detail::type_of<Parameters>(), std::is_same_v<Parameters, bool>}...})) {
    }

    function(const function&) = default; // no move, which would leave an empty function behind
    function& operator=(const function&) = default;

    /// Each argument is an array, an expression or a scalar, and is converted as by `cast`.
    expr<Result> operator()(expr<Parameters>... arguments) const {
        detail::graph operands[] = {detail::graph_of(std::move(arguments))...};
        return detail::expr_of<Result>(detail::with_valid_bools<Result>(
            detail::call_node(callee_, detail::type_of<Result>(), operands)));
    }

private:
    std::shared_ptr<const detail::device_function> callee_;
};

} // namespace yoke
