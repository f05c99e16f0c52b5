#pragma once

/// Marks what the shared library exports.
#define YOKE_API __attribute__((visibility("default")))
