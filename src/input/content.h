// From a file's bytes to its text: undoes compression, other encodings than UTF-8, CR-only line ends and JSON arrays.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/semaphore.h"
#include "input/stream.h"

namespace logmill {

struct Content {
  // Starts after any byte-order mark, and after the NULs that copytruncate leaves at the start of a log.
  std::unique_ptr<Stream> text;
  std::uint64_t skippedBytes = 0;
  // What was undone, outermost first, such as "gzip". With none, the text is the rest of the file as it stands.
  std::vector<std::string> encodings{};
  std::string encoding{};  // the one of them that is a character encoding, if any
  bool isCompressed = false;
};

// What the user has a say in.
struct Decoding {
  std::string encoding{};  // from `checkedEncoding`, or empty for UTF-8. A byte-order mark overrules it.
  bool splitsJsonArrays = true;
  bool mayGrow = false;  // so an array that is not closed yet is no error. The reader sets it.
};

// How a reader keeps within what all readers may use.
struct ReaderLimits {
  Semaphore* helpers = nullptr;  // admits threads that decode ahead; it must outlive the content
  std::function<void()> beforeLongLine = [] {};
};

// Reads from the file's current position. The file must outlive the content.
Content openContent(const File& file, const Decoding& decoding, const ReaderLimits& limits);

// The same for a pipe whose lines are wanted as they come. It waits for the first byte, or for a request to stop.
Content openLiveContent(const File& file, const Decoding& decoding, std::size_t firstLines);

}  // namespace logmill
