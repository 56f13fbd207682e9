#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/counters.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/json.h"
#include "cli/messages.h"
#include "cli/options/settings.h"
#include "commands/diagnostics.h"
#include "commands/inspect.h"
#include "format/file_format.h"
#include "input/paths.h"
#include "output/sink.h"
#include "output/writers.h"
#include "query/parsed_query.h"
#include "value/calendar.h"
#include "value/timestamp.h"
#include "value/written_time.h"

namespace logmill {
namespace {

std::string whyDropped(const Inspection::Failure& failure) {
  const DroppedLine& line = failure.line;
  if (!line.cause.empty()) return concat(line.cause, "\n  ", quote(line.text));
  if (line.reason == Verdict::kMalformed) {
    return concat("expected ", failure.mismatch.expected, "\n", pointAt(line.text, failure.mismatch.offset));
  }
  constexpr std::array<std::string_view, kDropReasons> kMeanings = {
      "it is over 16 MiB",
      "",
      "it has more filled cells than the header",
      "it lacks a column that the query uses",
      "a required field is blank",
      "a value is not a number",
      "its time cannot be read",
      "it is not valid text; --encoding names its encoding"};
  return concat(kMeanings.at(indexOf(line.reason)), "\n  ", quote(line.text));
}

std::string fieldsText(const Inspection& file) {
  constexpr std::size_t kWidestName = 30;
  constexpr std::size_t kValuesWidth = 76;
  std::size_t width = 0;
  for (const Inspection::FieldSample& field : file.fields) width = std::max(width, displayWidth(printable(field.name)));
  width = std::min(width, kWidestName);
  std::string text = "\nFields, with sample values:\n";
  for (const auto& [name, values] : file.fields) {
    const std::string label = printable(name);
    text += concat("  ", label, std::string(width - std::min(width, displayWidth(label)) + 2, ' '),
                   values.empty() ? "-" : fitWidth(printable(join(values, "  |  ")), kValuesWidth - width), "\n");
  }
  return file.moreFields > 0 ? concat(text, "  and ", withThousands(file.moreFields), " more\n") : text;
}

std::string statsText(std::span<const FieldStats> stats) {
  const auto shown = [](const std::string& value) { return fitWidth(printable(value), 31); };
  std::string text = "\nFields, in all records:\n";
  for (const FieldStats& field : stats) {
    text += concat("  ", printable(field.name), ": ", withThousands(field.missing), " missing, ",
                   withThousands(field.distinct), " distinct\n");
    if (field.distinct == 0) continue;
    std::vector<std::string> top;
    top.reserve(field.commonest.size());
    for (const auto& [value, count] : field.commonest)
      top.push_back(concat(shown(value), " (", withThousands(count), ")"));
    const bool fitsOneLine = displayWidth(join(top, ",  ")) <= 68;
    text += concat("    range  ", shown(field.least.text), "  to  ", shown(field.greatest.text), "\n    top    ",
                   join(top, fitsOneLine ? ",  " : "\n           "), "\n");
  }
  return text;
}

std::string statsJson(std::span<const FieldStats> stats) {
  const auto extreme = [](const FieldStats::Extreme& value) {
    return value.tag == Tag::kMissing ? "null" : (value.tag == Tag::kNumber ? value.text : jsonText(value.text));
  };
  JsonMembers fields;
  for (const FieldStats& field : stats) {
    std::vector<std::string> top;
    top.reserve(field.commonest.size());
    for (const auto& [value, count] : field.commonest)
      top.push_back(jsonObject({{"value", jsonText(value)}, {"count", concat(count)}}));
    fields.emplace_back(field.name, jsonObject({{"missing", concat(field.missing)},
                                                {"distinct", concat(field.distinct)},
                                                {"min", extreme(field.least)},
                                                {"max", extreme(field.greatest)},
                                                {"top", jsonArray(top)}}));
  }
  return jsonObject(fields);
}

std::string fileFormatText(const Detection& detection) {
  const FileFormat& fileFormat = detection.fileFormat;
  std::string text =
      fileFormat.envelopes.empty() ? "" : concat("  envelope   ", join(fileFormat.envelopes, ", holding "), "\n");
  text += concat("  format     ", fileFormat.format, " (", detection.evidence, ")\n");
  for (const std::string& title : detection.titles) text += concat("  title      ", quote(title), "\n");
  if (!fileFormat.header.empty()) return concat(text, "  header     ", quote(fileFormat.header), "\n");
  if (detection.header == Detection::Header::kCannotTell) {
    return text +
           "  header     cannot tell; the first row is data, unless --header is given or the query names one of its "
           "cells\n";
  }
  return fileFormat.width > 1 && fileFormat.names.empty() ? text + "  header     none\n" : text;
}

std::string timesText(const Inspection& file, const Zone& zone) {
  std::string text = file.times ? concat("  times      ", zone.format(file.times->first), " to ",
                                         zone.format(file.times->second), "\n")
                                : "";
  if (file.unreadTime.empty()) return text;
  TimeParser parser{Zone()};
  parser.parse(file.unreadTime);
  std::string options = isAmbiguousDate(file.unreadTime) ? timeFormatOptionsFor(file.unreadTime) : "";
  if (!parser.unknownZone().empty()) options = "--input-tz with a zone that uses " + parser.unknownZone();
  return concat(text, file.times ? "             " : "  times      ", quote(file.unreadTime), " is not read",
                options.empty() ? "" : "; give ", options, "\n");
}

std::string unreadText(const Inspection& file) {
  constexpr std::size_t kWidth = 76;
  if (file.unreadEnds.empty()) return "";
  std::string text = "\nLines go on after these fields. Use --log-format or --extract to read the rest:\n";
  for (const std::string& end : file.unreadEnds) text += concat("  ", fitWidth(printable(end), kWidth), "\n");
  return text;
}

std::string asText(const Inspection& file, const Zone& zone) {
  std::string text = printable(file.name) + "\n";
  if (!file.encodings.empty()) text += concat("  stored as  ", join(file.encodings, ", "), "\n");
  if (file.detection) text += fileFormatText(*file.detection);
  text += concat("  read       ", totalsText(file.counters), "\n", timesText(file, zone),
                 file.fields.empty() ? "" : (file.stats ? statsText(*file.stats) : fieldsText(file)), unreadText(file));
  for (const Inspection::Failure& failure : file.failures) {
    text += concat("\n", printable(file.name), ":", failure.line.line, ": ",
                   kVerdictNames[indexOf(failure.line.reason)], ": ", whyDropped(failure), "\n");
  }
  const std::uint64_t unshown = file.counters.dropped() - file.failures.size();
  return unshown > 0 ? concat(text, "\nand ", withThousands(unshown), " more; a query's --rejects lists them all\n")
                     : text;
}

std::string asJson(const Inspection& file, const Zone& zone) {
  const Detection detection = file.detection.value_or(Detection());
  const FileFormat& fileFormat = detection.fileFormat;
  JsonMembers members = {{"file", jsonText(file.name)},
                         {"format", file.detection ? jsonText(fileFormat.title()) : "null"},
                         {"envelopes", jsonTexts(fileFormat.envelopes)},
                         {"encodings", jsonTexts(file.encodings)},
                         {"header", fileFormat.header.empty() ? "null" : jsonText(fileFormat.header)},
                         {"titles", jsonTexts(detection.titles)},
                         {"splittable", jsonFlag(file.cutPattern.has_value())},
                         {"sample_bytes", concat(file.sampleBytes)},
                         {"record_start", jsonText(file.cutPattern.value_or(""))},
                         {"first_time", file.times ? jsonText(zone.format(file.times->first)) : "null"},
                         {"last_time", file.times ? jsonText(zone.format(file.times->second)) : "null"},
                         {"fields", jsonTexts(file.fieldNames)},
                         {"counters", countersJson(file.counters)}};
  if (file.stats) members.emplace_back("stats", statsJson(*file.stats));
  return jsonObject(members);
}

}  // namespace

ExitCode runInspect(const Settings& settings) {
  const OutputFormat format = settings.format.value_or(OutputFormat::kTable);
  const bool isArray = format == OutputFormat::kJson;
  const bool isJson = isArray || format == OutputFormat::kJsonLines;
  if (!isJson && format != OutputFormat::kTable) failUsage("inspect writes table, json or jsonl");
  const ParsedQuery query = parseQuery(settings.spec, settings.optionFiles);
  if (query.usesOver()) failUsage("inspect shows each record alone, so it cannot take `over`; use clean --fields");
  Listing inputs = checkedInputs(settings);
  checkNotOverwritten(settings, query.context.files.pathsRead);
  Sink sink(settings.outputPath);
  if (isArray) sink.write("[");
  for (const InputPath& input : inputs.files) {
    const Inspection file = inspect(input, query, settings.job, settings.showsStats);
    if (&input != inputs.files.data()) sink.write(isArray ? ",\n" : (isJson ? "" : "\n"));
    sink.write(isJson ? asJson(file, query.context.zone) + (isArray ? "" : "\n") : asText(file, query.context.zone));
    sink.flush();
    inputs.problems.insert(inputs.problems.end(), file.problems.begin(), file.problems.end());
  }
  if (isArray) sink.write("]\n");
  sink.commit();
  for (const std::string& problem : inputs.problems) printError(problem);
  return inputs.problems.empty() ? ExitCode::kDone : ExitCode::kIo;
}

}  // namespace logmill
