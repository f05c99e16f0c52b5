/// Debian's static Clang registers the optimiser Polly, which is in another package. The analyser never runs
/// it.
#include <llvm/Passes/PassPlugin.h>

llvm::PassPluginLibraryInfo getPollyPluginInfo() { // NOLINT(readability-identifier-naming)
    return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder& /*passes*/) {}};
}
