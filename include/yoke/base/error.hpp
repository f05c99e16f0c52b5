#pragma once

#include "yoke/base/export.hpp"

#include <stdexcept>

namespace yoke {

/// The base of everything that yoke throws.
class YOKE_API error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    ~error() override;
};

/// The call or its input is wrong. Nothing has run, and nothing was changed.
class YOKE_API argument_error : public error {
public:
    using error::error;
};

/// Kernel source did not compile. The message holds the compiler's log, with the user's files and lines.
class YOKE_API build_error : public error {
public:
    using error::error;
};

/// Work failed on a device. What it was writing holds unspecified values; later jobs are not affected.
class YOKE_API launch_error : public error {
public:
    using error::error;
};

/// A device cannot hold what was asked for.
class YOKE_API out_of_memory : public error {
public:
    using error::error;
};

/// There is no device, or none that matches.
class YOKE_API no_device : public error {
public:
    using error::error;
};

/// `remove` was refused: an array, running work or a `scoped_team` still uses the worker.
class YOKE_API worker_in_use : public error {
public:
    using error::error;
};

/// The worker has been given back with `remove`.
class YOKE_API worker_removed : public error {
public:
    using error::error;
};

} // namespace yoke
