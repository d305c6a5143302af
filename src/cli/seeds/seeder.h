#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/json.h"
#include "base/temp_file.h"
#include "cli/client/rest_client.h"
#include "model/names.h"
#include "types/schema.h"

namespace nq::jobs {
class JobQueue;
}

namespace nq::cli {

// Fills an instance from files, by the calls and jobs that a client would use.
class Seeder {
 public:
  // `home` is where unqualified names are; its dataset may be empty.
  Seeder(api::Router& router, jobs::JobQueue& jobs, DatasetName home);

  // A folder, a .sql file, or else YAML. Throws Invalid, naming the file.
  void Apply(const std::filesystem::path& path);

  // Unless it exists.
  void AddDataset(const DatasetName& name);
  // `table` is the API's Table, less its reference.
  void AddTable(const TableName& name, Json table);
  // Appends the data. `options` are those of a load job, less the destination.
  void Load(const TableName& name, Json options, std::shared_ptr<const TempFile> data);

 private:
  void ApplyFolder(const std::filesystem::path& folder);
  void ApplySql(const std::string& path);
  void LoadFile(const TableName& name, const std::filesystem::path& file);
  Schema DeclaredSchema(const TableName& name);  // empty if there is no such table
  void RunJob(const std::string& project, const Json& configuration, std::shared_ptr<const TempFile> upload);

  std::unique_ptr<RestClient> client_;
  jobs::JobQueue& jobs_;
  DatasetName home_;
};

// Projects, datasets, tables and rows, as docs/seeds.md describes them.
void ApplyYaml(const std::string& text, Seeder& seeder);

}  // namespace nq::cli
