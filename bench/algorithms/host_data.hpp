#pragma once

#include "algorithms/trial.hpp"

#include <memory>

namespace yoke::bench {

/// Host memory that all cores touch first, which a `std::vector` would do on one.
template <class T>
class host_data {
public:
    explicit host_data(std::size_t size) : size_(size), values_(new T[size]) {}

    template <class Rule>
    host_data(std::size_t size, Rule rule) : host_data(size) {
        fill(rule);
    }

    template <class Rule>
    void fill(Rule rule) const {
#pragma omp parallel for
        for (std::size_t i = 0; i < size_; ++i) values_[i] = rule(i);
    }

    T* begin() const { return values_.get(); }
    T* end() const { return begin() + size_; }
    T& operator[](std::size_t index) const { return values_[index]; }

    std::uint64_t digest() const { return digest(size_); }

    std::uint64_t digest(std::size_t count) const {
        std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (std::size_t i = 0; i < count; ++i) sum += digest_term(values_[i], i);
        return sum;
    }

private:
    std::size_t size_;
    std::shared_ptr<T[]> values_;
};

template <class Rule>
auto on_host(std::size_t size, Rule rule) {
    return host_data<decltype(rule(0))>(size, rule);
}

} // namespace yoke::bench
