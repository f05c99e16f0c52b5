#pragma once

#include "dynamic/contents.hpp"

namespace yoke::dynamic {

/// An array with NumPy's habits: its type is known at run time, its copies and views are the same elements,
/// and a write through one shows in all. The handle itself never changes, so any thread may use it.
class ndarray {
public:
    /// `values` have a size. They stay lazy, and are computed on `home`.
    ndarray(const team& home, dtype type, graph values);
    ndarray(const team& home, dtype type, detail::untyped_array values);

    /// `from` is in row-major order. An array with no axes stays on the host, and travels as an argument.
    static ndarray from_host(const team& home, dtype type, const array_shape& shape, const void* from);
    static ndarray filled(const team& home, dtype type, const array_shape& shape, const host_number& value);

    dtype type() const { return type_; }
    std::size_t size() const { return size_; }
    std::size_t axes() const { return shape_ ? shape_->size() : 1; }
    array_shape shape() const { return shape_ ? *shape_ : array_shape(size_); }
    const team& home() const { return contents_->home(); }

    /// A result with no axes stands for one of NumPy's scalars: `+=` and views do not change it.
    bool is_scalar() const { return is_scalar_; }
    ndarray as_result() &&;

    /// The same elements, of which views are true ones even if this is a scalar.
    ndarray as_target() const;

    /// The present values, which no later write changes.
    graph values(reading how = reading::fused) const;
    graph values_as(dtype type, reading how = reading::fused) const;
    detail::untyped_array stored() const;

    /// The values for an algorithm that reads them once, and for one that may read them several times.
    graph input(dtype type) const;
    graph cheap_input(dtype type) const;

    /// Says that the caller holds on to the array, so that a costly value is computed only once.
    void expect_reuse() const;

    /// Queues the computation of lazy elements, and returns all that it shares with its base.
    detail::storage_ptr compute() const { return contents_->stored(); }
    void copy_to_host(void* to) const;

    /// Whether it is one number that the host knows, as a sum over all axes is. There is nothing to compute.
    bool is_known() const;

    /// New arrays. They cost nothing until they are read, or one of the two is written.
    ndarray copy() const { return converted_to(type_); }
    ndarray converted_to(dtype type) const;
    ndarray moved_to(const team& other) const;

    /// Where its elements are among those of `compute()`.
    detail::index_map places() const;
    bool is_same_view(const ndarray& other) const;

    /// Whether the two have numbers in common wherever they have places in common.
    bool has_contents_of(const ndarray& other) const {
        return contents_ == other.contents_ && (!part_ || !other.part_ || part_ == other.part_);
    }

    /// Views. `reshaped` gives nothing if no strides describe the result, and `broadcast_to` one that cannot
    /// be written. `part` is 0 for the real parts of complex elements, and 1 for the imaginary ones.
    ndarray view_at(detail::index_map places) const;
    std::optional<ndarray> reshaped(const array_shape& shape) const;
    ndarray permuted(std::span<const std::ptrdiff_t> order) const;
    ndarray broadcast_to(const array_shape& shape) const;
    ndarray complex_part(std::size_t part) const;

    /// The elements at `positions` among those of `compute()`.
    graph looked_up(const graph& positions) const;

    /// Sets the elements to what `make_values` gives, which has their type and is broadcast. `source` is the
    /// array that it comes from, if any.
    void assign(const std::function<graph()>& make_values, const ndarray* source) const;

    /// Sets the elements at `positions` among those of `compute()`, where `conditions` hold unless that is
    /// null. All have one axis, but for `values` that are scalars.
    void scatter(const graph& positions, const graph& values, const graph& conditions) const;

    /// Calls `change` with the elements of each of `targets`, which it may replace with as many of that type.
    /// A whole array is changed in place, and a view through a copy. Two whole arrays that are the same give
    /// one pointer. Other threads that use them wait, so `change` should only queue work.
    static void change_in_place(std::span<const ndarray> targets,
                                const std::function<void(std::span<detail::storage_ptr* const>)>& change);

private:
    bool is_whole() const { return !places_ && !part_; }
    void require_writable() const;
    ndarray whole_numbers() const;
    graph with_part(const graph& numbers, graph part) const;

    std::shared_ptr<contents> contents_;
    std::shared_ptr<const detail::index_map> places_; ///< Null for all elements in row-major order.
    detail::shared_shape shape_;
    std::size_t size_;
    dtype type_;
    std::optional<unsigned char> part_;
    bool is_scalar_ = false;
    bool is_read_only_ = false;
};

/// An array, or one of Python's own numbers.
struct operand {
    const ndarray* array = nullptr;
    host_number number = {};

    graph values_as(dtype type, reading how) const {
        return array != nullptr ? array->values_as(type, how) : scalar_as(number, type);
    }
};

/// NumPy's `result_type`.
dtype common_type(std::span<const operand> operands);

/// Throws `argument_error`, naming both teams and the way out, unless they have the same workers.
void require_one_team(const team& a, const team& b);

/// `values` in the shape of a target, which as in NumPy may lack leading axes of extent 1.
graph fitted_to(graph values, const array_shape& shape);

} // namespace yoke::dynamic
