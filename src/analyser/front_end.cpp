#include "analyser/front_end.hpp"

#include "analyser/graph.hpp"
#include "analyser/preparation.hpp"
#include "analyser/translation.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>

namespace yoke::analyser {
namespace {

constexpr std::string_view base_header =
#include "base_header.inc"
    ;
constexpr const char* base_path = "/yoke/opencl-c-base.h";
constexpr const char* device_path = "/yoke/device.h";
constexpr const char* text_path = "/kernel.cl";
constexpr std::size_t most_members = 4096;

class first_error : public clang::DiagnosticConsumer {
public:
    std::string text;

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& found) override {
        if (level < clang::DiagnosticsEngine::Error || !text.empty()) return;
        if (found.hasSourceManager() && found.getLocation().isValid()) {
            const clang::PresumedLoc place = found.getSourceManager().getPresumedLoc(found.getLocation());
            if (place.isValid()) text = place.getFilename() + (':' + std::to_string(place.getLine())) + ": ";
        }
        llvm::SmallString<128> message;
        found.FormatDiagnostic(message);
        text += message.str();
    }
};

struct findings {
    first_error error;
    std::map<std::string, std::string> macros; ///< the rest of each one's record
    std::string kernels;
};

/// Notes the macros whose meaning the text takes from its compiler.
class macro_watch : public clang::PPCallbacks {
public:
    macro_watch(clang::Preprocessor& preprocessor, findings& found)
        : preprocessor_(preprocessor), found_(found) {
        preprocessor.setPreprocessToken(true);
        preprocessor.setTokenWatcher([this](const clang::Token& token) {
            if (token.is(clang::tok::identifier) && is_asked(token)) note(token);
        });
    }

    using location = clang::SourceLocation;
    using definition = const clang::MacroDefinition&;
    using PPCallbacks::Elifdef;
    using PPCallbacks::Elifndef;

    void Ifdef(location, const clang::Token& name, definition) override { note(name); }
    void Ifndef(location, const clang::Token& name, definition) override { note(name); }
    void Elifdef(location, const clang::Token& name, definition) override { note(name); }
    void Elifndef(location, const clang::Token& name, definition) override { note(name); }
    void Defined(const clang::Token& name, definition, clang::SourceRange) override { note(name); }
    void MacroExpands(const clang::Token& name, definition, clang::SourceRange,
                      const clang::MacroArgs*) override {
        const std::string_view text = name.getIdentifierInfo()->getName();
        if ((text.starts_with("__has_") || text.starts_with("__is_")) && is_in_text(name.getLocation()) &&
            !is_defined_in_text(name) && found_.error.text.empty())
            found_.error.text =
                "the text uses " + std::string(text) + ", which only the device's compiler can answer";
        if (is_asked(name)) note(name);
    }

private:
    bool is_in_text(location place) const {
        const clang::SourceManager& sources = preprocessor_.getSourceManager();
        return place.isValid() && sources.isWrittenInMainFile(sources.getExpansionLoc(place));
    }

    bool is_defined_in_text(const clang::Token& name) const {
        const clang::MacroInfo* macro = preprocessor_.getMacroInfo(name.getIdentifierInfo());
        return macro != nullptr && is_in_text(macro->getDefinitionLoc());
    }

    /// Outside conditions, only names of the kinds that compilers define count.
    bool is_asked(const clang::Token& token) const {
        const std::string_view name = token.getIdentifierInfo()->getName();
        if (name == "defined" || name == "__VA_ARGS__" || name.starts_with("__builtin")) return false;
        return preprocessor_.isParsingIfOrElifDirective() || name.starts_with("FP_") ||
               (name.starts_with("__") && name.ends_with("__"));
    }

    void note(const clang::Token& name) {
        if (!is_in_text(name.getLocation()) || is_defined_in_text(name)) return;
        const clang::MacroInfo* macro = preprocessor_.getMacroInfo(name.getIdentifierInfo());
        if (macro != nullptr && macro->isBuiltinMacro()) return;
        std::string value;
        for (const clang::Token& token : macro ? macro->tokens() : llvm::ArrayRef<clang::Token>())
            value +=
                (token.hasLeadingSpace() && !value.empty() ? " " : "") + preprocessor_.getSpelling(token);
        found_.macros.try_emplace(name.getIdentifierInfo()->getName().str(), macro ? ' ' + word(value) : "");
    }

    clang::Preprocessor& preprocessor_;
    findings& found_;
};

/// Writes the records of a kernel's parameters.
class parameter_writer {
public:
    parameter_writer(const clang::ASTContext& context, std::string& text) : context_(context), text_(text) {}

    void write(const clang::ParmVarDecl& parameter) {
        const clang::QualType type = parameter.getType();
        const clang::QualType element = type->isPointerType() ? type->getPointeeType() : type;
        const std::string kind = kind_of(type);
        std::string name = element.getUnqualifiedType().getAsString(context_.getPrintingPolicy());
        if (type->isImageType() && name.starts_with("__")) name.erase(0, 2);
        if (type->isPointerType())
            name = kind + (element.isConstQualified() ? " const " : " ") +
                   (element.isVolatileQualified() ? "volatile " : "") + name + '*';
        const bool is_const = type->isPointerType()
                                  ? element.isConstQualified() || kind == "constant"
                                  : type->isImageType() && type.getCanonicalType().getAsString().find(
                                                               "read_only") != std::string::npos;
        const bool has_layout = !element->isIncompleteType() && (type->isPointerType() || kind == "value");
        text_ += "parameter " + word(parameter.getName()) + ' ' + word(name) + ' ' + kind +
                 (is_const ? " 1 " : " 0 ") + std::to_string(has_layout ? size_of(element) : 1) + '\n';
        members_ = 0;
        if (has_layout) write_members(element, "", 0);
    }

private:
    static std::string kind_of(clang::QualType type) {
        if (type->isImageType()) return "image";
        if (type->isSamplerT()) return "sampler";
        if (!type->isPointerType()) return type->isOpenCLSpecificType() ? "other" : "value";
        const clang::LangAS space = type->getPointeeType().getAddressSpace();
        if (space == clang::LangAS::opencl_local) return "local";
        return space == clang::LangAS::opencl_constant ? "constant" : "global";
    }

    std::size_t size_of(clang::QualType type) const {
        return context_.getTypeSizeInChars(type).getQuantity();
    }

    void write_member(const std::string& name, std::size_t offset, clang::QualType scalar,
                      std::size_t count) {
        std::string type = std::to_string(8 * size_of(scalar));
        if (scalar->isRealFloatingType()) {
            type.insert(0, "f");
        } else if (scalar->isBuiltinType() && scalar->isIntegerType() && !scalar->isBooleanType() &&
                   size_of(scalar) <= 8) {
            type.insert(0, scalar->isSignedIntegerType() ? "i" : "u");
        } else {
            type = "opaque";
            count *= size_of(scalar);
        }
        if (members_++ < most_members)
            text_ += "member " + word(name) + ' ' + std::to_string(offset) + ' ' + type + ' ' +
                     std::to_string(count) + '\n';
    }

    void write_members(clang::QualType type, const std::string& name, std::size_t offset) {
        if (const auto* atomic = type->getAs<clang::AtomicType>()) type = atomic->getValueType();
        if (const auto* vector = type->getAs<clang::VectorType>())
            return write_member(name, offset, vector->getElementType(), vector->getNumElements());
        if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type))
            return write_array(*array, name, offset);
        const clang::RecordType* record = type->getAsStructureType();
        if (record == nullptr) return write_member(name, offset, type, 1);
        for (const clang::FieldDecl* field : record->getDecl()->fields()) {
            const char* dot = name.empty() || field->getName().empty() ? "" : ".";
            write_members(field->getType(), name + dot + field->getName().str(),
                          offset + context_.getFieldOffset(field) / 8);
        }
    }

    void write_array(const clang::ConstantArrayType& array, const std::string& name, std::size_t offset) {
        const clang::QualType element = array.getElementType();
        const std::size_t count = array.getSize().getZExtValue();
        const auto* vector = element->getAs<clang::VectorType>();
        if (vector != nullptr && vector->getNumElements() != 3)
            return write_member(name, offset, vector->getElementType(), count * vector->getNumElements());
        if (element->isScalarType()) return write_member(name, offset, element, count);
        for (std::size_t i = 0; i < std::min(count, most_members) && members_ < most_members; ++i)
            write_members(element, name + '[' + std::to_string(i) + ']', offset + i * size_of(element));
    }

    const clang::ASTContext& context_;
    std::string& text_;
    std::size_t members_ = 0;
};

template <class Action>
class watching : public Action {
public:
    explicit watching(findings& to_fill) : found(to_fill) {}

    findings& found;

private:
    void ExecuteAction() override {
        clang::Preprocessor& preprocessor = this->getCompilerInstance().getPreprocessor();
        preprocessor.addPPCallbacks(std::make_unique<macro_watch>(preprocessor, found));
        Action::ExecuteAction();
    }
};

class summarising : public watching<clang::EmitLLVMOnlyAction> {
public:
    using watching::watching;

private:
    void EndSourceFileAction() override {
        EmitLLVMOnlyAction::EndSourceFileAction();
        const std::unique_ptr<llvm::Module> module = takeModule();
        if (module == nullptr || !found.error.text.empty()) return;
        prepare(*module);
        const clang::ASTContext& context = getCompilerInstance().getASTContext();
        for (const clang::Decl* declared : context.getTranslationUnitDecl()->decls()) {
            const auto* kernel = llvm::dyn_cast<clang::FunctionDecl>(declared);
            if (!kernel || !kernel->hasAttr<clang::OpenCLKernelAttr>() ||
                !kernel->doesThisDeclarationHaveABody())
                continue;
            llvm::Function* code = module->getFunction(kernel->getName());
            if (code == nullptr || code->isDeclaration() || code->arg_size() != kernel->param_size())
                continue;
            found.kernels += "kernel " + word(kernel->getName()) + ' ' +
                             std::to_string(module->getDataLayout().getPointerSizeInBits()) + '\n';
            for (const clang::ParmVarDecl* parameter : kernel->parameters())
                parameter_writer(context, found.kernels).write(*parameter);
            found.kernels += translate(*code);
        }
    }
};

/// Passes on the options that change what a text means. Gives the first one that is not known, or nothing.
std::string add_options(const std::vector<std::string>& options, std::vector<std::string>& words) {
    for (auto next = options.begin(); next != options.end(); ++next) {
        std::string option = *next;
        if ((option == "-D" || option == "-U" || option == "-I") && next + 1 != options.end())
            option += *++next;
        const auto begins = [&](auto... starts) { return (option.starts_with(starts) || ...); };
        if (begins("-D", "-U", "-cl-std=CL1", "-cl-std=CL2", "-cl-std=CL3", "-cl-single-precision-constant",
                   "-cl-fast-relaxed-math", "-cl-finite-math-only"))
            words.push_back(option);
        else if (begins("-cl-std") || !begins("-cl-", "-I", "-W", "-w", "-g", "-O", "-nv-"))
            return option;
    }
    return {};
}

std::vector<std::string> basic_words(const request& asked) {
    // -O1 gives `inline` functions their bodies.
    std::vector<std::string> words{"-triple",
                                   asked.address_bits == 32 ? "spir-unknown-unknown"
                                                            : "spir64-unknown-unknown",
                                   "-x",
                                   "cl",
                                   "-cl-std=CL1.2",
                                   "-O1",
                                   "-disable-llvm-passes",
                                   "-disable-lifetime-markers",
                                   "-disable-llvm-verifier",
                                   "-fdeclare-opencl-builtins",
                                   "-fpreserve-vec3-type",
                                   "-debug-info-kind=line-tables-only",
                                   "-fdebug-compilation-dir=.",
                                   "-fno-caret-diagnostics",
                                   "-Wno-everything",
                                   "-nostdsysteminc",
                                   "-nobuiltininc",
                                   "-include",
                                   base_path,
                                   "-include",
                                   device_path,
                                   text_path};
    if (asked.has_all_extensions) return words;
    words.emplace_back("-cl-ext=-all");
    for (const std::string& extension : asked.extensions) {
        words.back() += ",+" + extension;
        // OpenCL C 3.0 has these twice, and Clang wants both or neither.
        if (extension.ends_with("_fp64") || extension.ends_with("_3d_image_writes")) {
            const std::string feature = extension.ends_with("_fp64") ? "fp64" : "3d_image_writes";
            words.back().append(",+cl_khr_").append(feature).append(",+__opencl_c_").append(feature);
        }
    }
    return words;
}

void compile(const request& asked, findings& found) {
    std::vector<std::string> words = basic_words(asked);
    if (const std::string option = add_options(asked.options, words); !option.empty()) {
        found.error.text = "the compiler option '" + option + "' is not known";
        return;
    }
    std::vector<const char*> arguments;
    arguments.reserve(words.size());
    for (const std::string& argument : words) arguments.push_back(argument.c_str());

    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    files->addFile(base_path, 0, llvm::MemoryBuffer::getMemBufferCopy(base_header));
    files->addFile(device_path, 0, llvm::MemoryBuffer::getMemBufferCopy(asked.device_macros));
    files->addFile(text_path, 0, llvm::MemoryBuffer::getMemBufferCopy(asked.text));

    clang::CompilerInstance compiler;
    compiler.createDiagnostics(&found.error, false);
    if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments,
                                                   compiler.getDiagnostics()))
        return;
    compiler.createDiagnostics(&found.error, false); // again, for the options on warnings
    compiler.createFileManager(files);
    if (asked.wants_only_macros) {
        watching<clang::PreprocessOnlyAction> action(found);
        compiler.ExecuteAction(action);
    } else {
        summarising action(found);
        compiler.ExecuteAction(action);
    }
}

} // namespace

std::string summarise(const request& asked) {
    findings found;
    compile(asked, found);
    std::string text;
    for (const auto& [name, value] : found.macros) text += "macro " + word(name) + value + '\n';
    return text + (found.error.text.empty() ? found.kernels : "error " + word(found.error.text) + '\n');
}

std::string_view llvm_version() {
    return LLVM_VERSION_STRING;
}

} // namespace yoke::analyser
