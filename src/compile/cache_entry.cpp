#include "compile/cache_entry.hpp"

#include "base/hash.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace yoke::detail {
namespace {

/// Raise the number whenever the same key would get different contents.
constexpr std::string_view entry_format = "yoke cache entry 3";

} // namespace

void put_field(std::string& record, std::uint64_t number) {
    record.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
}

void put_field(std::string& record, std::string_view text) {
    put_field(record, text.size());
    record += text;
}

std::uint64_t field_reader::number(std::uint64_t largest) {
    std::uint64_t value = 0;
    spoilt_ |= rest_.size() < sizeof value;
    if (spoilt_) return 0;
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_.remove_prefix(sizeof value);
    spoilt_ = value > largest;
    return spoilt_ ? 0 : value;
}

std::string_view field_reader::text() {
    const std::size_t length = number();
    spoilt_ |= length > rest_.size();
    const std::string_view field = rest_.substr(0, spoilt_ ? 0 : length);
    rest_.remove_prefix(field.size());
    return field;
}

std::string encode_entry(std::string_view key, const cache_entry& entry) {
    std::string contents;
    put_field(contents, key);
    put_field(contents, entry.notes);
    put_field(contents, entry.binary);
    std::string bytes;
    put_field(bytes, entry_format);
    put_field(bytes, checksum_of(std::as_bytes(std::span(contents))));
    put_field(bytes, contents);
    return bytes;
}

std::optional<cache_entry> decode_entry(std::string_view key, std::string_view bytes) {
    field_reader file(bytes);
    if (file.text() != entry_format) return std::nullopt;
    const std::uint64_t checksum = file.number();
    const std::string_view contents = file.text();
    if (!file.read_exactly() || checksum != checksum_of(std::as_bytes(std::span(contents))))
        return std::nullopt;
    field_reader fields(contents);
    if (fields.text() != key) return std::nullopt;
    cache_entry entry{std::string(fields.text()), std::string(fields.text())};
    if (!fields.read_exactly()) return std::nullopt;
    return entry;
}

} // namespace yoke::detail
