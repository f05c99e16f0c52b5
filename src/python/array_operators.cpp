/// The operators of `yoke.Array`, and the elementwise functions.
#include "dynamic/algorithms.hpp"
#include "dynamic/elementwise.hpp"
#include "python/array_object.hpp"
#include "python/waiting.hpp"

#include <fmt/core.h>

namespace yoke::python {
namespace {

using dynamic::elementwise_function;

nb::object result_for(const elementwise_function& function, std::initializer_list<nb::handle> given) {
    const operand_list operands(given);
    return nb::cast(waiting([&] { return applied(function, operands.all()); }));
}

nb::object operator_result(const elementwise_function& function, nb::handle a, nb::handle b) {
    if (!operand_list::takes(a) || !operand_list::takes(b)) return nb::borrow(Py_NotImplemented);
    return result_for(function, {a, b});
}

nb::object updated(const elementwise_function& function, nb::handle self, nb::handle other) {
    const auto& target = nb::cast<const ndarray&>(self);
    if (target.is_scalar() || !operand_list::takes(other)) return operator_result(function, self, other);
    keep_if_named(other, 1);
    const operand_list both{self, other};
    waiting([&] { apply_in_place(function, target, both[1]); });
    return nb::borrow(self);
}

nb::object matrix_product(nb::handle a, nb::handle b) {
    if (!operand_list::takes(a) || !operand_list::takes(b)) return nb::borrow(Py_NotImplemented);
    const operand_list both{a, b};
    if (both[0].array == nullptr || both[1].array == nullptr)
        throw argument_error("a matrix product takes no plain number; use * instead");
    return nb::cast(waiting([&] { return multiplied(*both[0].array, *both[1].array); }));
}

template <class Method>
void bind_binary(nb::class_<ndarray>& array, const std::string& stem, const Method& method) {
    const std::string name = "__" + stem + "__";
    const char* const other = stem == "eq" || stem == "ne" ? "object" : "numpy.typing.ArrayLike";
    const std::string signature = fmt::format("def {}(self, other: {}, /) -> Array", name, other);
    array.def(name.c_str(), method, nb::arg().none(), nb::sig(signature.c_str()));
}

void bind_function(nb::module_& core, const elementwise_function& function) {
    const std::string doc = fmt::format("{} for each element.", function.summary);
    const std::string signature =
        fmt::format("def {}({}, /) -> Array", function.name,
                    function.arity == 1 ? "x: numpy.typing.ArrayLike"
                                        : "x1: numpy.typing.ArrayLike, x2: numpy.typing.ArrayLike");
    const elementwise_function* const own = &function;
    if (function.arity == 1)
        core.def(
            function.name, [own](nb::handle x) { return result_for(*own, {x}); }, nb::sig(signature.c_str()),
            doc.c_str());
    else
        core.def(
            function.name, [own](nb::handle a, nb::handle b) { return result_for(*own, {a, b}); },
            nb::sig(signature.c_str()), doc.c_str());
}

struct python_operator {
    std::string stem;
    const char* function;
};

} // namespace

void bind_operators(nb::module_& core, nb::class_<ndarray>& array) {
    for (const elementwise_function& function : dynamic::elementwise_functions())
        bind_function(core, function);

    using operators = std::initializer_list<python_operator>;
    for (const auto& [stem, name] : operators{{"add", "add"},
                                              {"sub", "subtract"},
                                              {"mul", "multiply"},
                                              {"truediv", "divide"},
                                              {"floordiv", "floor_divide"},
                                              {"mod", "remainder"},
                                              {"pow", "pow"},
                                              {"and", "bitwise_and"},
                                              {"or", "bitwise_or"},
                                              {"xor", "bitwise_xor"},
                                              {"lshift", "bitwise_left_shift"},
                                              {"rshift", "bitwise_right_shift"},
                                              {"eq", "equal"},
                                              {"ne", "not_equal"},
                                              {"lt", "less"},
                                              {"le", "less_equal"},
                                              {"gt", "greater"},
                                              {"ge", "greater_equal"}}) {
        const elementwise_function* const own = &dynamic::function_named(name);
        bind_binary(array, stem, [own](nb::handle a, nb::handle b) { return operator_result(*own, a, b); });
        if (own->gives == dynamic::giving::truth) continue;
        bind_binary(array, "r" + stem,
                    [own](nb::handle a, nb::handle b) { return operator_result(*own, b, a); });
        bind_binary(array, "i" + stem, [own](nb::handle a, nb::handle b) { return updated(*own, a, b); });
    }
    for (const auto& [stem, name] :
         operators{{"neg", "negative"}, {"pos", "positive"}, {"abs", "abs"}, {"invert", "bitwise_invert"}}) {
        const std::string method = "__" + stem + "__";
        array.def(
            method.c_str(),
            [own = &dynamic::function_named(name)](nb::handle self) { return result_for(*own, {self}); },
            nb::sig(("def " + method + "(self) -> Array").c_str()));
    }
    bind_binary(array, "matmul", matrix_product);
    bind_binary(array, "rmatmul", [](nb::handle a, nb::handle b) { return matrix_product(b, a); });
    bind_binary(array, "imatmul", [](nb::handle self, nb::handle other) {
        nb::object product = matrix_product(self, other);
        if (product.is(Py_NotImplemented)) return product;
        const auto& target = nb::cast<const ndarray&>(self);
        const auto& result = nb::cast<const ndarray&>(product);
        if (result.shape() != target.shape() || kind_of(result.type()) > kind_of(target.type()))
            throw argument_error("the product has another shape or kind than the array; write x = x @ y");
        waiting([&] { target.assign([&] { return result.values_as(target.type()); }, &result); });
        return nb::borrow(self);
    });

    core.def(
        "where",
        [](nb::handle condition, nb::handle a, nb::handle b) {
            const operand_list all{condition, a, b};
            return waiting([&] { return chosen(all[0], all[1], all[2]); });
        },
        nb::sig("def where(condition: numpy.typing.ArrayLike, x1: numpy.typing.ArrayLike, "
                "x2: numpy.typing.ArrayLike, /) -> Array"),
        "The element of x1 where the condition holds, and else that of x2.");
}

} // namespace yoke::python
