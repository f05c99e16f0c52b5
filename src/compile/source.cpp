#include "base/fail.hpp"
#include "compile/includes.hpp"
#include "compile/lexer.hpp"
#include "compile/source_state.hpp"

#include <array>

namespace yoke {
namespace detail {
namespace {

named_path anchored(const std::string& name) {
    if (name.find('\0') != std::string::npos)
        fail<argument_error>("the path {} holds a zero byte", string_literal(name));
    return {name, name.starts_with('/') ? name : canonical_path(".") + '/' + name};
}

/// The identifier of "NAME" or "NAME(a, b)".
std::string macro_identifier(std::string_view name) {
    const std::string_view identifier = name.substr(0, name.find('('));
    const std::string_view list = name.substr(identifier.size());
    const auto fits_list = [](char letter) {
        return letter == ',' || letter == ' ' || letter == '.' || is_identifier(std::string{'_', letter});
    };
    const bool list_is_sound =
        list.empty() ||
        (list.ends_with(')') && std::ranges::all_of(list.substr(1, list.size() - 2), fits_list));
    if (!is_identifier(identifier) || identifier == "defined" || !list_is_sound)
        fail<argument_error>("{} cannot be the name of a define; use an identifier, as in N or SQUARE(x)",
                             string_literal(name));
    return std::string(identifier);
}

/// A #define on one line, from which no comment or continuation reaches into the next.
std::string define_line(std::string_view name, std::string_view value) {
    const std::string lines = clean_source_text(value, fmt::format("the value of the define {}", name));
    const std::string_view trimmed =
        std::string_view(lines).substr(0, lines.find_last_not_of(" \t\v\f\n") + 1);
    const lexed_text lexed = lex_as_one_line(trimmed);
    std::string line = fmt::format("#define {} ", name);
    for (const token& word : lexed.code) line.append(word.follows_space ? " " : "").append(word.text);
    std::ranges::replace(line, '\n', ' ');
    if (lexed.has_open_comment || lex(line).has_open_comment)
        fail<argument_error>("the value of the define {} opens a comment and does not close it", name);
    line.erase(line.find_last_not_of(" \t\v\f") + 1);
    if (trimmed.ends_with('\\') || line.ends_with('\\') || line.ends_with("?\?/"))
        fail<argument_error>("the value of the define {} ends with a backslash", name);
    return line + '\n';
}

void add_define(source_state& state, std::string_view name, std::string_view value) {
    const std::string identifier = macro_identifier(name);
    state.defines[identifier] = define_line(name, value);
}

/// Takes the next word off `text`. Double quotes keep blanks in a word, and are dropped.
std::string take_option_word(std::string_view& text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    std::string word;
    bool quoted = false;
    for (; !text.empty() && (quoted || blanks.find(text[0]) == std::string_view::npos);
         text.remove_prefix(1)) {
        if (text[0] == '"')
            quoted = !quoted;
        else
            word += text[0];
    }
    if (quoted) fail<argument_error>("the compiler option {} lacks a closing quote", string_literal(word));
    return word;
}

/// Whether Clang takes the option as a file to read or a folder to search.
bool names_a_file(std::string_view option) {
    option.remove_prefix(std::min(option.size(), option.find_first_not_of('-')));
    constexpr std::array<std::string_view, 14> starts{
        "include",     "imacros",   "isystem", "iquote", "idirafter", "iprefix",          "iwithprefix",
        "ivfsoverlay", "embed-dir", "config",  "Wp,",    "fmodule",   "fimplicit-module", "mlink-"};
    return std::ranges::any_of(starts, [&](std::string_view start) { return option.starts_with(start); });
}

void add_option(source_state& state, const std::string& word, std::string_view& rest) {
    if (word.starts_with("-D") || word.starts_with("-I")) {
        const std::string operand = word.size() > 2 ? word.substr(2) : take_option_word(rest);
        if (operand.empty()) fail<argument_error>("the compiler option {} lacks its value", word);
        const std::size_t equals = operand.find('=');
        if (word[1] == 'I')
            state.include_folders.push_back(anchored(operand));
        else
            add_define(state, operand.substr(0, equals),
                       equals == std::string::npos ? "1" : operand.substr(equals + 1));
        return;
    }
    if (word.starts_with('-') && names_a_file(word))
        fail<argument_error>(
            "the compiler option {} would have the driver read files that yoke cannot see; use "
            "-I for a folder and #include for a file",
            string_literal(word));
    // Drivers split options in different ways, and the cache would not see a file that one of them names.
    const auto is_plain = [](char letter) { return letter > ' ' && letter != '\'' && letter != '\\'; };
    if (!word.starts_with('-') || !std::ranges::all_of(word, is_plain))
        fail<argument_error>("{} is no compiler option: each is one word that starts with '-'",
                             string_literal(word));
    state.options += state.options.empty() ? word : ' ' + word;
}

} // namespace

const source_state& state_of(const source& text) noexcept {
    return *text.state_;
}

} // namespace detail

source::source(detail::source_state state)
    : state_(std::make_shared<const detail::source_state>(std::move(state))) {}

source source::from_file(const std::string& path) {
    const detail::named_path file = detail::anchored(path);
    return source({.name = path,
                   .path = detail::canonical_path(file.path),
                   .folder = detail::folder_of(file),
                   .text = std::make_shared<const std::string>(detail::read_source_file(file))});
}

source source::from_string(std::string_view text, std::string name) {
    auto clean = std::make_shared<const std::string>(detail::clean_source_text(text, name));
    return source({.name = std::move(name), .folder = detail::anchored(""), .text = std::move(clean)});
}

source source::define(std::string_view name, std::string_view value) const {
    detail::source_state state = *state_;
    detail::add_define(state, name, value);
    return source(std::move(state));
}

source source::include_folder(const std::string& folder) const {
    detail::source_state state = *state_;
    state.include_folders.push_back(detail::anchored(folder));
    return source(std::move(state));
}

source source::options(std::string_view words) const {
    detail::source_state state = *state_;
    while (!words.empty())
        if (const std::string word = detail::take_option_word(words); !word.empty())
            detail::add_option(state, word, words);
    return source(std::move(state));
}

const std::string& source::name() const noexcept {
    return state_->name;
}

std::vector<std::string> source::files() const {
    return detail::files_read_for(*state_);
}

std::string source::expanded_text() const {
    return detail::self_contained_text(*state_);
}

const std::string& source::compiler_options() const noexcept {
    return state_->options;
}

} // namespace yoke
