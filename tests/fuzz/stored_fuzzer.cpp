// An input that starts with `P` or `S` and a format version's digit is the blocks of a partial result or of a state,
// each its type's letter and its payload, with `<>` between them. They are given valid checksums here. Any other input
// is a file as it stands.
#include <fcntl.h>

#include "base/hash.h"
#include "engine/aggregate_consumer.h"
#include "engine/run.h"
#include "printing.h"
#include "query/planner.h"
#include "store/partial.h"
#include "store/state_file.h"

namespace logmill::fuzz {
namespace {

// The seeds' states have read all but the last line of one of these, and hold a header or a record left open.
constexpr std::array<std::string_view, 2> kResumedLogs = {
    "#Date: 2024-03-04 00:00:00\n#Fields: time cs-uri-stem sc-status sc-bytes\n05:00:00 /a 200 7\n"
    "05:00:01 /b 404 9\n",
    "2024-03-04T05:00:00Z stdout F path=/a status=200 bytes=7\n2024-03-04T05:00:01Z stdout P path=/b sta\n"
    "2024-03-04T05:00:01Z stdout F tus=404 bytes=9\n"};

// A state is locked through a file beside it, so it cannot be a MemoryFile.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "logmill-fuzz-XXXXXX") {
    require(mkdtemp(path_.data()) != nullptr, "the system gives a temporary folder");
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Each end block begins a new file, as when partial results are concatenated. A BlockWriter has only the latest
// version.
std::string withChecksums(std::string_view blocks, std::string_view mark, std::uint32_t version) {
  std::string start(mark);
  appendFixed(start, version);
  std::string bytes;
  std::uint64_t chain = 0;
  for (bool startsFile = true; !blocks.empty();) {
    const std::string_view block = takeSection(blocks, "<>");
    if (block.empty()) continue;
    const auto type = static_cast<BlockType>(block[0]);
    std::string payload(block.substr(1));
    // With a slash, the name of a zone could be the path of any file.
    if (type == BlockType::kPlan) std::replace(payload.begin(), payload.end(), '/', '_');
    if (std::exchange(startsFile, type == BlockType::kEnd)) {
      bytes += start;
      chain = checksum(start);
    }
    const std::size_t blockStart = bytes.size();
    appendFixed(bytes, type);
    appendFixed(bytes, static_cast<std::uint32_t>(payload.size()));
    bytes += payload;
    chain = checksum(std::string_view(bytes).substr(blockStart), chain);
    appendFixed(bytes, chain);
  }
  return bytes;
}

void mergeParts(std::string_view blocks, std::uint32_t version, const ResourceBudget& budget) {
  const MemoryFile file(withChecksums(blocks, "logmill partial\n", version));
  MergedParts parts(budget);
  parts.add(file.path());
  if (!parts.stored || !parts.aggregation) return;
  Plan& plan = parts.plan;
  ParseContext context{plan.schema().zone, kNowSeconds * kMicrosPerSecond};
  for (Stage& stage : planRows(plan.schema(), parts.stored->sortOptions, parts.stored->scores, context))
    plan.stages.push_back(std::move(stage));
  finishAndPrint(plan, *parts.aggregation, outputChosenBy(blocks.size()));
}

// Only a job compares a state's plan with its own, so an empty one will do here.
std::string emptyPlanBlock(std::uint32_t version) {
  if (version == kStoredVersion) return StoredPlan().encode();
  constexpr std::size_t kFieldsOnEachSideOfZone = 7;
  std::string block(kFieldsOnEachSideOfZone, '\0');
  appendString(block, "UTC");
  return block.append(kFieldsOnEachSideOfZone + (version == 2 ? 1 : 0), '\0');
}

void resumeState(std::string_view blocks, std::uint32_t version, const ResourceBudget& budget) {
  static const TemporaryFolder kFolder;
  static const Plan kPlan =
      planQuery(parseQuery({.by = "path", .agg = "count,sum(bytes),p50(bytes),distinct(status)"}), {}).plan;
  static const std::array kLogs = {MemoryFile(kResumedLogs[0]), MemoryFile(kResumedLogs[1])};
  const std::string path = kFolder.path() + "/state";
  unlink(path.c_str());  // some file systems answer a truncation with a flush
  File::open(path, O_WRONLY | O_CREAT)
      .write(withChecksums(concat("Q", emptyPlanBlock(version), "<>", blocks), "logmill state\n", version));
  StateFile state(path, NewFileMode::kUsual);
  state.load(&kPlan.storedSchema(), budget, {});

  InputOptions options;
  options.reader = {.chunkBytes = 8 * kKiB};
  ChunkQueue chunks(state.checkpoints().makeSplits({kLogs[0].input(), kLogs[1].input()}, {}).splits, options);
  AggregateConsumer grouping(kPlan, budget);
  Run({kPlan.scan, {&grouping}}, budget.threads).read(chunks);
  state.checkpoints().advance();
  state.totals()->absorbAll(*grouping.take());
  finishAndPrint(kPlan, *state.totals(), {});
}

void readBlocks(std::string_view bytes, StoreKind kind) {
  const MemoryFile file(bytes);
  PeekStream stream(std::make_unique<FileStream>(file.file()));
  BlockReader reader(stream, "stored", kind);
  for (Block block = reader.next(); block.type != BlockType::kEnd; block = reader.next()) {
    require(block.type != BlockType::kGroups || contains(bytes, block.payload), "groups come from their file");
  }
}

void fuzzStored(std::string_view input) {
  static const ResourceBudget kBudget = roomyBudget();
  for (std::uint32_t version = 1; version <= kStoredVersion; ++version) {
    if (consume(input, concat("P", version))) return mergeParts(input, version, kBudget);
    if (consume(input, concat("S", version))) return resumeState(input, version, kBudget);
  }
  readBlocks(input, input.starts_with("logmill s") ? StoreKind::kState : StoreKind::kPartial);
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace logmill::fuzz;
  unlessRefused([&] { fuzzStored(textOf(data, size)); });
  return 0;
}
