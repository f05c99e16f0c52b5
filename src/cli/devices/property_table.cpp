#include "cli/devices/property_table.hpp"

#include <CL/cl_ext.h>

#include <array>

namespace yoke::cli {
namespace {

constexpr std::string_view nvidia = "cl_nv_device_attribute_query";
constexpr std::string_view queue_flags = "out-of-order profiling";
constexpr std::string_view atomic_flags = "relaxed acq-rel seq-cst work-item work-group device all-devices";
constexpr std::string_view float_flags =
    "denormals inf-nan round-nearest round-zero round-inf fma software exact-divide-sqrt";

#define YOKE_QUERY(name) name, #name

constexpr auto every_property = [] {
    using enum property_form;
    return std::to_array<property_rule>({
        // Identity
        {YOKE_QUERY(CL_DEVICE_NAME), text, "the device's name"},
        {YOKE_QUERY(CL_DEVICE_TYPE), flags, "what the driver calls it", "default cpu gpu accelerator custom"},
        {YOKE_QUERY(CL_DEVICE_VENDOR), text, "who makes it"},
        {YOKE_QUERY(CL_DEVICE_VENDOR_ID), hex, "the maker's PCI or Khronos number"},
        {YOKE_QUERY(CL_DEVICE_VERSION), text, "the OpenCL version that it offers"},
        {YOKE_QUERY(CL_DEVICE_NUMERIC_VERSION), version, "the same, as a number"},
        {YOKE_QUERY(CL_DRIVER_VERSION), text, "the driver's own version"},
        {YOKE_QUERY(CL_DEVICE_PROFILE), text, "full or embedded OpenCL"},
        {YOKE_QUERY(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED), text,
         "the last official tests that it passed"},
        {YOKE_QUERY(CL_DEVICE_UUID_KHR), uuid, "names this very hardware", "", "cl_khr_device_uuid"},
        {YOKE_QUERY(CL_DRIVER_UUID_KHR), uuid, "names this driver", "", "cl_khr_device_uuid"},
        {YOKE_QUERY(CL_DEVICE_PCI_BUS_INFO_KHR), pci, "its place on the bus", "", "cl_khr_pci_bus_info"},
        {YOKE_QUERY(CL_DEVICE_AVAILABLE), truth, "whether it takes work"},

        // Compute
        {YOKE_QUERY(CL_DEVICE_MAX_COMPUTE_UNITS), number, "cores or multiprocessors"},
        {YOKE_QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY), number, "the highest clock rate", "MHz"},
        {YOKE_QUERY(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), number, "the most dimensions of a grid"},
        {YOKE_QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES), sizes, "the longest sides of a work-group"},
        {YOKE_QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE), number, "the most work-items in a work-group"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), number,
         "work-groups run best in multiples of this"},
        {YOKE_QUERY(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT), truth,
         "whether a last work-group may be smaller"},
        {YOKE_QUERY(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT), truth,
         "whether it has work_group_reduce and kin"},
        {YOKE_QUERY(CL_DEVICE_MAX_NUM_SUB_GROUPS), number, "the most sub-groups in a work-group"},
        {YOKE_QUERY(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS), truth,
         "whether sub-groups may wait for each other"},
        {YOKE_QUERY(CL_DEVICE_EXECUTION_CAPABILITIES), flags, "the kinds of kernel that it runs",
         "opencl native"},
        {YOKE_QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV), number, "the CUDA generation", "", nvidia},
        {YOKE_QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV), number, "the revision within that", "", nvidia},
        {YOKE_QUERY(CL_DEVICE_WARP_SIZE_NV), number, "work-items that run in step", "", nvidia},
        {YOKE_QUERY(CL_DEVICE_REGISTERS_PER_BLOCK_NV), number, "32-bit registers for a work-group", "",
         nvidia},
        {YOKE_QUERY(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV), truth, "whether long kernels are stopped", "", nvidia},
        {YOKE_QUERY(CL_DEVICE_GPU_OVERLAP_NV), truth, "whether copies run beside kernels", "", nvidia},

        // Memory
        {YOKE_QUERY(CL_DEVICE_GLOBAL_MEM_SIZE), bytes, "all of its memory"},
        {YOKE_QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE), bytes, "the largest buffer"},
        {YOKE_QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY), truth, "whether it uses the host's memory"},
        {YOKE_QUERY(CL_DEVICE_ERROR_CORRECTION_SUPPORT), truth, "whether that memory corrects errors"},
        {YOKE_QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE), choice, "what its cache serves",
         "none read-only read-write"},
        {YOKE_QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), bytes, "the size of that cache"},
        {YOKE_QUERY(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE), bytes, "one line of that cache"},
        {YOKE_QUERY(CL_DEVICE_LOCAL_MEM_TYPE), choice, "where local memory lies", "none dedicated global"},
        {YOKE_QUERY(CL_DEVICE_LOCAL_MEM_SIZE), bytes, "local memory for a work-group"},
        {YOKE_QUERY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), bytes, "the largest constant buffer"},
        {YOKE_QUERY(CL_DEVICE_MAX_CONSTANT_ARGS), number, "the most constant arguments of a kernel"},
        {YOKE_QUERY(CL_DEVICE_MAX_PARAMETER_SIZE), bytes, "room for all of a kernel's arguments"},
        {YOKE_QUERY(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE), bytes, "the largest program-scope variable"},
        {YOKE_QUERY(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE), bytes,
         "fast room for all such variables"},
        {YOKE_QUERY(CL_DEVICE_PRINTF_BUFFER_SIZE), bytes, "room for what a launch prints"},
        {YOKE_QUERY(CL_DEVICE_ADDRESS_BITS), number, "the width of a pointer", "bits"},
        {YOKE_QUERY(CL_DEVICE_ENDIAN_LITTLE), truth, "whether the low byte comes first"},
        {YOKE_QUERY(CL_DEVICE_MEM_BASE_ADDR_ALIGN), number, "the alignment of a sub-buffer", "bits"},
        {YOKE_QUERY(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE), bytes, "an alignment that suits every type"},
        {YOKE_QUERY(CL_DEVICE_SVM_CAPABILITIES), flags, "kinds of shared virtual memory",
         "coarse-buffer fine-buffer fine-system atomics"},
        {YOKE_QUERY(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES), flags, "orders and scopes of atomics",
         atomic_flags},
        {YOKE_QUERY(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES), flags, "orders and scopes of fences", atomic_flags},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT), bytes,
         "for atomics shared with the host; 0 is natural"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT), bytes, "for global atomics; 0 is natural"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT), bytes, "for local atomics; 0 is natural"},

        // Numbers
        {YOKE_QUERY(CL_DEVICE_HALF_FP_CONFIG), flags, "what half arithmetic has", float_flags, "cl_khr_fp16"},
        {YOKE_QUERY(CL_DEVICE_SINGLE_FP_CONFIG), flags, "what float arithmetic has", float_flags},
        {YOKE_QUERY(CL_DEVICE_DOUBLE_FP_CONFIG), flags, "what double arithmetic has", float_flags},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR), number, "the best vector of char for storage"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT), number, "the best vector of short for storage"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT), number, "the best vector of int for storage"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG), number, "the best vector of long for storage"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF), number, "the best vector of half for storage"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT), number, "the best vector of float for storage"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE), number,
         "the best vector of double for storage"},
        {YOKE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR), number, "char values in one instruction"},
        {YOKE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT), number, "short values in one instruction"},
        {YOKE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT), number, "int values in one instruction"},
        {YOKE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG), number, "long values in one instruction"},
        {YOKE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF), number, "half values in one instruction"},
        {YOKE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), number, "float values in one instruction"},
        {YOKE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE), number, "double values in one instruction"},

        // The compiler
        {YOKE_QUERY(CL_DEVICE_COMPILER_AVAILABLE), truth, "whether it builds from source"},
        {YOKE_QUERY(CL_DEVICE_LINKER_AVAILABLE), truth, "whether it links compiled parts"},
        {YOKE_QUERY(CL_DEVICE_OPENCL_C_VERSION), text, "the language that it compiles by default"},
        {YOKE_QUERY(CL_DEVICE_OPENCL_C_ALL_VERSIONS), versioned, "what -cl-std may ask for"},
        {YOKE_QUERY(CL_DEVICE_OPENCL_C_FEATURES), versioned, "optional parts of the language"},
        {YOKE_QUERY(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT), truth,
         "whether pointers may omit their address space"},
        {YOKE_QUERY(CL_DEVICE_IL_VERSION), words, "intermediate languages that it reads"},
        {YOKE_QUERY(CL_DEVICE_ILS_WITH_VERSION), versioned, "the same, with versions"},
        {YOKE_QUERY(CL_DEVICE_BUILT_IN_KERNELS), words, "kernels that come with the driver"},
        {YOKE_QUERY(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION), versioned, "the same, with versions"},
        {YOKE_QUERY(CL_DEVICE_EXTENSIONS), words, "what it has beyond the core"},
        {YOKE_QUERY(CL_DEVICE_EXTENSIONS_WITH_VERSION), versioned, "the same, with versions"},

        // Queues and pipes
        {YOKE_QUERY(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES), flags, "modes of the host's queues", queue_flags},
        {YOKE_QUERY(CL_DEVICE_PROFILING_TIMER_RESOLUTION), number, "one tick of its clock", "ns"},
        {YOKE_QUERY(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC), truth,
         "whether the user best orders OpenGL sharing"},
        {YOKE_QUERY(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES), flags, "whether kernels can launch kernels",
         "supported replaceable-default"},
        {YOKE_QUERY(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES), flags, "modes of queues on the device",
         queue_flags},
        {YOKE_QUERY(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE), bytes, "the best size for such a queue"},
        {YOKE_QUERY(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE), bytes, "the largest such queue"},
        {YOKE_QUERY(CL_DEVICE_MAX_ON_DEVICE_QUEUES), number, "the most such queues in a context"},
        {YOKE_QUERY(CL_DEVICE_MAX_ON_DEVICE_EVENTS), number, "the most events of one"},
        {YOKE_QUERY(CL_DEVICE_PIPE_SUPPORT), truth, "whether it has pipes"},
        {YOKE_QUERY(CL_DEVICE_MAX_PIPE_ARGS), number, "the most pipes of a kernel"},
        {YOKE_QUERY(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS), number,
         "a work-item's open reservations on a pipe"},
        {YOKE_QUERY(CL_DEVICE_PIPE_MAX_PACKET_SIZE), bytes, "the largest packet"},

        // Images
        {YOKE_QUERY(CL_DEVICE_IMAGE_SUPPORT), truth, "whether it has images and samplers"},
        {YOKE_QUERY(CL_DEVICE_IMAGE2D_MAX_WIDTH), number, "the widest flat image", "pixels"},
        {YOKE_QUERY(CL_DEVICE_IMAGE2D_MAX_HEIGHT), number, "the tallest flat image", "pixels"},
        {YOKE_QUERY(CL_DEVICE_IMAGE3D_MAX_WIDTH), number, "the widest volume", "pixels"},
        {YOKE_QUERY(CL_DEVICE_IMAGE3D_MAX_HEIGHT), number, "the tallest volume", "pixels"},
        {YOKE_QUERY(CL_DEVICE_IMAGE3D_MAX_DEPTH), number, "the deepest volume", "pixels"},
        {YOKE_QUERY(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), number, "the longest image over a buffer", "pixels"},
        {YOKE_QUERY(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE), number, "the most images in an array"},
        {YOKE_QUERY(CL_DEVICE_IMAGE_PITCH_ALIGNMENT), number, "of the rows of an image over a buffer",
         "pixels"},
        {YOKE_QUERY(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT), number, "of the start of such an image",
         "pixels"},
        {YOKE_QUERY(CL_DEVICE_MAX_READ_IMAGE_ARGS), number, "the most images that a kernel reads"},
        {YOKE_QUERY(CL_DEVICE_MAX_WRITE_IMAGE_ARGS), number, "the most that it writes"},
        {YOKE_QUERY(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS), number, "the most that it both reads and writes"},
        {YOKE_QUERY(CL_DEVICE_MAX_SAMPLERS), number, "the most samplers of a kernel"},

        // Sub-devices
        {YOKE_QUERY(CL_DEVICE_PARTITION_MAX_SUB_DEVICES), number, "the most parts that it can be cut into"},
        {YOKE_QUERY(CL_DEVICE_PARTITION_PROPERTIES), partitions, "the ways to cut it"},
        {YOKE_QUERY(CL_DEVICE_PARTITION_AFFINITY_DOMAIN), flags, "what it can be cut along",
         "numa l4-cache l3-cache l2-cache l1-cache next"},
    });
}();

#undef YOKE_QUERY

} // namespace

std::span<const property_rule> property_rules() {
    return every_property;
}

} // namespace yoke::cli
