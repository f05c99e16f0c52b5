#pragma once

#include "team/application.hpp"

#include <array>

namespace yoke::test {

/// A node as the kernels of `svm_list_source` see it.
struct node {
    int value;
    node* next;
};

inline constexpr const char* svm_list_source = R"(
typedef struct node { int value; global struct node* next; } node;

// Links `count` nodes of each array into one list that alternates between them and ends at b[0].
kernel void build(global node* a, global node* b, int count, int first_value) {
    for (int i = 0; i < count; ++i) {
        a[i].value = first_value + 2 * i;
        a[i].next = &b[count - 1 - i];
        b[count - 1 - i].value = first_value + 2 * i + 1;
        b[count - 1 - i].next = i + 1 < count ? &a[i + 1] : 0;
    }
}

kernel void walk(global const node* head, global int* values) {
    for (global const node* at = head; at; at = at->next) *values++ = at->value;
}
)";

/// What the kernel `build` does.
inline void build_list(node* a, node* b, int count, int first_value) {
    for (int i = 0; i < count; ++i) {
        a[i] = {first_value + 2 * i, &b[count - 1 - i]};
        b[count - 1 - i] = {first_value + 2 * i + 1, i + 1 < count ? &a[i + 1] : nullptr};
    }
}

template <class T>
std::vector<T> contents_of(const svm_buffer<T>& buffer) {
    const svm_map<const T> elements = buffer.map();
    return {elements.begin(), elements.end()};
}

/// Tests for each kind of SVM, on all devices of a driver. Each begins `if (!start()) return;`.
class svm_test : public testing::TestWithParam<std::tuple<driver, svm_kind>> {
public:
    static std::string name_of(const testing::TestParamInfo<ParamType>& which) {
        return testing::PrintToString(std::get<driver>(which.param)) + "_" +
               word_for(std::get<svm_kind>(which.param));
    }

    static auto with_kinds(const std::vector<svm_kind>& kinds) {
        return testing::Combine(testing::Values(driver::pocl, driver::second), testing::ValuesIn(kinds));
    }

protected:
    /// Returns false if the test is over: it ran in a child, or a device lacks the kind and it was skipped.
    bool start() {
        const std::vector<ocl::device> devices = devices_for_test(std::get<driver>(GetParam()));
        if (devices.empty()) return false;
        shared_.emplace(team::shared_context(devices[0], {}));
        EXPECT_EQ(shared().size(), std::get<driver>(GetParam()) == driver::pocl ? 3 : devices.size());
        if (has_svm(shared(), kind())) return true;
        EXPECT_TRUE(
            throws<ocl::unsupported>([&] { svm_buffer<int>(shared(), 1, kind()); }, {"clSVMAlloc", "SVM"}));
        [&] { GTEST_SKIP() << devices[0].name() << " has no " << word_for(kind()) << " SVM"; }();
        return false;
    }

    const team& shared() const { return *shared_; }
    static svm_kind kind() { return std::get<svm_kind>(GetParam()); }

    template <class T>
    svm_buffer<T> filled(std::size_t count, const T& value = {}) const {
        svm_buffer<T> buffer(shared(), count, kind());
        buffer.fill(value).wait();
        return buffer;
    }

private:
    static const char* word_for(svm_kind kind) {
        return std::array{"coarse", "fine", "atomic", "system"}.at(static_cast<std::size_t>(kind));
    }

    std::optional<team> shared_;
};

/// Atomic SVM is fine-grained SVM with one more flag, so it has only tests of its own.
class each_grain : public svm_test {};

} // namespace yoke::test
