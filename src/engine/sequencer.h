// Delivers the workers' output for each chunk in input order.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace logmill {

// An action that runs when its chunk's turn comes. It must own all the data that it needs.
struct OrderedAction {
  std::size_t bytes = 0;                                     // The memory that it holds until then.
  std::function<void(std::uint64_t linesBefore)> deliver{};  // Gets the number of the file's lines before the chunk.
};

// Thread-safe.
class Sequencer {
 public:
  // A file's number, and the number of a chunk in that file.
  using Turn = std::pair<std::size_t, std::uint64_t>;

  struct ChunkOutput {
    std::size_t fileNumber = 0;
    std::uint64_t numberInFile = 0;
    bool isEndOfFile = false;
    std::uint64_t linesBeforeSplit = 0;
    std::uint64_t lines = 0;
    std::vector<OrderedAction> actions{};
  };

  // Queues the output, and delivers all that is now ready unless another thread is doing so. Then, while more than
  // `mostHeld` bytes are queued, waits for this output to be delivered. Returns false if the run has failed.
  bool submit(ChunkOutput output, std::size_t mostHeld);

  // Waits until all output before that turn has been delivered, or the run has failed.
  void awaitTurn(Turn turn);

  void fail();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Turn, ChunkOutput> waiting_;
  std::size_t held_ = 0;
  Turn next_;
  std::uint64_t linesBefore_ = 0;
  bool isDelivering_ = false;
  bool hasFailed_ = false;
};

}  // namespace logmill
