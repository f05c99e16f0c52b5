#include "cli/files/input_file.hpp"

#include "cli/files/png_file.hpp"
#include "cli/refuse.hpp"

#include <cerrno>
#include <cstring>
#include <memory>

namespace yoke::cli {
namespace {

struct file_closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

std::unique_ptr<std::FILE, file_closer> opened_to_read(const std::string& path) {
    std::unique_ptr<std::FILE, file_closer> file(std::fopen(path.c_str(), "rbe"));
    if (!file) refuse("cannot open it: {}", std::strerror(errno));
    return file;
}

std::string rest_of(std::FILE* file) {
    constexpr std::size_t piece = std::size_t{1} << 16;
    std::string bytes;
    for (std::size_t count = piece; count == piece;) {
        const std::size_t filled = bytes.size();
        bytes.resize(filled + piece);
        count = read_up_to(file, bytes.data() + filled, piece);
        bytes.resize(filled + count);
    }
    return bytes;
}

} // namespace

input_array read_input(const std::string& path) {
    const auto file = opened_to_read(path);
    const int first = std::ungetc(std::fgetc(file.get()), file.get());
    if (first == static_cast<unsigned char>(png_magic.front()))
        return {decode_png(rest_of(file.get())), true};
    return {read_npy(file.get()), false};
}

std::string read_bytes(const std::string& path) {
    return rest_of(opened_to_read(path).get());
}

} // namespace yoke::cli
