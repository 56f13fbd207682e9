#include "aggregate/spill_file.h"

#include "base/error.h"
#include "base/limits.h"

namespace logmill {

SpillFile::Range SpillFile::claim(std::uint64_t size) {
  const std::lock_guard lock(mutex_);
  if (!file_.isOpen()) file_ = File::temporary(directory_);
  return {std::exchange(size_, size_ + size), size};
}

void SpillFile::read(Range& range, char* to, std::size_t size) const {
  if (file_.readAt(to, size, range.offset) != size) failFile(file_.name(), "it is shorter than was written");
  range = {range.offset + size, range.size - size};
}

void SpillFile::clear() {
  file_ = File();
  size_ = 0;
}

void SpillFile::Writer::write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= 128 * kKiB) flush();
}

void SpillFile::Writer::flush() {
  file_.writeAt(buffer_, offset_);
  offset_ += buffer_.size();
  buffer_.clear();
}

}  // namespace logmill
