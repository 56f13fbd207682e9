#include "base/pages.h"

#include <sys/mman.h>

#include <cstdint>
#include <new>

#include "base/limits.h"

namespace logmill {
namespace {

std::size_t mappedSize(std::size_t size) { return size + kPadding + (size >= Pages::kHugePage ? Pages::kHugePage : 0); }

}  // namespace

Pages::Pages(std::size_t size) : size_(size) {
  mapping_ = mmap(nullptr, mappedSize(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<char*>(mapping_);
  if (size >= kHugePage) {
    data_ += -reinterpret_cast<std::uintptr_t>(data_) % kHugePage;
    madvise(data_, size, MADV_HUGEPAGE);
  }
}

Pages::~Pages() {
  if (mapping_ != nullptr) munmap(mapping_, mappedSize(size_));
}

}  // namespace logmill
