#include "compile/program_builder.hpp"

#include "compile/cache_slot.hpp"

namespace yoke::detail {

built_program build_program(const ocl::context& context, const ocl::device& device, const device_facts& facts,
                            const std::string& text, const std::string& options) {
    const device_compiler compiler{context, device, facts, "a kernel of yoke's", options};
    const cache_slot slot(compiler, {"program", text});
    if (const auto entry = slot.read())
        if (ocl::program loaded = slot.load(*entry)) return {std::move(loaded), true};
    ocl::program compiled = compiler.compile(text);
    slot.store(compiled, "");
    return {std::move(compiled), false};
}

} // namespace yoke::detail
