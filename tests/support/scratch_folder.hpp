#pragma once

#include <string>
#include <string_view>

namespace yoke::test {

/// A new, empty folder that is removed with this object.
class scratch_folder {
public:
    scratch_folder();
    scratch_folder(const scratch_folder&) = delete;
    scratch_folder& operator=(const scratch_folder&) = delete;
    ~scratch_folder();

    const std::string& path() const { return path_; }
    std::string path(std::string_view name) const { return path_ + "/" + std::string(name); }

    /// Writes a file, making the folders in its name, and returns its path.
    std::string write(std::string_view name, std::string_view bytes) const;
    std::string read(std::string_view name) const;
    bool has(std::string_view name) const;

private:
    std::string path_;
};

} // namespace yoke::test
