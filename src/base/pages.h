// Memory taken straight from the kernel, so that freeing it lowers the resident size at once.
#pragma once

#include <cstddef>
#include <utility>

namespace logmill {

// Zero-filled bytes that take up memory only once touched, followed by kPadding more. Throws std::bad_alloc.
class Pages {
 public:
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;

  Pages() = default;
  // Huge pages are asked for when at least one fits.
  explicit Pages(std::size_t size);
  Pages(Pages&& other) noexcept { swap(other); }
  Pages& operator=(Pages&& other) noexcept {
    Pages(std::move(other)).swap(*this);
    return *this;
  }
  ~Pages();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  void swap(Pages& other) noexcept {
    std::swap(mapping_, other.mapping_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  void* mapping_ = nullptr;
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace logmill
