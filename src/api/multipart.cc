#include "api/multipart.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace nq::api {
namespace {

constexpr size_t kNone = std::string::npos;
// How far from the end the closing boundary may be.
constexpr int64_t kEpilogueBytes = int64_t{64} * 1024;

Error Malformed(std::string_view cause) {
  return Invalid(fmt::format("Malformed multipart body: {}.", cause));
}

// The value in "name<separator>value", among such items.
std::string ValueOf(const std::vector<std::string>& items, char separator, std::string_view name) {
  for (const std::string_view item : items) {
    const size_t cut = item.find(separator);
    if (cut != kNone && EqualsIgnoreCase(TrimSpace(item.substr(0, cut)), name))
      return std::string(TrimSpace(item.substr(cut + 1)));
  }
  return "";
}

// With its two dashes.
std::string BoundaryIn(std::string_view content_type) {
  std::string boundary = ValueOf(Split(content_type, ';'), '=', "boundary");
  // Some of Google's tools quote it with apostrophes.
  if (boundary.size() > 2 && (boundary[0] == '"' || boundary[0] == '\'') && boundary.back() == boundary[0]) {
    boundary = boundary.substr(1, boundary.size() - 2);
  }
  if (boundary.empty()) throw Malformed("the Content-Type names no boundary");
  return "--" + boundary;
}

// Takes the lines up to the first empty one, or the end.
std::vector<std::string> TakeLines(std::string_view& text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = text.substr(0, length);
    text.remove_prefix(length);
    if (TrimSpace(line).empty()) break;
    // A long header may be folded.
    if (lines.empty() || (line[0] != ' ' && line[0] != '\t'))
      lines.emplace_back(TrimSpace(line));
    else
      lines.back().append(" ").append(TrimSpace(line));
  }
  return lines;
}

BatchedCall ReadCall(std::string_view part) {
  std::string id = ValueOf(TakeLines(part), ':', "content-id");
  std::vector<std::string> lines = TakeLines(part);
  if (lines.empty()) throw Malformed("a part holds no request");
  if (lines[0].find(" HTTP/") == kNone) lines[0] += " HTTP/1.1";
  return {std::move(id), net::RequestHead::Parse(Join(lines, "\r\n") + "\r\n\r\n"),
          std::string(TrimSpace(part))};
}

}  // namespace

MultipartReader::MultipartReader(std::string_view content_type, TempFile& data)
    : data_(data), boundary_(BoundaryIn(content_type)) {}

size_t MultipartReader::ReadHead() {
  const size_t first = head_.find(boundary_);
  const size_t line_end = head_.find('\n', first);
  if (line_end == kNone) return kNone;
  newline_ = head_[line_end - 1] == '\r' ? "\r\n" : "\n";
  const std::string blank_line = newline_ + newline_;
  const size_t metadata = head_.find(blank_line, first);
  const size_t second = head_.find(newline_ + boundary_, metadata);
  const size_t data = second == kNone ? kNone : head_.find(blank_line, second + newline_.size());
  if (data == kNone) return kNone;

  metadata_ = TrimSpace(std::string_view(head_).substr(metadata, second - metadata));
  const std::vector<std::string> headers = Split(std::string_view(head_).substr(second, data - second), '\n');
  data_type_ = ValueOf(headers, ':', "content-type");
  const std::string encoding = AsciiLower(ValueOf(headers, ':', "content-transfer-encoding"));
  // Refuses: a part whose `Content-Transfer-Encoding` is `base64` or `quoted-printable`
  if (encoding == "base64" || encoding == "quoted-printable")
    throw Unsupported("The Content-Transfer-Encoding " + encoding);
  return data + blank_line.size();
}

void MultipartReader::Add(std::string_view piece) {
  if (in_data_) return data_.Append(piece);
  head_ += piece;
  // Trying again only once the head has doubled keeps the work linear.
  if (head_.size() < next_attempt_) return;
  next_attempt_ = 2 * head_.size();
  const size_t data = ReadHead();
  in_data_ = data != kNone;
  if (in_data_) data_.Append(std::string_view(head_).substr(data));
  if (!in_data_ && head_.size() > limits::kRequestBytes) throw Malformed("its first part is too large");
}

void MultipartReader::Finish() {
  next_attempt_ = 0;
  Add("");
  if (!in_data_) throw Malformed("it must have two parts, the metadata and the data");
  const int64_t tail_start = std::max<int64_t>(data_.size() - kEpilogueBytes, 0);
  const size_t closing = data_.Read(tail_start, kEpilogueBytes).rfind(newline_ + boundary_ + "--");
  if (closing == kNone) throw Malformed("the closing boundary is missing");
  data_.Truncate(tail_start + static_cast<int64_t>(closing));
}

std::vector<BatchedCall> ReadBatch(std::string_view content_type, std::string_view body) {
  // Limit: calls in a batch
  constexpr size_t kMostCalls = 1'000;
  const std::string boundary = BoundaryIn(content_type);
  std::vector<BatchedCall> calls;
  for (size_t at = body.find(boundary); at != kNone;) {
    body.remove_prefix(at + boundary.size());
    if (body.starts_with("--")) return calls;
    if (calls.size() == kMostCalls) throw Invalid(fmt::format("A batch holds at most {} calls.", kMostCalls));
    const size_t start = body.find('\n');
    const size_t end = body.find('\n' + boundary);
    if (end == kNone) break;
    calls.push_back(ReadCall(body.substr(start + 1, end - start)));
    at = end + 1;
  }
  throw Malformed("the closing boundary is missing");
}

}  // namespace nq::api
