#include "commands/checker.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "exec/record_binder.h"
#include "exec/value_stats.h"
#include "format/field.h"
#include "functions/lookup.h"

namespace logmill {

void QueryChecker::admit(const SourceFile& source) const {
  const Preset* const suited = command_.presetFor(*source.schema);
  // A table that is narrower than the other preset requires is not certain to be that kind of log.
  if (suited != nullptr && suited != &preset_ && !suited->isFallback &&
      source.schema->fileFormat().width >= suited->defaults.minFields.value_or(0)) {
    failUsage(unsuitedText(command_, source, "cannot count different kinds of log together"));
  }
}

bool QueryChecker::isOfPreset(const std::string& field) const {
  return std::find(preset_.fields.begin(), preset_.fields.end(), field) != preset_.fields.end();
}

std::string QueryChecker::currentErrorText(const SourceFile& source) const {
  try {
    throw;
  } catch (const UnknownField& error) {
    return isOfPreset(error.name()) ? unsuitedText(command_, source) : unknownFieldText(error.name(), source, plan_);
  } catch (const UnknownTime&) {
    return unknownTimeText(source);
  } catch (const Error& error) {
    return error.what();
  }
}

// A file that the query does not fit is tolerated among several, since it may hold only junk, or be the error.log
// beside access.log, which can look like CSV or syslog.
void QueryChecker::onMisfit(const SourceFile& source) {
  const Schema& schema = *source.schema;
  const bool isStranger =
      schema.isUnstructured() || (preset_.needsWebLog && !schema.isWeb() && schema.fileFormat().header.empty());
  std::string text = currentErrorText(source);
  if (!isStranger || (fileCount_ == 1 && coverage_ != Coverage::kContinuation && coverage_ != Coverage::kPiece))
    failUsage(text);
  const std::lock_guard lock(mutex_);
  if (firstMisfit_.keepFirst(source)) firstMisfitText_ = std::move(text);
}

// Whether a command that reads a far column by default has been given a file with nowhere near that many.
bool QueryChecker::isFarTooNarrow(const Schema& schema, const Counters& counters) const {
  constexpr std::size_t kFewColumns = 3;
  const auto* const aggregate = plan_.find<AggregateStage>();
  const bool readsFarColumn = preset_.defaults.minFields || (preset_.alias && !aggregate->keys.empty() &&
                                                             aggregate->keys.back().name == preset_.alias->name);
  return readsFarColumn && schema.fileFormat().width <= kFewColumns && counters[Verdict::kTooFewFields] > 0 &&
         counters[Verdict::kTooFewFields] + counters[Verdict::kSkipped] == counters.lines();
}

Diagnostics QueryChecker::conclude(const ScanStats& scanStats, const Counters& counters, bool isEnd) const {
  const bool hasSeenAll = isEnd && coverage_ == Coverage::kAll;
  const SourceFile& bound = scanStats.firstFile;
  const bool fitsNoFile = firstMisfit_.schema && !bound.schema && coverage_ != Coverage::kContinuation;
  if (fitsNoFile && coverage_ != Coverage::kPiece) failUsage(firstMisfitText_);
  if (bound.schema && hasSeenAll && isFarTooNarrow(*bound.schema, counters)) failUsage(unsuitedText(command_, bound));

  Diagnostics diagnostics{scanStats.sawRecord};
  if (fitsNoFile) diagnostics.missingFields.push_back({"", firstMisfitText_, firstMisfitText_});
  const std::vector<std::string> typed = query_.fieldNames();
  const auto addLack = [&](const std::string& field, const ScanStats::FieldUse& use) {
    if (use.isHeld || (command_.mayLackFields && std::find(typed.begin(), typed.end(), field) == typed.end())) return;
    MissingField& missing =
        diagnostics.missingFields.emplace_back(missingFieldOf(field, use, plan_, scanStats.isHeld(field)));
    if (isOfPreset(field)) missing.mistake = unsuitedText(command_, use.source);
    if (hasSeenAll && !missing.mistake.empty()) failUsage(missing.mistake);
  };
  // A name that the format cannot verify must be in some record of each format. A known but optional field only has to
  // be in one record of any format.
  for (const auto& [key, use] : scanStats.fieldsByFormat) {
    if (use.presence == Field::Presence::kUnverified) addLack(key.first, use);
  }
  for (const auto& [field, use] : scanStats.fields) {
    if (use.presence != Field::Presence::kUnverified) addLack(field, use);
  }
  if (bound.schema) diagnostics.format = bound.schema->fileFormat().format;

  ValueStats valueStats = scanStats.valueStats;
  valueStats.countedRepeats &= plan_.find<AggregateStage>() != nullptr;
  diagnostics.warnings = warningsOn(valueStats, counters);
  if (!valueStats.skippedTotals.empty())
    diagnostics.notes.push_back(
        concat("skipped the row labelled ", quote(valueStats.skippedTotals), " as the total of the others"));
  for (const LookupTable* table : hasSeenAll ? query_.lookupTables() : std::set<const LookupTable*>()) {
    if (table->isUnmatched())
      diagnostics.notes.push_back(concat("no key was found in the first column of ", printable(table->path())));
  }
  std::ranges::sort(diagnostics.notes);
  if (scanStats.valueStats.ambiguousTimes > scanStats.valueStats.goodTimes && coverage_ != Coverage::kPiece)
    failUsage(diagnostics.warnings.front());
  return diagnostics;
}

}  // namespace logmill
