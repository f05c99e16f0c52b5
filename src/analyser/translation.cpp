#include "analyser/translation.hpp"

#include "analyser/built_ins.hpp"
#include "analyser/control_flow.hpp"
#include "analyser/preparation.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <set>
#include <utility>

namespace yoke::analyser {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

/// A number has a node for each lane. A pointer has two: its offset, and its base.
using lanes = std::vector<node_id>;

/// The bases of pointers that come from no parameter. That of any other is its parameter's number.
enum : std::int64_t { harmless_base = -1, null_base = -2, unknown_base = -3 };

/// SPIR's address spaces.
enum : unsigned { private_space = 0, constant_space = 2, local_space = 3 };

constexpr std::uint64_t longest_table = 4096;

unsigned lane_count(const llvm::Type* type) {
    const auto* vector = dyn_cast<llvm::FixedVectorType>(type);
    return vector != nullptr ? vector->getNumElements() : 1;
}

/// From LLVM 17 on, images and samplers have types of their own.
bool is_handle(const llvm::Type* type) {
    return type->isPointerTy() || type->isTargetExtTy();
}

bool has_integers(const llvm::Type* type) {
    return type->isIntOrIntVectorTy() && type->getScalarSizeInBits() <= 64;
}

bool is_unset(const Value* object) {
    return isa<llvm::GlobalVariable>(object) && object->getName() == llvm::StringRef(unset_variable);
}

bool is_only_loaded_from(const Value* pointer) {
    return isa<llvm::LoadInst>(pointer) ||
           (isa<llvm::GetElementPtrInst>(pointer) && llvm::all_of(pointer->users(), is_only_loaded_from));
}

/// What `object` always holds: it is a constant, or a private array that is only ever filled from one.
llvm::Constant* contents_of(const Value* object, const llvm::DataLayout& layout) {
    if (const auto* variable = dyn_cast<llvm::GlobalVariable>(object)) {
        const bool is_fixed = variable->isConstant() && variable->hasDefinitiveInitializer();
        return is_fixed ? const_cast<llvm::Constant*>(variable->getInitializer()) : nullptr;
    }
    if (!isa<llvm::AllocaInst>(object)) return nullptr;
    llvm::Constant* contents = nullptr;
    for (const llvm::User* user : object->users()) {
        if (is_only_loaded_from(user) || llvm::cast<Instruction>(user)->isLifetimeStartOrEnd()) continue;
        const auto* copy = dyn_cast<llvm::MemCpyInst>(user);
        if (copy == nullptr || !isa<llvm::GlobalVariable>(copy->getSource())) return nullptr;
        if (is_unset(copy->getSource())) continue;
        if (contents != nullptr) return nullptr;
        contents = contents_of(copy->getSource(), layout);
        const auto* length = dyn_cast<llvm::ConstantInt>(copy->getLength());
        if (contents == nullptr || length == nullptr ||
            length->getZExtValue() != layout.getTypeAllocSize(contents->getType()).getFixedValue())
            return nullptr;
    }
    return contents;
}

class translator {
public:
    explicit translator(llvm::Function& function)
        : layout_(function.getParent()->getDataLayout()), address_bits_(layout_.getPointerSizeInBits()),
          flow_(function, graph_) {}

    std::string records() {
        if (!flow_.is_structured()) {
            graph_.accesses.push_back({.kind = "obstacle", .text = "the kernel jumps into a loop"});
            return graph_.records();
        }
        for (const llvm::BasicBlock* block : flow_.blocks()) {
            flow_.enter(block);
            loop_ = flow_.loop_of(block);
            for (const Instruction& instruction : *block) {
                at_ = &instruction;
                if (lanes result = translate(instruction); !result.empty()) values_[at_] = std::move(result);
            }
        }
        for (const auto& [carried, next] : next_values_)
            for (std::size_t lane = 0; lane < carried.size(); ++lane)
                if (graph_[carried[lane]].op == "carried")
                    graph_.carries[graph_[carried[lane]].number].next = of(next)[lane];
        flow_.close_loops();
        return graph_.records();
    }

private:
    // Values

    unsigned bits_of(const llvm::Type* type) const {
        return is_handle(type) ? address_bits_ : std::clamp(type->getScalarSizeInBits(), 1U, 64U);
    }

    std::uint64_t size_of(llvm::Type* type) const { return layout_.getTypeAllocSize(type).getFixedValue(); }

    /// A vector of three may be moved with its padding.
    std::uint64_t moved_size(llvm::Type* type) const {
        return type->isVectorTy() ? size_of(type) : layout_.getTypeStoreSize(type).getFixedValue();
    }

    node_id offset(std::uint64_t bytes) {
        return graph_.constant(address_bits_, static_cast<std::int64_t>(bytes));
    }
    node_id base(std::int64_t number) { return graph_.constant(32, number); }

    node_id moved(node_id from, node_id count, std::uint64_t size) {
        return graph_.apply("add", from, graph_.apply("mul", count, offset(size)));
    }

    template <class Make>
    lanes each_lane(const llvm::Type* type, const Make& make) {
        lanes result;
        for (unsigned lane = 0; lane < lane_count(type); ++lane) result.push_back(make(lane));
        return result;
    }

    lanes unknown(const Value* value, origin cause) {
        const llvm::Type* type = value->getType();
        if (is_handle(type)) return {graph_.unset(address_bits_), base(base_of(value))};
        return each_lane(type, [&](unsigned) { return graph_.any(bits_of(type), cause); });
    }

    lanes unset(const Value* value) {
        if (is_handle(value->getType())) return unknown(value, origin::arithmetic);
        return each_lane(value->getType(), [&](unsigned) { return graph_.unset(bits_of(value->getType())); });
    }

    static std::int64_t base_of(const Value* object) {
        if (const auto* type = dyn_cast<llvm::PointerType>(object->getType()))
            if (type->getAddressSpace() == local_space) return harmless_base;
        if (const auto* argument = dyn_cast<llvm::Argument>(object))
            return argument->hasByValAttr() ? harmless_base : std::int64_t{argument->getArgNo()};
        if (isa<llvm::ConstantPointerNull>(object)) return null_base;
        if (is_unset(object)) return harmless_base;
        const auto* variable = dyn_cast<llvm::GlobalVariable>(object);
        if (variable != nullptr && (variable->isConstant() || variable->getAddressSpace() == constant_space))
            return harmless_base;
        const bool is_private =
            object->getType()->isPointerTy() && object->getType()->getPointerAddressSpace() == private_space;
        return is_private ? harmless_base : unknown_base;
    }

    static llvm::SmallVector<const Value*> objects_of(const Value* pointer) {
        llvm::SmallVector<const Value*> objects;
        llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
        return objects;
    }

    node_id number(const llvm::Constant* constant, unsigned bits) {
        if (llvm::isa_and_nonnull<llvm::UndefValue>(constant)) return graph_.unset(bits);
        std::optional<llvm::APInt> digits;
        if (const auto* whole = llvm::dyn_cast_or_null<llvm::ConstantInt>(constant))
            digits = whole->getValue();
        if (const auto* real = llvm::dyn_cast_or_null<llvm::ConstantFP>(constant))
            digits = real->getValueAPF().bitcastToAPInt();
        if (!digits || digits->getBitWidth() > 64) return graph_.any(bits, origin::arithmetic);
        if (bits == 1) return digits->isZero() ? graph_.never() : always;
        return graph_.constant(bits, digits->getSExtValue());
    }

    lanes argument_part(const llvm::Argument& argument, std::uint64_t first, llvm::Type* type) {
        return each_lane(type, [&](unsigned lane) {
            return graph_.make("argument", bits_of(type),
                               {offset(first + lane * size_of(type->getScalarType()))}, argument.getArgNo());
        });
    }

    lanes first_sight(const Value* value) {
        llvm::Type* type = value->getType();
        if (const auto* expression = dyn_cast<llvm::ConstantExpr>(value))
            if (lanes result = compute(*llvm::cast<llvm::Operator>(expression)); !result.empty())
                return result;
        if (is_handle(type) && (isa<llvm::Argument, llvm::GlobalVariable, llvm::AllocaInst>(value) ||
                                isa<llvm::ConstantPointerNull>(value)))
            return {offset(0), base(base_of(value))};
        if (is_handle(type)) return unknown(value, origin::arithmetic);
        if (const auto* argument = dyn_cast<llvm::Argument>(value)) return argument_part(*argument, 0, type);
        if (const auto* constant = dyn_cast<llvm::Constant>(value))
            return each_lane(type, [&](unsigned lane) {
                return number(type->isVectorTy() ? constant->getAggregateElement(lane) : constant,
                              bits_of(type));
            });
        const auto is_real = [](const Value* used) { return used->getType()->isFPOrFPVectorTy(); };
        const auto* user = dyn_cast<llvm::User>(value);
        const bool from_real = is_real(value) || (user != nullptr && llvm::any_of(user->operands(), is_real));
        return unknown(value, from_real ? origin::floating_point : origin::arithmetic);
    }

    const lanes& of(const Value* value) {
        if (const auto found = values_.find(value); found != values_.end()) return found->second;
        return values_[value] = first_sight(value);
    }

    /// A scalar counts for every lane.
    node_id lane_of(const Value* value, unsigned lane) {
        return of(value)[value->getType()->isVectorTy() ? lane : 0];
    }

    // Arithmetic

    node_id address_of(const Value* pointer) {
        return graph_.apply("add", graph_.make("address", address_bits_, {of(pointer)[1]}), of(pointer)[0]);
    }

    node_id ordered(llvm::CmpInst::Predicate test, node_id a, node_id b) {
        using llvm::CmpInst;
        if (test == CmpInst::ICMP_EQ) return graph_.equal(a, b);
        if (test == CmpInst::ICMP_NE || CmpInst::isNonStrictPredicate(test))
            return graph_.negation(ordered(CmpInst::getInversePredicate(test), a, b));
        if (test == CmpInst::ICMP_SGT || test == CmpInst::ICMP_UGT) std::swap(a, b);
        return graph_.make(CmpInst::isSigned(test) ? "signed_less" : "unsigned_less", 1, {a, b});
    }

    lanes compare(const llvm::ICmpInst& test) {
        const Value* a = test.getOperand(0);
        const Value* b = test.getOperand(1);
        if (has_integers(a->getType()) && bits_of(a->getType()) > 1)
            return each_lane(test.getType(), [&](unsigned lane) {
                return ordered(test.getPredicate(), of(a)[lane], of(b)[lane]);
            });
        if (!a->getType()->isPointerTy()) return {};
        const node_id shared = of(a)[1];
        if (shared == of(b)[1] && graph_.is_constant(shared) && graph_[shared].number >= 0)
            return {ordered(test.getSignedPredicate(), of(a)[0], of(b)[0])};
        return {ordered(test.getPredicate(), address_of(a), address_of(b))};
    }

    lanes binary(const llvm::BinaryOperator& operation) {
        static const std::map<unsigned, std::array<std::string_view, 2>> names{
            {Instruction::Add, {"add", "signed_add"}},
            {Instruction::Sub, {"sub", "signed_sub"}},
            {Instruction::Mul, {"mul", "signed_mul"}},
            {Instruction::SDiv, {"sdiv"}},
            {Instruction::UDiv, {"udiv"}},
            {Instruction::SRem, {"srem"}},
            {Instruction::URem, {"urem"}},
            {Instruction::Shl, {"shl"}},
            {Instruction::LShr, {"lshr"}},
            {Instruction::AShr, {"ashr"}},
            {Instruction::And, {"bit_and"}},
            {Instruction::Or, {"bit_or"}},
            {Instruction::Xor, {"bit_xor"}}};
        const auto [plain, strict] = names.at(operation.getOpcode());
        const bool is_strict = !strict.empty() && operation.getMetadata(signed_mark) != nullptr;
        const std::string_view op = is_strict ? strict : plain;
        return each_lane(operation.getType(), [&](unsigned lane) {
            const node_id a = of(operation.getOperand(0))[lane];
            const node_id b = of(operation.getOperand(1))[lane];
            if (graph_[a].bits > 1) return graph_.apply(op, a, b);
            if (op == "bit_and") return graph_.both(a, b);
            if (op == "bit_or") return graph_.either(a, b);
            return op == "bit_xor" ? graph_.select(b, graph_.negation(a), a)
                                   : graph_.any(1, origin::arithmetic);
        });
    }

    lanes element_address(const llvm::GEPOperator& step) {
        lanes pointer = of(step.getPointerOperand());
        for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index) {
            if (llvm::StructType* record = index.getStructTypeOrNull()) {
                const auto field = llvm::cast<llvm::ConstantInt>(index.getOperand())->getZExtValue();
                pointer[0] = graph_.apply("add", pointer[0],
                                          offset(layout_.getStructLayout(record)->getElementOffset(field)));
            } else {
                pointer[0] =
                    moved(pointer[0], graph_.resized(of(index.getOperand())[0], address_bits_, "sext"),
                          size_of(index.getIndexedType()));
            }
        }
        return pointer;
    }

    lanes chosen(const Value* test, const Value* a, const Value* b) {
        lanes result = of(a);
        for (unsigned lane = 0; lane < result.size(); ++lane)
            result[lane] = graph_.select(lane_of(test, lane), result[lane], of(b)[lane]);
        return result;
    }

    lanes rearranged(const llvm::Operator& operation) {
        lanes result = of(operation.getOperand(0));
        if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&operation)) {
            llvm::append_range(result, of(operation.getOperand(1)));
            return each_lane(shuffle->getType(), [&](unsigned lane) {
                const int from = shuffle->getMaskValue(lane);
                return from < 0 ? graph_.unset(bits_of(shuffle->getType())) : result[from];
            });
        }
        const auto* lane = dyn_cast<llvm::ConstantInt>(operation.getOperand(operation.getNumOperands() - 1));
        if (lane == nullptr || lane->getZExtValue() >= result.size()) return unset(&operation);
        if (operation.getOpcode() == Instruction::ExtractElement) return {result[lane->getZExtValue()]};
        result[lane->getZExtValue()] = of(operation.getOperand(1))[0];
        return result;
    }

    /// Empty where nothing is known.
    lanes compute(const llvm::Operator& operation) {
        const llvm::Type* type = operation.getType();
        if ((!has_integers(type) && !is_handle(type)) || operation.getNumOperands() == 0) return {};
        const Value* first = operation.getOperand(0);
        switch (operation.getOpcode()) {
        case Instruction::GetElementPtr:
            return element_address(llvm::cast<llvm::GEPOperator>(operation));
        case Instruction::AddrSpaceCast:
            return of(first);
        case Instruction::BitCast:
            return lane_count(first->getType()) == lane_count(type) ? of(first) : lanes{};
        case Instruction::PtrToInt:
            return {graph_.resized(address_of(first), bits_of(type), "zext")};
        case Instruction::Trunc:
        case Instruction::ZExt:
        case Instruction::SExt:
            if (!has_integers(first->getType())) return {};
            return each_lane(type, [&](unsigned lane) {
                return graph_.resized(of(first)[lane], bits_of(type),
                                      operation.getOpcode() == Instruction::SExt ? "sext" : "zext");
            });
        case Instruction::FPToSI:
        case Instruction::FPToUI:
            // A float that is out of range may leave more bits in the register than a narrow type has.
            if (bits_of(type) >= 32) return {};
            return each_lane(type,
                             [&](unsigned) { return graph_.make_impure("unset", bits_of(type), {}, 1); });
        case Instruction::Select:
            return chosen(first, operation.getOperand(1), operation.getOperand(2));
        case Instruction::ExtractElement:
        case Instruction::InsertElement:
        case Instruction::ShuffleVector:
            return rearranged(operation);
        default:
            if (const auto* test = dyn_cast<llvm::ICmpInst>(&operation)) return compare(*test);
            if (const auto* two = dyn_cast<llvm::BinaryOperator>(&operation)) return binary(*two);
            return {};
        }
    }

    // Branches

    lanes carried(const llvm::PHINode& phi, const llvm::Loop& around) {
        lanes result = of(phi.getIncomingValueForBlock(around.getLoopPreheader()));
        if (bits_of(phi.getType()) == 1) return {};
        const bool is_pointer = is_handle(phi.getType());
        for (node_id& lane : std::span(result).first(is_pointer ? 1 : result.size()))
            lane = graph_.carry_into(loop_, lane);
        if (is_pointer && objects_of(&phi).size() > 1) result[1] = graph_.any(32, origin::arithmetic);
        next_values_.emplace_back(is_pointer ? lanes{result[0]} : result,
                                  phi.getIncomingValueForBlock(around.getLoopLatch()));
        return result;
    }

    /// A place after a loop lacks the condition under which the loop ended, so these nodes bring it along.
    void mark_after_loop(lanes& values, node_id way) {
        const node_id outside = std::exchange(graph_.when, graph_.both(graph_.when, way));
        for (node_id& value : values)
            if (graph_[value].bits > 1 && !graph_.is_constant(value))
                value = graph_.make("after_loop", graph_[value].bits, {value});
        graph_.when = outside;
    }

    lanes merged(const llvm::PHINode& phi) {
        if (!has_integers(phi.getType()) && !is_handle(phi.getType())) return {};
        if (const llvm::Loop* around = flow_.loop_headed_by(phi.getParent())) return carried(phi, *around);
        lanes result;
        for (unsigned i = phi.getNumIncomingValues(); i-- > 0;) {
            const std::optional<node_id> way = flow_.came_from(phi.getIncomingBlock(i), phi.getParent());
            if (!way) continue;
            lanes given = of(phi.getIncomingValue(i));
            if (flow_.leaves_loop(phi.getIncomingBlock(i), phi.getParent())) mark_after_loop(given, *way);
            if (result.empty()) result = given;
            for (std::size_t lane = 0; lane < result.size(); ++lane)
                result[lane] = graph_.select(*way, given[lane], result[lane]);
        }
        return result;
    }

    void leave(const Instruction& end) {
        const llvm::BasicBlock* block = end.getParent();
        const auto* branch = dyn_cast<llvm::BranchInst>(&end);
        const auto* choice = dyn_cast<llvm::SwitchInst>(&end);
        node_id rest = always;
        if (branch != nullptr && branch->isConditional()) {
            flow_.note_edge(block, branch->getSuccessor(0), of(branch->getCondition())[0]);
            rest = graph_.negation(of(branch->getCondition())[0]);
        } else if (choice != nullptr) {
            for (const auto& option : choice->cases()) {
                const node_id taken =
                    graph_.equal(of(choice->getCondition())[0], of(option.getCaseValue())[0]);
                flow_.note_edge(block, option.getCaseSuccessor(), taken);
                rest = graph_.both(rest, graph_.negation(taken));
            }
        } else if (branch == nullptr) {
            if (!isa<llvm::ReturnInst>(end))
                obstruct("the kernel may reach code that is marked as unreachable");
            for (const llvm::BasicBlock* next : llvm::successors(block)) flow_.note_edge(block, next, always);
            return;
        }
        flow_.note_edge(
            block, choice ? choice->getDefaultDest() : end.getSuccessor(end.getNumSuccessors() - 1), rest);
    }

    // Memory

    void record(access made) {
        made.when = graph_.both(graph_.when, made.when);
        if (made.loop == 0) made.loop = loop_;
        if (const llvm::DILocation* place = at_->getDebugLoc().get()) {
            made.file = place->getFilename().str();
            made.line = place->getLine();
        }
        graph_.accesses.push_back(std::move(made));
    }

    void obstruct(std::string text, node_id when = always) {
        record({.kind = "obstacle", .when = when, .text = std::move(text)});
    }

    /// Records `made` for each parameter that `pointer` may come from.
    void touch(const Value* pointer, const access& made) {
        const node_id actual = of(pointer)[1];
        std::set<std::int64_t> seen{harmless_base, null_base};
        for (const Value* object : objects_of(pointer)) {
            const std::int64_t from = base_of(object);
            if (!seen.insert(from).second) continue;
            access one = made;
            one.when = graph_.both(made.when, graph_.equal(actual, base(from)));
            one.parameter = static_cast<std::size_t>(from);
            if (from != unknown_base)
                record(one);
            else if (isa<llvm::GlobalVariable>(object))
                obstruct("the kernel uses the program's variable '" + object->getName().str() + "'",
                         one.when);
            else
                obstruct("a pointer is made from an integer, loaded from memory or never set", one.when);
        }
    }

    void touch(std::string_view kind, const Value* pointer, std::uint64_t size) {
        touch(pointer, {.kind = kind, .offset = of(pointer)[0], .size = size});
    }

    /// `size` bytes surely, and those up to `padded_size` perhaps.
    void transfer(std::string_view kind, const Value* pointer, node_id at, std::uint64_t size,
                  std::uint64_t padded_size) {
        if (kind == "read") size = padded_size;
        touch(pointer, {.kind = kind, .offset = at, .size = size});
        if (padded_size > size) touch(pointer, {.kind = "partial_write", .offset = at, .size = padded_size});
    }

    void touch_block(std::string_view kind, const Value* pointer, const Value* length) {
        const auto* known = dyn_cast<llvm::ConstantInt>(length);
        if (known == nullptr || known->getZExtValue() > INT32_MAX)
            touch(pointer, {.kind = kind, .offset = graph_.unset(address_bits_), .size = 1});
        else if (!known->isZero())
            touch(kind, pointer, known->getZExtValue());
    }

    std::optional<std::int64_t> table_of(const Value* object, llvm::Type* entry) {
        llvm::Constant* contents = contents_of(object, layout_);
        if (contents == nullptr) return std::nullopt;
        const std::uint64_t count = size_of(contents->getType()) / size_of(entry);
        if (count == 0 || count > longest_table) return std::nullopt;
        std::vector<std::int64_t> table;
        for (std::uint64_t i = 0; i < count; ++i) {
            const auto* found = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConst(
                contents, entry, llvm::APInt(address_bits_, i * size_of(entry)), layout_));
            if (found == nullptr) return std::nullopt;
            table.push_back(found->getSExtValue());
        }
        const auto number = llvm::find(graph_.tables, table) - graph_.tables.begin();
        if (number == std::ssize(graph_.tables)) graph_.tables.push_back(std::move(table));
        return number;
    }

    /// The value of the present instruction, which loads it from `pointer` at the offset `at`.
    lanes loaded(const Value* pointer, node_id at) {
        llvm::Type* type = at_->getType();
        const auto objects = objects_of(pointer);
        if (llvm::any_of(objects, is_unset)) return unset(at_);
        if (!has_integers(type) || bits_of(type) % 8 != 0) return {};
        if (objects.size() != 1) return unknown(at_, origin::arithmetic);
        const auto* argument = dyn_cast<llvm::Argument>(objects[0]);
        llvm::APInt distance(layout_.getIndexTypeSizeInBits(pointer->getType()), 0);
        if (argument != nullptr && argument->hasByValAttr() && at == of(pointer)[0] &&
            pointer->stripAndAccumulateConstantOffsets(layout_, distance, true) == argument)
            return argument_part(*argument, distance.getZExtValue(), type);
        const std::int64_t from = base_of(objects[0]);
        const std::optional<std::int64_t> table = table_of(objects[0], type->getScalarType());
        if (from < 0 && !table) return unknown(at_, origin::scratch_memory);
        const bool is_unsigned =
            llvm::any_of(at_->users(), [](const Value* user) { return isa<llvm::ZExtInst>(user); });
        return each_lane(type, [&](unsigned lane) {
            const node_id place = graph_.apply("add", at, offset(std::uint64_t{lane} * bits_of(type) / 8));
            if (table) return graph_.make("lookup", bits_of(type), {place}, *table);
            return graph_.make_impure(is_unsigned ? "unsigned_load" : "signed_load", bits_of(type), {place},
                                      from);
        });
    }

    lanes load(const llvm::LoadInst& reading) {
        touch("read", reading.getPointerOperand(), moved_size(reading.getType()));
        return loaded(reading.getPointerOperand(), of(reading.getPointerOperand())[0]);
    }

    /// Whether `value` is a loaded vector with some lanes changed. Other compilers store only those.
    static bool keeps_lanes(const Value* value) {
        if (!isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(value)) return false;
        return isa<llvm::LoadInst>(llvm::cast<Instruction>(value)->getOperand(0));
    }

    void store(const llvm::StoreInst& writing) {
        const Value* pointer = writing.getPointerOperand();
        const Value* value = writing.getValueOperand();
        llvm::Type* type = value->getType();
        if (type->isPointerTy())
            touch(pointer,
                  {.kind = "obstacle", .text = "the kernel stores an address, which differs among devices"});
        if (isa<llvm::ConstantInt, llvm::ConstantFP, llvm::Argument>(value) && lane_count(type) == 1)
            return touch(
                pointer,
                {.kind = "write", .offset = of(pointer)[0], .size = moved_size(type), .value = of(value)[0]});
        transfer(keeps_lanes(value) ? "partial_write" : "write", pointer, of(pointer)[0],
                 layout_.getTypeStoreSize(type).getFixedValue(), moved_size(type));
    }

    // Calls

    lanes move_vector(const llvm::CallInst& call, std::string_view name) {
        const bool loads = name.starts_with("vload");
        const vector_transfer shape = transfer_of(name);
        const Value* pointer = call.getArgOperand(loads ? 1 : 2);
        const std::uint64_t size =
            shape.is_half ? 2 : size_of((loads ? &call : call.getArgOperand(0))->getType()->getScalarType());
        const node_id at =
            moved(of(pointer)[0], of(call.getArgOperand(loads ? 0 : 1))[0], shape.stride * size);
        transfer(loads ? "read" : "write", pointer, at, shape.count * size, shape.stride * size);
        return loads ? loaded(pointer, at) : lanes{};
    }

    /// It counts as a loop in each work-item. The stride is always on the global side.
    void copy_for_group(const llvm::CallInst& call, const built_in& function) {
        const std::uint64_t size =
            std::uint64_t{function.lane_size} * (function.lanes == 3 ? 4 : function.lanes);
        const std::size_t number = graph_.open_loop(loop_);
        const node_id turn = graph_.loops[number].counter;
        const node_id goes_on =
            graph_.make("unsigned_less", 1, {turn, graph_.resized(of(call.getArgOperand(2))[0], 64, "zext")});
        graph_.loops[number].again = goes_on;
        node_id element = graph_.resized(turn, address_bits_, "zext");
        if (call.arg_size() == 5) element = graph_.apply("mul", element, of(call.getArgOperand(3))[0]);
        for (const unsigned side : {0U, 1U}) {
            const Value* pointer = call.getArgOperand(side);
            touch(pointer, {side == 0 ? "write" : "read", 0, goes_on, number,
                            moved(of(pointer)[0], element, size), size});
        }
    }

    void atomic(const llvm::CallInst& call, const built_in& function) {
        const std::uint64_t size = function.lane_size != 0 ? function.lane_size : 8;
        touch(call.use_empty() ? kind_of_unused_atomic(function) : "atomic", call.getArgOperand(0), size);
        if (call.arg_size() > 1 && call.getArgOperand(1)->getType()->isPointerTy())
            touch("atomic", call.getArgOperand(1), size);
    }

    /// Integer coordinates are defined only for these: unnormalised, nearest, and not repeating.
    static bool is_plain_sampler(const Value* sampler) {
        const auto* made = dyn_cast<llvm::CallInst>(sampler);
        const auto* flags =
            made && made->arg_size() == 1 ? dyn_cast<llvm::ConstantInt>(made->getArgOperand(0)) : nullptr;
        return flags != nullptr && (flags->getZExtValue() & 0x29U) == 0 && (flags->getZExtValue() & 6U) != 6;
    }

    void use_image(const llvm::CallInst& call, std::string_view name) {
        const bool reads = name.starts_with("read_");
        const unsigned place = reads && is_handle(call.getArgOperand(1)->getType()) ? 2 : 1;
        const Value* coordinates = call.getArgOperand(place);
        const unsigned last = std::min(lane_count(coordinates->getType()), 3U) - 1;
        // Further arguments choose a level or a sample, whose rows are others.
        const bool is_plain = has_integers(coordinates->getType()) &&
                              call.arg_size() == (reads ? place + 1 : 3) &&
                              (place == 1 || is_plain_sampler(call.getArgOperand(1)));
        const node_id row = is_plain ? of(coordinates)[last] : graph_.any(32, origin::floating_point);
        touch(call.getArgOperand(0), {.kind = reads ? "image_read" : "image_write",
                                      .offset = row,
                                      .size = 1,
                                      .text = std::string(name)});
    }

    lanes measure_image(const llvm::CallInst& call, std::string_view name) {
        const node_id image = of(call.getArgOperand(0))[1];
        const bool is_all = name == "get_image_dim";
        const unsigned axis = name.ends_with("_height") ? 1 : 0;
        if (!graph_.is_constant(image) || graph_[image].number < 0 ||
            (!is_all && axis == 0 && !name.ends_with("_width")))
            return {};
        return each_lane(call.getType(), [&](unsigned lane) {
            if (lane > 1) return graph_.any(32, origin::built_in);
            return graph_.make("image_extent", 32, {graph_.constant(32, axis + lane)}, graph_[image].number);
        });
    }

    lanes call_on_pointers(const llvm::CallInst& call, const built_in& function) {
        const std::string_view name = function.name;
        const Value* last = call.getArgOperand(call.arg_size() - 1);
        if (name.starts_with("vload") || name.starts_with("vstore")) return move_vector(call, name);
        if (name.starts_with("get_image_")) return measure_image(call, name);
        if (name.starts_with("atom")) {
            atomic(call, function);
            return unknown(&call, origin::atomic);
        }
        if (name.starts_with("read_image") || name.starts_with("write_image")) {
            use_image(call, name);
        } else if (name == "async_work_group_copy" || name == "async_work_group_strided_copy") {
            copy_for_group(call, function);
        } else if (name == "fract" || name == "modf" || name == "sincos") {
            touch("partial_write", last, size_of(call.getType()));
        } else if (name == "frexp" || name == "lgamma_r" || name == "remquo") {
            touch("partial_write", last, 4 * llvm::PowerOf2Ceil(lane_count(call.getType())));
        } else if (name != "prefetch" && name != "wait_group_events") {
            refuse(name);
        }
        return unknown(&call, origin::built_in);
    }

    void refuse(std::string_view name) {
        obstruct("the kernel calls '" + std::string(name) + "', whose effects are not known");
    }

    lanes call_on_numbers(const llvm::CallInst& call, const built_in& function) {
        if (!has_integers(call.getType())) return {};
        return each_lane(call.getType(), [&](unsigned lane) {
            lanes arguments;
            for (const Value* argument : call.args())
                arguments.push_back(lane_of(argument, lane % lane_count(argument->getType())));
            const unsigned bits = bits_of(call.getType());
            const auto result =
                integer_result(graph_, function, arguments, bits, call.getType()->isVectorTy());
            return result ? *result
                          : graph_.any(bits, function.is_integer ? origin::built_in : origin::floating_point);
        });
    }

    lanes call_intrinsic(const llvm::IntrinsicInst& call, bool takes_pointers) {
        if (const auto* filling = dyn_cast<llvm::MemIntrinsic>(&call)) {
            touch_block("write", filling->getRawDest(), filling->getLength());
            if (const auto* copy = dyn_cast<llvm::MemTransferInst>(&call))
                touch_block("read", copy->getRawSource(), copy->getLength());
        } else if (call.getIntrinsicID() == llvm::Intrinsic::expect) {
            return of(call.getArgOperand(0));
        } else if (!call.isAssumeLikeIntrinsic() && (takes_pointers || call.mayHaveSideEffects())) {
            refuse(call.getCalledFunction()->getName());
        }
        return {};
    }

    lanes call(const llvm::CallInst& call) {
        const llvm::Function* callee = call.getCalledFunction();
        if (callee == nullptr) {
            obstruct(call.isInlineAsm() ? "the kernel has inline assembly"
                                        : "the kernel calls through a pointer");
            return {};
        }
        const bool takes_pointers =
            llvm::any_of(call.args(), [](const Value* used) { return is_handle(used->getType()); });
        if (const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&call))
            return call_intrinsic(*intrinsic, takes_pointers);
        const std::string_view symbol = callee->getName();
        if (const std::optional<built_in> function = demangled(symbol); function && callee->isDeclaration())
            return takes_pointers ? call_on_pointers(call, *function) : call_on_numbers(call, *function);
        if (symbol.starts_with(read_mark))
            touch_block("read", call.getArgOperand(0), call.getArgOperand(1));
        else if (symbol != "printf" && symbol != "__translate_sampler_initializer")
            refuse(symbol);
        return {};
    }

    lanes translate(const Instruction& instruction) {
        if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) return merged(*phi);
        if (const auto* reading = dyn_cast<llvm::LoadInst>(&instruction)) return load(*reading);
        if (const auto* calling = dyn_cast<llvm::CallInst>(&instruction)) return call(*calling);
        if (const auto* writing = dyn_cast<llvm::StoreInst>(&instruction))
            store(*writing);
        else if (instruction.isTerminator())
            leave(instruction);
        else if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
            touch("atomic", instruction.getOperand(0), size_of(instruction.getOperand(1)->getType()));
        else if (instruction.mayReadOrWriteMemory() && !isa<llvm::FenceInst>(instruction))
            refuse(instruction.getOpcodeName());
        else
            return compute(llvm::cast<llvm::Operator>(instruction));
        return {};
    }

    const llvm::DataLayout& layout_;
    unsigned address_bits_;
    graph graph_;
    control_flow flow_;
    std::map<const Value*, lanes> values_;
    std::vector<std::pair<lanes, const Value*>> next_values_;
    const Instruction* at_ = nullptr;
    std::size_t loop_ = 0;
};

} // namespace

std::string translate(llvm::Function& kernel) {
    return translator(kernel).records();
}

} // namespace yoke::analyser
