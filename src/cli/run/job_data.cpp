#include "cli/run/job_data.hpp"

#include "cli/files/pixels.hpp"
#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"

#include <algorithm>

namespace yoke::cli {
namespace {

std::string way_to_pass(const parameter& target) {
    if (target.kind == parameter_kind::value) return fmt::format("--arg {}=VALUE", target.name);
    if (target.kind == parameter_kind::local_pointer) return fmt::format("--local-mem {}=BYTES", target.name);
    if (target.is_const) return fmt::format("--in {}=FILE.npy", target.name);
    return fmt::format("--in or --out {}=FILE.npy", target.name);
}

bool suits(const std::string& flag, parameter_kind kind) {
    return (flag == "--arg") == (kind == parameter_kind::value) &&
           (flag == "--local-mem") == (kind == parameter_kind::local_pointer);
}

void check_flags(const parameter& target, const parameter_flags& flags) {
    if (target.kind == parameter_kind::unsupported) refuse("yoke run can pass only values and pointers");
    for (const std::string& flag : flags.given)
        if (!suits(flag, target.kind)) refuse("it takes {}, not {}", way_to_pass(target), flag);
    if (!flags.value && !flags.local_bytes && !flags.in && !flags.out)
        refuse("it is missing; give {}", way_to_pass(target));
}

void check_name(const std::string& name, const std::string& flag, const std::string& kernel_name,
                const std::vector<parameter>& parameters) {
    if (std::ranges::count(parameters, name, &parameter::name) != 0) return;
    std::string known;
    for (const parameter& each : parameters)
        known += fmt::format("{}'{}' ({})", known.empty() ? "" : ", ", each.name, each.type);
    refuse("{} {}: {} has no parameter '{}'; it has {}", flag, name, kernel_name, name,
           known.empty() ? "none" : known);
}

/// An output, as yet with no memory. On the grid's shape, a vector or struct adds a last dimension.
npy_array new_output(const parameter& target, const parameter_flags& flags,
                     std::vector<std::size_t> grid_shape) {
    if (target.element == element_type{scalar_type::opaque, 1})
        refuse("its type does not say what it holds; give it an --in of the right type too");
    const npy_type type = npy_type_of(target.element.scalar);
    if (target.element.size > type.element.size)
        grid_shape.push_back(target.element.size / type.element.size);
    return {type, flags.shape.value_or(grid_shape), page_memory()};
}

/// The array as the kernel is to see it. Declarations count in its elements, which are normally the file's.
untyped_span span_of(const npy_array& array, const parameter& target, const parameter_flags& flags) {
    element_type type = array.type.element;
    const element_type wanted = target.element;
    if (array.type.code == "b1" && wanted.scalar == scalar_type::i8) type.scalar = scalar_type::i8;
    if (array.type.code == "u1" && wanted.scalar == scalar_type::opaque) type.scalar = scalar_type::opaque;
    // For a float4*, one element per work-item means four floats.
    const bool one_per_item = flags.split && flags.split->empty();
    if (one_per_item && type.scalar == wanted.scalar && wanted.size > type.size &&
        array.whole_bytes() % wanted.size == 0)
        type = wanted;
    return {array.bytes.data(), array.whole_bytes() / type.size, type};
}

/// A row length may fit loosely, for padding or a rounded grid. One that is off by a factor is a mistake more
/// often than not, such as a picture's channels left out.
std::string warning_of_unlikely_rows(const std::string& name, const npy_array& array, std::size_t row,
                                     std::size_t rows) {
    const std::size_t numbers = array.whole_bytes() / array.type.element.size;
    if (rows < 2 || row == 0 || numbers == 0) return {};
    const double share = static_cast<double>(rows) * static_cast<double>(row) / static_cast<double>(numbers);
    if (share > 0.5 && share < 2) return {};
    return fmt::format(
        "yoke: warning: --split {}={} declares {} rows of {}, but the array has {} numbers, in the "
        "shape {}\n",
        name, row, rows, row, numbers, shape_text(array.shape));
}

argument with_access(const untyped_span& span, const parameter_flags& flags) {
    if (flags.accumulates) return accumulate(span);
    if (!flags.out) return in(span);
    return flags.in ? inout(span) : out(span);
}

argument with_declarations(argument data, const parameter_flags& flags) {
    if (flags.split) data = flags.split->empty() ? data.split() : data.split(flags.split->front());
    if (const auto& rows = flags.split_by_group)
        data = data.split_by_group(rows->front(), rows->size() == 2 ? rows->back() : 1);
    if (flags.halo) data = data.halo(flags.halo->front(), flags.halo->back());
    return data;
}

} // namespace

job_data::job_data(const run_call& run, holding amount) : flags_(flags_by_parameter(run)) {
    check_outputs(run);
    for (const auto& [name, flags] : flags_) {
        const std::optional<std::string>& path = flags.in;
        if (path)
            arrays_[name] = concerning(fmt::format("--in {}={}", name, *path), [&] {
                return amount == holding::slices ? open_input(*path) : read_input(*path);
            });
    }
}

void job_data::check_outputs(const run_call& run) {
    std::vector<std::string> inputs{run.file};
    for (const auto& [name, flags] : flags_)
        if (flags.in) inputs.push_back(*flags.in);
    output_target of_trace;
    if (run.trace)
        of_trace = concerning("--trace " + *run.trace, [&] { return check_output(*run.trace, inputs); });
    for (const auto& [name, flags] : flags_) {
        if (!flags.out) continue;
        const std::string& path = *flags.out;
        const std::string subject = fmt::format("--out {}={}", name, path);
        const output_target target = concerning(subject, [&] { return check_output(path, inputs); });
        for (const auto& [other_name, other] : targets_)
            if (!target.is_stream && other.path == target.path)
                refuse("{}: --out {} names the same file; give each its own", subject, other_name);
        if (!target.is_stream && of_trace.path == target.path)
            refuse("{}: --trace names the same file; give each its own", subject);
        targets_[name] = target;
    }
}

std::vector<argument> job_data::arguments_for(const kernel& code, const std::vector<parameter>& parameters,
                                              const std::vector<std::size_t>& grid_shape,
                                              const slicer& choose) {
    for (const auto& [name, flags] : flags_) check_name(name, flags.given.front(), code.name(), parameters);
    std::vector<argument> arguments;
    for (const parameter& target : parameters) {
        const std::string subject =
            fmt::format("{}, argument '{}' ({})", code.name(), target.name, target.type);
        arguments.push_back(concerning(subject, [&] { return argument_for(target, grid_shape, choose); }));
    }
    return arguments;
}

argument job_data::argument_for(const parameter& target, const std::vector<std::size_t>& grid_shape,
                                const slicer& choose) {
    const parameter_flags& flags = flags_[target.name];
    check_flags(target, flags);
    if (flags.value) return {parse_value(*flags.value, target).data(), target.element};
    if (flags.local_bytes) return local_memory<std::byte>(flags.local_bytes->front());
    input_array& input = arrays_[target.name];
    npy_array& array = input.array;
    if (!flags.in) array = new_output(target, flags, grid_shape);
    if (input.is_picture) array = elements_for(std::move(array), target);
    if (flags.out && names_a_picture(*flags.out)) {
        check_picture(array);
        picture_outputs_[target.name] = target;
    }
    if (flags.split && !flags.split->empty())
        warnings_ += warning_of_unlikely_rows(target.name, array, flags.split->front(), grid_shape.front());
    const untyped_span whole = span_of(array, target, flags);
    const byte_range range = choose ? choose(target.name, whole) : byte_range{0, array.whole_bytes()};
    hold(target.name, range);
    return with_declarations(
        with_access({array.bytes.data(), range.size() / whole.type.size, whole.type}, flags), flags);
}

void job_data::hold(const std::string& name, byte_range range) {
    input_array& input = arrays_.at(name);
    if (input.slices) {
        const std::string subject = fmt::format("--in {}={}", name, flags_.at(name).in.value_or(""));
        input.array.bytes = concerning(subject, [&] { return input.slices->read(range); });
    } else if (input.array.bytes.size() != range.size()) {
        page_memory slice(range.size());
        if (input.is_picture) std::copy_n(input.array.bytes.data() + range.begin, range.size(), slice.data());
        input.array.bytes = std::move(slice);
    }
}

output_file job_data::file_of(const std::string& name) const {
    const npy_array& array = arrays_.at(name).array;
    if (writes_a_picture(name)) return {targets_.at(name), picture_of(array, picture_outputs_.at(name)), {}};
    return {
        targets_.at(name), npy_preamble(array.type, array.shape), {array.bytes.data(), array.bytes.size()}};
}

} // namespace yoke::cli
