#pragma once

#include "mpi/messages.hpp"
#include "mpi/stretches.hpp"

namespace yoke::detail {

/// Brings each stretch the bytes that its rank does not hold, and afterwards takes those that it wrote back
/// to their holders. Every rank knows all stretches and holders, so only the data itself is sent.
class exchange {
public:
    /// Whether an output that will be overwritten must be brought all the same.
    enum class old_values { unless_overwritten, always };

    /// Collective. Returns when the data has arrived.
    exchange(cluster_launch& launch, std::vector<stretch> stretches, old_values wanted);

    struct own_stretch {
        index_range layers;
        std::vector<local_piece> data;
    };
    const std::vector<own_stretch>& own() const { return own_; }

    /// Collective, and the ranks must be in step.
    void return_results();

private:
    enum class direction { to_runner, to_holder };

    void make_room(const stretch& work);
    template <class Moves>
    void move_all(direction way, const Moves& moves);
    void move(transfers& moving, direction way, const stretch& work, std::size_t index,
              const local_piece* copy);

    cluster_launch& launch_;
    std::vector<stretch> stretches_;
    std::vector<own_stretch> own_;
    std::vector<scratch_bytes> copies_;
};

} // namespace yoke::detail
