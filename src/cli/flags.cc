#include "cli/flags.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "api/clock.h"
#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/aliases.h"
#include "cli/canned_answers.h"
#include "cli/client/files.h"
#include "cli/commands.h"
#include "connectors/openai/answer_server.h"
#include "model/host_port.h"
#include "warehouse/access/roles.h"

namespace nq::cli {
namespace {

constexpr int64_t kLeastMemoryBytes = 64 * limits::kMiB;
constexpr const char* kDefaultProject = "local";

const std::map<std::string, log::Level> kLogLevels = {{"debug", log::Level::kDebug},
                                                      {"info", log::Level::kInfo},
                                                      {"notice", log::Level::kNotice},
                                                      {"warning", log::Level::kWarning},
                                                      {"error", log::Level::kError}};

CLI::Option* AddList(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                     const std::string& help) {
  return command.add_option(name, values, help + "; repeatable")
      ->take_all()
      ->allow_extra_args(false)
      ->delimiter(',');
}

// The value is not repeated in the error, as it may hold a secret.
std::string BaseUrl(std::string url, const std::string& what) {
  if (!RE2::FullMatch(url, R"(https?://[^/@?#\s]+[^@?#\s]*)"))
    throw Invalid(what + " must be an http:// or https:// URL with no user and no query");
  while (url.ends_with('/')) url.pop_back();
  return url;
}

// What remote functions and AI functions call.
class CalloutFlags {
 public:
  void AddTo(CLI::App& command) {
    AddList(command, "--remote-endpoint", mappings_,
            "Call the second URL for remote functions whose endpoints start with the first")
        ->type_name("URL=URL");
    CLI::Option* file =
        command.add_option("--ai-answers", answers_file_, "Canned answers for AI functions, in YAML or JSON")
            ->type_name("FILE");
    CLI::Option* url =
        command
            .add_option("--ai-endpoint", server_.url, "A server with OpenAI's API, to answer AI functions")
            ->type_name("URL")
            ->excludes(file);
    command
        .add_option("--ai-model", server_.model, "Its model for text (default: the one that the SQL names)")
        ->type_name("NAME")
        ->needs(url)
        ->excludes(file);
    command.add_option("--ai-embedding-model", server_.embedding_model, "The same for embeddings")
        ->type_name("NAME")
        ->needs(url)
        ->excludes(file);
    command.add_option("--ai-key", server_.key, "Its bearer token")->excludes(file);
  }

  void Apply(warehouse::Settings& settings) {
    for (const std::string& entry : mappings_) {
      const size_t equals = entry.find('=');
      if (equals == std::string::npos) throw Invalid("--remote-endpoint must be URL=URL");
      const std::string what = "Each side of --remote-endpoint";
      settings.remote_endpoints[BaseUrl(entry.substr(0, equals), what)] =
          BaseUrl(entry.substr(equals + 1), what);
    }
    if (!answers_file_.empty()) settings.answers = ReadCannedAnswers(answers_file_);
    if (server_.url.empty()) return;
    server_.url = BaseUrl(server_.url, "--ai-endpoint");
    server_.key = std::string(TrimSpace(server_.key));
    if (!RE2::FullMatch(server_.key, "[ -~]*")) throw Invalid("--ai-key must be one line of ASCII");
    settings.answers = connectors::AnswersFrom(server_);
  }

 private:
  std::vector<std::string> mappings_;
  std::string answers_file_;
  connectors::AnswerServer server_;
};

// The flags that `serve` and `query` share.
class InstanceFlags {
 public:
  // With an `endpoint`, the flags that only a server of one's own has exclude it.
  void AddTo(CLI::App& command, CLI::Option* endpoint = nullptr) {
    warehouse::Settings& settings = options_.settings;
    command.add_option("--project", settings.project, "The default project; any other works too")
        ->capture_default_str();
    command.add_option("--dataset", options_.dataset,
                       "A dataset to create, and the default for seeds and query");
    command.add_option("--log-level", log_level_, "The least to log (default: info; for query, notice)")
        ->check(CLI::IsMember(kLogLevels));
    command.add_option("--log-format", log_format_, "How to log")->check(CLI::IsMember({"text", "json"}));

    const size_t shared = command.get_options().size();
    AddList(command, "--seed", options_.seeds, "SQL, YAML or a folder of DATASET/TABLE.csv to start with")
        ->check(CLI::ExistingPath.description(""))
        ->type_name("PATH");
    command
        .add_option("--data-dir", options_.data_dir, "Keep data in this folder; with none, nothing is kept")
        ->type_name("DIR");
    command.add_flag("--persistent", persistent_)->group("");
    command
        .add_option_function<std::string>(
            "--gcs-root", [this](const std::string& root) { gcs_root_ = root; },
            "gs://BUCKET/NAME is DIR/BUCKET/NAME (default: gcs/ in the data folder, else here; empty: off)")
        ->type_name("DIR");
    command
        .add_option("--memory-limit", options_.memory_bytes,
                    "For tables and queries, such as 2GB; past it they spill to disk (default: 80% of the "
                    "machine's)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(CLI::Range(kLeastMemoryBytes, INT64_MAX).description(""))
        ->type_name("SIZE");
    command.add_option("--threads", options_.threads, "How many cores to compute on (default: all)")
        ->check(CLI::Range(1, 1024).description(""));
    command
        .add_option("--export-shard-bytes", settings.export_shard_bytes,
                    "The largest file that an export writes (default: 1 GiB)")
        ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
    AddList(command, "--allow-path", options_.store.allowed_folders,
            "A folder that file:// and bare paths may reach")
        ->type_name("DIR");
    for (const std::string scheme : {"s3", "azure"}) {
      command
          .add_option_function<std::string>(
              "--" + scheme + "-endpoint",
              [this, scheme](const std::string& url) { options_.store.endpoints[scheme] = url; },
              fmt::format("A server for {0}:// (default: the folder {0}/ beside the GCS root)", scheme))
          ->type_name("URL");
    }
    command.add_option("--now", now_, "Hold the clock at this time")->type_name("TIMESTAMP");
    command
        .add_option("--random-seed", options_.random_seed,
                    "Make RAND, GENERATE_UUID and --shuffle repeatable")
        ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""))
        ->type_name("N");
    command.add_flag("--shuffle", options_.shuffle,
                     "Disturb every order of rows that BigQuery does not promise");
    command
        .add_option("--coverage", options_.coverage_file, "At the end, write which SQL was reached, as LCOV")
        ->type_name("FILE");
    command.add_flag("--strict", settings.strict,
                     "Apply BigQuery's rules of time, rate and size, and its defaults for exports");
    AddList(command, "--postgres-address", addresses_, "Where an AlloyDB or Cloud SQL instance is")
        ->type_name("INSTANCE=HOST:PORT");
    callouts_.AddTo(command);
    command.add_option("--edition", settings.edition, "The BigQuery edition to act as")
        ->check(CLI::IsMember({"enterprise", "enterprise-plus", "standard", "on-demand"}))
        ->capture_default_str();
    command
        .add_option("--iam", iam_file_,
                    "A project's IAM policy, in JSON, to check work on other databases against")
        ->type_name("FILE");
    const std::vector<CLI::Option*> all = command.get_options();
    for (size_t i = shared; endpoint != nullptr && i < all.size(); ++i) all[i]->excludes(endpoint);
  }

  InstanceOptions Finish(log::Level default_level) {
    log::Configure(log_level_.empty() ? default_level : kLogLevels.at(log_level_),
                   log_format_ == "json" ? log::Format::kJson : log::Format::kText);
    if (persistent_ && options_.data_dir.empty()) throw Invalid("--persistent needs --data-dir");
    options_.store.gcs_root =
        gcs_root_.value_or(options_.data_dir.empty() ? "gcs" : options_.data_dir + "/gcs");
    options_.store.data_folder = options_.data_dir;
    options_.store.strict = options_.settings.strict;
    if (const char* host = std::getenv("STORAGE_EMULATOR_HOST")) options_.store.emulator_host = host;
    for (auto& [scheme, url] : options_.store.endpoints)
      url = BaseUrl(url, fmt::format("--{}-endpoint", scheme));
    callouts_.Apply(options_.settings);
    for (const std::string& entry : addresses_) {
      const size_t equals = entry.rfind('=');
      if (equals == std::string::npos || !HostPort::Parse(entry.substr(equals + 1))) {
        throw Invalid("--postgres-address must be INSTANCE=HOST:PORT, not " + entry);
      }
      options_.settings.database_addresses[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
    // Threads would meet the rows in another order each time.
    if ((options_.random_seed || options_.shuffle) && options_.threads == 0) options_.threads = 1;
    if (!now_.empty()) options_.now_micros = api::ClockTimeFrom(now_);
    if (!iam_file_.empty())
      options_.settings.iam_policy = warehouse::EnforcedPolicyFrom(ParseJson(ReadText(iam_file_)));
    return options_;
  }

 private:
  InstanceOptions options_{
      .settings = {.project = kDefaultProject, .export_shard_bytes = limits::kDefaultShardBytes}};
  std::optional<std::string> gcs_root_;
  bool persistent_ = false;
  std::vector<std::string> addresses_;
  CalloutFlags callouts_;
  std::string iam_file_;
  std::string now_;
  std::string log_level_;
  std::string log_format_;
};

void AddAddressFlags(CLI::App& command, Address& address) {
  const auto is_port = CLI::Range(0, 65535).description("");
  command.add_option("--host", address.host, "The server's address")->capture_default_str();
  command.add_option("--port", address.port, "The REST port; 0 picks a free one")
      ->check(is_port)
      ->capture_default_str();
  command.add_option("--grpc-host", address.grpc_host, "The Storage API's address (default: --host)");
  command
      .add_option("--grpc-port", address.grpc_port,
                  "The Storage API's port (default: 9060; with --port 0, 0)")
      ->check(is_port);
  command.final_callback([&command, &address] {
    if (address.grpc_host.empty()) address.grpc_host = address.host;
    if (address.port == 0 && command.count("--grpc-port") == 0) address.grpc_port = 0;
  });
}

// Returns --endpoint.
CLI::Option* AddTargetFlags(CLI::App& command, Target& target, const std::string& endpoint_help) {
  command.add_option("--as", target.caller, "The caller, for row access policies, SESSION_USER() and --iam")
      ->type_name("EMAIL");
  command.add_option("--token", target.token, "The server's bearer token");
  return command.add_option("--endpoint", target.endpoint, endpoint_help)->type_name("URL");
}

CLI::App& AddCheck(CLI::App& app, CheckCommand& check) {
  CLI::App& flags =
      *app.add_subcommand("check", "Find the errors in SQL files, against the seeds, and run nothing");
  flags.add_option("paths", check.paths, "Files, and folders of .sql files")
      ->required()
      ->take_all()
      ->check(CLI::ExistingPath.description(""));
  flags.add_option("--format", check.format, "How to print what is found")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  return flags;
}

CLI::App& AddTest(CLI::App& app, TestCommand& test) {
  CLI::App& flags = *app.add_subcommand("test", "Run tests of SQL, each from the seeds");
  flags.add_option("paths", test.paths, "Files of tests, and folders of .yaml files")
      ->required()
      ->take_all()
      ->check(CLI::ExistingPath.description(""));
  flags.add_option("--select", test.select, "Run only the tests with this in their names");
  flags.add_flag("--update", test.update, "Write what each test gets into its file, as what it expects");
  flags.add_option("--junit", test.junit, "Write a report in JUnit's XML")->type_name("FILE");
  return flags;
}

CLI::App& AddPull(CLI::App& app, PullCommand& pull) {
  CLI::App& flags =
      *app.add_subcommand("pull", "Write BigQuery's datasets, tables, views and routines as seeds");
  flags.add_option("sources", pull.sources, "What to pull")
      ->required()
      ->take_all()
      ->type_name("PROJECT[.DATASET]");
  flags.add_option("--out", pull.out, "The folder of the seeds")->required()->type_name("DIR");
  // Not --token, as NEARQUERY_TOKEN is the secret of a local server, and must not go to Google.
  flags.add_option("--access-token", pull.access_token, "The bearer token to call with");
  flags.add_option("--from", pull.from, "A server to call in BigQuery's place")->type_name("URL");
  flags.add_option("--rows", pull.rows, "Also copy up to this many rows of each table")
      ->check(CLI::Range(0, 100'000).description(""));
  return flags;
}

// For the commands that undo every change, and print notices beside their causes.
InstanceOptions ScratchInstance(InstanceFlags& flags) {
  InstanceOptions options = flags.Finish(log::Level::kWarning);
  if (!options.data_dir.empty())
    throw Invalid("check and test start from the seeds, and take neither --data-dir nor NEARQUERY_DATA_DIR");
  return options;
}

// Takes what follows "--" off the arguments of `exec`, so that nothing reads it as flags of ours.
std::vector<std::string> TakeProgram(int& argc, char** argv) {
  if (argc < 2 || std::string_view(argv[1]) != "exec") return {};
  char** const end = argv + argc;
  char** const mark = std::find(argv, end, std::string_view("--"));
  argc = static_cast<int>(mark - argv);
  return {mark == end ? end : mark + 1, end};
}

// Adds each variable whose flag the command has, unless the arguments give that flag or one that excludes it.
// The library's own way would pass over a bad value in silence.
void AddVariables(const CLI::App& app, const Variables& variables, std::vector<std::string>& arguments) {
  const CLI::App* command = app.get_subcommand_no_throw(arguments[0]);
  if (command == nullptr) return;
  const auto option_of = [command](const std::string& argument) {
    return argument.starts_with("--") ? command->get_option_no_throw(argument.substr(0, argument.find('=')))
                                      : nullptr;
  };
  // A server that a variable names outranks the variables that would set up another.
  std::vector<std::string> flags = variables.flags;
  std::ranges::stable_partition(flags,
                                [](const std::string& flag) { return flag.starts_with("--endpoint="); });
  for (const std::string& flag : flags) {
    const CLI::Option* option = option_of(flag);
    if (option == nullptr || option == command->get_help_ptr()) continue;
    const std::set<CLI::Option*> excluded = option->get_excludes();
    const auto overrides = [&](const std::string& argument) {
      const CLI::Option* given = option_of(argument);
      return given == option || std::ranges::find(excluded, given) != excluded.end();
    };
    if (std::ranges::none_of(arguments, overrides)) arguments.insert(arguments.begin() + 1, flag);
  }
}

// As the library takes them. It would give "--flag=" the next argument for its value.
std::vector<std::string> Reversed(const std::vector<std::string>& arguments) {
  std::vector<std::string> reversed;
  for (std::string argument : arguments) {
    const bool empty_value = argument.starts_with("--") && argument.find('=') == argument.size() - 1;
    if (empty_value) argument.pop_back();
    reversed.push_back(std::move(argument));
    if (empty_value) reversed.emplace_back();
  }
  std::ranges::reverse(reversed);
  return reversed;
}

}  // namespace

Command ParseCommandLine(int argc, char** argv) {
  CLI::App app("BigQuery on your own machine", "nearquery");
  app.set_version_flag("--version", "nearquery " VERSION);
  app.footer("Each flag is also a variable: --data-dir is NEARQUERY_DATA_DIR.");
  app.option_defaults()->take_last();
  app.require_subcommand(0, 1);
  InstanceFlags instance;

  ServeCommand serve;
  CLI::App& serve_flags = *app.add_subcommand("serve", "Serve BigQuery's APIs and the console (the default)");
  AddAddressFlags(serve_flags, serve.address);
  serve_flags.add_option("--token", serve.token, "Require this bearer token of every client");
  AddList(serve_flags, "--allow-host", serve.allowed_hosts,
          "A public host name by which clients reach this server");
  serve_flags.add_flag("--stop-at-eof", serve.stop_at_eof,
                       "Stop when standard input closes, so as not to outlive a parent process");
  instance.AddTo(serve_flags);

  QueryCommand query;
  std::string sql;
  std::string file = "-";
  CLI::App& query_flags = *app.add_subcommand("query", "Run SQL or open a shell, alone or on a server");
  CLI::Option* sql_flag =
      query_flags.add_option("sql", sql, "A statement or a script (default: standard input)");
  const CLI::Option* file_flag =
      query_flags.add_option("-f,--file", file, "A file that holds the SQL")->excludes(sql_flag);
  query_flags.add_option("--format", query.format, "How to print the result")
      ->check(CLI::IsMember({"table", "csv", "json"}))
      ->capture_default_str();
  query_flags.add_option("--token", query.token, "The server's bearer token");
  CLI::Option* server_flag =
      query_flags.add_option("--endpoint", query.endpoint, "A running server")->type_name("URL");
  query_flags.add_option("--as", query.caller, "The caller on that server")
      ->type_name("EMAIL")
      ->needs(server_flag);
  instance.AddTo(query_flags, server_flag);

  ConnectCommand connect{.project = "my-project"};
  CLI::App& connect_flags = *app.add_subcommand("connect", "Print the lines that point a client at a server");
  connect_flags.add_option("client", connect.client)->required()->check(CLI::IsMember(ClientNames()));
  AddAddressFlags(connect_flags, connect.address);
  connect_flags.add_option("--project", connect.project, "The client's project")->capture_default_str();

  ExecCommand exec{.program = TakeProgram(argc, argv)};
  CLI::App& exec_flags =
      *app.add_subcommand("exec", "Run a program whose calls to BigQuery and Cloud Storage stay here");
  exec_flags.usage("nearquery exec [OPTIONS] -- PROGRAM [ARGUMENTS]");
  exec_flags.allow_extras();
  instance.AddTo(exec_flags,
                 AddTargetFlags(exec_flags, exec.target, "A running server to use (default: start one)"));

  EnvCommand env;
  CLI::App& env_flags =
      *app.add_subcommand("env", "Print the variables that lead programs to a running server");
  AddTargetFlags(env_flags, env.target, "The server")->capture_default_str();
  env_flags.add_option("--project", env.target.project,
                       "The programs' default project (default: the server's)");
  env_flags.add_option("--format", env.format, "For a shell, an editor or a container, or a program")
      ->check(CLI::IsMember({"sh", "dotenv", "json"}))
      ->capture_default_str();
  env_flags
      .add_option("--dir", env.folder,
                  "Where to put the files that they name (default: a new temporary folder)")
      ->type_name("DIR");

  CheckCommand check;
  CLI::App& check_flags = AddCheck(app, check);
  instance.AddTo(check_flags);
  TestCommand test;
  CLI::App& test_flags = AddTest(app, test);
  instance.AddTo(test_flags);
  PullCommand pull;
  const CLI::App& pull_flags = AddPull(app, pull);

  const Variables variables = ReadVariables();
  try {
    std::vector<std::string> arguments = OwnArguments(argc, argv);
    AddVariables(app, variables, arguments);
    app.parse(Reversed(arguments));
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::ParseError& error) {
    return ExitNow{app.exit(error) == 0 ? 0 : kBadFlags};
  }
  if (connect_flags.parsed()) return connect;
  if (pull_flags.parsed()) return pull;
  if (check_flags.parsed()) {
    check.instance = ScratchInstance(instance);
    return check;
  }
  if (test_flags.parsed()) {
    test.instance = ScratchInstance(instance);
    if (test_flags.count("--gcs-root") > 0) test.starting_files = test.instance.store.gcs_root;
    return test;
  }
  for (const std::string& caller : {exec.target.caller, env.target.caller, query.caller}) {
    if (!caller.empty()) CheckCaller(caller);
  }
  if (env_flags.parsed()) return env;
  if (exec_flags.parsed()) {
    if (const std::vector<std::string> extras = exec_flags.remaining();
        !extras.empty() && extras[0].starts_with('-'))
      throw Invalid("exec has no flag " + extras[0]);
    if (exec.program.empty() || exec_flags.remaining_size() > 0)
      throw Invalid("Name the program after two dashes: nearquery exec -- pytest");
    exec.instance = instance.Finish(log::Level::kNotice);
    // The program's SQL may name the project that it has always had.
    const char* usual = std::getenv("GOOGLE_CLOUD_PROJECT");
    if (exec_flags.count("--project") > 0) {
      exec.target.project = exec.instance.settings.project;
    } else if (usual != nullptr && *usual != '\0') {
      exec.instance.settings.project = usual;
    }
    return exec;
  }
  if (serve_flags.parsed()) {
    serve.instance = instance.Finish(log::Level::kInfo);
    for (const std::string& name : variables.meaningless)
      log::Warning(name + " is set, but has no meaning in Nearquery.");
    return serve;
  }
  query.instance = instance.Finish(log::Level::kNotice);
  // With no server, the SQL is that of the process's own user.
  std::error_code no_such_folder;
  if (const std::string folder = std::filesystem::temp_directory_path(no_such_folder); !folder.empty())
    query.instance.store.allowed_folders.push_back(folder);
  if (sql_flag->count() > 0) {
    query.sql = sql;
  } else if (file_flag->count() > 0 || isatty(STDIN_FILENO) == 0) {
    query.sql = ReadText(file);
    if (file != "-") query.sql_file = file;
  }
  return query;
}

const char* Version() { return VERSION; }

void CheckCaller(const std::string& caller) {
  if (!RE2::FullMatch(caller, R"([^\s@:]+@[\w.-]+)"))
    throw Invalid(fmt::format("--as takes an e-mail address, not {:?}", caller));
}

}  // namespace nq::cli
