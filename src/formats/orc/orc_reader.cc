#include <arrow/adapters/orc/adapter.h>
#include <arrow/record_batch.h>

#include "formats/arrow/from_arrow.h"
#include "formats/cells/typed_values.h"
#include "formats/format.h"
#include "formats/orc/orc_timestamps.h"

namespace nq::formats {
namespace {

constexpr std::string_view kOrc = "ORC";

// The ORC library's exceptions pass through some of Arrow's calls.
template <typename Read>
auto Checked(const Read& read) {
  decltype(read()) result;
  try {
    result = read();
  } catch (const std::exception& error) {
    result = arrow::Status::Invalid(error.what());
  }
  return CheckRead(kOrc, std::move(result));
}

struct OrcFile {
  explicit OrcFile(const InputFile& file) : object(file.open()) {
    const auto bytes = ArrowFile(object);
    reader = Checked([&] { return arrow::adapters::orc::ORCFileReader::Open(bytes, ReadingPool()); });
    fields = WithMicroseconds(Checked([&] { return reader->ReadSchema(); })->fields());
  }

  std::shared_ptr<arrow::RecordBatchReader> Read(int64_t batch_rows) const {
    return Checked([&] { return reader->GetRecordBatchReader(batch_rows, {}); });
  }

  std::shared_ptr<stores::ObjectReader> object;
  std::shared_ptr<arrow::adapters::orc::ORCFileReader> reader;
  arrow::FieldVector fields;
};

class Orc final : public Format {
 public:
  Orc(const InputFiles& input, const ReadOptions& options)
      : options_(options), columns_(ColumnsToRead(options, [&] {
          const InputFile& file = input.schema_file();
          return InFile(file, [&] { return SchemaFromArrow(OrcFile(file).fields, options); });
        })) {}

  const Schema& columns() const override { return columns_; }

  BlockCutter Open(const InputFile& file, const std::vector<Type>& types) override {
    const OrcFile orc(file);
    const auto converter = std::make_shared<const ArrowConverter>(orc.fields, columns_, options_);
    const auto sample = Checked([&] { return orc.Read(kSampledRows)->Next(); });
    const int64_t batch_rows = sample != nullptr ? RowsToRead(*sample) : kSampledRows;
    const auto batches = orc.Read(batch_rows);
    const auto timestamps = Checked([&] {
      return arrow::Result<std::shared_ptr<OrcTimestamps>>(
          std::make_shared<OrcTimestamps>(orc.object, batch_rows));
    });
    return [orc, batches, timestamps, converter, &types]() -> BlockTask {
      const std::shared_ptr<arrow::RecordBatch> rows = Checked([&] {
        auto next = batches->Next();
        if (next.ok() && *next != nullptr) timestamps->Correct(**next);
        return next;
      });
      if (rows == nullptr) return {};
      return [rows, converter, &types] {
        Block block;
        converter->Convert(rows, types, block.batches);
        return block;
      };
    };
  }

 private:
  const ReadOptions& options_;
  const Schema columns_;
};

std::unique_ptr<Format> OrcFormat(const InputFiles& input, const ReadOptions& options) {
  return std::make_unique<Orc>(input, options);
}

const Registered<ReadableFormat> kOrcReading({SourceFormat::kOrc, OrcFormat});

}  // namespace

}  // namespace nq::formats
