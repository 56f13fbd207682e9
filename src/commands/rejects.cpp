#include "commands/rejects.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/counters.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "engine/sequencer.h"
#include "output/escape.h"

namespace logmill {
namespace {

void writeDrops(Sink& sink, const std::string& fileName, const std::vector<DroppedLine>& drops,
                std::uint64_t linesBefore) {
  const bool onTerminal = !drops.empty() && sink.isTerminal();
  for (const auto& [reason, line, text, cause] : drops) {
    std::string& out = sink.buffer();
    appendTsv(out, onTerminal ? printable(fileName) : fileName);
    out += concat("\t", linesBefore + line, "\t", kVerdictNames[indexOf(reason)], "\t");
    // The text is last and keeps its tabs, so that `cut -f4-` gives the line back.
    for (const std::string_view cell : split(text, '\t')) {
      appendTsv(out, onTerminal ? printable(cell) : cell);
      out += '\t';
    }
    out.back() = '\n';
    sink.flushIfFull();
  }
}

}  // namespace

Observer rejectsWriter(Sink& sink) {
  return [&sink](const ChunkReport& report) -> OrderedAction {
    std::size_t bytes = 0;
    for (const DroppedLine& line : report.drops) bytes += sizeof line + line.text.size();
    return {bytes, std::bind_front(writeDrops, std::ref(sink), std::string(report.task.origin.name),
                                   std::vector(report.drops.begin(), report.drops.end()))};
  };
}

}  // namespace logmill
