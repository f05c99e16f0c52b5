#pragma once

#include "yoke/base/export.hpp"

#include <cstddef>
#include <utility>

namespace yoke::detail {

/// Zeroed memory that begins on a page, so that CPU devices can work on it in place. It grows without
/// copying.
class YOKE_API page_memory {
public:
    /// Throws `out_of_memory`, as `grow_to` does.
    explicit page_memory(std::size_t size = 0);
    page_memory(page_memory&& other) noexcept
        : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
    page_memory& operator=(page_memory other) noexcept;
    ~page_memory();

    /// All the memory that the machine has.
    static std::size_t most();

    void grow_to(std::size_t size);

    char* data() const { return data_; }
    std::size_t size() const { return size_; }

private:
    char* data_ = nullptr;
    std::size_t size_ = 0;
};

/// Takes now the page faults that writing these bytes would cause, if the system can. It changes no byte.
void prepare_for_writing(void* first, std::size_t bytes) noexcept;

} // namespace yoke::detail
