// Joins lines into records by a format's multiline rules. The framer and the workers both use it, so they agree.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text/text.h"
#include "format/framer.h"
#include "format/multiline.h"

namespace logmill {

// Records are numbered from 0 in the order of their first lines. The lines and the rules must outlive the assembler.
class RecordAssembler {
 public:
  explicit RecordAssembler(MultilineRules& multiline) : multiline_(multiline), reach_(multiline.reach()) {}

  // Takes the next line, without its newline, and returns the number of its record.
  std::size_t add(std::string_view line) {
    const bool isPlain = !line.empty() && static_cast<signed char>(line.front()) > ' ' && line.back() != '\r';
    if (!isPlain) return addUnusual(line);
    const MultilineRules::Start start = multiline_.startOf(line);
    return start == MultilineRules::Start::kAlways ? startRecord(line, /*isSure=*/true)
                                                   : addDependent(line, line, start);
  }

  void addLines(std::string_view wholeLines);

  [[nodiscard]] std::size_t lineCount() const { return lineCount_; }
  [[nodiscard]] std::size_t size() const { return forgotten_ + records_.size(); }
  // Returns the number of the first record that a later line could still continue.
  [[nodiscard]] std::size_t firstOpen() const;
  // Frees the records before `number`. They must not be accessed again.
  void forgetBefore(std::size_t number);

  [[nodiscard]] std::size_t firstLineNumberOf(std::size_t number) const { return at(number).firstLine; }
  // Returns the record's lines, without blank ones at the end. The text is padded, and valid until the next `add`.
  [[nodiscard]] std::string_view textOf(std::size_t number) const { return at(number).text; }
  // True only if the record's first line would start a record in any context.
  [[nodiscard]] bool startsSurely(std::size_t number) const { return at(number).isSure; }
  // Whether the record is one line with its own header. `isCopied` is then false, and `headerAbove` is empty.
  [[nodiscard]] bool isPlain(std::size_t number) const { return at(number).extra == nullptr; }
  // Whether the record's text is a copy, made because lines of other records came between its own.
  [[nodiscard]] bool isCopied(std::size_t number) const;
  // For a record with no header, returns the first line of the last record from the same source that had one. Returns
  // an empty text for any other record.
  [[nodiscard]] std::string_view headerAbove(std::size_t number) const {
    return at(number).extra == nullptr ? kEmpty : at(number).extra->headerAbove;
  }

  // Only the framer uses the next three methods.

  // Returns the start of the last record before which the lines can be cut, whatever follows them, or null.
  [[nodiscard]] const char* lastCut() const;
  // Returns the record as whole lines, including the blank ones at its end.
  [[nodiscard]] std::string linesOf(std::size_t number) const;
  // Returns whole lines that can stand for all the lines so far: later lines form the same records after either.
  std::string openRecords();

 private:
  // The extra state of a record that has several lines or no header.
  struct Extra {
    std::string_view header;  // The line that has the record's level.
    std::string_view headerAbove = kEmpty;
    const char* begin = nullptr;
    const char* end = nullptr;  // The end of the last line, even if that is blank.
    std::size_t lastLine = 0;
    bool endsInBlank = false;
    std::string copy{};
  };

  struct Record {
    std::string_view text;
    std::uint32_t firstLine;
    bool isSure;
    Extra* extra;
  };

  [[nodiscard]] const Record& at(std::size_t number) const { return records_[number - forgotten_]; }
  Record& at(std::size_t number) { return records_[number - forgotten_]; }

  std::size_t startRecord(std::string_view line, bool isSure = false) {
    records_.push_back({line, static_cast<std::uint32_t>(lineCount_++), isSure, nullptr});
    return current_ = size() - 1;
  }

  [[nodiscard]] static std::size_t lastLineNumberOf(const Record& record) {
    return record.extra != nullptr ? record.extra->lastLine : record.firstLine;
  }

  std::size_t addUnusual(std::string_view line);
  std::size_t addDependent(std::string_view line, std::string_view bare, MultilineRules::Start start);
  std::size_t extend(std::size_t number, std::string_view line, bool isBlank);
  Extra& extraOf(std::size_t number);
  std::size_t lastRecordOfSource(std::string_view line);  // Returns kNotFound if none is within reach.
  void indexSources();

  MultilineRules& multiline_;
  std::size_t reach_;
  std::vector<Record> records_;
  std::deque<Extra> extras_;
  std::size_t forgotten_ = 0;
  std::size_t lineCount_ = 0;
  std::size_t current_ = 0;  // The number of the last line's record.

  // Most lines start a record, so this index is brought up to date only when a line does not.
  std::unordered_map<std::uint64_t, std::size_t> lastOfSource_;
  std::size_t indexed_ = 0;
};

}  // namespace logmill
