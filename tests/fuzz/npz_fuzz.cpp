#include "cli/files/npz_archive.hpp"
#include "fuzz/fuzz_target.hpp"
#include "yoke/base/error.hpp"

#include <memory>

void yoke::test::fuzz(std::string_view input) {
    std::string file(input);
    for (const auto& name : {std::optional<std::string>(), std::optional<std::string>("floats")}) {
        const auto close = [](std::FILE* stream) { std::fclose(stream); };
        const std::unique_ptr<std::FILE, decltype(close)> stream(fmemopen(file.data(), file.size(), "rb"));
        try {
            const cli::npy_array array = cli::read_npz(stream.get(), name);
            require(array.bytes.size() == array.whole_bytes(), "an array has the bytes of its shape");
            require(array.bytes.size() <= 1032 * input.size(), "memory is taken only for data that is there");
        } catch (const argument_error&) {
            continue;
        }
    }
}
