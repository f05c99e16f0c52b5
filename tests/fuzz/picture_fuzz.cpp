/// libpng has fuzzers of its own, and checksums would stop most inputs there. So an input is the contents of
/// a file's chunks, and what is tried is yoke's part: sizes, channels and conversions.
#include "cli/files/pixels.hpp"
#include "cli/files/png_file.hpp"
#include "cli/run/numbers.hpp"
#include "fuzz/fuzz_target.hpp"
#include "yoke/base/error.hpp"

#include <fmt/core.h>
#include <fuzzer/FuzzedDataProvider.h>
#include <zlib.h>

namespace {

using namespace yoke;

std::string four_bytes(std::size_t word) {
    return {static_cast<char>(word >> 24), static_cast<char>(word >> 16), static_cast<char>(word >> 8),
            static_cast<char>(word)};
}

std::string chunk_unless_empty(const std::string& name, const std::string& data) {
    if (data.empty() && name != "IEND") return "";
    const std::string body = name + data;
    return four_bytes(data.size()) + body +
           four_bytes(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

std::string png_from(FuzzedDataProvider& choices) {
    const auto side = [&] {
        return four_bytes(choices.ConsumeBool() ? choices.ConsumeIntegral<std::uint32_t>()
                                                : choices.ConsumeIntegralInRange<std::uint32_t>(0, 20));
    };
    std::string header = side();
    header += side();
    header += {choices.PickValueInArray<char>({1, 2, 4, 8, 16}),
               choices.PickValueInArray<char>({0, 2, 3, 4, 6}), 0, 0, choices.PickValueInArray<char>({0, 1})};
    std::string file = std::string(cli::png_magic) + chunk_unless_empty("IHDR", header);
    for (const char* name : {"PLTE", "tRNS"})
        file += chunk_unless_empty(name, choices.ConsumeBytesAsString(choices.ConsumeIntegralInRange(0, 12)));
    const std::string lines = choices.ConsumeRemainingBytesAsString() + std::string(4096, '\0');
    uLongf size = compressBound(lines.size());
    std::string packed(size, '\0');
    compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(lines.data()),
              lines.size(), Z_BEST_SPEED);
    return file + chunk_unless_empty("IDAT", packed.substr(0, size)) + chunk_unless_empty("IEND", "");
}

parameter pointer_from(FuzzedDataProvider& choices) {
    const scalar_type type = choices.PickValueInArray(
        {scalar_type::u8, scalar_type::u16, scalar_type::i32, scalar_type::f32, scalar_type::f64});
    const std::size_t components = choices.PickValueInArray<std::size_t>({1, 2, 3, 4, 8});
    const bool is_struct = choices.ConsumeBool();
    return {.name = "pixels",
            .type = is_struct || components == 1 ? "global T*"
                                                 : fmt::format("global {}{}*", name_of(type), components),
            .kind = parameter_kind::global_pointer,
            .element = {type, size_of(type) * (components == 3 && !is_struct ? 4 : components)},
            .members = {{is_struct ? "channels" : "", 0, type, components}}};
}

bool are_same(const cli::npy_array& left, const cli::npy_array& right) {
    const auto data_of = [](const cli::npy_array& array) {
        return std::string_view(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
    };
    return left.type.code == right.type.code && left.shape == right.shape && data_of(left) == data_of(right);
}

} // namespace

void yoke::test::fuzz(std::string_view input) {
    FuzzedDataProvider choices(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    const parameter target = pointer_from(choices);
    const std::string file = png_from(choices);
    cli::npy_array samples;
    cli::npy_array elements;
    try {
        samples = cli::decode_png(file);
        elements = cli::elements_for(cli::decode_png(file), target);
    } catch (const argument_error&) {
        return;
    }
    require(are_same(cli::decode_png(cli::encode_png(samples)), samples), "what is written is read back");
    require(elements.bytes.size() % (cli::components_in(target) * size_of(target.element.scalar)) == 0,
            "a kernel gets whole elements");
    cli::check_picture(elements);
    require(are_same(cli::elements_for(cli::decode_png(cli::picture_of(elements, target)), target), elements),
            "a kernel that copies its picture changes no sample");
}
