#pragma once

#include "yoke/base/export.hpp"
#include "yoke/compile/source.hpp"

#include <memory>
#include <optional>
#include <string>

namespace yoke {

class kernel;

namespace detail {
struct kernel_state;
enum class kernel_variant;
const kernel_state& state_of(const kernel& function) noexcept;
kernel kernel_of(std::string name, std::string source_name, std::string text, std::string options,
                 detail::kernel_variant variant);
} // namespace detail

/// One `kernel` function of a source. It is a plain value that holds no OpenCL object: it never changes, is
/// cheap to copy and can be shared among threads. Each worker builds it when it first needs it.
class YOKE_API kernel {
public:
    /// Reads the files that `text` includes. Throws `argument_error` if they pass a limit or `name` is no
    /// identifier. Mistakes in the text, and a name that it lacks, show when the kernel is built.
    kernel(const source& text, std::string name);

    kernel(const kernel&) = default; // no move, which would leave an empty kernel behind
    kernel& operator=(const kernel&) = default;

    const std::string& name() const noexcept;
    const std::string& source_name() const noexcept;

    /// How many dimensions of a grid it tells apart, going by the ids that its text asks for: 2 if the
    /// highest is `get_global_id(1)`. Nothing if the text leaves a doubt. This builds nothing.
    std::optional<unsigned> dimensions() const;

    /// Equal kernels have the same name, text, included text, defines and options, and share their builds.
    bool operator==(const kernel& other) const noexcept;

private:
    friend const detail::kernel_state& detail::state_of(const kernel& function) noexcept;
    friend kernel detail::kernel_of(std::string name, std::string source_name, std::string text,
                                    std::string options, detail::kernel_variant variant);
    kernel() = default;

    std::shared_ptr<const detail::kernel_state> state_;
};

} // namespace yoke
