// Infers the parts of a FileFormat that only the values in the first records can show, whatever the format.
#include <algorithm>
#include <ctime>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/batch.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/detect.h"
#include "format/field.h"
#include "format/formats.h"
#include "format/records.h"
#include "format/schema.h"
#include "value/level.h"
#include "value/timestamp.h"
#include "value/written_time.h"

namespace logmill {
namespace {

// A field with its values in the sample. Missing values are left out.
struct SampledField {
  Field field;
  std::vector<std::string> values{};

  // Whether the test holds for at least half of the first values.
  template <typename Test>
  [[nodiscard]] bool mostlyPasses(Test test) const {
    constexpr std::size_t kEnough = 16;
    const std::span first = std::span(values).first(std::min(values.size(), kEnough));
    std::size_t failures = 0;
    for (const std::string& value : first) {
      if (!test(value) && 2 * ++failures > first.size()) return false;
    }
    return !first.empty();
  }
};

std::vector<SampledField> sampleFields(std::string_view lines, const FileFormat& fileFormat, const Fields& fields) {
  constexpr std::size_t kLongestValue = 80;
  std::vector<SampledField> sampled;
  std::deque<Texts> columns;
  ParseRequest request;
  bool isNamed = false;
  for (const Field& field : fields) {
    if (std::ranges::count(request.captures, field.slot, &Capture::slot) > 0) continue;
    sampled.push_back({field});
    request.captures.push_back({field.slot, &columns.emplace_back(), &isNamed, /*isOptional=*/true});
  }
  const std::unique_ptr<Parser> parser = parserOf(fileFormat, request);
  const auto batch = std::make_unique<Batch>();
  for (RecordSplitter splitter(lines, {}, nullptr); splitter.next(*batch);) {
    parser->parse(*batch);
    batch->keepUsed();
    for (std::size_t i = 0; i < sampled.size(); ++i) {
      for (const Row row : batch->rows) {
        const std::string_view value = trim(columns[i][row]);
        if (!isMissing(value)) sampled[i].values.emplace_back(value.substr(0, kLongestValue));
      }
    }
  }
  return sampled;
}

void addSourcesOf(const Field& field, Fields& fields) {
  if (!field.function && !field.isNeverLogged()) fields.push_back(field);
  for (const Field& source : field.sources) addSourcesOf(source, fields);
}

// Returns the columns of a table, or the members of the first records, in their order.
Fields ownFieldsOf(const Schema& schema) {
  constexpr std::size_t kMostFields = 200;
  const FileFormat& fileFormat = schema.fileFormat();
  Fields fields;
  for (std::size_t i = 0; i < std::min(std::max(fileFormat.width, fileFormat.names.size()), kMostFields); ++i) {
    const std::string name = i < fileFormat.names.size() ? fileFormat.names[i] : "";
    fields.push_back(fileFormat.isTable() ? numberedField(name, i) : namedField(name));
  }
  // Nested members go last, since they describe something that the record only mentions.
  if (!fileFormat.isTable())
    std::stable_partition(fields.begin(), fields.end(), [](const Field& field) { return !contains(field.name, "."); });
  return fields;
}

bool isWrittenTime(const std::string& value) {
  const std::optional<WrittenTime> time = isDigits(value) ? std::nullopt : readWrittenTime(value);
  if (!time) return !isDigit(value[0]) && value[0] != '{' && readEpochTime(value);
  // A version such as 1.2.10 looks like a date.
  if (time->form.isAmbiguous) return time->form.hasClock || !contains(value, ".");
  return time->month >= 1 && time->month <= 12 && time->day >= 1 && time->day <= 31 &&
         (time->year == WrittenTime::kNoYear || (time->year >= 1900 && time->year < 2200));
}

bool holdsWrittenTimes(const SampledField& sampled) { return sampled.mostlyPasses(isWrittenTime); }

bool isClock(const std::string& value) { return value.find(':') <= 2 && readWrittenTime("2000-01-01 " + value); }

// Any count or identifier could pass for a time since 1970. So the numbers must be in recent years and close together,
// and the field's name must not say that they are something else.
bool holdsTimesAsNumbers(const SampledField& sampled) {
  constexpr Instant kYear = 366 * kSecondsPerDay * kMicrosPerSecond;
  constexpr Instant kEarliest = 35 * kYear;
  const std::string name = lowerCase(sampled.field.name);
  for (const std::string_view ending : split("id key no num number bytes size count hash phone serial offset", ' ')) {
    if (name.ends_with(ending) && !name.ends_with("nano")) return false;
  }
  const Instant latest = std::time(nullptr) * kMicrosPerSecond + kYear;
  TimeParser parser{Zone()};
  std::optional<Instant> first;
  return sampled.mostlyPasses([&](const std::string& value) {
    const std::size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
    const bool hasLength = digits >= 10 && (digits % 3 == 1 || digits == 14 || digits == 17);
    const std::optional<Instant> time = hasLength ? parser.parse(value) : std::nullopt;
    if (!time || *time < kEarliest || *time > latest) return false;
    if (!first) first = time;
    return std::abs(*time - *first) < kYear;
  });
}

// A time that is written out is better evidence than a number, so it is preferred.
void chooseTimeField(std::span<const SampledField> fields, FileFormat& fileFormat) {
  auto time = std::ranges::find_if(fields, holdsWrittenTimes);
  const bool isWritten = time != fields.end();
  if (!isWritten) time = std::ranges::find_if(fields, holdsTimesAsNumbers);
  if (time == fields.end()) return;
  fileFormat.timeSlot = time->field.slot;
  const bool isDateAlone =
      isWritten && time->mostlyPasses([](const std::string& value) { return !contains(value, ":"); });
  fileFormat.hasClockColumn =
      isDateAlone && fileFormat.isTable() && time + 1 != fields.end() && time[1].mostlyPasses(isClock);
  const auto other = std::find_if(time + 1, fields.end(), holdsWrittenTimes);
  if (other != fields.end() && !time->field.name.empty())
    fileFormat.namesOfTimes = {time->field.name, other->field.name};
}

// A field of outcomes such as "error" and "success" must not pass for levels, so some value must be info or lower.
void chooseLevelField(std::span<const SampledField> fields, FileFormat& fileFormat) {
  const auto isLevel = [](const std::string& value) { return spellingOf(value) != nullptr; };
  const auto isInfoOrLower = [](const std::string& value) {
    const LevelSpelling* const spelling = spellingOf(value);
    return spelling->level <= Level::kInfo && spelling->ambiguity != LevelSpelling::Ambiguity::kOrdinary;
  };
  const auto level = std::ranges::find_if(fields, [&](const SampledField& each) {
    return std::ranges::all_of(each.values, isLevel) && std::ranges::any_of(each.values, isInfoOrLower);
  });
  if (level != fields.end()) fileFormat.levelSlot = level->field.slot;
}

// The file format may already have the order that its layout is known for. That order is kept if it fits the values.
void chooseDateOrder(const SampledField& dates, FileFormat& fileFormat) {
  std::vector<DateOrder> orders = {DateOrder::kDayFirst, DateOrder::kMonthFirst, DateOrder::kYearFirst};
  for (const std::string& value : dates.values) {
    const std::optional<WrittenTime> time = readWrittenTime(value);
    if (!time || !time->form.isAmbiguous) continue;
    const auto isRuledOut = [&](DateOrder order) {
      return !time->inOrder(order) || (order == DateOrder::kYearFirst && !time->form.hasYear);
    };
    // A value that fits no order is bad in any case.
    if (!(isRuledOut(DateOrder::kDayFirst) && isRuledOut(DateOrder::kMonthFirst) && isRuledOut(DateOrder::kYearFirst)))
      std::erase_if(orders, isRuledOut);
  }
  if (std::ranges::count(orders, fileFormat.dateOrder) == 0)
    fileFormat.dateOrder = orders.size() == 1 ? orders[0] : DateOrder::kUnknown;
}

// Looks quickly for a date whose order of day and month is ambiguous, such as 03/04/2024. Most files have none, and are
// spared the parsing of their sample.
bool mayHaveAmbiguousDate(std::string_view text) {
  for (std::size_t at = 1; at + 3 < text.size(); ++at) {
    const char mark = text[at];
    if (mark < '-' || mark > '/' || !isDigit(text[at - 1]) || !isDigit(text[at + 1])) continue;
    const std::size_t start = at >= 2 && isDigit(text[at - 2]) ? at - 2 : at - 1;
    if (start > 0 && (isDigit(text[start - 1]) || isAmong(text[start - 1], "-./:"))) continue;
    std::size_t bytesSeen = 0;
    Cursor cursor(text, bytesSeen, start);
    if (WrittenTime time; takeDateAndClock(cursor, time) && time.form.isAmbiguous) return true;
  }
  return false;
}

bool isSurelyLogged(const std::optional<Field>& field) {
  return field && !field->isNeverLogged() && field->presence != Field::Presence::kUnverified;
}

// In text that is split at blanks, a time may be spread over several words, so it is looked for in the whole line.
void chooseTimeAmongWords(std::string_view lines, FileFormat& fileFormat) {
  const Field first{"time", {Slot::Kind::kFirstTime}};
  const std::size_t timed = sampleFields(lines, fileFormat, {first})[0].values.size();
  const auto total =
      std::ranges::count_if(split(lines, '\n'), [](std::string_view line) { return !trim(line).empty(); });
  if (2 * timed > static_cast<std::size_t>(total)) fileFormat.timeSlot = first.slot;
}

// Notes in the file format which of the named fields mostly hold written times.
void findFieldsOfTimes(std::string_view lines, std::span<const std::string> names, FileFormat& fileFormat) {
  const Schema schema = schemaOf(fileFormat);
  Fields fields;
  for (const std::string& name : names) addSourcesOf(schema.find(name).value_or(Field()), fields);
  if (fields.empty()) return;
  for (const SampledField& each : sampleFields(lines, fileFormat, fields)) {
    if (each.mostlyPasses([](const std::string& value) { return !parseNumber(value) && isWrittenTime(value); }))
      fileFormat.slotsOfTimes.push_back(each.field.slot);
  }
}

// Returns whether the time field holds only times of day, or numbers that are not times.
bool holdsUndatedTimes(std::string_view lines, const FileFormat& fileFormat) {
  Fields fields;
  addSourcesOf(schemaOf(fileFormat).timeField().value_or(Field()), fields);
  const auto isUndated = [](const std::string& value) {
    return isClock(value) || (parseNumber(value) && !TimeParser(Zone()).parse(value));
  };
  const std::vector<SampledField> sampled = sampleFields(lines, fileFormat, fields);
  return std::ranges::any_of(sampled, [](const SampledField& each) { return !each.values.empty(); }) &&
         std::ranges::all_of(sampled,
                             [&](const SampledField& each) { return std::ranges::all_of(each.values, isUndated); });
}

// Finds the time field and the level field if no field has a usual name, and the order of day and month if only one
// order fits every record.
void inferCommonFields(std::string_view lines, FileFormat& fileFormat) {
  const Schema schema = schemaOf(fileFormat);
  const bool namesFields = fileFormat.isTable() || schema.traits().isOpen;
  const bool needsTime = (namesFields || !schema.isWeb()) && !isSurelyLogged(schema.timeField());
  const bool needsLevel =
      !schema.isWeb() && !fileFormat.isTable() && namesFields && !isSurelyLogged(schema.find("level"));
  const bool hasWords =
      fileFormat.isTable() ? fileFormat.dialect.delimiter == Dialect::kBlanks : schema.isUnstructured();
  if (needsTime && hasWords) chooseTimeAmongWords(lines, fileFormat);
  if (namesFields && ((needsTime && !fileFormat.timeSlot) || needsLevel)) {
    const std::vector<SampledField> fields = sampleFields(lines, fileFormat, ownFieldsOf(schema));
    if (needsTime && !fileFormat.timeSlot) chooseTimeField(fields, fileFormat);
    if (needsLevel) chooseLevelField(fields, fileFormat);
  }
  if (!mayHaveAmbiguousDate(lines)) return;

  // The record's time decides the date order. Failing that, the first other field with ambiguous dates does.
  Fields fields;
  if (const std::optional<Field> time = schemaOf(fileFormat).timeField()) addSourcesOf(*time, fields);
  if (namesFields) std::ranges::copy(ownFieldsOf(schema), std::back_inserter(fields));
  if (fileFormat.format == "regex") fields.insert(fields.end(), schema.fields().begin(), schema.fields().end());
  const std::vector<SampledField> sampled = sampleFields(lines, fileFormat, fields);
  const auto dates = std::ranges::find_if(sampled, [](const SampledField& each) {
    return holdsWrittenTimes(each) && std::ranges::any_of(each.values, isAmbiguousDate);
  });
  if (dates != sampled.end()) chooseDateOrder(*dates, fileFormat);
}

}  // namespace

void inferFromValues(std::string_view lines, const FormatOptions& options, FileFormat& fileFormat) {
  inferCommonFields(lines, fileFormat);
  if (!options.rankedNames.empty()) findFieldsOfTimes(lines, options.rankedNames, fileFormat);
  if (options.checksDates) fileFormat.hasUndatedTimes = holdsUndatedTimes(lines, fileFormat);
}

}  // namespace logmill
