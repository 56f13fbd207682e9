#include "commands/diagnostics.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <variant>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "exec/record_binder.h"
#include "format/delimited/header.h"
#include "format/field.h"
#include "format/file_format.h"
#include "functions/geoip.h"
#include "functions/lookup.h"
#include "plan/comparison.h"
#include "plan/definitions.h"
#include "plan/expression.h"
#include "query/hints.h"
#include "value/number.h"
#include "value/time_layout.h"

namespace logmill {
namespace {

std::string readAs(const SourceFile& source) {
  return concat(printable(source.fileName), ", read as ", source.schema->fileFormat().title());
}

std::string describeFields(const Schema& schema) {
  constexpr std::size_t kMostNames = 60;
  const FileFormat& fileFormat = schema.fileFormat();
  if (fileFormat.names.empty() && fileFormat.width > 2) return concat("Its fields are: c1 to c", fileFormat.width);
  std::vector<std::string> names = schema.fieldNames();
  if (names.size() > kMostNames) {
    names.resize(kMostNames);
    names.emplace_back("...");
  }
  for (std::string& name : names) name = fitWidth(printable(name), kMostNames);
  return concat("Its fields are: ", names.empty() ? "_line, and its words as c1, c2 and so on" : join(names, ", "));
}

// Returns advice on an unknown field. It may be a piece of a name that needs backquotes, or be meant as a subtraction.
std::string adviceOnField(const std::string& field, std::span<const std::string> names) {
  if (geoIpFieldNamed(field)) {
    return "; it needs the field ip and a GeoIP database (a MaxMind DB file). Name one with --geoip, or put it in "
           "/var/lib/GeoIP. Free ones are at https://db-ip.com/db/lite.php, https://ipinfo.io/lite and "
           "https://www.maxmind.com";
  }
  for (const std::string& name : names) {
    std::string pieces = name;
    for (const char* const sign : {"+", "*", "/", " - ", " if "}) absl::StrReplaceAll({{sign, "\n"}}, &pieces);
    if (std::ranges::any_of(split(pieces, '\n'), [&](std::string_view piece) { return sameName(piece, field); }))
      return concat("; a name that holds + - * or / needs backquotes, as in `", printable(name), "`");
  }
  const auto isOperand = [&](std::string_view piece) {
    return parseNumber(piece) ||
           std::ranges::any_of(names, [piece](const std::string& name) { return sameName(name, piece); });
  };
  if (contains(field, "-") && std::ranges::all_of(split(field, '-'), isOperand))
    return "; to subtract, put spaces around the -";
  return adviceFor(WordKind::kField, field, names);
}

// Explains how the treatment of a table's first row may have hidden the field's name.
std::string firstRowText(const std::string& field, const SourceFile& source) {
  const std::string& header = source.schema->fileFormat().header;
  const std::string row = quote(join(source.firstRow, ", "));
  if (header.empty() && contains(join(source.firstRow, " "), " HTTP/"))
    return "\nIt looks like a web log with a layout of its own; give the server's format with --log-format";
  if (header.empty() && !source.firstRow.empty()) {
    return concat("\nIts first row, ", row,
                  ", is read as data; use --header if it has the column names, or give names with --columns. A header "
                  "can have at most ",
                  kMostTitles, " lines above it");
  }
  if (!isUtf8(header)) return "\nIts header is not UTF-8; give its encoding with --encoding";
  const auto isField = [&](const std::string& cell) { return sameName(cell, field); };
  if (std::ranges::none_of(source.firstRow, isField)) return "";
  return concat("\n", quote(header), " is as wide as the table, so it is the header and ", row,
                " is data; if it is a title, cut it off with tail -n +2");
}

// Whether the field is the right side of a comparison such as < or >, where the user may have meant a text.
bool isTextOfOrdering(const std::string& field, const Plan& plan) {
  bool isOne = false;
  for (const Expression& condition : plan.find<FilterStage>()->where) {
    condition.forEach([&](const Expression& part) {
      isOne |= part.comparison && part.comparison->kind != Comparison::Kind::kAmong && part.arguments.size() == 2 &&
               part.arguments[1].name == field;
    });
  }
  return isOne;
}

std::string adviceOnUnknown(const std::string& field, const SourceFile& source, const Plan& plan) {
  const auto* const unnest = findStage<UnnestStage>(plan.consumingStages());
  if (unnest != nullptr && std::holds_alternative<WordItems>(unnest->items) && sameName(field, "word"))
    return "; to filter words, use --having";
  std::vector<std::string> names = source.schema->fieldNames();
  if (source.schema->fileFormat().header.empty())
    names.insert(names.end(), source.firstRow.begin(), source.firstRow.end());
  if (plan.scan.extract) {
    for (const Field& extracted : plan.scan.extract->fields()) names.push_back(extracted.name);
  }
  for (const Expression& made : plan.scan.definitions.all()) names.push_back(made.name);
  names.insert(names.end(), {"_line", "_file"});
  if (plan.find<SessionStage>() != nullptr) names.insert(names.end(), kVisitFields.begin(), kVisitFields.end());
  std::erase_if(names, [&](const std::string& name) { return sameName(name, field); });
  if (sameName(field, "count") && plan.find<AggregateStage>() != nullptr && plan.find<FilterStage>()->where.empty())
    return concat(adviceOnField(field, names), "\nIf count is meant as an aggregate inside another, ",
                  kNestedAggregateAdvice);
  for (const Stage& stage : plan.arrayStages()) {
    const auto* const each = std::get_if<UnnestStage>(&stage);
    const auto* const items = each != nullptr ? std::get_if<ArrayItems>(&each->items) : nullptr;
    if (items == nullptr) continue;
    const std::string& array = items->source.baseName();
    if (sameName(array, field) && suggestion(field, names).empty())
      return "; if the file is one object around that array, its items are the records already, so leave out --each";
    if (field.starts_with(array + ".") && items->name != array)
      return concat("; the item's member is ", printable(items->name), printable(field.substr(array.size())));
  }
  if (contains(field, "[")) return "; an item is named by a dot and its number, as in items.0.name";
  // The fields of an array's items are listed by their place, as in items.0.sku.
  for (std::string& name : names) {
    const std::size_t at = name.find(".0.");
    if (at == kNotFound) continue;
    name.erase(at, 2);
    if (sameName(name, field) && plan.arrayStages().empty())
      return concat("; --each ", printable(name.substr(0, at)), " makes a record of each item, which has that field");
  }
  return adviceOnField(field, names);
}

// Returns warnings about values that could be read in two ways, or not at all. A warning about times comes first.
std::vector<std::string> warningsOn(const ValueStats& valueStats, const Counters& counters) {
  std::vector<std::string> warnings;
  if (valueStats.ambiguousTimes > 0) {
    const std::string options = timeFormatOptionsFor(valueStats.ambiguousTime);
    warnings.push_back(concat("the time ", quote(valueStats.ambiguousTime),
                              " could have its day or its month first; give its format",
                              options.empty() ? " with --time-format" : ", as in " + options));
  }
  if (!valueStats.unclearNumber.empty() && counters[Verdict::kBadNumber] > 0) {
    warnings.push_back(concat("the separator in ", quote(valueStats.unclearNumber),
                              " could be for thousands or for decimals, so such numbers are not read; give the decimal "
                              "separator with --decimal-mark . or --decimal-mark ,"));
  }
  if (!valueStats.withoutTotals.empty()) {
    warnings.push_back(concat("a row that looks like the total of the others was counted too; -w ",
                              quote(valueStats.withoutTotals), " leaves it out"));
  }
  const LevelStats& levels = valueStats.levels;
  if (!levels.unknownValue.empty()) {
    warnings.push_back(concat("some records have a level that is not known, such as ", quote(levels.unknownValue),
                              ", so conditions such as level>=warn do not match them; list the values with --by level, "
                              "and match one with level=NUMBER or level~TEXT"));
  }
  if (levels.missing > levels.known) {
    warnings.emplace_back(
        "most records have no level, so conditions such as level>=warn do not match them; write level? to hide this "
        "warning");
  } else if (!levels.unknownWord.empty()) {
    warnings.push_back(concat(
        "some records have no level, but a word such as ", quote(levels.unknownWord),
        " in its place, so conditions such as level>=warn do not match them; write level? to hide this warning"));
  }
  if (valueStats.countedRepeats) {
    warnings.emplace_back(
        "a line that says 'message repeated N times' was counted once; sum(repeats) counts it N times");
  }
  return warnings;
}

// A user may expect a star after = to be a wildcard. A star in quotes gets the note only if nothing matched.
std::set<std::string> notesOnStars(const ParsedQuery& query, const Counters& counters) {
  std::set<std::string> notes;
  query.forEachExpression([&](const Expression& part) {
    if (!part.comparison || part.comparison->textWithStar.empty()) return;
    if (part.comparison->isStarQuoted && counters[Verdict::kUsed] > 0) return;
    notes.insert(concat("the * in ", quote(part.comparison->textWithStar),
                        " is no wildcard; ~ matches a regular expression, as in path~^/api/"));
  });
  return notes;
}

void addNotesOnTimeField(const Schema& schema, const ParsedQuery& query, const Plan& plan,
                         std::vector<std::string>& notes) {
  const std::vector<std::string>& names = schema.fileFormat().namesOfTimes;
  const auto* const series = plan.find<SeriesStage>();
  const bool ordersSeries = series != nullptr && series->order != SeriesStage::Order::kAny && !query.scan.timeField;
  if (names.empty() || !(query.needsRecordTime() || ordersSeries)) return;
  notes.push_back(
      concat("took ", quote(names[0]),
             " as the time, since it is the first field that holds times; use --time-field to choose another, such as ",
             quote(names[1])));
}

// In `state=down and prev(state) over host = up`, the first test leaves no record that could pass the second.
void addNotesOnEarlyTests(const ParsedQuery& query, const Plan& plan, std::vector<std::string>& notes) {
  if (plan.find<SeriesStage>() == nullptr || query.visits) return;
  const auto addFields = [](const Expression& expression, std::set<std::string>& names) {
    expression.forEach([&](const Expression& part) {
      const bool isField = part.kind == Expression::Kind::kField || part.kind == Expression::Kind::kArrayItem;
      if (isField && !part.staticType.isTime()) names.insert(lowerCase(part.name));
    });
  };
  std::set<std::string> tested;
  for (const Expression& condition : findStage<FilterStage>(plan.seriesStages())->where) addFields(condition, tested);
  std::set<std::string> read;
  for (const Expression& condition : query.filter.where) {
    condition.forEach([&](const Expression& over) {
      if (over.seriesFunction && over.arguments.size() > over.seriesFunction->keyCount)
        addFields(over.arguments[0], read);
    });
  }
  for (const std::string& name : read) {
    if (!tested.contains(name)) continue;
    notes.push_back(
        concat(quote(name),
               " is filtered before `over` is computed, so `over` sees only the records that pass; to filter "
               "afterwards, write if(COND,f over KEYS)"));
  }
}

// Returns the warning for an optional field that no record held.
std::string notLoggedText(const std::string& field, const Schema& schema) {
  if (geoIpFieldNamed(field))
    return concat("no database gives ", quote(field), " for any of these addresses, so it is missing");
  if (sameName(field, "_source"))
    return "no line has a prefix that names its source, so '_source' is missing in all of them";
  return concat(
      "no line logs ", quote(field), ", so it is missing in all of them",
      schema.fileFormat().format == "access" ? "; to read fields beyond the combined format, use --log-format" : "");
}

// `wasSeenElsewhere` says that the records of another format hold the field.
MissingField missingFieldOf(const std::string& field, const ScanStats::FieldUse& use, const Plan& plan,
                            bool wasSeenElsewhere) {
  const Schema& schema = *use.source.schema;
  if (use.presence == Field::Presence::kIfLogged) return {field, notLoggedText(field, schema), ""};
  const std::optional<Field> derived = schema.find(field);
  const bool isOfOther = derived && !derived->sources.empty() && !sameName(derived->sources[0].name, field);
  const std::string& format = schema.fileFormat().format;
  const std::string text = concat("unknown field ", quote(field), ": no record ",
                                  wasSeenElsewhere ? concat("in the format ", format, " ") : "", "holds ",
                                  isOfOther ? concat(quote(derived->sources[0].name), ", from which it is made")
                                            : "it" + adviceOnUnknown(field, use.source, plan));
  return {field, text,
          concat(text, "\n", printable(use.source.fileName), " is read as ", schema.fileFormat().title(), ". ",
                 describeFields(schema), "\nIf records may lack it, write ", printable(field), "?"),
          format};
}

std::string unknownFieldText(const std::string& field, const SourceFile& source, const Plan& plan) {
  return concat(
      "unknown field ", quote(field), " in ", readAs(source), adviceOnUnknown(field, source, plan), "\n",
      describeFields(*source.schema),
      plan.find<SessionStage>() != nullptr
          ? concat("\nA visit also has these, but not in --step or --visitor: ", join(kVisitFields, ", "))
          : "",
      isTextOfOrdering(field, plan)
          ? concat("\nAfter < or > a bare word is a field; a text needs quotes, as in '", printable(field), "'")
          : "",
      firstRowText(field, source));
}

std::string likelyVisitorAmong(std::span<const std::string> names) {
  for (const std::string_view word : {"visitor", "user", "customer", "session", "client", "device", "account", "uid"}) {
    const auto found =
        std::ranges::find_if(names, [word](const std::string& name) { return contains(lowerCase(name), word); });
    if (found != names.end()) return contains(*found, " ") ? quote(*found) : printable(*found);
  }
  return "FIELD";
}

std::string unknownTimeText(const SourceFile& source) {
  return concat("no field of ", readAs(source), ", is known to hold the time; name it with --time-field",
                source.schema->isUnstructured()
                    ? ", or give --format app if records that start with a time come further down\n"
                    : "\n",
                describeFields(*source.schema));
}

}  // namespace

std::string timeFormatOptionsFor(std::string_view time) {
  std::vector<std::string> options = layoutsFor(time);
  for (std::string& layout : options) layout = concat("--time-format ", quote(layout));
  return join(options, " or ");
}

std::string unsuitedText(const QueryCommand& command, const SourceFile& source, std::string_view problem) {
  const std::vector<std::string> names = source.schema->fieldNames();
  const auto isPlainKey = [](const std::string& name) {
    return name != "time" && std::ranges::all_of(name, [](char c) { return isAlphanumeric(c) || isAmong(c, "_."); });
  };
  const auto plain = std::ranges::find_if(names, isPlainKey);
  std::string advice(command.adviceSuits.holdsFor(*source.schema) ? command.advice : "{}");
  if (advice.starts_with("{}"))
    advice.replace(0, 2, concat("logmill query --by ", plain == names.end() ? "c1" : *plain));
  if (advice.ends_with(" {}")) advice.replace(advice.size() - 2, 2, likelyVisitorAmong(names));
  return concat(readAs(source), ", does not suit this command: ", command.name, " ",
                problem.empty() ? concat("needs ", command.need) : problem, "\n", describeFields(*source.schema),
                "\nTry: ", advice, "\n`logmill inspect` shows how the file is read");
}

bool QueryChecker::admit(const SourceFile& source) const {
  const Preset* const suited = command_.presetFor(*source.schema, query_);
  // A table that has fewer columns than the other preset requires may not be that kind of log, so it is no error.
  if (suited != nullptr && suited != &preset_ && !suited->isFallback &&
      source.schema->fileFormat().width >= suited->defaults.minFields.value_or(0)) {
    failUsage(unsuitedText(command_, source, "cannot count different kinds of log together"));
  }
  // A report accepts missing fields, so it would count every record of another kind of log as a request.
  return !(command_.mayLackFields && preset_.needsWebLog && !source.schema->isWeb() && source.schema->traits().isOpen);
}

bool QueryChecker::isOfPreset(const std::string& field) const { return std::ranges::count(preset_.fields, field) > 0; }

// Returns the message for the exception that is being handled.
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
void QueryChecker::onBindError(const SourceFile& source) {
  const Schema& schema = *source.schema;
  const bool isOtherKindOfFile =
      schema.isUnstructured() || (preset_.needsWebLog && !schema.isWeb() && schema.fileFormat().header.empty());
  std::string text = currentErrorText(source);
  if (!isOtherKindOfFile || (fileCount_ == 1 && coverage_ != Coverage::kContinuation && coverage_ != Coverage::kPiece))
    failUsage(text);
  const std::lock_guard lock(mutex_);
  if (firstUnbound_.keepFirst(source)) firstUnboundText_ = std::move(text);
}

// Whether the command reads a column such as c13 by default, and the file has only a few columns.
bool QueryChecker::isFarTooNarrow(const Schema& schema, const Counters& counters) const {
  constexpr std::size_t kFewColumns = 3;
  const auto* const aggregate = plan_.find<AggregateStage>();
  const bool readsFarColumn = preset_.defaults.minFields || (preset_.alias && !aggregate->keys.empty() &&
                                                             aggregate->keys.back().name == preset_.alias->name);
  return readsFarColumn && schema.fileFormat().width <= kFewColumns && counters[Verdict::kTooFewFields] > 0 &&
         counters[Verdict::kTooFewFields] + counters[Verdict::kSkipped] == counters.lines();
}

Diagnostics QueryChecker::diagnose(const ScanStats& scanStats, const Counters& counters, bool isEnd) const {
  const bool hasSeenAll = isEnd && coverage_ == Coverage::kAll;
  const SourceFile& bound = scanStats.firstFile;
  const bool fitsNoFile = firstUnbound_.schema && !bound.schema && coverage_ != Coverage::kContinuation;
  if (fitsNoFile && coverage_ != Coverage::kPiece) failUsage(firstUnboundText_);
  if (bound.schema && hasSeenAll && isFarTooNarrow(*bound.schema, counters)) failUsage(unsuitedText(command_, bound));
  // A table of events may happen to have a page and a status, and then loses every row to the rules for web logs.
  if (preset_.suitsWithPage && hasSeenAll && bound.schema && !bound.schema->isWeb() &&
      !query_.visits->visitor.empty() && counters[Verdict::kUsed] == 0 && counters[Verdict::kFiltered] > 0) {
    failUsage(concat(readAs(bound),
                     ", has a page and a status as a web log does, but no record is a page view with a status of 2xx "
                     "or 304; give --page FIELD to count every record as a page view"));
  }

  Diagnostics diagnostics{scanStats.sawRecord};
  if (bound.schema) addNotesOnTimeField(*bound.schema, query_, plan_, diagnostics.notes);
  addNotesOnEarlyTests(query_, plan_, diagnostics.notes);
  if (fitsNoFile) diagnostics.missingFields.push_back({"", firstUnboundText_, firstUnboundText_});
  const std::vector<std::string> typed = query_.fieldNames();
  const auto addIfMissing = [&](const std::string& field, const ScanStats::FieldUse& use) {
    if (use.wasSeen || (command_.mayLackFields && std::ranges::count(typed, field) == 0)) return;
    MissingField& missing =
        diagnostics.missingFields.emplace_back(missingFieldOf(field, use, plan_, scanStats.wasSeen(field)));
    if (isOfPreset(field)) missing.mistake = unsuitedText(command_, use.source);
    if (hasSeenAll && !missing.mistake.empty()) failUsage(missing.mistake);
  };
  // A name that the format cannot verify must be in some record of each format. A known but optional field only has to
  // be in one record of any format.
  ValueStats valueStats = scanStats.valueStats;
  for (const auto& [key, use] : scanStats.fieldsByFormat) {
    if (use.presence != Field::Presence::kUnverified) continue;
    if (!scanStats.isExcused(key.first, use)) {
      addIfMissing(key.first, use);
      continue;
    }
    diagnostics.notes.push_back(
        concat(printable(use.source.fileName), " is a web log with no levels, so its records are filtered out"));
    valueStats.levels.missing = 0;
  }
  for (const auto& [field, use] : scanStats.fields) {
    if (use.presence != Field::Presence::kUnverified) addIfMissing(field, use);
  }
  if (bound.schema) diagnostics.format = bound.schema->fileFormat().format;

  valueStats.countedRepeats &= plan_.find<AggregateStage>() != nullptr;
  diagnostics.warnings = warningsOn(valueStats, counters);
  if (!valueStats.skippedTotals.empty())
    diagnostics.notes.push_back(
        concat("skipped the row labelled ", quote(valueStats.skippedTotals), " as the total of the others"));
  for (const LookupTable* table : query_.lookupTables()) {
    if (!hasSeenAll || table->misses() == 0) continue;
    diagnostics.notes.push_back(
        concat(counted(table->misses(), "record"), " had no row in ", printable(table->path()),
               ", whose first column holds the keys. lookup() gave the key itself for those; a fourth "
               "argument sets a default, as in lookup(f,'FILE',2,'other')"));
  }
  std::ranges::move(notesOnStars(query_, counters), std::back_inserter(diagnostics.notes));
  std::ranges::sort(diagnostics.notes);
  if (scanStats.valueStats.ambiguousTimes > scanStats.valueStats.goodTimes && coverage_ != Coverage::kPiece)
    failUsage(diagnostics.warnings.front());
  return diagnostics;
}

}  // namespace logmill
