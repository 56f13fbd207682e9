// Cuts an archive into small archives that can be decoded independently.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "input/stream.h"

namespace logmill {

class Cutter {
 public:
  enum class Cut : std::uint8_t {
    kPiece,
    kEnd,
    kStuck,  // The next data is damaged, unusual or too large.
  };

  virtual ~Cutter() = default;

  // Cuts off the next piece. If the piece decodes without an error, its text is the next part of the archive's text.
  virtual Cut next(PeekStream& archive, std::string& piece) = 0;

  // Returns whether a cut may be at a wrong position. If so, a piece's text is usable only once all of it has decoded.
  [[nodiscard]] virtual bool guesses() const { return false; }
};

// Returns a cutter for bzip2 or zstd, and null for any other compression.
std::unique_ptr<Cutter> makeCutter(std::string_view compression);

}  // namespace logmill
