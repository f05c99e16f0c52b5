#pragma once

#include "cli/test_files.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"

namespace yoke::test {

/// Runs the real `yoke` in a scratch folder. That holds k.cl, a copy of kernels.cl, and x.npy, the floats 0
/// to 23 in the shape (2, 3, 4).
class command : public testing::Test {
protected:
    command();

    /// Runs a line of shell, in which `yoke` sees PoCL's devices alone unless `settings` say otherwise.
    child_result shell(const std::string& line, std::vector<std::string> settings = {}) const;

    /// Runs a kernel of k.cl, expects success and silence on standard error, and returns standard output.
    std::string run(const std::string& kernel_and_flags) const;

    /// Whether `line` ends with `status`, one message that holds `words`, no other output and no new file.
    testing::AssertionResult fails(const std::string& line, int status,
                                   std::initializer_list<std::string_view> words) const;

    scratch_folder folder;
};

/// The value at a pointer such as "/workers/0/items" in a JSON text, as JSON; "absent" if there is none.
std::string json_at(const std::string& text, const std::string& pointer);

/// The values in the array or object at a pointer, each as JSON.
std::vector<std::string> json_items(const std::string& text, const std::string& pointer);

} // namespace yoke::test
