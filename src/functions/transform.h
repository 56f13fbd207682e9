// The form that every scalar function has at run time, and helpers that build one from a function of a single text.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/rows.h"
#include "value/column.h"

namespace logmill {

using Columns = std::span<const Column* const>;

// Computes a column from the argument columns, for the given rows. Each worker has its own, so it may keep state.
using Transform = std::function<void(Columns arguments, Rows rows, Column& out, Arena& scratch)>;

// Applies function(text, scratch) to each text of the first argument. A missing or bad value is passed through.
template <typename TextFunction>
Transform eachText(TextFunction function) {
  return [function = std::move(function)](Columns arguments, Rows rows, Column& out, Arena& scratch) mutable {
    const Column& in = *arguments[0];
    for (const Row row : rows) {
      if (in.tags[row] == Tag::kText) {
        out.setText(row, function(in.texts[row], scratch));
      } else {
        out.tags[row] = in.tags[row];
        out.texts[row] = in.texts[row];
      }
    }
  };
}

// Applies a function that returns a substring of its argument, and so needs no scratch memory.
template <std::string_view (*kPart)(std::string_view)>
Transform eachPart() {
  return eachText([](std::string_view text, Arena&) { return kPart(text); });
}

// Remembers the recent results of a costly function of a text, in bounded memory. It is thread-safe.
class MemoCache {
 public:
  using Compute = std::function<std::string(std::string_view)>;
  class Generation;

  // A worker's hold on the cache. With it, a batch that adds few results takes no lock.
  struct Lease {
    std::shared_ptr<Generation> generation;
    std::size_t slots = 0;  // The free slots that are reserved for this worker.
  };

  // Sets `out` to the function's result for each text of `in`; a missing or bad value is passed through. The results
  // stay valid until the lease is next used.
  void apply(const Compute& function, const Column& in, Rows rows, Column& out, Lease& lease);

 private:
  void renew(Lease& lease);

  std::mutex mutex_;
  std::shared_ptr<Generation> current_;
};

// Applies a costly function, and caches its recent results. Workers that run the same function may share the cache.
inline Transform eachTextCached(MemoCache::Compute function,
                                std::shared_ptr<MemoCache> cache = std::make_shared<MemoCache>()) {
  return [function = std::move(function), cache = std::move(cache), lease = MemoCache::Lease()](
             Columns arguments, Rows rows, Column& out, Arena&) mutable {
    cache->apply(function, *arguments[0], rows, out, lease);
  };
}

}  // namespace logmill
