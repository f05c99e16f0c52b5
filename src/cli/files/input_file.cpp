#include "cli/files/input_file.hpp"

#include "cli/files/png_file.hpp"
#include "cli/refuse.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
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

bool holds_a_picture(std::FILE* file) {
    return std::ungetc(std::fgetc(file), file) == static_cast<unsigned char>(png_magic.front());
}

} // namespace

input_array read_input(const std::string& path) {
    const auto file = opened_to_read(path);
    if (holds_a_picture(file.get())) return {decode_png(rest_of(file.get())), true};
    return {read_npy(file.get()), false};
}

input_array open_input(const std::string& path) {
    // Before it is opened, which for a pipe waits for a writer.
    if (std::error_code absent; std::filesystem::is_other(path, absent))
        refuse("it is a pipe or a device, but every rank must read it for itself; save it to a file");
    auto file = opened_to_read(path);
    if (holds_a_picture(file.get())) return {decode_png(rest_of(file.get())), true};
    const npy_slices slices(std::move(file));
    return {{slices.header().type, slices.header().shape, page_memory()}, false, slices};
}

std::string read_bytes(const std::string& path) {
    return rest_of(opened_to_read(path).get());
}

} // namespace yoke::cli
