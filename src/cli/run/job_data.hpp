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

/// Whether a process holds whole arrays, or shares them with others.
enum class holding { whole_arrays, slices };

/// The data of one `yoke run`, on its way from flags and files to a kernel's arguments, and back to files.
class job_data {
public:
    /// Checks that the outputs can be written, and reads the inputs, or for slices their headers. It needs no
    /// device.
    job_data(const run_call& run, holding amount);

    /// One argument for each parameter, which refers to this object's arrays. An output that has no shape of
    /// its own gets `grid_shape`. For slices they have the whole arrays' sizes, and no memory.
    std::vector<argument> arguments_for(const kernel& code, const std::vector<parameter>& parameters,
                                        const std::vector<std::size_t>& grid_shape);

    /// Lines for standard error, on what `arguments_for` found doubtful.
    const std::string& warnings() const { return warnings_; }

    /// For slices: reads or makes that much of an array, and no more.
    void hold_slice(const std::string& name, byte_range range);

    npy_array& array_of(const std::string& name) { return arrays_.at(name).array; }
    const std::map<std::string, output_target>& targets() const { return targets_; }
    bool writes_a_picture(const std::string& name) const { return picture_outputs_.contains(name); }

    /// An output's file, with what its array holds now.
    output_file file_of(const std::string& name) const;

private:
    void check_outputs(const run_call& run);
    argument argument_for(const parameter& target, const std::vector<std::size_t>& grid_shape);

    holding amount_;
    std::map<std::string, parameter_flags> flags_;
    std::map<std::string, output_target> targets_;
    std::map<std::string, input_array> arrays_;
    std::map<std::string, parameter> picture_outputs_;
    std::string warnings_;
};

} // namespace yoke::cli
