/// The methods of `yoke.Array` that call functions of the package.
#include "python/array_object.hpp"

#include <fmt/core.h>

namespace yoke::python {
namespace {

nb::object in_package(const char* module, const char* name) {
    return nb::module_::import_(module).attr(name);
}

/// A method that calls the function of that name in the package.
struct forwarded_method {
    const char* module;
    const char* name;
    const char* signature;
};

void bind_forwarded(nb::class_<ndarray>& array, const forwarded_method& method) {
    const std::string signature = fmt::format("def {}{}", method.name, method.signature);
    const std::string doc = fmt::format("`{}.{}` of this array.", method.module, method.name);
    const auto call = [module = method.module, name = method.name](nb::handle self, const nb::args& rest,
                                                                   const nb::kwargs& named) {
        for (const char* unset : {"out", "dtype"}) // as `numpy.mean(x)` passes them
            if (named.contains(unset) && named[unset].is_none()) nb::del(named[unset]);
        return in_package(module, name)(self, *rest, **named);
    };
    if (std::string_view(method.module) == "yoke")
        array.def(method.name, call, nb::sig(signature.c_str()), doc.c_str());
    else
        array.def(method.name, call, nb::sig(signature.c_str()));
}

} // namespace

void bind_methods(nb::class_<ndarray>& array) {
    const char* const reduction =
        "(self, axis: int | tuple[int, ...] | None = None, *, keepdims: bool = False, "
        "**more: typing.Any) -> Array";
    for (const char* name : {"std", "var"}) bind_forwarded(array, {"yoke", name, reduction});
    const char* const own = "yoke._methods";
    for (const forwarded_method& each : std::initializer_list<forwarded_method>{
             {"yoke", "astype", "(self, dtype: numpy.typing.DTypeLike, /, *, copy: bool = True) -> Array"},
             {own, "reshape", "(self, *shape: int | tuple[int, ...]) -> Array"},
             {own, "to_device", "(self, device: Team, /, *, stream: None = None) -> Array"},
             {own, "__array_namespace__", "(self, /, *, api_version: str | None = None) -> typing.Any"},
             {own, "__array_function__", "(self, *call: typing.Any) -> typing.Any"},
             {own, "__reduce__", "(self) -> tuple[typing.Any, ...]"},
             {"yoke._dlpack", "__dlpack__",
              "(self, /, *, stream: typing.Any = None, max_version: tuple[int, int] | None = None, "
              "dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> typing.Any"},
             {"yoke._dlpack", "__dlpack_device__", "(self) -> tuple[int, int]"},
             {own, "__iter__", "(self) -> collections.abc.Iterator[Array]"},
             {own, "__repr__", "(self) -> str"},
             {own, "__str__", "(self) -> str"},
             {own, "__format__", "(self, format_spec: str, /) -> str"}})
        bind_forwarded(array, each);
}

} // namespace yoke::python
