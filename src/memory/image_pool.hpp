#pragma once

#include "base/index_range.hpp"
#include "memory/command_stream.hpp"

#include <map>
#include <tuple>

namespace yoke::detail {

/// All that an image object is made from.
struct image_form {
    cl_mem_object_type type = 0;
    cl_mem_flags access = 0;
    cl_channel_order order = 0;
    cl_channel_type channel = 0;
    ocl::extent size;

    friend bool operator==(const image_form&, const image_form&) = default;
};

/// An image object, and which pixels of some data are in it.
struct pooled_image {
    image_form form;
    std::size_t bytes = 0;
    ocl::buffer storage; ///< Only under an image of the type CL_MEM_OBJECT_IMAGE1D_BUFFER.
    ocl::image image;

    std::weak_ptr<const void> source; ///< Empty for data that may change unseen.
    std::uint64_t version = 0;        ///< Of the source.
    index_range filled;               ///< In bytes of the data.
    ticket fill;
};

/// One worker's image and sampler objects between launches, for any thread. Only the worker's stream may use
/// the images, so one can be given back while its commands are queued.
class image_pool {
public:
    image_pool(const ocl::context& context, const device_facts& device)
        : context_(context), device_(device) {}

    bool has_format(const image_form& form);

    /// An image that nobody else has: if it can, the one that was last filled from `source`. Throws
    /// `ocl::error`.
    pooled_image take(const image_form& form, std::size_t bytes, const std::shared_ptr<const void>& source);
    void give_back(pooled_image used) noexcept;

    ocl::sampler sampler(ocl::sampler::coordinates unit, cl_addressing_mode addressing,
                         cl_filter_mode filter);

    void trim() noexcept;

private:
    const ocl::context& context_;
    const device_facts& device_;

    std::mutex mutex_;
    std::vector<pooled_image> idle_; ///< the longest unused first
    std::map<std::pair<cl_mem_object_type, cl_mem_flags>, std::vector<cl_image_format>> formats_;
    std::map<std::tuple<ocl::sampler::coordinates, cl_addressing_mode, cl_filter_mode>, ocl::sampler>
        samplers_;
};

} // namespace yoke::detail
