// Adds the fields of the envelopes to the schema of their content.
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "format/envelope/contents.h"
#include "format/envelope/envelope.h"
#include "format/envelope/syslog.h"
#include "format/field.h"
#include "format/parser.h"
#include "format/schema.h"

namespace logmill {
namespace {

Field partField(std::string_view name, Wrapped::Part part) {
  return {std::string(name), {Slot::Kind::kEnvelope, part}};
}

class FieldFiller {
 public:
  explicit FieldFiller(const Schema& content)
      : content_(content),
        fields_(content.fields()),
        isPerRecord_(!content.fileFormat().isTable() && !content.isWeb()) {}

  void add(const Envelope& envelope) {
    for (const auto& [name, part] : envelope.fields) {
      if (!added_.insert(name).second) continue;
      if (name == "time") {
        addTime();
      } else if (name != "host" || !content_.isWeb()) {
        fill(partField(name, part));
      }
    }
  }

  void addLabel(const std::string& label) {
    const Slot slot{Slot::Kind::kEnvelope, Wrapped::kLabels, label};
    fields_.push_back({"attrs." + label, slot});
    if (fieldNamed(fields_, label) == nullptr) fill({label, slot});
  }

  // Adds the level and the message, and returns all fields. Content that has no message is its own message.
  Fields finish() {
    if (!isPerRecord_ || added_.empty()) return std::move(fields_);
    if (content_.isUnstructured()) fill(partField("level", Wrapped::kLevelOfContent));
    if (added_.contains("pri")) fill(levelOfSyslog(Slot::Kind::kEnvelope));
    fill(partField("message", Wrapped::kContent));
    return std::move(fields_);
  }

 private:
  void addTime() {
    Field time = partField("time", Wrapped::kTime);
    time.isTime = true;
    const std::optional<Field> own = content_.timeField();
    if (!own || own->isNeverLogged() || own->presence == Field::Presence::kUnverified) {
      std::erase_if(fields_, [](const Field& field) { return field.name == "time"; });
      fields_.insert(fields_.begin(), std::move(time));
    } else if (isPerRecord_) {
      setField(fields_, filledIn(*own, time));
    }
  }

  void fill(const Field& field) {
    const Field* const listed = fieldNamed(fields_, field.name);
    const bool isOpen = isPerRecord_ && content_.traits().isOpen && !field.name.starts_with('_');
    const std::optional<Field> own = listed != nullptr ? *listed : (isOpen ? content_.find(field.name) : std::nullopt);
    if (!own || own->isNeverLogged()) {
      setField(fields_, field);
    } else if (isPerRecord_) {
      setField(fields_, filledIn(*own, field));
    }
  }

  const Schema& content_;
  Fields fields_;
  bool isPerRecord_;  // One record may lack a field that others have.
  std::set<std::string_view> added_;
};

}  // namespace

Schema withEnvelopeFields(const Schema& content) {
  FieldFiller filler(content);
  for (const std::string& name : content.fileFormat().envelopes) filler.add(*envelopeNamed(name));
  for (const std::string& label : content.fileFormat().labels) filler.addLabel(label);
  return {content.fileFormat(), filler.finish(), content.traits()};
}

}  // namespace logmill
