#include "compile/includes.hpp"
#include "base/text.hpp"
#include <cassert>

#include "base/fail.hpp"
#include "compile/file_tests.hpp"
#include "compile/include_files.hpp"
#include "compile/macro_expansion.hpp"
#include "compile/macro_knowledge.hpp"

#include <utility>

namespace yoke::detail {
namespace {

/// What follows `word` in `line`, with the word.
std::string_view text_from(const token& word, const directive& line) {
    return line.text.substr(word.text.data() - line.text.data());
}

bool is_include(const directive& line) {
    return line.name == "include" || line.name == "include_next" || line.name == "import" ||
           line.name == "embed";
}

/// One reading of one file.
struct inclusion {
    const include_file* file;
    named_path folder;
    std::string label;          ///< Its name in messages, as a string literal.
    std::size_t line_shift = 0; ///< From its lines to those that a #line in it asks for, modulo 2^64.
    bool lines_disturbed = false;

    std::size_t line_of(const directive& line) const { return line.last_line + line_shift; }
};

/// Writes a source with its included files in place.
///
/// Say one branch of an #if has `#define REAL "float.h"`, the other `#define REAL "double.h"`, and then comes
/// `#include REAL`. The first run finds that REAL names a file, and marks it. In the second, each of those
/// #defines also sets YOKE_WHICH_REAL, to 1 or 2, and the #include becomes an #if on that number with one
/// file in each branch.
class include_resolver {
public:
    /// `marked` are the macros whose #defines must be told apart by an #if.
    include_resolver(const source_state& source, include_files& files, std::set<std::string_view> marked)
        : source_(source), files_(files), marked_(std::move(marked)) {}

    std::string run() {
        if (!source_.defines.empty()) write_file({&files_.defines(), {}, string_literal("<defines>")});
        write_file({&files_.main(), source_.folder, string_literal(source_.name)});
        assert(open_files_.empty() && macros_.is_unconditional());
        return std::move(output_);
    }

    /// After `run`, this also has the macros that it needed to be marked.
    const std::set<std::string_view>& marked() const { return marked_; }

private:
    using macro_choices = std::map<std::string_view, const directive*>;

    void write(std::string_view text) {
        output_ += text;
        if (output_.size() > max_self_contained_bytes)
            fail<argument_error>("{} is longer than {} with the files that it includes, which is the limit",
                                 source_.name, format_bytes(max_self_contained_bytes));
    }

    void write_line_number(const inclusion& in, std::size_t number) {
        write(fmt::format("#line {} {}\n", number, in.label));
    }

    void write_error(const inclusion& in, const directive& line, std::string_view message) {
        write_line_number(in, in.line_of(line));
        write(fmt::format("#error {}\n", string_literal(message)));
    }

    void write_file(inclusion in) {
        const lexed_text& lexed = in.file->lexed;
        const bool is_repeat = !written_files_.insert(in.file).second;
        open_files_.push_back(in.file);
        write_line_number(in, 1);
        std::size_t copied = 0;
        for (std::size_t index = 0; index < lexed.directives.size();) {
            const directive& line = lexed.directives[index];
            write(lexed.text.substr(copied, lexed.offset_of(line.text) - copied));
            copied = std::min(lexed.text.size(), lexed.offset_of(line.text) + line.text.size() + 1);
            write_directive(in, line);
            // Leaving out what a guard hides is what ends mutual inclusion.
            if (!follow_conditional(lexed, index++) && is_repeat) {
                write_error(in, line, "yoke left this branch out, as a macro seemed to be defined before it");
                index = line.next_branch;
                copied = lexed.offset_of(lexed.directives[index].text);
                in.lines_disturbed = true;
            }
        }
        write(lexed.text.substr(copied));
        open_files_.pop_back();
    }

    /// Returns false if the directive starts a branch that cannot be taken.
    bool follow_conditional(const lexed_text& lexed, std::size_t index) {
        const directive& line = lexed.directives[index];
        if (!lexed.conditionals_match) return true; // the compiler will say so
        if (line.ends_branch()) macros_.leave_branch(line);
        return !(line.opens_conditional() || line.is_alternative()) ||
               macros_.enter_branch(lexed.directives, index);
    }

    void write_directive(inclusion& in, const directive& line) {
        const bool is_marked = line.name == "define" && marked_.contains(line.first_word());
        if (is_include(line))
            write_include(in, line);
        else
            write(file_tests_.rewritten(line, [&](auto operand) {
                return answer_file_test(in, line, operand);
            }) + '\n');
        if (is_marked)
            write(fmt::format("#undef YOKE_WHICH_{0}\n#define YOKE_WHICH_{0} {1}\n", line.first_word(),
                              serial_of(line)));
        if (line.name == "define" && !line.words.empty()) macros_.define(line);
        if (line.name == "undef") macros_.undefine(line);
        if (line.name == "line") follow_line_directive(in, line);

        // A #line in a branch that is not taken has no effect, so it is repeated after each branch.
        const bool adds_lines = is_marked || is_include(line);
        in.lines_disturbed |= adds_lines;
        if (adds_lines || (in.lines_disturbed && line.ends_branch()))
            write_line_number(in, in.line_of(line) + 1);
    }

    static void follow_line_directive(inclusion& in, const directive& line) {
        std::string_view digits = line.first_word();
        const std::optional<std::size_t> number = take_integer(digits);
        if (!number) return;
        in.line_shift = *number - line.last_line - 1;
        if (line.words.size() > 1 && line.words[1].kind == token_kind::literal) in.label = line.words[1].text;
    }

    /// What stands for the operand of a `__has_include`; empty if that is not known yet.
    std::string answer_file_test(const inclusion& in, const directive& line, std::span<const token> operand) {
        if (const auto header = leading_header_name(text_of(operand)))
            return files_.find(*header, in.folder) ? "1" : "0";
        return line.has_expression() ? computed_file_test(in, line, operand, {}) : "";
    }

    /// An expression over each #define that a macro in `operand` may have.
    std::string computed_file_test(const inclusion& in, const directive& line, std::span<const token> operand,
                                   macro_choices choices) {
        const auto [text, open_name] = expand(in, line, operand, choices);
        if (open_name.empty()) {
            const auto header = leading_header_name(text);
            return !header ? text : files_.find(*header, in.folder) ? "1" : "0";
        }
        std::string answer = "(";
        for (const directive* candidate : macros_.candidates(open_name)) {
            choices[open_name] = candidate;
            answer += fmt::format("YOKE_WHICH_{} == {} ? ", open_name, serial_of(*candidate));
            answer += computed_file_test(in, line, operand, choices) + " : ";
        }
        return answer + "0)";
    }

    void write_include(const inclusion& in, const directive& line) {
        if (line.name != "include")
            write_error(in, line, fmt::format("#{} is not OpenCL C; use #include", line.name));
        else if (const auto header =
                     leading_header_name(line.words.empty() ? "" : text_from(line.words[0], line)))
            write_header(in, line, *header);
        else
            write_computed_include(in, line, {});
    }

    void count_include() {
        if (++includes_ > max_includes)
            fail<argument_error>("{} includes files more than {} times, which is the limit; do its headers "
                                 "have include guards?",
                                 source_.name, max_includes);
    }

    struct expansion {
        std::string text;
        std::string_view open_name; ///< The first macro for which no #define has been chosen; it gets marked.
    };

    expansion expand(const inclusion& in, const directive& line, std::span<const token> words,
                     const macro_choices& choices) {
        count_include();
        std::string_view open_name;
        const macro_lookup lookup = [&](std::string_view name) -> const directive* {
            if (const auto chosen = choices.find(name); chosen != choices.end()) return chosen->second;
            if (const auto known = macros_.candidates(name); open_name.empty() && !known.empty())
                open_name = known.front()->first_word();
            return nullptr;
        };
        std::string text = expand_macros(words, lookup, expansion_steps_).value_or("");
        if (expansion_steps_ == 0 || choices.size() > max_choices)
            fail<argument_error>("{}: the macros in the #{} on line {} are too many or too long to follow",
                                 in.label, line.name, in.line_of(line));
        if (!open_name.empty()) marked_.insert(open_name);
        return {std::move(text), open_name};
    }

    /// Tries each #define that a macro in the line may have, and leaves the choice to the compiler.
    void write_computed_include(const inclusion& in, const directive& line, macro_choices choices) {
        const auto [text, open_name] = expand(in, line, line.words, choices);
        if (open_name.empty()) {
            const auto header = leading_header_name(text);
            return header ? write_header(in, line, *header)
                          : write_error(in, line, fmt::format("#include needs a file name, not '{}'", text));
        }
        write("#if 0\n");
        for (const directive* candidate : macros_.candidates(open_name)) {
            write(fmt::format("#elif defined({0}) && YOKE_WHICH_{0} == {1}\n", open_name,
                              serial_of(*candidate)));
            write_choice(in, line, choices, open_name, candidate);
        }
        write("#else\n");
        write_choice(in, line, std::move(choices), open_name, nullptr);
        write("#endif\n");
    }

    void write_choice(const inclusion& in, const directive& line, macro_choices choices,
                      std::string_view name, const directive* definition) {
        choices[name] = definition;
        macros_.enter_unknown_branch();
        write_computed_include(in, line, std::move(choices));
        macros_.leave_unknown_branch();
    }

    void write_header(const inclusion& in, const directive& line, std::string_view header) {
        count_include();
        const auto found = files_.find(header, in.folder);
        if (!found) return write_error(in, line, files_.describe_search(header, in.folder));
        const include_file& file = files_.read(*found);
        if (!file.problem.empty())
            return write_error(in, line, fmt::format("cannot include '{}': {}", found->name, file.problem));
        const std::string excess = excess_nesting(file, found->name);
        if (excess.empty()) return write_file({&file, folder_of(*found), string_literal(found->name)});
        if (macros_.is_unconditional()) fail<argument_error>("{}: {}", source_.name, excess);
        write_error(in, line, excess);
    }

    std::string excess_nesting(const include_file& file, std::string_view name) const {
        if (std::cmp_greater_equal(std::ranges::count(open_files_, &file), max_self_inclusion))
            return fmt::format("'{}' includes itself, in a cycle more than {} deep; give it an include guard",
                               name, max_self_inclusion);
        if (open_files_.size() > max_include_depth)
            return fmt::format("'{}' is included at a depth of more than {}, which is the limit", name,
                               max_include_depth);
        return "";
    }

    std::size_t serial_of(const directive& definition) {
        return serials_.try_emplace(&definition, serials_.size() + 1).first->second;
    }

    static constexpr std::size_t max_choices = 32;

    const source_state& source_;
    include_files& files_;
    std::set<std::string_view> marked_;
    macro_knowledge macros_;
    file_tests file_tests_;
    std::map<const directive*, std::size_t> serials_;
    std::set<const include_file*> written_files_;
    std::vector<const include_file*> open_files_;
    std::size_t includes_ = 0;
    std::size_t expansion_steps_ = 1'000'000;
    std::string output_;
};

} // namespace

std::string self_contained_text(const source_state& source) {
    include_files files(source);
    include_resolver first(source, files, {});
    std::string text = first.run();
    // Which macros name files shows only after their #defines have been written.
    return first.marked().empty() ? text : include_resolver(source, files, first.marked()).run();
}

std::vector<std::string> files_read_for(const source_state& source) {
    include_files files(source);
    include_resolver(source, files, {}).run();
    std::vector<std::string> paths;
    for (const auto& [path, file] : files.read_so_far())
        if (!path.empty()) paths.push_back(path);
    return paths;
}

} // namespace yoke::detail
