#include "os/command/child_process.hpp"

#include "os/files.hpp"
#include "yoke/base/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace yoke::cli {
namespace {

// Between fields, and after a message.
constexpr char field_end = '\x1f';
constexpr char message_end = '\0';

class descriptor {
public:
    explicit descriptor(int number) : number_(number) {
        if (number < 0) throw error(fmt::format("cannot start a probe: {}", std::strerror(errno)));
    }
    descriptor(const descriptor&) = delete;
    descriptor& operator=(const descriptor&) = delete;
    ~descriptor() { close(); }

    int get() const { return number_; }
    void close() {
        if (number_ >= 0) ::close(std::exchange(number_, -1));
    }

private:
    int number_;
};

[[noreturn]] void be_the_child(parent_pipe pipe, int output,
                               const std::function<void(parent_pipe)>& function) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(output, stream);
    try {
        function(pipe);
        pipe.send({"end", ""});
    } catch (const std::exception& failure) {
        pipe.send({"end", failure.what()});
    }
    _exit(0);
}

/// Gathers a child's messages.
struct child_listener {
    child_result result;
    bool has_ended = false;

    /// Returns false if the child fell silent, rather than ended or died.
    bool listen(int pipe, std::chrono::milliseconds patience) {
        std::vector<std::string> fields(1);
        for (std::array<char, 4096> piece{}; !has_ended;) {
            pollfd wanted{pipe, POLLIN, 0};
            if (poll(&wanted, 1, static_cast<int>(patience.count())) == 0) return false;
            const ssize_t count = read(pipe, piece.data(), piece.size());
            if (count <= 0) break;
            for (const char byte : std::string_view(piece.data(), count)) {
                if (byte == message_end)
                    hear(std::exchange(fields, {""}));
                else if (byte == field_end)
                    fields.emplace_back();
                else
                    fields.back() += byte;
            }
        }
        return true;
    }

    void hear(std::vector<std::string> fields) {
        has_ended = fields.front() == "end";
        if (has_ended)
            result.thrown = fields.at(1);
        else
            result.messages.push_back(std::move(fields));
    }
};

/// Ends the child, and returns its wait status. One that is stuck inside the kernel is left behind.
int end_of(pid_t child) {
    kill(child, SIGKILL); // a process that is dying already keeps its own status
    int status = 0;
    for (int tries = 0; tries < 1000 && waitpid(child, &status, WNOHANG) == 0; ++tries)
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return status;
}

std::string last_line_in(int file) {
    std::string tail(300, '\0');
    const off_t start = std::max<off_t>(lseek(file, 0, SEEK_END) - static_cast<off_t>(tail.size()), 0);
    tail.resize(std::max<ssize_t>(pread(file, tail.data(), tail.size(), start), 0));
    tail.erase(tail.find_last_not_of(" \r\n") + 1);
    return tail.substr(tail.rfind('\n') + 1);
}

} // namespace

void parent_pipe::send(const std::vector<std::string>& fields) const {
    std::string message;
    for (std::string field : fields) {
        std::ranges::replace_if(
            field, [](char byte) { return byte == field_end || byte == message_end; }, ' ');
        message += field + field_end;
    }
    message.back() = message_end;
    if (!detail::write_all(descriptor_, message)) _exit(1);
}

child_result run_child(std::chrono::seconds patience, const std::function<void(parent_pipe)>& function) {
    std::array ends{-1, -1};
    const descriptor from_child(pipe2(ends.data(), O_CLOEXEC) == 0 ? ends[0] : -1);
    descriptor to_parent(ends[1]);
    const detail::nameless_file output(detail::nameless_file::medium::memory, "what a probe prints");
    const pid_t child = fork();
    if (child < 0) throw error(fmt::format("cannot start a probe: {}", std::strerror(errno)));
    if (child == 0) be_the_child(parent_pipe(to_parent.get()), output.descriptor(), function);
    to_parent.close();

    child_listener listener;
    const bool hung = !listener.listen(from_child.get(), patience);
    const int status = end_of(child);
    listener.result.last_line = last_line_in(output.descriptor());
    if (!listener.has_ended)
        listener.result.death = hung ? fmt::format("hung for {} s", patience.count())
                                : WIFSIGNALED(status)
                                    ? fmt::format("crashed ({})", strsignal(WTERMSIG(status)))
                                    : fmt::format("ended the process (status {})", WEXITSTATUS(status));
    return listener.result;
}

} // namespace yoke::cli
