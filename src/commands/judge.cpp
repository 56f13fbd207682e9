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

void Judge::admit(const Place& place) const {
  // A narrow table only might be of a kind that has many columns.
  const auto isSurelyOf = [&](const Recipe::Variant& other) {
    return &other != &variant_ && !other.isFallback && other.suits(*place.schema) &&
           place.schema->reading().width >= other.preset.minFields;
  };
  if (std::any_of(recipe_.variants.begin(), recipe_.variants.end(), isSurelyOf)) {
    failUsage(unsuitedText(recipe_, place, "cannot count different kinds of log together"));
  }
}

bool Judge::isOfPreset(const std::string& field) const {
  return std::find(variant_.fields.begin(), variant_.fields.end(), field) != variant_.fields.end();
}

std::string Judge::currentErrorText(const Place& place) const {
  try {
    throw;
  } catch (const UnknownField& error) {
    return isOfPreset(error.name()) ? unsuitedText(recipe_, place) : unknownFieldText(error.name(), place, query_);
  } catch (const UnknownTime&) {
    return unknownTimeText(place);
  } catch (const Error& error) {
    return error.what();
  }
}

// One file of several may hold only junk, or be the error.log beside access.log, which may well look like CSV or
// syslog.
void Judge::onMisfit(const Place& place) {
  const Schema& schema = *place.schema;
  const bool isStranger =
      schema.isUnstructured() || (variant_.needsWebLog && !schema.isWeb() && schema.reading().header.empty());
  std::string text = currentErrorText(place);
  if (!isStranger || (fileCount_ == 1 && scope_ != Scope::kContinuation && !isPiece(scope_))) failUsage(text);
  const std::lock_guard lock(mutex_);
  if (firstMisfit_.keepFirst(place)) firstMisfitText_ = std::move(text);
}

// Whether a command that reads a far column by default has been given a file with nowhere near that many.
bool Judge::isFarTooNarrow(const Schema& schema, const Counters& counters) const {
  constexpr std::size_t kFewColumns = 3;
  const Preset& preset = variant_.preset;
  const bool readsFarColumn =
      preset.minFields > 0 || (preset.role && !query_.keys.empty() && query_.keys.back().name == preset.role->name);
  return readsFarColumn && schema.reading().width <= kFewColumns && counters[Verdict::kTooFewFields] > 0 &&
         counters[Verdict::kTooFewFields] + counters[Verdict::kSkipped] == counters.lines();
}

Remarks Judge::conclude(const Findings& findings, const Counters& counters, bool isEnd) const {
  const bool hasSeenAll = isEnd && scope_ == Scope::kWhole;
  const Place& bound = findings.firstBound;
  const bool fitsNoFile = firstMisfit_.schema && !bound.schema && scope_ != Scope::kContinuation;
  if (fitsNoFile && !isPiece(scope_)) failUsage(firstMisfitText_);
  if (bound.schema && hasSeenAll && isFarTooNarrow(*bound.schema, counters)) failUsage(unsuitedText(recipe_, bound));

  Remarks remarks{findings.sawRecord};
  if (fitsNoFile) remarks.lacks.push_back({"", firstMisfitText_, firstMisfitText_});
  const std::vector<std::string> typed = question_.fieldNames();
  const auto addLack = [&](const std::string& field, const Findings::FieldUse& use) {
    if (use.isHeld || (recipe_.mayLackFields && std::find(typed.begin(), typed.end(), field) == typed.end())) return;
    Lack& lack = remarks.lacks.emplace_back(lackOf(field, use, query_, findings.isHeld(field)));
    if (isOfPreset(field)) lack.mistake = unsuitedText(recipe_, use.place);
    if (hasSeenAll && !lack.mistake.empty()) failUsage(lack.mistake);
  };
  // A name that could be any word must be in some record of each format. One that a log need not have may be in any.
  for (const auto& [key, use] : findings.fieldsByFormat) {
    if (use.presence == Field::Presence::kIfSpelt) addLack(key.first, use);
  }
  for (const auto& [field, use] : findings.fields) {
    if (use.presence != Field::Presence::kIfSpelt) addLack(field, use);
  }
  if (bound.schema) remarks.format = bound.schema->reading().format;

  Diagnostics diagnostics = findings.diagnostics;
  diagnostics.countedRepeats &= !query_.shape.aggregates.empty();
  remarks.warnings = warningsOn(diagnostics, counters);
  if (!diagnostics.skippedTotals.empty())
    remarks.notes.push_back(
        concat("skipped the row labelled ", quote(diagnostics.skippedTotals), " as the total of the others"));
  for (const LookupTable* table : hasSeenAll ? question_.lookupTables() : std::set<const LookupTable*>()) {
    if (table->isUnmatched())
      remarks.notes.push_back(concat("no key was found in the first column of ", printable(table->path())));
  }
  std::ranges::sort(remarks.notes);
  if (findings.diagnostics.ambiguousTimes > findings.diagnostics.goodTimes && !isPiece(scope_))
    failUsage(remarks.warnings.front());
  return remarks;
}

}  // namespace logmill
