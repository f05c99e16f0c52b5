#pragma once

#include "python/array_object.hpp"
#include "yoke/launch/argument.hpp"

namespace yoke::python {

/// The arguments of one launch, which are used without the GIL while their list lives.
class call_arguments {
public:
    using launcher = std::function<void(std::span<const argument>)>;

    /// Each is None, a number, an `Argument`, or a yoke array with whether the kernel may write it.
    explicit call_arguments(const nb::list& given);

    bool has_host_data() const;
    bool has_lent_data() const;

    /// Calls `launch`, and gives the arrays what it writes. An array that is only read is seen as it was
    /// before, unless it is the very view that is written.
    void change(const launcher& launch);

    /// Calls `look`, which writes nothing.
    void inspect(const launcher& look);

private:
    struct array_use {
        std::size_t index;
        ndarray array;
        bool is_written;
    };

    void add(nb::handle given);
    std::size_t place_among_written(const ndarray& array) const;
    void give(const array_use& use, std::shared_ptr<detail::storage_ptr> values);

    std::vector<argument> all_;
    std::vector<array_use> arrays_;
    std::vector<ndarray> written_; ///< each view once
};

} // namespace yoke::python
