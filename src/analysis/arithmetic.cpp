#include "analysis/arithmetic.hpp"

#include <bit>

namespace yoke::detail::analysis {
namespace {

/// Past these, a number that may wrap is taken for any of its type, and a form for any number in its range.
constexpr double largest_number = 0x1p90;
constexpr double largest_form = 0x1p98;

/// A number that may wrap more often is taken for any number of its type.
constexpr wide most_wraps = 4;

/// Up to this many entries of a table are cases of their own.
constexpr wide most_entries = 32;

double extent_of(interval range) {
    return static_cast<double>(std::max({magnitude(range.low), magnitude(range.high), wide{1}}));
}

interval quotients_of(interval range, wide divisor) {
    return {floor_of(range.low, divisor), floor_of(range.high, divisor)};
}

/// The least power of two above `number`, which has at most 64 bits.
wide power_above(wide number) {
    return power_of_two(static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(number))));
}

truth opposite(truth test) {
    return {test.no, test.yes};
}

} // namespace

value constant(wide number) {
    value made{{number}, {number, number}};
    if (number == 0 || number == 1) made.flag = number == 1 ? truth{always, never} : truth{never, always};
    return made;
}

value undefined_by(doubt cause) {
    return {.undefined = cause};
}

interval limits_of(unsigned bits, signedness sign) {
    return interval{0, power_of_two(bits) - 1} +
           (sign == signedness::with_sign ? -power_of_two(bits - 1) : 0);
}

value arithmetic::from_form(form sum, interval range) const {
    if (sum.terms.empty()) return constant(sum.constant);
    range = range & all_.box_range(sum);
    // An empty range means that the place is never reached, so any value will do.
    return range.low >= range.high ? constant(range.low) : value{std::move(sum), range};
}

value arithmetic::opaque(interval range, doubt cause) {
    return from_form(all_.add_atom({.range = range, .cause = cause}), range);
}

doubt arithmetic::doubt_about(const value& a, const value& b) const {
    if (const doubt cause = all_.doubt_about(a.sum)) return cause;
    const doubt cause = all_.doubt_about(b.sum);
    return cause ? cause : doubt{doubt::arithmetic};
}

interval arithmetic::range_here(const value& a) const {
    return a.range & all_.range_where(when_, a.sum, budget_);
}

value arithmetic::narrowed(value a) const {
    if (a.is_constant()) return a;
    const interval range = range_here(a);
    return from_form(std::move(a.sum), range);
}

value arithmetic::as(signedness sign, value a) {
    const interval limits = limits_of(bits_, sign);
    if (limits.includes(a.range)) return a;
    const auto wraps_of = [&] { return quotients_of(a.range + -limits.low, limits.size()); };
    if (!wraps_of().is_point()) a = narrowed(std::move(a));
    if (wraps_of().size() <= most_wraps) {
        const value wraps = floor_quotient(sum(a, constant(-limits.low)), limits.size());
        const value wrapped = difference(a, scaled(wraps, limits.size()));
        return from_form(wrapped.sum, wrapped.range & limits);
    }
    budget_.spend(known_.wrapped.size() / 8);
    for (const memory::division& earlier : known_.wrapped)
        if (earlier.divisor == limits.high && earlier.dividend == a.sum &&
            all_.box_range(earlier.result) == limits)
            return from_form(earlier.result, limits);
    value made = opaque(limits, doubt_about(a, a));
    known_.wrapped.push_back({a.sum, limits.high, made.sum});
    return made;
}

value arithmetic::sum(const value& a, const value& b) {
    form total = a.sum + b.sum;
    if (extent_of(all_.box_range(total)) > largest_form) return opaque(a.range + b.range, doubt_about(a, b));
    return from_form(std::move(total), a.range + b.range);
}

value arithmetic::scaled(const value& a, wide factor) {
    if (extent_of(all_.box_range(a.sum)) * extent_of({factor, factor}) > largest_form)
        return opaque(a.range * factor, doubt_about(a, a));
    return from_form(a.sum * factor, a.range * factor);
}

value arithmetic::kept_small(value a) {
    if (a.is_constant()) return as_signed(a);
    return extent_of(a.range) > largest_number ? any(doubt_about(a, a)) : std::move(a);
}

value arithmetic::product(const value& a, const value& b) {
    if (a.is_constant() && b.is_constant()) {
        const auto low_bits = [](const value& number) {
            return static_cast<std::uint64_t>(number.sum.constant);
        };
        return as_signed(constant(low_bits(a) * low_bits(b)));
    }
    if (extent_of(a.range) * extent_of(b.range) > largest_number) return any(doubt_about(a, b));
    if (b.is_constant()) return scaled(a, as_signed(b).sum.constant);
    if (a.is_constant()) return product(b, a);
    if (a.flag || b.flag) return select(a.flag ? *a.flag : *b.flag, a.flag ? b : a, constant(0));
    const interval range = a.range * b.range;
    return from_form(all_.add_atom({atom::role::product, range, doubt_about(a, b), always, {a.sum, b.sum}}),
                     range);
}

value arithmetic::without_overflow(value exact) const {
    const interval limits = limits_of(bits_, signedness::with_sign);
    if (limits.includes(exact.range)) return exact;
    const interval range = range_here(exact);
    if (range.empty()) return constant(0);
    if (limits.includes(range)) return from_form(std::move(exact.sum), range);
    const doubt cause = all_.doubt_about(exact.sum);
    return undefined_by(cause && cause.kind != doubt::arithmetic ? cause : doubt{doubt::overflow});
}

value arithmetic::signed_product(const value& a, const value& b) {
    value x = as_signed(a);
    value y = as_signed(b);
    if (extent_of(x.range) * extent_of(y.range) >= extent_of(limits_of(bits_, signedness::with_sign))) {
        x = narrowed(std::move(x));
        y = narrowed(std::move(y));
    }
    if (extent_of(x.range) * extent_of(y.range) > largest_number) return undefined_by({doubt::overflow});
    if (x.is_constant() && y.is_constant())
        return without_overflow(constant(x.sum.constant * y.sum.constant));
    return without_overflow(product(x, y));
}

value arithmetic::floor_quotient(const value& a, wide divisor) {
    const interval range = quotients_of(a.range, divisor);
    if (range.is_point()) return constant(range.low);

    // As in (w y + x) / w, the terms that are no multiples may be too small to matter.
    form whole;
    form rest{a.sum.constant};
    for (const form::term& term : a.sum.terms) {
        const bool is_multiple = modulo(term.factor, divisor) == 0;
        (is_multiple ? whole : rest)
            .terms.push_back({term.atom, is_multiple ? term.factor / divisor : term.factor});
    }
    if (const interval carry = quotients_of(all_.box_range(rest), divisor); carry.is_point())
        return from_form(whole + carry.low, range);

    const wide shift = floor_of(a.sum.constant, divisor);
    form dividend = a.sum + -shift * divisor;
    budget_.spend(known_.quotients.size() / 8);
    const memory::division* best = nullptr;
    for (const memory::division& earlier : known_.quotients)
        if (modulo(divisor, earlier.divisor) == 0 && earlier.dividend == dividend &&
            (!best || earlier.divisor > best->divisor))
            best = &earlier;
    if (best != nullptr) {
        // Writing i / (w h) as (i / w) / h shows how the two are related.
        const value first = from_form(best->result, all_.box_range(best->result));
        return from_form(floor_quotient(first, divisor / best->divisor).sum + shift, range);
    }
    const form made = all_.add_atom(
        {atom::role::settled, quotients_of(all_.box_range(dividend), divisor), all_.doubt_about(dividend)});
    const form left = dividend - made * divisor;
    all_.atoms.back().fact = all_.both(all_.not_negative(left), all_.not_negative(left * -1 + (divisor - 1)));
    known_.quotients.push_back({std::move(dividend), divisor, made});
    return from_form(made + shift, range);
}

value arithmetic::floor_remainder(const value& a, wide divisor) {
    const interval range{0, divisor - 1};
    const auto hides_all = [&](const form::term& term) {
        const atom& part = all_.atoms[term.atom];
        return part.cause && part.range.size() > divisor && magnitude(term.factor) == 1;
    };
    if (a.range.size() > divisor && std::ranges::any_of(a.sum.terms, hides_all))
        return opaque(range, doubt_about(a, a));
    const value rest = difference(a, scaled(floor_quotient(a, divisor), divisor));
    return from_form(rest.sum, rest.range & range);
}

// C rounds toward zero.
value arithmetic::divided_by_constant(division_part part, const value& a, wide divisor) {
    const auto floored = [&](const value& number) {
        return part == division_part::remainder
                   ? floor_remainder(number, magnitude(divisor))
                   : scaled(floor_quotient(number, magnitude(divisor)), divisor < 0 ? -1 : 1);
    };
    if (a.range.low >= 0) return floored(a);
    const value number = narrowed(a);
    if (number.range.low >= 0) return floored(number);
    const value above = floored(number);
    return select(not_negative(number), above, scaled(floored(scaled(number, -1)), -1));
}

value arithmetic::divided(signedness sign, division_part part, const value& a, const value& b) {
    value x = as(sign, a);
    const value y = narrowed(as(sign, b));
    const bool may_overflow = y.range.includes({-1, -1}) && x.range.low == limits_of(bits_, sign).low;
    if (y.range.includes({0, 0}) || may_overflow) return undefined_by({doubt::overflow});
    if (y.is_constant()) return divided_by_constant(part, x, y.sum.constant);
    x = narrowed(std::move(x));
    const doubt cause = doubt_about(x, y);
    if (part == division_part::remainder) {
        const wide largest = std::max(magnitude(y.range.low), magnitude(y.range.high)) - 1;
        return opaque((x.range | interval{}) & interval{-largest, largest}, cause);
    }
    const auto quotients = [&](wide divisor) {
        return interval{x.range.low / divisor, x.range.low / divisor} |
               interval{x.range.high / divisor, x.range.high / divisor};
    };
    return opaque(quotients(y.range.low) | quotients(y.range.high), cause);
}

value arithmetic::shifted_left(const value& a, const value& b) {
    const value count = as_unsigned(b);
    if (count.range.high >= bits_) return undefined_by({doubt::overflow});
    const interval factors{power_of_two(static_cast<unsigned>(count.range.low)),
                           power_of_two(static_cast<unsigned>(count.range.high))};
    return product(a, opaque(factors, doubt_about(b, b)));
}

value arithmetic::shifted_right(signedness sign, const value& a, const value& b) {
    const value count = as_unsigned(b);
    if (count.range.high >= bits_) return undefined_by({doubt::overflow});
    const value number = as(sign, a);
    const wide least = power_of_two(static_cast<unsigned>(count.range.low));
    if (count.is_constant()) return floor_quotient(number, least);
    const wide greatest = power_of_two(static_cast<unsigned>(count.range.high));
    return opaque(quotients_of(number.range, least) | quotients_of(number.range, greatest),
                  doubt_about(a, b));
}

value arithmetic::masked(const value& a, wide mask) {
    if (mask == 0) return constant(0);
    if (a.flag) return (mask & 1) != 0 ? a : constant(0);
    const wide lowest = mask & -mask;
    const wide end = power_above(mask);
    if (mask + lowest != end) return scaled(opaque({0, mask / lowest}, doubt_about(a, a)), lowest);
    const value upper = floor_quotient(a, lowest);
    return scaled(end == power_of_two(bits_) ? upper : floor_remainder(upper, end / lowest), lowest);
}

value arithmetic::bit_and(const value& a, const value& b) {
    if (a.is_constant() && b.is_constant()) return as_signed(constant(a.sum.constant & b.sum.constant));
    if (b.is_constant()) return masked(a, as_unsigned(b).sum.constant);
    if (a.is_constant()) return bit_and(b, a);
    if (a.flag && b.flag) return select(both(*a.flag, *b.flag), constant(1), constant(0));
    const interval all = limits_of(bits_, signedness::without_sign);
    const auto largest = [&](const value& number) {
        return all.includes(number.range) ? number.range.high : all.high;
    };
    return opaque({0, std::min(largest(a), largest(b))}, doubt_about(a, b));
}

/// For `a | b` and `a ^ b`, if all bits of `b` are below those of `a`.
std::optional<value> arithmetic::sum_of_separate_bits(const value& a, const value& b) {
    if (!limits_of(bits_, signedness::without_sign).includes(b.range)) return std::nullopt;
    const wide unit = power_above(b.range.high);
    const auto is_multiple = [&](const form::term& term) { return modulo(term.factor, unit) == 0; };
    if (modulo(a.sum.constant, unit) != 0 || !std::ranges::all_of(a.sum.terms, is_multiple))
        return std::nullopt;
    return sum(a, b);
}

/// For `a | b` and `a ^ b`.
value arithmetic::with_low_bits_changed(const value& a, const value& b) {
    if (const auto total = sum_of_separate_bits(a, b)) return *total;
    if (const auto total = sum_of_separate_bits(b, a)) return *total;
    const interval small = limits_of(bits_ - 1, signedness::without_sign);
    const bool b_is_lower =
        small.includes(b.range) && (!small.includes(a.range) || b.range.high <= a.range.high);
    if (!b_is_lower && !small.includes(a.range)) return any(doubt_about(a, b));
    const wide unit = power_above((b_is_lower ? b : a).range.high);
    const value upper = scaled(floor_quotient(b_is_lower ? a : b, unit), unit);
    return sum(upper, opaque({0, unit - 1}, doubt_about(a, b)));
}

value arithmetic::bit_or(const value& a, const value& b) {
    if (a.is_constant() && b.is_constant()) return as_signed(constant(a.sum.constant | b.sum.constant));
    if (a.flag && b.flag) return select(either(*a.flag, *b.flag), constant(1), constant(0));
    return with_low_bits_changed(a, b);
}

value arithmetic::bit_xor(const value& a, const value& b) {
    if (a.is_constant() && b.is_constant()) return as_signed(constant(a.sum.constant ^ b.sum.constant));
    if (a.is_constant()) return bit_xor(b, a);
    const wide bit = b.is_constant() ? as_signed(b).sum.constant : 0;
    if (bit == -1) return difference(constant(-1), a);
    if (bit <= 0 || (bit & (bit - 1)) != 0) return with_low_bits_changed(a, b);
    const value was_set = masked(a, bit);
    return difference(sum(a, constant(bit)), scaled(was_set, 2));
}

truth arithmetic::not_negative(const value& a) {
    if (a.range.low >= 0 || a.range.high < 0) return constant(a.range.low >= 0 ? 1 : 0).test();
    return {all_.not_negative(a.sum), all_.not_negative(a.sum * -1 + -1)};
}

truth arithmetic::less(signedness sign, const value& a, const value& b) {
    const value x = as(sign, a);
    const value y = as(sign, b);
    return opposite(not_negative({x.sum - y.sum, x.range + y.range * -1}));
}

truth arithmetic::equal(const value& a, const value& b) {
    if (a.flag && b.flag && b.is_constant()) return b.sum.constant == 1 ? *a.flag : opposite(*a.flag);
    const bool fit_unsigned = limits_of(bits_, signedness::without_sign).includes(a.range | b.range);
    const signedness sign = fit_unsigned ? signedness::without_sign : signedness::with_sign;
    const value x = as(sign, a);
    const value y = as(sign, b);
    const truth below = less(sign, x, y);
    return opposite(either(below, less(sign, y, x)));
}

value arithmetic::select(truth test, value a, value b) {
    if (test.no == never || test.yes == never) return test.no == never ? a : b;
    if (!a.flag || !b.flag) {
        a.range = where(test.yes).range_here(a);
        b.range = where(test.no).range_here(b);
        if (a.range.empty() && b.range.empty()) return constant(0);
        if (a.range.empty() || b.range.empty()) return a.range.empty() ? b : a;
        if (a.undefined || b.undefined) return a.undefined ? a : b;
    }
    const interval range = a.range | b.range;
    if (a.sum == b.sum) return from_form(a.sum, range);
    const doubt cause = all_.doubt_about(a.sum) ? all_.doubt_about(a.sum) : all_.doubt_about(b.sum);
    const form chosen = all_.add_atom({atom::role::settled, range, cause});
    const condition_id first = all_.both(test.yes, all_.is_zero(chosen - a.sum));
    all_.atoms.back().fact = all_.either(first, all_.both(test.no, all_.is_zero(chosen - b.sum)));
    value made = from_form(chosen, range);
    if (a.flag && b.flag && !made.is_constant()) {
        const auto pick = [&](condition_id in_a, condition_id in_b) {
            const condition_id through_a = all_.both(test.yes, in_a);
            return all_.either(through_a, all_.both(test.no, in_b));
        };
        made.flag = {pick(a.flag->yes, b.flag->yes), pick(a.flag->no, b.flag->no)};
    }
    return made;
}

value arithmetic::entry(std::span<const std::int64_t> table, const value& offset) {
    const value index = narrowed(floor_quotient(offset, std::max(bits_ / 8, 1U)));
    const auto is_aligned = [&](wide number) { return modulo(number, std::max(bits_ / 8, 1U)) == 0; };
    if (!interval{0, std::ssize(table) - 1}.includes(index.range) || !is_aligned(offset.sum.constant) ||
        !std::ranges::all_of(offset.sum.terms, is_aligned, &form::term::factor))
        return any({doubt::scratch_memory});
    const auto used = table.subspan(static_cast<std::size_t>(index.range.low),
                                    static_cast<std::size_t>(index.range.size()));
    budget_.spend(used.size() / 8);
    const auto [least, greatest] = std::ranges::minmax(used);
    if (index.range.size() > most_entries) return opaque({least, greatest}, {doubt::scratch_memory});
    const form found = all_.add_atom({atom::role::settled, {least, greatest}, all_.doubt_about(index.sum)});
    condition_id fact = never;
    for (std::size_t i = 0; i < used.size(); ++i) {
        const condition_id is_here = all_.is_zero(index.sum + -(index.range.low + i));
        fact = all_.either(all_.both(is_here, all_.is_zero(found + -wide{used[i]})), fact);
    }
    all_.atoms.back().fact = fact;
    return from_form(found, {least, greatest});
}

} // namespace yoke::detail::analysis
