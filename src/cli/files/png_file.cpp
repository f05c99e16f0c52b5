/// The only file that includes libpng.
#include "cli/files/png_file.hpp"

#include "cli/refuse.hpp"

#include <png.h>

#include <array>
#include <bit>
#include <csetjmp>
#include <cstring>

namespace yoke::cli {
namespace {

/// One use of libpng, which reports errors by a long jump.
class png_session {
public:
    enum class direction { read, write };

    explicit png_session(direction way)
        : way_(way), png_((way == direction::read ? png_create_read_struct : png_create_write_struct)(
                         PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, const char*) {})),
          info_(png_create_info_struct(png_)) {
        if (info_ != nullptr) return;
        destroy();
        throw out_of_memory("the host has no room to start libpng");
    }
    png_session(const png_session&) = delete;
    png_session& operator=(const png_session&) = delete;
    ~png_session() { destroy(); }

    /// Runs `calls`, which must hold no object that has a destructor, and says whether they ended well.
    template <class Calls>
    bool attempt(const Calls& calls) {
        if (setjmp(png_jmpbuf(png_)) != 0) return false;
        calls(png_, info_);
        return true;
    }

    const char* failure() const { return failure_.data(); }

private:
    static void on_error(png_structp png, const char* message) {
        auto& kept = static_cast<png_session*>(png_get_error_ptr(png))->failure_;
        std::strncpy(kept.data(), message, kept.size() - 1);
        png_longjmp(png, 1);
    }

    void destroy() {
        if (way_ == direction::read)
            png_destroy_read_struct(&png_, &info_, nullptr);
        else
            png_destroy_write_struct(&png_, &info_);
    }

    std::array<char, 200> failure_{};
    direction way_;
    png_structp png_;
    png_infop info_;
};

void take_png_bytes(png_structp png, png_bytep into, std::size_t count) {
    std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (rest.size() < count) png_error(png, "it is cut short");
    std::memcpy(into, rest.data(), count);
    rest.remove_prefix(count);
}

void append_png_bytes(png_structp png, png_bytep from, std::size_t count) {
    bool has_room = true;
    try {
        static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(from), count);
    } catch (const std::bad_alloc&) {
        has_room = false;
    }
    if (!has_room) png_error(png, "the host has no room for it");
}

void use_host_byte_order(png_structp png) {
    if (std::endian::native == std::endian::little) png_set_swap(png);
}

struct png_layout {
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::size_t channels = 0;
    int bits = 0;
    int passes = 0;
};

png_layout read_png_layout(png_structp png, png_infop info, std::size_t file_bytes) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1); // skips text and colour profiles
    png_read_info(png, info);
    png_layout layout{.rows = png_get_image_height(png, info), .columns = png_get_image_width(png, info)};
    static_assert(longest_png_side == 1'000'000);
    if (layout.rows > longest_png_side || layout.columns > longest_png_side)
        png_error(png, "a side is longer than the limit of 1000000 pixels");
    constexpr std::size_t best_compression = 1032; // of the deflate format
    if (layout.rows * png_get_rowbytes(png, info) / best_compression > file_bytes)
        png_error(png, "it is cut short, or claims more pixels than it can hold");
    png_set_expand(png);
    use_host_byte_order(png);
    layout.passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    layout.channels = png_get_channels(png, info);
    layout.bits = png_get_bit_depth(png, info);
    return layout;
}

png_bytep png_row(const npy_array& samples, std::size_t row) {
    return reinterpret_cast<png_bytep>(samples.bytes.data()) +
           row * (samples.bytes.size() / samples.shape[0]);
}

} // namespace

npy_array decode_png(std::string_view bytes) {
    png_session session(png_session::direction::read);
    const auto require = [&](const auto& calls) {
        if (!session.attempt(calls)) refuse("it cannot be read as a PNG picture: {}", session.failure());
    };
    std::string_view rest = bytes;
    png_layout layout;
    require([&](png_structp png, png_infop info) {
        png_set_read_fn(png, &rest, take_png_bytes);
        layout = read_png_layout(png, info, bytes.size());
    });
    std::vector<std::size_t> shape{layout.rows, layout.columns};
    if (layout.channels != 1) shape.push_back(layout.channels);
    npy_array samples = zero_array(npy_type_of(layout.bits == 8 ? scalar_type::u8 : scalar_type::u16), shape);
    require([&](png_structp png, png_infop /*info*/) {
        for (int pass = 0; pass < layout.passes; ++pass)
            for (std::size_t row = 0; row < layout.rows; ++row)
                png_read_row(png, png_row(samples, row), nullptr);
        png_read_end(png, nullptr);
    });
    return samples;
}

std::string encode_png(const npy_array& samples) {
    constexpr std::array by_channels{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                     PNG_COLOR_TYPE_RGB_ALPHA};
    const int colours = by_channels.at(samples.shape.size() == 2 ? 0 : samples.shape.at(2) - 1);
    std::string file;
    png_session session(png_session::direction::write);
    const bool is_written = session.attempt([&](png_structp png, png_infop info) {
        png_set_write_fn(png, &file, append_png_bytes, [](png_structp) {});
        png_set_IHDR(png, info, static_cast<png_uint_32>(samples.shape[1]),
                     static_cast<png_uint_32>(samples.shape[0]),
                     static_cast<int>(8 * samples.type.element.size), colours, PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        png_write_info(png, info);
        use_host_byte_order(png);
        for (std::size_t row = 0; row < samples.shape[0]; ++row) png_write_row(png, png_row(samples, row));
        png_write_end(png, nullptr);
    });
    if (!is_written) throw error(fmt::format("cannot make a PNG picture: {}", session.failure()));
    return file;
}

} // namespace yoke::cli
