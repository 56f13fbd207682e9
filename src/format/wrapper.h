// What container runtimes have in common: each line of a program's output is wrapped with a time and a stream, and
// a long line comes in pieces, between which lines of the other stream may stand.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "format/format.h"

namespace logmill {

struct Wrapped {
  std::string_view time;
  std::string_view stream;
  std::string_view content;
  bool isContinued = false;
};

class Unwrapper {
 public:
  virtual ~Unwrapper() = default;
  // The line has kPadding after it. The views last until the next call.
  virtual std::optional<Wrapped> unwrap(std::string_view line) = 0;
};

struct Wrapper {
  std::string_view format;
  std::string_view expected;  // what a line looks like, for `inspect`
  // Whether a piece that the file ends on is a record, as when the last output has no newline, or is cut off.
  bool lastPieceIsWhole;
  std::unique_ptr<Unwrapper> (*makeUnwrapper)();
};

// Detects the format of the content in turn. Its fields are joined by `stream`, `log` and, if it has none, `time`.
Reading openWrapped(const Wrapper& wrapper, const Sample& sample, const FormatOptions& options);

}  // namespace logmill
