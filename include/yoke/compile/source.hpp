#pragma once

#include "yoke/base/export.hpp"

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace yoke {

class source;

namespace detail {
struct source_state;
const source_state& state_of(const source& text) noexcept;
} // namespace detail

/// OpenCL C text with its defines, include folders and compiler options. It never changes, is cheap to copy
/// and can be shared among threads. Whatever is refused throws `argument_error`.
///
///     auto text = yoke::source::from_file("blur.cl").define("RADIUS", 3).include_folder("my kernels");
class YOKE_API source {
public:
    /// Reads the file now. The files that it includes are read whenever a `kernel` is made from it.
    static source from_file(const std::string& path);

    /// `name` stands for the file in messages. A quoted include is looked for in the current folder first.
    static source from_string(std::string_view text, std::string name = "<string>");

    source(const source&) = default; // no move, which would leave an empty source behind
    source& operator=(const source&) = default;

    /// A copy with one more macro, which replaces an earlier one of that name. `name` may have parameters,
    /// as in "SQUARE(x)". Line breaks in `value` count as spaces.
    [[nodiscard]] source define(std::string_view name, std::string_view value = "1") const;

    template <std::integral Integer>
    [[nodiscard]] source define(std::string_view name, Integer value) const {
        return define(name, std::to_string(value));
    }

    /// A copy that also looks for included files in `folder`, after the folders given so far.
    [[nodiscard]] source include_folder(const std::string& folder) const;

    /// A copy with more compiler options, such as "-cl-std=CL2.0 -cl-mad-enable". Among them, -D and -I mean
    /// `define` and `include_folder`.
    [[nodiscard]] source options(std::string_view words) const;

    /// The path or name that it was made with.
    const std::string& name() const noexcept;

    /// The absolute paths of its own file, if it has one, and of all that it may include, under any
    /// condition.
    std::vector<std::string> files() const;

    /// What to give a driver yourself, as with `ocl::program::from_source`: the text with its defines and
    /// included files in place, in which messages still name your own files and lines; and the options
    /// without -D and -I.
    std::string expanded_text() const;
    const std::string& compiler_options() const noexcept;

private:
    explicit source(detail::source_state state);
    friend const detail::source_state& detail::state_of(const source& text) noexcept;

    std::shared_ptr<const detail::source_state> state_;
};

} // namespace yoke
