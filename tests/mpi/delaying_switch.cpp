/// `delaying_switch DELAY_US PORT...` passes Ethernet frames between those interfaces, each that much later.
/// It stands in for `tc netem`, which many kernels lack. With no port it only tries whether it could work.
#include <arpa/inet.h>
#include <chrono>
#include <cstdio>
#include <deque>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <map>
#include <net/if.h>
#include <poll.h>
#include <string>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <system_error>
#include <vector>

namespace {

using steady = std::chrono::steady_clock;

/// A veth leaves checksums and cutting into segments for later. This header before each frame says so.
constexpr std::size_t offload_header = 10;

struct frame {
    steady::time_point due;
    std::size_t port = 0;
    std::string bytes;

    std::string destination() const { return bytes.substr(offload_header, ETH_ALEN); }
    std::string source() const { return bytes.substr(offload_header + ETH_ALEN, ETH_ALEN); }
};

int checked(int result, const char* call) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), call);
    return result;
}

int packet_socket() {
    const int handle = checked(socket(AF_PACKET, SOCK_RAW, 0), "a packet socket");
    const int yes = 1;
    checked(setsockopt(handle, SOL_PACKET, PACKET_VNET_HDR, &yes, sizeof yes), "PACKET_VNET_HDR");
    // Without the right to this, more frames are dropped and sent again.
    const int room = 16 << 20;
    setsockopt(handle, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof room);
    return handle;
}

pollfd open_port(const char* name) {
    sockaddr_ll port{};
    port.sll_family = AF_PACKET;
    port.sll_protocol = htons(ETH_P_ALL);
    port.sll_ifindex = static_cast<int>(if_nametoindex(name));
    const int handle = packet_socket();
    checked(port.sll_ifindex == 0 ? -1 : bind(handle, reinterpret_cast<sockaddr*>(&port), sizeof port), name);
    return {handle, POLLIN, 0};
}

[[noreturn]] void pass_frames(std::vector<pollfd> ports, std::chrono::microseconds delay) {
    std::deque<frame> held;
    std::map<std::string, std::size_t> port_of;
    std::vector<char> room(1 << 17);
    while (true) {
        const std::chrono::nanoseconds left =
            held.empty() ? std::chrono::hours(1) : held.front().due - steady::now();
        const timespec patience{left.count() / 1'000'000'000, left.count() % 1'000'000'000};
        if (left.count() > 0) ppoll(ports.data(), ports.size(), &patience, nullptr);
        for (std::size_t port = 0; port < ports.size(); ++port) {
            for (ssize_t size = 0;
                 (size = recv(ports[port].fd, room.data(), room.size(), MSG_DONTWAIT)) > 0;) {
                held.push_back({steady::now() + delay, port, {room.data(), static_cast<std::size_t>(size)}});
                port_of[held.back().source()] = port;
            }
        }
        for (; !held.empty() && held.front().due <= steady::now(); held.pop_front()) {
            const frame& next = held.front();
            const auto known = port_of.find(next.destination());
            for (std::size_t port = 0; port < ports.size(); ++port)
                if (known == port_of.end() ? port != next.port : port == known->second)
                    send(ports[port].fd, next.bytes.data(), next.bytes.size(), 0);
        }
    }
}

} // namespace

int main(int argc, char** argv) try {
    if (argc <= 2) return packet_socket() < 0 ? 1 : 0;
    prctl(PR_SET_TIMERSLACK, 1);
    std::vector<pollfd> ports;
    for (int i = 2; i < argc; ++i) ports.push_back(open_port(argv[i]));
    pass_frames(std::move(ports), std::chrono::microseconds(std::stoi(argv[1])));
} catch (const std::exception& failure) {
    std::fprintf(stderr, "delaying_switch: %s\n", failure.what());
    return 1;
}
