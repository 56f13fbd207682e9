// The recent answers of a costly function of a text, in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "base/rows.h"
#include "value/column.h"

namespace logmill {

// Thread-safe.
class AnswerCache {
 public:
  using Answerer = std::function<std::string(std::string_view)>;
  class Generation;

  // Gives each text its answer. A missing or bad value stays so. The answers last as long as the result is held.
  std::shared_ptr<const Generation> apply(const Answerer& function, const Column& in, Rows rows, Column& out);

 private:
  std::shared_ptr<Generation> withRoomFor(std::size_t count);

  std::mutex mutex_;
  std::shared_ptr<Generation> current_;
};

}  // namespace logmill
