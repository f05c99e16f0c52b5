#include "memory/image_pool.hpp"

#include "memory/transfer_tuning.hpp"

namespace yoke::detail {
namespace {

pooled_image new_image(const ocl::context& context, const image_form& form, std::size_t bytes) {
    pooled_image made{form, bytes};
    cl_image_desc description{};
    description.image_type = form.type;
    description.image_width = form.size[0];
    if (form.type == CL_MEM_OBJECT_IMAGE1D_ARRAY || form.type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        description.image_array_size = form.size[form.size.rank - 1];
    if (form.type != CL_MEM_OBJECT_IMAGE1D_ARRAY) description.image_height = form.size[1];
    if (form.type == CL_MEM_OBJECT_IMAGE3D) description.image_depth = form.size[2];
    if (form.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) made.storage = ocl::buffer(context, bytes);
    description.buffer = made.storage.get();
    made.image = ocl::image::from_description(context, {form.order, form.channel}, description, form.access);
    return made;
}

} // namespace

bool image_pool::has_format(const image_form& form) {
    const std::lock_guard lock(mutex_);
    // Only this flag asks for the formats that one kernel can both read and write.
    const std::pair key(form.type, form.access == CL_MEM_READ_WRITE
                                       ? cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE}
                                       : form.access);
    auto known = formats_.find(key);
    if (known == formats_.end())
        known = formats_.emplace(key, ocl::image::formats(context_, key.first, key.second)).first;
    return std::ranges::any_of(known->second, [&](const cl_image_format& each) {
        return each.image_channel_order == form.order && each.image_channel_data_type == form.channel;
    });
}

pooled_image image_pool::take(const image_form& form, std::size_t bytes,
                              const std::shared_ptr<const void>& source) {
    std::unique_lock lock(mutex_);
    const auto first_that = [&](const auto& holds) {
        return std::ranges::find_if(
            idle_, [&](const pooled_image& each) { return each.form == form && holds(each); });
    };
    auto found = first_that([&](const pooled_image& each) { return source && each.source.lock() == source; });
    if (found == idle_.end())
        found = first_that([](const pooled_image& each) { return each.source.expired(); });
    if (found == idle_.end() &&
        std::ranges::count(idle_, form, &pooled_image::form) >= transfer_tuning::most_images_alike)
        found = std::ranges::find(idle_, form, &pooled_image::form);
    if (found != idle_.end()) {
        pooled_image taken = std::move(*found);
        idle_.erase(found);
        return taken;
    }
    const std::size_t most_bytes = device_.global_memory / transfer_tuning::idle_image_divisor;
    std::size_t held = bytes;
    for (const pooled_image& each : idle_) held += each.bytes;
    while (!idle_.empty() && (held > most_bytes || idle_.size() >= transfer_tuning::most_idle_images)) {
        held -= idle_.front().bytes;
        idle_.erase(idle_.begin());
    }
    lock.unlock();
    return new_image(context_, form, bytes);
}

void image_pool::give_back(pooled_image used) noexcept {
    const std::lock_guard lock(mutex_);
    try {
        idle_.push_back(std::move(used));
    } catch (const std::bad_alloc&) {
        return; // and the image is released
    }
}

ocl::sampler image_pool::sampler(ocl::sampler::coordinates unit, cl_addressing_mode addressing,
                                 cl_filter_mode filter) {
    const std::lock_guard lock(mutex_);
    ocl::sampler& kept = samplers_[{unit, addressing, filter}];
    if (!kept) kept = ocl::sampler(context_, unit, addressing, filter);
    return kept;
}

void image_pool::trim() noexcept {
    const std::lock_guard lock(mutex_);
    idle_.clear();
}

} // namespace yoke::detail
