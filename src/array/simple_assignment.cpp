#include "array/simple_assignment.hpp"

#include "array/expression_program.hpp"
#include "base/sizes.hpp"
#include "base/thread_memory.hpp"
#include "os/process_exit.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

/// A kernel depends on an offset only by the vectors that it is aligned for.
constexpr std::size_t widest_vector = 16;

/// Beyond this, a kernel takes a GPU longer than its launch takes the host.
constexpr std::size_t most_small_elements = std::size_t{1} << 22;

/// It holds no OpenCL object and no pin, so it keeps no worker from being removed.
struct remembered_assignment {
    std::vector<std::uint64_t> key;
    std::weak_ptr<const generated_kernel> function;
    ocl::nd_range items;
};

/// Sets a kernel's arguments in order, but for those that are set so already.
class argument_setter {
public:
    explicit argument_setter(const generated_kernel& function) : function_(function) {}

    template <class Number>
    void number(Number value) {
        set(static_cast<std::uint64_t>(value), &value, sizeof value);
    }

    void buffer(const array_part& part) {
        const cl_mem raw = part.buffer().get();
        set(part.block.id(), &raw, sizeof(cl_mem));
    }

    /// Null, or one that outlives the kernel.
    void lasting_buffer(cl_mem raw) { set(reinterpret_cast<std::uintptr_t>(raw), &raw, sizeof(cl_mem)); }

    void scalar(const std::string& bytes) {
        if (bytes.size() > sizeof(std::uint64_t)) return send(next_++, 0, bytes.data(), bytes.size());
        std::uint64_t bits = 0;
        for (const char byte : bytes) bits = bits << 8 | static_cast<unsigned char>(byte);
        set(bits, bytes.data(), bytes.size());
    }

private:
    void set(std::uint64_t identity, const void* bytes, std::size_t size) {
        const unsigned index = next_++;
        const std::vector<std::uint64_t>& known = function_.last_arguments;
        if (index >= known.size() || known[index] != identity) send(index, identity, bytes, size);
    }

    void send(unsigned index, std::uint64_t identity, const void* bytes, std::size_t size) const try {
        function_.handle.set_arg_bytes(index, bytes, size);
        if (index == function_.last_arguments.size()) function_.last_arguments.emplace_back();
        function_.last_arguments[index] = identity;
    } catch (...) {
        function_.last_arguments.clear();
        throw;
    }

    const generated_kernel& function_;
    unsigned next_ = 0;
};

const array_part& only_part(const expression_node& leaf) {
    return leaf.view.values->parts().front();
}

} // namespace

simple_assignment::simple_assignment(const std::shared_ptr<storage>& target, index_range range,
                                     const graph& values)
    : target_(target.get()), range_(range) {
    const expression_node& root = *values;
    if (exiting() || !target || target->parts().size() != 1 || range.empty() ||
        root.op == operation::scalar || root.spread != nullptr || root.tree_steps > most_steps ||
        root.tree_bytes > expression_program::most_parameter_bytes ||
        root.extent.size.value_or(range.size()) != range.size() ||
        (root.extent.home != nullptr && *root.extent.home != target->home()))
        return;
    const array_part& to = target->parts().front();
    key_.add(to.worker->id());
    key_.add(range.size());
    key_.add(to.offset_of(range.begin) % widest_vector);
    has_few_parameters_ = to.worker->facts().nvidia_compute_capability != 0 &&
                          range.size() <= most_small_elements && to.offset_of(range.begin) == 0;
    is_simple_ = describe(values, lifetime::passing) && has_owners(target, 1 + passing_owners_);
    key_.add(has_few_parameters_ ? 1 : 0);
}

/// A node's words say how many words and operands follow, so no two graphs have the same key.
bool simple_assignment::describe(const graph& step, lifetime kept) {
    const expression_node& node = *step;
    const std::size_t name_words = divide_up(node.function.size(), sizeof(std::uint64_t));
    if (key_.size() + 4 + name_words > most_key_words || node.view.walk) return false;
    std::uint64_t head = static_cast<std::uint64_t>(node.op) |
                         static_cast<std::uint64_t>(node.type.scalar) << 8 | node.operands.size() << 16 |
                         node.function.size() << 32;
    if (step.use_count() > 1) {
        const auto earlier = std::ranges::find(shared_.items(), &node);
        if (earlier != shared_.items().end()) {
            key_.add(~static_cast<std::uint64_t>(earlier - shared_.items().begin()));
            return true;
        }
        shared_.add(&node);
        head |= 1U << 24;
        kept = lifetime::lasting;
    }
    key_.add(head);
    if (node.callee) calls_functions_ = true;
    if (node.type.compound != nullptr) key_.add(reinterpret_cast<std::uintptr_t>(node.type.compound));
    for (std::size_t word = 0; word < name_words; ++word) {
        std::uint64_t letters = 0;
        node.function.copy(reinterpret_cast<char*>(&letters), sizeof letters, word * sizeof letters);
        key_.add(letters);
    }
    if (node.reads_storage()) return describe_array(node, kept);
    if (node.op == operation::scalar) scalars_.add(&node);
    return std::ranges::all_of(node.operands, [&](const graph& each) { return describe(each, kept); });
}

bool simple_assignment::describe_array(const expression_node& leaf, lifetime kept) {
    const storage* const values = leaf.view.values.get();
    if (values == nullptr || values->parts().size() != 1 ||
        only_part(leaf).worker != target_->parts().front().worker)
        return false;
    const bool is_target = values == target_;
    if (is_target && (kept == lifetime::lasting || !leaf.is_plain_array() || range_.size() != values->size()))
        return false;
    passing_owners_ += is_target ? 1 : 0;
    std::size_t slot = 0;
    while (slot < arrays_.size() && !arrays_.items()[slot]->reads_the_same_as(leaf)) ++slot;
    if (slot == arrays_.size()) arrays_.add(&leaf);
    const std::size_t offset = only_part(leaf).offset_of(leaf.view.first);
    if (offset != 0 || !leaf.is_plain_array()) has_few_parameters_ = false;
    key_.add(offset % widest_vector | (leaf.view.stride == 1 ? 0x100 : 0) | (is_target ? 0x200 : 0) |
             slot << 16);
    return true;
}

std::string simple_assignment::own_parameters() const {
    if (!has_few_parameters_) return {};
    std::string parameters = "global expr0_t* out, uint count";
    std::string arguments = "0";
    for (std::size_t slot = 0; slot < arrays_.size(); ++slot) {
        const expression_node& leaf = *arrays_.items()[slot];
        const bool is_target = leaf.view.values.get() == target_;
        if (!is_target) parameters += fmt::format(", global const {}* array{}", name_of(leaf.type), slot);
        arguments += is_target ? fmt::format(", (global const {}*)out, 0", name_of(leaf.type))
                               : fmt::format(", array{}, 0", slot);
    }
    for (std::size_t slot = 0; slot < scalars_.size(); ++slot) {
        parameters += fmt::format(", {} scalar{}", name_of(scalars_.items()[slot]->type), slot);
        arguments += fmt::format(", scalar{}", slot);
    }
    return fmt::format("#define ASSIGN_PARAMETERS {}\n#define ASSIGN_OFFSET 0\n"
                       "#undef EXPR_ARGUMENTS\n#define EXPR_ARGUMENTS {}\n",
                       parameters, arguments);
}

/// In the order of `own_parameters`, or else of assign.cl and `expression_program::parameter_macros`.
void simple_assignment::set_arguments(const generated_kernel& function, const array_part& to,
                                      const bell_arguments& rung) const {
    argument_setter next(function);
    next.lasting_buffer(rung.arrivals);
    next.lasting_buffer(rung.word);
    next.number(rung.ring);
    next.buffer(to);
    if (!has_few_parameters_) next.number<cl_ulong>(to.offset_of(range_.begin));
    next.number(static_cast<cl_uint>(range_.size()));
    if (!has_few_parameters_) next.number<cl_ulong>(0);
    for (const expression_node* leaf : arrays_.items()) {
        if (!has_few_parameters_ || leaf->view.values.get() != target_) next.buffer(only_part(*leaf));
        if (has_few_parameters_) continue;
        next.number<cl_ulong>(only_part(*leaf).offset_of(leaf->view.first));
        if (leaf->view.stride != 1) next.number<cl_long>(leaf->view.stride);
        if (leaf->op == operation::pointer) next.number<cl_ulong>(leaf->view.span - 1);
    }
    for (const expression_node* scalar : scalars_.items()) next.scalar(scalar->scalar);
}

void simple_assignment::launch(const generated_kernel& function, const ocl::nd_range& items) const {
    array_part& to = target_->parts_to_write().front();
    short_list<ticket, most_steps + 1> inputs;
    for (const expression_node* leaf : arrays_.items()) inputs.add(only_part(*leaf).written);
    if (range_.size() != target_->size()) inputs.add(to.written);
    to.written = launch_assignment(*to.worker, inputs.items(), function.handle, items,
                                   step_after(to.worker->facts(), range_.size(), calls_functions_),
                                   [&](const bell_arguments& rung) { set_arguments(function, to, rung); });
}

bool simple_assignment::repeat() const {
    const remembered_assignment* const known = thread_memory<remembered_assignment>::find(
        [&](const remembered_assignment& each) { return std::ranges::equal(each.key, key_.items()); });
    const std::shared_ptr<const generated_kernel> function =
        known != nullptr ? known->function.lock() : nullptr;
    if (function) launch(*function, known->items);
    return function != nullptr;
}

void simple_assignment::launch_and_remember(const assignment_kernel& kernel) const {
    launch(*kernel.function, kernel.items);
    thread_memory<remembered_assignment>::add(
        {{key_.items().begin(), key_.items().end()}, kernel.function, kernel.items},
        [](const remembered_assignment& each) { return each.function.expired(); });
}

} // namespace yoke::detail
