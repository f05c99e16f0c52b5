#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

/// Appends a number, or a text with its length, to a record.
void put_field(std::string& record, std::uint64_t number);
void put_field(std::string& record, std::string_view text);

/// Reads a record back. A field that is missing or too large reads as zero or empty, and spoils the reader.
class field_reader {
public:
    explicit field_reader(std::string_view record) : rest_(record) {}

    std::uint64_t number(std::uint64_t largest = UINT64_MAX);
    std::string_view text();

    /// Reads the length of a list, which cannot have more fields than there are bytes left for.
    std::size_t count() { return number(rest_.size() / sizeof(std::uint64_t)); }

    /// Whether the record held just the fields that were read.
    bool read_exactly() const { return !spoilt_ && rest_.empty(); }

private:
    std::string_view rest_;
    bool spoilt_ = false;
};

/// What the disk cache keeps of one build.
struct cache_entry {
    std::string notes; ///< What a driver does not tell of a program that was loaded from a binary.
    std::string binary;
};

/// The bytes of an entry's file. They hold a checksum and all of `key`, not just its hash.
std::string encode_entry(std::string_view key, const cache_entry& entry);

/// Nothing if `bytes` are damaged, or are the entry of another key.
std::optional<cache_entry> decode_entry(std::string_view key, std::string_view bytes);

} // namespace yoke::detail
