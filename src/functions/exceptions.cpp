#include "functions/exceptions.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text/text.h"
#include "functions/escapes.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

using TraceLines = std::span<const std::string_view>;

constexpr std::string_view kTraceback = "Traceback (most recent call last):";

constexpr bool isFrameWithAt(std::string_view line) {
  return !line.empty() && isSpace(line[0]) && trim(line).starts_with("at ");
}

constexpr bool isOfTypeName(char c) { return isAlphanumeric(c) || isAmong(c, "_.$\\"); }

// Returns the name at the start of the text, with any packages, as in java.io.IOException or ActiveRecord::Rollback.
std::string_view typeNameAt(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && (isOfTypeName(text[size]) || text.substr(size).starts_with("::")))
    size += text[size] == ':' ? 2 : 1;
  return size > 0 && isLetter(text[0]) && isAlphanumeric(text[size - 1]) ? text.substr(0, size) : "";
}

// Returns the part of a name after its packages.
std::string_view classOf(std::string_view name) { return name.substr(name.find_last_of(".:\\") + 1); }

bool isNamedLikeException(std::string_view name) {
  return name.ends_with("Exception") || name.ends_with("Error") || name.ends_with("Throwable");
}

// Returns the type with which the text starts, if a message or nothing follows it.
std::string_view typeHeading(std::string_view text) {
  const std::string_view name = typeNameAt(text);
  const std::string_view rest = text.substr(name.size());
  const bool isType = isNamedLikeException(name) || (classOf(name) != name && isCapital(classOf(name)[0]));
  const bool endsThere = rest.empty() || rest[0] == ':' || rest.starts_with(" (") || rest.starts_with(" [");
  return isType && endsThere ? name : "";
}

// Returns the first type inside a line, which must be named like one, since a logger's name may stand there too.
std::string_view typeWithin(std::string_view line) {
  for (const char* at = line.data(); (at = std::find_if(at, endOf(line), isLetter)) != endOf(line);) {
    const std::string_view name = typeHeading(between(at, endOf(line)));
    if (isNamedLikeException(name)) return name;
    at = std::find_if_not(at, endOf(line), isOfTypeName);
  }
  return "";
}

// Returns the type after the last of these labels in the line.
std::string_view typeAfter(std::string_view label, std::string_view line) {
  const std::size_t at = line.rfind(label);
  return at == kNotFound ? "" : typeNameAt(line.substr(at + label.size()));
}

// Python prints a cause first, and ends each traceback with its exception.
ExceptionTypes ofPython(TraceLines lines) {
  ExceptionTypes types;
  bool isInTraceback = false;
  for (std::string_view line : lines) {
    // The traceback of a group of exceptions stands behind a bar. Its members stand further in.
    consume(line, "  | ");
    if (line.ends_with(kTraceback) && !line.starts_with("    ")) {
      isInTraceback = true;
    } else if (isInTraceback && !typeNameAt(line).empty()) {
      if (types.cause.empty()) types.cause = types.thrown;
      types.thrown = typeNameAt(line);
      isInTraceback = false;
    }
  }
  return types;
}

// Go's panics have no types, apart from those of the runtime.
ExceptionTypes ofGo(TraceLines lines) {
  for (const std::string_view line : lines) {
    for (const std::string_view word : {"fatal error", "panic"}) {
      if (const std::size_t at = line.find(word); at != kNotFound) return {line.substr(at, word.size())};
    }
  }
  return {};
}

// PHP prints a cause first, and then each exception that it led to after `Next`. Monolog starts with the outermost.
ExceptionTypes ofPhp(TraceLines lines) {
  ExceptionTypes types;
  for (const std::string_view line : lines) {
    if (line.starts_with("Next ")) {
      if (types.cause.empty()) types.cause = types.thrown;
      types.thrown = typeNameAt(line.substr(line.find(' ') + 1));
    } else if (const std::string_view type = typeAfter("[object] (", line); !type.empty()) {
      (types.thrown.empty() ? types.thrown : types.cause) = type;
    } else if (types.thrown.empty()) {
      types.thrown = contains(line, "Uncaught ") ? typeAfter("Uncaught ", line) : typeWithin(line);
    }
  }
  return types;
}

// Ruby puts the type in brackets after the message, and Rails the message in brackets after the type.
ExceptionTypes ofRuby(TraceLines lines) {
  ExceptionTypes types;
  for (const std::string_view whole : lines) {
    const std::string_view line = trim(whole);
    std::string_view type = typeAfter(" (", line);
    if (type.empty() || !isCapital(type[0]) || !line.ends_with(concat(type, ")")))
      type = line.ends_with("):") && typeHeading(line).empty() ? typeWithin(line) : typeHeading(line);
    if (!type.empty()) (types.thrown.empty() ? types.thrown : types.cause) = type;
  }
  // After a logger's header, the type stands just before the message.
  for (const std::string_view word : split(lines[0], ' ')) {
    const std::string_view type = word.ends_with(':') ? typeHeading(word) : "";
    if (types.thrown.empty() && (isNamedLikeException(type) || contains(type, "::"))) types.thrown = type;
  }
  return types;
}

// Java, .NET and Node print the type above frames that start with `at`. Java leaves the frames out of a frequent one.
ExceptionTypes ofFramesWithAt(TraceLines lines) {
  const TraceLines above(lines.begin(), std::ranges::find_if(lines, isFrameWithAt));
  const bool hasFrames = above.size() < lines.size();
  ExceptionTypes types;
  // A logger's name may head a line too, so a type that is named like an exception wins.
  for (const std::string_view line : above) {
    const std::string_view type = typeHeading(trim(line));
    const bool isBetter = types.thrown.empty() || (isNamedLikeException(type) && !isNamedLikeException(types.thrown));
    if (isBetter && (hasFrames || (isNamedLikeException(type) && classOf(type) != type))) types.thrown = type;
  }
  for (const std::string_view line : hasFrames ? above : TraceLines()) {
    if (types.thrown.empty()) types.thrown = typeWithin(line);
  }
  for (const std::string_view line : types.thrown.empty() ? TraceLines() : lines) {
    if (isFrameWithAt(line)) continue;
    const std::string_view cause = line.starts_with("Caused by: ")
                                       ? typeNameAt(line.substr(line.find(':') + 2))
                                       : typeAfter(contains(line, "[cause]: ") ? "[cause]: " : "---> ", line);
    if (!cause.empty()) types.cause = cause;
  }
  return types;
}

auto readerFor(std::string_view line) -> ExceptionTypes (*)(TraceLines) {
  if (isFrameWithAt(line)) return ofFramesWithAt;
  if (line.ends_with(kTraceback)) return ofPython;
  if (line.starts_with("goroutine ") && line.ends_with("]:")) return ofGo;
  if (line.starts_with("#0 ")) return ofPhp;
  return contains(line, ":in `") || contains(line, ":in '") ? ofRuby : nullptr;
}

ExceptionTypes exceptionInLines(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  // The first line that only one language prints says how to read the trace.
  ExceptionTypes (*read)(TraceLines) = nullptr;
  for (const std::string_view line : lines) {
    if (read == nullptr) read = readerFor(line);
  }
  const ExceptionTypes types = (read != nullptr ? read : ofFramesWithAt)(lines);
  return {types.thrown, types.cause == types.thrown ? "" : types.cause};
}

}  // namespace

ExceptionTypes exceptionIn(std::string_view text, Arena& scratch) {
  static const ByteSet kOfOneLine = [] {
    ByteSet set = ByteSet().withRange(0, 0x7f);
    for (const char startOfBreak : {'\n', '\\', '#'}) set.remove(startOfBreak);
    set.addNonAscii();
    return set;
  }();
  if (kernels().runSize(kOfOneLine, text) == text.size()) [[likely]]
    return {};
  if (contains(text, "#01"))
    text = scratch.copy(absl::StrReplaceAll(std::string(text), {{"#012", "\n"}, {"#011", "\t"}, {"#015", ""}}));
  if (const ExceptionTypes types = contains(text, "\n") ? exceptionInLines(text) : ExceptionTypes();
      !types.thrown.empty()) {
    // Monolog writes the line breaks of a JSON string as they are, and leaves its other escapes.
    const auto plain = [&](std::string_view type) {
      return contains(type, "\\\\") ? scratch.copy(unescaped(type)) : type;
    };
    return {plain(types.thrown), plain(types.cause)};
  }
  for (std::string_view rest = contains(text, "\\n") ? text : ""; contains(rest, "\"");) {
    rest.remove_prefix(rest.find('"'));
    const std::string_view quoted = takeQuoted(rest);
    if (!contains(quoted, "\\n")) continue;
    if (const ExceptionTypes types = exceptionInLines(scratch.copy(unescaped(quoted))); !types.thrown.empty())
      return types;
  }
  return {};
}

ExceptionTypes exceptionIn(Columns texts, Row row, Arena& scratch) {
  for (const Column* const& column : texts) {
    if (column->tags[row] != Tag::kText) continue;
    const bool isType = texts.size() > 1 && &column == &texts.back();
    const ExceptionTypes types =
        isType ? ExceptionTypes{typeNameAt(column->texts[row])} : exceptionIn(column->texts[row], scratch);
    if (!types.thrown.empty()) return types;
  }
  return {};
}

Transform exceptionType() {
  return [](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      std::string_view type = exceptionIn(arguments, row, scratch).thrown;
      const std::string_view own = arguments[0]->tags[row] == Tag::kText ? arguments[0]->texts[row] : kEmpty;
      if (type.empty()) type = typeHeading(own);
      out.setText(row, !type.empty() ? type : (own.starts_with('{') || own.starts_with('[') ? kEmpty : own));
    }
  };
}

}  // namespace logmill
