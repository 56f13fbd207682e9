#include "functions/secrets.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/arena.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/mask.h"
#include "functions/mask_syntax.h"
#include "value/address.h"

namespace logmill {
namespace {

bool isControl(char c) { return isAscii(c) && c < ' '; }
bool isOfName(char c) { return isAlphanumeric(c) || !isAscii(c) || isAmong(c, "_-."); }

// Returns the start of the text, up to a control character or one of `ends`.
std::string_view upTo(std::string_view text, std::string_view ends) {
  return between(text.data(),
                 std::find_if(text.data(), endOf(text), [ends](char c) { return isControl(c) || isAmong(c, ends); }));
}

std::string_view withoutBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

enum class Label : std::uint8_t {
  kNone,
  kOfWord,
  kOfHeader,  // Its value may have spaces in it.
  kOfUser,
  kOfScheme,
};

Label labelOf(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (isLetter(c)) letters += lowerAscii(c);
  }
  if (letters.size() < 2) return Label::kNone;
  const auto endsIn = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(
        endings, [&](std::string_view ending) { return letters.back() == ending.back() && letters.ends_with(ending); });
  };
  if (endsIn({"authorization", "cookie", "cookies"})) return Label::kOfHeader;
  if (endsIn({"user", "username", "logname"})) return Label::kOfUser;
  if (name == "Bearer") return Label::kOfScheme;
  const bool isSecret =
      endsIn({"secret", "secrets", "token", "apikey", "apikeys", "accesskey", "secretkey", "privatekey", "sessionid",
              "sessid", "credential", "credentials", "signature"}) ||
      (letters.size() <= 4 && isAmong(letters, {"pwd", "pass", "pw", "auth", "jwt", "sid", "otp", "pin"})) ||
      (letters.size() > 4 && (contains(letters, "passw") || contains(letters, "passphrase")));
  return isSecret ? Label::kOfWord : Label::kNone;
}

// In a sentence, the word after `user` is a name unless the sentence goes on with it, as in "user not found".
bool isName(std::string_view word) {
  constexpr std::string_view kOtherWords =
      "a about account agent already and at by can cannot could data did does exists for from had has id in input is "
      "login logout may must name not of on or profile request session should that the to unknown via was who will "
      "with";
  return !isListed(lowerCase(word), kOtherWords) && !mask_syntax::isOutcomeWord(word);
}

// Returns the text up to the mark that closes `pair`, which has just been opened. Brackets may nest, and hold strings.
std::string_view enclosedBy(std::string_view pair, std::string_view text) {
  text = upTo(text, "");
  for (std::size_t at = 0, depth = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == pair[1] && --depth == 0) return text.substr(0, at);
    if (text[at] == pair[0]) ++depth;
    if (text[at] == '"' && pair[0] != pair[1]) at += enclosedBy("\"\"", text.substr(at + 1)).size() + 1;
    if (at >= text.size()) break;
  }
  return text;
}

// A quote may be escaped, as it is in a JSON string, in a URL and in nginx's log.
constexpr std::array<std::string_view, 4> kEscapedQuotes = {"\\\"", "%22", "%27", "\\x22"};

bool consumeAny(std::string_view& text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&text](std::string_view prefix) { return consume(text, prefix); });
}

bool startsWithLabel(std::string_view text) {
  const char* const end =
      std::find_if_not(text.data(), endOf(text), [](char c) { return isOfName(c) || isAmong(c, "[]%"); });
  const std::string_view rest = between(end, endOf(text));
  return end != text.data() && (rest.starts_with(':') || (rest.starts_with('=') && !rest.starts_with("==")));
}

// A password may hold punctuation, so a mark ends a word only if another label follows it, or nothing does.
std::string_view withoutNextPairs(std::string_view word) {
  for (std::size_t at = 0; (at = word.find_first_of("&,;?", at)) != kNotFound; ++at) {
    if (startsWithLabel(word.substr(at + 1))) word = word.substr(0, at);
  }
  return word.substr(0, word.find_last_not_of(",;)}") + 1);
}

// Returns the value at the start of the text, without any quotes or brackets around it.
std::string_view valueAt(std::string_view text, std::string_view ends) {
  for (const std::string_view quote : kEscapedQuotes) {
    if (consume(text, quote)) return upTo(text.substr(0, text.find(quote)), quote[0] == '%' ? " \"" : "\"");
  }
  // A quote before a blank closes the text that the label stands in.
  if (text.starts_with("\" ")) return "";
  if (text.starts_with("b'") || text.starts_with("u'") || text.starts_with("b\"")) text.remove_prefix(1);
  for (const std::string_view pair : {"\"\"", "''", "[]", "{}"}) {
    if (!consume(text, pair.substr(0, 1))) continue;
    // A value that is never closed ends with the quoted field that it stands in.
    const std::string_view inside = enclosedBy(pair, text);
    return text.substr(inside.size()).starts_with(pair[1]) ? inside : upTo(inside, pair[0] == '"' ? "" : "\"");
  }
  return isAmong(' ', ends) ? withoutNextPairs(upTo(text, ends)) : upTo(text, ends);
}

// Returns the secret that follows a word, or an empty text. `before` is the byte before the word.
std::string_view secretAfter(char before, std::string_view word, std::string_view rest) {
  // A URL ends at a space or a quote, so what comes after that is not its value.
  const bool isParameter = before == '?' || before == '&';
  if ((isParameter && (rest.starts_with("= ") || rest.starts_with("=\""))) || (before == '/' && rest.starts_with(' ')))
    return "";
  // This is how sshd and others name a user: Failed password for ann from 192.0.2.1.
  if (word == "for" && consume(rest, " ")) {
    const std::string_view name = upTo(rest, " ");
    rest.remove_prefix(name.size());
    return consume(rest, " from ") && !rest.empty() && (isDigit(rest[0]) || rest.starts_with(kWildcard)) ? name : "";
  }
  // An access log has the user before the time, also where its lines stand among those of other programs.
  if (word == "-" && consume(rest, " ")) {
    const std::string_view name = upTo(rest, " ");
    rest.remove_prefix(name.size());
    return name != "-" && consume(rest, " [") && rest.size() > 6 && rest[2] == '/' && rest[6] == '/' ? name : "";
  }
  if (before == '%' || (before == '\\' && word.starts_with('x')))
    word.remove_prefix(std::min<std::size_t>(before == '%' ? 2 : 3, word.size()));
  const bool mayHaveValue = !rest.empty() && isAmong(rest[0], " =:%>]\"'\\") && !rest.starts_with("://");
  Label label = mayHaveValue ? labelOf(word) : Label::kNone;
  if (isParameter && (word == "key" || word == "sig")) label = Label::kOfWord;
  if (label == Label::kNone) return "";
  std::string_view value = rest;
  const bool isInQuotes = consumeAny(value, kEscapedQuotes) || consume(value, "\"") || consume(value, "'");
  if (!consume(value, "]")) consume(value, "%5D");
  // A header or a parameter may be a pair in a list, as in ('Authorization', 'Basic abc').
  if (isInQuotes && label != Label::kOfUser && (value.starts_with(", '") || value.starts_with(", \"")))
    return valueAt(value.substr(2), "");
  if (const std::string_view element = upTo(value, "<");
      value.starts_with('>') && value.substr(element.size()).starts_with("</"))
    return element.substr(1);
  value = withoutBlanks(value);
  if (consume(value, "=>") || consume(value, "=") || consume(value, "%3D") || consume(value, "%3A") ||
      (!value.starts_with("::") && consume(value, ":"))) {
    const bool isEmpty = rest.starts_with("= ") && contains(upTo(withoutBlanks(value), " "), "=") &&
                         startsWithLabel(withoutBlanks(value));
    return isEmpty ? "" : valueAt(withoutBlanks(value), label == Label::kOfHeader ? "\"'" : " \"'");
  }
  if (!consume(rest, " ")) return "";
  value = valueAt(rest, " \"',;:()");
  while (value.ends_with('.')) value.remove_suffix(1);
  const bool isQuoted = value.data() != rest.data();
  return isQuoted || label == Label::kOfScheme || word.starts_with("--") || (label == Label::kOfUser && isName(value))
             ? value
             : "";
}

// Returns the credentials in the authority at the start of the text, which follows :// in a URL.
std::string_view credentialsAt(std::string_view text) {
  std::string_view authority = upTo(text, " /\"'");
  // A password may hold a slash. What follows the colon is then no port.
  const std::string_view port = authority.substr(authority.rfind(':') + 1);
  if (!contains(authority, "@") && contains(authority, ":") && !isDigits(port) && !authority.starts_with('[') &&
      !port.starts_with(kWildcard))
    authority = upTo(text, " \"'");
  return authority.substr(0, contains(authority, "@") ? authority.rfind('@') : 0);
}

// Returns the e-mail address that starts with `word`. Names such as logo@2x.png, vue@3.4 and getty@tty1.service are
// not addresses.
std::string_view addressAt(std::string_view word, std::string_view rest) {
  const auto take = [&rest](auto isWanted) {
    const std::string_view part = between(rest.data(), std::find_if_not(rest.data(), endOf(rest), isWanted));
    rest.remove_prefix(part.size());
    return part;
  };
  // A password may stand before the @, as in ann:secret@db.example.
  if (consume(rest, "'") && take(isOfName).empty()) return "";
  if (consume(rest, "+") || consume(rest, ":")) take(isOfName);
  if (!consume(rest, "@") && !consume(rest, "%40")) return "";
  std::string_view domain = take(isOfName);
  while (domain.ends_with('.')) domain.remove_suffix(1);
  const bool isDomain = contains(domain, ".") && (isLetter(domain.back()) || !isAscii(domain.back())) &&
                        !isDigits(domain.substr(0, domain.find("x."))) &&
                        !isListed(domain.substr(domain.rfind('.') + 1), "service socket slice scope timer");
  // Go's MySQL driver names a server as in ann:secret@tcp(db:3306)/shop.
  if (rest.starts_with('(') && isListed(domain, "tcp unix")) return between(word.data(), domain.data() - 1);
  return isDomain ? between(word.data(), endOf(domain)) : "";
}

// Returns the query string, the `;` parameters and the fragment of the URL at the start of the text, with their marks.
std::vector<std::string_view> parametersOf(std::string_view url) {
  std::vector<std::string_view> parts;
  url = upTo(url, "");
  for (std::size_t at = 0; (at = url.find_first_of(";?#", at)) != kNotFound; at += parts.back().size())
    parts.push_back(url.substr(at, url[at] == ';' ? upTo(url.substr(at), "/?#").size() : kNotFound));
  return parts;
}

// A fifth number may follow an address as its port. More numbers are a version or an object's identifier.
void addV4AddressesIn(std::string_view text, std::vector<std::string_view>& addresses) {
  for (const char* at = text.data(); (at = std::find_if(at, endOf(text), isDigit)) != endOf(text);) {
    std::string_view numbers =
        between(at, std::find_if(at, endOf(text), [](char c) { return !isDigit(c) && c != '.'; }));
    at = endOf(numbers);
    while (numbers.ends_with('.')) numbers.remove_suffix(1);
    if (std::ranges::count(numbers, '.') == 4) numbers = numbers.substr(0, numbers.rfind('.'));
    if (std::ranges::count(numbers, '.') == 3 && parseAddress(numbers)) addresses.push_back(numbers);
  }
}

// Returns the IPv6 address with which a run of hex digits, colons and dots starts. A port may follow it. A name such as
// Face::add has no digit.
std::string_view v6AddressAt(std::string_view run) {
  if (run.starts_with(':') && !run.starts_with("::")) run.remove_prefix(1);
  if (std::ranges::count(run, ':') < 2 || std::ranges::count(run, '.') > 1 || std::ranges::none_of(run, isDigit))
    return "";
  run = run.substr(0, run.find('.'));
  if (!parseAddress(run)) run = run.substr(0, run.rfind(':'));
  return parseAddress(run) ? run : "";
}

}  // namespace

std::vector<std::string_view> secretsIn(std::string_view text) {
  std::vector<std::string_view> secrets;
  for (const char* at = text.data(); (at = std::find_if(at, endOf(text), isOfName)) != endOf(text);) {
    const std::string_view word = between(at, std::find_if_not(at, endOf(text), isOfName));
    const std::string_view rest = between(endOf(word), endOf(text));
    std::string_view secret = rest.starts_with("://") ? credentialsAt(rest.substr(3)) : addressAt(word, rest);
    if (secret.empty()) secret = secretAfter(at > text.data() ? at[-1] : ' ', word, rest);
    at = endOf(secret.empty() ? word : secrets.emplace_back(secret));
  }
  return secrets;
}

std::string redacted(std::string_view text) {
  // Credentials go first, since a password may hold one of the marks of a parameter.
  const std::string plain = withReplaced(text, secretsIn(text), [](std::string_view) { return kWildcard; });
  const bool isUrl = contains(upTo(plain, " ;?#"), "/") &&
                     (plain.starts_with('/') || contains(upTo(plain, " "), "://") || !contains(plain, " "));
  return isUrl ? withReplaced(plain, parametersOf(plain), [](std::string_view) { return ""; }) : plain;
}

std::vector<std::string_view> addressesIn(std::string_view text) {
  std::vector<std::string_view> addresses;
  const auto isOfAddress = [](char c) { return isHexDigit(c) || c == ':' || c == '.'; };
  for (const char* at = text.data(); (at = std::find_if(at, endOf(text), isOfAddress)) != endOf(text);) {
    std::string_view run = between(at, std::find_if_not(at, endOf(text), isOfAddress));
    const char before = at > text.data() ? at[-1] : ' ';
    at = endOf(run);
    if (before == '%') run.remove_prefix(std::min<std::size_t>(2, run.size()));
    if (run.size() < std::string_view("a::1").size()) continue;
    addV4AddressesIn(run, addresses);
    if (isLetter(before)) takeUntil(run, ':');
    if (const std::string_view v6 = v6AddressAt(run); !v6.empty()) addresses.push_back(v6);
  }
  return addresses;
}

std::vector<std::string_view> addressesInHostNamesIn(std::string_view text) {
  std::vector<std::string_view> addresses;
  for (const char* at = text.data(); (at = std::find_if(at, endOf(text), isDigit)) != endOf(text);) {
    std::string_view numbers =
        between(at, std::find_if(at, endOf(text), [](char c) { return !isDigit(c) && c != '-'; }));
    at = endOf(numbers);
    while (numbers.ends_with('-')) numbers.remove_suffix(1);
    // A name may end in a digit, as in ec2-192-0-2-1.
    if (std::ranges::count(numbers, '-') == 4) takeUntil(numbers, '-');
    if (std::ranges::count(numbers, '-') != 3) continue;
    const bool isInName = (numbers.data() > text.data() && isOfName(numbers.data()[-1])) ||
                          (endOf(numbers) < endOf(text) && isOfName(*endOf(numbers)));
    if (isInName && parseAddress(absl::StrReplaceAll(std::string(numbers), {{"-", "."}}))) addresses.push_back(numbers);
  }
  return addresses;
}

bool namesSecret(std::string_view name) { return labelOf(name) != Label::kNone; }

Transform redaction(bool isOfMasks, bool isWholeSecret) {
  if (isWholeSecret) return eachText([](std::string_view /*text*/, Arena& scratch) { return scratch.copy(kWildcard); });
  if (isOfMasks) {
    // A new wildcard can turn a bracket into an aside, which the pattern of this mask would not have.
    return eachTextCached([](std::string_view mask) {
      std::string safe = redacted(mask);
      absorbUnits(safe);
      return safe;
    });
  }
  return eachText([](std::string_view text, Arena& scratch) {
    // Most texts are plain URLs or paths, which only lose their query.
    std::string_view rest = text;
    const bool isUrl = consume(rest, "https://") || consume(rest, "http://") || rest.starts_with('/');
    const std::size_t query = isUrl && !hasAnyOf<'@'>(text) ? text.find('?') : kNotFound;
    if (query != kNotFound) rest.remove_suffix(text.size() - query);
    const bool mayHaveSecret = hasAnyOf<'?', ';', '#', '@', ':', '=', '%', ' ', '>'>(rest);
    return mayHaveSecret ? scratch.copy(redacted(text)) : text.substr(0, query);
  });
}

void overwriteSecrets(std::span<char> lines) {
  const std::string_view text(lines.data(), lines.size());
  const auto overwrite = [&](std::string_view part) {
    std::ranges::fill(lines.subspan(between(text.data(), part.data()).size(), part.size()), 'x');
  };
  std::ranges::for_each(secretsIn(text), overwrite);
  for (std::size_t at = 0; (at = text.find('/', at)) != kNotFound;) {
    const std::string_view url = upTo(text.substr(at), " \"'");
    for (const std::string_view part : parametersOf(url)) overwrite(part.substr(1));
    at += url.size();
  }
}

}  // namespace logmill
