#include "exec/record_binder.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/arena.h"
#include "base/text/utf8.h"
#include "format/delimited/columns.h"
#include "format/delimited/totals.h"
#include "format/file_format.h"
#include "format/formats.h"
#include "format/line_pattern.h"
#include "format/structured/common_fields.h"
#include "functions/catalog.h"
#include "functions/escapes.h"
#include "functions/geoip.h"
#include "input/paths.h"
#include "value/column.h"
#include "value/number.h"
#include "value/written_time.h"
#include "value/zone_names.h"

namespace logmill {
namespace {

void tagTexts(Rows rows, Column& column, Arena& /*scratch*/) {
  for (const Row row : rows) column.tags[row] = isMissing(column.texts[row]) ? Tag::kMissing : Tag::kText;
}

bool holdsWrittenTimes(const Field& field, const FileFormat& fileFormat) {
  return field.function
             ? field.function == Function::kFirstPresent && holdsWrittenTimes(field.sources.front(), fileFormat)
             : std::ranges::count(fileFormat.slotsOfTimes, field.slot) > 0;
}

// A parser may give a record a level that its text only implies.
bool isLoggedText(const Field& field) {
  return field.slot.kind != Slot::Kind::kFolder && !sameName(field.name, "level") &&
         !sameName(field.slot.name, "level");
}

const std::string& timeLayoutOf(const Schema& schema, const ScanOptions& options) {
  return options.timeFormat.empty() ? schema.traits().timeLayout : options.timeFormat;
}

}  // namespace

// A time that comes from an envelope, or from another logger's line, has its own layout. So other layouts are refused
// only if --time-format is given and there is no envelope.
TimeParser timeParserOf(const Schema& schema, const ScanOptions& options) {
  const FileFormat& fileFormat = schema.fileFormat();
  const std::string ofFile =
      !fileFormat.zone.empty() ? fileFormat.zone : (schema.traits().timesAreUtc ? "UTC" : "local");
  const bool isOnlyLayout = fileFormat.envelopes.empty() && !options.timeFormat.empty();
  return TimeParser(options.inputZone ? *options.inputZone : Zone::named(ofFile),
                    {.layout = timeLayoutOf(schema, options),
                     .others = isOnlyLayout ? TimeParser::Others::kRefused : TimeParser::Others::kRead,
                     .dateOrder = fileFormat.dateOrder,
                     .isZoneGiven = options.inputZone.has_value(),
                     .zoneOfDays = options.outputZone});
}

RecordBinder::RecordBinder(const Schema& schema, const ScanOptions& options, Batch& batch)
    : Binder(Zone()), schema_(schema), options_(options), batch_(batch) {}

// A column's name in a header may itself end in a question mark.
std::optional<std::string> RecordBinder::nameFor(const Expression& field) const {
  if (field.isOptional && schema_.logs(field.name + "?")) return field.name + "?";
  return options_.alias && sameName(field.name, options_.alias->name) ? options_.alias->fieldIn(schema_) : field.name;
}

std::optional<Field> RecordBinder::fieldFor(const Expression& field) const {
  const std::optional<std::string> name = nameFor(field);
  return name ? schema_.find(*name) : std::nullopt;
}

Node& RecordBinder::bindAsLogged(const Expression& expression) {
  if (expression.kind != Expression::Kind::kField) return bind(expression);
  if (options_.provides(expression.name)) return bindProvided(expression.name);
  if (sameName(expression.name, "pattern") && !schema_.logs("pattern")) return bind(maskOfMessage());
  const bool hasDeclaredFields = schema_.fileFormat().isTable() || !schema_.fileFormat().pattern.empty();
  if (sameName(expression.name, "exception") && !(hasDeclaredFields && schema_.logs("exception")))
    return bindException();
  if (const std::string name = nameFor(expression).value_or(""); name != expression.name) {
    if (const std::optional<Expression> made = options_.definitions.find(name)) return bind(*made);
  }
  if (options_.hasGeoIpField(expression.name, schema_)) return bindGeoIpField(expression);
  usesRepeats_ |= sameName(expression.name, "repeats");
  const std::optional<Field> field = fieldFor(expression);
  if (!field && !expression.isOptional) {
    const bool isTime = sameName(expression.name, "time") && !isTimeField(expression);
    if (isTime && (options_.timeField || schema_.timeField())) return bindLoggedTime();
    throw UnknownField(expression.name);
  }
  if (expression.staticType.unit == Unit::kSeconds && field && field->secondsExponent != 0)
    valueStats_.hasUnsureSeconds = true;
  return expression.isOptional ? bindField(field.value_or(Field{.name = expression.name}))
                               : bindUsed(expression.name, *field);
}

Node& RecordBinder::bindLeaf(const Expression& leaf) {
  if (leaf.kind == Expression::Kind::kRecordTime) return asTime(bindFileTime());
  if (leaf.kind == Expression::Kind::kTimeIfAny) return bindTimeIfAny();
  if (leaf.kind == Expression::Kind::kArrayItem) return bindArrayItem(leaf);
  if (leaf.kind == Expression::Kind::kOver)
    failUsage(concat(quote(leaf.name), " is needed before the series are made; `over` cannot be used in this field"));
  if (leaf.kind == Expression::Kind::kPageTotal)
    failUsage("any() is about a whole visit, so it cannot choose page views, visitors or steps");
  Node& logged = bindAsLogged(leaf);
  const bool isSize = !options_.provides(leaf.name) && fieldFor(leaf).value_or(Field()).isSize;
  return isSize ? call("size " + leaf.canonical, Function::kZeroIfMissing, {}, {&logged}) : logged;
}

void RecordBinder::declareArray(const std::string& name, bool isJson) {
  Array& array = arrays_.emplace_back(Array{isJson});
  bindField(numberedField(name, 0), parserOfArray(arrays_.size() - 1), &array.ofItem);
}

Node& RecordBinder::bindArrayItem(const Expression& item) {
  if (item.column >= arrays_.size())
    failUsage(concat(quote(item.name), " is needed before --each has made it; give the item another name with `as`"));
  Field field = item.member.empty() ? numberedField("", 0) : namedField(item.member);
  field.name = item.name;
  std::vector<Captured*> captures;
  Node& node = bindField(field, parserOfArray(item.column), &captures);
  if (!item.member.empty() && !item.isOptional) {
    uses_.push_back({.name = item.name,
                     .presence = Field::Presence::kUnverified,
                     .captures = std::move(captures),
                     .item = arrays_[item.column].ofItem[0]});
  }
  return node;
}

std::vector<Texts*> RecordBinder::leafTexts() {
  std::vector<Texts*> texts = {&batch_.lines};
  for (const Captured& captured : captured_) texts.push_back(&captured.node->column().texts);
  return texts;
}

void RecordBinder::restartBatch(const Selection& rows, Arena& scratch, bool isObserved) {
  startBatch(rows, scratch, isObserved);
  noteValues(rows);
}

bool RecordBinder::lacksItemMember() const {
  return !arrays_.empty() &&
         std::ranges::any_of(uses_, [](const Use& use) { return use.item != nullptr && !use.wasSeen(); });
}

Node& RecordBinder::bindException() {
  const auto bindOwn = [this](const std::string& name) { return &bindField(schema_.find(name).value_or(Field())); };
  std::vector<Node*> texts = {bindOwn("exception"), &bindProvided("_line")};
  // Each line of a stack trace may have an envelope, so the message, which has none, is tried before the line.
  if (!schema_.fileFormat().envelopes.empty()) texts.insert(texts.end() - 1, bindOwn("message"));
  texts.push_back(&bindProvided(std::string(kLoggedExceptionField)));
  return call("exception", Function::kException, {}, texts, Node::Traits{.name = "exception"});
}

// A field that is only derived from one that --set defines never hides a column or a member of the file.
Node& RecordBinder::bindDefinition(const Expression& defined) {
  const auto isIt = [&](const std::string& name) { return sameName(name, defined.name); };
  if (defined.isDerived && std::ranges::any_of(schema_.fileFormat().names, isIt))
    return bind(Expression::ofField(defined.name));
  Node& node = bind(*defined.definition);
  uses_.push_back({lowerCase(defined.name), Field::Presence::kAlways, {}});
  return node;
}

// Any word could be a field's name in JSON, so after = only the column names of a table count.
void RecordBinder::rejectAmbiguousWord(const Comparison& comparison) const {
  const std::optional<Comparison::AmbiguousWord>& ambiguousWord = comparison.ambiguousWord;
  const auto isField = [&](const std::string& word) {
    if (comparison.kind != Comparison::Kind::kAmong) return schema_.logs(word);
    const auto isIt = [&](const std::string& name) { return sameName(name, word); };
    return schema_.fileFormat().isTable() && std::ranges::any_of(schema_.fileFormat().names, isIt);
  };
  if (ambiguousWord && std::ranges::all_of(ambiguousWord->fields, isField)) failUsage(ambiguousWord->error);
  if (!comparison.errorInWebLog.empty() && schema_.logs("path") && schema_.logs("status"))
    failUsage(comparison.errorInWebLog);
}

// In a format that allows any name, a later record may have its own field of this name, which then takes precedence.
Node& RecordBinder::bindGeoIpField(const Expression& field) {
  const std::size_t number = geoIpFieldNamed(field.name).value_or(0);
  const std::string key = concat("geoip ", number);
  const Node::Traits traits{.name = field.name};
  Node* node = &call(key, Function::kGeoIp, {.numbers = {static_cast<int>(number)}, .geoIp = options_.geoIp},
                     {&bind(options_.definitions.find("ip").value_or(Expression::ofField("ip")))}, traits);
  if (const std::optional<Field> own = schema_.find(field.name)) {
    node = &call(concat(key, " or ", field.name), Function::kFirstPresent, {}, {&bindField(*own), node}, traits);
  }
  if (!field.isOptional) uses_.push_back({field.name, Field::Presence::kIfLogged, {}, node});
  return *node;
}

// Hive writes a character that a path cannot hold as %2F, and leaves + as it is.
Node& RecordBinder::bindFolder(const std::string& name, const Node::Traits& traits) {
  return shared("folder " + name, traits, [this, name](Rows rows, Column& out, Arena& scratch) {
    const std::string_view value = scratch.copy(percentDecoded(folderValueIn(batch_.origin.name, name)));
    for (const Row row : rows) out.setText(row, value);
  });
}

Node& RecordBinder::bindProvided(const std::string& name) {
  Node::Traits traits{.decimalMark = schema_.fileFormat().decimalMark, .name = name};
  if (sameName(name, "_line")) {
    traits.joints = "";
    return shared("_line", traits, [this](Rows rows, Column& out, Arena&) {
      for (const Row row : rows) out.setText(row, batch_.lines[row]);
    });
  }
  if (name == kLoggedExceptionField)
    return bindField({name, schema_.fileFormat().format == "jsonl" ? exceptionSlotOfAnyLog() : Slot()});
  if (sameName(name, "_pattern")) return bind(options_.definitions.find("pattern").value_or(maskOfMessage()));
  if (sameName(name, "_file")) {
    return shared("_file", traits, [this](Rows rows, Column& out, Arena& scratch) {
      const std::string_view file = scratch.copy(batch_.origin.name);
      for (const Row row : rows) out.setText(row, file);
    });
  }
  return bindField(*fieldNamed(options_.extract->fields(), name), ParserKind::kExtract);
}

Node& RecordBinder::bindUsed(const std::string& name, const Field& field) {
  std::vector<Captured*> captures;
  Node& node = bindField(field, ParserKind::kFormat, &captures);
  for (Captured* const captured : captures) captured->isOptional = false;
  uses_.push_back({name, field.presence, std::move(captures), field.isHeldByValue ? &node : nullptr});
  return node;
}

Node& RecordBinder::bindField(const Field& field, ParserKind parser, std::vector<Captured*>* captures) {
  const bool isOfArray = parser >= ParserKind::kFirstArray;
  const bool isJsonItem =
      isOfArray && arrays_[static_cast<std::size_t>(parser) - static_cast<std::size_t>(ParserKind::kFirstArray)].isJson;
  const bool isOfJson =
      (parser == ParserKind::kFormat || isJsonItem) && schema_.traits().isOpen && !schema_.fileFormat().isTable();
  const Node::Traits traits{
      .decimalMark = isJsonItem ? DecimalMark::kUnspecified : schema_.decimalMarkOf(isOfArray ? Slot() : field.slot),
      .secondsExponent = field.secondsExponent,
      .noAnswerCode = noAnswerCodeOf(field),
      .isTime = field.isTime,
      .holdsWrittenTimes = holdsWrittenTimes(field, schema_.fileFormat()),
      .jsonLines = isOfJson ? &batch_.lines : nullptr,
      .name = field.name,
      .joints = isLoggedText(field) ? std::optional<std::string>("") : std::nullopt};
  const std::string key = concat(static_cast<int>(parser), " ", identityOf(field));
  // Two fields may read the same slot and interpret it differently.
  const std::string meaning = concat(key, " ", field.isTime, " ", field.secondsExponent.value_or(1));
  if (field.isNeverLogged()) {
    return shared(meaning, traits, [](Rows rows, Column& out, Arena&) {
      for (const Row row : rows) out.set(row, Tag::kMissing);
    });
  }
  if (field.slot.kind == Slot::Kind::kFolder) return bindFolder(field.slot.name, traits);
  if (field.function) {
    std::vector<Node*> sources;
    sources.reserve(field.sources.size());
    for (const Field& source : field.sources) sources.push_back(&bindField(source, parser, captures));
    return call(meaning, *field.function, field.constants, sources, traits);
  }

  Node& node = shared(key, traits, tagTexts);
  Captured*& captured = captureOf_[&node];
  if (captured == nullptr) captured = &captured_.emplace_back(Captured{parser, field.slot, &node});
  if (captures != nullptr) captures->push_back(captured);
  if (isOfArray) node.column().texts.fill(kEmpty);  // The parser of records does not fill an array's columns.
  const bool meansTheSame =
      node.traits().isTime == traits.isTime && node.traits().secondsExponent == traits.secondsExponent;
  return meansTheSame ? node : call(meaning, Function::kFirstPresent, {}, {&node}, traits);
}

Node* RecordBinder::bindHidden(std::string_view name) {
  const Field* const field = schema_.listed(name);
  return field != nullptr ? &bindField(*field) : nullptr;
}

Node& RecordBinder::bindRecordTime() { return *(recordTime_ = &asTime(bindLoggedTime())); }

Node& RecordBinder::bindLoggedTime() {
  if (!options_.timeField) return bindFileTime();
  const Expression& time = *options_.timeField;
  const bool isLogged = time.kind == Expression::Kind::kField && !options_.definitions.find(time.name);
  const std::optional<Field> field = isLogged ? schema_.find(time.name) : std::nullopt;
  const std::optional<Field> zoned = field ? schema_.inZoneOfItsName(*field) : std::nullopt;
  return zoned ? bindUsed(time.name, *zoned) : bindAsLogged(time);
}

Node& RecordBinder::bindFileTime() {
  if (options_.provides("time")) return bindProvided("time");
  if (const std::optional<Field> field = schema_.zonedTimeField(); field && !field->isNeverLogged()) {
    if (const std::size_t at = field->slot.name.find(".0."); options_.hasArrayItems && at != kNotFound) {
      failUsage(concat("the only time found is ", quote(field->slot.name),
                       ", that of an array's first item; give --time-field ",
                       printable(std::string(field->slot.name).erase(at, 2)), " for each item's own"));
    }
    return bindUsed("time", *field);
  }
  // A later header in the file may add a time column.
  if (schema_.traits().isOpen && schema_.fileFormat().isTable())
    return bindUsed("time", {.name = "time", .presence = Field::Presence::kUnverified});
  throw UnknownTime();
}

bool RecordBinder::knowsTimeField() const {
  const std::optional<Field> field = schema_.timeField();
  return options_.timeField || options_.provides("time") ||
         (field && !field->isNeverLogged() && field->presence == Field::Presence::kAlways);
}

Node& RecordBinder::bindTimeIfAny() {
  const bool isKnown = knowsTimeField();
  return shared("time if any", {.type = Type::kTime},
                [this, logged = isKnown ? &asText(bindLoggedTime()) : nullptr,
                 parser = isKnown ? timeParser() : TimeParser(Zone())](Rows rows, Column& out, Arena&) mutable {
                  const Column* const texts = logged != nullptr ? &logged->values(rows) : nullptr;
                  for (const Row row : rows) {
                    const bool isThere = texts != nullptr && texts->tags[row] == Tag::kText;
                    const std::optional<Instant> time =
                        isThere ? parser.parse(texts->texts[row], batch_.origin.modifiedSeconds) : std::nullopt;
                    out.setNumber(row, secondsOf(time.value_or(0)), time ? Tag::kTime : Tag::kMissing);
                  }
                });
}

std::string_view RecordBinder::timeLayout() const { return timeLayoutOf(schema_, options_); }

bool RecordBinder::readTime(std::string_view text, Instant& time) {
  if (!timeParser_) timeParser_ = timeParser();
  const bool isRead = timeParser_->read(text, time, batch_.origin.modifiedSeconds);
  if (isRead) {
    ++valueStats_.goodTimes;
  } else {
    noteUnreadTime(text);
  }
  return isRead;
}

std::size_t RecordBinder::readSameMinute(std::string_view model, const Column& in, Rows rows, Column& out) {
  const std::size_t count = timeParser_ ? timeParser_->readSameMinute(model, in, rows, out) : 0;
  valueStats_.goodTimes += count;
  return count;
}

[[gnu::noinline]] void RecordBinder::noteUnreadTime(std::string_view text) {
  if (const std::string& zone = timeParser_->unknownZone(); !zone.empty()) {
    failUsage(concat("the time ", quote(text), " in ", printable(batch_.origin.name), " is in the zone ", quote(zone),
                     isZoneAbbreviation(zone)
                         ? ", which could be one of several; name the one that is meant, as in "
                           "--input-tz America/Chicago for CST"
                         : ", which is not known; name its zone with --input-tz, as in --input-tz +03:00"));
  } else if (options_.timeFormat.empty() && isAmbiguousDate(text) && valueStats_.ambiguousTimes++ == 0) {
    valueStats_.ambiguousTime = text;
  }
}

void RecordBinder::noteUnclearNumber(std::string_view text) {
  const DecimalMark mark = schema_.fileFormat().decimalMark;
  const bool isMarkGiven = mark == DecimalMark::kPoint || mark == DecimalMark::kComma;
  if (valueStats_.unclearNumber.empty() && !isMarkGiven) valueStats_.unclearNumber = text;
}

ParseRequest RecordBinder::requestFor(ParserKind parser) {
  ParseRequest request{.captures = {}, .leastColumns = options_.minFields};
  for (Captured& captured : captured_) {
    if (captured.parser == parser)
      request.captures.push_back(
          {captured.slot, &captured.node->column().texts, &captured.wasSeen, captured.isOptional});
  }
  return request;
}

void RecordBinder::start() {
  if (!usesRepeats_) repeats_ = bindHidden(kRepeatsField);
  parser_ = parserOf(schema_.fileFormat(), requestFor(ParserKind::kFormat));
  if (options_.extract)
    extractor_ =
        std::make_unique<PatternParser>(options_.extract, requestFor(ParserKind::kExtract), Verdict::kFiltered);
}

void RecordBinder::parse(Sharing sharing) {
  assert(parser_ != nullptr);
  if (loggedLines_) *loggedLines_ = batch_.lines;
  parser_->parse(batch_);
  batch_.keepUsed();
  if (sharing == Sharing::kAllRecords) records_ = batch_.rows;
  if (batch_.rows.size() < batch_.size && schema_.fileFormat().totals == FileFormat::Totals::kSkipped)
    noteTotals(firstRows(batch_.size), Verdict::kSkipped);
  sawRecord_ |= !batch_.rows.empty();
  for (Captured& captured : captured_) {
    if (captured.wasSeen || captured.parser != ParserKind::kFormat) continue;
    captured.wasSeen = std::any_of(batch_.rows.begin(), batch_.rows.end(),
                                   [&](Row row) { return !captured.node->column().texts[row].empty(); });
  }
  if (extractor_) {
    const std::size_t records = batch_.rows.size();
    extractor_->parse(batch_);
    batch_.keepUsed();
    if (sharing == Sharing::kAllRecords) clearUnextracted();
    if (batch_.rows.size() < records) {
      batch_.filteredByStep[kParsingStep] =
          static_cast<std::uint16_t>(std::count(batch_.verdicts.begin(), batch_.verdicts.end(), Verdict::kFiltered));
    }
  }
  if (sharing == Sharing::kSeveral) records_ = batch_.rows;
  startBatch(sharing == Sharing::kOneQuery ? batch_.rows : records_, batch_.scratch);
  noteValues(batch_.rows);
}

void RecordBinder::noteValues(Rows rows) {
  for (Use& use : uses_) {
    if (use.valueNode == nullptr || use.hadValue) continue;
    const Column& values = use.valueNode->values(rows);
    use.hadValue = std::ranges::any_of(rows, [&](Row row) { return values.tags[row] != Tag::kMissing; });
  }
}

// The parser of --extract leaves the values of a record that it does not match undefined.
void RecordBinder::clearUnextracted() {
  for (const Captured& captured : captured_) {
    for (const Row row : captured.parser == ParserKind::kExtract ? Rows(records_) : Rows()) {
      if (batch_.verdicts[row] != Verdict::kUsed) captured.node->column().texts[row] = kEmpty;
    }
  }
}

void RecordBinder::noteVerdicts() {
  if (schema_.fileFormat().totals == FileFormat::Totals::kInDoubt) noteTotals(batch_.rows, Verdict::kUsed);
  if (repeats_ == nullptr || valueStats_.countedRepeats) return;
  valueStats_.countedRepeats = std::ranges::any_of(batch_.rows, [this](Row row) {
    const std::string_view count = repeats_->column().texts[row];
    return !count.empty() && count != "1" && batch_.verdicts[row] == Verdict::kUsed;
  });
}

void RecordBinder::noteTotals(Rows rows, Verdict verdict) {
  const Dialect dialect = schema_.fileFormat().dialect;
  std::vector<std::string_view> cells;
  for (const Row row : rows) {
    const std::string_view line = batch_.lines[row];
    if (!mayBeRowOfTotals(line, dialect.delimiter) || batch_.verdicts[row] != verdict ||
        line == schema_.fileFormat().header || splitCells(line, dialect, cells, batch_.scratch))
      continue;
    const bool isUsed = verdict == Verdict::kUsed;
    // In a table with no header, only the last row is in doubt, and there any label deserves the warning.
    const bool isStrict = isUsed && !schema_.fileFormat().header.empty();
    if (const std::optional<std::size_t> label = isStrict ? labelOfLikelyTotalsIn(cells) : labelOfTotalsIn(cells)) {
      ++rowsOfTotals_;
      isUsed ? keepExample(valueStats_.withoutTotals, concat("c", *label + 1, "!=\"", cells[*label], "\""))
             : keepExample(valueStats_.skippedTotals, cells[*label]);
    }
  }
}

bool RecordBinder::Use::wasSeen() const {
  return presence == Field::Presence::kAlways ||
         (valueNode != nullptr ? hadValue : std::ranges::any_of(captures, &Captured::wasSeen));
}

std::vector<RecordBinder::FieldUse> RecordBinder::fieldUses() const {
  std::vector<FieldUse> uses;
  uses.reserve(uses_.size());
  for (const Use& use : uses_) {
    if (use.isDue()) uses.push_back({use.name, use.presence, use.wasSeen()});
  }
  return uses;
}

bool RecordBinder::hasSeenFields(Field::Presence least) const {
  return sawRecord_ &&
         std::ranges::all_of(uses_, [least](const Use& use) { return use.presence < least || use.wasSeen(); });
}

std::size_t RecordBinder::columnsNeeded() const {
  const Slot::Kind ofColumns = schema_.fileFormat().isTable() ? Slot::Kind::kNumbered : Slot::Kind::kWord;
  std::size_t columns = options_.minFields;
  for (const Captured& captured : captured_) {
    if (captured.slot.kind == ofColumns && !captured.isOptional) columns = std::max(columns, captured.slot.number + 1);
  }
  return columns;
}

void RecordBinder::noteUnreadRecords(std::uint64_t withTimes) {
  sawRecord_ = true;
  valueStats_.goodTimes += withTimes;
}

}  // namespace logmill
