#include "compile/include_files.hpp"

#include "base/fail.hpp"
#include "compile/plain_spelling.hpp"
#include "compile/text_edits.hpp"

#include <filesystem>

namespace yoke::detail {
namespace {

/// Compilers see all files as one, where `#pragma once` means nothing.
void fill_include_file(include_file& file, std::string_view text, std::size_t serial) {
    file.text = with_plain_spelling(text);
    file.lexed = lex(file.text);
    if (file.lexed.has_open_comment) file.problem = "it ends inside a comment";
    if (!file.lexed.conditionals_match) file.problem = "its #if and #endif lines do not match";
    std::vector<text_edit> edits;
    for (const directive& line : file.lexed.directives)
        if (line.name == "pragma" && line.first_word() == "once")
            edits.push_back({line.text, fmt::format("#define YOKE_ONCE_{}", serial)});
    if (edits.empty() || !file.problem.empty()) return;
    file.text = fmt::format("#ifndef YOKE_ONCE_{}\n#line 1\n{}#endif\n", serial, edited(file.text, edits));
    file.lexed = lex(file.text);
}

std::string joined_path(const std::string& folder, std::string_view name) {
    if (name.starts_with('/')) return std::string(name);
    return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

} // namespace

include_files::include_files(const source_state& source) : source_(source) {
    for (const auto& [name, line] : source.defines) defines_.text += line;
    defines_.lexed = lex(defines_.text);
    fill_include_file(files_[source.path], *source.text, 1);
}

std::vector<named_path> include_files::folders_for(std::string_view header, const named_path& near) const {
    std::vector<named_path> folders = source_.include_folders;
    if (header.starts_with('"')) folders.insert(folders.begin(), near);
    return folders;
}

std::optional<named_path> include_files::find(std::string_view header, const named_path& near) const {
    const std::string name = without_splices(header.substr(1, header.size() - 2));
    for (const named_path& folder : name.starts_with('/') ? std::vector{near} : folders_for(header, near)) {
        named_path file{joined_path(folder.name, name), joined_path(folder.path, name)};
        std::error_code absent;
        if (std::filesystem::is_regular_file(file.path, absent)) return file;
    }
    return std::nullopt;
}

std::string include_files::describe_search(std::string_view header, const named_path& near) const {
    std::string folders;
    for (const named_path& folder : folders_for(header, near))
        folders +=
            fmt::format("{} '{}'", folders.empty() ? " in" : ",", folder.name.empty() ? "." : folder.name);
    return fmt::format("cannot find the included file '{}'{}; add its folder to the include folders (-I)",
                       header.substr(1, header.size() - 2), folders);
}

const include_file& include_files::read(const named_path& file) {
    const auto [entry, is_new] = files_.try_emplace(canonical_path(file.path));
    try {
        if (is_new) fill_include_file(entry->second, read_source_file(file), files_.size());
    } catch (const argument_error& refusal) {
        entry->second.problem = refusal.what();
    }
    return entry->second;
}

std::optional<std::string_view> leading_header_name(std::string_view text) {
    if (!text.starts_with('"') && !text.starts_with('<')) return std::nullopt;
    const std::size_t end = text.find(text[0] == '<' ? '>' : '"', 1);
    if (end == std::string_view::npos) return std::nullopt;
    return text.substr(0, end + 1);
}

} // namespace yoke::detail
