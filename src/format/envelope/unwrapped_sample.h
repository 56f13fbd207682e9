// Removes one envelope from a sample, so that detection can go on with the content.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/envelope/envelope.h"
#include "format/format.h"

namespace logmill {

struct UnwrappedSample {
  std::string contents{};  // The contents, as whole lines.
  std::size_t lines = 0;
  std::size_t wrappedLines = 0;
  std::size_t evidentLines = 0;
  std::size_t linesInUtc = 0;  // Lines whose envelope has a UTC time, and whose content has the same hour and minute.
  std::vector<std::string> labels{};
};

// Returns nullopt unless the user named the envelope (`isGiven`) or most lines have it. For colours, one line is
// enough.
std::optional<UnwrappedSample> unwrapSample(const Envelope& envelope, const Sample& sample, bool isGiven = false);

}  // namespace logmill
