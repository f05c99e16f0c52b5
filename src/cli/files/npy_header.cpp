#include "cli/files/npy_header.hpp"

#include "cli/refuse.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <set>

namespace yoke::cli {
namespace {

constexpr char host_byte_order = std::endian::native == std::endian::little ? '<' : '>';

/// The plain type of each scalar comes before the others that are made of it.
constexpr auto npy_types = [] {
    using enum scalar_type;
    return std::to_array<npy_type>({{"u1", {u8, 1}},
                                    {"i1", {i8, 1}},
                                    {"u2", {u16, 2}},
                                    {"i2", {i16, 2}},
                                    {"u4", {u32, 4}},
                                    {"i4", {i32, 4}},
                                    {"u8", {u64, 8}},
                                    {"i8", {i64, 8}},
                                    {"f2", {f16, 2}},
                                    {"f4", {f32, 4}},
                                    {"f8", {f64, 8}},
                                    {"b1", {u8, 1}},
                                    {"c8", {f32, 8}},
                                    {"c16", {f64, 16}}});
}();

/// Walks through the few Python literals that a header holds.
class literal_reader {
public:
    explicit literal_reader(std::string_view text) : length_(text.size()), rest_(text) {}

    bool at_end() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        return rest_.empty();
    }

    bool take(std::string_view token) {
        if (at_end() || !rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    [[noreturn]] void miss(std::string_view what) const {
        refuse("its header is damaged: {} should be at character {}", what, length_ - rest_.size() + 1);
    }

    std::string_view text() {
        const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
        const auto end =
            std::ranges::find_if(rest_, [&](char c) { return c == quote || c < ' ' || c > '~'; });
        if (quote == '\0' || end == rest_.end() || *end != quote) miss("a quoted word");
        const std::string_view word(rest_.begin(), end);
        rest_.remove_prefix(word.size() + 1);
        return word;
    }

    bool truth() {
        const bool value = take("True");
        if (!value && !take("False")) miss("True or False");
        return value;
    }

    std::size_t extent() {
        std::size_t value = 0;
        const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (problem != std::errc{}) miss("a size that fits in 64 bits");
        rest_.remove_prefix(end - rest_.data());
        take("L"); // as Python 2 wrote long integers
        return value;
    }

    /// Calls `read_item` for each item between the brackets.
    template <class Reader>
    void items(std::string_view open, std::string_view close, const Reader& read_item) {
        if (!take(open)) miss(fmt::format("'{}'", open));
        while (!take(close)) {
            read_item();
            if (take(close)) return;
            if (!take(",")) miss(fmt::format("',' or '{}'", close));
        }
    }

private:
    std::size_t length_;
    std::string_view rest_;
};

void read_type(literal_reader& reader, npy_header& header) {
    if (reader.take("["))
        refuse("it holds records, not numbers; for a kernel's struct, save the array's view(numpy.uint8)");
    const std::string_view whole = reader.text();
    const bool has_order = whole.find_first_of("<>|=") == 0;
    const std::string_view code = whole.substr(has_order ? 1 : 0);
    if (code.starts_with('O')) refuse("it holds Python objects, not numbers; convert it with astype first");
    const auto* type = std::ranges::find(npy_types, code, &npy_type::code);
    if (type == npy_types.end())
        refuse("OpenCL has no type like its '{}'; convert it with astype to bool, or to integer, float or "
               "complex numbers of up to 64 bits a part",
               whole.substr(0, 32));
    header.type = *type;
    header.swapped = whole.find_first_of("<>") == 0 && whole.front() != host_byte_order;
}

} // namespace

npy_type npy_type_of(scalar_type scalar) {
    const auto* type =
        std::ranges::find(npy_types, scalar, [](const npy_type& of) { return of.element.scalar; });
    return type == npy_types.end() ? npy_types.front() : *type;
}

std::size_t npy_header::data_bytes() const {
    if (shape.size() > highest_npy_rank)
        refuse("it has {} dimensions, but the limit is {}", shape.size(), highest_npy_rank);
    if (std::ranges::count(shape, 0U) != 0) return 0;
    std::size_t bytes = type.element.size;
    for (const std::size_t extent : shape)
        if (__builtin_mul_overflow(bytes, extent, &bytes))
            refuse("its shape is too large: the size in bytes does not fit in 64 bits");
    return bytes;
}

npy_header parse_npy_header(std::string_view dictionary) {
    npy_header header;
    literal_reader reader(dictionary);
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    reader.items("{", "}", [&] {
        const std::string_view key = reader.text();
        if (missing.erase(key) == 0)
            refuse("its header has an unknown or repeated key, '{}'", key.substr(0, 32));
        if (!reader.take(":")) reader.miss("':'");
        if (key == "descr") read_type(reader, header);
        if (key == "fortran_order") header.fortran_order = reader.truth();
        if (key == "shape") reader.items("(", ")", [&] { header.shape.push_back(reader.extent()); });
    });
    if (!reader.at_end()) reader.miss("its end");
    if (!missing.empty()) refuse("its header lacks the key '{}'", *missing.begin());
    return header;
}

std::string shape_text(const std::vector<std::size_t>& shape) {
    std::string extents;
    for (const std::size_t extent : shape)
        extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
    return fmt::format("({}{})", extents, shape.size() == 1 ? "," : "");
}

std::string npy_preamble(const npy_type& type, const std::vector<std::size_t>& shape) {
    std::string dictionary =
        fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                    type.element.size == 1 ? '|' : host_byte_order, type.code, shape_text(shape));
    // Version 1.0, whose 16-bit length is enough for any rank. The data begins at a multiple of 64 bytes.
    const std::size_t unpadded = npy_magic.size() + 4 + dictionary.size() + 1;
    dictionary.append((64 - unpadded % 64) % 64, ' ').push_back('\n');
    const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() % 256),
                                         static_cast<char>(dictionary.size() / 256)};
    return std::string(npy_magic) + version_and_length + dictionary;
}

} // namespace yoke::cli
