#pragma once

namespace yoke::test::faults {

/// From now on every device builds as NVIDIA's do: parameters are described only after -cl-kernel-arg-info,
/// and with that option a program fails to build if one of its kernels has no parameters.
void misassemble_kernels_without_parameters();

} // namespace yoke::test::faults
