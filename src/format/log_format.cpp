// Turns a directive into a pattern whose first path is the usual line, so that the scanner reads nearly all of them.
#include "format/log_format.h"

#include "base/text.h"
#include "format/derived.h"
#include "format/directive.h"
#include "format/pattern.h"
#include "format/vocabulary.h"

namespace logmill {
namespace {

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool isList(std::string_view variable) {
  return variable.starts_with("upstream_") || variable.ends_with("forwarded_for");
}

// Any bytes but these.
std::string without(std::string_view bytes) { return concat("[^", literalPattern(bytes), "]"); }

// What the value of a variable looks like, given the text around it.
std::string shapeOf(const DirectivePiece& piece, const DirectivePiece* next, bool quoted, bool escapes) {
  const std::string_view name = piece.variable;
  const std::string_view stop = std::string_view(piece.literal).substr(0, 1);
  if (!piece.shape.empty()) return piece.shape;
  if (name == "status") return R"(\d{3}|-)";
  if (isAmong(name, {"body_bytes_sent", "bytes_sent", "request_length", "request_time_us", "request_time_ms"})) {
    return R"(\d+|-)";
  }
  if (isAmong(name, {"request_time", "msec"})) return R"([.\d]+|-)";
  if (name == "time_local") return stop == "]" ? R"([^\[\]]*)" : R"([^ ]+ [-+]\d{4})";
  if (name == "time_iso8601") return R"([-\d]+T\d\d:\d\d:\d\d[-+Z](?:\d\d:\d\d)?)";
  if (stop.empty() && next != nullptr) {
    // Two variables side by side, as in $host$request_uri and %U%q, part where the second must start.
    if (isAmong(next->variable, {"request_uri", "uri"})) return "[^ /]*";
    return name == "is_args" ? R"(\??)" : R"([^ ?"\\]*|(?:[^?"\\]|\\.)*)";
  }
  if (stop == "\"") {
    if (!escapes) return ".*?";
    // A request may hold a bare quote, from a server that does not escape it.
    return concat(R"([^"\\]*(?:\\.[^"\\]*)*)", name == "request" ? "|.*" : "");
  }
  if (isList(name) && !quoted) {
    const std::string item = without(concat(" ,", stop)) + "*";
    return concat(item, "(?:(?:, | : )", item, ")*");
  }
  // These may hold the very byte that follows them, so the rest of the line decides where they end.
  const bool mayHoldSpace =
      isAmong(name, {"remote_user", "request", "uri", "request_uri"}) || name.starts_with("http_");
  if (stop.empty()) return mayHoldSpace ? ".*" : "[^ ]*";
  return (stop == " " && mayHoldSpace) || stop == ":" ? concat(without(stop), "*|.*?") : without(stop) + "*";
}

std::string patternOf(const Directive& directive) {
  std::string pattern = "^";
  bool quoted = false;
  for (const DirectivePiece& piece : directive.pieces) {
    const DirectivePiece* next = &piece == &directive.pieces.back() ? nullptr : &piece + 1;
    if (!piece.variable.empty()) {
      pattern += concat("({", piece.variable, "}", shapeOf(piece, next, quoted, directive.escapes), ")");
    }
    pattern += literalPattern(piece.literal);
    if (std::count(piece.literal.begin(), piece.literal.end(), '"') % 2 == 1) quoted = !quoted;
  }
  // More fields may follow, but a value must not be taken for whole when only its start fits.
  return directive.pieces.back().literal.empty() ? pattern + "(?:$|[ \t])" : pattern;
}

// Apache's time may be spread over several directives, and in any strftime layout.
void addApacheTime(const Directive& directive, Layout& layout) {
  if (directive.timeLayouts.empty() || layout.findLogged("time_local") || layout.findLogged("time")) return;
  std::vector<Field> parts;
  while (parts.size() < directive.timeLayouts.size())
    parts.push_back(layout.find(concat("time_", parts.size() + 1)).value());
  layout.fields.push_back(derive("time_local", joinWithSpaces(), std::move(parts)));
  layout.timeLayout = join(directive.timeLayouts, " ");
}

}  // namespace

std::shared_ptr<const Layout> compileLogFormat(std::string_view pasted) {
  const Directive directive = parseDirective(pasted);
  const std::shared_ptr<PatternLayout> layout = PatternLayout::ofFormat("log-format", patternOf(directive));
  addApacheTime(directive, *layout);
  addWebVocabulary(*layout, nginxAliases());
  return layout;
}

}  // namespace logmill
