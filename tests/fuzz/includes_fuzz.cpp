#include "compile/includes.hpp"
#include "compile/lexer.hpp"
#include "compile/plain_spelling.hpp"
#include "fuzz/fuzz_target.hpp"
#include "support/scratch_folder.hpp"
#include "yoke/base/error.hpp"

namespace {

std::string_view take_part(std::string_view& input) {
    const std::string_view part = input.substr(0, input.find('@'));
    input.remove_prefix(std::min(input.size(), part.size() + 1));
    return part;
}

} // namespace

/// The input is the files m, a and b, a define's value, and options, with '@' between them.
void yoke::test::fuzz(std::string_view input) {
    using namespace detail;
    static const scratch_folder folder;
    for (const char* name : {"m", "a", "b"}) folder.write(name, take_part(input));
    try {
        const source text = source::from_file(folder.path("m")).define("D", take_part(input)).options(input);
        for (const auto& [name, line] : state_of(text).defines) {
            const std::string followed = line + "next\n";
            const lexed_text lexed = lex(followed);
            require(lexed.directives.size() == 1 && lexed.code.size() == 1, "a define is one line");
        }
        const std::string plain = with_plain_spelling(*state_of(text).text);
        require(std::ranges::count(plain, '\n') == std::ranges::count(*state_of(text).text, '\n'),
                "lines keep their numbers");
        const lexed_text main = lex(plain);
        const std::string whole = self_contained_text(state_of(text.include_folder(folder.path())));
        const lexed_text lexed = lex(whole);
        require(std::ranges::count(lexed.directives, "include", &directive::name) == 0, "no include is left");
        require(lexed.conditionals_match || !main.conditionals_match || main.has_open_comment,
                "conditionals stay matched");
    } catch (const argument_error& refusal) {
        require(*refusal.what() != '\0', "a refusal has a message");
    }
}
