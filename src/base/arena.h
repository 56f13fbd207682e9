#pragma once

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/pages.h"

namespace logmill {

// A bump allocator: the bytes that it hands out stay in place until `clear`. The kPadding bytes after any allocation
// may be read, and those after the newest may also be written. It is not thread-safe.
class Arena {
 public:
  Arena() = default;
  // Slabs grow to this size, which must be a power of two.
  explicit Arena(std::size_t largestSlab) : largestSlab_(largestSlab) {}

  char* allocate(std::size_t size) {
    if (size >= static_cast<std::size_t>(end_ - next_)) addSlab(size);
    return std::exchange(next_, next_ + size);
  }

  std::string_view copy(std::string_view text) {
    char* to = allocate(text.size());
    std::copy(text.begin(), text.end(), to);
    return {to, text.size()};
  }

  // Frees every allocation. The newest slab is kept for reuse, unless it was made for one very long text.
  void clear() {
    if (!slabs_.empty() && slabs_.back().size() > largestSlab_) *this = Arena(largestSlab_);
    if (slabs_.empty()) return;
    slabs_.erase(slabs_.begin(), slabs_.end() - 1);
    next_ = slabs_.back().data();
    bytes_ = slabs_.back().size();
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  void addSlab(std::size_t size) {
    const std::size_t usual = std::clamp(2 * std::bit_floor(bytes_), 64 * kKiB, largestSlab_);
    const Pages& slab = slabs_.emplace_back(std::max(size + 1, usual),
                                            usual == largestSlab_ ? Pages::Content::kResident : Pages::Content::kAny);
    next_ = slab.data();
    end_ = next_ + slab.size();
    bytes_ += slab.size();
  }

  std::size_t largestSlab_ = Pages::kHugePage;
  std::vector<Pages> slabs_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace logmill
