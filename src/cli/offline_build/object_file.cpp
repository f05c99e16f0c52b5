#include "cli/offline_build/object_file.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

#include "cli/refuse.hpp"

namespace yoke::cli {
namespace {

constexpr std::string_view object_magic = "yoke compiled part 1\n";
constexpr std::size_t checksum_digits = 8;

std::string checksum_text(std::string_view bytes) {
    return fmt::format("{:0{}x}", detail::checksum_of(std::as_bytes(std::span(bytes))), checksum_digits);
}

[[noreturn]] void refuse_damaged_object() {
    refuse("it is cut short or damaged; make it again with --compile-only");
}

/// Takes a length, a space and that many bytes.
std::string take_field(std::string_view& rest) {
    const std::size_t length = detail::take_integer(rest).value_or(SIZE_MAX);
    if (rest.size() <= length) refuse_damaged_object();
    std::string field(rest.substr(1, length));
    rest.remove_prefix(1 + length);
    return field;
}

} // namespace

std::string encode_object(const object_binaries& binaries) {
    std::string bytes(object_magic);
    for (const auto& [model, binary] : binaries)
        bytes += fmt::format("{} {}{} {}", model.size(), model, binary.size(), binary);
    return bytes + checksum_text(bytes);
}

object_binaries decode_object(std::string_view bytes) {
    if (!bytes.starts_with(object_magic)) refuse("it is not a part that 'yoke build --compile-only' saved");
    std::string_view rest = bytes.substr(0, bytes.size() - checksum_digits);
    if (!rest.starts_with(object_magic) || !bytes.ends_with(checksum_text(rest))) refuse_damaged_object();
    rest.remove_prefix(object_magic.size());
    object_binaries binaries;
    while (!rest.empty()) {
        const std::string model = take_field(rest);
        binaries[model] = take_field(rest);
    }
    return binaries;
}

} // namespace yoke::cli
