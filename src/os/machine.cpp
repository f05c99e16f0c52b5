#include "os/machine.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sched.h>
#include <thread>
#include <unistd.h>

namespace yoke::detail {

std::vector<std::size_t> allowed_cores() {
    cpu_set_t allowed;
    const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    const std::size_t end = is_known ? CPU_SETSIZE : std::max(1U, std::thread::hardware_concurrency());
    std::vector<std::size_t> cores;
    for (std::size_t core = 0; core < end; ++core)
        if (!is_known || CPU_ISSET(core, &allowed)) cores.push_back(core);
    return cores;
}

std::size_t usable_cores() {
    static const std::size_t cores = allowed_cores().size();
    return cores;
}

long process_id() noexcept {
    return getpid();
}

std::vector<std::string> pci_devices_at(const std::string& place, const std::string& vendor,
                                        const std::string& folder) {
    std::vector<std::string> addresses;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end;
         entry.increment(failure)) {
        std::string address = entry->path().filename();
        std::string maker;
        if (address.ends_with(":" + place)) std::ifstream(entry->path() / "vendor") >> maker;
        if (maker == vendor) addresses.push_back(std::move(address));
    }
    return addresses;
}

bool is_main_thread() noexcept {
    return gettid() == getpid();
}

} // namespace yoke::detail
