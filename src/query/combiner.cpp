#include "query/combiner.h"

#include "base/text.h"
#include "query/words.h"

namespace logmill {
namespace {

using Source = ArgumentSource::Kind;

std::string_view emptyIfMissing(std::string_view value) { return {value.data(), isMissing(value) ? 0 : value.size()}; }

// One key from several values, as Shape describes it. A null column stands for `word`.
std::string_view joined(std::span<const Column* const> columns, Row row, std::string_view word, Arena& arena) {
  const auto valueIn = [&](const Column* column) { return column == nullptr ? word : emptyIfMissing((*column)[row]); };
  std::size_t size = 0;
  for (const Column* column : columns) size += kLongestSizeBytes + valueIn(column).size();
  char* const start = arena.allocate(size);
  char* to = start;
  for (const Column* const& column : columns) {
    const std::string_view value = valueIn(column);
    to = copyPadded(value, &column == &columns.back() ? to : putSize(value.size(), to));
  }
  return between(start, to);
}

}  // namespace

Combiner::Combiner(const Query& query, Evaluator& evaluator, Aggregation& aggregation, std::size_t worker)
    : query_(query), aggregation_(aggregation), worker_(worker) {
  if (query.shape.every) times_ = evaluator.bindTimes(query.timeField);
  for (const Expression& key : query.keys) keys_.push_back(evaluator.bind(key));
  if (query.words) wordSource_ = evaluator.bind(query.words->source);
  for (const ArgumentSource& source : query.arguments) {
    BoundArgument& argument = bound_.emplace_back();
    argument.kind = source.kind;
    for (const Expression& expression : source.expressions) argument.operands.push_back(evaluator.bind(expression));
    if (source.condition) {
      argument.predicate =
          std::make_unique<Predicate>(*source.condition, [&](const Expression& e) { return evaluator.bind(e); });
    }
    if (source.kind == Source::kNumbersOrTimes) {
      argument.times = evaluator.bindTimes(source.expressions[0]);
      argument.isAlwaysTime = evaluator.isTime(source.expressions[0]);
    }
    arguments_.push_back({&argument.numbers, &argument.holds, &argument.texts});
  }
  for (const Expression& expression : query.inSeconds) {
    if (evaluator.bind(expression).secondsExponent != 0) failUnknownUnit(expression.baseField());
  }
}

void Combiner::add(const RowStates& states, Arena& scratch) {
  keyColumns_.clear();
  if (times_) {
    evaluateBuckets(states);
    keyColumns_.push_back(&buckets_);
  }
  for (const Operand& key : keys_) {
    keyColumns_.push_back(&key.values());
    if (key.canFail) states.dropNotNumbers(*keyColumns_.back());
  }
  for (BoundArgument& argument : bound_) evaluate(argument, states, scratch);
  if (wordSource_.canFail) states.dropNotNumbers(wordSource_.values());
  states.keepUsed();
  if (!query_.words) return addRows(states.rows, nullptr);
  keyColumns_.insert(keyColumns_.begin() + static_cast<std::ptrdiff_t>(query_.words->keyPlace), nullptr);
  const bool onlyCounts = keyColumns_.size() == 1 && bound_.size() == 1 && bound_[0].kind == Source::kNothing;
  forEachWords(*query_.words, wordSource_.values(), states.rows, !onlyCounts, scratch,
               [this](const Words& words) { addRows(Rows(words.owners).first(words.size), &words.texts); });
}

// With `words`, the i-th of them goes with rows[i].
void Combiner::addRows(Rows rows, const Column* words) {
  const Column* keys = &groupKeys_;
  if (keyColumns_.size() > 1) {
    keyArena_.clear();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      groupKeys_[i] = joined(keyColumns_, rows[i], words != nullptr ? (*words)[i] : kMissing, keyArena_);
    }
  } else if (words != nullptr) {
    keys = words;
  } else if (keyColumns_.empty()) {
    groupKeys_.fill(kMissing);
  } else {
    const Column& values = *keyColumns_[0];
    for (std::size_t i = 0; i < rows.size(); ++i) groupKeys_[i] = emptyIfMissing(values[rows[i]]);
  }
  aggregation_.add(worker_, std::span(*keys).first(rows.size()), rows, arguments_);
}

void Combiner::evaluateBuckets(const RowStates& states) {
  const PerRow<Instant>& times = times_();
  for (const Row row : states.rows) {
    if (times[row] == Evaluator::kNoTime) {
      states.drop(row, Verdict::kBadTime);
      continue;
    }
    if (times[row] < bucket_.start || times[row] >= bucket_.end) {
      bucket_ = bucketOf(times[row], query_.shape.every.value_or(Span()), query_.shape.zone);
      firstBucket_ = std::min(firstBucket_, bucket_.start);
      lastBucket_ = std::max(lastBucket_, bucket_.start);
    }
    bucketStarts_[row] = bucket_.start;
    buckets_[row] = {reinterpret_cast<const char*>(&bucketStarts_[row]), sizeof(Instant)};
  }
}

void Combiner::evaluate(BoundArgument& argument, const RowStates& states, Arena& scratch) {
  if (argument.kind == Source::kCondition) {
    PerRow<Truth> truths;
    argument.predicate->evaluate(states.rows, truths);
    for (const Row row : states.rows) {
      argument.holds[row] = truths[row] == Truth::kTrue;
      states.dropIfOpen(row, truths[row]);
    }
  } else if (argument.kind == Source::kTexts) {
    evaluateTexts(argument, states, scratch);
  } else if (argument.kind != Source::kNothing) {
    const Operand& operand = argument.operands[0];
    const bool anyBad = parseNumbers(operand.values(), states.rows, operand.decimalMark, argument.numbers);
    if (argument.times && (anyBad || argument.isAlwaysTime)) return evaluateTimes(argument, states);
    if (!anyBad) return;
    for (const Row row : states.rows) {
      if (argument.numbers.kinds[row] == Numbers::Kind::kBad) states.drop(row, Verdict::kBadNumber);
    }
  }
}

// Several values are one for `distinct`, and missing only if all of them are.
void Combiner::evaluateTexts(BoundArgument& argument, const RowStates& states, Arena& scratch) {
  std::vector<const Column*> columns;
  for (const Operand& operand : argument.operands) {
    columns.push_back(&operand.values());
    if (operand.canFail) states.dropNotNumbers(*columns.back());
  }
  for (const Row row : states.rows) {
    if (columns.size() == 1) {
      argument.texts[row] = emptyIfMissing((*columns[0])[row]);
    } else {
      const auto lacksIt = [row](const Column* column) { return isMissing((*column)[row]); };
      argument.texts[row] =
          std::all_of(columns.begin(), columns.end(), lacksIt) ? kMissing : joined(columns, row, {}, scratch);
    }
  }
}

// A column that is merely named `time` may hold numbers, such as how long each request took.
void Combiner::evaluateTimes(BoundArgument& argument, const RowStates& states) {
  const PerRow<Instant>& times = argument.times();
  for (const Row row : states.rows) {
    Numbers::Kind& kind = argument.numbers.kinds[row];
    if (kind == Numbers::Kind::kAbsent || (kind == Numbers::Kind::kNumber && !argument.isAlwaysTime)) continue;
    kind = Numbers::Kind::kTime;
    argument.numbers.values[row] = Decimal{times[row]} * (kDecimalOne / kMicrosPerSecond);
    if (times[row] == Evaluator::kNoTime) states.drop(row, Verdict::kBadTime);
  }
}

}  // namespace logmill
