// Memory that is mapped straight from the kernel, so that freeing it lowers the resident size at once. A limited amount
// is kept for reuse, because the first touch of a page costs more than most of the work done on it.
#pragma once

#include <cstdint>
#include <utility>

namespace logmill {

// Owns a block of memory that is followed by kPadding more bytes. The constructor throws std::bad_alloc on failure.
class Pages {
 public:
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;

  enum class Content : std::uint8_t {
    kZeros,     // Zero-filled and resident at once, for memory that will be accessed at random.
    kResident,  // Not initialized, but resident at once, for memory that will soon be filled.
    kAny,       // Not initialized.
  };

  // Sets how many freed bytes the process keeps for reuse, which is 0 at first. Call it before any thread starts.
  static void keepForReuse(std::size_t bytes);

  Pages() = default;
  Pages(std::size_t size, Content content);
  Pages(Pages&& other) noexcept : block_(std::exchange(other.block_, {})) {}
  Pages& operator=(Pages&& other) noexcept {
    Pages taken(std::move(other));
    std::swap(block_, taken.block_);
    return *this;
  }
  ~Pages();

  [[nodiscard]] char* data() const { return block_.data; }
  [[nodiscard]] std::size_t size() const { return block_.size; }

 private:
  struct Block {
    void* mapping = nullptr;
    char* data = nullptr;
    std::size_t size = 0;
  };
  class Pool;

  Block block_;
};

}  // namespace logmill
