#include <arrow/adapters/orc/adapter.h>
#include <arrow/record_batch.h>

#include "transfer/formats/readers/format.h"
#include "transfer/formats/readers/from_arrow.h"
#include "transfer/formats/readers/typed_values.h"

namespace nq::transfer {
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
  explicit OrcFile(const InputFile& file) {
    const auto bytes = ArrowFile(file.open());
    reader = Checked([&] { return arrow::adapters::orc::ORCFileReader::Open(bytes, ReadingPool()); });
    fields = Checked([&] { return reader->ReadSchema(); })->fields();
  }

  std::shared_ptr<arrow::RecordBatchReader> Read(int64_t batch_rows) const {
    return Checked([&] { return reader->GetRecordBatchReader(batch_rows, {}); });
  }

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
    const auto batches = orc.Read(sample != nullptr ? RowsToRead(*sample) : kSampledRows);
    return [orc, batches, converter, &types]() -> BlockTask {
      const std::shared_ptr<arrow::RecordBatch> rows = Checked([&] { return batches->Next(); });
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

}  // namespace

std::unique_ptr<Format> OrcFormat(const InputFiles& input, const ReadOptions& options) {
  return std::make_unique<Orc>(input, options);
}

}  // namespace nq::transfer
