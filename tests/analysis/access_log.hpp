/// Runs kernels in Oclgrind, with a plug-in that notes what each work-group really touches.
#pragma once

#include "analysis/launch_analysis.hpp"

namespace yoke::test {

struct logged_access {
    std::array<std::size_t, 3> group{};
    std::size_t buffer = 0;
    detail::index_range bytes;
    bool writes = false;

    /// What the access is a part of, if anything that can be merged. A store is a `set` of `stored`.
    std::optional<detail::analysis::merge_operation> operation;
    std::uint64_t stored = 0;
};

class simulated_program {
public:
    /// Builds without optimising, so that the accesses are those of the text. Throws if the build fails.
    explicit simulated_program(const std::string& text);
    ~simulated_program();

    /// `buffers` has the contents for the launch's buffer numbers. Throws at an access outside them.
    std::vector<logged_access> run(const std::string& kernel, const detail::analysis::launch_facts& launch,
                                   const std::vector<std::string>& buffers);

private:
    struct parts;
    std::unique_ptr<parts> parts_;
};

} // namespace yoke::test
