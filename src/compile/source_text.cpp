#include "base/fail.hpp"
#include "compile/source_state.hpp"
#include "os/files.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace yoke::detail {
namespace {

[[noreturn]] void refuse_long_source(std::string_view name) {
    fail<argument_error>("{} is longer than {}, the limit for kernel source; pass big tables as arguments",
                         name, format_bytes(max_source_bytes));
}

} // namespace

std::string clean_source_text(std::string_view bytes, std::string_view name) {
    if (bytes.size() > max_source_bytes) refuse_long_source(name);
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
        fail<argument_error>("{} is in UTF-16 or UTF-32; save it as UTF-8", name);
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    while (bytes.ends_with('\0')) bytes.remove_suffix(1); // the end of an embedded C string
    if (const std::size_t zero = bytes.find('\0'); zero != std::string_view::npos)
        fail<argument_error>("{} is not UTF-8 text: byte {} is zero", name, zero);

    std::string text;
    text.reserve(bytes.size() + 2);
    for (std::size_t end = bytes.find('\r'); end != std::string_view::npos; end = bytes.find('\r')) {
        text.append(bytes.substr(0, end)) += '\n';
        bytes.remove_prefix(end + (bytes.substr(end).starts_with("\r\n") ? 2 : 1));
    }
    text += bytes;
    if (!text.ends_with('\n')) text += '\n';
    return text + '\n'; // a backslash on the last line must not reach into what is put after it
}

std::string read_source_file(const named_path& file) {
    const auto bytes = read_file(file.path, max_source_bytes);
    if (bytes) {
        note_input_file(file.path);
        return clean_source_text(*bytes, file.name);
    }
    const int problem = errno;
    if (problem == EFBIG) refuse_long_source(file.name);
    fail<argument_error>("cannot read '{}': {}", file.name, std::generic_category().message(problem));
}

named_path folder_of(const named_path& file) {
    const auto without_last_name = [](const std::string& path) {
        return path.substr(0, path.rfind('/') + 1);
    };
    return {without_last_name(file.name), without_last_name(file.path)};
}

std::string canonical_path(const std::string& path) {
    std::error_code absent;
    const std::filesystem::path real = std::filesystem::canonical(path, absent);
    return absent ? path : real.string();
}

} // namespace yoke::detail
