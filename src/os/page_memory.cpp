#include "os/page_memory.hpp"

#include "yoke/base/error.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <sys/mman.h>
#include <unistd.h>

namespace yoke::detail {

page_memory::page_memory(std::size_t size) {
    grow_to(size);
}

page_memory& page_memory::operator=(page_memory other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
}

page_memory::~page_memory() {
    if (data_ != nullptr) munmap(data_, size_);
}

std::size_t page_memory::most() {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

void page_memory::grow_to(std::size_t size) {
    if (size <= size_) return;
    void* pages = data_ == nullptr
                      ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : mremap(data_, size_, size, MREMAP_MAYMOVE);
    if (pages == MAP_FAILED)
        throw out_of_memory(fmt::format("the host has no room for an array of {} bytes", size));
    data_ = static_cast<char*>(pages);
    size_ = size;
#ifdef MADV_HUGEPAGE
    madvise(data_, size_, MADV_HUGEPAGE); // a hint that spares most page faults
#endif
}

void prepare_for_writing([[maybe_unused]] void* first, [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef MADV_POPULATE_WRITE
    const std::size_t slack =
        reinterpret_cast<std::uintptr_t>(first) % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    madvise(static_cast<char*>(first) - slack, bytes + slack, MADV_POPULATE_WRITE);
#endif
}

} // namespace yoke::detail
