// Turns a file's bytes into lines of UTF-8, by undoing compression, other encodings, CR-only line ends and JSON arrays.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/parallel.h"
#include "input/stream.h"

namespace logmill {

struct Content {
  // The text starts after any byte-order mark, and after the NULs that copytruncate leaves at the start of a log.
  std::unique_ptr<Stream> text;
  std::uint64_t skippedBytes = 0;
  // The layers that were decoded, outermost first, such as "gzip". If there are none, the text is the file's own bytes.
  std::vector<std::string> encodings{};
  std::string encoding{};  // The layer that is a character encoding, if any.
  bool isCompressed = false;
};

// The options that control how a file is decoded.
struct Decoding {
  std::string encoding{};  // From `checkedEncoding`, or empty for UTF-8. A byte-order mark overrides it.
  bool splitsJsonArrays = true;
  bool mayGrow = false;  // Set by the reader if the file may grow, so that an unclosed array is no error.
};

// The hooks that keep one reader within the resources that all readers share.
struct ReaderLimits {
  Semaphore* helpers = nullptr;  // Permits for threads that decode ahead. It must outlive the content.
  std::function<void()> beforeLongLine = [] {};
};

// Opens the content that starts at the file's current position. The file must outlive the content.
Content openContent(const File& file, const Decoding& decoding, const ReaderLimits& limits);

// Like `openContent`, for a pipe whose lines are wanted as they arrive. Waits for the first byte or a stop request.
Content openLiveContent(const File& file, const Decoding& decoding, std::size_t firstLines);

// Throws an Error that names the file if most of `start` is in lines with control bytes, and those bytes are of several
// kinds. So a log with a few binary lines is accepted, and so is one that uses a control byte as a separator.
void refuseBinary(std::string_view start, const std::string& fileName);

}  // namespace logmill
