#include "algorithm/device/built_in_operator.hpp"

#include "algorithm/reduce/vectors.hpp"

#include <map>
#include <mutex>

namespace yoke::detail {
namespace {

graph arithmetic_body(operation arithmetic, data_type type) {
    const graph a = parameter_node(type, "op_a");
    const graph b = parameter_node(type, "op_b");
    if (type.compound != nullptr) return by_component(arithmetic, a, b);
    const scalar_type promoted = size_of(type) < 4 ? scalar_type::i32 : type.scalar;
    return converted_node(
        operation_node(arithmetic, promoted, converted_node(a, promoted), converted_node(b, promoted)),
        type.scalar);
}

} // namespace

const device_operator& built_in_operator(operation arithmetic, data_type type) {
    static auto* const mutex = new std::mutex; // never destroyed: algorithms may run during exit
    static auto* const known = new std::map<std::pair<operation, std::string_view>, device_operator>;
    const std::pair<operation, std::string_view> key(arithmetic, name_of(type));
    const std::lock_guard lock(*mutex);
    const auto found = known->find(key);
    if (found != known->end()) return found->second;
    return known->try_emplace(key, arithmetic_body(arithmetic, type), type).first->second;
}

} // namespace yoke::detail
