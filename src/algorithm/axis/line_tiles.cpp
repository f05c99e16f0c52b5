#include "algorithm/axis/line_tiles.hpp"

#include "algorithm/device/tuning.hpp"
#include "base/sizes.hpp"

#include <algorithm>
#include <bit>

namespace yoke::detail {
namespace {

std::size_t widest_span(unsigned vector) {
    return std::max<std::size_t>(vector, 2) * fixed_tuning::gpu_lines::span_items;
}

} // namespace

line_tiles::line_tiles(line_extents box, unsigned vector, std::size_t element_size)
    : team(fixed_tuning::gpu_lines::group_size) {
    using namespace fixed_tuning::gpu_lines;
    loads = vector == 1 && element_size <= 8 ? single_loads : vector_loads;
    const std::size_t whole = rows_in_vectors(box, vector);
    const auto lanes_of = [&](std::size_t members) { return round_down(members * vector / span, whole); };
    const bool is_cached = box.outer * box.length * box.inner * element_size <= cached_bytes;
    const std::size_t widest = widest_span(vector);
    span = whole > 1 || box.inner <= 2 * widest ? box.inner : widest;
    if (is_cached && whole == 1) // More lanes may spare a pass.
        while (span > std::max<std::size_t>(vector, 8) && box.length > lanes_of(group_size) * loads)
            span = std::bit_ceil(span) / 2;
    spans = divide_up(box.inner, span);

    // Lanes let a team read side by side where rows are short, and else only bring more work-items. One that
    // loads single elements needs many of them to repay its start and its part in the team's fold.
    const std::size_t items_in_row = box.outer * divide_up(box.inner, vector);
    const std::size_t fewest = divide_up(box.length, most_steps);
    const std::size_t enough = spans == 1 && vector == 1 ? least_items / 2 : least_items;
    std::size_t wanted = divide_up(box.length, loads);
    if (spans > 1)
        wanted = std::min(wanted, std::max(fewest, enough / items_in_row));
    else if (vector == 1)
        wanted =
            std::min(wanted, std::max({fewest, divide_up(enough, items_in_row), divide_up(widest, span)}));
    while (team > 1 && lanes_of(team / 2) >= std::max(wanted, whole)) team /= 2;
    lanes = lanes_of(team);

    const std::size_t rows = divide_up(box.length, lanes);
    const std::size_t items = box.outer * spans * team;
    const std::size_t even = round_up(divide_up(rows * items, wanted_items), loads);
    steps = rows <= most_steps && (is_cached || items >= enough)
                ? rows
                : std::min({rows, std::max(even, 2 * loads), most_steps});
    tiles = divide_up(rows, steps);
}

void line_tiles::try_one_pass(line_extents box, unsigned vector, std::size_t element_size,
                              std::size_t read_size, std::size_t compute_units) {
    using namespace fixed_tuning::gpu_lines;
    std::size_t strip = widest_span(vector);
    if (tiles == 1 || box.inner % vector != 0 || box.inner <= 2 * strip ||
        box.outer * box.length * box.inner * read_size > compute_units * most_bytes_in_strips)
        return;
    const std::size_t deep =
        std::max(loads, strip_bytes_in_flight / (vector * std::max<std::size_t>(element_size, 4)));
    const auto groups = [&] { return box.outer * divide_up(box.inner, strip); };
    const auto rows = [&] { return divide_up(box.length, group_size * vector / strip); };
    const auto is_too_long = [&] { return rows() > most_strip_rounds * deep; };
    while (strip / 2 >= std::max<std::size_t>(vector, narrowest_strip / read_size) &&
           (groups() < compute_units || is_too_long()))
        strip /= 2;
    if (2 * groups() < compute_units || is_too_long()) return;
    loads = deep;
    span = strip;
    spans = divide_up(box.inner, strip);
    team = group_size;
    lanes = group_size * vector / strip;
    steps = rows();
    tiles = 1;
}

} // namespace yoke::detail
