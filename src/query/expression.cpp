#include "query/expression.h"

#include "base/checksum.h"
#include "base/text.h"
#include "format/derived.h"
#include "format/escapes.h"
#include "format/url.h"
#include "input/paths.h"
#include "query/functions.h"

namespace logmill {
namespace {

// Reads what follows a function's opening bracket, up to its closing one.
class CallParser {
 public:
  CallParser(Cursor& cursor, Surroundings& surroundings) : cursor_(cursor), surroundings_(surroundings) {}

  Expression parse(const std::string& name, std::size_t nameStart) {
    static const std::vector<std::string> kNames = {"int",      "lower", "host",    "param", "urldecode",
                                                    "unescape", "net",   "replace", "lookup"};
    if (std::find(kNames.begin(), kNames.end(), name) == kNames.end()) {
      cursor_.failAt(nameStart,
                     concat("unknown function ", quote(name), suggestion(name, kNames), "\nThe functions are ",
                            join(kNames, ", "), "; a field's odd name goes in `backquotes`"));
    }
    call_.argument = {name == "param" ? Expression::ofField("query") : parseExpression(cursor_, surroundings_, true)};
    call_.canFail = name == "int" || call_.argument[0].canFail;
    if (name == "int") {
      call_.transform = toInteger;
      call_.type = ValueType::kNumber;
    } else {
      call_.transform = [transform = transformOf(name)](DecimalMark) { return transform; };
    }
    call_.canonical = concat(name, "(", call_.argument[0].canonical, extras_, ")");
    return std::move(call_);
  }

 private:
  Transform transformOf(std::string_view name) {
    if (name == "lower") return toLowerCase();
    if (name == "host") return eachPart<urlHost>();
    if (name == "urldecode") return decodeWith(urlDecoded, "%+");
    if (name == "unescape") return decodeWith(unescaped, "\\");
    if (name == "param") return parameter(noted(text()));
    cursor_.expect(",");
    if (name == "net") return network();
    if (name == "lookup") return table();
    const std::string pattern = noted(text());
    cursor_.expect(",");
    return replace(pattern, noted(text()));
  }

  std::string text() {
    if (std::optional<std::string> quoted = cursor_.quoted("'\"`")) return *quoted;
    const std::string_view bare = trim(cursor_.take(cursor_.rest().find_first_of(",)")));
    if (bare.empty()) cursor_.fail("expected a value");
    return std::string(bare);
  }

  std::string noted(std::string value) {
    extras_ += concat(",", value.size(), ":", value);
    return value;
  }

  unsigned prefixLength() {
    constexpr int kLongest = 128;
    const std::size_t start = cursor_.offset();
    const std::string digits = noted(text());
    if (!isDigits(digits) || digits.size() > 3 || std::stoi(digits) > kLongest) {
      cursor_.failAt(start, "expected a prefix length from 0 to 128");
    }
    return static_cast<unsigned>(std::stoi(digits));
  }

  Transform network() {
    const unsigned prefix = prefixLength();
    return networkOf(prefix, cursor_.accept(",") ? prefixLength() : prefix);
  }

  // The table's content stands for it in the canonical form, so that parts made with different tables do not merge.
  Transform table() {
    const std::string path = surroundings_.filesRead.emplace_back(text());
    const std::vector<std::string> lines = readLines(path);
    noted(concat(checksum(join(lines, "\n"))));
    return lookUp(lines, path);
  }

  Cursor& cursor_;
  Surroundings& surroundings_;
  Expression call_;
  std::string extras_;
};

bool isHeaderField(std::string_view name) { return name == "cs" || name == "sc"; }

}  // namespace

Expression Expression::ofField(std::string name) {
  if (const std::size_t number = columnNumber(name)) name = concat("c", number);
  Expression expression{.field = name, .canonical = concat("`", name, "`")};
  if (sameName(name, "status") || sameName(name, "bytes") || sameName(name, "duration"))
    expression.type = ValueType::kNumber;
  if (sameName(name, "time")) expression.type = ValueType::kTime;
  return expression;
}

Expression parseExpression(Cursor& cursor, Surroundings& surroundings, bool spacedNames) {
  const std::size_t start = cursor.offset();
  std::optional<std::string> name = cursor.quoted("`");
  if (!name) {
    name = cursor.word();
    if (name->empty()) {
      const bool isQuote = cursor.rest().starts_with('"') || cursor.rest().starts_with('\'');
      cursor.fail(isQuote ? "expected a field; an odd name goes in `backquotes`" : "expected a field");
    }
    if (cursor.offset() == start + name->size() && cursor.accept("(")) {
      if (isHeaderField(*name)) {  // W3C's cs(User-Agent)
        cursor.word();
        cursor.expect(")");
        return Expression::ofField(std::string(cursor.since(start)));
      }
      const Cursor::Level level(cursor);
      Expression call = CallParser(cursor, surroundings).parse(lowerCase(*name), start);
      cursor.expect(")");
      return call;
    }
    for (Cursor ahead = cursor; spacedNames && !ahead.acceptWord("as") && !ahead.word().empty();) cursor = ahead;
    name = cursor.since(start);
    if (isDigits(*name)) name = concat("c", *name);
  }
  if (name->empty()) cursor.failAt(start, "expected a name between the backquotes");
  if (name->starts_with('c') && isDigits(name->substr(1)) && columnNumber(*name) - 1 >= kMaxColumns) {
    cursor.failAt(start, "columns are numbered from 1 to 65,536");
  }
  return Expression::ofField(*name);
}

std::string parseName(Cursor& cursor) {
  std::string name = cursor.quoted("`'\"").value_or("");
  if (name.empty()) name = cursor.word();
  if (name.empty()) cursor.fail("expected a name");
  return name;
}

}  // namespace logmill
