#include "format/web/directive.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "value/time_layout.h"

namespace logmill {
namespace {

constexpr auto kApacheLetters = std::to_array<std::pair<char, std::string_view>>({
    {'a', "remote_addr"},
    {'A', "server_addr"},
    {'b', "body_bytes_sent"},
    {'B', "body_bytes_sent"},
    {'D', "request_time_us"},
    {'f', "request_filename"},
    {'h', "remote_host"},
    {'H', "server_protocol"},
    {'I', "request_length"},
    {'k', "connection_requests"},
    {'l', "ident"},
    {'L', "request_id"},
    {'m', "request_method"},
    {'O', "bytes_sent"},
    {'p', "server_port"},
    {'P', "pid"},
    {'q', "args"},
    {'r', "request"},
    {'R', "handler"},
    {'s', "original_status"},
    {'S', "bytes_transferred"},
    {'T', "request_time"},
    {'u', "remote_user"},
    {'U', "uri"},
    {'v', "server_name"},
    {'V', "http_host"},
    {'X', "connection_status"},
});

constexpr auto kApachePrefixes = std::to_array<std::pair<char, std::string_view>>(
    {{'i', "http_"}, {'o', "sent_http_"}, {'C', "cookie_"}, {'e', ""}, {'n', ""}, {'x', ""}});

bool isNameByte(char c) { return isAlphanumeric(c) || c == '_'; }

[[noreturn]] void failAt(std::string_view text, std::size_t offset, std::string_view problem) {
  failUsage(concat("--log-format: ", problem, "\n", pointAt(text, offset)));
}

// Takes one byte of configuration text, with the escapes that both servers know.
char takeByte(std::string_view& text) {
  const bool escaped = text.size() > 1 && text[0] == '\\' && contains("\"'\\tn", text.substr(1, 1));
  const char byte = text[escaped ? 1 : 0];
  text.remove_prefix(escaped ? 2 : 1);
  if (escaped && byte == 't') return '\t';
  return escaped && byte == 'n' ? '\n' : byte;
}

void skipSpaceAndComments(std::string_view& text) {
  for (text = trim(text); text.starts_with('#'); text = trim(text)) takeUntil(text, '\n');
}

// Removes the quoted strings at the front of `text`, and returns them joined. With `takesWords` it joins bare words
// too, as nginx does. Returns nullopt if there is no string, or if one is not closed.
std::optional<std::string> takeStrings(std::string_view& text, bool takesWords) {
  std::optional<std::string> joined;
  for (skipSpaceAndComments(text); !text.empty() && !text.starts_with(';'); skipSpaceAndComments(text)) {
    const char quoteByte = text.front();
    const bool isQuoted = quoteByte == '"' || quoteByte == '\'';
    if (!isQuoted && !takesWords) break;
    if (!joined) joined.emplace();
    if (!isQuoted) {
      while (!text.empty() && !isSpace(text.front()) && !text.starts_with(';')) *joined += takeByte(text);
      continue;
    }
    for (text.remove_prefix(1); !consume(text, {&quoteByte, 1});) {
      if (text.empty()) return std::nullopt;
      if (!consume(text, "\\\n")) *joined += takeByte(text);
    }
  }
  return joined;
}

std::string_view takeWord(std::string_view& text) {
  text = trim(text);
  const std::string_view word = between(text.data(), std::find_if(text.data(), endOf(text), isSpace));
  text = trim(text.substr(word.size()));
  return word;
}

// Returns the format string itself, without the directive's keyword and the quotes around it.
std::string formatString(std::string_view pasted, Directive& directive) {
  skipSpaceAndComments(pasted);
  std::string_view rest = pasted;
  const std::string_view keyword = takeWord(rest);
  const bool isDirective = keyword == "log_format" || equalIgnoringCase(keyword, "LogFormat");
  if (!isDirective) rest = pasted;
  if (keyword == "log_format") takeWord(rest);
  if (rest.starts_with("escape=")) {
    const std::string_view escape = takeWord(rest);
    directive.escapes = escape != "escape=none";
    directive.logsDashes = escape == "escape=default";
  }
  std::string_view after = rest;
  const std::optional<std::string> strings =
      takeStrings(after, keyword == "log_format" && (rest.starts_with('"') || contains(rest, "'")));
  // Without the keyword, "$request" "$status" is a format with quotes in it rather than two strings to join.
  const bool isOneString = rest.starts_with('\'') || std::ranges::count(rest, '"') == 2 || contains(rest, "\\\"");
  const bool endsThere = after.empty() || after == ";" || std::ranges::all_of(after, isNameByte);
  if (strings && (isDirective || (isOneString && endsThere))) return *strings;
  if (isDirective && rest.find_first_of("\"'") == 0) failAt(rest, rest.size(), "expected a closing quote");
  if (isDirective && rest.ends_with(';')) rest.remove_suffix(1);
  std::string text;
  while (!rest.empty()) text += takeByte(rest);
  return text;
}

void parseNginx(std::string_view text, Directive& directive) {
  for (std::string_view rest = text; !rest.empty();) {
    directive.pieces.back().literal += rest.substr(0, rest.find('$'));
    if (!contains(rest, "$")) return;
    takeUntil(rest, '$');
    const bool braced = consume(rest, "{");
    const std::string_view name = between(rest.data(), std::find_if_not(rest.data(), endOf(rest), isNameByte));
    rest.remove_prefix(name.size());
    if (name.empty()) failAt(text, text.size() - rest.size(), "expected a variable's name");
    if (braced && !consume(rest, "}")) failAt(text, text.size() - rest.size(), "expected }");
    directive.pieces.push_back({lowerCase(name), "", ""});
  }
}

// Adds Apache's %t. If a line has both the start and the end time of its request, the end is named `end_time`.
void addApacheTime(std::string_view argument, bool hasBothEnds, Directive& directive) {
  const bool isEnd = consume(argument, "end:") || argument == "end";
  consume(argument, "begin:");
  const bool isApart = isEnd && hasBothEnds;
  if (argument.empty() || argument == "begin" || argument == "end") {
    directive.pieces.back().literal += '[';
    directive.pieces.push_back({isApart ? "end_time" : "time_local", R"([^\[\]]*)", "]"});
  } else if (argument == "msec" || argument == "usec") {
    directive.pieces.push_back({isApart ? "end_time" : "time", "\\d+", ""});
  } else {
    const std::string layout(argument == "sec" ? "%s" : (argument.ends_with("_frac") ? "%f" : argument));
    const std::string name =
        argument.ends_with("_frac") ? std::string(argument) : concat("time_", directive.timeParts.size() + 1);
    directive.pieces.push_back({isApart ? concat("end_", argument.ends_with("_frac") ? argument : "time") : name,
                                TimeLayout(layout).pattern(), ""});
    if (!isApart) directive.timeParts.push_back({name, layout});
  }
}

// Renames the variable `second` to `first`, which means much the same, unless the directive logs `first` too.
void promote(std::string_view second, std::string_view first, Directive& directive) {
  if (std::ranges::count(directive.pieces, first, &DirectivePiece::variable) > 0) return;
  for (DirectivePiece& piece : directive.pieces) {
    if (piece.variable == second) piece.variable = first;
  }
}

std::string apacheVariable(char letter, std::string_view argument, bool isFinal) {
  if (letter == 's' && isFinal) return "status";
  if (letter == 'P' && argument.ends_with("tid")) return std::string(argument);
  if (letter == 'h' && argument == "c") return "realip_remote_host";
  if (letter == 'p' && argument == "local") return "local_port";
  if (letter == 'T' && (argument == "ms" || argument == "us")) return concat("request_time_", argument);
  if (letter == 'p' && argument == "remote") return "remote_port";
  if (letter == 'a' && argument == "c") return "realip_remote_addr";
  for (const auto& [known, prefix] : kApachePrefixes) {
    if (known != letter || argument.empty()) continue;
    std::string name = concat(prefix, lowerCase(argument));
    std::ranges::replace_if(name, std::not_fn(isNameByte), '_');
    return name;
  }
  for (const auto& [known, name] : kApacheLetters) {
    if (known == letter) return std::string(name);
  }
  return "";
}

void parseApache(std::string_view text, Directive& directive) {
  for (std::string_view rest = text; !rest.empty();) {
    directive.pieces.back().literal += rest.substr(0, rest.find('%'));
    if (!contains(rest, "%")) return;
    takeUntil(rest, '%');
    if (consume(rest, "%")) {
      directive.pieces.back().literal += '%';
      continue;
    }
    bool isFinal = false;
    const auto skipModifiers = [&] {
      const std::string_view modifiers = rest.substr(0, rest.find_first_not_of("<>!,0123456789"));
      isFinal |= contains(modifiers, ">");
      rest.remove_prefix(modifiers.size());
    };
    skipModifiers();
    const std::string_view argument = consume(rest, "{") ? takeUntil(rest, '}') : "";
    skipModifiers();
    if (consume(rest, "t")) {
      addApacheTime(argument, contains(text, "{begin") || contains(text, "%t"), directive);
    } else if (const bool isSent = consume(rest, "^to"); isSent || consume(rest, "^ti")) {
      directive.pieces.push_back(
          {concat(isSent ? "sent_" : "", "trailer_", apacheVariable('e', argument, isFinal)), "", ""});
    } else if (consume(rest, "^FB")) {
      directive.pieces.push_back({"first_byte_us", "", ""});
    } else {
      const std::string name = rest.empty() ? "" : apacheVariable(rest.front(), argument, isFinal);
      if (name.empty()) failAt(text, text.size() - rest.size(), "expected one of Apache's format letters");
      directive.pieces.push_back({name, rest.front() == 'q' ? "(?:\\?[^ \"]*)?" : "", ""});
      rest.remove_prefix(1);
    }
  }
}

// Takes one statement of either server's configuration. nginx ends one with ; { or }, and Apache with its line.
std::string_view takeStatement(std::string_view& text, bool endsWithLine) {
  std::size_t at = 0;
  for (char quote = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n' && endsWithLine) break;
    if (c == '\\') {
      ++at;
    } else if (quote != 0 || c == '"' || c == '\'') {
      quote = quote == 0 ? c : (c == quote ? '\0' : quote);
    } else if (c == '#' && isSpace(text[at - 1])) {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (c == ';' || (isAmong(c, "{}") && endsWithLine && (at == 0 || isSpace(text[at - 1])))) {
      break;
    }
  }
  const std::string_view statement = text.substr(0, at);
  text.remove_prefix(std::min(at + 1, text.size()));
  return statement;
}

}  // namespace

std::vector<std::string> directivesIn(std::string_view configuration) {
  std::vector<std::string> directives;
  std::string_view rest = configuration;
  for (skipSpaceAndComments(rest); !rest.empty(); skipSpaceAndComments(rest)) {
    std::string_view words = rest;
    const std::string_view keyword = takeWord(words);
    const std::string_view statement = takeStatement(rest, /*endsWithLine=*/keyword != "log_format");
    if (keyword == "log_format" || equalIgnoringCase(keyword, "LogFormat")) directives.emplace_back(statement);
  }
  if (directives.size() > 1)
    std::erase_if(directives, [](const std::string& each) { return parseDirective(each).pieces.size() <= 2; });
  return directives.empty() ? std::vector{std::string(configuration)} : directives;
}

Directive parseDirective(std::string_view pasted) {
  Directive directive;
  directive.pieces.emplace_back();
  const std::string text = formatString(pasted, directive);
  if (std::ranges::count(text, '%') > std::ranges::count(text, '$')) {
    parseApache(text, directive);
    promote("original_status", "status", directive);
    promote("remote_host", "remote_addr", directive);
    promote("local_port", "server_port", directive);
  } else {
    parseNginx(text, directive);
  }
  if (directive.pieces.size() == 1) failAt(text, 0, "expected nginx's $variables or Apache's %letters");
  if (contains(text, "\n"))
    failAt(text, text.find('\n'), "the format has a line break; write it on one line, or put each line in quotes");
  return directive;
}

}  // namespace logmill
