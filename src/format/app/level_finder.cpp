// A header is a series of names, numbers and bracketed groups, and the message starts where a sentence does. The finder
// walks over these tokens, and takes the first level that is written as loggers write one. How strictly a word is
// tested depends on its letter case, on the punctuation around it, and on what came before it.
#include "format/app/level_finder.h"

#include <algorithm>
#include <string_view>

#include "base/text/text.h"
#include "format/app/known_lines.h"
#include "format/app/prose.h"

namespace logmill {
namespace {

using Ambiguity = LevelSpelling::Ambiguity;

constexpr std::size_t kLongestSearched = 320;
constexpr int kMostTokens = 24;
constexpr int kMostWords = 5;

bool hasNoSmallLetters(std::string_view word) { return std::ranges::none_of(word, isSmallLetter); }

// A bare C is not a level, because it means "configuration" in WebSphere and "child" in Redis.
std::optional<Level> levelOfLetter(std::string_view word) {
  const bool isLetterOfLevel =
      (word.size() == 1 && isAmong(word[0], "TVDINWEF")) || (word.size() == 2 && word[0] == 'D');
  return isLetterOfLevel ? levelOfName(word) : std::nullopt;
}

// The blanks and punctuation between two tokens.
struct Gap {
  bool isEmpty = true;
  bool isWide = false;        // A tab, a bar, a dash or padding, as between the fields of a layout.
  bool hasDelimiter = false;  // A tab or a bar.
  bool hasColon = false;
  bool hasDash = false;
};

Gap takeGap(Cursor& cursor) {
  Gap gap;
  for (char last = 0; isAmong(cursor.peek(), " \t|,:])>}-*#="); cursor.advance(1)) {
    const char c = cursor.peek();
    gap.isEmpty = false;
    gap.isWide |= c == '\t' || c == '|' || (c == ' ' && (last == ' ' || last == '-')) || (c == ':' && last == ':');
    gap.hasDelimiter |= c == '\t' || c == '|';
    gap.hasColon |= c == ':';
    gap.hasDash |= c == '-';
    last = c;
  }
  return gap;
}

class LevelFinder {
 public:
  LevelFinder(const Cursor& cursor, LevelContext context)
      : cursor_(cursor), context_(context), limit_(cursor.position() + kLongestSearched) {}

  FoundLevel run() {
    for (; tokens_ < kMostTokens && words_ < kMostWords && cursor_.position() < limit_; ++tokens_) {
      // A line with no time that starts with # is a comment, or a command to the system that runs the job.
      if (context_ == LevelContext::kLineStart && cursor_.peek() == '#') break;
      gap_ = takeGap(cursor_);
      const char c = cursor_.peek();
      if (cursor_.isAtLineEnd() || c == '"' || c == '\'') break;
      if (c == '{' && cursor_.peek(1) == '"') {
        if (!isInProse_) found_.objectBegin = cursor_.position();
        break;
      }
      if (!(isAmong(c, "[(<{") ? takeGroup() : takeToken()) || (found_.level && tokens_ >= lastTokenToBeat_)) break;
    }
    return found_;
  }

 private:
  // Each `accept` and `take` method returns whether the search should go on.

  bool accept(Level level, std::size_t end, bool mayBeName) {
    constexpr int kTokensThatMayBeat = 2;
    if (found_.level && mayBeName) return false;
    found_.level = level;
    found_.end = end;
    found_.mayBeName = mayBeName;
    lastTokenToBeat_ = tokens_ + kTokensThatMayBeat;
    return mayBeName;
  }

  // After a word that may be a thread's name, only a level in capitals or in brackets counts.
  bool accept(const LevelSpelling& spelling, std::string_view word, std::size_t end, bool isBracketed = false) {
    const bool isInCapitals = hasNoSmallLetters(word);
    if (found_.level && !isInCapitals && !isBracketed) return false;
    return accept(spelling.level, end, spelling.ambiguity > (isInCapitals ? Ambiguity::kName : Ambiguity::kNone));
  }

  void noteUnknown(std::size_t begin, std::size_t size) {
    if (found_.unknownEnd > 0) return;
    found_.unknownBegin = begin;
    found_.unknownEnd = begin + size;
  }

  bool takeGroup() {
    constexpr std::string_view kOpeners = "[(<{";
    const char opener = cursor_.peek();
    const char closer = "])>}"[kOpeners.find(opener)];
    if (context_ == LevelContext::kLineStart && (opener != '[' || tokens_ > 2)) return false;
    cursor_.advance(1);
    Cursor end = cursor_;
    for (int depth = 1; (depth += end.peek() == opener ? 1 : (end.peek() == closer ? -1 : 0)) > 0; end.advance(1)) {
      // The time may be inside the same brackets, which then close beyond the text that is searched.
      if (end.isAtLineEnd() || end.position() >= limit_) return true;
    }
    const std::size_t begin = cursor_.position();
    const std::string_view inside = end.since(begin);
    end.advance(1);
    cursor_ = end;
    const bool isArgument = gap_.isEmpty && last_ != Last::kNothing && last_ != Last::kGroup;
    last_ = Last::kGroup;
    return isArgument || isInProse_ || takeLevelIn(inside, begin);
  }

  // Finds a level inside brackets, as in [INFO], [core:error], [ info||7], [Server thread/WARN] and [main ERROR].
  bool takeLevelIn(std::string_view inside, std::size_t begin) {
    const std::string_view whole = trim(inside);
    const std::size_t end = cursor_.position();
    if (whole.size() == 1 && isCapital(whole[0]) && levelOfName(whole) && !found_.level)
      return accept(*levelOfName(whole), end, /*mayBeName=*/false);
    for (std::size_t at = 0; at < whole.size();) {
      const std::size_t stop = std::min(whole.find_first_of(" :|/", at), whole.size());
      const std::string_view piece = whole.substr(at, stop - at);
      const char before = at == 0 ? '\0' : whole[at - 1];
      const char after = stop == whole.size() ? '\0' : whole[stop];
      at = stop + 1;
      const LevelSpelling* const spelling = spellingOf(piece);
      if (spelling == nullptr) continue;
      const bool isAlone = piece.size() == whole.size();
      const bool isOrdinary = spelling->ambiguity == Ambiguity::kOrdinary && spelling->level != Level::kFatal;
      const bool fits = hasNoSmallLetters(piece)
                            ? isAlone || (!isOrdinary && !(before == ' ' && after == ' '))
                            : (isAlone && (!isOrdinary || isCapital(piece[0]))) ||
                                  (!isOrdinary && ((before == ':' && after == '\0' && !contains(whole, " ")) ||
                                                   (before == '\0' && after == '|')));
      if (fits) return accept(*spelling, piece, end, isAlone);
    }
    const auto isOfWord = [](char c) { return isLetter(c) || !isAscii(c); };
    if (!whole.empty() && std::ranges::all_of(whole, isOfWord))
      noteUnknown(begin + between(inside.data(), whole.data()).size(), whole.size());
    return true;
  }

  bool takeToken() {
    const std::size_t begin = cursor_.position();
    if (cursor_.peek() == 'P' && !isInProse_) {
      for (const LevelPhrase& phrase : levelPhrases()) {
        if (cursor_.take(phrase.text)) return accept(phrase.level, cursor_.position(), /*mayBeName=*/false);
      }
    }
    const std::string_view token = cursor_.takeWhile([](char c) {
      return !isAmong(c, {" \t|,:[(<{])>}\"\r\n\0", 17});
    });
    if (contains(token, "=")) return context_ != LevelContext::kLineStart && takePair(token, begin);
    if (std::ranges::none_of(token, [](char c) { return isLetter(c) || !isAscii(c); })) {
      last_ = Last::kNumber;
      return context_ != LevelContext::kLineStart;
    }
    // PostgreSQL's prefix may end in a number, and have no space after it.
    const std::string_view label = token.substr(std::min(token.find_first_not_of("0123456789"), token.size()));
    if (isCapital(label[0]) && context_ != LevelContext::kLineStart && cursor_.startsWith(":  ")) {
      found_.isDetail = !found_.level && isDetailLabel(label);
      if (found_.isDetail) return false;
      if (hasNoSmallLetters(label) && spellingOf(label) != nullptr)
        return accept(spellingOf(label)->level, cursor_.position(), /*mayBeName=*/false);
    }
    const LevelSpelling* const spelling = spellingOf(token);
    if (spelling != nullptr && standsAsLevel(*spelling, token)) {
      last_ = Last::kName;
      if (!found_.level) found_.isBare = !hasNoSmallLetters(token) && !isFollowedByColon() && !isSetOff();
      return accept(*spelling, token, cursor_.position());
    }
    if (const std::optional<Level> level = found_.level ? std::nullopt : levelOfOtherForm(token))
      return accept(*level, begin + levelSize_, /*mayBeName=*/false);
    return passWord(token, begin, /*isLevel=*/spelling != nullptr);
  }

  // Takes level=error, or any other pair. The value may be in quotes.
  bool takePair(std::string_view token, std::size_t begin) {
    const std::string_view key = takeUntil(token, '=');
    std::size_t valueBegin = begin + key.size() + 1;
    if (token.empty() && cursor_.take("\"")) {
      ++valueBegin;
      token = cursor_.takeWhile([](char c) { return !isAmong(c, {"\"\n\0", 3}); });
      cursor_.take("\"");
    }
    const bool followsWord = last_ == Last::kWord;
    last_ = Last::kName;
    if (isInProse_ || followsWord || found_.level || !isListed(key, "level lvl severity loglevel Level LEVEL"))
      return true;
    // The pairs are the message, so the header's end is given as 0 and none of them is cut off.
    if (const std::optional<Level> level = levelOfName(token)) return accept(*level, 0, /*mayBeName=*/false);
    noteUnknown(valueBegin, token.size());
    return true;
  }

  [[nodiscard]] bool isFollowedByColon() const {
    return cursor_.peek() == ':' || (cursor_.peek() == ' ' && cursor_.startsWith(" : "));
  }

  // Whether the token that was just taken is a field of its own in the layout.
  [[nodiscard]] bool isSetOff() const {
    Cursor after = cursor_;
    return (gap_.isWide || last_ == Last::kNothing) && takeGap(after).isWide;
  }

  [[nodiscard]] bool standsAsLevel(const LevelSpelling& spelling, std::string_view word) const {
    const bool isOrdinary = spelling.ambiguity == Ambiguity::kOrdinary;
    if (cursor_.peek() == '(' || (cursor_.peek() == ' ' && cursor_.startsWith(" = "))) return false;
    if (hasNoSmallLetters(word)) {
      if (context_ == LevelContext::kLineStart) return !isOrdinary && (words_ == 0 || isSetOff());
      if (word == "LOG" && last_ == Last::kNothing && cursor_.peek() == ' ' && isSmallLetter(cursor_.peek(1)))
        return false;
      if (isOrdinary) return (!isInProse_ && last_ != Last::kWord && last_ != Last::kCategory) || isSetOff();
      return !isInProse_ || isSetOff();
    }
    if (isOrdinary || isInProse_) return false;
    const bool endsInColon = isFollowedByColon() && (cursor_.isAtLineEnd(1) || isAmong(cursor_.peek(1), " :\t"));
    if (context_ == LevelContext::kLineStart) return words_ == 0 && (endsInColon || cursor_.peek() == '\t');
    if (endsInColon) return last_ != Last::kWord || gap_.isWide;
    if (isAfterLevelLabel_) return true;
    // A bare word counts only if it is the first word. If it is capitalised, it more often starts a sentence.
    const bool isBare = context_ == LevelContext::kBesideTime && !hasNames_ && isAmong(cursor_.peek(), " ]") &&
                        !gap_.hasDelimiter && !(gap_.hasDash && gap_.isWide);
    const auto startsSentence = [this] {
      return cursor_.peek() == ' ' && (isSmallLetter(cursor_.peek(1)) || isDigit(cursor_.peek(1)));
    };
    return (isBare && !(isCapital(word[0]) && startsSentence())) || isSetOff();
  }

  // Recognises a level that is a letter or a digit, or is joined to a category. Sets `levelSize_` to the number of the
  // token's bytes that belong to the header.
  std::optional<Level> levelOfOtherForm(std::string_view token) {
    if (isInProse_) return std::nullopt;
    const bool hasColon = isFollowedByColon();
    const bool isAtLineStart = context_ == LevelContext::kLineStart;
    const std::string_view head = token.substr(0, token.find_first_of("/!-"));
    const char joint = head.size() < token.size() ? token[head.size()] : '\0';
    levelSize_ = std::min(head.size() + 1, token.size());
    if (joint == '/' && token.size() > head.size() + 2 &&
        (hasColon || cursor_.peek() == '(' || cursor_.startsWith("  ") ||
         (cursor_.peek() == ']' && hasNoSmallLetters(head)))) {
      // Examples are "information/Checker:" and "E/Tag(17):".
      const LevelSpelling* const spelling = spellingOf(head);
      if (words_ > 0) return std::nullopt;
      if (cursor_.peek() == ']') levelSize_ = token.size();
      return spelling != nullptr && spelling->ambiguity != Ambiguity::kOrdinary ? spelling->level : levelOfLetter(head);
    }
    if (isAtLineStart) return std::nullopt;
    // This covers Telegraf's E!, npm's ERR!, and layouts with only dashes between their fields.
    if (hasNoSmallLetters(head) &&
        ((joint == '!' && levelSize_ == token.size()) || (joint == '-' && gap_.hasDash && !gap_.isWide)))
      return joint == '!' ? levelOfName(head) : levelOfWord(head);
    levelSize_ = token.size();
    if (joint == '\0' && (last_ != Last::kWord || gap_.isWide || cursor_.startsWith("  ")) &&
        isAmong(cursor_.peek(), " ,]\t|")) {
      if (const std::optional<Level> level = levelOfLetter(token); level && context_ == LevelContext::kBesideTime)
        return level;
    }
    if (token.starts_with('%')) return levelOfMnemonic(token);
    // Examples are "production.ERROR:" and "daemon.err".
    const std::size_t dot = token.rfind('.');
    if (dot == kNotFound) return std::nullopt;
    const std::string_view tail = token.substr(dot + 1);
    const bool fits = (hasColon && hasNoSmallLetters(tail) && tail != "LOG") ||
                      (isSyslogFacility(token.substr(0, dot)) && tail != "log");
    return fits ? levelOfWord(tail) : std::nullopt;
  }

  // Cisco and others write %FACILITY-SEVERITY-MNEMONIC, with syslog's severity number. The token stays in the message.
  std::optional<Level> levelOfMnemonic(std::string_view token) {
    for (std::size_t dash = token.find('-'); dash != kNotFound && dash + 3 < token.size();
         dash = token.find('-', dash + 1)) {
      if (!isDigit(token[dash + 1]) || token[dash + 2] != '-') continue;
      cursor_.forbidCaching();
      levelSize_ = 0;
      return token[dash + 1] < '8' ? std::optional(levelOfPriority(token[dash + 1] - '0')) : std::nullopt;
    }
    return std::nullopt;
  }

  // Skips a token that is not the level, and notes whether it shows that the message has started.
  bool passWord(std::string_view token, std::size_t begin, bool isLevel) {
    const WordClass word = cursor_.peek() == '(' ? WordClass::kName : classOfWord(token);
    const bool hasColon = isFollowedByColon();
    const bool isFirst = !hasNames_;
    const bool couldBeLevel = isLevel ? words_ <= 1
                                      : !isInProse_ && (word == WordClass::kCapitals ||
                                                        (isFirst && (hasColon || !isAscii(token[0]) || isSetOff())));
    if (couldBeLevel && std::ranges::none_of(token, isDigit)) noteUnknown(begin, token.size());
    isAfterLevelLabel_ = hasColon && isListed(token, "LEVEL Level Severity");
    hasNames_ = true;
    if (context_ == LevelContext::kLineStart) return ++words_ == 1 && isSetOff();
    if (word == WordClass::kFunction || (isLevel && hasNoSmallLetters(token))) return false;
    if (word == WordClass::kName) {
      last_ = Last::kName;
      return true;
    }
    // Two words in a row start a sentence, unless they are a name such as "Cluster Inviter".
    const bool isSecondWord =
        last_ == Last::kWord && !gap_.isWide && word != WordClass::kCapitals && word != WordClass::kCapitalised;
    isInProse_ |= isSecondWord || (word == WordClass::kVerb && !hasColon);
    words_ += word == WordClass::kCapitals ? 0 : 1;
    last_ = hasColon ? Last::kCategory : Last::kWord;
    return true;
  }

  // The kind of the last token. A category is a word with a colon after it.
  enum class Last : std::uint8_t { kNothing, kGroup, kNumber, kName, kCategory, kWord };

  Cursor cursor_;
  LevelContext context_;
  std::size_t limit_;
  FoundLevel found_;

  Gap gap_;  // The gap before the current token.
  Last last_ = Last::kNothing;
  int tokens_ = 0;
  int words_ = 0;
  int lastTokenToBeat_ = 0;
  std::size_t levelSize_ = 0;
  bool hasNames_ = false;  // A name or a word has been seen outside brackets.
  bool isInProse_ = false;
  bool isAfterLevelLabel_ = false;
};

}  // namespace

FoundLevel findLevel(const Cursor& cursor, LevelContext context) { return LevelFinder(cursor, context).run(); }

}  // namespace logmill
