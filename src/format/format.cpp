#include "format/format.h"

#include "base/text/text.h"
#include "format/envelope/envelope.h"

namespace logmill {

Sample::Sample(std::string_view wholeLines)
    : padded(concat(wholeLines, std::string(kPadding, '\0'))), text(padded.data(), wholeLines.size()) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = bareLine(takeUntil(rest, '\n'));
    if (!trim(line).empty() && !isFileBanner(line)) lines.push_back(line);
  }
}

}  // namespace logmill
