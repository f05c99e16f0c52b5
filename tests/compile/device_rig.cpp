#include "compile/device_rig.hpp"

#include "discover/selection.hpp"
#include "ocl/workarounds/launch_turns.hpp"

#include <cstdlib>

namespace yoke::test {

/// A warm cache would hide the code under test. The tests of the cache switch it on in a child.
[[maybe_unused]] const int cache_is_off = setenv("YOKE_CACHE", "off", 0);

device_rig::device_rig(std::string_view selector)
    : device(detail::select_devices(selector).front().device), facts(detail::facts_of(device)),
      context(device), queue(context, device) {}

detail::built_kernel device_rig::build(const kernel& function, detail::grid_cut cut) const {
    return detail::build_user_kernel(context, device, facts, function, cut);
}

detail::built_kernel device_rig::build(std::string_view text, detail::grid_cut cut) const {
    return build(kernel(source::from_string(text, "user.cl"), "k"), cut);
}

void device_rig::launch(const ocl::kernel& function, const detail::chunk_range& range) const {
    const auto as_extent = [&](const std::array<std::size_t, 3>& values) {
        ocl::extent extent;
        extent.rank = range.dimensions;
        std::copy_n(values.begin(), range.dimensions, extent.values.begin());
        return extent;
    };
    const auto turns = detail::launch_in_turns(function, device, {.patience = std::chrono::minutes(2)});
    queue.launch(function, {as_extent(range.global), as_extent(range.local), as_extent(range.offset)}).wait();
}

ocl::buffer device_rig::upload(std::vector<cl_long> values) const {
    return {context, values.size() * sizeof(cl_long), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
            values.data()};
}

std::vector<cl_long> device_rig::download(const ocl::buffer& buffer) const {
    std::vector<cl_long> values(buffer.size() / sizeof(cl_long));
    queue.read(buffer, 0, buffer.size(), values.data()).wait();
    return values;
}

std::vector<cl_long> device_rig::run(const detail::built_kernel& built, std::size_t count,
                                     const std::string& name) const {
    const ocl::kernel function(built.program, name);
    const std::size_t middle = built.form == detail::kernel_form::unsplittable ? count : count / 2;
    std::vector<cl_long> result;
    for (const detail::index_range chunk : {detail::index_range{0, middle}, {middle, count}}) {
        if (chunk.empty()) continue;
        const auto offset = built.offset_arguments.at(0);
        const detail::index_range held = offset ? chunk : detail::index_range{0, count};
        const ocl::buffer buffer = upload(std::vector<cl_long>(held.size(), -1));
        function.set_arg(0, buffer);
        if (offset) function.set_arg(*offset, cl_ulong{held.begin * sizeof(cl_long)});
        launch(function, detail::range_of_chunk(built.form, {}, {count}, {1}, chunk));
        const std::vector<cl_long> values = download(buffer);
        for (std::size_t at = chunk.begin; at < chunk.end; ++at) result.push_back(values[at - held.begin]);
    }
    return result;
}

cl_long device_rig::first_value(const source& text) const {
    return run(build(kernel(text, "k"))).front();
}

const device_rig& best_rig() {
    static const auto* const rig = new device_rig("best");
    return *rig;
}

} // namespace yoke::test
