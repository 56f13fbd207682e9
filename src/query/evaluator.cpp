#include "query/evaluator.h"

#include "base/error.h"
#include "base/text.h"
#include "query/functions.h"
#include "query/presets.h"

namespace logmill {
namespace {

constexpr Column kAllMissing = [] {
  Column column;
  column.fill(kMissing);
  return column;
}();

}  // namespace

Evaluator::Evaluator(const Layout& layout, const Query& query, Batch& batch, std::string fileName)
    : layout_(layout), query_(query), batch_(batch), fileName_(std::move(fileName)) {
  request_.leastColumns = query.minFields;
  if (query.minFields == 0 || layout.columns > 0) return;
  if (query.variant == Variant::kColumns) failNoDefault(query.job, layout, fileName_);
  failUsage(concat("--min-fields needs columns, and ", printable(fileName_), " is read as ", layout.format,
                   "; use --require, or -d to cut it into columns"));
}

std::optional<Field> Evaluator::fieldNamed(const std::string& name) const {
  if (query_.job != Job::kSitecount || !sameName(name, "site")) return layout_.find(name);
  const std::optional<std::string> site = siteFieldIn(layout_);
  return site ? layout_.find(*site) : std::nullopt;
}

void Evaluator::failUnknown(const std::string& name) const {
  if (isPresetField(query_, name)) failNoDefault(query_.job, layout_, fileName_);
  // Then the header was passed over for the sake of another name.
  const auto isHinted = [this](const std::string& field) {
    return std::any_of(layout_.nameHints.begin(), layout_.nameHints.end(),
                       [&](const auto& hint) { return sameName(hint, field); });
  };
  if (isHinted(name)) {
    query_.forEachExpression([&](const Expression& other) {
      const std::string& field = other.baseField();
      if (!isHinted(field) && !isProvidedField(query_, field) && !fieldNamed(field)) failUnknown(field);
    });
  }
  std::string advice;
  if (columnNumber(name) > 0) {
    advice = "; this format has names, not columns (-d space would cut its lines at blanks)";
  } else if (query_.job == Job::kWordcount && sameName(name, "word")) {
    advice = "; words are filtered with --having";
  } else {
    std::vector<std::string> names = layout_.fieldNames();
    names.insert(names.end(), layout_.nameHints.begin(), layout_.nameHints.end());
    if (query_.extract) {
      for (const Field& field : query_.extract->fields) names.push_back(field.name);
    }
    names.insert(names.end(), {"_line", "_file"});
    advice = suggestion(name, names);
  }
  std::string firstRow;
  if (!layout_.nameHints.empty()) {
    firstRow = concat("\nNo row has all the names that the query uses; the first is ",
                      quote(join(layout_.nameHints, ", ")), ". --columns can name them");
  }
  failUsage(concat("unknown field ", quote(name), " in ", printable(fileName_), ", read as ", layout_.format, advice,
                   "\n", describeFields(layout_), firstRow));
}

Operand Evaluator::bind(const Expression& expression, bool asLogged) {
  Node* const node = nodeOf(expression, asLogged);
  Operand operand{[this, node]() -> const Column& { return valuesOf(*node); }, expression.canFail, layout_.decimalMark};
  operand.timeOf = [this](std::string_view text) { return timeOf(text); };
  if (expression.argument.empty() && !isProvidedField(query_, expression.field)) {
    operand.secondsExponent = fieldNamed(expression.field).value_or(Field()).secondsExponent;
  }
  return operand;
}

bool Evaluator::isTime(const Expression& expression) const {
  if (query_.timeField && query_.timeField->canonical == expression.canonical) return true;
  return !isProvidedField(query_, expression.field) && fieldNamed(expression.field).value_or(Field()).isTime;
}

Evaluator::Node* Evaluator::nodeOf(const Expression& expression, bool asLogged) {
  Node*& node = known_[expression.canonical];
  const std::string& name = expression.field;
  if (!expression.argument.empty()) {
    if (node == nullptr)
      node = computed(expression.transform(layout_.decimalMark), {nodeOf(expression.argument[0], false)});
    return node;
  }
  if (isProvidedField(query_, name)) {
    if (node == nullptr) node = providedNode(name);
    return node;
  }
  const std::optional<Field> field = fieldNamed(name);
  if (!field) failUnknown(name);
  if (node == nullptr) node = namedNode(name, *field);
  if (!field->isSize || asLogged) return node;
  Node*& size = known_["size " + expression.canonical];
  if (size == nullptr) size = computed(zeroIfMissing(), {node});
  return size;
}

Evaluator::Node* Evaluator::providedNode(const std::string& name) {
  if (sameName(name, "_line")) return &nodes_.emplace_back(Node{.values = &batch_.lines});
  if (sameName(name, "_file")) {
    return computed([this](auto, Rows, Column& out, Arena& scratch) { out.fill(scratch.copy(batch_.origin.name)); },
                    {});
  }
  std::vector<std::size_t> places;
  return nodeOf(query_.extract->find(name).value_or(Field()), extracted_, places);
}

Evaluator::Node* Evaluator::namedNode(const std::string& name, const Field& field) {
  std::vector<std::size_t> places;
  Node* const node = nodeOf(field, request_.natives, places);
  // A field that is sure in one file settles the doubts of others.
  doubts_.push_back({name, field.presence, std::move(places), field.presence == Field::Presence::kAlways});
  return node;
}

Evaluator::Node* Evaluator::nodeOf(const Field& field, std::vector<std::string>& natives,
                                   std::vector<std::size_t>& places) {
  if (field.isNeverLogged()) return &nodes_.emplace_back(Node{.values = &kAllMissing});
  if (!field.transform) {
    places.push_back(
        static_cast<std::size_t>(std::find(natives.begin(), natives.end(), field.native) - natives.begin()));
    if (places.back() == natives.size()) natives.push_back(field.native);
    return &nodes_.emplace_back(Node{.natives = &natives, .place = places.back()});
  }
  std::vector<Node*> sources;
  std::string key = concat("derived ", field.name, &natives == &extracted_);
  for (const Field& source : field.sources) {
    sources.push_back(nodeOf(source, natives, places));
    appendString(key, source.name);
  }
  Node*& node = known_[key];
  if (node == nullptr) node = computed(field.transform, std::move(sources));
  return node;
}

Evaluator::Node* Evaluator::computed(Transform transform, std::vector<Node*> sources) {
  Node& node = nodes_.emplace_back(Node{.transform = std::move(transform), .sources = std::move(sources)});
  node.own = std::make_unique<Column>();
  node.values = node.own.get();
  return &node;
}

Evaluator::Times Evaluator::bindTimes(const std::optional<Expression>& expression) {
  Node* node = nullptr;
  if (expression || isProvidedField(query_, "time")) {
    node = nodeOf(expression.value_or(Expression::ofField("time")), true);
  } else if (const std::optional<Field> field = layout_.timeField(); field && !field->isNeverLogged()) {
    node = namedNode("time", *field);
    node = known_.try_emplace("record time", node).first->second;
  } else if (layout_.isOpen && layout_.columns > 0) {
    node = namedNode("time", {.name = "time", .presence = Field::Presence::kIfSpelt});  // later columns may have it
  } else {
    failUsage(concat("no field of ", printable(fileName_), ", read as ", layout_.format,
                     ", is known to hold the time; name it with --time-field\n", describeFields(layout_)));
  }
  return [this, node, &result = times_[node]]() -> const PerRow<Instant>& {
    if (std::exchange(result.computedFor, batchNumber_) == batchNumber_) return result.times;
    const Column& texts = valuesOf(*node);
    for (const Row row : rows()) result.times[row] = timeOf(texts[row]).value_or(kNoTime);
    return result.times;
  };
}

std::optional<Instant> Evaluator::timeOf(std::string_view text) {
  if (!timeParser_) {
    const Zone zone = query_.inputZone ? *query_.inputZone : Zone::named(layout_.timesAreUtc ? "UTC" : "local");
    timeParser_.emplace(zone, query_.timeFormat.empty() ? layout_.timeLayout : query_.timeFormat);
  }
  const std::optional<Instant> time = timeParser_->parse(text, batch_.origin.modifiedSeconds);
  if (time) {
    ++timeTally_.good;
  } else if (query_.timeFormat.empty() && isAmbiguousDate(text)) {
    if (timeTally_.ambiguous++ == 0) timeTally_.ambiguousExample = text;
  }
  return time;
}

void Evaluator::start() {
  parser_ = layout_.parser(request_);
  const std::size_t firstExtracted = request_.natives.size() + 1;
  if (query_.extract)
    extractor_ = std::make_unique<PatternMatcher>(*query_.extract, extracted_, firstExtracted, Verdict::kFiltered);
  batch_.columns.resize(firstExtracted + extracted_.size());
  for (Node& node : nodes_) {
    if (node.natives != nullptr)
      node.values = &batch_.columns[node.place + (node.natives == &extracted_ ? firstExtracted : 0)];
    for (const Node* source : node.sources) node.sourceValues.push_back(source->values);
  }
}

void Evaluator::parse(bool forAllRecords) {
  ++batchNumber_;
  for (Parser* parser : {parser_.get(), extractor_.get()}) {
    if (parser == nullptr) continue;
    parser->parse(batch_);
    batch_.keepUsed();
    if (parser == parser_.get()) noteFieldsSeen();
  }
  forAllRecords_ = forAllRecords;
  if (forAllRecords) records_ = batch_.rows;
}

void Evaluator::noteFieldsSeen() {
  sawRecord_ |= !batch_.rows.empty();
  for (Doubt& doubt : doubts_) {
    for (const std::size_t column : doubt.columns) {
      const auto holdsIt = [&](Row row) { return batch_.columns[column][row].data() != kMissing.data(); };
      doubt.seen = doubt.seen || std::any_of(batch_.rows.begin(), batch_.rows.end(), holdsIt);
    }
  }
}

const Column& Evaluator::valuesOf(Node& node) {
  if (node.transform && std::exchange(node.computedFor, batchNumber_) != batchNumber_) {
    for (Node* source : node.sources) valuesOf(*source);
    node.transform(node.sourceValues, rows(), *node.own, batch_.scratch);
  }
  return *node.values;
}

}  // namespace logmill
