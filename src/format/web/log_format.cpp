// The format that an nginx log_format or Apache LogFormat describes. Fields take the names of nginx's variables.
// The directive is compiled to a pattern whose first alternatives match the usual line, so that the scanner reads
// nearly all lines.
#include <memory>
#include <string_view>
#include <utility>

#include "base/text/text.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/line_pattern.h"
#include "format/parser.h"
#include "format/schema.h"
#include "format/vocabulary.h"
#include "format/web/directive.h"
#include "functions/catalog.h"
#include "pattern/regex.h"

namespace logmill {
namespace {

bool isHeader(std::string_view variable) {
  return contains(variable, "http_") || contains(variable, "cookie_") || contains(variable, "trailer_");
}

bool isList(std::string_view variable) {
  return (variable.starts_with("upstream_") && !isHeader(variable)) || variable.ends_with("forwarded_for");
}

// Returns the byte of a literal that separates values. It is a space only if the literal has no other separator.
std::string_view separatorIn(std::string_view literal) {
  const std::size_t at = literal.find_first_of("\t|;,");
  return at == kNotFound ? " " : literal.substr(at, 1);
}

// The context of a variable in the directive.
struct Surroundings {
  const DirectivePiece* next;
  std::string_view separator;  // The separator before the variable.
  bool isQuoted;
};

// Returns a character class that matches any byte except these.
std::string without(std::string_view bytes) { return concat("[^", literalPattern(bytes), "]"); }

// Returns a pattern for the value of a variable, given the text around it.
std::string valuePatternOf(const DirectivePiece& piece, const Surroundings& surroundings, bool escapes) {
  const auto [next, separator, quoted] = surroundings;
  const std::string_view name = piece.variable;
  const std::string_view stop = std::string_view(piece.literal).substr(0, 1);
  if (!piece.pattern.empty()) return piece.pattern;
  if (name == "status" || name == "original_status") return R"(\d{3}|-)";
  if (name == "server_protocol" && stop == "\"") return R"([^ "]*)";
  if (isAmong(name, {"body_bytes_sent", "bytes_sent", "request_length", "request_time_us", "request_time_ms"})) {
    return R"(\d+|-)";
  }
  if (isAmong(name, {"request_time", "msec"})) return R"([.\d]+|-)";
  if (name == "time_local") return stop == "]" ? R"([^\[\]]*)" : R"([^ ]+ [-+]\d{4})";
  if (name == "time_iso8601") return R"([-\d]+T\d\d:\d\d:\d\d[-+Z](?:\d\d:\d\d)?)";
  if (stop.empty() && next != nullptr) {
    // Two adjacent variables, as in $host$request_uri and %U%q, are split where the second must start.
    if (isAmong(next->variable, {"request_uri", "uri"})) return "[^ /]*";
    return name == "is_args" ? R"(\??)" : R"([^ ?"\\]*|(?:[^?"\\]|\\.)*)";
  }
  if (stop == "\"") {
    if (!escapes) return ".*?";
    // A request may hold a bare quote, from a server that does not escape it.
    return concat(R"([^"\\]*(?:\\.[^"\\]*)*)", name == "request" ? "|.*" : "");
  }
  if (isList(name) && !quoted) {
    const std::string item = without(concat(" ,", stop.empty() ? separator : stop)) + "*";
    return concat(item, stop == "," ? "(?:(?:, | : )" : "(?:(?:, ?| : )", item, ")*");
  }
  // These variables may contain the byte that follows them, so the rest of the line decides where they end.
  const bool mayHoldSpace = isAmong(name, {"remote_user", "request", "uri", "request_uri"}) || isHeader(name) ||
                            separatorIn(piece.literal) != " ";
  if (stop.empty()) return mayHoldSpace && separator == " " ? ".*" : without(separator) + "*";
  return (stop == " " && mayHoldSpace) || stop == ":" ? concat(without(stop), "*|.*?") : without(stop) + "*";
}

// Outside quotes, a space matches a run of spaces, to allow for padding. This does not apply if the server logs nothing
// for an unset variable, because two spaces then enclose an empty value.
std::string patternOfLiteral(std::string_view literal, bool& isQuoted, const Directive& directive) {
  std::string pattern;
  for (const char c : literal) {
    isQuoted ^= c == '"';
    if (c != ' ' || isQuoted || !directive.logsDashes) {
      pattern += literalPattern({&c, 1});
    } else if (!pattern.ends_with(" +")) {
      pattern += " +";
    }
  }
  return pattern;
}

bool isArgsAfterMark(const DirectivePiece& piece, const DirectivePiece* next) {
  return piece.variable == "is_args" && piece.literal.empty() && next != nullptr &&
         isAmong(next->variable, {"args", "query_string"});
}

// A line with nothing after the directive's fields counts for a little more, so that the fuller of two formats wins.
Probe probeDirective(const Sample& sample, const FormatOptions& options) {
  const std::string pattern = patternOf(parseDirective(options.patterns.front()));
  Probe probe = probePattern(*LinePattern::ofFormat(pattern), sample, options);
  if (probe.lines == 0) return probe;
  const auto whole = LinePattern::ofFormat(pattern.substr(0, pattern.size() - withRest("").size()) + "$");
  probe.confidence += probeLines(sample, 1, [&](std::string_view line) { return whole->matches(line); }).confidence;
  return probe;
}

Schema directiveSchema(const FileFormat& fileFormat) {
  const Directive directive = parseDirective(fileFormat.pattern);
  Fields fields = LinePattern::ofFormat(patternOf(directive))->fields();
  for (std::size_t i = 1; i + 2 < directive.pieces.size() && directive.logsDashes; ++i) {
    const DirectivePiece& stem = directive.pieces[i];
    if (stem.literal.empty() && isArgsAfterMark(directive.pieces[i + 1], &directive.pieces[i + 2]))
      setField(fields,
               derive(stem.variable, Function::kStemBeforeArgs, {namedField(stem.variable), namedField("is_args")}));
  }
  // Apache's time may be spread over several directives, and in any strftime layout.
  Schema::Traits traits;
  if (!directive.timeParts.empty() && fieldNamed(fields, "time_local") == nullptr &&
      fieldNamed(fields, "time") == nullptr) {
    Fields parts;
    for (const auto& [variable, layout] : directive.timeParts) {
      parts.push_back(namedField(variable));
      traits.timeLayout += concat(traits.timeLayout.empty() ? "" : " ", layout);
    }
    fields.push_back(derive("time_local", Function::kJoinWithSpaces, std::move(parts)));
  }
  return withWebVocabulary({fileFormat, std::move(fields), traits}, nginxAliases());
}

std::unique_ptr<Parser> directiveParser(const FileFormat& fileFormat, const ParseRequest& request) {
  return std::make_unique<PatternParser>(LinePattern::ofFormat(patternOf(parseDirective(fileFormat.pattern))), request);
}

}  // namespace

std::string patternOf(const Directive& directive) {
  std::string pattern = "^";
  Surroundings surroundings{nullptr, " ", false};
  bool isAfterMark = false;
  for (const DirectivePiece& piece : directive.pieces) {
    surroundings.next = &piece == &directive.pieces.back() ? nullptr : &piece + 1;
    if (isArgsAfterMark(piece, surroundings.next)) {
      pattern += R"((?:({is_args}\?))";
    } else if (!piece.variable.empty()) {
      pattern += concat("({", piece.variable, "}", valuePatternOf(piece, surroundings, directive.escapes),
                        isAfterMark ? "))?" : ")");
    }
    isAfterMark = isArgsAfterMark(piece, surroundings.next);
    pattern += patternOfLiteral(piece.literal, surroundings.isQuoted, directive);
    if (!piece.literal.empty()) surroundings.separator = separatorIn(piece.literal);
  }
  // More fields may follow, but the last value must end at a separator, so that a prefix of it cannot match.
  return withRest(directive.pieces.back().literal.empty()
                      ? concat(pattern, "(?:$|[ \t", literalPattern(surroundings.separator), "])")
                      : pattern);
}

const Format kDirectiveFormat{.probe = probeDirective, .schema = directiveSchema, .parser = directiveParser};

}  // namespace logmill
