#include "format/structured/common_fields.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "base/text/text.h"
#include "format/field.h"
#include "format/vocabulary.h"
#include "functions/catalog.h"
#include "functions/levels.h"

namespace logmill {
namespace {

// The names that logs use for one common field. A record's value comes from the first of these names that it has.
struct Names {
  // These names have the same meaning in any log, so they are looked for in every record.
  std::vector<std::string> sure;
  // One of these is used only if the log's first records have it, spelt exactly so, and have none of the sure names.
  std::vector<std::string> others;
};

const Names kTimes = {
    {"timestamp", "@timestamp", "ts", "__REALTIME_TIMESTAMP", "@t", "asctime", "timeMillis", "timeUnixNano"},
    {"t.$date", "start_time", "eventTime", "event_time", "log_time", "logtime", "instant.epochSecond",
     "record.time.timestamp", "t", "T"}};
// Fields that hold the level as a word come before those that may hold a number.
const Names kLevels = {{"levelname", "level_name", "severityText", "severity_text", "LevelDisplayName", "severity",
                        "lvl", "log.level", "loglevel", "log_level", "@level", "@l"},
                       {"PRIORITY", "error_severity", "fields.level", "@fields.level", "@fields.lvl",
                        "record.level.name", "jsonPayload.level", "s", "L"}};
const Names kMessages = {{"msg", "@message", "@m", "@mt", "short_message", "textPayload", "jsonPayload.message",
                          "RenderedMessage", "body.stringValue"},
                         {"fields.message", "fields.msg", "@fields.message", "@fields.msg", "record.message",
                          "MessageTemplate", "event", "body", "Body", "log", "M"}};

Field firstOf(const std::string& name, std::span<const std::string> names, Field::Presence presence) {
  return {.name = name,
          .slot = {Slot::Kind::kNamed, 0, names.front(), {names.begin() + 1, names.end()}},
          .presence = presence};
}

// Returns a field that reads the alternative names which this log may use in place of `name`.
Field otherFieldFor(const std::string& name, const Names& names, const Schema& schema) {
  const std::vector<std::string>& seen = schema.fileFormat().names;
  const auto isSeen = [&](const std::string& each) { return schema.listed(each) != nullptr; };
  std::vector<std::string> wanted = names.sure;
  std::stable_partition(wanted.begin(), wanted.end(), isSeen);
  const auto other = std::find_first_of(names.others.begin(), names.others.end(), seen.begin(), seen.end());
  if (!isSeen(name) && !isSeen(wanted.front()) && other != names.others.end()) wanted.insert(wanted.begin(), *other);
  return firstOf(name, wanted, isSeen(wanted.front()) ? Field::Presence::kAlways : Field::Presence::kUnverified);
}

// A field that the log itself calls `time` keeps its meaning, even if it is a duration.
void addTime(const Schema& schema, Fields& fields) {
  std::optional<Field> known = schema.timeField();
  if (known && (known->isNeverLogged() || known->presence == Field::Presence::kUnverified)) known.reset();
  const Field* const own = known ? fieldNamed(fields, "time") : nullptr;
  Field time = otherFieldFor("time", kTimes, schema);
  if (own != nullptr && (own->isTime || known->name != own->name)) return;
  if (known && known->function) return;
  const std::optional<Slot> first = known ? known->slot : schema.fileFormat().timeSlot;
  if (first && first->name != time.slot.name) {
    time.slot.otherNames.insert(time.slot.otherNames.begin(), std::exchange(time.slot.name, first->name));
    time.presence = known ? known->presence : Field::Presence::kAlways;
  }
  if (time.presence == Field::Presence::kUnverified) return;
  if (own != nullptr) {
    time.name = own->name;
  } else {
    time.slot.otherNames.emplace_back("time");
    time.isTime = true;
    time.isWeb = schema.isWeb();
  }
  setField(fields, std::move(time));
}

// The fields that a record's level is chosen from, each with its scale. The first is the log's own `level`.
class LevelCandidates {
 public:
  explicit LevelCandidates(const Schema& schema) : schema_(schema) {
    const bool isTable = schema.fileFormat().isTable();
    add(schema.find("level").value_or(Field{.name = "level"}));
    std::vector<std::string> unseen;
    for (const std::string& name : kLevels.sure) {
      if (const Field* const field = seen(name)) {
        add(*field);
      } else {
        unseen.push_back(name);
      }
    }
    if (const Field other = otherFieldFor("level", kLevels, schema);
        !isTable && std::ranges::count(kLevels.others, other.slot.name) > 0)
      add(*seen(other.slot.name));
    if (const std::optional<Slot>& slot = schema.fileFormat().levelSlot) add({"level", *slot});
    if (!isTable && !unseen.empty()) add(firstOf("level", unseen, Field::Presence::kUnverified));
    for (std::size_t scale = 0; scale < levelScales().size(); ++scale) addScale(static_cast<int>(scale));
  }

  [[nodiscard]] bool hasJustOwn() const { return fields.size() == 1 && scales[0] == kNoLevelScale; }

  [[nodiscard]] Field level() const {
    Field field{
        .name = fields[0].name, .function = Function::kLevel, .sources = fields, .constants = {.numbers = scales}};
    field.presence = Field::Presence::kUnverified;
    for (const Field& source : fields) {
      if (!source.isNeverLogged()) field.presence = std::min(field.presence, source.presence);
    }
    return field;
  }

  Fields fields;
  std::vector<int> scales;

 private:
  [[nodiscard]] const Field* seen(std::string_view name) const { return schema_.listed(name); }

  void add(const Field& field) {
    fields.push_back(field);
    scales.push_back(kNoLevelScale);
  }

  void addScale(int number) {
    const LevelScale& scale = levelScales()[number];
    const auto isSeen = [this](std::string_view name) { return seen(name) != nullptr; };
    const auto hasAll = [&](std::string_view keys) { return std::ranges::all_of(split(keys, ' '), isSeen); };
    if (!scale.keys.empty() && std::ranges::none_of(split(scale.keys, '|'), hasAll)) return;
    const std::vector<std::string_view> names = split(scale.fields, ' ');
    const auto name = std::ranges::find_if(names, isSeen);
    if (name == names.end() && (!scale.keys.empty() || schema_.fileFormat().isTable())) return;
    const Field field = name != names.end() ? *seen(*name)
                                            : firstOf("level", std::vector<std::string>(names.begin(), names.end()),
                                                      Field::Presence::kUnverified);
    const auto index =
        std::ranges::find_if(fields, [&](const Field& each) { return identityOf(each) == identityOf(field); }) -
        fields.begin();
    if (index == std::ssize(fields)) add(field);
    if (scales[index] == kNoLevelScale) scales[index] = number;
  }

  const Schema& schema_;
};

}  // namespace

Slot timeSlotOfAnyLog() {
  Slot slot = firstOf("time", kTimes.sure, {}).slot;
  slot.otherNames.insert(slot.otherNames.end(), {"time", "t", "datetime"});
  return slot;
}

Slot messageSlotOfAnyLog() { return {Slot::Kind::kNamed, 0, "message", kMessages.sure}; }

Slot exceptionSlotOfAnyLog() {
  return {Slot::Kind::kNamed,
          0,
          "exception.type",
          {"exception.name", "exception.class", "exception.0.exc_type", "context.exception.class", "thrown.name",
           "err.type"}};
}

LevelFields levelFieldsOfAnyLog() {
  const Schema anyLog({}, {}, {.isOpen = true});
  const LevelCandidates candidates(anyLog);
  LevelFields levels;
  for (std::size_t i = 0; i < candidates.fields.size(); ++i) {
    levels.slots.push_back(candidates.fields[i].slot);
    levels.sources.push_back({candidates.scales[i] == kNoLevelScale ? nullptr : &levelScales()[candidates.scales[i]]});
  }
  return levels;
}

Schema withCommonFields(const Schema& schema) {
  Fields fields = schema.fields();
  addTime(schema, fields);
  setField(fields, LevelCandidates(schema).level());

  // This field gets a value only from a line of plain text among the structured records.
  fields.push_back(firstOf(std::string(kUnknownLevelField), std::array{std::string(kUnknownLevelField)},
                           Field::Presence::kUnverified));

  Field message = schema.find("message").value();
  if (message.name == "MESSAGE") message = derive(message.name, Function::kBytesAsText, {message});
  setField(fields, filledIn(message, otherFieldFor("message", kMessages, schema)));
  return {schema.fileFormat(), std::move(fields), schema.traits()};
}

Schema namedSchema(const FileFormat& fileFormat) {
  Fields fields;
  fields.reserve(fileFormat.names.size());
  for (const std::string& name : fileFormat.names) fields.push_back(namedField(name));
  return {fileFormat, std::move(fields), {.isOpen = true}};
}

Schema logSchema(const FileFormat& fileFormat) {
  return withCommonFields(withVocabularyIfNginx(namedSchema(fileFormat)));
}

Schema withLevelOfTable(Schema schema) {
  const LevelCandidates candidates(schema);
  if (!candidates.hasJustOwn()) schema.set(candidates.level());
  return schema;
}

}  // namespace logmill
