#include "formats/file_writer.h"

#include <algorithm>
#include <utility>

namespace nq::formats {

std::unique_ptr<FileWriter> NewFileWriter(const Schema& schema, const FileOptions& options) {
  CheckExportable(schema, options.format);
  const std::vector<WritableFormat>& all = Registered<WritableFormat>::All();
  return all.at(std::ranges::find(all, options.format, &WritableFormat::format) - all.begin())
      .open(schema, options);
}

FileBlock BlockOf(std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {*owner, owner};
}

}  // namespace nq::formats
