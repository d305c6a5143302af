#include "engine/scan.h"

#include <fmt/format.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "engine/duck.h"
#include "engine/sql_text.h"

namespace nq::engine {
namespace {

struct Entry {
  std::vector<Type> types;
  std::vector<ScannedSource::Opener> parts;
  std::optional<Error> error;
  int64_t id = 0;
  std::mutex error_mutex;
};

// SQL can hand a table function only a value, so it names its source by a number.
struct OpenScans {
  std::shared_ptr<Entry> Find(int64_t id) {
    const std::lock_guard lock(mutex);
    const auto found = entries.find(id);
    return found == entries.end() ? nullptr : found->second;
  }

  std::mutex mutex;
  std::map<int64_t, std::shared_ptr<Entry>> entries;
  int64_t last_id = 0;
};

class BorrowedSource final : public BatchSource {
 public:
  explicit BorrowedSource(BatchSource& source) : source_(source) {}
  const Schema& schema() const override { return source_.schema(); }
  std::optional<Batch> Next() override { return source_.Next(); }

 private:
  BatchSource& source_;
};

// Deals the parts of one scan to the threads that read them.
struct Turns {
  std::mutex mutex;
  std::condition_variable changed;
  size_t dealt = 0;
  std::vector<bool> stored;
};

// One thread's run of consecutive parts. An INSERT adds a thread's rows to the table between their end and
// the destruction of this object. So the end is held back until the run before is gone, which keeps order.
class Run {
 public:
  explicit Run(std::shared_ptr<Turns> turns) : turns_(std::move(turns)) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  ~Run() {
    const std::lock_guard lock(turns_->mutex);
    for (size_t part = begin_; part < end_; ++part) turns_->stored[part] = true;
    turns_->changed.notify_all();
  }

  // Null at the end. The engine refers to the batch's memory until the next call.
  const Batch* Next(const Entry& entry) {
    for (batch_.reset(); source_ || TakePart(); source_.reset()) {
      if (!source_) source_ = entry.parts[end_ - 1]();
      batch_ = source_->Next();
      if (batch_) return &*batch_;
    }
    return nullptr;
  }

  void AwaitTurn() const {
    std::unique_lock lock(turns_->mutex);
    turns_->changed.wait(lock, [this] { return begin_ == 0 || turns_->stored[begin_ - 1]; });
  }

 private:
  bool TakePart() {
    const std::lock_guard lock(turns_->mutex);
    const bool started = end_ > 0;
    if (turns_->dealt == turns_->stored.size() || (started && turns_->dealt != end_)) return false;
    if (!started) begin_ = turns_->dealt;
    end_ = ++turns_->dealt;
    return true;
  }

  const std::shared_ptr<Turns> turns_;
  size_t begin_ = 0;
  size_t end_ = 0;
  std::unique_ptr<BatchSource> source_;
  std::optional<Batch> batch_;
};

template <typename T>
void Delete(void* object) {
  delete static_cast<T*>(object);
}

void Bind(duckdb_bind_info info) {
  const Owned<duckdb_value, duckdb_destroy_value> id(duckdb_bind_get_parameter(info, 0));
  ClientContext client;
  duckdb_table_function_get_client_context(info, client.address());
  const auto context = static_cast<OpenContexts*>(duckdb_bind_get_extra_info(info))->Of(client.get());
  auto entry = context->state->Of<OpenScans>().Find(duckdb_get_int64(id.get()));
  if (!entry) return duckdb_bind_set_error(info, "the source is gone");
  for (size_t i = 0; i < entry->types.size(); ++i) {
    duckdb_bind_add_result_column(info, ColumnName(i).c_str(), ToLogicalType(entry->types[i]).get());
  }
  duckdb_bind_set_bind_data(info, new std::shared_ptr<Entry>(std::move(entry)),
                            Delete<std::shared_ptr<Entry>>);
}

Entry& EntryOf(void* bind_data) { return **static_cast<std::shared_ptr<Entry>*>(bind_data); }

void Init(duckdb_init_info info) {
  const auto turns = std::make_shared<Turns>();
  turns->stored.resize(EntryOf(duckdb_init_get_bind_data(info)).parts.size());
  duckdb_init_set_max_threads(info, turns->stored.size());
  duckdb_init_set_init_data(info, new std::shared_ptr(turns), Delete<std::shared_ptr<Turns>>);
}

void InitThread(duckdb_init_info info) {
  duckdb_init_set_init_data(info, new std::optional<Run>, Delete<std::optional<Run>>);
}

void Produce(duckdb_function_info info, duckdb_data_chunk output) {
  Entry& entry = EntryOf(duckdb_function_get_bind_data(info));
  auto& run = *static_cast<std::optional<Run>*>(duckdb_function_get_local_init_data(info));
  if (!run) run.emplace(*static_cast<std::shared_ptr<Turns>*>(duckdb_function_get_init_data(info)));
  const Batch* batch = nullptr;
  try {
    batch = run->Next(entry);
  } catch (...) {
    // The fault that comes first in the rows is the one to report.
    run->AwaitTurn();
    const std::lock_guard lock(entry.error_mutex);
    if (!entry.error) entry.error = CurrentCallbackError();
    return duckdb_function_set_error(info, EncodeScanError(entry.id).c_str());
  }
  if (batch == nullptr) {
    run->AwaitTurn();
    return duckdb_data_chunk_set_size(output, 0);
  }
  for (size_t i = 0; i < entry.types.size(); ++i) {
    duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i),
                                   static_cast<duckdb_vector>(batch->reader(i).handle()));
  }
  duckdb_data_chunk_set_size(output, batch->rows());
}

int64_t Register(const Context& context, std::vector<Type> types, std::vector<ScannedSource::Opener> parts) {
  auto& open = context.state->Of<OpenScans>();
  const std::lock_guard lock(open.mutex);
  const int64_t id = ++open.last_id;
  open.entries[id] = std::make_shared<Entry>(std::move(types), std::move(parts), std::nullopt, id);
  return id;
}

std::vector<ScannedSource::Opener> Borrowing(const std::vector<BatchSource*>& sources) {
  std::vector<ScannedSource::Opener> openers;
  openers.reserve(sources.size());
  for (BatchSource* source : sources)
    openers.emplace_back([source] { return std::make_unique<BorrowedSource>(*source); });
  return openers;
}

}  // namespace

ScannedSource::ScannedSource(const Context& context, std::vector<Type> types, Opener open)
    : state_(context.state), id_(Register(context, std::move(types), {std::move(open)})) {}

ScannedSource::ScannedSource(const Context& context, BatchSource& source)
    : ScannedSource(context, std::vector{&source}) {}

ScannedSource::ScannedSource(const Context& context, const std::vector<BatchSource*>& parts)
    : state_(context.state), id_(Register(context, TypesOf(parts.front()->schema()), Borrowing(parts))) {}

ScannedSource::~ScannedSource() {
  auto& open = state_->Of<OpenScans>();
  const std::shared_ptr<Entry> freed_unlocked = open.Find(id_);
  const std::lock_guard lock(open.mutex);
  open.entries.erase(id_);
}

std::string ScannedSource::sql() const { return fmt::format("nq_scan({})", id_); }

std::optional<Error> ScanError(const Context& context, int64_t scan_id) {
  const auto entry = context.state->Of<OpenScans>().Find(scan_id);
  if (!entry) return std::nullopt;
  const std::lock_guard lock(entry->error_mutex);
  return entry->error;
}

void RegisterScan(duckdb_connection connection, OpenContexts& contexts) {
  const Owned<duckdb_table_function, duckdb_destroy_table_function> function(duckdb_create_table_function());
  duckdb_table_function_set_name(function.get(), "nq_scan");
  duckdb_table_function_add_parameter(function.get(), ToLogicalType(TypeKind::kInt64).get());
  duckdb_table_function_set_extra_info(function.get(), &contexts, nullptr);
  duckdb_table_function_set_bind(function.get(), Bind);
  duckdb_table_function_set_init(function.get(), Init);
  duckdb_table_function_set_local_init(function.get(), InitThread);
  duckdb_table_function_set_function(function.get(), Produce);
  if (duckdb_register_table_function(connection, function.get()) != DuckDBSuccess)
    throw Internal("cannot register nq_scan");
}

}  // namespace nq::engine
