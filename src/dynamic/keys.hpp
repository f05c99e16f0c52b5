/// From a key to the places of the elements that it names. All of this throws `index_error` if it does not
/// fit.
#pragma once

#include "dynamic/indexing.hpp"

namespace yoke::dynamic {

inline bool is_mask(const ndarray& item) {
    return item.type() == dtype::bool_;
}

/// An array of a key, and the first axis that it takes of what the other items leave.
struct array_item {
    const ndarray* values;
    std::size_t axis;

    std::size_t axes() const { return is_mask(*values) ? std::max<std::size_t>(values->axes(), 1) : 1; }
};

/// A key, with all but its arrays applied.
struct resolved_key {
    detail::index_map places;
    std::vector<array_item> arrays;
    std::size_t result_axis = 0; ///< Where the arrays' axes go in the result.
    bool has_ellipsis = false;

    resolved_key(const ndarray& source, std::span<const key_item> key);

    /// Whether it is one mask for the first axes, and takes all of the others.
    bool is_leading_mask() const {
        return arrays.size() == 1 && is_mask(*arrays[0].values) && arrays[0].axis == 0;
    }
};

/// The elements that a key with arrays names. Making it waits, to check the integers and count the masks.
class named_elements {
public:
    explicit named_elements(const resolved_key& key);

    array_shape shape() const { return rest_.shape(); }

    /// Along one axis.
    graph positions() const;

    /// Whether each is named for the last time. Null if all are.
    graph last_mentions(const team& home) const;

private:
    /// What there is for each element of the arrays, for each of the result.
    graph spread(graph values) const;

    std::size_t before_;
    detail::index_map rest_; ///< The result's axes. Those of the arrays have no stride.
    graph offsets_;
    bool may_repeat_ = false;
};

} // namespace yoke::dynamic
