#include "base/pages.h"

#include <sys/mman.h>

#include <array>
#include <bit>
#include <cstring>
#include <mutex>

#include "base/bytes.h"
#include "base/limits.h"

namespace logmill {
namespace {

// A large mapping has spare room, so that its data can be aligned to a huge page.
std::size_t mappedSize(std::size_t size) { return size + kPadding + (size >= Pages::kHugePage ? Pages::kHugePage : 0); }

}  // namespace

// Free lists for the sizes that arenas and small indexes use: the powers of two up to a huge page. Each free block
// stores the link to the next one in its own first bytes.
class Pages::Pool {
 public:
  static Pool& get() {
    static constinit Pool pool;
    return pool;
  }

  void setRoom(std::size_t bytes) { room_ = bytes; }

  Block take(std::size_t size) {
    if (!isUsual(size)) return {};
    const std::lock_guard lock(mutex_);
    Block& newest = newestOf(size);
    if (newest.mapping == nullptr) return {};
    room_ += size;
    return std::exchange(newest, load<Block>(newest.data));
  }

  bool keep(const Block& block) {
    if (!isUsual(block.size)) return false;
    const std::lock_guard lock(mutex_);
    if (block.size > room_) return false;
    room_ -= block.size;
    store(block.data, std::exchange(newestOf(block.size), block));
    return true;
  }

 private:
  static bool isUsual(std::size_t size) { return std::has_single_bit(size) && size <= kHugePage; }
  Block& newestOf(std::size_t size) { return newest_.at(static_cast<std::size_t>(std::countr_zero(size))); }

  std::mutex mutex_;
  std::size_t room_ = 0;
  std::array<Block, std::countr_zero(kHugePage) + 1> newest_{};
};

void Pages::keepForReuse(std::size_t bytes) { Pool::get().setRoom(bytes); }

Pages::Pages(std::size_t size, Content content) : block_(Pool::get().take(size)) {
  if (block_.mapping != nullptr) {
    if (content == Content::kZeros) std::memset(block_.data, 0, size + kPadding);
    return;
  }
  void* const mapping = mmap(nullptr, mappedSize(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  block_ = {mapping, static_cast<char*>(mapping), size};
  // Huge pages pay off only for random access, because a virtual machine must often fetch them from its host first.
  if (size >= kHugePage && content == Content::kZeros) {
    block_.data += -reinterpret_cast<std::uintptr_t>(mapping) % kHugePage;
    madvise(block_.data, size, MADV_HUGEPAGE);
  }
  // One call costs less than a fault for each page, or two faults for a page that is read before it is written.
  if (content != Content::kAny) madvise(block_.data, size, MADV_POPULATE_WRITE);
}

Pages::~Pages() {
  if (block_.mapping != nullptr && !Pool::get().keep(block_)) munmap(block_.mapping, mappedSize(block_.size));
}

}  // namespace logmill
