#include "compile/type_probe.hpp"

#include "compile/struct_members.hpp"
#include "compile/type_names.hpp"
#include "compile/type_probe.cl.hpp"
#include "yoke/ocl/queue.hpp"

#include <fmt/core.h>

#include <bit>

namespace yoke::detail {
namespace {

static_assert(static_cast<int>(scalar_type::f64) == 11, "type_probe.cl knows the scalar types by number");

/// For each type, the paths of the members to look at. With none, only its size is asked.
using type_questions = std::map<std::string, std::set<std::string>>;

/// The text, after which the built-in types have their own meanings again, whatever a `#define float double`
/// has said.
std::string with_types_restored(const lexed_text& text) {
    std::string restored(text.text);
    for (const directive& line : text.directives)
        if (line.name == "define" && !line.words.empty() &&
            (built_in_type(line.first_word()) || line.words[0].is_one_of({"signed", "unsigned"})))
            restored += fmt::format("#undef {}\n", line.first_word());
    return restored;
}

std::string probe_text(std::string_view text, const type_questions& questions) {
    std::string body;
    for (const auto& [type, paths] : questions) {
        body += fmt::format("    *yoke_answer++ = sizeof({});\n    *yoke_answer++ = 0", type);
        for (const std::string& path : paths)
            body += fmt::format(" | YOKE_SCALAR_BIT((*(__typeof__({})*)0){})", type, path);
        body += ";\n";
    }
    return fmt::format("{}{}__kernel void yoke_probe(__global unsigned long* yoke_answer) {{\n{}}}\n", text,
                       embedded::type_probe_cl, body);
}

/// Adds the answers to `found`. Returns false if the compiler refuses a question.
bool ask_compiler(const device_compiler& compiler, std::string_view text, const type_questions& questions,
                  std::map<std::string, element_type>& found) {
    const ocl::program program = compiler.try_compile(probe_text(text, questions));
    if (!program) return false;
    struct answer {
        cl_ulong size;
        cl_ulong scalar_bits;
    };
    std::vector<answer> answers(questions.size());
    const std::size_t bytes = answers.size() * sizeof(answer);
    const ocl::buffer buffer(compiler.context, bytes);
    const ocl::queue queue(compiler.context, compiler.device);
    const ocl::kernel probe(program, "yoke_probe");
    probe.set_args(buffer);
    queue.launch(probe, {.global = 1, .local = 1}).wait();
    const ocl::event read = queue.read(buffer, 0, bytes, answers.data());
    try {
        read.wait();
    } catch (const error&) {
        queue.finish(); // the read must not outlive `answers`
        throw;
    }

    auto next = answers.begin();
    for (const auto& [type, paths] : questions) {
        const auto [size, bits] = *next++;
        const int scalar = std::has_single_bit(bits) ? std::countr_zero(bits) : 0;
        if (size != 0) found[type] = {static_cast<scalar_type>(scalar), size};
    }
    return true;
}

} // namespace

std::map<std::string, element_type> probe_types(const device_compiler& compiler, const lexed_text& text,
                                                const std::set<std::string>& types) {
    std::map<std::string, element_type> found;
    if (types.empty()) return found;
    const struct_members members(text);
    const std::string start = with_types_restored(text);
    type_questions questions;
    for (const std::string& type : types) questions[type] = members.paths(type);
    if (ask_compiler(compiler, start, questions, found)) return found;
    // A type is incomplete, or a member was read from a branch that is not taken. Spare the other types.
    for (const auto& [type, paths] : questions)
        if (types.size() == 1 || !ask_compiler(compiler, start, {{type, paths}}, found))
            ask_compiler(compiler, start, {{type, {}}}, found);
    return found;
}

} // namespace yoke::detail
