#include "engine/worker.h"

#include "base/error.h"

namespace logmill {

// The queries of the run, bound to one layout.
struct Worker::Pipeline {
  struct Branch {
    Target& target;
    Filter filter;
    std::unique_ptr<Combiner> combiner;
  };

  Pipeline(Place where, std::deque<Target>& targets, std::size_t worker)
      : place(std::move(where)), evaluator(*place.layout, *targets.front().query, batch, place.fileName) {
    for (Target& target : targets) {
      const Query& query = *target.query;
      Branch& branch = branches.emplace_back(Branch{target, Filter(query, evaluator), nullptr});
      if (target.aggregation) {
        branch.combiner = std::make_unique<Combiner>(query, evaluator, *target.aggregation, worker);
      } else {
        for (const Expression& field : query.keys) fields.push_back(evaluator.bind(field, true));
      }
    }
    evaluator.start();
  }

  // Those that get the next batch. The first goes last, since it gives the batch its verdicts; the others work on
  // copies.
  std::span<Branch* const> chooseBranches() {
    chosen.clear();
    bool waits = false;
    for (Branch& branch : branches) {
      const bool isOpen = !branch.target.isGivenUp.load(std::memory_order_relaxed);
      if (isOpen && !waits) chosen.insert(chosen.begin(), &branch);
      waits = branch.target.query->longestSpan && (waits || isOpen);
    }
    return chosen;
  }

  Place place;
  Batch batch;
  Evaluator evaluator;
  std::vector<Branch> branches;
  std::vector<Branch*> chosen;
  std::vector<Operand> fields;  // of `clean`
};

Worker::Worker(std::size_t number, const Assignment& assignment) : number_(number), assignment_(assignment) {}
Worker::~Worker() = default;

Worker::Pipeline* Worker::pipelineFor(const Feed::Claim& claim) {
  constexpr std::size_t kMostPipelines = 8;
  const std::shared_ptr<const Layout>& layout = claim.chunk.layout;
  if (layout == lastLayout_) return lastPipeline_;
  const std::string signature = layout->signature();
  if (!pipelines_.contains(signature)) {
    if (pipelines_.size() == kMostPipelines) finish();
    const Place place{claim.fileNumber, std::string(claim.origin.name), layout};
    try {
      auto pipeline = std::make_unique<Pipeline>(place, assignment_.targets, number_);
      pipelines_[signature] = std::move(pipeline);
    } catch (const Error&) {
      const Query& query = *assignment_.targets.front().query;
      // Such as error.log beside access.log, which may well look like CSV or syslog.
      const bool isNoWebLog =
          !layout->isWeb && layout->header.empty() &&
          (query.job == Job::kRespsize || query.variant == Variant::kWeb || assignment_.targets.size() > 1);
      if (!assignment_.toleratesUnsuited || !(layout->isUnstructured || isNoWebLog)) throw;
      assignment_.findings.addUnsuited(place, std::current_exception());
    }
  }
  lastLayout_ = layout;
  return lastPipeline_ = pipelines_[signature].get();
}

Worker::Outcome& Worker::process(const Feed::Claim& claim) {
  const Chunk& chunk = claim.chunk;
  outcome_.firstDrops.clear();
  outcome_.everyDrop.clear();
  outcome_.rendered.bytes.clear();
  outcome_.rendered.ends.clear();
  Pipeline* const pipeline = chunk.layout && !chunk.verdictForAll ? pipelineFor(claim) : nullptr;
  Batch& batch = pipeline != nullptr ? pipeline->batch : unparsed_;
  batch.origin = claim.origin;
  RecordSplitter splitter(chunk.text, chunk.joins);
  std::uint64_t records = 0;
  for (; splitter.next(batch); records += batch.size) {
    if (pipeline != nullptr) {
      run(*pipeline);
    } else if (chunk.verdictForAll == Verdict::kLineTooLong) {
      batch.verdicts[0] = Verdict::kLineTooLong;
    } else {
      for (const Row row : batch.rows) batch.verdicts[row] = Verdict::kMalformed;
    }
    count(batch, splitter, chunk.isRemainder ? 0 : chunk.skippedLines + 1);
  }
  outcome_.lines = chunk.isRemainder ? 0 : chunk.skippedLines + splitter.lineCount();
  // A remainder's record was counted as skipped before: in an earlier run, if the file was resumed.
  const bool recounts = chunk.isRemainder && !claim.isResumed;
  counters_[Verdict::kSkipped] += (chunk.isRemainder && !recounts ? records : outcome_.lines) - records;
  counters_.bytes += chunk.bytes;
  return outcome_;
}

void Worker::run(Pipeline& pipeline) {
  Batch& batch = pipeline.batch;
  pipeline.evaluator.parse(pipeline.branches.size() > 1);
  PerRow<Verdict> verdicts;
  Selection rows;
  for (Pipeline::Branch* branch : pipeline.chooseBranches()) {
    const bool isFirst = branch == pipeline.branches.data();
    const RowStates states =
        isFirst ? RowStates{batch.verdicts, batch.rows} : RowStates{verdicts = batch.verdicts, rows = batch.rows};
    branch->filter.apply(states);
    if (!branch->combiner || states.rows.empty()) continue;
    branch->combiner->add(states, batch.scratch);
    if (branch->combiner->span() > branch->target.query->longestSpan.value_or(INT64_MAX))
      branch->target.isGivenUp = true;
  }
  if (assignment_.clean == nullptr) return;
  const RowStates states{batch.verdicts, batch.rows};
  std::vector<const Column*> fields;
  for (const Operand& field : pipeline.fields) {
    fields.push_back(&field.values());
    if (field.canFail) states.dropNotNumbers(*fields.back());
  }
  states.keepUsed();
  assignment_.clean->render(batch, batch.rows, fields, outcome_.rendered);
}

void Worker::count(const Batch& batch, const RecordSplitter& splitter, std::uint64_t firstLine) {
  const std::span<const Verdict> verdicts = std::span(batch.verdicts).first(batch.size);
  const auto countOf = [verdicts](Verdict wanted) {
    std::uint16_t found = 0;  // narrow, so that the compiler can count many at once
    for (const Verdict verdict : verdicts) found += verdict == wanted ? 1 : 0;
    return found;
  };
  const std::size_t used = countOf(Verdict::kUsed);
  const std::size_t filtered = countOf(Verdict::kFiltered);
  counters_[Verdict::kUsed] += used;
  counters_[Verdict::kFiltered] += filtered;
  for (std::size_t row = 0, others = batch.size - used - filtered; others > 0; ++row) {
    const Verdict verdict = verdicts[row];
    if (static_cast<std::uint8_t>(indexOf(verdict) - indexOf(Verdict::kUsed)) <= 1) continue;
    --others;
    ++counters_[verdict];
    if (!isDropped(verdict)) continue;
    const auto dropped = [&](std::size_t most) {
      return DroppedLine{verdict, firstLine + splitter.lineOf(static_cast<Row>(row)),
                         std::string(batch.lines[row].substr(0, most))};
    };
    const auto hasSameReason = [verdict](const DroppedLine& line) { return line.reason == verdict; };
    if (std::none_of(outcome_.firstDrops.begin(), outcome_.firstDrops.end(), hasSameReason)) {
      outcome_.firstDrops.push_back(dropped(LineReader::kKeptOfLongLine));
    }
    if (assignment_.keepsEveryDrop) {
      outcome_.everyDrop.push_back(
          dropped(verdict == Verdict::kLineTooLong ? LineReader::kKeptOfLongLine : kMaxLineBytes));
    }
  }
}

const Counters& Worker::finish() {
  for (const auto& [signature, pipeline] : pipelines_) {
    if (pipeline) assignment_.findings.add(pipeline->place, pipeline->evaluator);
  }
  pipelines_.clear();
  lastLayout_ = nullptr;
  return counters_;
}

}  // namespace logmill
