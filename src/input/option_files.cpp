#include "input/option_files.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/line_reader.h"

namespace logmill {

std::string nameOfCopy(std::string_view path) { return concat(checksum(path)); }

std::string OptionFiles::locate(const std::string& path) {
  pathsRead.push_back(path);
  return folder.empty() ? path : concat(folder, "/", nameOfCopy(path));
}

std::vector<std::string> OptionFiles::readLines(const std::string& path) {
  if (copies && copies->contains(path)) return copies->at(path);
  if (isSealed) throw DamagedBytes();
  LineReader reader(locate(path), {.mapping = Mapping::kNever, .name = path});
  reader.checkIsText();
  std::vector<std::string> lines;
  const auto addLine = [&](std::string_view line) {
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (trim(line).empty()) return;
    // This estimates the memory for the line's string and its entry in a hash table.
    constexpr std::size_t kBytesForEachLine = 140;
    if ((memoryTaken += kBytesForEachLine + 3 * line.size()) > memoryAllowed) {
      failUsage(concat(printable(path), " is too large for the memory limit, which leaves room for ",
                       counted(lines.size(), "line"), " of it; raise --max-memory"));
    }
    lines.emplace_back(line);
  };
  reader.forEachRun([&](std::uint64_t /*offset*/, std::string_view run) {
    while (!run.empty()) addLine(takeUntil(run, '\n'));
  });
  reader.verify();
  if (reader.peek(1).kind != LineReader::Lines::Kind::kNone) failFile(path, "it has a line of over 16 MiB");
  if (copies) copies->emplace(path, lines);
  return lines;
}

}  // namespace logmill
