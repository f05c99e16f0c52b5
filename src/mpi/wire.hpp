/// Small records with texts and lists, as bytes. One function names a record's fields for both directions:
/// `wire(a, b)` for numbers and texts, and `wire.list(items, for_one)` for a vector.
#pragma once

#include "mpi/messages.hpp"

namespace yoke::detail {

class wire_writer {
public:
    void operator()(const auto&... fields) { (put(fields), ...); }

    void list(auto& items, const auto& for_one) {
        put(items.size());
        for (auto& item : items) for_one(item);
    }

    const std::string& bytes() const { return bytes_; }

private:
    template <class Plain>
        requires std::is_trivially_copyable_v<Plain>
    void put(const Plain& field) {
        bytes_.append(reinterpret_cast<const char*>(&field), sizeof field);
    }

    void put(const std::string& text) {
        put(text.size());
        bytes_ += text;
    }

    std::string bytes_;
};

class wire_reader {
public:
    explicit wire_reader(std::string_view bytes) : rest_(bytes) {}

    void operator()(auto&... fields) { (take(fields), ...); }
    bool is_at_end() const { return rest_.empty(); }

    void list(auto& items, const auto& for_one) {
        items.resize(take_size());
        for (auto& item : items) for_one(item);
    }

private:
    template <class Plain>
        requires std::is_trivially_copyable_v<Plain>
    void take(Plain& field) {
        rest_.copy(reinterpret_cast<char*>(&field), sizeof field);
        rest_.remove_prefix(sizeof field);
    }

    void take(std::string& text) {
        const std::size_t size = take_size();
        text = rest_.substr(0, size);
        rest_.remove_prefix(size);
    }

    std::size_t take_size() {
        std::size_t size = 0;
        take(size);
        return size;
    }

    std::string_view rest_;
};

/// Collective. Each rank's record, by rank. `carry(wire, record)` names the fields.
template <class Record, class Carry>
std::vector<Record> gather_records_on_all(const communicator& ranks, Record own, const Carry& carry) {
    wire_writer writer;
    carry(writer, own);
    std::vector<Record> records;
    for (const std::string& bytes : gather_texts_on_all(ranks, writer.bytes())) {
        wire_reader reader(bytes);
        carry(reader, records.emplace_back());
    }
    return records;
}

} // namespace yoke::detail
