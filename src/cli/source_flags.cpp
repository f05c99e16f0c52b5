#include "cli/source_flags.hpp"

namespace yoke::cli {

source source_of(const std::string& path, const source_flags& flags) {
    source text = source::from_file(path);
    for (const std::string& define : flags.defines) {
        const std::size_t sign = define.find('=');
        text = sign == std::string::npos ? text.define(define)
                                         : text.define(define.substr(0, sign), define.substr(sign + 1));
    }
    for (const std::string& folder : flags.include_folders) text = text.include_folder(folder);
    for (const std::string& words : flags.options) text = text.options(words);
    return text;
}

} // namespace yoke::cli
