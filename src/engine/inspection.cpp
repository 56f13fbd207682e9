#include "engine/inspection.h"

#include "engine/run.h"

namespace logmill {
namespace {

constexpr std::size_t kMostFields = 200;
constexpr std::size_t kValuesPerField = 3;
constexpr std::size_t kLongestValue = 400;
constexpr std::size_t kSampledRecords = 1000;
constexpr std::ptrdiff_t kFailuresPerReason = 5;

class Inspector {
 public:
  Inspector(const Query& query, Inspection& result) : query_(query), result_(result) {}

  void describe(const InputFile& file) {
    result_.encodings = file.reader().encodings();
    result_.layout = file.reading().layout;
    result_.evidence = file.reading().evidence;
    result_.isSplittable = result_.encodings.empty() && !file.reading().framer;
  }

  void observe(const Feed::Claim& claim, std::uint64_t linesBefore, std::span<const DroppedLine> drops) {
    const Chunk& chunk = claim.chunk;
    for (const DroppedLine& line : drops) {
      const auto hasSameReason = [&](const Inspection::Failure& other) { return other.line.reason == line.reason; };
      if (std::count_if(result_.failures.begin(), result_.failures.end(), hasSameReason) == kFailuresPerReason)
        continue;
      Inspection::Failure& failure =
          result_.failures.emplace_back(Inspection::Failure{line, {line.text.size(), "more"}});
      failure.line.line += linesBefore;
      if (line.reason == Verdict::kMalformed && chunk.layout && !chunk.verdictForAll) {
        Arena padded;
        failure.mismatch = chunk.layout->explain(padded.copy(line.text));
      }
    }
    if (chunk.layout && !chunk.verdictForAll && sampled_ < kSampledRecords) sample(claim);
  }

 private:
  void sample(const Feed::Claim& claim) {
    std::vector<std::string> names = claim.chunk.layout->fieldNames();
    if (query_.extract) {
      for (const Field& field : query_.extract->fields) names.push_back(field.name);
    }
    result_.moreFields = names.size() - std::min(names.size(), kMostFields);
    names.resize(names.size() - result_.moreFields);
    Batch batch;
    Evaluator evaluator(*claim.chunk.layout, query_, batch, result_.name);
    std::vector<Operand> operands;
    operands.reserve(names.size());
    for (const std::string& name : names) operands.push_back(evaluator.bind(Expression::ofField(name), true));
    evaluator.start();
    batch.origin = claim.origin;
    for (RecordSplitter splitter(claim.chunk.text, claim.chunk.joins);
         sampled_ < kSampledRecords && splitter.next(batch);) {
      evaluator.parse(false);
      batch.rows.narrow([this](Row) { return sampled_++ < kSampledRecords; });
      if (batch.rows.empty()) continue;
      for (std::size_t i = 0; i < names.size(); ++i) keepValues(names[i], operands[i].values(), batch.rows);
    }
  }

  void keepValues(const std::string& name, const Column& values, Rows rows) {
    auto field =
        std::find_if(result_.fields.begin(), result_.fields.end(), [&](const auto& f) { return f.name == name; });
    if (field == result_.fields.end()) field = result_.fields.insert(field, {name, {}});
    std::vector<std::string>& kept = field->values;
    for (const Row row : rows) {
      const std::string_view value = values[row].substr(0, kLongestValue);
      const bool isNew = !isMissing(value) && std::find(kept.begin(), kept.end(), value) == kept.end();
      if (isNew && kept.size() < kValuesPerField) kept.emplace_back(value);
    }
  }

  const Query& query_;
  Inspection& result_;
  std::size_t sampled_ = 0;
};

}  // namespace

Inspection inspect(const InputPath& input, const Query& query, InputOptions options, const Workspace& workspace) {
  Inspection result;
  result.name = input.path;
  Inspector inspector(query, result);
  options.keepGoing = true;
  addNeeds(query, options.format);
  Run run(wholeFiles({input}), std::move(options), workspace);
  run.scoutFiles([&](const InputFile& file) {
    inspector.describe(file);
    return true;
  });
  run.execute({&query, 1}, {.observer = std::bind_front(&Inspector::observe, &inspector), .seesOnlyAPart = true});
  result.counters = run.account().counters;
  result.problems = run.account().failures;
  return result;
}

}  // namespace logmill
