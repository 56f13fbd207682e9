#include "format/structured/json.h"

#include <simdjson.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "format/format.h"
#include "format/structured/common_fields.h"
#include "format/structured/mixed_records.h"
#include "format/structured/named_fields.h"
#include "functions/escapes.h"
#include "value/number.h"

namespace logmill {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(simdjson::SIMDJSON_PADDING <= kPadding);

// Visits a JSON object and offers its fields. simdjson checks the structure during the visit, and leaves each scalar as
// text. Numbers keep that text, since a double would lose digits.
template <typename Collector>
class Walk {
 public:
  // `parsed` is the line, or a copy of it of the same length.
  Walk(std::string_view line, const char* parsed, Collector& collector, Arena& scratch, std::string& path)
      : line_(line),
        shift_(line.data() - parsed),
        collector_(collector),
        scratch_(scratch),
        path_(path),
        hasEscapes_(line.find('\\') != kNotFound) {}

  bool visitObject(ondemand::object object, std::size_t depth) {
    const std::size_t prefix = path_.size();
    for (auto member : object) {
      ondemand::field field;
      if (std::move(member).get(field) != simdjson::SUCCESS) return false;
      const char* const start = field.key().raw() + shift_;
      const char* end = field.value().raw_json_token().data() + shift_;
      while (end > start && *--end != '"') {
      }
      std::string_view name = decoded(between(start, end));
      if (depth > 1) {
        path_.resize(prefix);
        name = path_.append(name);
      }
      if (!visit(field.value(), name, depth)) return false;
    }
    return true;
  }

  [[nodiscard]] std::size_t reached() const { return reached_; }

 private:
  bool visit(ondemand::value& value, std::string_view name, std::size_t depth) {
    const std::string_view token = value.raw_json_token();
    reached_ = between(line_.data(), token.data() + shift_).size();
    const std::string_view text = trim(line_.substr(std::min(reached_, line_.size()), token.size()));
    if (text.starts_with('{') || text.starts_with('[')) return visitNested(value, name, depth + 1);
    if (ondemand::raw_json_string skipped; text.starts_with('"')) {
      collector_.offer(name, [&] { return decoded(text.substr(1, text.size() - 2)); });
      return value.get_raw_json_string().get(skipped) == simdjson::SUCCESS;
    }
    collector_.offer(name, [&] { return text == "null" ? text.substr(0, 0) : text; });
    return isJsonNumber(text) || text == "true" || text == "false" || text == "null";
  }

  [[gnu::noinline]] bool visitNested(ondemand::value& value, std::string_view name, std::size_t depth) {
    if (depth > kMaxNesting) return false;
    const std::size_t start = reached_;
    const std::size_t nameSize = name.size();
    if (depth == 2) path_ = name;
    path_ += '.';
    ondemand::object object;
    ondemand::array array;
    if (line_[start] == '{' ? value.get_object().get(object) != simdjson::SUCCESS || !visitObject(object, depth)
                            : value.get_array().get(array) != simdjson::SUCCESS || !visitArray(array, depth)) {
      return false;
    }
    path_.resize(nameSize);
    collector_.offer(path_, [&] { return line_.substr(start, jsonContainerSize(line_.substr(start))); });
    return true;
  }

  bool visitArray(ondemand::array array, std::size_t depth) {
    const std::size_t prefix = path_.size();
    std::size_t index = 0;
    for (auto item : array) {
      ondemand::value value;
      if (item.get(value) != simdjson::SUCCESS) return false;
      path_.resize(prefix);
      if (!visit(value, path_.append(std::to_string(index++)), depth)) return false;
    }
    return true;
  }

  std::string_view decoded(std::string_view text) {
    return hasEscapes_ && contains(text, "\\") ? scratch_.copy(unescaped(text)) : text;
  }

  std::string_view line_;
  std::ptrdiff_t shift_;
  Collector& collector_;
  Arena& scratch_;
  std::string& path_;
  bool hasEscapes_;
  std::size_t reached_ = 0;
};

// The text must be padded.
bool hasEvenCountOf(char byte, std::string_view text) {
  std::uint64_t parities = 0;
  for (std::size_t at = 0; at < text.size(); at += 8) {
    const std::uint64_t word = load<std::uint64_t>(text.data() + at) ^ static_cast<std::uint8_t>(byte) * kEachByte;
    const std::uint64_t matches = ~(((word & 0x7f * kEachByte) + 0x7f * kEachByte) | word) & 0x80 * kEachByte;
    parities ^= matches << 8 * (8 - std::min<std::size_t>(text.size() - at, 8));
  }
  return __builtin_parityll(parities) == 0;
}

Probe probeJsonLines(const Sample& sample, const FormatOptions& /*options*/) {
  const Probe own = probeLines(sample, Evidence::kSure, isJsonLine);
  return withNames<JsonSyntax>(withOtherRecords(own, sample), sample, R"(\{)");
}

}  // namespace

struct JsonSyntax::State {
  ondemand::parser parser;
  std::string path;
};

JsonSyntax::JsonSyntax() : state_(std::make_unique<State>()) {}
JsonSyntax::~JsonSyntax() = default;

template <typename Collector>
std::optional<Mismatch> JsonSyntax::readInFull(std::string_view line, Collector& collector, Arena& scratch) {
  // A simdjson parser keeps the memory that its longest line needed, so a long line gets a temporary one.
  ondemand::parser forLongLine;
  ondemand::parser& parser = line.size() > PlainJson::kLongestLine ? forLongLine : state_->parser;
  const auto start = [&parser, size = line.size()](const char* text, ondemand::document& document) {
    return parser.iterate(text, size, size + kPadding).get(document);
  };
  if (!trim(line).starts_with('{')) return Mismatch{0, "a JSON object"};
  ondemand::document document;
  // Where brackets are left open, simdjson takes the byte after the text for the next token.
  const auto endedCopy = [&] {
    char* const copy = scratch.allocate(line.size() + 1);
    *std::copy(line.begin(), line.end(), copy) = '\n';
    return copy;
  };
  const char* parsed = isSpace(*endOf(line)) ? line.data() : endedCopy();
  simdjson::error_code error = start(parsed, document);
  if (error == simdjson::UTF8_ERROR) {
    char* const masked = endedCopy();
    std::replace_if(masked, masked + line.size(), std::not_fn(isAscii), '?');
    parsed = masked;
    error = start(parsed, document);
  }
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::UNESCAPED_CHARS) {
    const auto isControl = [](char c) { return isAscii(c) && c < ' '; };
    return Mismatch{between(line.data(), std::find_if(line.data(), endOf(line), isControl)).size(),
                    "an escape such as \\t in place of this control character"};
  }
  ondemand::object object;
  if (error != simdjson::SUCCESS || document.get_object().get(object) != simdjson::SUCCESS) {
    return Mismatch{line.size(), "the rest of the JSON object"};
  }
  state_->path.clear();
  Walk<Collector> walk(line, parsed, collector, scratch, state_->path);
  if (!walk.visitObject(object, 1)) return Mismatch{walk.reached(), "valid JSON from here, at most 256 levels deep"};
  if (const char* extra = nullptr; document.current_location().get(extra) == simdjson::SUCCESS) {
    return Mismatch{between(parsed, extra).size(), "the end of the line"};
  }
  return std::nullopt;
}

template std::optional<Mismatch> JsonSyntax::readInFull(std::string_view, FieldCollector&, Arena&);
template std::optional<Mismatch> JsonSyntax::readInFull(std::string_view, NameCollector&, Arena&);
template std::optional<Mismatch> JsonSyntax::readInFull(std::string_view, FieldList&, Arena&);
template std::optional<Mismatch> JsonSyntax::readInFull(std::string_view, NoCollector&, Arena&);

// Setting the bit 0x20 turns a square bracket into a brace, and no other byte.
std::size_t jsonContainerSize(std::string_view text) {
  // Most objects hold only scalars, and end at the first brace, which is outside a string if the quotes before it pair
  // up.
  const std::string_view flat = text.substr(1, text.starts_with('{') ? text.find('}') : 0);
  if (flat.ends_with('}') && !hasAnyOf<'{', '[', '\\'>(flat) && hasEvenCountOf('"', flat)) return flat.size() + 1;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      while (++at < text.size() && text[at] != '"') {
        if (text[at] == '\\') [[unlikely]]
          ++at;
      }
    } else if ((text[at] | 0x20) == '{') {
      ++depth;
    } else if ((text[at] | 0x20) == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

bool isJsonLine(std::string_view line) {
  line = trim(line);
  return consume(line, "{") && (trim(line).starts_with('"') || trim(line) == "}");
}

const Format kJsonLinesFormat{.probe = probeJsonLines,
                              .schema = logSchema,
                              .parser = mixedParser<JsonSyntax>,
                              .multiline = makeMixedMultiline,
                              .envelopes = Format::Envelopes::kIfMoreLinesFit};

}  // namespace logmill
