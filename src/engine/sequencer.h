// Puts what the workers make of their chunks back in input order.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace logmill {

// What is to be done for a chunk when its turn comes. It owns all that it needs.
struct OrderedAction {
  std::size_t bytes = 0;
  std::function<void(std::uint64_t linesBefore)> deliver{};  // in its file
};

// Thread-safe.
class Sequencer {
 public:
  // The number of a file, and of a chunk in it.
  using Turn = std::pair<std::size_t, std::uint64_t>;

  struct Parcel {
    std::size_t fileNumber = 0;
    std::uint64_t numberInFile = 0;
    bool isEndOfFile = false;
    std::uint64_t linesOfEarlierRuns = 0;
    std::uint64_t lines = 0;
    std::vector<OrderedAction> actions{};
  };

  // Delivers all that this makes ready, unless another thread is at that. Then, while more than `mostHeld` bytes wait,
  // it waits for its own parcel to go. False if the run has failed.
  bool submit(Parcel parcel, std::size_t mostHeld);

  // Until all before it has been delivered, or the run has failed.
  void awaitTurn(Turn turn);

  void fail();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Turn, Parcel> waiting_;
  std::size_t held_ = 0;
  Turn next_;
  std::uint64_t linesBefore_ = 0;
  bool isDelivering_ = false;
  bool hasFailed_ = false;
};

}  // namespace logmill
