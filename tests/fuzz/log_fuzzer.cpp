// The input is a log file. If it starts with `!`, the next three bytes choose --format, --delimiter, and one of
// --header, --columns, a query's names and --time-format.
#include "all_fields.h"
#include "commands/inspect.h"
#include "format/app/header_reader.h"
#include "format/formats.h"
#include "printing.h"
#include "simd/kernels.h"

namespace logmill::fuzz {
namespace {

FormatOptions takeOptions(std::string_view& input) {
  constexpr std::size_t kOptionBytes = 4;
  static const std::vector<std::string> kFormats = formatNames();
  FormatOptions options;
  if (input.size() < kOptionBytes || input[0] != '!') return options;
  if (const auto format = static_cast<std::uint8_t>(input[1] - 'a'); format < kFormats.size()) {
    options.format = kFormats[format];
  }
  if (contains("\t ,;|:\x01", input.substr(2, 1))) options.delimiter = input[2];
  if (input[3] == 'y' || input[3] == 'n') options.header = input[3] == 'y';
  if (input[3] == 'c') options.columns = {"time", "status"};
  if (input[3] == 'q') options.queryNames = {"time", "status"};
  if (input[3] == 't') options.timeFormat = "%y/%m/%d %H:%M:%S";
  input.remove_prefix(kOptionBytes);
  return options;
}

Transcript transcribe(const InputPath& log, const InputOptions& options, bool learnsJsonShape) {
  Transcript transcript;
  InputFile file({log, {}}, options);
  transcript.fileFormat = file.fileFormat();
  std::unique_ptr<AllFields> fields;
  Buffer buffer;
  while (const std::optional<Chunk> chunk = file.next(buffer)) {
    if (!chunk->fileFormat || chunk->verdictForAll) continue;
    if (!fields || fields->fileFormat() != *chunk->fileFormat) fields = std::make_unique<AllFields>(*chunk->fileFormat);
    if (std::string_view text = chunk->text; std::exchange(learnsJsonShape, false) && text.starts_with('{')) {
      fields->rehearse(takeUntil(text, '\n'));
    }
    fields->read(chunk->text, chunk->joins, chunk->context, transcript);
  }
  return transcript;
}

// A reader that has seen no other line has nothing in its caches.
void checkCaches(const FileFormat& fileFormat, std::string_view lines) {
  HeaderReader headers(fileFormat.timeLayout);
  Arena scratch;
  while (!lines.empty()) {
    const std::string_view line = scratch.copy(takeUntil(lines, '\n'));
    const RecordHeader header = headers.read(line, scratch);
    const RecordHeader fresh = HeaderReader(fileFormat.timeLayout).read(line, scratch);
    require(headers.kindOf(line) == HeaderReader(fileFormat.timeLayout).kindOf(line) && header.kind == fresh.kind,
            "earlier lines do not change which line starts a record");
    require(header.time == fresh.time && header.level == fresh.level && header.message() == fresh.message(),
            "earlier lines do not change a record's time, level or message");
  }
}

void fuzzLog(std::string_view input) {
  static const ParsedQuery kCountAll = parseQuery({});
  static const ResourceBudget kBudget = roomyBudget();
  InputOptions options;
  options.format = takeOptions(input);
  const MemoryFile log(input);

  useKernels(availableKernels().front()->name);
  options.reader.chunkBytes = 8 * kKiB;
  const Transcript usual = transcribe(log.input(), options, true);

  if (usual.fileFormat && usual.fileFormat->format == "app") checkCaches(*usual.fileFormat, input);

  // Only now and then, since the whole engine costs more than the other two passes together.
  if (input.size() % 4 == 0) {
    // It goes by its own query's names, which may leave a first row that is in doubt as data.
    InputOptions unnamed = options;
    unnamed.format.queryNames.clear();
    const std::uint64_t malformed =
        options.format.queryNames.empty() ? usual.malformed : transcribe(log.input(), unnamed, true).malformed;
    const Inspection inspection = inspect(log.input(), kCountAll, {unnamed, kBudget}, /*withStats=*/true);
    require(!inspection.problems.empty() || inspection.counters[Verdict::kMalformed] == malformed,
            "whether a line is malformed does not depend on the query");
  }

  useKernels(scalarKernels().name);
  options.reader.chunkBytes = 1 + input.size() % 64;
  Transcript plain;
  require(unlessRefused([&] { plain = transcribe(log.input(), options, false); }) && plain.records == usual.records,
          "kernels, chunk size and learned templates do not change what is read");
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace logmill::fuzz;
  unlessRefused([&] { fuzzLog(textOf(data, size)); });
  return 0;
}
