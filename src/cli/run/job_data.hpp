#pragma once

#include "cli/files/input_file.hpp"
#include "cli/run/parameter_flags.hpp"
#include "cli/system/output_files.hpp"
#include "yoke/compile/kernel.hpp"
#include "yoke/compile/parameter.hpp"
#include "yoke/launch/argument.hpp"

#include <map>
#include <string>
#include <vector>

namespace yoke::cli {

/// The data of one `yoke run`, on its way from flags and files to a kernel's arguments, and back to files.
class job_data {
public:
    /// Checks that the outputs can be written, and reads the inputs. It needs no device.
    explicit job_data(const run_call& run);

    /// One argument for each parameter, which refers to this object's arrays. An output that has no shape of
    /// its own gets `grid_shape`.
    std::vector<argument> arguments_for(const kernel& code, const std::vector<parameter>& parameters,
                                        const std::vector<std::size_t>& grid_shape);

    void write_outputs() const;

private:
    void check_outputs(const run_call& run);
    argument argument_for(const parameter& target, const std::vector<std::size_t>& grid_shape);

    std::map<std::string, parameter_flags> flags_;
    std::map<std::string, output_target> targets_;
    std::map<std::string, input_array> arrays_;
    std::map<std::string, parameter> picture_outputs_;
};

} // namespace yoke::cli
