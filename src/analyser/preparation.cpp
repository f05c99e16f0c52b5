#include "analyser/preparation.hpp"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

namespace yoke::analyser {
namespace {

void run_passes(llvm::Module& module, const char* passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(llvm::wrap(&module), passes, nullptr, options);
    LLVMDisposePassBuilderOptions(options);
    if (error != nullptr) throw std::runtime_error(LLVMGetErrorMessage(error));
}

/// SROA drops the part of a struct's copy that is never used, which a driver may still read.
void mark_read(llvm::MemTransferInst& copy) {
    const unsigned space = copy.getSourceAddressSpace();
    if (space == 0) return;
    llvm::IRBuilder<> builder(&copy);
    const llvm::FunctionCallee mark = copy.getModule()->getOrInsertFunction(
        std::string(read_mark) + std::to_string(space), builder.getVoidTy(), copy.getRawSource()->getType(),
        builder.getInt64Ty());
    builder.CreateCall(mark,
                       {copy.getRawSource(), builder.CreateZExt(copy.getLength(), builder.getInt64Ty())});
}

void hide_undefined(llvm::Instruction& instruction, llvm::Value& unset) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        const llvm::DataLayout& layout = variable->getModule()->getDataLayout();
        llvm::IRBuilder<>(variable->getNextNode())
            .CreateMemCpy(variable, variable->getAlign(), &unset, variable->getAlign(),
                          layout.getTypeAllocSize(variable->getAllocatedType()).getFixedValue());
    }
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) mark_read(*copy);
    if (llvm::isa<llvm::OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap())
        instruction.setMetadata(signed_mark, llvm::MDNode::get(instruction.getContext(), {}));
    instruction.dropPoisonGeneratingFlags();
}

/// Has a kernel work on copies of its struct arguments, so that what it loads from those is what was passed.
void copy_struct_arguments(llvm::Function& kernel) {
    for (llvm::Argument& argument : kernel.args()) {
        if (!argument.hasByValAttr()) continue;
        llvm::IRBuilder<> builder(&*kernel.getEntryBlock().begin());
        llvm::AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType());
        argument.replaceAllUsesWith(copy);
        builder.CreateMemCpy(
            copy, copy->getAlign(), &argument, copy->getAlign(),
            kernel.getParent()->getDataLayout().getTypeAllocSize(copy->getAllocatedType()).getFixedValue());
    }
}

} // namespace

void prepare(llvm::Module& module) {
    llvm::Constant* unset =
        module.getOrInsertGlobal(unset_variable, llvm::Type::getInt8Ty(module.getContext()));
    std::vector<llvm::Instruction*> instructions;
    for (llvm::Function& function : module) {
        if (function.isDeclaration()) continue;
        function.removeFnAttr(llvm::Attribute::OptimizeNone);
        function.removeFnAttr(llvm::Attribute::NoInline);
        function.addFnAttr(llvm::Attribute::AlwaysInline);
        for (llvm::Instruction& instruction : llvm::instructions(function))
            instructions.push_back(&instruction);
    }
    for (llvm::Instruction* instruction : instructions) hide_undefined(*instruction, *unset);
    run_passes(module, "always-inline");
    for (llvm::Function& function : module)
        if (!function.isDeclaration() && function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL)
            copy_struct_arguments(function);
    run_passes(module, "function(sroa,sroa,loop-simplify,lcssa)");
}

} // namespace yoke::analyser
