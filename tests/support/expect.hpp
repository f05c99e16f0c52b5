#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

namespace yoke::test {

/// Whether `text` holds every one of `words`.
inline testing::AssertionResult mentions(std::string_view text,
                                         std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words)
        if (text.find(word) == std::string_view::npos)
            return testing::AssertionFailure() << "'" << word << "' is missing from: " << text;
    return testing::AssertionSuccess();
}

/// Whether `action` throws an `Error` whose message holds every one of `words`.
template <class Error, class Action>
testing::AssertionResult throws(const Action& action, std::initializer_list<std::string_view> words = {}) {
    try {
        action();
    } catch (const Error& caught) {
        return mentions(caught.what(), words);
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

} // namespace yoke::test
