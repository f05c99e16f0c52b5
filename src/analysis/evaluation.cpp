#include "analysis/evaluation.hpp"

#include "base/sizes.hpp"

#include <cstring>

namespace yoke::detail::analysis {
namespace {

using enum signedness;

/// What a value that a loop carries is supposed to be in every turn, from the most telling to the least. A
/// guess stands if the first turn bears it out, and each turn makes it true for the next.
enum class guess {
    signed_steps_to_limit,
    unsigned_steps_to_limit,
    signed_steps, ///< the first value plus a constant for each turn, without wrapping
    unsigned_steps,
    counting, ///< up by 0 or 1
    rising,
    falling, ///< but not below 0
    defined,
    undefined
};

struct hypothesis {
    guess kind{};

    /// For the kinds from `rising` on, also a range. It is proposed once, when the kind has stood without it.
    std::optional<interval> range;
    bool may_get_range = true;
};

guess next_after(guess tried) {
    return static_cast<guess>(static_cast<int>(tried) + 1);
}

signedness sign_of(guess tried) {
    return tried == guess::unsigned_steps || tried == guess::unsigned_steps_to_limit ? without_sign
                                                                                     : with_sign;
}

value flag_of(truth test) {
    return {.range = {0, 1}, .flag = test};
}

/// One pass over the nodes, under one guess for each carried value.
class evaluator {
public:
    evaluator(const bound_launch& launch, std::vector<hypothesis>& guesses, step_budget& budget)
        : launch_(launch), kernel_(launch.kernel), guesses_(guesses), budget_(budget),
          addresses_(kernel_.parameters.size()) {
        add_ids();
        result.values.reserve(kernel_.nodes.size());
        result.values.push_back(constant(1));
        for (const node& next : std::span(kernel_.nodes).subspan(1)) {
            budget.spend(4 + kernel_.loops.size() / 32);
            try {
                result.values.push_back(value_of(next));
            } catch (const gave_up&) {
                if (budget.is_spent()) throw;
                result.values.push_back(undefined_by({doubt::arithmetic}));
            }
            for (const loop_summary& loop : kernel_.loops)
                if (loop.again + 1 == result.values.size()) bound_turns(loop);
        }
    }

    /// If not, it has changed some. A wrong guess can spoil those of its loop, so they get another chance.
    bool guesses_stand() {
        std::vector<bool> must_repeat(kernel_.loops.size());
        for (std::size_t id = 0; id < kernel_.nodes.size(); ++id) {
            const node& carried = kernel_.nodes[id];
            if (carried.op != operation::carried) continue;
            const std::uint32_t loop = kernel_.carries[carried.number].loop;
            if (!result.values[id].undefined && !must_repeat[loop])
                must_repeat[loop] = revise(carried, result.values[id]);
        }
        return std::ranges::count(must_repeat, true) == 0;
    }

    evaluation result;

private:
    const value& input(const node& of, std::size_t which) const { return result.values[of.inputs[which]]; }
    unsigned input_bits(const node& of, std::size_t which) const {
        return kernel_.nodes[of.inputs[which]].bits;
    }
    arithmetic at(const node& place, unsigned bits) { return result.at(place.when, bits, budget_); }

    void add_ids() {
        const launch_facts& facts = launch_.facts;
        for (unsigned d = 0; d < 3; ++d)
            result.all.add_atom({atom::role::settled, {0, wide{launch_.group_count(d)} - 1}});
        for (unsigned d = 0; d < 3; ++d) {
            result.all.add_atom({atom::role::settled, {0, wide{facts.local[d]} - 1}});
            result.all.atoms.back().fact =
                result.all.not_negative(place_in_grid(d) * -1 + (wide{facts.global[d]} - 1));
        }
    }

    form place_in_grid(unsigned d) const {
        return {0, {{group_atom(d), launch_.facts.local[d]}, {local_atom(d), 1}}};
    }

    value work_item_value(const node& asked, arithmetic here) {
        const value& dimension = input(asked, 0);
        if (!dimension.is_constant()) return here.any({doubt::built_in});
        const bool is_size = asked.op >= operation::global_size && asked.op <= operation::group_count;
        const auto d = static_cast<std::uint32_t>(dimension.sum.constant);
        if (d >= launch_.facts.dimensions) return constant(is_size ? 1 : 0);
        const wide global = launch_.facts.global[d];
        const wide local = launch_.facts.local[d];
        const wide offset = launch_.facts.offset[d];
        const wide groups = launch_.group_count(d);
        switch (asked.op) {
        case operation::global_id:
            return here.from_form(place_in_grid(d) + offset, {offset, offset + global - 1});
        case operation::local_id:
            return here.from_form({0, {{local_atom(d), 1}}}, {0, local - 1});
        case operation::group_id:
            return here.from_form({0, {{group_atom(d), 1}}}, {0, groups - 1});
        case operation::local_size:
            if (global % local == 0) return constant(local);
            return here.select(
                here.not_negative(here.from_form({1 - groups, {{group_atom(d), 1}}}, {1 - groups, 0})),
                constant(global % local), constant(local));
        case operation::given_local_size:
            return constant(local);
        default:
            return constant(asked.op == operation::global_size ? global : is_size ? groups : offset);
        }
    }

    value argument(const node& asked, arithmetic here) const {
        const std::string& bytes = launch_.facts.arguments[asked.number].bytes;
        const wide first = input(asked, 0).sum.constant;
        const std::size_t size = divide_up(asked.bits, 8);
        if (first < 0 || first + size > bytes.size()) return undefined_by({doubt::unset});
        std::uint64_t number = 0;
        std::memcpy(&number, bytes.data() + static_cast<std::size_t>(first), size);
        return here.as_signed(constant(number));
    }

    /// Only differences within an argument, and whether it is null, can be known.
    value address(const value& base, arithmetic here) {
        constexpr wide null_base = -2;
        if (base.is_constant() && base.sum.constant == null_base) return constant(0);
        if (!base.is_constant() || !interval{0, std::ssize(addresses_) - 1}.includes(base.range))
            return undefined_by({doubt::arithmetic});
        const auto parameter = static_cast<std::size_t>(base.sum.constant);
        const launch_argument& given = launch_.facts.arguments[parameter];
        if (!given.buffer) return constant(0);
        const wide last = std::max<wide>(power_of_two(kernel_.address_bits) - 1 - given.size, 2);
        if (!addresses_[parameter]) addresses_[parameter] = here.opaque({1, last}, {doubt::arithmetic});
        return *addresses_[parameter];
    }

    bool is_written(std::optional<std::size_t> buffer) {
        budget_.spend(kernel_.accesses.size() / 8);
        return std::ranges::any_of(kernel_.accesses, [&](const access_summary& access) {
            return access.kind != access_kind::read && access.kind != access_kind::obstacle &&
                   launch_.facts.arguments[access.parameter].buffer == buffer;
        });
    }

    value load(const node& asked) {
        const doubt cause{doubt::loaded, static_cast<std::uint32_t>(asked.number)};
        const interval limits =
            limits_of(asked.bits, asked.op == operation::signed_load ? with_sign : without_sign);
        arithmetic here = at(asked, kernel_.address_bits);
        if (!asked.steers || !launch_.bounds || input(asked, 0).undefined ||
            is_written(launch_.facts.arguments[asked.number].buffer))
            return here.opaque(limits, cause);
        const value offset = here.as_signed(input(asked, 0));
        const auto id = static_cast<std::uint32_t>(result.values.size());
        const std::optional<interval> range = launch_.loaded_range(id, offset.sum, here.range_here(offset));
        if (!range) return here.opaque(limits, cause);
        return here.from_form(
            result.all.add_atom({atom::role::load, *range, cause, always, {offset.sum}, id}), *range);
    }

    /// Nothing before the loop has begun.
    std::optional<atom_id> counter_of(const node& carried) const {
        const std::uint32_t id = kernel_.loops[kernel_.carries[carried.number].loop].counter;
        if (id >= result.values.size() || kernel_.nodes[id].op != operation::counter || id == 0)
            return std::nullopt;
        return result.values[id].sum.terms.at(0).atom;
    }

    wide step_of(const node& carried) {
        return at(carried, carried.bits).as_signed(input(carried, 1)).sum.constant;
    }

    /// How far `now` is from the limit, in the direction of the steps.
    value room_left(const node& carried, const value& now) {
        const value limit =
            at(carried, input_bits(carried, 2)).as(sign_of(guesses_[carried.number].kind), input(carried, 2));
        const wide direction = step_of(carried) < 0 ? -1 : 1;
        return {(limit.sum - now.sum) * direction, (limit.range + now.range * -1) * direction};
    }

    std::optional<value> stepping(const node& carried, atom_id counter, guess tried) {
        const bool has_limit = tried < guess::signed_steps;
        if (carried.inputs[1] == 0 || !input(carried, 1).is_constant()) return std::nullopt;
        if (has_limit && (carried.inputs[2] == 0 || input(carried, 2).undefined)) return std::nullopt;
        arithmetic before = at(carried, carried.bits);
        value first = before.as(sign_of(tried), input(carried, 0));
        if (has_limit && before.range_here(room_left(carried, first)).low < 0) return std::nullopt;
        const wide step = step_of(carried);
        if (step == 0) return first;
        const interval limits = limits_of(carried.bits, sign_of(tried));
        const interval range =
            step > 0 ? interval{first.range.low, limits.high} : interval{limits.low, first.range.high};
        interval& turns = result.all.atoms[counter].range;
        turns.high = std::min(turns.high, (range.size() - 1) / magnitude(step));
        value now = before.from_form(first.sum + form{0, {{counter, step}}}, range);
        if (has_limit) {
            const condition_id is_within = result.all.not_negative(room_left(carried, now).sum);
            result.all.atoms[counter].fact = result.all.both(result.all.atoms[counter].fact, is_within);
        }
        return now;
    }

    std::optional<value> drifting(const node& carried, atom_id counter, guess tried) {
        arithmetic before = at(carried, carried.bits);
        const value first = before.as_signed(input(carried, 0));
        const bool falls = tried == guess::falling;
        if (falls && before.range_here(first).low < 0) return std::nullopt;
        interval range =
            guesses_[carried.number].range.value_or(limits_of(carried.bits, with_sign)) | first.range;
        if (falls) range = range & interval{0, std::max<wide>(first.range.high, 0)};
        if (tried < guess::falling) range.low = first.range.low;
        const doubt cause = result.all.doubt_about(first.sum);
        const form now = result.all.add_atom({.range = range, .cause = cause ? cause : doubt{doubt::loop}});
        const form gain = now - first.sum;
        condition_id fact =
            tried == guess::defined ? always : result.all.not_negative(gain * (falls ? -1 : 1));
        if (tried == guess::counting)
            fact = result.all.both(fact, result.all.not_negative(form{0, {{counter, 1}}} - gain));
        result.all.atoms.back().fact = fact;
        return before.from_form(now, range);
    }

    value carried_value(const node& carried) {
        if (input(carried, 0).undefined) return input(carried, 0);
        const std::optional<atom_id> counter = counter_of(carried);
        guess& tried = guesses_[carried.number].kind;
        for (; tried < guess::undefined; tried = next_after(tried)) {
            if (!counter) continue;
            const auto now = tried < guess::counting ? stepping(carried, *counter, tried)
                                                     : drifting(carried, *counter, tried);
            if (now) return *now;
        }
        return undefined_by({doubt::overflow});
    }

    condition_id goes_on(const loop_summary& loop) {
        return result.all.both(result.values[loop.entered].test().yes, result.values[loop.again].test().yes);
    }

    /// A turn is the first, or follows one that went on.
    void bound_turns(const loop_summary& loop) {
        if (std::max(loop.counter, loop.entered) > loop.again ||
            kernel_.nodes[loop.counter].op != operation::counter)
            return;
        const form& turns = result.values[loop.counter].sum;
        if (turns.terms.empty()) return;
        const interval went_on = result.all.range_where(goes_on(loop), turns, budget_);
        wide& most = result.all.atoms[turns.terms[0].atom].range.high;
        most = std::min(most, went_on.empty() ? 0 : went_on.high + 1);
    }

    /// Where all work-items take as many turns, the counter is a constant afterwards.
    value after_loop(const value& last, arithmetic here) const {
        if (here.range_here(last).empty()) return constant(0);
        form sum = last.sum;
        for (const form::term& term : last.sum.terms) {
            const atom& part = result.all.atoms[term.atom];
            if (part.kind != atom::role::counter) continue;
            const form counter{0, {{term.atom, 1}}};
            if (const interval turns = here.range_here({counter, part.range}); turns.is_point())
                sum = sum - (counter + -turns.low) * term.factor;
        }
        return last.undefined || last.flag ? last : here.from_form(std::move(sum), here.range_here(last));
    }

    /// The values that a carried one takes first, or moves to.
    interval range_reached(const node& carried, const value& now) {
        const carry_summary& carry = kernel_.carries[carried.number];
        const condition_id when = goes_on(kernel_.loops[carry.loop]);
        const value next = arithmetic(result.all, result.divisions, budget_, carried.bits, when)
                               .as_signed(result.values[carry.next]);
        interval range = at(carried, carried.bits).as_signed(input(carried, 0)).range;
        for (const wide direction : {1, -1}) {
            const condition_id moves = result.all.not_negative((next.sum - now.sum) * direction + -1);
            const interval moved =
                next.range & result.all.range_where(result.all.both(when, moves), next.sum, budget_);
            if (!moved.empty())
                (direction > 0 ? range.high : range.low) =
                    direction > 0 ? std::max(range.high, moved.high) : std::min(range.low, moved.low);
        }
        return range;
    }

    /// Whether it has changed the hypothesis.
    bool revise(const node& carried, const value& now) {
        hypothesis& held = guesses_[carried.number];
        if (!stands(carried, now)) {
            if (!held.range) held.kind = next_after(held.kind);
            held.range.reset();
            return true;
        }
        if (held.kind < guess::rising || !carried.steers || !std::exchange(held.may_get_range, false))
            return false;
        const interval range = range_reached(carried, now);
        if (!range.includes(now.range)) held.range = range;
        return held.range.has_value();
    }

    bool stands(const node& carried, const value& now) {
        const carry_summary& carry = kernel_.carries[carried.number];
        arithmetic going_on(result.all, result.divisions, budget_, carried.bits,
                            goes_on(kernel_.loops[carry.loop]));
        const auto stays_in = [&](const value& number, interval allowed) {
            if (allowed.includes(number.range)) return true;
            const interval range = going_on.range_here(number);
            return range.empty() || allowed.includes(range);
        };
        const value& next = result.values[carry.next];
        const guess tried = guesses_[carried.number].kind;
        if (next.undefined) return going_on.range_here(next).empty();
        const interval limits = limits_of(carried.bits, sign_of(tried));
        const wide far = 4 * limits.size();
        if (tried >= guess::counting) {
            const value number = going_on.as_signed(next);
            if (!stays_in(number, guesses_[carried.number].range.value_or(limits))) return false;
            if (tried == guess::defined) return true;
            const value gain = going_on.difference(number, now);
            if (tried == guess::falling) return stays_in(gain, {-far, 0}) && stays_in(number, {0, far});
            return stays_in(gain, {0, tried == guess::counting ? 1 : far});
        }
        const value expected{now.sum + step_of(carried), now.range + step_of(carried)};
        return stays_in(going_on.as_signed(going_on.difference(next, expected)), {}) &&
               stays_in(expected, limits) &&
               (tried >= guess::signed_steps ||
                stays_in(room_left(carried, expected), {0, power_of_two(70)}));
    }

    value logic(const node& asked) {
        arithmetic here = at(asked, input_bits(asked, 0));
        const value& a = input(asked, 0);
        const value& b = input(asked, 1);
        if (asked.op == operation::negation) return flag_of({a.test().no, a.test().yes});
        if (asked.op == operation::both) return flag_of(here.both(a.test(), b.test()));
        if (asked.op == operation::either) return flag_of(here.either(a.test(), b.test()));
        if (a.undefined || b.undefined) return flag_of({});
        if (asked.op == operation::equal) return flag_of(here.equal(a, b));
        return flag_of(here.less(asked.op == operation::signed_less ? with_sign : without_sign, a, b));
    }

    value computed(const node& asked, arithmetic here) {
        using enum operation;
        using part = arithmetic::division_part;
        const value& a = input(asked, 0);
        const value& b = input(asked, 1);
        if (a.undefined || b.undefined) return a.undefined ? a : b;
        // clang-format off
        switch (asked.op) {
        case image_extent:
            return analysis::constant(launch_.facts.arguments[asked.number].extents[a.range.low != 0]);
        case lookup:
            return here.entry(kernel_.tables[asked.number], at(asked, input_bits(asked, 0)).as_signed(a));
        case zext:       return at(asked, input_bits(asked, 0)).as_unsigned(a);
        case sext:       return at(asked, input_bits(asked, 0)).as_signed(a);
        case trunc:      return a;
        case add:        return here.kept_small(here.sum(a, b));
        case sub:        return here.kept_small(here.difference(a, b));
        case mul:        return here.product(a, b);
        case signed_add: return here.without_overflow(here.sum(here.as_signed(a), here.as_signed(b)));
        case signed_sub: return here.without_overflow(here.difference(here.as_signed(a), here.as_signed(b)));
        case signed_mul: return here.signed_product(a, b);
        case sdiv:       return here.divided(with_sign, part::quotient, a, b);
        case udiv:       return here.divided(without_sign, part::quotient, a, b);
        case srem:       return here.divided(with_sign, part::remainder, a, b);
        case urem:       return here.divided(without_sign, part::remainder, a, b);
        case shl:        return here.shifted_left(a, b);
        case lshr:       return here.shifted_right(without_sign, a, b);
        case ashr:       return here.shifted_right(with_sign, a, b);
        case bit_and:    return here.bit_and(a, b);
        case bit_or:     return here.bit_or(a, b);
        case bit_xor:    return here.bit_xor(a, b);
        default:         return work_item_value(asked, here);
        }
        // clang-format on
    }

    value value_of(const node& asked) {
        arithmetic here = at(asked, asked.bits);
        if (asked.op == operation::negation ||
            (asked.op >= operation::equal && asked.op <= operation::either))
            return logic(asked);
        switch (asked.op) {
        case operation::constant:
            return constant(asked.number);
        case operation::argument:
            return argument(asked, here);
        case operation::any:
            if (asked.bits == 1) return flag_of({});
            return here.any({static_cast<int>(std::clamp<std::int64_t>(asked.number, 0, doubt::atomic))});
        case operation::unset:
            return undefined_by(
                {asked.number == doubt::floating_point ? doubt::floating_point : doubt::unset});
        case operation::dimensions:
            return constant(launch_.facts.dimensions);
        case operation::counter:
            return {result.all.add_atom({atom::role::counter, {0, INT64_MAX}}), {0, INT64_MAX}};
        case operation::address:
            return address(input(asked, 0), here);
        case operation::signed_load:
        case operation::unsigned_load:
            return load(asked);
        case operation::select:
            return here.select(input(asked, 0).test(), input(asked, 1), input(asked, 2));
        case operation::after_loop:
            return after_loop(input(asked, 0), here);
        case operation::carried:
            return carried_value(asked);
        default:
            return computed(asked, here);
        }
    }

    const bound_launch& launch_;
    const kernel_summary& kernel_;
    std::vector<hypothesis>& guesses_;
    step_budget& budget_;
    std::vector<std::optional<value>> addresses_;
};

std::optional<scalar_type> type_of_load(const node& load) {
    using enum scalar_type;
    const bool is_signed = load.op == operation::signed_load;
    if (load.bits == 8) return is_signed ? i8 : u8;
    if (load.bits == 16) return is_signed ? i16 : u16;
    if (load.bits == 32) return is_signed ? i32 : u32;
    return load.bits == 64 && is_signed ? std::optional(i64) : std::nullopt;
}

} // namespace

std::size_t bound_launch::group_count(unsigned dimension) const {
    return divide_up(facts.global[dimension], facts.local[dimension]);
}

std::optional<interval> bound_launch::loaded_range(std::uint32_t node, const form& offset,
                                                   interval offsets) const {
    const analysis::node& load = kernel.nodes[node];
    const launch_argument& source = facts.arguments[load.number];
    const std::optional<scalar_type> type = type_of_load(load);
    const wide size = load.bits / 8;
    wide period = 0;
    for (const form::term& term : offset.terms) period = common_divisor(period, term.factor);
    if (period == 0) period = size;
    // Offsets are taken as signed, which is wrong for the upper half of a small address space.
    if (!type || !source.buffer || period < size || source.size >= power_of_two(kernel.address_bits - 1))
        return std::nullopt;
    const interval steps = ((offsets & interval{0, wide{source.size} - size}) + -offset.constant) / period;
    if (steps.empty()) return std::nullopt;
    const strided_run bytes{source.offset + static_cast<std::size_t>(offset.constant + steps.low * period),
                            static_cast<std::size_t>(size),
                            static_cast<std::size_t>(steps.is_point() ? size : period),
                            static_cast<std::size_t>(steps.size())};
    const std::optional<value_bounds> found = bounds(*source.buffer, bytes, *type);
    if (!found || found->least > found->greatest) return std::nullopt;
    return interval{found->least, found->greatest};
}

evaluation evaluate(const bound_launch& launch, step_budget& budget) {
    for (std::vector<hypothesis> guesses(launch.kernel.carries.size());;) {
        evaluator pass(launch, guesses, budget);
        if (pass.guesses_stand()) return std::move(pass.result);
    }
}

} // namespace yoke::detail::analysis
