#include "formats/file_source.h"

#include <fmt/format.h>

#include <deque>

#include "base/limits.h"
#include "base/ordered_pipeline.h"
#include "formats/bytes/text_stream.h"
#include "formats/file_parts.h"
#include "formats/format.h"
#include "formats/hive_partitions.h"

namespace nq::formats {
namespace {

Error TooManyErrors(const ReadOptions& options, const ReadStatistics& statistics, const std::string& uri) {
  const bool csv = options.format == SourceFormat::kCsv;
  const std::string counts = fmt::format("encountered too many errors, giving up. Rows: {}; errors: {}",
                                         statistics.rows + statistics.bad_rows, statistics.bad_rows);
  Error summary = DataError(fmt::format("{} processing {}; max bad: {}; error percent: 0",
                                        csv ? "CSV" : "JSON", counts, options.max_bad_records),
                            "");
  Error error = summary;
  if (!csv) {
    error = DataError(
        fmt::format("JSON table {}. Please look into the errors[] collection for more details.", counts),
        uri);
    error.details.push_back(std::move(summary));
  }
  error.details.insert(error.details.end(), statistics.skipped.begin(), statistics.skipped.end());
  return error;
}

}  // namespace

// What the parts share.
struct FileSource::State {
  State(InputFiles files, ReadOptions read_options, std::shared_ptr<CancelToken> token, DefaultValues values)
      : input(std::move(files)),
        options(std::move(read_options)),
        cancel(std::move(token)),
        defaults(std::move(values)),
        partitions(input.files, options) {
    std::erase_if(options.schema,
                  [&](const Field& field) { return FindField(partitions.keys(), field.name); });
    format = ReadableFormat::Of(options.format).open(input, options);
    schema = format->columns();
    for (const Field& key : partitions.keys()) {
      if (FindField(schema, key.name)) {
        throw Invalid(fmt::format("The hive partition key '{}' is also a column of the files", key.name));
      }
      schema.push_back(key);
    }
    ValidateTableSchema(schema);
    if (options.with_file_name) schema.push_back({.name = "_FILE_NAME"});
    types = TypesOf(schema);
  }

  Block Decode(size_t file, const BlockTask& task) const {
    Block block = InFile(input.files[file], task);
    for (engine::Batch& batch : block.batches) FillFromPath(file, batch);
    return block;
  }

  void FillFromPath(size_t file, engine::Batch& batch) const {
    partitions.Fill(file, format->columns().size(), batch);
    if (!options.with_file_name) return;
    const auto uri =
        std::make_shared<const std::string>(choice.wants_file_name ? RepairUtf8(input.files[file].uri) : "");
    batch.Keep(uri);
    engine::VectorWriter names = batch.writer(schema.size() - 1);
    for (size_t row = 0, rows = batch.rows(); row < rows; ++row) names.SetBorrowed(row, *uri);
  }

  InputFiles input;
  ReadOptions options;
  const std::shared_ptr<CancelToken> cancel;
  const DefaultValues defaults;
  const HivePartitions partitions;
  std::unique_ptr<Format> format;
  Schema schema;
  std::vector<Type> types;
  FileChoice choice;
};

// The rows from one position up to another.
class FileSource::Part final : public engine::BatchSource {
 public:
  // One part of several decodes on its reader's thread, as the others keep the other cores busy.
  Part(const State& state, TaskPosition begin, TaskPosition end, bool alone)
      : state_(state), begin_(begin), end_(end), alone_(alone), next_{begin.file, 0} {}

  const Schema& schema() const override { return state_.schema; }
  const ReadStatistics& statistics() const { return statistics_; }

  std::optional<engine::Batch> Next() override {
    while (ready_.empty()) {
      state_.cancel->Check();
      if (!(alone_ ? DecodeAhead() : DecodeHere())) return std::nullopt;
    }
    engine::Batch batch = std::move(ready_.front());
    ready_.pop_front();
    return batch;
  }

 private:
  struct Decoded {
    size_t file;
    Block block;
  };

  // These three give nothing once the part is read.
  BlockTask NextTask() {
    while (next_ < end_) {
      const InputFile& file = state_.input.files[next_.file];
      // Spark and Hadoop leave empty marker files beside their data.
      const bool marker = file.size == 0 && state_.input.files.size() > 1;
      const bool is_skipped = !state_.choice.skipped.empty() && state_.choice.skipped[next_.file];
      BlockTask task = marker || is_skipped ? nullptr : InFile(file, [&] {
        if (!cutter_) cutter_ = state_.format->Open(file, state_.types);
        return cutter_();
      });
      if (!task) {
        next_ = {next_.file + 1, 0};
        cutter_ = nullptr;
      } else if (TaskPosition{next_.file, next_.task++} >= begin_) {
        return task;
      }
    }
    return nullptr;
  }

  bool DecodeHere() {
    const BlockTask task = rest_ ? std::move(rest_) : NextTask();
    if (!task) return false;
    Block block = state_.Decode(next_.file, task);
    rest_ = std::move(block.rest);
    Take(next_.file, block);
    return true;
  }

  bool DecodeAhead() {
    while (!pipeline_.full()) {
      BlockTask task = NextTask();
      if (!task) break;
      Start(next_.file, std::move(task), pipeline_);
    }
    if (pipeline_.empty() && resumed_.empty()) return false;
    auto [file, block] = (resumed_.empty() ? pipeline_ : resumed_).Pop();
    if (block.rest) Start(file, std::move(block.rest), resumed_);
    Take(file, block);
    return true;
  }

  void Start(size_t file, BlockTask task, OrderedPipeline<Decoded>& pipeline) const {
    pipeline.Push([this, file, task = std::move(task)] { return Decoded{file, state_.Decode(file, task)}; });
  }

  void Take(size_t file, Block& block) {
    const std::string& uri = state_.input.files[file].uri;
    if (state_.defaults && !block.omitted.empty())
      FillDefaults(state_.schema, block.omitted, state_.defaults, block.batches[0]);
    for (engine::Batch& batch : block.batches) {
      statistics_.rows += static_cast<int64_t>(batch.rows());
      if (batch.rows() > 0) ready_.push_back(std::move(batch));
    }
    for (const std::string& cause : block.bad_rows) {
      if (statistics_.skipped.size() < limits::kListedBadRows) {
        statistics_.skipped.push_back(DataError(cause, uri));
      }
      if (++statistics_.bad_rows > state_.options.max_bad_records) {
        throw TooManyErrors(state_.options, statistics_, uri);
      }
    }
  }

  const State& state_;
  const TaskPosition begin_;
  const TaskPosition end_;
  const bool alone_;
  TaskPosition next_;
  ReadStatistics statistics_;
  BlockCutter cutter_;
  BlockTask rest_;
  std::deque<engine::Batch> ready_;
  // Last, as their tasks use the members above.
  OrderedPipeline<Decoded> pipeline_;
  OrderedPipeline<Decoded> resumed_;  // the rest of the latest block, which comes before all of pipeline_
};

FileSource::FileSource(InputFiles input, ReadOptions options, std::shared_ptr<CancelToken> cancel,
                       DefaultValues defaults)
    : state_(std::make_unique<State>(std::move(input), std::move(options), std::move(cancel),
                                     std::move(defaults))) {
  parts_.push_back(
      std::make_unique<Part>(*state_, TaskPosition{}, TaskPosition{state_->input.files.size()}, true));
}

FileSource::~FileSource() = default;

const Schema& FileSource::schema() const { return state_->schema; }

std::optional<engine::Batch> FileSource::Next() { return parts_.front()->Next(); }

std::vector<engine::BatchSource*> FileSource::Split() {
  auto* const format = dynamic_cast<IndexedFormat*>(state_->format.get());
  if (format == nullptr) return {this};
  std::vector<TaskPosition> ends = CutIntoParts(state_->input.files, *format, WorkerCount());
  if (ends.empty()) return {this};
  format->ShortenTasks();
  ends.push_back({state_->input.files.size()});
  parts_.clear();
  std::vector<engine::BatchSource*> parts;
  for (TaskPosition begin; const TaskPosition& end : ends) {
    parts.push_back(parts_.emplace_back(std::make_unique<Part>(*state_, begin, end, false)).get());
    begin = end;
  }
  return parts;
}

size_t FileSource::file_count() const { return state_->input.files.size(); }

size_t FileSource::key_count() const { return state_->partitions.keys().size(); }

Value FileSource::PathValue(size_t file, size_t index) const {
  return index < key_count() ? state_->partitions.ValueOf(file, index)
                             : Value::String(RepairUtf8(state_->input.files[file].uri));
}

void FileSource::Choose(FileChoice choice) { state_->choice = std::move(choice); }

ReadStatistics FileSource::statistics() const {
  // Only a format that leaves out no row has several parts.
  ReadStatistics all = parts_.front()->statistics();
  for (size_t part = 1; part < parts_.size(); ++part) all.rows += parts_[part]->statistics().rows;
  all.files = static_cast<int64_t>(state_->input.files.size());
  for (const InputFile& file : state_->input.files) all.file_bytes += file.size;
  return all;
}

}  // namespace nq::formats
