#include "jobs/faults.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <semaphore>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/log.h"

namespace nq::jobs {
namespace {

// Limit: rules of injected faults
constexpr size_t kMostRules = 1000;
constexpr size_t kLongestRuleText = 1024;
constexpr int kLongestDelaySeconds = 600;

// In the order of FaultRule::Kind.
constexpr std::array<std::string_view, 6> kFaultNames = {"rateLimitExceeded", "quotaExceeded", "backendError",
                                                         "internalError",     "disconnect",    "delay"};
constexpr std::array<std::string_view, 8> kRuleFields = {"fault", "call", "job",  "contains",
                                                         "times", "skip", "when", "seconds"};
constexpr std::array<std::string_view, 5> kJobTargets = {"query", "load", "extract", "copy", "*"};

template <size_t kSize>
size_t IndexAmong(const std::array<std::string_view, kSize>& words, const std::string& word,
                  std::string_view what) {
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return found - words.begin();
  throw Invalid(fmt::format("A rule has no {} {:.100?}. Use one of {}.", what, word, fmt::join(words, ", ")));
}

int64_t CountFrom(const Json& json, const char* key, int64_t least) {
  const int64_t count = FindInt(json, key).value_or(least);
  if (count < least) throw Invalid(fmt::format("A rule's {} must be at least {}.", key, least));
  return count;
}

double SecondsFrom(const Json& json, FaultRule::Kind kind) {
  const Json* seconds = FindMember(json, "seconds");
  if (kind != FaultRule::Kind::kDelay) {
    if (seconds != nullptr) throw Invalid("Only a delay has seconds.");
    return 0;
  }
  if (seconds == nullptr || !seconds->is_number() || *seconds <= 0 || *seconds > kLongestDelaySeconds)
    throw Invalid(fmt::format("A delay needs seconds: a number above 0, up to {}.", kLongestDelaySeconds));
  return seconds->get<double>();
}

int64_t Struck(const FaultRule& rule) { return std::max<int64_t>(rule.matched - rule.skip, 0); }

bool Awaits(const FaultRule& rule, bool is_job, const std::string& target) {
  return rule.is_for_jobs == is_job && Struck(rule) < rule.times && MatchesTarget(rule.target, target);
}

}  // namespace

FaultRule FaultRule::From(const Json& json) {
  for (const auto& member : json.items()) IndexAmong(kRuleFields, member.key(), "field");
  const std::optional<std::string> call = FindString(json, "call");
  const std::optional<std::string> job = FindString(json, "job");
  if (call.has_value() == job.has_value()) throw Invalid("A rule needs either a call or a job.");
  if (job) IndexAmong(kJobTargets, *job, "job type");
  const std::array<std::string_view, 2> moments = {"before", "after"};
  FaultRule rule{
      .is_for_jobs = job.has_value(),
      .target = job.value_or(call.value_or("")),
      .contains = FindString(json, "contains").value_or(""),
      .kind = static_cast<Kind>(IndexAmong(kFaultNames, RequireString(json, "fault"), "fault")),
      .strikes_after = IndexAmong(moments, FindString(json, "when").value_or("before"), "when") == 1,
      .skip = CountFrom(json, "skip", 0),
      .times = CountFrom(json, "times", 1)};
  rule.seconds = SecondsFrom(json, rule.kind);
  if (rule.contains.size() > kLongestRuleText)
    throw Invalid(fmt::format("A rule's contains is at most {} bytes long.", kLongestRuleText));
  if (job && rule.kind == Kind::kDisconnect)
    throw Invalid("A job has no connection to drop. Name the call, such as jobs.insert.");
  if (job && rule.strikes_after)
    throw Invalid(
        "A job's fault comes before its work. To lose the reply, name the call, such as jobs.query.");
  return rule;
}

Json FaultRule::ToJson() const {
  Json json = {{"fault", kFaultNames[static_cast<size_t>(kind)]}, {is_for_jobs ? "job" : "call", target}};
  if (!contains.empty()) json["contains"] = contains;
  if (kind == Kind::kDelay) json["seconds"] = seconds;
  json.update({{"when", strikes_after ? "after" : "before"},
               {"skip", skip},
               {"times", times},
               {"struck", Struck(*this)}});
  return json;
}

// BigQuery has other names for the failures of a job that it has accepted. Clients then run a new job.
std::string FaultRule::ReasonName() const {
  std::string name(kFaultNames[static_cast<size_t>(kind)]);
  if (!is_for_jobs || kind == Kind::kQuotaExceeded) return name;
  name[0] = static_cast<char>(std::toupper(name[0]));
  return "job" + name;
}

std::string FaultRule::Message() const {
  constexpr std::array<std::string_view, 4> kCauses = {
      "Exceeded rate limits: too many requests", "Quota exceeded: the project has used up its quota",
      "The service is currently unavailable", "An internal error occurred"};
  return fmt::format("{}. This fault was injected by a rule.", kCauses.at(static_cast<size_t>(kind)));
}

int FaultRule::HttpStatus() const {
  if (kind == Kind::kQuotaExceeded) return 403;
  if (is_for_jobs) return 400;
  return kind == Kind::kRateLimitExceeded ? 403 : kind == Kind::kBackendError ? 503 : 500;
}

void Faults::Add(FaultRule rule) {
  const std::lock_guard lock(mutex_);
  if (rules_.size() >= kMostRules)
    throw Invalid(fmt::format("There can be at most {} rules. Delete them first.", kMostRules));
  rules_.push_back(std::move(rule));
  empty_ = false;
}

std::vector<FaultRule> Faults::All() const {
  const std::lock_guard lock(mutex_);
  return rules_;
}

void Faults::Clear() {
  const std::lock_guard lock(mutex_);
  rules_.clear();
  empty_ = true;
  std::exchange(cleared_, std::make_shared<CancelToken>())->Cancel("");
}

bool Faults::ReadsCall(const std::string& method) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(rules_, [&](const FaultRule& rule) {
    return !rule.contains.empty() && Awaits(rule, /*is_job=*/false, method);
  });
}

std::optional<FaultRule> Faults::Take(bool is_job, const std::string& target, const Holds& holds) {
  const std::lock_guard lock(mutex_);
  for (FaultRule& rule : rules_) {
    if (!Awaits(rule, is_job, target) || !(rule.contains.empty() || holds(rule.contains))) continue;
    if (rule.matched++ < rule.skip) return std::nullopt;
    log::Info(fmt::format("Injected {} into a {} {}", kFaultNames[static_cast<size_t>(rule.kind)], target,
                          is_job ? "job" : "call"));
    return rule;
  }
  return std::nullopt;
}

void Faults::Delay(const FaultRule& rule, CancelToken& cancel) {
  std::unique_lock lock(mutex_);
  if (rules_.empty()) return;
  const std::shared_ptr<CancelToken> cleared = cleared_;
  lock.unlock();
  std::counting_semaphore<> woken(0);
  const CancelToken::Subscription on_clear(*cleared, [&woken] { woken.release(); });
  const CancelToken::Subscription on_cancel(cancel, [&woken] { woken.release(); });
  if (!cleared->cancelled() && !cancel.cancelled())
    std::ignore = woken.try_acquire_for(std::chrono::duration<double>(rule.seconds));
}

bool HoldsText(const Json& json, const std::string& text) {
  if (json.is_string()) return json.get_ref<const std::string&>().find(text) != std::string::npos;
  return json.is_structured() &&
         std::any_of(json.begin(), json.end(), [&](const Json& part) { return HoldsText(part, text); });
}

bool MatchesTarget(const std::string& pattern, const std::string& name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

}  // namespace nq::jobs
