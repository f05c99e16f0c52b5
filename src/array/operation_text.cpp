#include "array/operation_text.hpp"
#include "array/scalar.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

const char* symbol_of(operation op) {
    constexpr std::array symbols{"+",  "-",  "*",  "/",  "%", "&",  "|", "^",
                                 "<<", ">>", "==", "!=", "<", "<=", ">", ">="};
    static_assert(symbols.size() == 1 + std::size_t(operation::greater_equal) - std::size_t(operation::add));
    return symbols.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(operation::add));
}

class operation_writer {
public:
    operation_writer(const listed_node& step, vector_form form)
        : step_(step), node_(step.node()), width_(form.width), type_(vector_name(node_.type, width_)),
          a_(input(0)), b_(input(1)),
          may_flush_(form.flushes_subnormals && node_.operands[0]->type == scalar_type::f32) {}

    std::string text() const {
        if (std::string exact = may_flush_ ? keeping_subnormals() : ""; !exact.empty()) return exact;
        const bool floating = is_floating(node_.type);
        switch (node_.op) {
        case operation::convert:
            return conversion();
        case operation::negate:
            return floating ? "-" + a_ : wrapping(literal("0"), "-", a_);
        case operation::complement:
            return "~" + a_;
        case operation::logical_not:
            return a_ + " ^ " + literal("1");
        case operation::add:
        case operation::subtract:
        case operation::multiply:
        case operation::shift_left:
            return floating ? infix() : wrapping(a_, symbol_of(node_.op), b_);
        case operation::divide:
        case operation::remainder:
            return floating ? infix() : integer_division();
        case operation::bit_and:
        case operation::bit_or:
        case operation::bit_xor:
        case operation::shift_right:
            return infix();
        case operation::lookup: // A driver may run this although the kernel that was to write the positions
                                // failed.
            return fmt::format("{0}[min((ulong){1}, {0}_last)]", a_, b_);
        case operation::member:
            return fmt::format("{}.{}", a_, node_.function);
        case operation::compose:
            return node_.type.compound->is_struct() ? fmt::format("{{{}}}", inputs_by_offset())
                                                    : literal(all_inputs());
        case operation::choose:
            if (width_ == 1) return fmt::format("{} ? {} : {}", a_, b_, input(2));
            return fmt::format("convert_{0}({1}) != ({0})(0) ? {2} : {3}",
                               vector_name(signed_like(node_.type), width_), a_, b_, input(2));
        case operation::truth:
            return node_.callee ? call() : truth(fmt::format("{} != {}", a_, literal("0")));
        case operation::call:
            return node_.function == same_bits ? fmt::format("as_{}({})", type_, a_) : call();
        case operation::test:
            return truth(call());
        default:
            return truth(infix());
        }
    }

private:
    std::string input(std::size_t which) const { return fmt::format("v{}", step_.operands[which]); }
    std::string literal(std::string_view value) const { return fmt::format("({})({})", type_, value); }
    std::string infix() const { return fmt::format("{} {} {}", a_, symbol_of(node_.op), b_); }

    /// True is 1 in a scalar comparison and -1 in a vector one.
    std::string truth(const std::string& answer) const {
        return fmt::format("convert_{}({}) & {}", type_, answer, literal("1"));
    }

    std::string all_inputs() const {
        std::string inputs = a_;
        for (std::size_t which = 1; which < step_.operand_count; ++which) inputs += ", " + input(which);
        return inputs;
    }

    std::string inputs_by_offset() const {
        std::string inputs;
        for (const std::size_t which : node_.type.compound->order_in_memory())
            inputs += (inputs.empty() ? "" : ", ") + input(which);
        return inputs;
    }

    std::string call() const { return fmt::format("{}({})", node_.function, all_inputs()); }

    std::string conversion() const {
        const bool saturates = is_floating(node_.operands[0]->type) && !is_floating(node_.type);
        if (!saturates) return fmt::format("convert_{}({})", type_, a_);
        // OpenCL says that saturation turns NaN into 0, but PoCL's does not.
        return fmt::format("convert_{0}_sat(isnan({1}) ? ({2})(0) : {1})", type_, a_,
                           vector_name(node_.operands[0]->type, width_));
    }

    /// The text of a step on floats that rounds nothing, and so must not flush. Empty for any other.
    std::string keeping_subnormals() const {
        const std::string lifted_a = fmt::format("yoke_lifted({}, {})", a_, b_);
        const std::string lifted_b = fmt::format("yoke_lifted({}, {})", b_, a_);
        const std::string bits = fmt::format("as_{}({})", vector_name(scalar_type::i32, width_), a_);
        if (is_comparison(node_.op))
            return truth(fmt::format("{} {} {}", lifted_a, symbol_of(node_.op), lifted_b));
        if (node_.op == operation::negate) return fmt::format("as_{}({} ^ INT_MIN)", type_, bits);
        if (node_.op == operation::convert && node_.type == scalar_type::f64)
            return fmt::format("convert_{0}(yoke_lifted({1}, {1})) * (convert_{2}({3} & 0x7f800000) == 0 ? "
                               "({0})(0x1p-149) : ({0})(1))",
                               type_, a_, vector_name(scalar_type::i64, width_), bits);
        if (node_.op != operation::call) return "";
        if (node_.function == "fmin" || node_.function == "fmax") return "yoke_" + call();
        if (node_.function == "fabs") return fmt::format("as_{}({} & INT_MAX)", type_, bits);
        if (node_.function == "sign") return fmt::format("sign(yoke_lifted({0}, {0}))", a_);
        return node_.function == "step" ? fmt::format("step({}, {})", lifted_a, lifted_b) : "";
    }

    /// Only unsigned overflow is defined.
    std::string wrapping(const std::string& a, const char* symbol, const std::string& b) const {
        return fmt::format("as_{0}(as_{1}({2}) {3} as_{1}({4}))", type_,
                           vector_name(unsigned_like(node_.type), width_), a, symbol, b);
    }

    /// A CPU traps on a divisor of 0, and on the most negative value over -1. Both divide by 1 instead.
    std::string integer_division() const {
        const std::string by_zero = fmt::format("{} == {}", b_, literal("0"));
        std::string traps = by_zero;
        if (is_signed_integer(node_.type))
            traps += fmt::format(" || ({} == {} && {} == {})", a_,
                                 literal(node_.type == scalar_type::i64 ? "LONG_MIN" : "INT_MIN"), b_,
                                 literal("-1"));
        return fmt::format("{} ? {} : {} {} ({} ? {} : {})", by_zero,
                           node_.op == operation::divide ? literal("0") : a_, a_, symbol_of(node_.op), traps,
                           literal("1"), b_);
    }

    const listed_node& step_;
    const expression_node& node_;
    unsigned width_;
    std::string type_;
    std::string a_;
    std::string b_;
    bool may_flush_; ///< Whether the first operand is of floats, on a device that flushes subnormal ones.
};

} // namespace

bool is_floating(scalar_type type) {
    return type == scalar_type::f32 || type == scalar_type::f64;
}

bool is_signed_integer(scalar_type type) {
    return type == signed_like(type);
}

scalar_type signed_like(scalar_type type) {
    using enum scalar_type;
    const std::size_t size = size_of(type);
    return size == 1 ? i8 : size == 2 ? i16 : size == 4 ? i32 : i64;
}

scalar_type unsigned_like(scalar_type type) {
    return unsigned_of_size(size_of(type));
}

scalar_type unsigned_of_size(std::size_t bytes) {
    using enum scalar_type;
    return bytes <= 1 ? u8 : bytes == 2 ? u16 : bytes <= 4 ? u32 : u64;
}

std::string vector_name(data_type type, unsigned width) {
    return width == 1 ? name_of(type) : fmt::format("{}{}", name_of(type), width);
}

const char* comparison_macro(data_type type) {
    return type == scalar_type::f32 ? "COMPARE_FLOATS" : "COMPARE_PLAINLY";
}

std::string operation_text(const listed_node& step, vector_form form) {
    return operation_writer(step, form).text();
}

} // namespace yoke::detail
