#include "compile/program_variables.hpp"
#include "compile/split_text.hpp"
#include "compile/struct_members.hpp"
#include "compile/type_names.hpp"
#include "fuzz/fuzz_target.hpp"

#include <bit>

/// The input is a text, which may have a kernel k with parameters a and b, and a type t.
void yoke::test::fuzz(std::string_view input) {
    using namespace detail;
    const lexed_text text = lex(input);
    const split_text split(text, "k", {});
    const auto lines = std::ranges::count(split.with_whole_buffers(), '\n');
    const std::vector<parameter> parameters{{.name = "a", .kind = parameter_kind::global_pointer},
                                            {.name = "b", .kind = parameter_kind::constant_pointer},
                                            {.name = "n"}};
    for (const std::string& rewritten : {split.with_evident_offsets(), split.with_offsets(parameters)})
        require(std::ranges::count(rewritten, '\n') == lines, "lines keep their numbers");
    require(std::has_single_bit(assumed_alignment(text)), "an alignment is a power of two");
    for (const member_path& path : struct_members(text).paths("t"))
        require(path.branches.empty() || *path.branches.rbegin() < text.directives.size(),
                "a branch is a directive");
    require(!declares_program_variables(text) || text.code.size() > 1, "a variable has a type and a name");
}
