#include "input/parallel_decode.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <memory>
#include <string>
#include <thread>

#include "base/error.h"
#include "base/limits.h"

namespace logmill {
namespace {

char byteAt(std::size_t offset) { return static_cast<char>(offset % 251); }

class CountingStream final : public Stream {
 public:
  CountingStream(std::size_t size, bool fails) : size_(size), fails_(fails) {}

  std::size_t read(char* to, std::size_t size) override {
    size = std::min(size, size_ - given_);
    if (size == 0 && fails_) failFile("log", "it broke");
    for (std::size_t i = 0; i < size; ++i) to[i] = byteAt(given_++);
    return size;
  }

 private:
  std::size_t size_;
  bool fails_;
  std::size_t given_ = 0;
};

// Reads up to `most` bytes, every other time on another thread. Returns how many were right.
std::size_t readInTurns(Stream& stream, std::size_t most, bool& hasFailed) {
  std::string room(100 * kKiB, '\0');
  std::size_t right = 0;
  bool hasEnded = false;
  const auto readSome = [&] {
    std::size_t got = 0;
    try {
      got = stream.read(room.data(), std::min(room.size(), most - right));
    } catch (const Error&) {
      hasFailed = true;
    }
    for (std::size_t i = 0; i < got && room[i] == byteAt(right); ++i) ++right;
    hasEnded = got == 0 || right == most;
  };
  while (!hasEnded) {
    readSome();
    if (!hasEnded) std::thread(readSome).join();
  }
  return right;
}

TEST_CASE("a stream that threads take turns at gets a helper, and gives all its bytes before its end or failure") {
  const bool fails = GENERATE(false, true);
  const std::size_t places = GENERATE(0, 1);
  constexpr std::size_t kSize = 6 * kMiB + 17;
  Semaphore helpers(places);
  const auto stream = readAheadIfShared(std::make_unique<CountingStream>(kSize, fails), helpers);
  bool hasFailed = false;
  CHECK(readInTurns(*stream, SIZE_MAX, hasFailed) == kSize);
  CHECK(hasFailed == fails);
  CHECK(helpers.tryAcquire() == nullptr);
}

TEST_CASE("a stream that is left early stops its helper and gives its pass back") {
  Semaphore helpers(1);
  auto stream = readAheadIfShared(std::make_unique<CountingStream>(SIZE_MAX, false), helpers);
  bool hasFailed = false;
  CHECK(readInTurns(*stream, 2 * kMiB, hasFailed) == 2 * kMiB);
  CHECK(helpers.tryAcquire() == nullptr);
  stream.reset();
  CHECK(helpers.tryAcquire() != nullptr);
}

TEST_CASE("a stream that one thread reads takes no helper") {
  Semaphore helpers(1);
  const auto stream = readAheadIfShared(std::make_unique<CountingStream>(kMiB, false), helpers);
  for (std::string room(kKiB, '\0'); stream->read(room.data(), room.size()) > 0;)
    REQUIRE(helpers.tryAcquire() != nullptr);
}

}  // namespace
}  // namespace logmill
