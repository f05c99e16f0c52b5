/// A .npz file is a zip archive of .npy files. The offsets here are those of PKWARE's APPNOTE, section 4.3.
#include "cli/files/npz_archive.hpp"
#include "base/hash.hpp"

#include "cli/refuse.hpp"
#include "cli/text_table.hpp"

#include <zlib.h>

#include <algorithm>

namespace yoke::cli {
namespace {

constexpr std::size_t zip_stored = 0;
constexpr std::size_t zip_deflated = 8;
constexpr std::size_t most_inflation = 1032; ///< Two bits of deflated data stand for at most 258 bytes.

[[noreturn]] void refuse_damaged_archive(std::string_view sign) {
    refuse("the archive is cut short or damaged: {}", sign);
}

std::size_t number_at(std::string_view record, std::size_t offset, std::size_t width) {
    if (record.size() < offset + width) refuse_damaged_archive("a record lacks a number");
    return little_endian(record.substr(offset, width));
}

struct zip_entry {
    std::string name;
    std::size_t flags = 0;
    std::size_t method = 0;
    std::size_t checksum = 0;
    std::size_t size = 0;
    std::size_t packed_size = 0;
    std::size_t offset = 0;

    /// Numbers that need more than 32 bits are in the extra field of zip64.
    void widen(std::string_view extras) {
        while (extras.size() >= 4) {
            const std::string_view field = extras.substr(4, number_at(extras, 2, 2));
            std::size_t taken = 0;
            for (std::size_t* number : {&size, &packed_size, &offset})
                if (number_at(extras, 0, 2) == 1 && *number == 0xffffffff)
                    *number = number_at(field, 8 * taken++, 8);
            extras.remove_prefix(4 + field.size());
        }
    }
};

class zip_file {
public:
    explicit zip_file(std::FILE* file) : file_(file), size_(bytes_left_in(file).value_or(0)) {}

    std::string bytes_at(std::size_t offset, std::size_t count) const {
        if (offset > size_ || count > size_ - offset ||
            std::fseek(file_, static_cast<long>(offset), SEEK_SET) != 0)
            refuse_damaged_archive(fmt::format("it has {} bytes, but claims more", size_));
        std::string bytes(count, '\0');
        if (read_up_to(file_, bytes.data(), count) != count) refuse_damaged_archive("it has shrunk");
        return bytes;
    }

    bool begins_with(std::string_view mark) const {
        return bytes_at(0, std::min(size_, mark.size())) == mark;
    }

    std::vector<zip_entry> entries() const {
        std::vector<zip_entry> found;
        const std::string listing = directory();
        for (std::string_view rest = listing; !rest.empty();) {
            const std::size_t name = number_at(rest, 28, 2);
            const std::size_t extras = number_at(rest, 30, 2);
            const std::size_t length = 46 + name + extras + number_at(rest, 32, 2);
            if (!rest.starts_with("PK\1\2") || length > rest.size())
                refuse_damaged_archive("its directory cannot be read");
            found.push_back({.name = std::string(rest.substr(46, name)),
                             .flags = number_at(rest, 8, 2),
                             .method = number_at(rest, 10, 2),
                             .checksum = number_at(rest, 16, 4),
                             .size = number_at(rest, 24, 4),
                             .packed_size = number_at(rest, 20, 4),
                             .offset = number_at(rest, 42, 4)});
            found.back().widen(rest.substr(46 + name, extras));
            rest.remove_prefix(length);
        }
        return found;
    }

    /// Where the packed bytes of `entry` begin.
    std::size_t start_of(const zip_entry& entry) const {
        const std::string header = bytes_at(entry.offset, 30);
        const std::size_t start = entry.offset + 30 + number_at(header, 26, 2) + number_at(header, 28, 2);
        if (!header.starts_with("PK\3\4") || start > size_ || entry.packed_size > size_ - start)
            refuse_damaged_archive("the array is not where its directory says");
        return start;
    }

private:
    std::string directory() const {
        // The closing record has 22 bytes and a comment. In zip64, 20 bytes before it lead to a wider one.
        const std::size_t reach = std::min<std::size_t>(size_, 20 + 22 + 0xffff);
        const std::string tail = bytes_at(size_ - reach, reach);
        const std::size_t end = reach < 22 ? std::string::npos : tail.rfind("PK\5\6", reach - 22);
        if (end == std::string::npos) refuse_damaged_archive("its directory is missing");
        if (end < 20 || tail.compare(end - 20, 4, "PK\6\7") != 0)
            return bytes_at(number_at(tail, end + 16, 4), number_at(tail, end + 12, 4));
        const std::string wide = bytes_at(number_at(tail, end - 12, 8), 56);
        if (!wide.starts_with("PK\6\6")) refuse_damaged_archive("its directory is missing");
        return bytes_at(number_at(wide, 48, 8), number_at(wide, 40, 8));
    }

    std::FILE* file_;
    std::size_t size_;
};

/// The bytes of one entry, unpacked. It gives no more than the entry claims, and refuses fewer.
class entry_reader {
public:
    entry_reader(const zip_file& archive, const zip_entry& entry)
        : archive_(archive), entry_(entry), next_(archive.start_of(entry)), end_(next_ + entry.packed_size),
          left_(entry.size) {
        if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK)
            throw out_of_memory("the host has no room to unpack it");
    }
    entry_reader(const entry_reader&) = delete;
    entry_reader& operator=(const entry_reader&) = delete;
    ~entry_reader() { inflateEnd(&stream_); }

    std::size_t left() const { return left_; }
    bool has_right_checksum() const { return checksum_ == entry_.checksum; }

    std::size_t read(char* into, std::size_t size) {
        size = std::min(size, left_);
        for (std::size_t done = 0; done < size;) {
            const std::size_t count =
                unpack(reinterpret_cast<Bytef*>(into + done), std::min(size - done, piece));
            checksum_ = detail::checksum_of(std::as_bytes(std::span(into + done, count)), checksum_);
            done += count;
        }
        left_ -= size;
        return size;
    }

private:
    static constexpr std::size_t piece = std::size_t{1} << 18;

    std::size_t unpack(Bytef* into, std::size_t most) {
        if (stream_.avail_in == 0) {
            packed_ = archive_.bytes_at(next_, std::min(piece, end_ - next_));
            next_ += packed_.size();
            stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
            stream_.avail_in = static_cast<uInt>(packed_.size());
        }
        if (entry_.method == zip_stored) {
            const auto count = static_cast<uInt>(std::min<std::size_t>(most, stream_.avail_in));
            std::copy_n(stream_.next_in, count, into);
            stream_.next_in += count;
            stream_.avail_in -= count;
            return count;
        }
        stream_.next_out = into;
        stream_.avail_out = static_cast<uInt>(most);
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status != Z_OK && (status != Z_STREAM_END || stream_.avail_out != 0))
            refuse_damaged_archive(fmt::format("the array does not unpack to its {} bytes", entry_.size));
        return most - stream_.avail_out;
    }

    const zip_file& archive_;
    const zip_entry& entry_;
    std::size_t next_;
    std::size_t end_;
    std::size_t left_;
    std::string packed_;
    z_stream stream_{};
    std::uint32_t checksum_ = 0;
};

std::string array_name_of(const zip_entry& entry) {
    return entry.name.substr(0, entry.name.size() - std::string_view(".npy").size());
}

std::string array_names_in(const std::vector<zip_entry>& entries) {
    constexpr std::size_t most_shown = 20;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(entries.size(), most_shown); ++i)
        names.push_back(array_name_of(entries[i]).substr(0, 64));
    return joined(names) + (entries.size() > most_shown ? ", ..." : "");
}

zip_entry chosen_entry(std::vector<zip_entry> entries, const std::optional<std::string>& name) {
    std::erase_if(entries, [](const zip_entry& entry) { return !entry.name.ends_with(".npy"); });
    if (entries.empty()) refuse("it is a zip archive with no .npy file in it; write one with numpy.savez");
    if (!name && entries.size() > 1)
        refuse("it holds {} arrays ({}); choose one after a colon, as in FILE.npz:{}", entries.size(),
               array_names_in(entries), array_name_of(entries.front()).substr(0, 64));
    if (!name) return entries.front();
    const auto is_named = [&](const zip_entry& entry) { return array_name_of(entry) == *name; };
    const auto count = std::ranges::count_if(entries, is_named);
    if (count == 0) refuse("it has no array '{}'; it has {}", *name, array_names_in(entries));
    if (count > 1) refuse("it has {} arrays named '{}'; write it again with numpy.savez", count, *name);
    return *std::ranges::find_if(entries, is_named);
}

void check_entry(const zip_entry& entry) {
    if ((entry.flags & 1) != 0) refuse("the array is encrypted; unzip it first");
    if (entry.method != zip_stored && entry.method != zip_deflated)
        refuse("the array is packed by method {}, but NumPy only stores or deflates; unzip it first",
               entry.method);
    if (entry.method == zip_stored ? entry.size != entry.packed_size
                                   : entry.size / most_inflation > entry.packed_size)
        refuse_damaged_archive(fmt::format("{} bytes cannot unpack to {}", entry.packed_size, entry.size));
    if (entry.size > page_memory::most())
        refuse("the array unpacks to {}, but this machine has {} of memory", bytes_text(entry.size),
               bytes_text(page_memory::most()));
}

} // namespace

npy_array read_npz(std::FILE* file, const std::optional<std::string>& name) {
    const zip_file archive(file);
    if (!archive.begins_with("PK\3\4") && !archive.begins_with("PK\5\6")) refuse_unknown_format();
    const zip_entry entry = chosen_entry(archive.entries(), name);
    check_entry(entry);
    entry_reader reader(archive, entry);
    const byte_source source = [&](char* into, std::size_t size) { return reader.read(into, size); };
    const npy_header header = read_npy_header(source);
    if (header.data_bytes() != reader.left())
        refuse_damaged_archive(fmt::format("the array's shape needs {} bytes of data, but it has {}",
                                           header.data_bytes(), reader.left()));
    npy_array array = read_npy_data(source, header, std::nullopt);
    if (!reader.has_right_checksum()) refuse_damaged_archive("the array fails its checksum");
    return array;
}

} // namespace yoke::cli
