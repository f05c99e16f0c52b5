#include "linear/sparse_matrix.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"
#include "yoke/linear/csr_matrix.hpp"

#include <cstring>
#include <numeric>

namespace yoke::detail {
namespace {

/// A work-item adds up the slots of a long row, so those must be few.
constexpr std::size_t most_pieces = 256;
constexpr std::size_t least_piece = 4 * sparse_block_size;

void check_indices(const char* what, std::span<const std::int64_t> indices, std::size_t count,
                   std::size_t limit) {
    if (indices.size() != count)
        fail<argument_error>("a sparse matrix got {} values, but {} {} indices", count, indices.size(), what);
    const auto wrong = std::ranges::find_if(
        indices, [&](std::int64_t each) { return static_cast<std::size_t>(each) >= limit; });
    if (wrong != indices.end())
        fail<argument_error>(
            "entry {0} of a sparse matrix has the {1} index {2}, but there are {3} {1}s, counted from 0",
            wrong - indices.begin(), what, *wrong, limit);
}

void check_starts(const sparse_entries& given) {
    const std::span<const std::int64_t> starts = given.row_numbers;
    if (starts.size() != given.rows + 1)
        fail<argument_error>("a sparse matrix of {} rows needs {} row starts, but got {}", given.rows,
                             given.rows + 1, starts.size());
    if (starts.front() != 0 || static_cast<std::size_t>(starts.back()) != given.value_count)
        fail<argument_error>(
            "the row starts of a sparse matrix go from {} to {}, but must go from 0 to its {} entries",
            starts.front(), starts.back(), given.value_count);
    if (const auto falls = std::ranges::adjacent_find(starts, std::greater()); falls != starts.end())
        fail<argument_error>(
            "row {} of a sparse matrix starts at entry {}, but the next at {}; row starts must not fall",
            falls - starts.begin(), falls[0], falls[1]);
}

/// Triples, stably sorted by their rows.
struct sorted_triples {
    sorted_triples(const sparse_entries& given, std::size_t size)
        : starts(given.rows + 1), columns(given.value_count), values(given.value_count * size) {
        for (const std::int64_t row : given.row_numbers) ++starts[row];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (std::size_t i = given.value_count; i-- > 0;) {
            const std::int64_t place = --starts[given.row_numbers[i]];
            columns[place] = given.column_indices[i];
            std::memcpy(&values[place * size], static_cast<const std::byte*>(given.values) + i * size, size);
        }
    }

    std::vector<std::int64_t> starts;
    std::vector<std::int64_t> columns;
    std::vector<std::byte> values;
};

struct block_table {
    explicit block_table(const std::vector<cl_uint>& starts) {
        const std::size_t rows = starts.size() - 1;
        for (std::size_t row = 0; row < rows;) {
            std::size_t end = row;
            while (end < rows && end - row < sparse_block_size &&
                   starts[end + 1] - starts[row] <= sparse_block_size)
                ++end;
            if (end == row)
                add_long_row(row, {starts[row], starts[row + 1]});
            else
                add(blocks, row, end - row, {starts[row], starts[end]});
            row = std::max(end, row + 1);
        }
        // Pieces take longest, and the device should not end on them.
        std::ranges::stable_partition(blocks, [](const cl_uint4& each) { return each.s[1] == 0; });
    }

    void add_long_row(std::size_t row, index_range entries) {
        const std::size_t piece = std::max(least_piece, divide_up(entries.size(), most_pieces));
        const std::size_t first = slots;
        for (std::size_t begin = entries.begin; begin < entries.end; begin += piece)
            add(blocks, slots++, 0, {begin, std::min(entries.end, begin + piece)});
        add(long_rows, row, 0, {first, slots});
    }

    static void add(std::vector<cl_uint4>& to, std::size_t first, std::size_t count, index_range range) {
        to.push_back({{static_cast<cl_uint>(first), static_cast<cl_uint>(count),
                       static_cast<cl_uint>(range.begin), static_cast<cl_uint>(range.end)}});
    }

    std::vector<cl_uint4> blocks;
    std::vector<cl_uint4> long_rows;
    std::size_t slots = 0;
};

array_part uploaded(const worker_pin& worker, const void* from, std::size_t count, std::size_t size) {
    array_part part({worker, {0, std::max<std::size_t>(count, 1)}}, size);
    if (count != 0) upload(bytes_at(part, 0, size), from, count * size);
    return part;
}

sparse_shard shard_of(const sparse_entries& all, std::size_t size, const worker_pin& worker,
                      index_range rows) {
    const std::int64_t first = all.row_numbers[rows.begin];
    std::vector<cl_uint> starts;
    for (const std::int64_t each : all.row_numbers.subspan(rows.begin, rows.size() + 1))
        starts.push_back(static_cast<cl_uint>(each - first));
    const std::span<const std::int64_t> own = all.column_indices.subspan(first, starts.back());
    const index_range columns = own.empty()
                                    ? index_range{0, 1}
                                    : index_range{static_cast<std::size_t>(std::ranges::min(own)),
                                                  static_cast<std::size_t>(std::ranges::max(own)) + 1};
    if (columns.size() > most_part_elements(worker->facts(), size))
        fail<out_of_memory>("rows {} to {} of a sparse matrix reach over {} columns, but '{}' holds at most "
                            "{} elements of a vector in one piece",
                            rows.begin, rows.end - 1, columns.size(), worker->facts().name,
                            most_part_elements(worker->facts(), size));
    std::vector<cl_uint> indices;
    indices.reserve(own.size());
    for (const std::int64_t each : own) indices.push_back(static_cast<cl_uint>(each - columns.begin));
    block_table table(starts);
    const std::size_t blocks = table.blocks.size();
    table.blocks.insert(table.blocks.end(), table.long_rows.begin(), table.long_rows.end());
    return {rows,
            columns,
            own.size(),
            blocks,
            table.long_rows.size(),
            table.slots,
            uploaded(worker, table.blocks.data(), table.blocks.size(), sizeof(cl_uint4)),
            uploaded(worker, starts.data(), starts.size(), sizeof(cl_uint)),
            uploaded(worker, indices.data(), indices.size(), sizeof(cl_uint)),
            uploaded(worker, static_cast<const std::byte*>(all.values) + first * size, own.size(), size)};
}

/// The entries go where an array of them would, but each row stays whole.
void share_out(sparse_matrix& matrix, const sparse_entries& all) {
    const std::size_t size = size_of(matrix.type);
    const auto start_of = [&](std::size_t row) { return static_cast<std::size_t>(all.row_numbers[row]); };
    const array_layout layout =
        plan_layout(matrix.home, {all.value_count, size + sizeof(cl_uint), needs_fp64(matrix.type)});
    std::size_t row = 0;
    for (const part_place& place : layout) {
        const std::size_t end =
            &place == &layout.back() ? all.rows : first_that_fails({row, all.rows}, [&](std::size_t each) {
                return (start_of(each) + start_of(each + 1)) / 2 < place.range.end;
            });
        const std::size_t most = most_part_elements(place.worker->facts(), size);
        while (row < end) {
            const std::size_t stop =
                first_that_fails({row, std::min(end, row + most / 2)}, [&](std::size_t each) {
                    return start_of(each + 1) - start_of(row) <= most;
                });
            if (stop == row)
                fail<out_of_memory>(
                    "row {} of a sparse matrix has {} entries, but '{}' holds at most {} in one piece", row,
                    start_of(row + 1) - start_of(row), place.worker->facts().name, most);
            matrix.shards.push_back(shard_of(all, size, place.worker, {row, stop}));
            row = stop;
        }
    }
}

} // namespace

std::shared_ptr<const sparse_matrix> make_sparse(const team& home, data_type type,
                                                 const sparse_entries& entries) {
    require_count("the number of rows", entries.rows);
    require_count("the number of columns", entries.columns);
    check_indices("column", entries.column_indices, entries.value_count, entries.columns);
    auto matrix = std::make_shared<sparse_matrix>(
        sparse_matrix{home, {home.begin(), home.end()}, type, entries.rows, entries.columns});
    if (entries.form == row_form::starts) {
        check_starts(entries);
        share_out(*matrix, entries);
        return matrix;
    }
    check_indices("row", entries.row_numbers, entries.value_count, entries.rows);
    const sorted_triples sorted(entries, size_of(type));
    share_out(*matrix, {entries.rows, entries.columns, row_form::starts, sorted.starts, sorted.columns,
                        sorted.values.data(), entries.value_count});
    return matrix;
}

array_shape sparse_shape(const sparse_matrix& matrix) {
    return {matrix.rows, matrix.columns};
}

team sparse_team(const sparse_matrix& matrix) {
    return matrix.home;
}

std::vector<std::size_t> sparse_shares(const sparse_matrix& matrix) {
    std::vector<std::size_t> shares(matrix.pins.size());
    for (const sparse_shard& each : matrix.shards)
        shares[std::ranges::find(matrix.pins, each.table.worker) - matrix.pins.begin()] += each.entries;
    return shares;
}

} // namespace yoke::detail
