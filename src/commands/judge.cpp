#include "commands/judge.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "exec/record_binder.h"
#include "functions/lookup.h"

namespace logmill {

void Judge::admit(const SourceFile& source) const {
  // A narrow table only might be of a kind that has many columns.
  const auto isSurelyOf = [&](const Recipe::Variant& other) {
    return &other != &variant_ && !other.isFallback && other.suits(*source.schema) &&
           source.schema->fileFormat().width >= other.preset.minFields;
  };
  if (std::any_of(recipe_.variants.begin(), recipe_.variants.end(), isSurelyOf)) {
    failUsage(unsuitedText(recipe_, source, "cannot count different kinds of log together"));
  }
}

bool Judge::isOfPreset(const std::string& field) const {
  return std::find(variant_.fields.begin(), variant_.fields.end(), field) != variant_.fields.end();
}

std::string Judge::currentErrorText(const SourceFile& source) const {
  try {
    throw;
  } catch (const UnknownField& error) {
    return isOfPreset(error.name()) ? unsuitedText(recipe_, source) : unknownFieldText(error.name(), source, query_);
  } catch (const UnknownTime&) {
    return unknownTimeText(source);
  } catch (const Error& error) {
    return error.what();
  }
}

// One file of several may hold only junk, or be the error.log beside access.log, which may well look like CSV or
// syslog.
void Judge::onMisfit(const SourceFile& source) {
  const Schema& schema = *source.schema;
  const bool isStranger =
      schema.isUnstructured() || (variant_.needsWebLog && !schema.isWeb() && schema.fileFormat().header.empty());
  std::string text = currentErrorText(source);
  if (!isStranger || (fileCount_ == 1 && scope_ != Scope::kContinuation && !isPiece(scope_))) failUsage(text);
  const std::lock_guard lock(mutex_);
  if (firstMisfit_.keepFirst(source)) firstMisfitText_ = std::move(text);
}

// Whether a command that reads a far column by default has been given a file with nowhere near that many.
bool Judge::isFarTooNarrow(const Schema& schema, const Counters& counters) const {
  constexpr std::size_t kFewColumns = 3;
  const Preset& preset = variant_.preset;
  const bool readsFarColumn =
      preset.minFields > 0 || (preset.role && !query_.keys.empty() && query_.keys.back().name == preset.role->name);
  return readsFarColumn && schema.fileFormat().width <= kFewColumns && counters[Verdict::kTooFewFields] > 0 &&
         counters[Verdict::kTooFewFields] + counters[Verdict::kSkipped] == counters.lines();
}

Diagnostics Judge::conclude(const ScanStats& scanStats, const Counters& counters, bool isEnd) const {
  const bool hasSeenAll = isEnd && scope_ == Scope::kWhole;
  const SourceFile& bound = scanStats.firstFile;
  const bool fitsNoFile = firstMisfit_.schema && !bound.schema && scope_ != Scope::kContinuation;
  if (fitsNoFile && !isPiece(scope_)) failUsage(firstMisfitText_);
  if (bound.schema && hasSeenAll && isFarTooNarrow(*bound.schema, counters)) failUsage(unsuitedText(recipe_, bound));

  Diagnostics diagnostics{scanStats.sawRecord};
  if (fitsNoFile) diagnostics.missingFields.push_back({"", firstMisfitText_, firstMisfitText_});
  const std::vector<std::string> typed = question_.fieldNames();
  const auto addLack = [&](const std::string& field, const ScanStats::FieldUse& use) {
    if (use.isHeld || (recipe_.mayLackFields && std::find(typed.begin(), typed.end(), field) == typed.end())) return;
    MissingField& missing =
        diagnostics.missingFields.emplace_back(missingFieldOf(field, use, query_, scanStats.isHeld(field)));
    if (isOfPreset(field)) missing.mistake = unsuitedText(recipe_, use.source);
    if (hasSeenAll && !missing.mistake.empty()) failUsage(missing.mistake);
  };
  // A name that could be any word must be in some record of each format. One that a log need not have may be in any.
  for (const auto& [key, use] : scanStats.fieldsByFormat) {
    if (use.presence == Field::Presence::kIfSpelt) addLack(key.first, use);
  }
  for (const auto& [field, use] : scanStats.fields) {
    if (use.presence != Field::Presence::kIfSpelt) addLack(field, use);
  }
  if (bound.schema) diagnostics.format = bound.schema->fileFormat().format;

  ValueStats valueStats = scanStats.valueStats;
  valueStats.countedRepeats &= !query_.schema.aggregates.empty();
  diagnostics.warnings = warningsOn(valueStats, counters);
  if (!valueStats.skippedTotals.empty())
    diagnostics.notes.push_back(
        concat("skipped the row labelled ", quote(valueStats.skippedTotals), " as the total of the others"));
  for (const LookupTable* table : hasSeenAll ? question_.lookupTables() : std::set<const LookupTable*>()) {
    if (table->isUnmatched())
      diagnostics.notes.push_back(concat("no key was found in the first column of ", printable(table->path())));
  }
  std::ranges::sort(diagnostics.notes);
  if (scanStats.valueStats.ambiguousTimes > scanStats.valueStats.goodTimes && !isPiece(scope_))
    failUsage(diagnostics.warnings.front());
  return diagnostics;
}

}  // namespace logmill
