#include "input/not_text.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"

namespace logmill {
namespace {

using namespace std::string_view_literals;
using Kind = std::pair<std::string_view, std::string_view>;

// Has a bit for each control byte that does not occur in text. That is all of them except Hive's separators, white
// space, terminal controls and ASCII's own separators.
constexpr std::uint32_t kBinaryBytes = 0x07ff0071;
constexpr int kFewestKinds = 4;

void refuseByMagic(std::string_view start, std::initializer_list<Kind> kinds, const std::string& fileName) {
  for (const auto& [magic, kind] : kinds) {
    if (start.starts_with(magic)) failFile(fileName, concat("it is ", kind));
  }
}

bool isBinary(std::string_view text) {
  std::uint32_t kinds = 0;
  std::size_t inBinaryLines = 0;
  std::size_t total = 0;
  while (!text.empty()) {
    std::string_view line = takeUntil(text, '\n');
    line.remove_prefix(std::min(line.find_first_not_of('\0'), line.size()));  // A crash can leave NULs before a line.
    std::uint32_t inLine = 0;
    for (const char byte : line) inLine |= static_cast<std::uint8_t>(byte) < ' ' ? 1U << byte : 0;
    kinds |= inLine & kBinaryBytes;
    inBinaryLines += (inLine & kBinaryBytes) != 0 ? line.size() : 0;
    total += line.size();
  }
  return std::popcount(kinds) >= kFewestKinds && 2 * inBinaryLines > total;
}

}  // namespace

void refuseKnownKind(std::string_view start, const std::string& fileName) {
  constexpr std::size_t kTarMagicOffset = 257;
  refuseByMagic(start,
                {{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
                 {"\xd0\xcf\x11\xe0", "an Office document; save it as CSV"},
                 {"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
                 {"\x04\x22\x4d\x18", "compressed with lz4; pipe it through lz4 -dc"},
                 {"\x1f\x9d", "compressed with compress; pipe it through zcat"},
                 {"PAR1\x15", "Parquet, not text; export it as CSV"},
                 {"Obj\x01\x02", "Avro, not text; export it as JSON lines"},
                 {"Obj\x01\x04", "Avro, not text; export it as JSON lines"},
                 {"SEQ\x06", "a SequenceFile, not text; pipe it from hdfs dfs -text"},
                 {"SQLite format 3\0"sv, "an SQLite database, not text; export it as CSV"},
                 {"LPKSHHRH", "a systemd journal, not text; pipe it from journalctl"},
                 {"%PDF-", "a PDF document, not text"},
                 {"logmill partial\n", "a partial result; use logmill merge"},
                 {"logmill state\n", "a state file, not a log"}},
                fileName);
  if (start.size() > kTarMagicOffset && start.substr(kTarMagicOffset - 1).starts_with("\0ustar"sv)) {
    failFile(fileName, "it is a tar archive; unpack it, or pipe it through tar -xO");
  }
  const auto isWide = [&](std::size_t at) { return start[at] != '\0' && start[at + 1] == '\0'; };
  if (start.size() >= 6 && isWide(0) && isWide(2) && isWide(4)) {
    failFile(fileName,
             "it is not text, or is UTF-16 with no byte-order mark; --encoding UTF-16LE or UTF-16BE reads that");
  }
}

void refuseBinary(std::string_view start, const std::string& fileName) {
  if (isBinary(start)) failFile(fileName, "it is not text: most of its first lines hold binary data");
}

}  // namespace logmill
