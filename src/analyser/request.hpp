/// The command line of `yoke-analyser`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace yoke::analyser {

inline constexpr std::string_view usage =
    R"(usage: yoke-analyser [FLAG...] [-- COMPILER_OPTION...] <TEXT >SUMMARY

Summarises where the kernels of an OpenCL C text read and write. It opens no file, so the text can have no
#include. yoke runs it by itself.

  --address-bits 32|64    the width of the device's pointers (64)
  --extensions 'NAME...'  the device's extensions and OpenCL C features (all that Clang knows)
  --define NAME=VALUE     a macro that the device's compiler defines
  --undefine NAME         a macro that it does not define
  --macros                only preprocess, and list the macros that the text asks about
  --version               print the version of the summaries, and that of LLVM

Each COMPILER_OPTION is one word of the options for clBuildProgram. The language is OpenCL C 1.2 unless they
have -cl-std. The status is 0 if a summary was written, even one that only holds Clang's error.
)";

struct request {
    unsigned address_bits = 64;
    bool has_all_extensions = true;
    std::vector<std::string> extensions;
    std::string device_macros; ///< as directives
    bool wants_only_macros = false;
    std::vector<std::string> options;
    std::string text;
};

} // namespace yoke::analyser
