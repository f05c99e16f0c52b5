#pragma once

#include "yoke/ocl/device.hpp"

#include <memory>

namespace yoke::detail {

class device_list;

YOKE_API std::shared_ptr<device_list> make_device_list();

/// The devices of `owner`, which are asked for once and then kept in `list`.
template <class Raw>
YOKE_API const std::vector<ocl::device>& listed_devices(device_list* list, Raw owner);

template <class Raw>
YOKE_API ocl::device listed_device_at(device_list* list, Raw owner, std::size_t index);

} // namespace yoke::detail

namespace yoke::ocl {

/// A platform, context or program: an object that has devices. The driver is asked for them on first use,
/// once for an object and all its copies, from whichever thread comes first.
template <class Object, class Raw>
class device_container : public handle<Object, Raw> {
public:
    device_container() noexcept = default;

    /// Takes over the caller's reference to `raw`.
    static Object take(Raw raw) {
        Object object;
        static_cast<device_container&>(object) = device_container(raw);
        return object;
    }

    std::vector<device> devices() const { return detail::listed_devices(list_.get(), this->get()); }
    std::size_t device_count() const { return detail::listed_devices(list_.get(), this->get()).size(); }

    /// Throws `argument_error`, with the index and the count, if there is no such device.
    device device_at(std::size_t index) const {
        return detail::listed_device_at(list_.get(), this->get(), index);
    }

protected:
    explicit device_container(Raw taken) : handle<Object, Raw>(taken), list_(detail::make_device_list()) {}

private:
    std::shared_ptr<detail::device_list> list_;
};

} // namespace yoke::ocl
