#include "compile/cache_entry.hpp"
#include "compile/kernel_notes.hpp"
#include "fuzz/fuzz_target.hpp"

void yoke::test::fuzz(std::string_view input) {
    using namespace detail;
    if (const auto entry = decode_entry("", input))
        require(encode_entry("", *entry) == input, "only what was written is read");
    if (const auto built = decode_notes(input))
        require(encode_notes(*built) == input, "notes are read as they were written");

    // A fuzzer would hardly find a checksum, so the input also serves as a patch for a sound entry.
    const std::string sound = encode_entry("key", {"notes", "binary"});
    std::string patched = sound;
    for (std::size_t at = 0; at + 1 < input.size(); at += 2)
        patched[static_cast<unsigned char>(input[at]) % patched.size()] = input[at + 1];
    require(decode_entry("key", patched).has_value() == (patched == sound), "damage is noticed");
}
