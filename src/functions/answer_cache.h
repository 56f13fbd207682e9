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

// Remembers the recent results of a costly function of a text, in bounded memory. It is thread-safe.
class AnswerCache {
 public:
  using Answerer = std::function<std::string(std::string_view)>;
  class Generation;

  // Sets `out` to the function's result for each text of `in`; a missing or bad value is passed through. The results
  // stay valid for as long as the caller holds the returned pointer.
  std::shared_ptr<const Generation> apply(const Answerer& function, const Column& in, Rows rows, Column& out);

 private:
  std::shared_ptr<Generation> withRoomFor(std::size_t count);

  std::mutex mutex_;
  std::shared_ptr<Generation> current_;
};

}  // namespace logmill
