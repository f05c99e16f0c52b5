/// The command's small parsers: numbers in flags, compilers' logs and compiled parts.
#include "cli/offline_build/diagnostics.hpp"
#include "cli/offline_build/object_file.hpp"
#include "cli/run/numbers.hpp"
#include "fuzz/fuzz_target.hpp"
#include "yoke/base/error.hpp"

#include <zlib.h>

#include <fmt/core.h>

namespace {

template <class Parse>
bool is_accepted(const Parse& parse) {
    try {
        parse();
        return true;
    } catch (const yoke::argument_error&) {
        return false;
    }
}

} // namespace

void yoke::test::fuzz(std::string_view input) {
    using enum scalar_type;
    for (const scalar_type type : {i8, u16, i64, u64, f16, f32, f64})
        is_accepted([&] {
            const std::size_t size = size_of(type);
            require(cli::parse_value(input, {.element = {type, size}}).size() == size,
                    "a value has its type's size");
        });
    const bool are_sizes = is_accepted([&] { cli::parse_sizes(input, 3); });
    if (are_sizes && input.find_first_of("xX") == std::string_view::npos)
        require(is_accepted([&] { cli::parse_reals(input); }), "a decimal size is a number");

    cli::compiler_log log;
    log.add(input);
    require(log.text.empty() || log.text.ends_with('\n'), "a log is made of whole lines");

    const cli::object_binaries part{{"model", std::string(input)}};
    require(cli::decode_object(cli::encode_object(part)) == part, "a part is read as it was written");
    // A fuzzer would hardly find a checksum, so the input gets a right one.
    const std::string body = "yoke compiled part 1\n" + std::string(input);
    const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
    is_accepted([&] { cli::decode_object(fmt::format("{}{:08x}", body, checksum)); });
}
